"""Moves, and the daemon's Move message."""

from collections.abc import Iterable
from dataclasses import dataclass

from ._wire import Message


@dataclass(frozen=True, slots=True)
class Move:
    """One piece going one cell. A block or a car is at its first cell in row-major order."""

    tile: int
    """The number on the piece. The letters A to Z are 1 to 26."""
    source: tuple[int, ...]
    target: tuple[int, ...]
    turn: int
    """The counted move that this step belongs to, from 0."""


def decode_moves(chunk: Message) -> list[Move]:
    return [
        Move(
            tile=move.get("tile", 0),
            source=tuple(move["source"]),
            target=tuple(move["target"]),
            turn=int(move.get("turn", move.get("index", 0))),
        )
        for move in chunk.get("moves", ())
    ]


def encode_moves(moves: Iterable[Move]) -> Message:
    return {"moves": [{"source": move.source, "target": move.target} for move in moves]}
