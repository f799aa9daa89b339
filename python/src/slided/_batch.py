"""Solving many puzzles at once."""

import os
from collections.abc import Generator, Iterable, Iterator

from ._answer import Answer
from ._boards import BoardLike
from ._errors import InvalidInputError
from ._http import Cancellation
from ._puzzle import Metric, Pieces, Puzzle, Shape, encode_puzzle, shape_notes
from ._server import ServerLike, channel_to
from ._solve import run_job
from ._threads import map_in_order
from ._wire import Message, TimeLimit, encode_limits, whole_number

_MAX_CONCURRENCY = 256


def solve_many(
    boards: Iterable[BoardLike | Puzzle],
    *,
    goal: BoardLike | None = None,
    shape: Shape | None = None,
    pieces: Pieces | None = None,
    metric: Metric | None = None,
    time_limit: TimeLimit | None = None,
    node_limit: int | None = None,
    lengths_only: bool = False,
    concurrency: int | None = None,
    server: ServerLike = None,
) -> Generator[Answer, None, None]:
    """Yields the answer of `solve` for each board, in order. The limits apply to each board.

    `boards` is read up to 16 times `concurrency` boards ahead of the answers. So it may be endless,
    but it must not wait for an answer. An invalid board raises when its turn comes. Closing or
    dropping the iterator stops the searches.

    Args:
        lengths_only: Leave out the moves, which is faster.
        concurrency: How many boards are worked on at once. By default it is enough to keep every
            core busy, but one under a `time_limit`, so that each board gets all the threads.
    """
    if isinstance(boards, str) or not isinstance(boards, Iterable):
        raise InvalidInputError(f"boards must be several boards, not a {type(boards).__name__}")
    if concurrency is None:
        concurrency = 1 if time_limit is not None else min(4 * (os.cpu_count() or 1), 64)
    threads = whole_number("concurrency", concurrency, 1, _MAX_CONCURRENCY)
    options = {"limits": encode_limits(time_limit, node_limit), "omitMoves": bool(lengths_only)}
    channel = channel_to(server)

    # Boards are encoded as they are read, since their source may reuse one list for all of them.
    def requests() -> Iterator[tuple[int, Message, tuple[str, ...]]]:
        for index, board in enumerate(boards):
            try:
                puzzle = encode_puzzle(board, goal, shape, pieces, metric)
            except InvalidInputError as error:
                raise _at(index, error) from None
            yield index, {"puzzle": puzzle, **options}, shape_notes(board, shape)

    def run(item: tuple[int, Message, tuple[str, ...]], cancellation: Cancellation) -> Answer:
        index, request, notes = item
        try:
            [answer] = run_job(channel, request, notes, cancellation)
        except InvalidInputError as error:
            raise _at(index, error) from None
        return answer

    return map_in_order(run, requests(), threads)


def _at(index: int, error: InvalidInputError) -> InvalidInputError:
    return InvalidInputError(f"boards[{index}]: {error}")
