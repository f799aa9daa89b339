import slided

import oracle
from puzzles import KLOTSKI, SOLVED, UNSOLVABLE


def test_the_choices_are_all_moves_that_get_closer() -> None:
    distances, _ = oracle.search([[1, 2, 3], [4, 5, 0]])
    for board in list(distances)[1::7]:
        hint = slided.hint(board)
        assert (hint.distance, hint.proven, hint.complete) == (distances[board], True, True)
        closer = {it for it in oracle.successors(board) if distances[it] < distances[board]}
        assert {oracle.freeze(oracle.replay(board, steps)) for steps in hint.choices} == closer


def test_a_choice_may_have_several_steps() -> None:
    hint = slided.hint([[1, 2, 3], [4, 5, 6], [0, 7, 8]], metric="slide")
    assert hint.distance == 1
    assert [[step.tile for step in steps] for steps in hint.choices] == [[7, 8]]


def test_a_hint_for_blocks_gets_closer() -> None:
    hint = slided.hint(KLOTSKI, time_limit=200)
    assert hint.distance == 81
    assert hint.choices
    for steps in hint.choices:
        assert {step.turn for step in steps} == {0}
        after = oracle.replay(oracle.letters(KLOTSKI), steps, rigid=True)
        assert slided.solve(after, pieces="blocks").length == 80


def test_solved_and_unsolvable_boards_have_no_choices() -> None:
    solved, unsolvable = slided.hint(SOLVED), slided.hint(UNSOLVABLE)
    assert (solved.distance, solved.choices) == (0, ())
    assert (unsolvable.outcome, unsolvable.distance, unsolvable.choices) == ("unsolvable", None, ())
    assert unsolvable.reason
