"""Boards as nested lists, arrays and text, and as the daemon's Board message."""

import json
import math
import numbers
from collections.abc import Sequence
from typing import Any, Final, Protocol, TypeAlias

from ._errors import InvalidInputError
from ._wire import MAX_UINT32, Message, whole_number

WALL: Final = -1
"""A fixed cell."""
ANY: Final = -2
"""In a goal: any tile, or a blank."""

_MAX_AXES = 16
_SIGNS: dict[object, str] = {WALL: "@", ANY: "?", None: "."}


class Array(Protocol):
    """An array of NumPy, PyTorch or the like."""

    def tolist(self) -> Any: ...  # noqa: ANN401


BoardLike: TypeAlias = str | Sequence[Any] | Array


def plain(value: object) -> object:
    """Turns an array into lists, and one of its scalars into a number."""
    tolist = getattr(value, "tolist", None)
    return value if tolist is None else tolist()


def is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray)


def flatten(name: str, board: object) -> tuple[list[int], list[Any]]:
    """Gives the shape of nested lists, and their cells in row-major order."""
    shape: list[int] = []
    items: list[Any] = [plain(board)]
    if not is_list(items[0]):
        raise InvalidInputError(
            f"{name} must be text, nested lists or an array, not {type(board).__name__}"
        )
    while is_list(items[0]):
        side = len(items[0])
        if not all(is_list(item) and len(item) == side for item in items):
            raise InvalidInputError(f"{name} has rows of different lengths")
        if side == 0:
            raise InvalidInputError(f"{name} is empty")
        if len(shape) == _MAX_AXES:
            raise InvalidInputError(f"{name} has more than {_MAX_AXES} axes")
        shape.append(side)
        items = [cell if type(cell) is int else plain(cell) for row in items for cell in row]
    return shape, items


def encode_shape(shape: Sequence[int] | str) -> list[int]:
    sides: Any = plain(shape)
    if isinstance(sides, str):
        sides = [int(side) if side.isdecimal() else side for side in sides.split("x")]
    if not is_list(sides) or not sides:
        raise InvalidInputError(f"shape must be the sides, such as (4, 4), not {shape!r}")
    return [whole_number("a side of shape", side, 1, MAX_UINT32) for side in sides]


def encode_board(
    name: str, board: BoardLike, shape: list[int] | None, *, as_text: bool = False
) -> str | Message:
    """Gives a Board message for numbers, and otherwise text, which the daemon interprets.

    With `as_text`, numbers are written as they are, so that even -1 can be named as the blank.
    """
    if isinstance(board, str):
        return board
    own_shape, cells = flatten(name, board)
    if len(own_shape) == 1 and _are_rows(cells):
        return "/".join(cells)
    cells = [cell if type(cell) is int else _cell(name, cell) for cell in cells]
    if len(own_shape) == 1:
        own_shape = shape or _flat_shape(len(cells))
    if math.prod(own_shape) != len(cells) or shape not in (None, own_shape):
        raise InvalidInputError(f"{name} does not have the shape {tuple(shape or ())}")
    if as_text or not all(isinstance(cell, int) for cell in cells):
        signs: dict[object, str] = {None: "."} if as_text else _SIGNS
        return _text(own_shape, [signs.get(cell, str(cell)) for cell in cells])
    if min(cells) < ANY or max(cells) > MAX_UINT32:
        raise InvalidInputError(f"the cells of {name} must be from {ANY} to {MAX_UINT32}")
    return {"shape": own_shape, "cells": cells}


def decode_board(message: Message) -> list[Any]:
    return _nest(message["shape"], list(map(int, message["cells"])))


def is_line(board: BoardLike) -> bool:
    """Whether a valid board that is given no shape is read as one line of cells."""
    cells: Any = plain(board)
    if not is_list(cells) or is_list(plain(cells[0])) or _are_rows(cells):
        return False
    return len(_flat_shape(len(cells))) == 1


def as_tuples(value: object) -> object:
    items: Any = plain(value)
    return tuple(map(as_tuples, items)) if is_list(items) else items


def _are_rows(items: Sequence[object]) -> bool:
    return all(isinstance(row, str) and len(row) > 1 for row in items)


def _cell(name: str, cell: object) -> int | str | None:
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, numbers.Real) and not isinstance(cell, bool) and float(cell).is_integer():
        return int(float(cell))
    raise InvalidInputError(f"{name} has a cell that is not a whole number or text: {cell!r}")


def _flat_shape(cells: int) -> list[int]:
    side = math.isqrt(cells)
    return [side, side] if side * side == cells else [cells]


def _nest(shape: list[int], cells: list[Any]) -> list[Any]:
    for side in reversed(shape[1:]):
        cells = [cells[at : at + side] for at in range(0, len(cells), side)]
    return cells


def _text(shape: list[int], cells: list[str]) -> str:
    cells = [cell.strip() or "." for cell in cells]
    if len(shape) == 2 and shape[0] > 1:
        # The daemon recognises blocks and cars in this notation.
        return "/".join(" ".join(row) for row in _nest(shape, cells))
    return json.dumps(_nest(shape, cells))
