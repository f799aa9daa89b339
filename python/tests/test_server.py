import contextlib
import http.server
import json
import shutil
import socket
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest

import slided
from slided._server import channel_to

import processes
from puzzles import EASY, ENDLESS

HINT = json.dumps({"outcome": "OUTCOME_OPTIMAL", "distance": "6"})


@contextlib.contextmanager
def scripted_server(*replies: tuple[int, str] | bytes) -> Iterator[str]:
    """Gives each reply in turn, and then drops its connection without a warning.

    A reply is a status and a body, or all the bytes of a response.
    """
    remaining = list(replies)

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["content-length"]))
            self.close_connection = True
            reply = remaining.pop(0)
            if isinstance(reply, bytes):
                self.wfile.write(reply)
                return
            status, body = reply
            self.send_response(status)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_the_token_comes_from_the_argument_or_the_environment(
    daemon: processes.Daemon, monkeypatch: pytest.MonkeyPatch
) -> None:
    assert slided.solve(EASY, server=daemon.url).length == 6
    monkeypatch.setenv("SLIDED_TOKEN", "wrong")
    with pytest.raises(slided.AuthenticationError):
        slided.solve(EASY, server=daemon.url)
    with slided.Server(daemon.url, token=processes.TOKEN) as server:
        assert slided.solve(EASY, server=server).length == 6


@pytest.mark.skipif(shutil.which("openssl") is None, reason="it needs openssl")
def test_tls_checks_the_certificate(tmp_path: Path) -> None:
    command = """
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE
        -keyout key.pem -out cert.pem
    """
    subprocess.run(command.split(), cwd=tmp_path, check=True)
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    with processes.serve(tmp_path, f"--tls-cert={cert}", f"--tls-key={key}") as daemon:
        trusting = slided.Server(daemon.url, token=processes.TOKEN, tls_ca=cert)
        assert slided.solve(EASY, server=trusting).length == 6
        with pytest.raises(slided.UnavailableError, match="certificate"):
            slided.solve(EASY, server=slided.Server(daemon.url, token=processes.TOKEN))


def test_a_batch_waits_for_room_in_the_queue(tmp_path: Path) -> None:
    with processes.serve(tmp_path, "--max-jobs=1") as daemon:
        server = slided.Server(daemon.url, token=processes.TOKEN)
        answers = slided.solve_many([ENDLESS] * 2, time_limit=0.3, concurrency=2, server=server)
        assert [answer.stopped_by for answer in answers] == ["time", "time"]


def test_a_daemon_that_shuts_down_fails_its_call(daemon: processes.Daemon) -> None:
    live = slided.solve_live(ENDLESS, server=daemon.url)
    next(live)
    daemon.process.terminate()
    with pytest.raises(slided.UnavailableError):
        list(live)


def test_no_daemon_at_the_address() -> None:
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{refusing.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=address):
            slided.solve(EASY, server=address)


def test_a_dropped_connection_is_replaced() -> None:
    with scripted_server((200, HINT), (200, HINT)) as url:
        assert [slided.hint(EASY, server=url).distance for _ in range(2)] == [6, 6]


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        ((502, "Bad Gateway"), slided.UnavailableError, "HTTP 502"),
        ((200, "<html>"), slided.UnavailableError, "does not answer as"),
        ((200, '{"progress": {}}\n'), slided.UnavailableError, "without a result"),
        ((200, '{"error": {"code": "internal", "message": "bug"}}\n'), slided.SlidedError, "bug"),
        ((429, '{"code": "resource_exhausted", "message": "big"}'), slided.ResourceError, "big"),
    ],
)
def test_failures_raise(reply: tuple[int, str], error: type[Exception], message: str) -> None:
    with scripted_server(reply) as url, pytest.raises(error, match=message):
        slided.solve(EASY, server=url)


def test_a_daemon_that_is_killed_fails_a_series_of_scrambles(daemon: processes.Daemon) -> None:
    puzzles = slided.scramble((4, 4), count=1_000_000, server=daemon.url)
    next(puzzles)
    daemon.process.kill()
    with pytest.raises(slided.UnavailableError):
        list(puzzles)


@pytest.mark.parametrize(
    "rest",
    [
        b"transfer-encoding: chunked\r\n\r\n3\r\n{}\n\r\n",
        b"transfer-encoding: chunked\r\n\r\n9\r\n{}\n",
        b"transfer-encoding: chunked\r\n\r\n9\r\n{}\n{",
        b"content-length: 9\r\n\r\n{}\n",
    ],
)
def test_a_stream_that_is_cut_raises(rest: bytes) -> None:
    with scripted_server(b"HTTP/1.1 200 OK\r\n" + rest) as url:
        events = channel_to(url).stream("Scramble", {})
        assert next(events) == {}
        with pytest.raises(slided.UnavailableError, match="broke off"):
            next(events)


def test_too_few_boards_raise() -> None:
    event = json.dumps({"board": {"shape": [2], "cells": [1, 0]}})
    with (
        scripted_server((200, event)) as url,
        pytest.raises(slided.UnavailableError, match="1 of 2 boards"),
    ):
        list(slided.scramble((2,), count=2, server=url))


def test_too_few_moves_raise() -> None:
    board = json.dumps({"boardId": "a", "rows": 1, "columns": 2})
    with scripted_server((200, board), (200, '{"answer": {"length": "1"}}\n')) as url:
        moves = slided.HuarongBoard([[1, 1]], server=url).moves((0, 0), (0, 1), (0, 0))
        with pytest.raises(slided.UnavailableError, match="0 of 1 moves"):
            list(moves)
