import itertools
from collections.abc import Iterator

import numpy as np
import pytest

import slided

import oracle
import processes
from puzzles import EASY, ENDLESS, KLOTSKI, SOLVED, UNSOLVABLE


@pytest.mark.parametrize("metric", ["step", "slide"])
def test_every_2x3_board_agrees_with_breadth_first_search(metric: str) -> None:
    goal = [[1, 2, 3], [4, 5, 0]]
    distances, _ = oracle.search(goal, push_rows=metric == "slide")
    boards = np.array(list(itertools.permutations(range(6)))).reshape(-1, 2, 3)
    answers = slided.solve_many(boards, metric=metric)
    for board, answer in zip(boards.tolist(), answers, strict=True):
        assert answer.length == distances.get(oracle.freeze(board))
        if answer.length is not None:
            assert oracle.replay(board, answer.moves) == goal


def test_lengths_only() -> None:
    boards = [KLOTSKI, EASY, UNSOLVABLE, SOLVED, slided.Puzzle(EASY, goal=EASY)]
    answers = list(slided.solve_many(boards, lengths_only=True))
    assert [answer.length for answer in answers] == [81, 6, None, 0, 0]
    assert all(answer.moves is None for answer in answers)


def test_no_boards_give_no_answers() -> None:
    assert list(slided.solve_many([])) == []


def test_an_endless_source_is_read_only_a_little_ahead() -> None:
    read = itertools.count()
    answers = slided.solve_many((EASY for _ in read), concurrency=2)
    assert [answer.length for answer in itertools.islice(answers, 100)] == [6] * 100
    assert next(read) < 200


def test_a_source_may_reuse_its_list() -> None:
    def boards() -> Iterator[list[list[int]]]:
        board = []
        for rows in [EASY, SOLVED] * 10:
            board[:] = rows
            yield board

    assert [answer.length for answer in slided.solve_many(boards())] == [6, 0] * 10


@pytest.mark.parametrize("invalid", [[[1, 2], [0]], "1 2/3"], ids=["found here", "by the daemon"])
def test_an_invalid_board_raises_in_its_turn(invalid: slided.BoardLike) -> None:
    answers = slided.solve_many([EASY, SOLVED, invalid, EASY])
    assert [next(answers).length, next(answers).length] == [6, 0]
    with pytest.raises(slided.InvalidInputError, match=r"boards\[2\]"):
        next(answers)


def test_bad_arguments_raise_at_once() -> None:
    with pytest.raises(slided.InvalidInputError, match="several boards"):
        slided.solve_many("413726058")
    with pytest.raises(slided.InvalidInputError, match="concurrency"):
        slided.solve_many([EASY], concurrency=0)


def test_concurrency_is_bounded_and_closing_stops_the_searches(daemon: processes.Daemon) -> None:
    answers = slided.solve_many([EASY] + [ENDLESS] * 10, concurrency=1, server=daemon.url)
    assert next(answers).length == 6
    processes.wait_until(daemon.unfinished_jobs)
    assert max(daemon.unfinished_jobs() for _ in range(20)) == 1
    answers.close()
    processes.wait_until(lambda: daemon.unfinished_jobs() == 0)
