import itertools

import numpy as np
import pytest

import slided

import oracle

GRID = [[1, 1, 1, 1, 1], [1, 1, 0, 1, 1], [1, 1, 1, 1, 0], [0, 1, 1, 0, 1]]
ROWS = ["".join(map(str, row)) for row in GRID]
QUERY = ((0, 1), (0, 0), (3, 2))


def test_lengths_agree_with_breadth_first_search() -> None:
    movable = [cell for cell, is_movable in oracle.cells_of(GRID).items() if is_movable]
    queries = [it for it in itertools.product(movable, repeat=3) if it[0] != it[1]][::5]
    expected = [oracle.huarong_length(GRID, *query) for query in queries]
    assert {None, 0} < set(expected)
    assert slided.HuarongBoard(GRID).query_many(np.array(queries)) == expected


@pytest.mark.parametrize(
    "grid", [GRID, np.array(GRID, dtype=bool), ROWS, "\n".join(ROWS)], ids=repr
)
def test_ways_to_write_a_grid(grid: slided.BoardLike) -> None:
    board = slided.HuarongBoard(grid)
    assert (board.shape, board.query(*QUERY)) == ((4, 5), 19)


def test_the_moves_bring_the_piece_to_its_target() -> None:
    start = [[2 if is_movable else slided.WALL for is_movable in row] for row in GRID]
    start[0][:2] = [1, 0]
    moves = list(slided.HuarongBoard(GRID).moves(*QUERY))
    assert len(moves) == 19
    assert oracle.replay(start, moves)[3][2] == 1


def test_no_moves_differ_from_no_route() -> None:
    board = slided.HuarongBoard(GRID)
    assert list(board.moves((0, 1), (0, 0), (0, 0))) == []
    assert board.moves((0, 1), (0, 0), (3, 4)) is None


def test_many_queries_fit_in_a_small_daemon() -> None:
    queries = [((0, 1), (0, 0), (0, 0))] * 100_000 + [QUERY]
    with slided.PrivateDaemon(memory="256MiB") as daemon:
        assert slided.HuarongBoard(GRID, server=daemon).query_many(queries) == [0] * 100_000 + [19]


def test_a_board_outlives_its_daemon() -> None:
    with slided.PrivateDaemon() as daemon:
        board = slided.HuarongBoard(GRID, server=daemon)
        daemon.close()
        assert board.query(*QUERY) == 19
        daemon.close()
        assert len(list(board.moves(*QUERY))) == 19


def test_bad_input_is_explained() -> None:
    board = slided.HuarongBoard(GRID)
    with pytest.raises(slided.InvalidInputError, match="the blank is on a fixed cell"):
        board.query((1, 2), (0, 0), (0, 1))
    with pytest.raises(slided.InvalidInputError, match="on one cell"):
        board.moves((0, 0), (0, 0), (0, 1))
    with pytest.raises(slided.InvalidInputError, match=r"queries\[1\]: the target is off"):
        board.query_many([QUERY, ((0, 1), (0, 0), (9, 9))])
    with pytest.raises(slided.InvalidInputError, match=r"\(row, column\)"):
        board.query(1, (0, 0), (0, 1))
    with pytest.raises(slided.InvalidInputError, match="movable"):
        slided.HuarongBoard([[1, 2], [3, 0]])
