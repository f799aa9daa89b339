import numpy as np
import pytest

import slided

from puzzles import EASY, KLOTSKI, SOLVED

PATH = [(2, 0), (1, 0), (0, 0), (0, 1), (1, 1), (2, 1), (2, 2)]
PAIRS = list(zip(PATH[1:], PATH, strict=False))


@pytest.mark.parametrize(
    "moves",
    [
        "DDLUUL",
        [7, 4, 1, 2, 5, 8],
        np.array([7, 4, 1, 2, 5, 8]),
        ["down", "down", "left", "up", "up", "left"],
        PAIRS,
        np.array(PAIRS),
    ],
    ids=["text", "tiles", "array of tiles", "directions", "pairs", "array of pairs"],
)
def test_ways_to_write_moves(moves: object) -> None:
    result = slided.verify(EASY, moves)
    assert result
    assert (result.length, result.excess, result.excess_is_exact) == (6, 0, True)
    assert result.final_board == SOLVED


def test_the_moves_of_an_answer() -> None:
    answer = slided.solve(KLOTSKI)
    result = slided.verify(answer.puzzle, answer.moves, replay_only=True)
    assert (result.verdict, result.length, result.excess) == ("solved", 81, None)


def test_wasted_moves() -> None:
    result = slided.verify(EASY, "D2LU2LRL")
    assert (result.length, result.excess, result.first_wasted_index) == (8, 2, 6)


def test_moves_that_fall_short() -> None:
    for moves, remaining in ([7, 4], 4), ([], 6):
        result = slided.verify(EASY, moves)
        assert not result
        assert (result.verdict, result.remaining_distance) == ("unsolved", remaining)


def test_directions_of_the_blank() -> None:
    result = slided.verify(EASY, "UURDDR")
    assert (result.verdict, result.illegal_index) == ("illegal", 0)
    assert result.opposite_convention_solves
    assert slided.verify(EASY, "UURDDR", move_style="blank-directions")


def test_more_moves_than_one_message_holds() -> None:
    there_and_back = [((1, 0), (2, 0)), ((2, 0), (1, 0))] * 50_000
    result = slided.verify(EASY, there_and_back + PAIRS, replay_only=True)
    assert (result.verdict, result.length) == ("solved", 100_006)


def test_unreadable_moves_are_a_verdict() -> None:
    result = slided.verify(EASY, "I have no idea")
    assert result.verdict == "invalid"
    assert result.reason


def test_the_mistakes_of_the_caller_raise() -> None:
    with pytest.raises(slided.InvalidInputError, match="row"):
        slided.verify("1 2 3/4 0", "D")
    with pytest.raises(slided.InvalidInputError, match="pair"):
        slided.verify(EASY, [(1, 0)])
    with pytest.raises(slided.InvalidInputError, match="NoneType"):
        slided.verify(EASY, None)
    with pytest.raises(slided.InvalidInputError, match="move_style"):
        slided.verify(EASY, "D", move_style="up")
