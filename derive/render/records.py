"""Steps as plain data, for JSON."""

from typing import Any

from derive.document import Code, Display, Document, Heading, Strong, Text
from derive.notation.latex import latex
from derive.notation.style import KUTNER, Notation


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
                        "status": step.status,
                        "section": section,
                        "conditions": [latex(condition, notation) for condition in step.conditions],
                        "assumptions": list(step.assumptions),
                    }
                )
    return records


def _prose(text: Text, notation: Notation) -> str:
    """Text with its maths between dollars, and its own dollars escaped."""
    parts = (part.text if isinstance(part, Strong | Code) else part for part in text)
    return "".join(
        part.replace("$", r"\$") if isinstance(part, str) else f"${latex(part, notation, inline=True)}$"
        for part in parts
    )
