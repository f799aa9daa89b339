"""Making solvable boards."""

import contextlib
import secrets
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from ._boards import BoardLike, decode_board, encode_shape
from ._errors import InvalidInputError, LimitError, UnavailableError
from ._puzzle import (
    Metric,
    Pieces,
    Puzzle,
    Shape,
    decode_puzzle,
    encode_goal,
    encode_metric,
    encode_puzzle,
    line_shape,
)
from ._server import ServerLike, channel_to
from ._wire import Message, TimeLimit, encode_limits, optional_int, whole_number


@dataclass(frozen=True, eq=False)
class Scramble(Puzzle):
    """A solvable puzzle. It keeps its goal and rules when it is passed to another function."""

    board: list[Any]
    distance: int | None = None
    """The proven length of a shortest solution, if a distance was asked for."""


def scramble(
    shape: Shape | None = None,
    *,
    count: int = 1,
    seed: int | None = None,
    distance: int | range | None = None,
    unique: bool = False,
    layout: BoardLike | Puzzle | None = None,
    goal: BoardLike | None = None,
    pieces: Pieces | None = None,
    metric: Metric | None = None,
    time_limit: TimeLimit | None = None,
    node_limit: int | None = None,
    server: ServerLike = None,
) -> Generator[Scramble, None, None]:
    """Yields `count` solvable puzzles. It raises LimitError at one that it cannot find.

    The other arguments are those of `solve`, but each board has 5 seconds by default.

    Args:
        shape: The sides, such as (4, 4). A `layout`, or a board as `goal`, shows its own.
        seed: The same seed always gives the same boards. By default it is random.
        distance: The length of each shortest solution, or a range to draw it from evenly. By
            default, boards are uniformly random.
        unique: Give no board twice.
        layout: Blocks or cars. The boards are those that moves can make of this one.
    """
    count = whole_number("count", count)
    request: Message = {
        "count": str(count),
        "seed": str(secrets.randbits(64) if seed is None else whole_number("seed", seed)),
        "unique": bool(unique),
        "limits": encode_limits(time_limit, node_limit),
        **_encode_distance(distance),
    }
    if layout is not None:
        request["layout"] = encode_puzzle(layout, goal, shape, pieces, metric)
    elif pieces not in (None, "tiles"):
        raise InvalidInputError(f"pieces={pieces!r} needs a layout to scramble")
    else:
        if shape is not None:
            request["shape"] = encode_shape(shape)
        if goal is not None:
            request |= encode_goal(goal, request.get("shape"))
        if metric is not None:
            request["metric"] = encode_metric(metric)
    channel = channel_to(server)

    def scrambles() -> Generator[Scramble, None, None]:
        rules = Puzzle([], goal=goal, metric=metric)
        if layout is not None:
            rules = decode_puzzle(channel.call("ReadPuzzle", {"puzzle": request["layout"]}))
        made = 0
        with contextlib.closing(channel.stream("Scramble", request)) as events:
            for event in events:
                if "board" not in event:
                    raise LimitError(f"only {made} of {count} boards were found within the limits")
                yield Scramble(
                    decode_board(event["board"]),
                    distance=optional_int(event, "distance"),
                    goal=rules.goal,
                    shape=line_shape(event["board"]),
                    pieces=rules.pieces,
                    metric=rules.metric,
                )
                made += 1
        if made < count:
            raise UnavailableError(f"the daemon sent only {made} of {count} boards")

    return scrambles()


def _encode_distance(distance: int | range | None) -> Message:
    if distance is None:
        return {}
    if isinstance(distance, range) and distance and distance.step == 1:
        least, most = (whole_number("distance", end) for end in (distance[0], distance[-1]))
        return {"distance": str(least), "maxDistance": str(most)}
    if isinstance(distance, range | tuple | list):
        raise InvalidInputError(f"distance must be a range such as range(10, 21), not {distance}")
    return {"distance": str(whole_number("distance", distance))}
