"""Breaking a long formula into lines, in any format and any unit of width."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Piece(NamedTuple):
    text: str
    width: float


class Joint(NamedTuple):
    """A place where a line may break."""

    text: str
    width: float
    cost: float
    line_end: Piece
    line_start: Piece


Pieces = Sequence[Piece | Joint]
NOTHING = Piece("", 0)
DEPTH_COST = 6
"""What each enclosing bracket adds to the cost of a break."""
_LINE_COST = 8
_OVERFLOW_COST = 1000


def joint(whole: Piece, at_break: Piece, cost: float, ends_line: bool) -> Joint:
    return Joint(*whole, cost, *((at_break, NOTHING) if ends_line else (NOTHING, at_break)))


def unbroken(pieces: Pieces) -> Piece:
    return Piece("".join(piece.text for piece in pieces), sum(piece.width for piece in pieces))


def break_lines(pieces: Pieces, room: float) -> list[Piece]:
    """The cheapest lines within `room`: few, even, and broken outside brackets where that is possible.

    A line is wider than `room` only where it has no joint.
    """
    if (whole := unbroken(pieces)).width <= room:
        return [whole]
    edge = Joint("", 0, 0, NOTHING, NOTHING)
    joints, runs = [edge], [NOTHING]
    for piece in pieces:
        if isinstance(piece, Joint):
            joints.append(piece)
            runs.append(NOTHING)
        else:
            runs[-1] = unbroken([runs[-1], piece])
    joints.append(edge)

    # best[end] is the cost of all lines up to that joint, and the joint where the last of them starts.
    best = [(0.0, 0)]
    for end in range(1, len(joints)):
        choice, inside = (math.inf, 0), joints[end].line_end.width
        for start in reversed(range(end)):
            inside += runs[start].width
            slack = 1 - (inside + joints[start].line_start.width) / room
            if slack < 0 and start < end - 1:
                break
            badness = _OVERFLOW_COST if slack < 0 else slack**2 * (1 if end == len(runs) else 4)
            choice = min(choice, (best[start][0] + _LINE_COST + joints[end].cost + badness, start))
            inside += joints[start].width
        best.append(choice)

    lines, end = [], len(runs)
    while end:
        start = best[end][1]
        inner = [part for place in range(start, end) for part in (joints[place], runs[place])][1:]
        lines.append(unbroken([joints[start].line_start, *inner, joints[end].line_end]))
        end = start
    return lines[::-1]
