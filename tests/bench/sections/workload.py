"""What a stimulus at 10 kHz costs a core that is never idle, in a run of the default length.

The cost of a request is fixed, so the clock matters."""

STIMULI = [
    'variable = "answers"\nadd = 1\nrate = "10kHz"',
    'interrupt = 0\nrate = "10kHz"',
    'interrupt = 0\npoisson = "10kHz"\nresponse = "answer"',
]


def run(bench):
    bench.heading("Slowdown by a stimulus at 10 kHz", "without", "variable", "interrupt", "with response")
    for name, clock in [("integer", "168MHz"), ("qsort", "168MHz"), ("integer", "72MHz"), ("qsort", "72MHz")]:
        if not bench.wants(name):
            continue
        command = [f"{name}_answering", "--clock", clock, "--for", "10s", "--format", "json"]
        plain = bench.run_cortex_m(*command)
        slowdowns = []
        for keys in STIMULI:
            workload = bench.scratch / "load.toml"
            workload.write_text(f"[stimulus.request]\n{keys}\n")
            driven = bench.run_cortex_m(*command, "--workload", workload)
            assert driven.report()["load"][0]["throughput"] > 9500
            slowdowns.append(f"{driven.seconds / plain.seconds - 1:+.1%}")
        bench.row(f"{name}, {clock}", f"{plain.seconds:.3f} s", *slowdowns)
