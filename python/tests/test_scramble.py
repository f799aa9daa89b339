import json
import subprocess

import pytest

import slided

import oracle
import processes
from puzzles import KLOTSKI, RUSH_HOUR

GOAL = [[1, 2, 3], [4, 5, 0]]


def test_a_seed_gives_the_boards_of_the_command_line() -> None:
    seed = 2**64 - 1
    command = [processes.PROGRAM, "scramble", "--shape=4x4", "--count=3", f"--seed={seed}"]
    lines = subprocess.check_output(command, text=True).splitlines()
    boards = [made.board for made in slided.scramble((4, 4), count=3, seed=seed)]
    assert boards == [json.loads(line.split("\t")[1]) for line in lines]


def test_without_a_seed_boards_differ() -> None:
    [first], [second] = slided.scramble("6x6"), slided.scramble("6x6")
    assert first.board != second.board
    assert first.distance is None


@pytest.mark.parametrize("metric", ["step", "slide"])
def test_a_range_of_distances(metric: str) -> None:
    distances, _ = oracle.search(GOAL, push_rows=metric == "slide")
    made = list(slided.scramble((2, 3), count=60, seed=1, distance=range(8, 11), metric=metric))
    assert {it.distance for it in made} == {8, 9, 10}
    assert all(it.distance == distances[oracle.freeze(it.board)] for it in made)


def test_unique_boards_run_out() -> None:
    distances, _ = oracle.search(GOAL)
    expected = sorted(board for board in distances if distances[board] == 5)
    made = slided.scramble((2, 3), count=99, seed=1, distance=5, unique=True, time_limit=1)
    assert sorted(oracle.freeze(next(made).board) for _ in expected) == expected
    with pytest.raises(slided.LimitError, match=f"only {len(expected)} of 99"):
        next(made)


@pytest.mark.parametrize(
    "options",
    [
        {"shape": (3, 3), "goal": "snail"},
        {"goal": [[5, 4, 3], [2, 1, 0]]},
        {"shape": (2, 3), "metric": "slide"},
        {"layout": KLOTSKI},
        {"layout": RUSH_HOUR, "pieces": "cars", "metric": "step"},
    ],
    ids=repr,
)
def test_a_scramble_keeps_its_goal_and_rules(options: dict[str, object]) -> None:
    made = slided.scramble(count=2, seed=7, distance=7, time_limit=200, **options)
    assert [answer.length for answer in slided.solve_many(made)] == [7, 7]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "shape"),
        ({"shape": (3, 3), "distance": 32}, "31"),
        ({"shape": (3, 3), "distance": (1, 5)}, "range"),
        ({"shape": (3, 3), "distance": range(0)}, "range"),
        ({"shape": (3, 3), "distance": range(2, 9, 2)}, "range"),
        ({"shape": (3, 3), "seed": -1}, "seed"),
        ({"shape": (3, 3), "pieces": "cars"}, "layout"),
    ],
)
def test_bad_input_is_explained(options: dict[str, object], message: str) -> None:
    with pytest.raises(slided.InvalidInputError, match=message):
        list(slided.scramble(**options))
