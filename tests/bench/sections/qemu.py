"""everycycle with its default, full profile beside qemu-system-arm, which collects nothing, on the same ELF files."""

import re

import harness

M3, M4, M7, STM32F405 = "mps2-an385", "mps2-an386", "mps2-an500", "netduinoplus2"

# QEMU has no roomy Cortex-M0 board, so its M3 runs that code.
WORKLOADS = {"integer": M3, "recursion": M3, "dispatch": M3, "printf": M3, "qsort": M3, "lists": M3, "soft_float": M3,
             "fpu": M4, "dsp": M4, "m0": M3, "large": M3, "interrupts": M3}
VARIED = ["integer", "recursion", "qsort", "fpu"]


def compare(bench, title, boards, suffix="", label="", ours=(), theirs=()):
    bench.heading(title, "QEMU", "everycycle", "M instr/s", "speed-up")
    ratios = []
    for name, board in boards.items():
        if not bench.wants(label + name):
            continue
        qemu, run = bench.side_by_side(
            ["qemu-system-arm", "-M", board, "-display", "none", "-monitor", "none", "-serial", "none", "-semihosting",
             *theirs, "-kernel", bench.firmware(name + suffix)],
            bench.cortex_m_command(name + suffix, "--for", "1h", *ours))
        if "Exited with code 0" not in run.output:
            raise harness.Failure(f"{name} did not finish:\n{run.output[:400]}")
        instructions = int(re.search(r"([\d,]+) instructions", run.output)[1].replace(",", ""))
        ratios.append(qemu.seconds / run.seconds)
        bench.row(label + name, f"{qemu.seconds:.3f} s", f"{run.seconds:.3f} s",
                  f"{instructions / run.seconds / 1e6:.0f}", f"{ratios[-1]:.2f}x")
    bench.mean_row(ratios, 3)


def run(bench):
    compare(bench, "Against QEMU", WORKLOADS, label="base/")
    # At 64 ns an instruction, the board's 25 MHz SysTick interrupts about as often as it does here.
    compare(bench, "Timer interrupts, with QEMU counting instructions", {"systick": M3}, label="timer/",
            theirs=["-icount", "shift=6"])
    compare(bench, "The Cortex-M7 model", dict.fromkeys(VARIED, M7), label="m7/", ours=["--target", "cortex-m7"])
    compare(bench, "Five flash wait states with the ART caches", dict.fromkeys(VARIED, STM32F405), suffix="_art",
            label="art/", ours=["--target", "stm32f407"])
