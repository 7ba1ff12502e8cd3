"""What ranges and regions cost. The baseline is the same image, NOPs and all, without the records of its marks."""

import harness


def run(bench):
    bench.heading("256 ranges and 256 regions", "cycles a pass", "neither", "both", "slowdown")
    for name in ["regions_long", "regions_middling", "regions_short"]:
        if not bench.wants(name):
            continue
        bare = bench.scratch / f"{name}.elf"
        bench.measure("arm-none-eabi-objcopy", "--remove-section=.everycycle", bench.firmware(name), bare, runs=1)
        options = ["--for", "1h", "--format", "json"]
        functions = bench.run_cortex_m(bare, *options, runs=1).report()["functions"]
        stages = [row["name"] for row in functions if row["name"].startswith("stage_")]
        ranges = ["-c", ";".join(f"PA {stage}" for stage in stages)]
        plain, marked = bench.side_by_side(bench.cortex_m_command(bare, *options),
                                           bench.cortex_m_command(name, *options, *ranges))
        regions = marked.report()["regions"]
        if (len(stages), len(regions), plain.report()["regions"]) != (256, 256, []):
            raise harness.Failure(f"{name} has {len(stages)} ranges and {len(regions)} regions")
        length = sum(row["inclusive"]["total"] for row in regions) / sum(row["count"] for row in regions)
        bench.row(name, f"{length:.0f}", f"{plain.seconds:.3f} s", f"{marked.seconds:.3f} s",
                  f"{marked.seconds / plain.seconds - 1:+.1%}")
