"""The rules of the puzzles on two axes, written without the daemon, to check its answers."""

import collections
from collections.abc import Iterable, Iterator

import slided

Cell = tuple[int, ...]
Rows = list[list[int]]
State = tuple[tuple[int, ...], ...]


def neighbours(cell: Cell) -> list[Cell]:
    row, column = cell
    return [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]


def cells_of(rows: Iterable[Iterable[int]]) -> dict[Cell, int]:
    return {(r, c): value for r, row in enumerate(rows) for c, value in enumerate(row)}


def rows_of(cells: dict[Cell, int]) -> Rows:
    height, width = (end + 1 for end in max(cells))
    return [[cells[row, column] for column in range(width)] for row in range(height)]


def letters(text: str) -> Rows:
    return [[0 if it == "." else ord(it) - ord("A") + 1 for it in row] for row in text.split("/")]


def replay(start: Rows, moves: Iterable[slided.Move], *, rigid: bool = False) -> Rows:
    """Asserts that every move is legal. With `rigid`, equal numbers are one piece."""
    cells = cells_of(start)
    for move in moves:
        assert move.target in neighbours(move.source)
        assert cells[move.source] == move.tile > 0
        piece = [at for at in cells if cells[at] == move.tile] if rigid else [move.source]
        assert piece[0] == move.source
        down, right = move.target[0] - move.source[0], move.target[1] - move.source[1]
        cells.update(dict.fromkeys(piece, 0))
        for row, column in piece:
            assert cells[row + down, column + right] == 0
            cells[row + down, column + right] = move.tile
    return rows_of(cells)


def freeze(rows: Rows) -> State:
    return tuple(map(tuple, rows))


def successors(state: State, *, push_rows: bool = False) -> Iterator[State]:
    start = cells_of(state)
    for blank in (at for at in start if start[at] == 0):
        for down, right in neighbours((0, 0)):
            cells, hole = dict(start), blank
            while cells.get(tile := (hole[0] + down, hole[1] + right), 0) > 0:
                cells[hole], cells[tile], hole = cells[tile], 0, tile
                yield freeze(rows_of(cells))
                if not push_rows:
                    break


def search(goal: Rows, *, push_rows: bool = False) -> tuple[dict[State, int], dict[State, int]]:
    """Gives each solvable board's distance, and its number of shortest solutions."""
    distances, counts = {freeze(goal): 0}, collections.Counter([freeze(goal)])
    queue = collections.deque(distances)
    while queue:
        state = queue.popleft()
        for successor in successors(state, push_rows=push_rows):
            if successor not in distances:
                distances[successor] = distances[state] + 1
                queue.append(successor)
            if distances[successor] == distances[state] + 1:
                counts[successor] += counts[state]
    return distances, counts


def huarong_length(grid: Rows, blank: Cell, piece: Cell, target: Cell) -> int | None:
    movable = cells_of(grid)
    distances = {(blank, piece): 0}
    queue = collections.deque(distances)
    while queue:
        blank, piece = state = queue.popleft()
        if piece == target:
            return distances[state]
        for cell in neighbours(blank):
            successor = (cell, blank if cell == piece else piece)
            if movable.get(cell) and successor not in distances:
                distances[successor] = distances[state] + 1
                queue.append(successor)
    return None
