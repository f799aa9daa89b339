import math

import pytest

import slided

import oracle
from puzzles import ENDLESS, SOLVED, UNSOLVABLE


@pytest.mark.parametrize("goal", [[[1, 2, 3], [4, 5, 0]], [[1, 2, 3], [4, 0, 0]]])
def test_solutions_agree_with_breadth_first_search(goal: oracle.Rows) -> None:
    distances, counts = oracle.search(goal)
    boards = sorted(counts, key=counts.get)[-5:]
    assert counts[boards[-1]] > 1
    for board in boards:
        assert slided.count_solutions(board) == counts[board]
        answers = list(slided.all_solutions(board))
        assert len({answer.moves for answer in answers}) == len(answers) == counts[board]
        for answer in answers:
            assert answer.length == len(answer.moves) == distances[board]
            assert oracle.replay(board, answer.moves) == goal


def test_a_count_beyond_64_bits() -> None:
    start, goal = ([[0] * 40 for _ in range(40)] for _ in range(2))
    start[0][0] = goal[39][39] = 1
    assert slided.count_solutions(start, goal=goal) == math.comb(78, 39) > 2**64
    assert next(slided.all_solutions(start, goal=goal)).length == 78


def test_solved_and_unsolvable_boards() -> None:
    assert (slided.count_solutions(SOLVED), slided.count_solutions(UNSOLVABLE)) == (1, 0)
    assert [answer.moves for answer in slided.all_solutions(SOLVED)] == [()]
    assert list(slided.all_solutions(UNSOLVABLE)) == []


def test_a_limit_raises() -> None:
    with pytest.raises(slided.LimitError, match="nodes"):
        slided.count_solutions(ENDLESS, node_limit=1000)
    with pytest.raises(slided.LimitError, match="time"):
        list(slided.all_solutions(ENDLESS, time_limit=0.05))
