"""What a stimulus at 10 kHz costs a core that is never idle, in a run of the default length.

The cost of a request is fixed, so the clock matters."""

import statistics

import harness
from sections.qemu import WORKLOADS

STIMULI = [
    'variable = "answers"\nadd = 1\nrate = "10kHz"',
    'interrupt = 0\nrate = "10kHz"',
    'interrupt = 0\npoisson = "10kHz"\nresponse = "answer"',
]


def slowdowns(bench, name, clock):
    command = bench.cortex_m_command(f"{name}_answering", "--clock", clock, "--format", "json")
    workloads = [bench.scratch / f"load{index}.toml" for index in range(len(STIMULI))]
    for workload, keys in zip(workloads, STIMULI):
        workload.write_text(f"[stimulus.request]\n{keys}\n")
    plain, *driven = bench.side_by_side(command, *([*command, "--workload", workload] for workload in workloads))
    if any(run.report()["load"][0]["throughput"] < 9500 for run in driven):
        raise harness.Failure(f"{name} does not take its requests")
    ratios = [run.seconds / plain.seconds for run in driven]
    bench.row(f"{name}, {clock}", f"{plain.seconds:.3f} s", *(f"{ratio - 1:+.1%}" for ratio in ratios))
    return ratios


def run(bench):
    for clock in ["168MHz", "72MHz"]:
        bench.heading("Slowdown by a stimulus at 10 kHz", "without", "variable", "interrupt", "with response")
        # One workload uses the interrupt itself.
        rows = [slowdowns(bench, name, clock) for name in WORKLOADS
                if name != "interrupts" and bench.wants(f"{name}, {clock}")]
        if len(rows) > 1:
            bench.row("geometric mean", "", *(f"{statistics.geometric_mean(column) - 1:+.1%}" for column in zip(*rows)))
