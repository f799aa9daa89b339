"""The best next moves."""

from dataclasses import dataclass, replace

from ._boards import BoardLike
from ._moves import Move, decode_moves
from ._puzzle import Metric, Pieces, Puzzle, Shape, encode_puzzle, shape_notes
from ._server import ServerLike, channel_to
from ._wire import Message, Outcome, TimeLimit, decode_outcome, encode_limits, optional_int


@dataclass(frozen=True, kw_only=True)
class Hint:
    """How far a board is from its goal, and how to get closer."""

    outcome: Outcome
    """It is "optimal" if `distance` is proven."""
    distance: int | None
    """The length of the best known solution."""
    lower_bound: int | None
    choices: tuple[tuple[Move, ...], ...]
    """The alternatives for the next move, each as its steps of one cell."""
    proven: bool
    """Each choice begins a shortest solution. Otherwise they are only the best known."""
    complete: bool
    """It is also proven that no other move does."""
    reason: str
    """Why an unsolvable puzzle is so."""
    notes: tuple[str, ...]


def hint(
    board: BoardLike | Puzzle,
    *,
    goal: BoardLike | None = None,
    shape: Shape | None = None,
    pieces: Pieces | None = None,
    metric: Metric | None = None,
    time_limit: TimeLimit | None = None,
    node_limit: int | None = None,
    server: ServerLike = None,
) -> Hint:
    """Gives the distance to the goal, and the moves that begin a shortest solution.

    The arguments are those of `solve`, but the time limit is 5 seconds by default.
    """
    request = {
        "puzzle": encode_puzzle(board, goal, shape, pieces, metric),
        "limits": encode_limits(time_limit, node_limit),
    }
    reply = channel_to(server).call("Hint", request)
    return Hint(
        outcome=decode_outcome(reply),
        distance=optional_int(reply, "distance"),
        lower_bound=optional_int(reply, "lowerBound"),
        choices=_choices(reply),
        proven=reply.get("proven", False),
        complete=reply.get("complete", False),
        reason=reply.get("reason", ""),
        notes=(*shape_notes(board, shape), *reply.get("notes", ())),
    )


def _choices(reply: Message) -> tuple[tuple[Move, ...], ...]:
    choices: list[list[Move]] = []
    for message, step in zip(reply.get("moves", ()), decode_moves(reply), strict=True):
        if int(message.get("index", 0)) == 0:
            choices.append([])
        # On the wire, `turn` numbers the alternatives. Each of them is the first move.
        choices[-1].append(replace(step, turn=0))
    return tuple(map(tuple, choices))
