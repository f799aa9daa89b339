"""Compares the rate of `slided.solve_many` with that of `slided solve --batch` on 15-puzzles.

    pip install ./python
    python benches/python_rate.py 10000

It exits with 1 if the lengths differ, or if Python has less than half the command's rate.
"""

import argparse
import json
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path

import slided

TARGET = 0.5
PROGRAM = Path(sysconfig.get_path("scripts")) / "slided"

Boards = list[list[list[int]]]


def by_command(boards: Boards) -> list[int | None]:
    batch = "".join(f"{json.dumps(board)}\n" for board in boards)
    run = subprocess.run(
        [PROGRAM, "solve", "--batch"], input=batch, stdout=subprocess.PIPE, text=True, check=True
    )
    rows = [line.split("\t") for line in run.stdout.splitlines()]
    return [int(length) if outcome == "optimal" else None for _, outcome, length, _ in rows]


def by_package(boards: Boards) -> list[int | None]:
    # Like the command, a new daemon must start and load its tables, and remembers no answer.
    with slided.PrivateDaemon() as daemon:
        answers = slided.solve_many(boards, lengths_only=True, server=daemon)
        return [answer.length if answer.outcome == "optimal" else None for answer in answers]


def measure(
    name: str, solve: Callable[[Boards], list[int | None]], boards: Boards
) -> tuple[float, list[int | None]]:
    start = time.perf_counter()
    lengths = solve(boards)
    seconds = time.perf_counter() - start
    print(f"{name}: {seconds:.2f} s, {len(boards) / seconds:.0f} boards a second")
    return seconds, lengths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("count", type=int, nargs="?", default=10_000, help="how many boards")
    count = parser.parse_args().count
    if count < 1:
        parser.error("count must be at least 1")

    with slided.PrivateDaemon() as daemon:
        boards = [made.board for made in slided.scramble("4x4", count=count, seed=1, server=daemon)]
    # Otherwise the first to run would build the tables for both.
    subprocess.run(
        [PROGRAM, "tables", "build", "--shape", "4x4"], stdout=subprocess.DEVNULL, check=True
    )

    command_seconds, expected = measure("slided solve --batch", by_command, boards)
    package_seconds, lengths = measure("slided.solve_many", by_package, boards)
    if lengths != expected or None in lengths:
        sys.exit("the lengths differ, or are not all proven")
    ratio = command_seconds / package_seconds
    print(f"The lengths agree. Python has {ratio:.2f} of the rate, and the target is {TARGET}.")
    if ratio < TARGET:
        sys.exit("the target is missed")


if __name__ == "__main__":
    main()
