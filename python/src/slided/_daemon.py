"""A daemon that belongs to this process.

It exits when its standard input closes. Only this process holds that pipe, so the system closes it
however the process ends.
"""

import json
import os
import re
import subprocess
import tempfile
import threading
import weakref
from typing import IO

from ._binary import find_binary
from ._errors import InvalidInputError, UnavailableError
from ._http import Channel
from ._wire import whole_number

# The other SLIDED_ variables are meant for a shared daemon, and could open this one to others.
_SETTINGS = {"SLIDED_CACHE_DIR", "SLIDED_CACHE_LIMIT", "SLIDED_MEMORY", "SLIDED_THREADS"}
_EXIT_SECONDS = 5
_USAGE_EXIT_CODE = 2
_SIZE = re.compile(r"[0-9]+(\.[0-9]+)? *([kmgtpe]i?)?b?", re.IGNORECASE)

# It is also held across a fork, so that the child knows of every pipe that it inherits.
_lock = threading.RLock()
_processes: "weakref.WeakSet[_Process]" = weakref.WeakSet()


class PrivateDaemon:
    """A private daemon with settings of its own, to pass as `server=`.

    It starts at the first call that uses it, and again if it has ended. `memory` is a number of
    bytes, or a size such as "4GiB".
    """

    def __init__(self, *, threads: int | None = None, memory: int | str | None = None) -> None:
        self._flags = []
        if threads is not None:
            self._flags.append(f"--threads={whole_number('threads', threads, least=1)}")
        if memory is not None:
            self._flags.append(f"--memory={_size(memory)}")
        self._process: _Process | None = None

    def close(self) -> None:
        """Ends the daemon, which frees its memory."""
        with _lock:
            if self._process is not None:
                self._process.close()
                self._process.stop()
                self._process = None

    def __enter__(self) -> "PrivateDaemon":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _channel(self) -> Channel:
        with _lock:
            if self._process is None or not self._process.is_running():
                self.close()
                self._process = _Process(self._flags)
            return self._process


class _Process(Channel):
    """The channel owns the process, so that an iterator keeps its daemon alive."""

    def __init__(self, flags: list[str]) -> None:
        # A file, because a pipe that nobody reads would fill up and block the daemon.
        with tempfile.TemporaryFile() as log:
            self._popen = _spawn(flags, log)
            self.stop = weakref.finalize(self, _stop, self._popen)
            try:
                super().__init__(*self._await_address(log))
            except BaseException:
                self.stop()
                raise
        _processes.add(self)

    def is_running(self) -> bool:
        return self.stop.alive and self._popen.poll() is None

    def disown(self) -> None:
        """Leaves the daemon to the parent, after a fork."""
        if self.stop.detach() is not None:
            assert self._popen.stdin is not None
            self._popen.stdin.close()
            # Popen learns that this is not its child, and so does not warn that it still runs.
            self._popen.poll()

    def _await_address(self, log: IO[bytes]) -> tuple[str, int, str]:
        """Gives the host, the port and the token."""
        assert self._popen.stdout is not None
        with self._popen.stdout as stdout:
            line = stdout.readline()
        try:
            ready = json.loads(line)
            host, port = ready["address"].rsplit(":", 1)
            return host, int(port), ready["token"]
        except (ValueError, KeyError, TypeError):
            self.stop()
            log.seek(0)
            reason = log.read().decode(errors="replace").strip()
            reason = reason or f"its exit code is {self._popen.returncode}"
            is_refusal = self._popen.returncode == _USAGE_EXIT_CODE
            error = InvalidInputError if is_refusal else UnavailableError
            raise error(f"the daemon did not start: {reason}") from None


def _size(memory: int | str) -> str:
    if not isinstance(memory, str):
        return f"{whole_number('memory', memory)}B"
    if not _SIZE.fullmatch(memory):
        raise InvalidInputError(f"memory must be a size such as '4GiB', not {memory!r}")
    return memory


def _spawn(flags: list[str], log: IO[bytes]) -> "subprocess.Popen[bytes]":
    binary = find_binary()
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in _SETTINGS or not name.startswith("SLIDED_")
    }
    try:
        return subprocess.Popen(
            [binary, "serve", "--private", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=environment,
            # Ctrl-C goes to a whole process group. It must end a search, and not the daemon.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except OSError as error:
        if error.errno is None:
            # It is not the system's, but from the caller's signal handler.
            raise
        raise UnavailableError(f"cannot run {binary}: {error}") from error


def _stop(popen: "subprocess.Popen[bytes]") -> None:
    assert popen.stdin is not None
    popen.stdin.close()
    try:
        popen.wait(_EXIT_SECONDS)
    except subprocess.TimeoutExpired:
        popen.kill()
        popen.wait()


def _after_fork_in_child() -> None:
    global _lock
    _lock = threading.RLock()
    for process in _processes:
        process.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lambda: _lock.acquire(),
        after_in_parent=lambda: _lock.release(),
        after_in_child=_after_fork_in_child,
    )
