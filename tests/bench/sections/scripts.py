"""What a signal function at 10 kHz costs a core that is never idle. A pass has a fixed cost, so the clock matters."""

ROWS = [
    ("counts, 168 MHz", "integer_answering", ["--clock", "168MHz"], "passes++;"),
    ("sets a variable, 168 MHz", "integer_answering", ["--clock", "168MHz"], "answers = passes++;"),
    ("sets a variable, 72 MHz", "integer_answering", ["--clock", "72MHz"], "answers = passes++;"),
    ("toggles a pin, 16 MHz", "integer_art", ["--target", "stm32f407"], "PORTA ^= 1;"),
]


def run(bench):
    bench.heading("Slowdown by a signal function at 10 kHz", "without", "with", "slowdown")
    for label, name, target, body in ROWS:
        if not bench.wants(label):
            continue
        script = bench.scratch / "signal.ini"
        script.write_text(f"DEFINE ulong passes\nSIGNAL void pass() {{ while (1) {{ swatch(1e-4); {body} }} }}\npass()\n")
        command = bench.cortex_m_command(name, *target, "--for", "1000000000cycles")
        plain, driven = bench.side_by_side(command, [*command, "--script", script])
        bench.row(label, f"{plain.seconds:.3f} s", f"{driven.seconds:.3f} s", f"{driven.seconds / plain.seconds - 1:+.1%}")
