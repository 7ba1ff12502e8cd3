"""What a run costs apart from the speed of its instructions."""


def waiting(bench):
    bench.heading("Firmware that mostly waits, at 168 MHz", "simulated", "everycycle", "real time")
    simulated = 20
    run = bench.run_cortex_m("waiting", "--clock", "168MHz", "--for", f"{simulated}s")
    bench.row("waiting", f"{simulated} s", f"{run.seconds:.3f} s", f"{simulated / run.seconds:.1f}x")


def small(bench):
    bench.heading("A small run, from start to report", "time", "memory")
    for label, options in [("table", []), ("json", ["--format", "json"]), ("saved", ["--save", bench.scratch / "run.db"])]:
        run = bench.run_cortex_m("small", *options, runs=20)
        bench.row(f"small, {label}", f"{run.seconds * 1000:.1f} ms", f"{run.megabytes:.1f} MB")


def memory(bench):
    bench.heading("Peak memory over a run ten times as long", "short", "long", "growth")
    for name in ["recursion", "interrupts"]:
        short, long = (bench.run_cortex_m(name, "--for", f"{cycles}cycles", runs=1) for cycles in (5 * 10**7, 5 * 10**8))
        bench.row(f"memory, {name}", f"{short.megabytes:.1f} MB", f"{long.megabytes:.1f} MB",
                  f"{long.megabytes / short.megabytes:.2f}x")


def peripherals(bench):
    bench.heading("A chip's idle peripherals against the generic core", "cortex-m4", "stm32f407", "slowdown")
    generic, chip = (bench.run_cortex_m("integer_idle", "--for", "1h", "--target", target)
                     for target in ("cortex-m4", "stm32f407"))
    bench.row("peripherals", f"{generic.seconds:.3f} s", f"{chip.seconds:.3f} s", f"{chip.seconds / generic.seconds - 1:+.1%}")


def run(bench):
    for table in (waiting, small, memory, peripherals):
        if bench.wants(table.__name__):
            table(bench)
