"""Submits a board, queries it, streams a solve, and follows a live one.

From the repository's root, with `slided serve` running:

    pip install -r examples/python/requirements.txt
    mkdir -p target/stubs
    python -m grpc_tools.protoc -Iproto slided/v1/solver.proto \\
        --python_out=target/stubs --grpc_python_out=target/stubs
    PYTHONPATH=target/stubs python examples/python/client.py 127.0.0.1:50051
"""

import sys

import grpc
from slided.v1 import solver_pb2 as pb
from slided.v1.solver_pb2_grpc import SolverServiceStub


def query(solver: SolverServiceStub) -> None:
    board = solver.SubmitBoard(pb.SubmitBoardRequest(text="1 1 1\n1 1 1\n0 1 1"))
    queries = [
        pb.RouteQuery(
            blank=pb.Position(row=0, column=1),
            piece=pb.Position(row=0, column=0),
            target=pb.Position(row=2, column=column),
        )
        for column in (2, 0)
    ]
    reply = solver.Query(pb.QueryRequest(board_id=board.board_id, queries=queries))
    for answer in reply.answers:
        kind = answer.WhichOneof("answer")
        print("query:", answer.length if kind == "length" else kind)


def solve(solver: SolverServiceStub) -> None:
    puzzle = pb.Puzzle(text="1 2 3/4 0 6/7 5 8")
    for event in solver.SolveNk(pb.SolveNkRequest(puzzle=puzzle)):
        for move in event.moves.moves:
            print(f"tile {move.tile}: {list(move.source)} -> {list(move.target)}")
        if event.HasField("result"):
            print("solve:", pb.Outcome.Name(event.result.outcome), event.result.length)


def live(solver: SolverServiceStub) -> None:
    """A random 8x8 board is beyond proof: take solutions until one is short enough."""
    scrambled = next(solver.Scramble(pb.ScrambleRequest(shape=[8, 8], seed=1)))
    request = pb.SolveNkRequest(puzzle=pb.Puzzle(board=scrambled.board), live=True)
    events = solver.SolveNk(request)
    job_id = next(events).accepted.job_id
    # The solution whose moves are arriving. Moves outside one are the final answer's.
    solution: pb.LiveSolution | None = None
    moves: list[pb.Move] = []
    for event in events:
        if event.HasField("solution"):
            solution, moves = event.solution, []
        moves += event.moves.moves
        if solution is not None and len(moves) == solution.length:
            print(f"live: {len(moves)} moves, at least {solution.lower_bound}")
            if len(moves) < 600:
                solver.CancelJob(pb.CancelJobRequest(job_id=job_id))
            solution = None
        if event.HasField("result"):
            outcome = pb.Outcome.Name(event.result.outcome)
            print("cancel:", outcome, pb.StopCause.Name(event.result.stopped_by))


def main() -> None:
    address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
    with grpc.insecure_channel(address) as channel:
        solver = SolverServiceStub(channel)
        query(solver)
        solve(solver)
        live(solver)


if __name__ == "__main__":
    main()
