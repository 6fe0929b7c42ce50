"""Rebuilds the gallery from examples.toml: python worked_examples/build.py [NAME...]"""

import re
import shlex
import sys
import tomllib
from contextlib import chdir, redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from derive.cli import main

GALLERY = Path(__file__).resolve().parent
KEPT = (".md", ".tex")
_INTRODUCTION = """# Worked examples

Each file is the unedited output of its command, with `-o NAME.md` or `-o NAME.tex` added. To add an example,
add an entry to [examples.toml](examples.toml) and run `python worked_examples/build.py`.

| Example | LaTeX | Command |
| --- | --- | --- |
"""


class Example(NamedTuple):
    name: str
    title: str
    arguments: list[str]

    @property
    def command(self) -> str:
        # Double quotes work in every shell, Windows's too.
        return " ".join(
            word if shlex.quote(word) == word else f'"{word}"' for word in ["derive", *self.arguments]
        )

    def write(self, folder: Path, suffix: str) -> Path:
        """Run the command, with any file that it names taken from the gallery."""
        path = folder / f"{self.name}{suffix}"
        with chdir(GALLERY), redirect_stderr(StringIO()) as messages:
            main([*self.arguments, "-o", str(path)])
        if not path.exists():
            raise RuntimeError(f"{self.command}\n{messages.getvalue()}")
        return path


def examples() -> list[Example]:
    listed = tomllib.loads((GALLERY / "examples.toml").read_text(encoding="utf-8"))
    return [Example(**entry) for entry in listed["example"]]


def index() -> str:
    rows = (f"| [{e.title}]({e.name}.md) | [.tex]({e.name}.tex) | `{e.command}` |\n" for e in examples())
    return _INTRODUCTION + "".join(rows)


def portable(output: str) -> str:
    """Without the closing line's measured discrepancy, which depends on the machine's linear algebra."""
    return re.sub(r"(relative discrepancy of )(at most \$[^$]*\$|zero)", r"\1...", output)


def images(output: Path) -> list[str]:
    """The image files that an output shows. Their bytes vary with matplotlib, so they are never compared."""
    return re.findall(r"[\w-]+-figure-\d+\.png", output.read_text("utf-8"))


def is_current(fresh: Path) -> bool:
    kept = GALLERY / fresh.name
    if not all((GALLERY / image).exists() for image in images(fresh)):
        return False
    return kept.exists() and portable(kept.read_text("utf-8")) == portable(fresh.read_text("utf-8"))


def leftovers() -> list[Path]:
    """Outputs of examples that are no longer listed."""
    names = {"README", *(example.name for example in examples())}
    shown = {image for output in GALLERY.glob("*.md") for image in images(output)}
    unused = [path for path in GALLERY.glob("*-figure-*.png") if path.name not in shown]
    return unused + [path for path in GALLERY.iterdir() if path.suffix in KEPT and path.stem not in names]


def build(names: list[str]) -> None:
    """Rewrite the examples that are named, or with no names, all that are stale."""
    if unknown := set(names) - {example.name for example in examples()}:
        sys.exit(f"Not in examples.toml: {', '.join(sorted(unknown))}")
    chosen = [example for example in examples() if example.name in names or not names]
    with TemporaryDirectory() as folder:
        for fresh in (example.write(Path(folder), suffix) for example in chosen for suffix in KEPT):
            if names or not is_current(fresh):
                for name in (fresh.name, *images(fresh)):
                    (GALLERY / name).write_bytes((fresh.parent / name).read_bytes())
                print(f"Wrote {fresh.name}")
    (GALLERY / "README.md").write_text(index(), encoding="utf-8")
    if stale := leftovers():
        sys.exit(f"Not in examples.toml, so list or delete: {', '.join(path.name for path in stale)}")


if __name__ == "__main__":
    build(sys.argv[1:])
