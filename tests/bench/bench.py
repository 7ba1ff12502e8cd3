"""Runs the sections of the benchmark. A section is a module in sections/ with a function run(bench)."""

import argparse
import importlib
import pathlib
import pkgutil
import sys

import harness

FIRST = "qemu"


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench")
    parser.add_argument("build", type=pathlib.Path, help=argparse.SUPPRESS)
    parser.add_argument("words", nargs="*", metavar="WORD", help="run only the rows or sections that hold one")
    parser.add_argument("--runs", type=int, default=3, help="of which the fastest counts; default: 3")
    parser.add_argument("--engine", choices=["native", "unicorn"], help="for Cortex-M firmware")
    parser.add_argument("--cpu-time", action="store_true", help="count CPU time, for a machine that is not quiet")
    options = parser.parse_intermixed_args()

    names = [module.name for module in pkgutil.iter_modules([str(pathlib.Path(__file__).parent / "sections")])]
    try:
        for name in sorted(names, key=lambda name: (name != FIRST, name)):
            with harness.Bench(options, name) as bench:
                importlib.import_module(f"sections.{name}").run(bench)
    except harness.Failure as failure:
        sys.exit(f"bench: {failure}")


if __name__ == "__main__":
    main()
