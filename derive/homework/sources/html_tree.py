"""A web page as a tree of elements that know their lines. It takes whatever a browser would."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

_MOST_DEPTH = 150
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}


@dataclass
class Element:
    tag: str
    line: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element"] = field(default_factory=list)
    text: str = ""
    """Only an element with no tag has any."""

    @property
    def content(self) -> str:
        return self.text + "".join(child.content for child in self.children)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("page", 1)]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        is_sibling = tag == self.open[-1].tag and tag in ("p", "li", "td", "th", "tr")
        if is_sibling or (tag == "body" and self.open[-1].tag == "head"):
            self.open.pop()
        element = Element(tag.rpartition(":")[2], self.getpos()[0], {name: x or "" for name, x in attrs})
        self.open[-1].children.append(element)
        if tag not in _VOID and len(self.open) < _MOST_DEPTH:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        tags = [element.tag for element in self.open]
        if (name := tag.rpartition(":")[2]) in tags[1:]:
            del self.open[len(tags) - 1 - tags[::-1].index(name) :]

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(Element("", self.getpos()[0], text=data))


def parsed(text: str) -> Element:
    page = _Page()
    page.feed(text.replace("<![", "<!-"))  # The parser raises on a marked section that it does not know.
    page.close()
    return page.open[0]
