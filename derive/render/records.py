"""Steps as plain data, for JSON."""

from typing import Any

from derive.document import Display, Document, Heading, Tex, Text
from derive.notation.latex import latex
from derive.notation.style import KUTNER, Notation
from derive.prover.prover import conditions
from derive.render.bare_text import bare


def step_records(document: Document, notation: Notation = KUTNER) -> list[dict[str, Any]]:
    """One record a step. Each `latex` is the whole statement, even where a page omits its left side."""
    records: list[dict[str, Any]] = []
    section = ""
    for block in document.blocks:
        if isinstance(block, Heading):
            section = _prose(block.text, notation)
        elif isinstance(block, Display):
            for step in block.steps:
                label = "" if step.label is None else rf"{latex(step.label, notation)}\colon "
                records.append(
                    {
                        "latex": label + latex(step.statement, notation),
                        "reason": _prose(step.reason, notation),
                        "rule": step.rule or step.status,
                        "status": step.status,
                        "section": section,
                        "conditions": [latex(x, notation) for x in conditions(step.statement)],
                        "assumptions": list(step.assumptions),
                    }
                )
    return records


def _prose(text: Text, notation: Notation) -> str:
    """Text with its maths between dollars, and its own dollars escaped."""
    written = ""
    for part in text:
        if not isinstance(shown := bare(part), str):
            written += f"${latex(shown, notation, inline=True)}$"
        else:
            written += shown if isinstance(part, Tex) else shown.replace("$", r"\$")
    return written
