import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from derive.document import Display, Document, Paragraph, Step, text
from derive.notation.plain import columns
from derive.render import chosen_format, render
from derive.render.files import write_file
from derive.render.records import step_records
from numeric.errors import InputError
from numeric.expression import tree as t
from tests.render.sample import HOSTILE, SAMPLE
from tests.typesetting import horizontal_overflow, overfull_boxes

# Latin, Greek, Cyrillic, punctuation and symbols, in words of eight characters.
CHARACTERS = "".join(map(chr, [*range(0x450), *range(0x1E00, 0x2300), 0x1F600]))
WORDS = " ".join(CHARACTERS[start : start + 8] for start in range(0, len(CHARACTERS), 8))
HARDEST = replace(SAMPLE, blocks=(*SAMPLE.blocks, Paragraph((WORDS,))))


def test_the_document_compiles_with_no_line_off_the_page(tmp_path):
    write_file(tmp_path / "whole.tex", render(HARDEST, "latex"))
    assert overfull_boxes(tmp_path / "whole.tex") == []


def test_the_fragment_compiles_with_only_the_packages_that_it_names(tmp_path):
    fragment = render(HARDEST, "fragment")
    packages = fragment.splitlines()[0].removeprefix("% Needs ")
    write_file(tmp_path / "part.tex", fragment)
    host = rf"\documentclass{{article}}{packages}\begin{{document}}\sloppy\input{{part}}\end{{document}}"
    write_file(tmp_path / "host.tex", host)
    assert overfull_boxes(tmp_path / "host.tex") == []


def test_the_overflow_checks_can_fail(tmp_path):
    write_file(
        tmp_path / "wide.tex", r"\documentclass{article}\begin{document}\rule{20in}{1pt}\end{document}"
    )
    write_file(tmp_path / "wide.html", '<!DOCTYPE html><div style="width: 3000px">wide</div>')
    assert overfull_boxes(tmp_path / "wide.tex")
    assert horizontal_overflow(tmp_path / "wide.html")


def test_only_the_widest_table_scrolls_in_a_browser(tmp_path):
    write_file(tmp_path / "page.html", render(SAMPLE, "html"))
    (scrolling,) = horizontal_overflow(tmp_path / "page.html")
    assert "Case" in scrolling


def test_users_text_stays_text_in_html():
    tags, content, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = content.append
    parser.feed(render(SAMPLE, "html"))
    assert not tags & {"b", "script", "link", "img"}
    assert HOSTILE.replace("\x1b", "\ufffd").replace(" ", "\xa0") in content


@pytest.mark.parametrize("width", [60, 100])
def test_terminal_text_fits_and_has_no_control_characters(width, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    written = render(SAMPLE, "text")
    assert not re.search("[\x00-\x09\x0b-\x1f]", written)
    # The hostile name is the one thing here that is too long and cannot break.
    assert max(columns(line) for line in written.splitlines() if "a&b" not in line) <= width


def test_markdown_has_a_line_a_step_and_no_stray_dollar():
    written = render(SAMPLE, "markdown")
    displays = re.findall(r"^\$\$\n\\begin\{aligned\}\n(.*?)\n\\end\{aligned\}\n\$\$$", written, re.S | re.M)
    assert sum(len(display.splitlines()) for display in displays) == len(SAMPLE.steps)
    assert all(re.sub(r"\\.", "", line).count("$") % 2 == 0 for line in written.splitlines())


def test_a_continued_step_omits_its_left_side_on_the_page_but_not_in_its_record():
    a, b, c = map(t.Sym, "abc")
    first = Step(t.equal(a, b), (), "definition", label=t.Sym("H", "0"))
    second = Step(t.equal(b, c), text("by {}", c), "proved", continues=True, boxed=True)
    document = Document(("T",), (Display((first, second)),))
    assert "H_0\\colon a &= b \\\\\n&= \\boxed{c} \\qquad" in render(document, "latex")
    assert step_records(document)[1] == {
        "latex": "b = c",
        "reason": "by $c$",
        "status": "proved",
        "rule": "proved",
        "section": "",
        "conditions": [],
        "assumptions": [],
    }
    quotient = Document(("T",), (Display((Step(t.equal(a, c / b), (), "proved"),)),))
    assert step_records(quotient)[0]["conditions"] == [r"b \neq 0"]


def test_latex_imports_nothing_heavy():
    heavy = "{'latex2mathml', 'sympy', 'numpy'}"
    code = f"import sys, derive.render.template; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_formats_come_from_suffixes():
    assert [chosen_format(None, name) for name in ("a.TEX", "a.b.md", "a.htm")] == [
        "latex",
        "markdown",
        "html",
    ]
    with pytest.raises(InputError, match=r"'a\.xyz'.*\.tex"):
        chosen_format(None, "a.xyz")
    with pytest.raises(InputError, match="Did you mean 'latex'"):
        render(SAMPLE, "latx")


def test_a_file_is_replaced_whole_or_refused(tmp_path):
    write_file(tmp_path / "out.md", "old")
    write_file(tmp_path / "out.md", "β")
    for bad in (tmp_path / "missing" / "out.md", tmp_path):
        with pytest.raises(InputError, match="Cannot write"):
            write_file(bad, b"x")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out.md", "β".encode())]
