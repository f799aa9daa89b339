"""Counting and listing all shortest solutions."""

import contextlib
import decimal
from collections.abc import Generator

from ._answer import Answer
from ._boards import BoardLike
from ._errors import LimitError, UnavailableError
from ._http import Channel
from ._moves import Move, decode_moves
from ._puzzle import Metric, Pieces, Puzzle, Shape, decode_puzzle, encode_puzzle, shape_notes
from ._server import ServerLike, channel_to
from ._wire import Message, TimeLimit, decode_stop_cause, encode_limits


def count_solutions(
    board: BoardLike | Puzzle,
    *,
    goal: BoardLike | None = None,
    shape: Shape | None = None,
    pieces: Pieces | None = None,
    metric: Metric | None = None,
    time_limit: TimeLimit | None = None,
    node_limit: int | None = None,
    server: ServerLike = None,
) -> int:
    """Counts the shortest solutions, of which an unsolvable puzzle has none.

    The arguments are those of `solve`. It raises LimitError if a limit comes first.
    """
    request = {
        "puzzle": encode_puzzle(board, goal, shape, pieces, metric),
        "limits": encode_limits(time_limit, node_limit),
        "countOnly": True,
    }
    total = None
    for event in list(channel_to(server).stream("ListSolutions", request)):
        total = event.get("total", total)
    return _count(total)


def all_solutions(
    board: BoardLike | Puzzle,
    *,
    goal: BoardLike | None = None,
    shape: Shape | None = None,
    pieces: Pieces | None = None,
    metric: Metric | None = None,
    time_limit: TimeLimit | None = None,
    node_limit: int | None = None,
    server: ServerLike = None,
) -> Generator[Answer, None, None]:
    """Yields every shortest solution as it is found.

    The arguments are those of `solve`. It raises LimitError if a limit cuts the list short.
    Closing or dropping the iterator stops the search.
    """
    request = {
        "puzzle": encode_puzzle(board, goal, shape, pieces, metric),
        "limits": encode_limits(time_limit, node_limit),
    }
    return _list(channel_to(server), request, shape_notes(board, shape))


def _list(
    channel: Channel, request: Message, notes: tuple[str, ...]
) -> Generator[Answer, None, None]:
    reading = channel.call("ReadPuzzle", {"puzzle": request["puzzle"]})
    puzzle, notes = decode_puzzle(reading), (*notes, *reading.get("notes", ()))
    solution: Message | None = None
    total: Message | None = None
    moves: list[Move] = []
    with contextlib.closing(channel.stream("ListSolutions", request)) as events:
        for event in events:
            solution = event.get("solution", solution)
            total = event.get("total", total)
            if "moves" in event:
                moves += decode_moves(event["moves"])
            if solution is not None and len(moves) == int(solution.get("steps", 0)):
                length = int(solution.get("length", 0))
                yield Answer(
                    outcome="optimal",
                    length=length,
                    lower_bound=length,
                    moves=tuple(moves),
                    puzzle=puzzle,
                    notes=notes,
                )
                solution, moves = None, []
    _count(total)


def _count(total: Message | None) -> int:
    """Raises unless the work was finished."""
    if total is None:
        raise UnavailableError("the daemon ended the search without a result")
    if "solutions" not in total:
        cause = decode_stop_cause(total)
        raise LimitError(f"the search was stopped by {cause} before it had all solutions")
    # int() refuses a text of more than 4,300 digits.
    return int(decimal.Decimal(total["solutions"]))
