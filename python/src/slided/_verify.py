"""Grading a list of moves."""

import json
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ._boards import BoardLike, decode_board, is_list, plain
from ._errors import InvalidInputError
from ._moves import Move
from ._puzzle import Metric, Pieces, Puzzle, Shape, encode_puzzle, shape_notes
from ._server import ServerLike, channel_to
from ._wire import MAX_UINT32, Message, TimeLimit, encode_limits, optional_int, whole_number

Verdict: TypeAlias = Literal["solved", "unsolved", "illegal", "invalid"]
MoveStyle: TypeAlias = Literal["lines", "tiles", "tile-directions", "blank-directions"]

_VERDICTS: dict[str, Verdict] = {
    "VERDICT_SOLVED": "solved",
    "VERDICT_GOAL_NOT_REACHED": "unsolved",
    "VERDICT_ILLEGAL_MOVE": "illegal",
    "VERDICT_INVALID": "invalid",
}
_NOTATIONS: dict[MoveStyle, str] = {
    "lines": "MOVE_NOTATION_MOVE_LINES",
    "tiles": "MOVE_NOTATION_TILE_NUMBERS",
    "tile-directions": "MOVE_NOTATION_TILE_DIRECTIONS",
    "blank-directions": "MOVE_NOTATION_BLANK_DIRECTIONS",
}
# The daemon takes longer lists only as text.
_MAX_STRUCTURED_STEPS = 100_000


@dataclass(frozen=True, kw_only=True)
class Verification:
    """What a list of moves achieves. It is true if they solve the puzzle."""

    verdict: Verdict
    """It is "invalid" if the moves cannot be read."""
    reason: str
    """Why the verdict is not "solved"."""
    length: int | None
    """The number of moves in the puzzle's metric."""
    lower_bound: int | None
    excess: int | None
    """`length` less `lower_bound`, if the moves solve the puzzle."""
    excess_is_exact: bool
    """`lower_bound` is the optimum. Otherwise the true excess may be less."""
    illegal_index: int | None
    first_wasted_index: int | None
    """The first move that is proven not to bring the board closer to the goal."""
    final_board: list[Any] | None
    """The board after the last move, or before the first illegal one."""
    remaining_distance: int | None
    """The proven length of a shortest solution from `final_board`."""
    remaining_lower_bound: int | None
    opposite_convention_solves: bool
    """The directions solve the puzzle if they are the blank's and not the tiles', or vice versa."""
    moves_read: str
    """The moves as they were understood."""
    notes: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.verdict == "solved"


def verify(
    board: BoardLike | Puzzle,
    moves: str | Iterable[Any],
    *,
    goal: BoardLike | None = None,
    shape: Shape | None = None,
    pieces: Pieces | None = None,
    metric: Metric | None = None,
    move_style: MoveStyle | None = None,
    replay_only: bool = False,
    time_limit: TimeLimit | None = None,
    node_limit: int | None = None,
    server: ServerLike = None,
) -> Verification:
    """Plays the moves, and compares them with a shortest solution.

    The other arguments are those of `solve`, but the time limit is 5 seconds by default.

    Args:
        moves: Text, or a list of Moves, of (source, target) pairs, of tiles or of directions.
        move_style: How to read the moves. By default, directions are those of the tiles.
        replay_only: Do not search for the shortest solution.
    """
    puzzle = encode_puzzle(board, goal, shape, pieces, metric)
    item = {
        "puzzle": puzzle,
        "replayOnly": bool(replay_only),
        "limits": encode_limits(time_limit, node_limit),
        **_encode_move_list(moves),
    }
    if move_style is not None:
        if move_style not in _NOTATIONS:
            styles = ", ".join(_NOTATIONS)
            raise InvalidInputError(f"move_style must be one of {styles}, not {move_style!r}")
        item["notation"] = _NOTATIONS[move_style]
    channel = channel_to(server)
    verification = _decode(
        channel.call("VerifyOne", {"item": item})["item"], shape_notes(board, shape)
    )
    if verification.verdict == "invalid":
        # Unreadable moves are a grade. An unreadable puzzle is the caller's error, and raises here.
        channel.call("ReadPuzzle", {"puzzle": puzzle})
    return verification


def _encode_move_list(moves: str | Iterable[Any]) -> Message:
    if isinstance(moves, str):
        return {"movesText": moves}
    if not isinstance(moves, Iterable):
        raise InvalidInputError(f"moves must be text or a list, not {type(moves).__name__}")
    items = [plain(move) for move in moves]
    if items and all(isinstance(item, str | numbers.Integral) for item in items):
        return {"movesText": json.dumps(items, ensure_ascii=False)}
    steps = [_step(item) for item in items]
    if len(steps) > _MAX_STRUCTURED_STEPS:
        return {"movesText": "\n".join(f"{source} -> {target}" for source, target in steps)}
    return {"moves": {"moves": [{"source": source, "target": target} for source, target in steps]}}


def _step(move: Any) -> tuple[list[int], list[int]]:  # noqa: ANN401
    ends = (move.source, move.target) if isinstance(move, Move) else move
    if not (is_list(ends) and len(ends) == 2 and all(is_list(plain(end)) for end in ends)):
        raise InvalidInputError(f"expected a Move or a (source, target) pair, not {move!r}")
    source, target = (
        [whole_number("a coordinate", at, 0, MAX_UINT32) for at in end] for end in ends
    )
    return source, target


def _decode(item: Message, notes: tuple[str, ...]) -> Verification:
    return Verification(
        verdict=_VERDICTS[item["verdict"]],
        reason=item.get("reason", ""),
        length=optional_int(item, "length"),
        lower_bound=optional_int(item, "lowerBound"),
        excess=optional_int(item, "excess"),
        excess_is_exact=item.get("excessIsExact", False),
        illegal_index=optional_int(item, "illegalIndex"),
        first_wasted_index=optional_int(item, "firstWastedIndex"),
        final_board=decode_board(item["finalBoard"]) if "finalBoard" in item else None,
        remaining_distance=optional_int(item, "remainingDistance"),
        remaining_lower_bound=optional_int(item, "remainingLowerBound"),
        opposite_convention_solves=item.get("oppositeConventionSolves", False),
        moves_read=item.get("movesRead", ""),
        notes=(*notes, *item.get("notes", ())),
    )
