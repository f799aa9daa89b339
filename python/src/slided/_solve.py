"""Solving one puzzle."""

import contextlib
from collections.abc import Generator

from ._answer import Answer
from ._boards import BoardLike
from ._errors import UnavailableError
from ._http import Cancellation, Channel
from ._moves import Move, decode_moves
from ._puzzle import Metric, Pieces, Puzzle, Shape, decode_puzzle, encode_puzzle, shape_notes
from ._server import ServerLike, channel_to
from ._wire import (
    Message,
    TimeLimit,
    decode_outcome,
    decode_seconds,
    decode_stop_cause,
    encode_limits,
    optional_int,
)


def solve(
    board: BoardLike | Puzzle,
    *,
    goal: BoardLike | None = None,
    shape: Shape | None = None,
    pieces: Pieces | None = None,
    metric: Metric | None = None,
    time_limit: TimeLimit | None = None,
    node_limit: int | None = None,
    server: ServerLike = None,
) -> Answer:
    """Finds a shortest solution, or the best one within the limits.

    Args:
        board: Nested lists, an array, text in any notation, or a Puzzle. 0 is a blank.
        goal: "last", "first", "snail", "exit" or a board.
        shape: The sides of a board that does not show them, such as a flat list.
        pieces: Whether equal labels are "tiles", "blocks" (Klotski) or "cars" (Rush Hour).
        metric: Whether one move is a "step", a straight "slide" or any path of one "piece".
        time_limit: Seconds of work. Without a limit, the search runs until its answer is proven.
        node_limit: Search nodes.
        server: A URL, a Server or a PrivateDaemon. By default, this process's own daemon.
    """
    request = {
        "puzzle": encode_puzzle(board, goal, shape, pieces, metric),
        "limits": encode_limits(time_limit, node_limit),
    }
    [answer] = run_job(channel_to(server), request, shape_notes(board, shape))
    return answer


def solve_live(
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
    """Yields each shorter solution while the search goes on, and then the answer of `solve`.

    Only that last one has a `stopped_by`. Closing or dropping the iterator stops the search.
    """
    request = {
        "puzzle": encode_puzzle(board, goal, shape, pieces, metric),
        "limits": encode_limits(time_limit, node_limit),
        "live": True,
    }
    return run_job(channel_to(server), request, shape_notes(board, shape))


def run_job(
    channel: Channel,
    request: Message,
    notes: tuple[str, ...],
    cancellation: Cancellation | None = None,
) -> Generator[Answer, None, None]:
    """Yields the live solutions of a SolveNk call, and then its result."""
    accepted: Message = {}
    solution: Message | None = None
    result: Message | None = None
    moves: list[Move] = []
    with contextlib.closing(channel.stream("SolveNk", request, cancellation)) as events:
        for event in events:
            if "accepted" in event:
                accepted = event["accepted"]
                accepted["notes"] = (*notes, *accepted.get("notes", ()))
            solution = event.get("solution", solution)
            result = event.get("result", result)
            if "moves" in event:
                moves += decode_moves(event["moves"])
            if solution is not None and len(moves) == int(solution.get("steps", 0)):
                yield _live_answer(accepted, solution, tuple(moves))
                solution, moves = None, []
    if result is None:
        raise UnavailableError("the daemon ended the search without a result")
    has_moves = "length" in result and not request.get("omitMoves")
    yield _final_answer(accepted, result, tuple(moves) if has_moves else None)


def _live_answer(accepted: Message, solution: Message, moves: tuple[Move, ...]) -> Answer:
    length, lower_bound = int(solution.get("length", 0)), int(solution.get("lowerBound", 0))
    return Answer(
        outcome="optimal" if length == lower_bound else "bounded",
        length=length,
        lower_bound=lower_bound,
        moves=moves,
        puzzle=decode_puzzle(accepted),
        notes=tuple(accepted.get("notes", ())),
        nodes=int(solution.get("nodes", 0)),
        seconds=decode_seconds(solution, "workTime"),
    )


def _final_answer(accepted: Message, result: Message, moves: tuple[Move, ...] | None) -> Answer:
    return Answer(
        outcome=decode_outcome(result),
        length=optional_int(result, "length"),
        lower_bound=optional_int(result, "lowerBound"),
        moves=moves,
        puzzle=decode_puzzle(accepted),
        reason=result.get("reason", ""),
        notes=tuple(accepted.get("notes", ())),
        stopped_by=decode_stop_cause(result),
        nodes=int(result.get("nodes", 0)),
        seconds=decode_seconds(result, "workTime"),
        remembered=result.get("remembered", False),
    )
