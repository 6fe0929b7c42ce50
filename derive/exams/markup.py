"""An author's Markdown, with $maths$, as blocks of the document tree."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from derive.document import Block, Bullets, Code, Emphasis, Inline, Paragraph, Strong, Table, Tex, Text
from derive.render.tex import require_safe

_MARKUP = re.compile(r"[$*_`|\\\n#>\[]|^\s*([-+]|[0-9]+[.)])\s")


@lru_cache(maxsize=1024)
def blocks_of(source: str) -> tuple[Block, ...]:
    if not _MARKUP.search(source):
        return (Paragraph((source.strip(),)),) if source.strip() else ()
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    # With these settings "$5 or $6" is money, as it is to pandoc.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "entity"])
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    return tuple(block for node in SyntaxTreeNode(parser.parse(source)).children for block in _blocks(node))


def inline_of(source: str) -> Text:
    """For a choice, which is one line, and in which "1." starts no list."""
    guarded = re.sub(r"^(\s*[0-9]*)([-+.)#>])", r"\1\\\2", source)
    return tuple(part for block in blocks_of(guarded) if isinstance(block, Paragraph) for part in block.text)


def _blocks(node: Any) -> Iterator[Block]:
    match node.type:
        case "bullet_list":
            yield Bullets(tuple(_text(item) for item in node.children))
        case "ordered_list":
            start = int(node.attrs.get("start", 1))
            yield from (Paragraph((f"{at}. ", *_text(item))) for at, item in enumerate(node.children, start))
        case "table":
            header, *rows = (row for part in node.children for row in part.children)
            cells = [tuple(map(_text, row.children)) for row in (header, *rows)]
            sides = "".join(
                str(cell.attrs.get("style", ":l")).partition(":")[2][0] for cell in header.children
            )
            yield Table(cells[0], tuple(cells[1:]), sides)
        case "fence":
            yield from (Paragraph((Code(line),)) for line in node.content.splitlines() if line.strip())
        case "heading":
            yield Paragraph(_styled(Strong, _text(node)))
        case "blockquote":
            yield from (block for child in node.children for block in _blocks(child))
        case "hr":
            return
        case _:
            yield Paragraph(_text(node))


def _styled(style: type[Strong] | type[Emphasis], parts: Text) -> Text:
    return tuple(style(part) if isinstance(part, str) else part for part in parts)


def _text(node: Any) -> Text:
    inner: tuple[Inline, ...] = tuple(part for child in node.children for part in _text(child))
    match node.type:
        case "text":
            return (node.content,) if node.content else ()
        case "softbreak" | "hardbreak":
            return (" ",)
        case "code_inline":
            return (Code(node.content),)
        case "math_inline" | "math_inline_double" | "math_block" | "math_block_label":
            require_safe(node.content)
            return (Tex(" ".join(node.content.split()), is_display=node.type != "math_inline"),)
        case "strong" | "em":
            return _styled(Strong if node.type == "strong" else Emphasis, inner)
        case "link":
            return (*inner, f" ({node.attrs['href']})")
    return inner
