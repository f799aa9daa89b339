"""Boards that several test files use."""

EASY = [[4, 1, 3], [7, 2, 6], [0, 5, 8]]
SOLVED = [[1, 2, 3], [4, 5, 6], [7, 8, 0]]
UNSOLVABLE = [[2, 1, 3], [4, 5, 6], [7, 8, 0]]
# No search can prove this 8x8 board, so it runs until something stops it.
ENDLESS = [[63 - (8 * row + column) * 27 % 64 for column in range(8)] for row in range(8)]

KLOTSKI = "HAAI/HAAI/JBBK/JNOK/P..Q"
RUSH_HOUR = "CC...HB..D.HBAAD.HB..D..F...GGF.EEE."
