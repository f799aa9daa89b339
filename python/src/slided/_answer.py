"""What a search has found."""

from dataclasses import dataclass, field

from ._moves import Move, encode_moves
from ._puzzle import Puzzle, encode_puzzle
from ._server import ServerLike, channel_to
from ._wire import Outcome, StopCause

# The daemon draws no more than these.
_DRAWN_STEPS = 5000


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A solution with what is proven about it, or the finding that there is none."""

    outcome: Outcome
    """It is "optimal" only if no solution is shorter."""
    length: int | None
    """The number of moves in the puzzle's metric; None without a solution."""
    lower_bound: int | None
    """It is proven that no solution is shorter; None for an unsolvable puzzle."""
    moves: tuple[Move, ...] | None = field(repr=False)
    """The steps of one cell; None without a solution, and if only lengths were asked for."""
    puzzle: Puzzle = field(repr=False)
    """The puzzle as it was understood, with its board and goal as nested lists."""
    reason: str = ""
    """Why an unsolvable puzzle is so."""
    notes: tuple[str, ...] = ()
    """Remarks on how the board was read."""
    stopped_by: StopCause | None = None
    """What ended the search; None while it goes on."""
    nodes: int = field(default=0, repr=False)
    seconds: float = field(default=0, repr=False)
    remembered: bool = field(default=False, repr=False)
    """An earlier search proved this answer, and `nodes` and `seconds` are that one's."""

    def svg(self, *, server: ServerLike = None) -> str:
        """Draws the board and the first 5,000 steps as an animated SVG document."""
        request = {
            "puzzle": encode_puzzle(self.puzzle),
            "moves": encode_moves((self.moves or ())[:_DRAWN_STEPS]),
        }
        return str(channel_to(server).call("Draw", request)["svg"])

    def _repr_svg_(self) -> str | None:
        # Without moves, the text says more than a picture would.
        return None if self.moves is None else self.svg()
