"""A part's solution as the key prints it: with its points, and without what earlier parts have shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from derive.document import Block, Display, Heading, Paragraph, Status, Step, is_small_print, text
from derive.exams.chains import StepChain, chains_of
from derive.exams.marking import marked, spread
from derive.exams.model_statement import for_students, without_syntax
from derive.exams.paper import SetPart, Version, in_points
from derive.notation.style import KUTNER
from derive.render.bare_text import unformatted
from numeric.expression import tree
from numeric.expression.numerals import number
from numeric.expression.tree import Expr

Seen = dict[tuple[Expr, ...], str]
"""The ends of each chain that the key has shown, and the part that showed it."""


@dataclass
class _Section:
    heading: Heading
    blocks: list[Block]

    @cached_property
    def chains(self) -> list[StepChain]:
        return _chains(self.blocks)

    def weight(self, seen: Seen) -> int:
        """By its new lines, with more for each boxed result. Prose alone counts by paragraphs."""
        if self.heading.is_aside:
            return 0
        if not self.chains:
            return 2 * sum(not is_small_print(block) for block in self.blocks)
        steps = [step for chain in self.chains if chain.ends not in seen for step in chain.steps]
        return min(len(steps), 6) + 3 * sum(step.boxed for step in steps)


def _sections(blocks: Sequence[Block]) -> list[_Section]:
    """With the "Step 1." taken off each heading."""
    found: list[_Section] = []
    for block in blocks:
        if isinstance(block, Heading):
            found.append(_Section(block.but(text=block.text[3:]), []))
        elif found:
            found[-1].blocks.append(block)
    return found


def _chains(blocks: Sequence[Block]) -> list[StepChain]:
    return [chain for block in blocks if isinstance(block, Display) for chain in chains_of(block.steps)]


def _recalled(chains: Sequence[StepChain], seen: Seen) -> Iterator[Step]:
    """The chains' steps, with one line in place of each chain that an earlier part has shown."""
    for chain in chains:
        last = chain.steps[-1]
        is_definition = len(chain.steps) == 1 and last.status == "definition"
        if chain.ends in seen and chain.members and not is_definition:
            reason = (f"from part ({seen[chain.ends]})",)
            yield last.but(statement=tree.equal(*chain.ends), reason=reason, continues=False)
        else:
            yield from chain.steps


def _shortened(section: _Section, seen: Seen) -> Iterator[Block]:
    blocks, chains = [block for block in section.blocks if not is_small_print(block)], section.chains
    repeated = sum(chain.ends in seen for chain in chains)
    if not repeated:
        yield from blocks
    elif repeated == len(chains) and all(isinstance(block, Display | Paragraph) for block in blocks):
        yield Paragraph((f"As in part ({seen[chains[-1].ends]}).",))
        if results := tuple(x for x in _recalled(chains, seen) if x.boxed or x.status == "computed"):
            yield Display(results)
    else:
        for x in blocks:
            yield Display(tuple(_recalled(chains_of(x.steps), seen))) if isinstance(x, Display) else x


def _sections_shown(part: SetPart, introduction: Sequence[Block]) -> list[_Section]:
    """The first, which states the model, is shown only if it says more than the question's introduction."""
    opening, *sections = _sections(part.solution)
    only_states = all(x.status == "definition" for chain in opening.chains for x in chain.steps)
    stated = [block for block in for_students(opening.blocks) if isinstance(block, Paragraph)]
    if only_states and all(block in introduction for block in stated):
        return sections
    blocks = [x.but(text=without_syntax(x.text)) if isinstance(x, Paragraph) else x for x in opening.blocks]
    return [_Section(opening.heading.but(is_aside=only_states), blocks), *sections]


def section_names(part: SetPart, introduction: Sequence[Block]) -> list[str]:
    """Of those that can earn points."""
    headings = (x.heading for x in _sections_shown(part, introduction))
    return [unformatted(heading.text, KUTNER) for heading in headings if not heading.is_aside]


def worked(
    part: SetPart, seen: Seen, introduction: Sequence[Block] = (), *, has_points: bool
) -> Iterator[Block]:
    if part.is_authors:
        yield from part.solution
        return
    if part.marks is None:
        yield from _by_sections(part, seen, introduction, has_points and not part.choices)
    else:
        blocks = marked(part.solution, part.marks if has_points else {})
        yield from (x.but(level=2) if isinstance(x, Heading) else x for x in blocks)
    for chain in _chains(part.solution):
        seen.setdefault(chain.ends, part.letter)


def _by_sections(
    part: SetPart, seen: Seen, introduction: Sequence[Block], has_points: bool
) -> Iterator[Block]:
    sections, listed = _sections_shown(part, introduction), iter(part.section_points)
    if has_points and part.section_points:
        shares = [Fraction(0) if x.heading.is_aside else next(listed, Fraction(0)) for x in sections]
    else:
        shares = spread(part.points * has_points, [x.weight(seen) for x in sections])
    for at, (section, share) in enumerate(zip(sections, shares, strict=True), 1):
        points = [f" ({in_points(share)})"] if share else []
        yield Heading((f"Step {at}. ", *section.heading.text, *points), 2)
        yield from _shortened(section, seen)
        yield from filter(is_small_print, section.blocks)


def what_was_checked(blocks: Sequence[Block], version: Version) -> Iterator[Paragraph]:
    """One line for a whole key."""
    statuses = Counter(x.status for block in blocks if isinstance(block, Display) for x in block.steps)
    steps = f"{statuses['proved']} step{'s' * (statuses['proved'] != 1)}"
    checks = [
        f"{steps} proved symbolically and confirmed numerically" * bool(statuses["proved"]),
        "every computed number confirmed by a second route" * bool(statuses["computed"]),
    ]
    own = [
        str(number) + f"({part.letter})" * bool(part.letter)
        for number, question in enumerate(version.questions, 1)
        for part in question.parts
        if part.is_authors
    ]
    sentences = [
        f"Checked: {'; '.join(filter(None, checks))}." * any(checks),
        f"Not checked: the author's answer to question {', '.join(own)}." * bool(own),
    ]
    if any(sentences):
        yield Paragraph((" ".join(filter(None, sentences)),), quiet=True)


def answers(part: SetPart, *, explained: bool) -> Iterator[Block]:
    """The answers alone, boxed."""
    lines: list[tuple[Expr, Expr, Status]] = []
    if part.choices:
        lines = [(tree.Words("Answer"), tree.Words(part.right_letter), "definition")]
    elif part.asked:
        for x in part.asked:
            value = tree.Words(x.value) if isinstance(x.value, str) else number(x.value)
            lines.append((tree.Words(x.label.removeprefix("the ")), value, "computed"))
    elif part.is_authors:
        return
    elif part.results:
        yield Display(tuple(Step(result, (), "proved", boxed=True) for result in part.results))
        return
    else:
        chains = [chain for chain in _chains(part.solution) if chain.members]
        results = [chain for chain in chains if chain.steps[-1].boxed] or chains[-1:]
        lines = [(chain.members[0], chain.members[-1], chain.steps[-1].status) for chain in results]
    yield Display(tuple(Step(tree.equal(a, b), (), status, boxed=True) for a, b, status in lines))
    if explained and not part.is_authors:
        for letter, choice in part.lettered.items():
            yield Paragraph(text("{}. {}. {}", letter, choice.content, choice.explanation))
