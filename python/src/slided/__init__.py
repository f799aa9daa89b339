"""Shortest solutions to sliding puzzles.

>>> import slided
>>> slided.solve([[4, 1, 3], [7, 2, 6], [0, 5, 8]]).length
6

The work is done by a daemon. Without `server=`, a private one starts at the first call and ends
with this process.
"""

from ._answer import Answer
from ._batch import solve_many
from ._binary import find_version as _find_version
from ._boards import ANY, WALL, BoardLike
from ._daemon import PrivateDaemon
from ._errors import (
    AuthenticationError,
    InvalidInputError,
    LimitError,
    ResourceError,
    SlidedError,
    UnavailableError,
)
from ._hint import Hint, hint
from ._huarong import HuarongBoard
from ._moves import Move
from ._puzzle import Puzzle
from ._scramble import Scramble, scramble
from ._server import Server
from ._solutions import all_solutions, count_solutions
from ._solve import solve, solve_live
from ._verify import Verification, verify

__version__ = _find_version()

__all__ = [
    "ANY",
    "WALL",
    "Answer",
    "AuthenticationError",
    "BoardLike",
    "Hint",
    "HuarongBoard",
    "InvalidInputError",
    "LimitError",
    "Move",
    "PrivateDaemon",
    "Puzzle",
    "ResourceError",
    "Scramble",
    "Server",
    "SlidedError",
    "UnavailableError",
    "Verification",
    "all_solutions",
    "count_solutions",
    "hint",
    "scramble",
    "solve",
    "solve_live",
    "solve_many",
    "verify",
]
