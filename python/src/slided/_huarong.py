"""The Huarong Dao queries of NOIP 2013."""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

from ._boards import Array, BoardLike, flatten, is_list, plain
from ._errors import InvalidInputError, NotFoundError, UnavailableError
from ._http import Channel
from ._moves import Move, decode_moves
from ._server import ServerLike, channel_to
from ._wire import Message, decode_enum, optional_int, whole_number

Position: TypeAlias = Sequence[int] | Array
Reply = TypeVar("Reply")

# A request must fit in the memory budget of a small daemon.
_QUERIES_PER_CALL = 5000
_MAX_INT32 = 2**31 - 1
_ROLES = ("blank", "piece", "target")
_PROBLEMS = {
    "blank_off_board": "the blank is off the board",
    "piece_off_board": "the piece is off the board",
    "target_off_board": "the target is off the board",
    "blank_on_fixed_cell": "the blank is on a fixed cell",
    "piece_on_fixed_cell": "the piece is on a fixed cell",
    "blank_on_piece": "the blank and the piece are on one cell",
}


class HuarongBoard:
    """A grid with one blank, on which one marked piece is to reach a target.

    In `grid`, 1 or True is a movable cell and 0 or False a fixed one. A position is a row and a
    column, counted from 0. For the wooden toy of the same name, use `solve`.
    """

    def __init__(self, grid: BoardLike, *, server: ServerLike = None) -> None:
        self._server = server
        self._submission = _encode_grid(grid)
        reply = channel_to(server).call("SubmitBoard", self._submission)
        self._id: str = reply["boardId"]
        self.shape: tuple[int, int] = (reply["rows"], reply["columns"])
        self.notes: tuple[str, ...] = tuple(reply.get("notes", ()))

    def query(self, blank: Position, piece: Position, target: Position) -> int | None:
        """Gives the fewest moves that bring the piece to the target, or None if none do."""
        [answer] = self._ask([_encode_query((blank, piece, target))])
        return _length(answer)

    def query_many(self, queries: Iterable[Sequence[Position] | Array]) -> list[int | None]:
        """Answers many (blank, piece, target) queries, far faster than one at a time."""
        lengths: list[int | None] = []
        encoded = map(_encode_query, queries)
        while chunk := list(itertools.islice(encoded, _QUERIES_PER_CALL)):
            for answer in self._ask(chunk):
                lengths.append(_length(answer, f"queries[{len(lengths)}]: "))
        return lengths

    def moves(
        self, blank: Position, piece: Position, target: Position
    ) -> Generator[Move, None, None] | None:
        """Gives the moves of `query` as they are read, or None. The marked piece is tile 1."""
        request = {"boardId": self._id, "query": _encode_query((blank, piece, target))}

        def begin(channel: Channel) -> tuple[Message, Generator[Message, None, None]]:
            events = channel.stream("QueryMoves", request)
            for event in events:
                return event["answer"], events
            raise UnavailableError("the daemon ended the query without an answer")

        answer, events = self._with_board(begin)
        if "length" in answer:
            return _moves(events, int(answer["length"]))
        events.close()
        _length(answer)
        return None

    def _ask(self, queries: list[Message]) -> list[Message]:
        request = {"boardId": self._id, "queries": queries}
        return list(self._with_board(lambda channel: channel.call("Query", request))["answers"])

    def _with_board(self, call: Callable[[Channel], Reply]) -> Reply:
        channel = channel_to(self._server)
        try:
            return call(channel)
        except NotFoundError:
            # The daemon is a new one, or has dropped the board. The id stays the same.
            channel.call("SubmitBoard", self._submission)
            return call(channel)


def _moves(events: Generator[Message, None, None], length: int) -> Generator[Move, None, None]:
    received = 0
    with contextlib.closing(events):
        for event in events:
            for move in decode_moves(event["moves"]):
                received += 1
                yield move
    if received < length:
        raise UnavailableError(f"the daemon sent only {received} of {length} moves")


def _length(answer: Message, where: str = "") -> int | None:
    """Raises if the query makes no sense."""
    if "error" in answer:
        problem = decode_enum("query_error", answer["error"])
        raise InvalidInputError(where + _PROBLEMS.get(problem, problem))
    return optional_int(answer, "length")


def _encode_grid(grid: BoardLike) -> Message:
    if isinstance(grid, str):
        return {"text": grid}
    shape, cells = flatten("the grid", grid)
    if len(shape) == 1 and all(isinstance(row, str) for row in cells):
        return {"text": "\n".join(cells)}
    if len(shape) != 2 or not all(cell in (0, 1) for cell in cells):
        raise InvalidInputError("the grid must be rows of 1 (movable) and 0 (fixed)")
    return {"grid": {"rows": shape[0], "columns": shape[1], "movable": list(map(bool, cells))}}


def _encode_query(query: object) -> Message:
    positions: Any = plain(query)
    if not is_list(positions) or len(positions) != len(_ROLES):
        raise InvalidInputError(f"a query must be (blank, piece, target), not {query!r}")
    return {role: _encode_position(role, at) for role, at in zip(_ROLES, positions, strict=True)}


def _encode_position(role: str, position: object) -> Message:
    pair: Any = plain(position)
    if not is_list(pair) or len(pair) != 2:
        raise InvalidInputError(f"the {role} must be (row, column), not {position!r}")
    row, column = (whole_number(f"a coordinate of the {role}", at, 0, _MAX_INT32) for at in pair)
    return {"row": row, "column": column}
