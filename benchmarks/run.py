"""Times cold commands as ratios to the floor: python benchmarks/run.py [NAME ...] [--rounds N]"""

import argparse
import os
import resource
import shlex
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    target: float
    arguments: str
    """What follows `derive`. It runs in a folder that holds only `class/`, of 100 submissions."""
    is_parallel: bool = False
    """Its work is spread over two cores, so wall time decides."""


class Timing(NamedTuple):
    cpu: float
    wall: float


FLOOR = ["-c", "import sympy, numpy, scipy.special"]
_THREE = '"loss ~ air + temperature + acid" --data stackloss -o solution.tex'
CASES = [
    Case("derivatives", 1.5, f"solve derivatives {_THREE}"),
    Case("normal-equations", 1.5, f"solve normal-equations {_THREE}"),
    Case("centered", 1.5, f"solve centered {_THREE}"),
    Case("test", 1.5, f'solve test {_THREE} --hypothesis "b1 = b2"'),
    Case("surface", 1.5, 'solve surface "loss ~ air * temperature + air^2" --data stackloss --format json'),
    Case("simulate", 1.5, 'solve simulate "loss ~ air + temperature + acid" --data stackloss --format json'),
    Case("residuals", 1.5, f"solve residuals {_THREE}"),
    Case("sampling", 1.5, f"solve sampling {_THREE}"),
    Case("likelihood", 1.5, f"solve likelihood {_THREE}"),
    Case("coefficients", 1.5, f"solve coefficients {_THREE}"),
    Case("predict", 1.5, f'solve predict {_THREE} --at "air=60, temperature=20, acid=85"'),
    Case("matrix", 1.5, f"solve matrix {_THREE}"),
    Case("t-test", 1.5, 'solve t-test "gas ~ insulation" --data whiteside -o solution.tex'),
    Case("extra-ss", 1.5, f"solve extra-ss {_THREE}"),
    Case("collinearity", 1.5, f"solve collinearity {_THREE}"),
    Case("omitted-variable", 1.5, f"solve omitted-variable {_THREE} --omit acid"),
    Case(
        "indicators", 1.5, 'solve indicators "gas ~ temperature * insulation" --data whiteside --format json'
    ),
    Case("check", 6, 'check class --model "distance ~ speed" --data cars --jobs 2 --format json', True),
    Case("anova", 1.5, f"solve anova {_THREE}"),
    Case("ems", 1.5, f'solve ems {_THREE} --truth "b1=1, b2=1, b3=0, sigma=3"'),
    Case(
        "ems-design",
        2.5,
        'solve ems "yield ~ nitrogen * phosphate * potassium" --data npk --random potassium',
    ),
]


def write_class(folder: Path) -> None:
    """The gallery's submissions, in turn."""
    originals = sorted((Path(__file__).resolve().parents[1] / "worked_examples" / "homework").iterdir())
    folder.mkdir()
    for number, original in zip(range(100), cycle(originals)):
        (folder / f"{number}{original.suffix}").write_bytes(original.read_bytes())


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(arguments: list[str], folder: str) -> Timing:
    # Idle BLAS threads spin, which would count as CPU time. Both sides share one fresh bytecode cache.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPYCACHEPREFIX": folder}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    cpu, wall = _children_cpu(), time.perf_counter()
    run = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    # `derive check` exits with 1 for a class that has a wrong step, and then still prints its reports.
    if run.returncode and not ("check" in arguments and run.stdout):
        sys.exit(f"{shlex.join(arguments)} failed:\n{run.stderr}")
    return Timing(_children_cpu() - cpu, time.perf_counter() - wall)


def measure(case: Case, rounds: int, folder: str) -> tuple[Timing, Timing]:
    """The median floor, and the median ratio of each run to the floors just before and after it."""
    command = ["-m", "derive", *shlex.split(case.arguments)]
    timed(command, folder)  # Compiles the bytecode.
    floors, runs = [timed(FLOOR, folder)], []
    for _ in range(rounds):
        runs.append(timed(command, folder))
        floors.append(timed(FLOOR, folder))

    def ratio(clock: int) -> float:
        return median(
            2 * run[clock] / (floors[at][clock] + floors[at + 1][clock]) for at, run in enumerate(runs)
        )

    return Timing(*map(median, zip(*floors, strict=True))), Timing(ratio(0), ratio(1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every case")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    names = [case.name for case in CASES]
    if options.rounds < 1 or not set(options.names) <= set(names):
        parser.error(f"Give at least one round, and names from: {', '.join(names)}.")
    print("Ratios to the floor. CPU time decides, as other programs disturb it less; for check, wall time.")
    print(f"{'case':20}{'floor CPU':>10}{'wall':>8}{'CPU':>8}{'target':>8}")
    missed = False
    with TemporaryDirectory() as folder:
        write_class(Path(folder, "class"))
        timed(FLOOR, folder)  # Compiles the bytecode.
        for case in CASES:
            if case.name in (options.names or names):
                floor, ratio = measure(case, options.rounds, folder)
                is_met = (ratio.wall if case.is_parallel else ratio.cpu) <= case.target
                verdict = "met" if is_met else "MISSED"
                missed |= not is_met
                print(
                    f"{case.name:20}{floor.cpu:8.2f} "
                    f"s{ratio.wall:8.2f}{ratio.cpu:8.2f}{case.target:8.2f}  {verdict}",
                    flush=True,
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
