"""Times whole processes and prints the rows of a section."""

import dataclasses
import json
import os
import pathlib
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time


class Failure(Exception):
    pass


@dataclasses.dataclass
class Measurement:
    seconds: float
    megabytes: float
    output: str

    def report(self):
        return json.loads(self.output)


class Bench:
    """What a section works with. `scratch` is an empty folder that lasts as long as the section."""

    def __init__(self, options, section):
        self.build = options.build
        self._options = options
        self._section = section
        self._heading = None

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="everycycle-bench-")
        self.scratch = pathlib.Path(self._folder.name)
        return self

    def __exit__(self, *_):
        self._folder.cleanup()

    def wants(self, row):
        return not self._options.words or any(word in f"{self._section}/{row}" for word in self._options.words)

    def firmware(self, name):
        """A path stands for itself."""
        return name if isinstance(name, pathlib.Path) else self.build / "samples" / f"bench_{name}.elf"

    def side_by_side(self, *commands, runs=None):
        """The fastest of several runs of each command. They take turns, so that a slow spell of the host meets all."""
        commands = [[str(word) for word in command] for command in commands]
        rounds = [[self._once(command) for command in commands] for _ in range(runs or self._options.runs)]
        return [min(each, key=lambda run: run.seconds) for each in zip(*rounds)]

    def measure(self, *command, runs=None):
        """The fastest of several runs of a command that must succeed."""
        return self.side_by_side(command, runs=runs)[0]

    def everycycle(self, *arguments, runs=None):
        return self.measure(self.build / "bin" / "everycycle", *arguments, runs=runs)

    def cortex_m_command(self, name, *arguments):
        engine = ["--engine", self._options.engine] if self._options.engine else []
        return [self.build / "bin" / "everycycle", "run", self.firmware(name), *engine, *arguments]

    def run_cortex_m(self, name, *arguments, runs=None):
        return self.measure(*self.cortex_m_command(name, *arguments), runs=runs)

    def heading(self, title, *columns):
        """It is printed with the first row, so a table without rows leaves no trace."""
        self._heading = (title, columns)

    def row(self, name, *cells):
        if self._heading:
            title, columns = self._heading
            self._heading = None
            print(f"\n{title}")
            self.row("", *columns)
        print(f"  {name:<26}" + "".join(f"{cell:>14}" for cell in cells), flush=True)

    def mean_row(self, ratios, columns_before):
        if len(ratios) > 1:
            self.row("geometric mean", *[""] * columns_before, f"{statistics.geometric_mean(ratios):.2f}x")

    def _once(self, command):
        if shutil.which(command[0]) is None:
            raise Failure(f"{command[0]} is not installed")
        # A child of this process would start with this one's peak memory, so GNU time stands between them.
        peak = self.scratch / "peak"
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            started = time.perf_counter()
            process = subprocess.Popen(["time", "-f", "%M", "-o", peak, *command], stdin=subprocess.DEVNULL,
                                       stdout=output, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            text = output.read().decode(errors="replace")
            if process.returncode != 0:
                said = text[:400] + errors.read(400).decode(errors="replace")
                raise Failure(f"status {process.returncode} from {shlex.join(command)}\n{said}")
        seconds = usage.ru_utime + usage.ru_stime if self._options.cpu_time else wall
        return Measurement(seconds, int(peak.read_text()) / 1024, text)
