import datetime
import itertools
import pickle
from xml.etree import ElementTree

import pytest

import slided

import oracle
from puzzles import EASY, ENDLESS, KLOTSKI, RUSH_HOUR, SOLVED, UNSOLVABLE


def test_a_solution_reaches_the_goal() -> None:
    answer = slided.solve(EASY)
    assert (answer.outcome, answer.length, answer.lower_bound) == ("optimal", 6, 6)
    assert answer.stopped_by == "proof"
    assert answer.puzzle == slided.Puzzle(EASY, goal=SOLVED, pieces="tiles", metric="step")
    assert answer.moves[0] == slided.Move(tile=7, source=(1, 0), target=(2, 0), turn=0)
    assert [move.turn for move in answer.moves] == list(range(6))
    assert oracle.replay(EASY, answer.moves) == SOLVED


def test_a_solved_board_takes_no_moves() -> None:
    answer = slided.solve(SOLVED)
    assert (answer.outcome, answer.length, answer.moves) == ("optimal", 0, ())


def test_an_unsolvable_board_is_an_outcome() -> None:
    answer = slided.solve(UNSOLVABLE)
    assert (answer.outcome, answer.length, answer.moves) == ("unsolvable", None, None)
    assert answer.reason


def test_a_goal_is_a_name_or_a_board() -> None:
    first = [[0, 1, 2], [3, 4, 5]]
    start = [[1, 2, 5], [3, 4, 0]]
    for goal in ("first", first, "0 1 2/3 4 5", [0, 1, 2, 3, 4, 5]):
        assert oracle.replay(start, slided.solve(start, goal=goal).moves) == first


def test_arguments_overrule_a_puzzle() -> None:
    puzzle = slided.Puzzle(EASY, goal=EASY)
    assert slided.solve(puzzle).length == 0
    assert slided.solve(puzzle, goal="last").length == 6


def test_a_warehouse_has_walls_and_an_open_goal() -> None:
    start = [[0, 1, 1], [1, slided.WALL, 1], [1, 1, 2]]
    goal = [[2, slided.ANY, slided.ANY], [slided.ANY, slided.WALL, slided.ANY], [slided.ANY] * 3]
    answer = slided.solve(start, goal=goal)
    assert oracle.replay(start, answer.moves)[0][0] == 2
    as_text = slided.solve(start, goal=[[2, "?", "?"], ["?", "@", "?"], ["?", "?", "?"]])
    assert as_text.length == answer.length


@pytest.mark.parametrize(("metric", "length"), [(None, 81), ("slide", 90), ("step", 116)])
def test_klotski(metric: str | None, length: int) -> None:
    answer = slided.solve(KLOTSKI, metric=metric)
    assert (answer.length, answer.moves[-1].turn) == (length, length - 1)
    assert answer.puzzle.pieces == "blocks"
    end = oracle.replay(oracle.letters(KLOTSKI), answer.moves, rigid=True)
    assert end[3][1] == end[4][2] == 1


def test_rush_hour() -> None:
    answer = slided.solve(RUSH_HOUR, pieces="cars")
    assert (answer.length, answer.puzzle.metric) == (8, "slide")
    assert oracle.replay(answer.puzzle.board, answer.moves, rigid=True)[2][4:] == [1, 1]


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ({"time_limit": 0.05}, "time"),
        ({"time_limit": datetime.timedelta(milliseconds=50)}, "time"),
        ({"node_limit": 1000}, "nodes"),
    ],
)
def test_a_limit_is_an_outcome(limit: dict[str, object], cause: str) -> None:
    answer = slided.solve(ENDLESS, **limit)
    assert answer.outcome in ("bounded", "unknown")
    assert answer.stopped_by == cause
    assert answer.lower_bound > 0


def test_live_solutions_get_shorter() -> None:
    answers = list(itertools.islice(slided.solve_live(ENDLESS), 2))
    assert answers[0].length > answers[1].length > answers[1].lower_bound
    for answer in answers:
        assert (answer.outcome, answer.stopped_by) == ("bounded", None)
        assert len(answer.moves) == answer.length
        assert oracle.replay(ENDLESS, answer.moves) == answer.puzzle.goal


@pytest.mark.parametrize(("board", "length"), [(EASY, 6), (SOLVED, 0), (KLOTSKI, 81)])
def test_live_solutions_end_with_the_answer(board: slided.BoardLike, length: int) -> None:
    *live, last = slided.solve_live(board)
    assert (last.outcome, last.length, last.stopped_by) == ("optimal", length, "proof")
    assert (live[-1].moves, live[-1].stopped_by) == (last.moves, None)


def test_an_answer_can_be_pickled() -> None:
    answer = slided.solve(EASY)
    assert pickle.loads(pickle.dumps(answer)) == answer


@pytest.mark.parametrize("board", [EASY, KLOTSKI, RUSH_HOUR])
def test_a_notebook_gets_a_picture(board: slided.BoardLike) -> None:
    answer = slided.solve(board)
    moving, still = answer._repr_svg_(), answer.puzzle._repr_svg_()
    for picture in (moving, still):
        assert ElementTree.fromstring(picture).tag == "{http://www.w3.org/2000/svg}svg"
    assert len(moving) > len(still)


def test_a_notebook_gets_the_reason_for_no_solution() -> None:
    answer = slided.solve(UNSOLVABLE)
    assert answer._repr_svg_() is None
    assert "unsolvable" in repr(answer)
