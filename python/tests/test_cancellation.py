import os
import signal

import pytest

import slided

import processes
from puzzles import ENDLESS


@pytest.mark.parametrize(
    "call",
    [
        "slided.solve(ENDLESS, server=url)",
        "list(slided.solve_live(ENDLESS, server=url))",
        "list(slided.solve_many([ENDLESS] * 20, server=url))",
    ],
)
def test_ctrl_c_stops_the_search(daemon: processes.Daemon, call: str) -> None:
    code = f"""
        url = {daemon.url!r}
        try:
            {call}
        except KeyboardInterrupt as error:
            # A notebook keeps the traceback, and with it every frame of the call.
            kept = error
        print(slided.solve(EASY, server=url).length)
        input()
    """
    with processes.python(code) as script:
        processes.wait_until(daemon.unfinished_jobs)
        os.killpg(script.pid, signal.SIGINT)
        assert script.stdout.readline() == "6\n"
        processes.wait_until(lambda: daemon.unfinished_jobs() == 0)
        assert script.poll() is None


def test_ctrl_c_spares_the_private_daemon() -> None:
    code = """
        slided.solve(EASY)
        try:
            print("searching")
            slided.solve(ENDLESS)
        except KeyboardInterrupt:
            print(slided.solve(EASY).length)
        input()
    """
    with processes.python(code) as script:
        assert script.stdout.readline() == "searching\n"
        [daemon] = processes.children(script.pid)
        os.killpg(script.pid, signal.SIGINT)
        assert script.stdout.readline() == "6\n"
        assert processes.children(script.pid) == {daemon}


def test_leaving_a_loop_stops_the_search(daemon: processes.Daemon) -> None:
    for _ in slided.solve_live(ENDLESS, server=daemon.url):
        assert daemon.unfinished_jobs() == 1
        break
    processes.wait_until(lambda: daemon.unfinished_jobs() == 0)


@pytest.mark.parametrize("call", ["solve", "hint"])
@pytest.mark.parametrize("error", ["TimeoutError", "ConnectionResetError"])
def test_the_exception_of_a_signal_handler_reaches_the_caller(call: str, error: str) -> None:
    code = f"""
        def ring(*_):
            raise {error}("the alarm")

        # This leaves a connection to be used again.
        slided.solve(EASY)
        signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            slided.{call}(ENDLESS, time_limit=20)
        except OSError as error:
            print(repr(error))
    """
    with processes.python(code) as script:
        assert script.stdout.read() == f"{error}('the alarm')\n"
