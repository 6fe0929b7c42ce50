"""What ten times the rows, steps or versions cost: python benchmarks/scaling.py"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from run import HERE, timed, write_large

MOST = 12
ROUNDS = 3


def commands(folder: Path) -> dict[str, list[list[str]]]:
    """For each measure, a small run and one that is ten times its size."""
    header, *rows = (folder / "large.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    (folder / "small.csv").write_text(header + "".join(rows[: len(rows) // 10]), encoding="utf-8")
    for count in (100, 1000):
        # No two steps are alike, so that no verdict can be remembered.
        steps = (f"sum((x_i - xbar + {k})^2) = Sxx + {k * k}*n\n\n" for k in range(1, count + 1))
        (folder / f"{count}.txt").write_text("".join(steps), encoding="utf-8")
    test = ["solve", "test", "y ~ .", "--hypothesis", "b1 = b2", "--data"]
    exam = ["exam", str(HERE / "exam.toml"), "--format", "html", "-o"]
    return {
        "10,000 to 100,000 rows": [[*test, name] for name in ("small.csv", "large.csv")],
        "100 to 1,000 steps": [["check", "--timeout", "600", name] for name in ("100.txt", "1000.txt")],
        "20 to 200 versions": [[*exam, count, "--versions", count] for count in ("20", "200")],
    }


def main() -> int:
    worst = 0.0
    with TemporaryDirectory() as folder:
        write_large(Path(folder) / "large.csv")
        for name, runs in commands(Path(folder)).items():
            small, large = (["-m", "derive", *arguments] for arguments in runs)
            timed(small, folder)  # Compiles the bytecode.
            ratio = median(timed(large, folder).cpu / timed(small, folder).cpu for _ in range(ROUNDS))
            print(f"{name}: {ratio:.1f} times the CPU time", flush=True)
            worst = max(worst, ratio)
    return int(worst > MOST)


if __name__ == "__main__":
    sys.exit(main())
