import numpy as np
import pytest

import slided

import oracle
import processes
from puzzles import EASY, KLOTSKI


@pytest.mark.parametrize(
    "board",
    [
        "4 1 3/7 2 6/0 5 8",
        "413726058",
        ((4, 1, 3), (7, 2, 6), (0, 5, 8)),
        [4, 1, 3, 7, 2, 6, 0, 5, 8],
        list("413726058"),
        ["413", "726", "058"],
        [[4, 1, 3], [7, 2, 6], [None, 5, 8]],
        [["4", "1", "3"], ["7", "2", "6"], ["_", "5", "8"]],
        [["4", "1", "3"], ["7", "2", "6"], [" ", "5", "8"]],
        np.array(EASY, dtype=np.uint8),
        np.array(EASY, dtype=float),
        np.asfortranarray(EASY),
        list(np.array(EASY)),
        list(np.array(EASY).ravel()),
        slided.Puzzle([[4, 1, 3], [7, 2, 6], [9, 5, 8]], blank=9),
        slided.Puzzle([[4, 1, 3], [7, 2, 6], [-1, 5, 8]], blank=-1),
        slided.Puzzle("3\n4 1 3\n7 2 6\n0 5 8", format="sized"),
    ],
    ids=repr,
)
def test_ways_to_write_a_board(board: slided.BoardLike) -> None:
    assert slided.solve(board).puzzle.board == EASY


@pytest.mark.parametrize(
    "board",
    [KLOTSKI.split("/"), [list(row) for row in KLOTSKI.split("/")]],
    ids=["rows", "cells"],
)
def test_letters_in_lists_are_recognised_as_blocks(board: slided.BoardLike) -> None:
    answer = slided.solve(board)
    assert (answer.puzzle.board, answer.length) == (oracle.letters(KLOTSKI), 81)


@pytest.mark.parametrize("board", ["4 1 2 5 0 3", [4, 1, 2, 5, 0, 3], [4, 1, 2, 5, None, 3]])
@pytest.mark.parametrize("shape", [(2, 3), "2x3", np.array([2, 3])], ids=repr)
def test_a_shape_folds_a_flat_board(board: slided.BoardLike, shape: object) -> None:
    assert slided.solve(board, shape=shape).puzzle.board == [[4, 1, 2], [5, 0, 3]]


def test_any_number_of_axes() -> None:
    assert slided.solve([1, 0, 2]).moves == (slided.Move(2, (2,), (1,), 0),)
    cube = np.array([1, 2, 3, 0, 5, 6, 7, 4]).reshape(2, 2, 2)
    answer = slided.solve(cube)
    assert answer.moves == (slided.Move(4, (1, 1, 1), (0, 1, 1), 0),)
    assert answer.puzzle.board == cube.tolist()


@pytest.mark.parametrize(
    ("board", "options", "message"),
    [
        (None, {}, "not NoneType"),
        (b"413726058", {}, "not bytes"),
        ([], {}, "empty"),
        ([[1, 2], [0]], {}, "different lengths"),
        ([[1, 2], 0], {}, "different lengths"),
        ([[1, [2]], [3, 0]], {}, "not a whole number"),
        ([[1, 2.5], [3, 0]], {}, "2.5"),
        ([[1, float("nan")], [3, 0]], {}, "nan"),
        ([[True, 2], [3, 0]], {}, "True"),
        ([[1, 2], [2**70, 0]], {}, "must be from"),
        ([[1, 2], [3, 4]], {}, "blank"),
        ("1 2 3/4 0", {}, "row"),
        (EASY, {"shape": (2, 3)}, "shape"),
        (EASY, {"shape": 3}, "shape"),
        (EASY, {"goal": [[1, 2], [3, 0]]}, "goal"),
        (EASY, {"goal": "nowhere"}, "goal"),
        (EASY, {"metric": "miles"}, "step, slide, piece"),
        (EASY, {"pieces": "bricks"}, "tiles, blocks, cars"),
        (EASY, {"time_limit": -1}, "time_limit"),
        (EASY, {"time_limit": "5s"}, "time_limit"),
        (EASY, {"node_limit": 1.5}, "node_limit"),
        (EASY, {"server": 50051}, "server"),
        (EASY, {"server": "ftp://127.0.0.1"}, "not a URL"),
        (EASY, {"server": "127.0.0.1:port"}, "not a URL"),
    ],
)
def test_bad_input_is_explained(board: object, options: dict[str, object], message: str) -> None:
    with pytest.raises(slided.InvalidInputError, match=message) as raised:
        slided.solve(board, **options)
    assert isinstance(raised.value, ValueError)


def test_a_list_that_holds_itself_is_refused() -> None:
    board = []
    board.append(board)
    with pytest.raises(slided.InvalidInputError, match="axes"):
        slided.solve(board)


def test_numpy_is_not_imported() -> None:
    with processes.python("slided.solve(EASY); print('numpy' in sys.modules)") as script:
        assert script.stdout.read() == "False\n"


@pytest.mark.parametrize("line", [[1, 2, 3, 4, 0, 5], [1, 2, 3, 4, None, 5]], ids=repr)
def test_a_list_that_is_read_as_one_line_gets_a_note(line: list[int | None]) -> None:
    results = [
        slided.solve(line),
        *slided.solve_live(line),
        *slided.solve_many([line]),
        *slided.all_solutions(line),
        slided.hint(line),
        slided.verify(line, [5]),
    ]
    for result in results:
        [note] = result.notes
        assert "one line" in note
    assert slided.solve(line, shape=(6,)).notes == ()
    assert slided.solve([1, 2, 0, 3]).notes == slided.solve(["123", "405"]).notes == ()


def test_a_line_of_four_cells_does_not_become_a_square() -> None:
    [puzzle] = slided.scramble((4,), distance=2)
    answer = slided.solve(puzzle)
    assert answer.puzzle.board == slided.solve(answer.puzzle).puzzle.board == [1, 0, 2, 3]


def test_puzzles_can_be_kept_in_sets() -> None:
    assert len({slided.Puzzle(EASY), slided.Puzzle(np.array(EASY))}) == 1
    assert len({slided.Puzzle(EASY), slided.Puzzle(EASY, goal=EASY)}) == 2
    assert len(set(slided.scramble((2, 2), count=50, distance=1, seed=1))) == 2
