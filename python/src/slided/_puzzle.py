"""A board together with its goal and its rules."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Literal, TypeAlias, cast, get_args

from ._boards import BoardLike, as_tuples, decode_board, encode_board, encode_shape, is_line
from ._server import channel_to
from ._wire import Message, decode_enum, encode_enum

Pieces: TypeAlias = Literal["tiles", "blocks", "cars"]
Metric: TypeAlias = Literal["step", "slide", "piece"]
Shape: TypeAlias = Sequence[int] | str


@dataclass(frozen=True, eq=False)
class Puzzle:
    """A board with its own goal and rules. It can stand wherever a board can.

    The fields mean what the command line's flags of the same names do.
    """

    board: BoardLike
    _: KW_ONLY
    goal: BoardLike | None = None
    shape: Shape | None = None
    pieces: Pieces | None = None
    metric: Metric | None = None
    blank: str | int | None = None
    format: str | None = None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Puzzle) or type(other) is not type(self):
            return NotImplemented
        return self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> object:
        """Lists have no hash, and arrays do not compare as a whole."""
        return as_tuples([getattr(self, field.name) for field in fields(self)])

    def _repr_svg_(self) -> str:
        return str(channel_to(None).call("Draw", {"puzzle": encode_puzzle(self)})["svg"])


def encode_puzzle(
    board: BoardLike | Puzzle,
    goal: BoardLike | None = None,
    shape: Shape | None = None,
    pieces: Pieces | None = None,
    metric: Metric | None = None,
) -> Message:
    """The other arguments overrule the fields of a Puzzle."""
    puzzle = board if isinstance(board, Puzzle) else Puzzle(board)
    goal = puzzle.goal if goal is None else goal
    shape = puzzle.shape if shape is None else shape
    pieces = puzzle.pieces if pieces is None else pieces
    metric = puzzle.metric if metric is None else metric

    message: Message = {}
    sides = None if shape is None else encode_shape(shape)
    # `blank` applies only to text.
    as_text = puzzle.blank is not None
    start = encode_board("the board", puzzle.board, sides, as_text=as_text)
    if isinstance(start, str):
        message["text"] = start
        if sides is not None:
            message["shape"] = sides
    else:
        message["board"], sides = start, start["shape"]
    if goal is not None:
        message |= encode_goal(goal, sides, as_text=as_text)
    if pieces is not None:
        message["pieces"] = encode_enum("pieces", pieces, get_args(Pieces))
    if metric is not None:
        message["metric"] = encode_metric(metric)
    if puzzle.blank is not None:
        message["blank"] = str(puzzle.blank)
    if puzzle.format is not None:
        message["format"] = puzzle.format
    return message


def shape_notes(board: BoardLike | Puzzle, shape: Shape | None) -> tuple[str, ...]:
    """Says what `encode_puzzle` has assumed, which the daemon cannot know."""
    puzzle = board if isinstance(board, Puzzle) else Puzzle(board)
    if shape is None and puzzle.shape is None and is_line(puzzle.board):
        return ("the list makes no square, so it was read as one line; give shape if it has rows",)
    return ()


def line_shape(board: Message) -> Shape | None:
    """The shape of a Board of one axis, whose flat list might otherwise be read as a square."""
    return tuple(board["shape"]) if len(board["shape"]) == 1 else None


def encode_goal(goal: BoardLike, shape: list[int] | None, *, as_text: bool = False) -> Message:
    encoded = encode_board("the goal", goal, shape, as_text=as_text)
    return {"goal": encoded} if isinstance(encoded, str) else {"goalBoard": encoded}


def encode_metric(metric: Metric) -> str:
    return encode_enum("metric", metric, get_args(Metric))


def decode_puzzle(message: Message) -> Puzzle:
    """Reads an Accepted or a ReadPuzzleResponse."""
    return Puzzle(
        decode_board(message["start"]),
        goal=decode_board(message["goal"]),
        shape=line_shape(message["start"]),
        pieces=cast(Pieces, decode_enum("pieces", message.get("pieces", "tiles"))),
        metric=cast(Metric, decode_enum("metric", message.get("metric", "step"))),
    )
