"""Each step from file to report on firmware with 20,000 functions."""


def run(bench):
    firmware = bench.build / "samples" / "large.elf"
    saved = bench.scratch / "large.db"
    other = bench.scratch / "slower.db"
    steps = {
        "load": ["run", firmware, "--for", "1cycles"],
        "run": ["run", firmware],
        "run and save": ["run", firmware, "--save", saved],
        "open and report": ["report", saved],
        "open and list as JSON": ["report", saved, "--format", "json"],
        "compare": ["compare", saved, other, "--fail-over", "1000%"],
    }
    for kind in ["gprof", "callgrind", "perfetto", "folded", "lcov", "html"]:
        steps[f"export as {kind}"] = ["export", saved, "--as", kind, "-o", bench.scratch / kind]
    if not any(map(bench.wants, steps)):
        return
    bench.heading(f"An ELF file of {firmware.stat().st_size / 1e6:.1f} MB, whole process", "time", "memory")
    for name, arguments in steps.items():
        if bench.wants(name):
            if arguments[0] != "run" and not other.exists():
                bench.everycycle(*steps["run and save"], runs=1)
                bench.everycycle("run", firmware, "--flash-wait", "2", "--save", other, runs=1)
            step = bench.everycycle(*arguments)
            bench.row(name, f"{step.seconds:.3f} s", f"{step.megabytes:.1f} MB")
