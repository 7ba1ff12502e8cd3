#pragma once

#include <string_view>

namespace everycycle::analyzer {

inline constexpr std::string_view html_style = R"css(
:root { color-scheme: light dark; --line: #8884; --accent: #3d8bd4; }
body { font: 14px/1.4 system-ui, sans-serif; max-width: 78rem; margin: 1.5rem auto; padding: 0 1rem; }
h1 { font-size: 1.4rem; }
h2 { font-size: 1.05rem; margin: 2rem 0 .5rem; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1rem; margin: 0; }
dt, p, nav { opacity: .7; }
dd { margin: 0; overflow-wrap: anywhere; }
.scroll { max-height: 32rem; overflow: auto; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .6rem; text-align: right; white-space: nowrap; border-bottom: 1px solid var(--line); }
th { position: sticky; top: 0; background: Canvas; cursor: pointer; }
th[aria-sort=descending]::after { content: " \25BE"; }
th[aria-sort=ascending]::after { content: " \25B4"; }
tbody tr:hover { background: #8882; }
.text { text-align: left; white-space: normal; overflow-wrap: break-word; max-width: 30rem; }
.bar { width: 18%; }
.bar div { height: .8em; background: var(--accent); border-radius: 2px; }
#flame { position: relative; overflow: hidden; font-size: 12px; }
#flame div { position: absolute; height: 19px; line-height: 19px; box-sizing: border-box; overflow: hidden;
  white-space: nowrap; text-overflow: ellipsis; text-indent: 3px; color: #111; cursor: pointer;
  box-shadow: inset -1px 0 Canvas; }
#flame div:hover { filter: brightness(.88); }
)css";

inline constexpr std::string_view html_script = R"js(
for (const heading of document.querySelectorAll("th")) {
  heading.onclick = heading.onkeydown = event => {
    if (event.key && event.key !== "Enter") return;
    const byText = heading.classList.contains("text");
    const was = heading.getAttribute("aria-sort");
    const ascending = was ? was === "descending" : byText;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const keyOf = cell => byText ? cell.textContent.toLowerCase() : Number(cell.dataset.value ?? -1);
    const rows = Array.from(body.rows, row => [keyOf(row.cells[heading.cellIndex]), row]);
    rows.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0) * (ascending ? 1 : -1));
    body.replaceChildren();
    for (const [, row] of rows) body.append(row);
  };
}
const flame = document.getElementById("flame");
flame.onclick = ({target}) => {
  if (target === flame) return;
  const start = Number(target.dataset.start), width = Number(target.dataset.width);
  for (const frame of flame.children) {
    const left = Math.max((frame.dataset.start - start) / width, 0);
    const right = Math.min((frame.dataset.start - start + Number(frame.dataset.width)) / width, 1);
    frame.hidden = right <= left;
    frame.style.left = 100 * left + "%";
    frame.style.width = 100 * (right - left) + "%";
  }
};
)js";

} // namespace everycycle::analyzer
