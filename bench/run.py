"""Times kernels built by fortile beside the same kernels built by flang and gfortran, and prints a Markdown table.

Each kernel prints `checksum X` and `seconds T`. Its builds run in turn, and each one's median time counts. A checksum
that differs from the first peer's fails the run. FLANG and GFORTRAN name other installs of the peers.
"""

import argparse
import math
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import chart

HERE = Path(__file__).resolve().parent
FLAGS = ["-O3", "-march=native", "-fopenmp"]
PEERS = {"flang": os.environ.get("FLANG", "flang-22"), "gfortran": os.environ.get("GFORTRAN", "gfortran")}
CHECKSUM_TOLERANCE = 1e-8


@dataclass
class Row:
    kernel: str
    seconds: dict[str, float]

    def speed_up(self) -> float:
        return min(time for name, time in self.seconds.items() if name in PEERS) / self.seconds["fortile"]

    def cells(self) -> list[str]:
        times = [f"{self.seconds[name]:.3f}" if name in self.seconds else "" for name in [*PEERS, "fortile"]]
        share = f"{self.seconds['blas'] / self.seconds['fortile']:.0%}" if "blas" in self.seconds else ""
        return [f"`{self.kernel}`", *times, f"{self.speed_up():.2f}x", share]


def build(command: list[str], text: str, folder: Path, libraries: tuple[str, ...] = ()) -> Path:
    folder.mkdir()
    (folder / "kernel.f90").write_text(text)
    subprocess.run([*command, "kernel.f90", "-o", "kernel", *libraries], cwd=folder, check=True)
    return folder / "kernel"


def run(program: Path) -> tuple[float, float]:
    output = subprocess.run([program], stdout=subprocess.PIPE, text=True, check=True).stdout
    fields = dict(line.split() for line in output.splitlines())
    return float(fields["checksum"]), float(fields["seconds"])


def measure(source: Path, compilers: dict[str, list[str]], runs: int, has_blas: bool) -> Row:
    text, blas_module = source.read_text(), HERE / "blas" / source.name
    with tempfile.TemporaryDirectory() as scratch:
        programs = {name: build(command, text, Path(scratch, name)) for name, command in compilers.items()}
        if has_blas and blas_module.exists():
            with_blas = blas_module.read_text() + text[text.index("\nprogram ") :]
            programs["blas"] = build(next(iter(compilers.values())), with_blas, Path(scratch, "blas"), ("-lopenblas",))
        times: dict[str, list[float]] = {name: [] for name in programs}
        expected = None
        for _ in range(runs):
            for name, program in programs.items():
                checksum, seconds = run(program)
                expected = checksum if expected is None else expected
                if not math.isclose(checksum, expected, rel_tol=CHECKSUM_TOLERANCE):
                    sys.exit(f"{source.stem}: {name} gives the checksum {checksum!r}, and not {expected!r}")
                times[name].append(seconds)
        return Row(source.stem, {name: statistics.median(own) for name, own in times.items()})


def is_openblas_installed() -> bool:
    found = subprocess.run(["cc", "-print-file-name=libopenblas.so"], capture_output=True, text=True, check=True)
    return Path(found.stdout.strip()).is_absolute()


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kernels", nargs="*", type=Path, help="by default, all in bench/kernels")
    parser.add_argument("--fortile", type=Path, required=True)
    parser.add_argument("--flags", default="", help="further flags, given to every compiler alike")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="draw the speed-ups in this SVG file")
    options = parser.parse_args()

    commands = {name: command for name, command in PEERS.items() if shutil.which(command)}
    if not commands:
        sys.exit(f"there is nothing to compare with: install {' or '.join(PEERS.values())}")
    commands["fortile"] = str(options.fortile.resolve())
    compilers = {name: [command, *FLAGS, *shlex.split(options.flags)] for name, command in commands.items()}

    print_row(["Kernel", *(f"{name}, s" for name in [*PEERS, "fortile"]), "Speed-up", "Of OpenBLAS's speed"])
    print("|---" + "|--:" * (len(PEERS) + 3) + "|")
    speed_ups, has_blas = {}, is_openblas_installed()
    for source in options.kernels or sorted((HERE / "kernels").glob("*.f90")):
        row = measure(source, compilers, options.runs, has_blas)
        print_row(row.cells())
        speed_ups[row.kernel] = row.speed_up()
    mean = statistics.geometric_mean(speed_ups.values())
    print_row(["Geometric mean", *[""] * (len(PEERS) + 1), f"**{mean:.2f}x**", ""])
    if options.chart:
        options.chart.write_text(chart.draw(speed_ups))


if __name__ == "__main__":
    main()
