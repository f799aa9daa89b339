import concurrent.futures
import os
import signal
import socket

import pytest

import slided
from slided._server import channel_to

import processes
from puzzles import EASY, ENDLESS


def test_one_daemon_starts_at_the_first_call() -> None:
    before = processes.children(os.getpid())
    with slided.PrivateDaemon() as daemon, concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert processes.children(os.getpid()) == before
        assert (
            list(pool.map(lambda _: slided.solve(EASY, server=daemon).length, range(8))) == [6] * 8
        )
        assert len(processes.children(os.getpid()) - before) == 1
    assert processes.children(os.getpid()) == before


def test_a_daemon_lasts_as_long_as_something_uses_it() -> None:
    before = processes.children(os.getpid())
    answers = slided.solve_many([EASY], server=slided.PrivateDaemon())
    assert [answer.length for answer in answers] == [6]
    del answers
    processes.wait_until(lambda: processes.children(os.getpid()) == before)


def test_importing_starts_nothing() -> None:
    with processes.python("print('imported'); input()") as script:
        assert script.stdout.readline() == "imported\n"
        assert processes.children(script.pid) == set()


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_the_daemon_ends_with_its_parent_even_during_a_search(ending: str) -> None:
    code = """
        answers = slided.solve_many([EASY, ENDLESS, ENDLESS])
        print(next(answers).length)
        sys.stdin.read()
    """
    with processes.python(code) as script:
        assert script.stdout.readline() == "6\n"
        [daemon] = processes.children(script.pid)
        if ending == "kill":
            script.kill()
        script.stdin.close()
        assert script.wait() == (-signal.SIGKILL if ending == "kill" else 0)
        processes.wait_until(lambda: not processes.is_running(daemon))


def test_a_forked_child_neither_needs_nor_keeps_its_parents_daemon() -> None:
    code = """
        slided.solve(EASY)
        if os.fork() == 0:
            print(os.getpid())
            input()
            print(slided.solve(EASY).length)
        else:
            os.wait()
    """
    with processes.python(code) as script:
        child = int(script.stdout.readline())
        [daemon] = processes.children(script.pid) - {child}
        script.kill()
        processes.wait_until(lambda: not processes.is_running(daemon))
        assert processes.is_running(child)
        assert script.communicate("\n")[0] == "6\n"


def test_a_forked_child_leaves_its_parents_calls_alone() -> None:
    code = """
        live = slided.solve_live(ENDLESS)
        first = next(live)
        if os.fork() == 0:
            live.close()
            print(slided.solve(EASY).length)
            sys.exit()
        os.wait()
        print(next(live).length < first.length)
    """
    with processes.python(code) as script:
        assert script.stdout.read() == "6\nTrue\n"


def test_a_daemon_that_died_fails_its_call_and_is_replaced() -> None:
    before = processes.children(os.getpid())
    with slided.PrivateDaemon() as daemon:
        live = slided.solve_live(ENDLESS, server=daemon)
        next(live)
        [pid] = processes.children(os.getpid()) - before
        os.kill(pid, signal.SIGKILL)
        with pytest.raises(slided.UnavailableError):
            list(live)
        processes.wait_until(lambda: not processes.is_running(pid))
        assert slided.solve(EASY, server=daemon).length == 6


def test_others_cannot_use_it() -> None:
    address = str(channel_to(None))
    assert address.startswith("127.0.0.1:")
    with pytest.raises(slided.AuthenticationError):
        slided.solve(EASY, server=address)


def test_proxies_and_the_settings_of_a_shared_daemon_are_ignored(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    # A port that is bound but does not listen refuses every connection.
    with socket.socket() as refusing, slided.PrivateDaemon() as daemon:
        refusing.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{refusing.getsockname()[1]}"
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY", "SLIDED_SERVER"):
            monkeypatch.setenv(name, f"http://{address}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("SLIDED_TOKEN_FILE", "missing")
        assert slided.solve(EASY, server=daemon).length == 6


def test_its_settings_reach_it() -> None:
    with slided.PrivateDaemon(threads=1, memory=300 << 20) as daemon:
        status = channel_to(daemon).call("GetStatus", {})
    assert (status["threads"], int(status["memoryLimit"])) == (1, 300 << 20)


@pytest.mark.parametrize("memory", ["lots", "", "-1GiB", "4 gallons", 1.5])
def test_a_wrong_size_is_refused_at_once(memory: object) -> None:
    with pytest.raises(slided.InvalidInputError, match="memory"):
        slided.PrivateDaemon(memory=memory)


def test_a_wrong_setting_is_invalid_input(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SLIDED_MEMORY", "plenty")
    with pytest.raises(slided.InvalidInputError, match="plenty"):
        slided.solve(EASY, server=slided.PrivateDaemon())


def test_a_failure_to_start_gives_the_reason(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("slided._daemon.find_binary", lambda: "false")
    with pytest.raises(slided.UnavailableError, match="exit code is 1"):
        slided.solve(EASY, server=slided.PrivateDaemon())
