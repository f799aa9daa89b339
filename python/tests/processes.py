"""Starting and watching other processes, on Linux."""

import contextlib
import http.client
import json
import subprocess
import sys
import sysconfig
import textwrap
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import puzzles

PROGRAM = Path(sysconfig.get_path("scripts")) / "slided"
TOKEN = "a-token-that-only-the-tests-use"


def wait_until(condition: Callable[[], object]) -> None:
    """The test's own timeout fails it if the condition never holds."""
    while not condition():
        time.sleep(0.02)


def _stat(pid: int) -> list[str]:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    except OSError:
        return []


def is_running(pid: int) -> bool:
    stat = _stat(pid)
    # A zombie's other threads may still be ending.
    return bool(stat) and (stat[0] != "Z" or int(stat[17]) > 1)


def children(parent: int) -> set[int]:
    pids = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
    return {pid for pid in pids if _stat(pid)[1:2] == [str(parent)] and is_running(pid)}


@contextlib.contextmanager
def python(code: str) -> Iterator[subprocess.Popen[str]]:
    """Runs a script in a process group of its own, as a shell does."""
    prelude = f"""
        import os, signal, sys, slided
        signal.signal(signal.SIGINT, signal.default_int_handler)
        EASY, ENDLESS = {puzzles.EASY}, {puzzles.ENDLESS}
    """
    with subprocess.Popen(
        [sys.executable, "-u", "-c", textwrap.dedent(prelude) + textwrap.dedent(code)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@dataclass
class Daemon:
    url: str
    process: subprocess.Popen[str]

    def unfinished_jobs(self) -> int:
        address = self.url.removeprefix("http://")
        headers = {"content-type": "application/json", "authorization": f"Bearer {TOKEN}"}
        with contextlib.closing(http.client.HTTPConnection(address)) as connection:
            connection.request("POST", "/slided.v1.SolverService/GetStatus", "{}", headers)
            status = json.load(connection.getresponse())
        return int(status.get("queuedJobs", 0)) + int(status.get("runningJobs", 0))


@contextlib.contextmanager
def serve(folder: Path, *flags: str) -> Iterator[Daemon]:
    """Runs an ordinary daemon on a free port, with TOKEN."""
    (folder / "token").write_text(TOKEN)
    command = [PROGRAM, "serve", "--listen=127.0.0.1:0", "--log=error", *flags]
    command += [f"--data-dir={folder / 'data'}", f"--token-file={folder / 'token'}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Daemon(process.stdout.readline().split()[2], process)
        finally:
            process.kill()
