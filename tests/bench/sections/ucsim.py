"""everycycle with its default, full profile beside SDCC's simulator ucsim, which collects nothing, on 8051 samples."""

import re

# Simulated seconds at 12 MHz, for everycycle and for ucsim. Their speeds are compared for each simulated second.
SAMPLES = {"number_crunch": (1000, 20), "thermostat": (500, 10)}


def run_ucsim(bench, image, seconds):
    # ucsim stops after a number of steps, and says how many clocks they took.
    script = bench.scratch / "commands"
    script.write_text(f"step {seconds * 700_000}\nquit\n")
    run = bench.measure("sh", "-c", 'exec s51 -t C52 -b -c - "$0" <"$1"', image, script)
    return run.seconds / (int(re.search(r"stepped (\d+) ticks", run.output)[1]) / 12e6)


def run(bench):
    bench.heading("Against ucsim, host time for a simulated second", "ucsim", "everycycle", "M instr/s", "speed-up")
    ratios = []
    for name, (our_seconds, their_seconds) in SAMPLES.items():
        if not bench.wants(name):
            continue
        image = bench.build / "samples" / f"{name}.ihx"
        theirs = run_ucsim(bench, image, their_seconds)
        run = bench.everycycle("run", image, "--for", f"{our_seconds}s")
        ours = run.seconds / our_seconds
        instructions = int(re.search(r"([\d,]+) instructions", run.output)[1].replace(",", ""))
        ratios.append(theirs / ours)
        bench.row(name, f"{theirs * 1e3:.1f} ms", f"{ours * 1e3:.2f} ms", f"{instructions / run.seconds / 1e6:.0f}",
                  f"{ratios[-1]:.1f}x")
    bench.mean_row(ratios, 3)
