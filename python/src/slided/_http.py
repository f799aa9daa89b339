"""Calls to a daemon's JSON interface, over connections that are kept alive.

`http.client` knows nothing of proxies, so a token goes to the daemon and nowhere else.
"""

import contextlib
import http.client
import json
import os
import socket
import ssl
import threading
import traceback
import weakref
from collections.abc import Generator, Iterator

from ._errors import (
    AuthenticationError,
    InvalidInputError,
    NotFoundError,
    ResourceError,
    SlidedError,
    UnavailableError,
)
from ._wire import Message

_CONNECT_SECONDS = 10
_READ_BYTES = 1 << 16
_NETWORK_MODULES = {"http.client", "socket", "ssl", __name__}
# The pauses before each further try, while the daemon says that its shortage is temporary.
_RETRY_SECONDS = (0.1, 0.2, 0.5, 1, 2, 2, 4, 4, 8, 8)
_ERRORS: dict[str, type[SlidedError]] = {
    "invalid_argument": InvalidInputError,
    "out_of_range": InvalidInputError,
    "not_found": NotFoundError,
    "resource_exhausted": ResourceError,
    "unauthenticated": AuthenticationError,
    "permission_denied": AuthenticationError,
    "unavailable": UnavailableError,
}


class Cancellation:
    """Lets one thread end the calls that others are blocked in."""

    def __init__(self) -> None:
        self.requested = threading.Event()
        self._sockets: set[socket.socket] = set()
        self._lock = threading.Lock()

    def cancel(self) -> None:
        with self._lock:
            self.requested.set()
            for sock in self._sockets:
                _shut_down(sock)

    @contextlib.contextmanager
    def watch(self, sock: socket.socket) -> Iterator[None]:
        with self._lock:
            if self.requested.is_set():
                raise SlidedError("the call was cancelled")
            self._sockets.add(sock)
        try:
            yield
        finally:
            with self._lock:
                self._sockets.remove(sock)


class Channel:
    """The way to one daemon. Any number of threads may use it at once."""

    def __init__(
        self, host: str, port: int, token: str | None, tls: ssl.SSLContext | None = None
    ) -> None:
        self._host, self._port, self._tls = host, port, tls
        self._headers = {"content-type": "application/json"}
        if token:
            self._headers["authorization"] = f"Bearer {token}"
        self._idle: list[http.client.HTTPConnection] = []
        self._pid = os.getpid()
        weakref.finalize(self, _close_all, self._idle)

    def close(self) -> None:
        _close_all(self._idle)

    def call(self, method: str, request: Message) -> Message:
        with self._post(method, request, Cancellation()) as response:
            return self._parse(response.read())

    def stream(
        self, method: str, request: Message, cancellation: Cancellation | None = None
    ) -> Generator[Message, None, None]:
        """Yields the call's events. Closing the generator early cancels the daemon's work."""
        with self._post(method, request, cancellation or Cancellation()) as response:
            for line in _lines(response):
                event = self._parse(line)
                if "error" in event:
                    raise _exception(event["error"])
                yield event

    @contextlib.contextmanager
    def _post(
        self, method: str, request: Message, cancellation: Cancellation
    ) -> Iterator[http.client.HTTPResponse]:
        """Gives a successful response. Every call that this package makes is safe to repeat."""
        path = f"/slided.v1.SolverService/{method}"
        body = json.dumps(request, separators=(",", ":")).encode()
        pauses = iter(_RETRY_SECONDS)
        while True:
            with self._connection() as (connection, is_reused), cancellation.watch(connection.sock):
                try:
                    connection.request("POST", path, body, self._headers)
                    response = connection.getresponse()
                except OSError as failure:
                    if not (is_reused and _is_from_network(failure)):
                        raise
                    # The daemon closes connections that have been idle for long.
                    connection.close()
                    continue
                with response:
                    if response.status == http.HTTPStatus.OK:
                        yield response
                        return
                    error = self._read_error(response)
            pause = next(pauses, None) if _is_temporary(error) else None
            if pause is None or cancellation.requested.wait(pause):
                raise _exception(error)

    @contextlib.contextmanager
    def _connection(self) -> Iterator[tuple[http.client.HTTPConnection, bool]]:
        """Lends a connection, and tells whether it has been used before."""
        pid = os.getpid()
        if pid != self._pid:
            # After a fork, these are the parent's.
            _close_all(self._idle)
            self._pid = pid
        try:
            connection, is_reused = self._idle.pop(), True
        except IndexError:
            connection, is_reused = self._new_connection(), False
        try:
            if not is_reused:
                connection.connect()
                # A search may be silent for any time, so only TCP can tell that the peer is gone.
                connection.sock.settimeout(None)
                connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            yield connection, is_reused
        except BaseException as error:
            if connection.sock is not None and os.getpid() == pid:
                _shut_down(connection.sock)
            connection.close()
            if isinstance(error, http.client.IncompleteRead):
                raise UnavailableError(f"the daemon at {self} broke off its answer") from error
            if _is_from_network(error):
                raise UnavailableError(f"no answer from the daemon at {self}: {error}") from error
            raise
        if connection.sock is not None:
            self._idle.append(connection)

    def _new_connection(self) -> http.client.HTTPConnection:
        if self._tls is None:
            return http.client.HTTPConnection(self._host, self._port, timeout=_CONNECT_SECONDS)
        return http.client.HTTPSConnection(
            self._host, self._port, timeout=_CONNECT_SECONDS, context=self._tls
        )

    def _parse(self, text: bytes) -> Message:
        with contextlib.suppress(ValueError):
            message = json.loads(text)
            if isinstance(message, dict):
                return message
        raise UnavailableError(f"{self} does not answer as a slided daemon does: {text[:200]!r}")

    def _read_error(self, response: http.client.HTTPResponse) -> Message:
        text = response.read()
        with contextlib.suppress(UnavailableError):
            error = self._parse(text)
            if "code" in error:
                return error
        raise UnavailableError(f"{self} answered with HTTP {response.status}: {text[:200]!r}")

    def __str__(self) -> str:
        return f"[{self._host}]:{self._port}" if ":" in self._host else f"{self._host}:{self._port}"


def _lines(response: http.client.HTTPResponse) -> Iterator[bytes]:
    """The response's own `readline` takes a cut connection for the end of the body."""
    begun: list[bytes] = []
    while data := response.read1(_READ_BYTES):
        *ends, rest = data.split(b"\n")
        for end in ends:
            yield b"".join((*begun, end))
            begun.clear()
        begun.append(rest)
    last = b"".join(begun)
    if response.length:
        raise http.client.IncompleteRead(last, response.length)
    if last:
        yield last


def _is_from_network(error: BaseException) -> bool:
    """The caller's signal handler may raise an OSError too, so only its origin tells."""
    if isinstance(error, SlidedError) or not isinstance(error, OSError | http.client.HTTPException):
        return False
    origin, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    return origin.f_globals.get("__name__") in _NETWORK_MODULES


def _exception(error: Message) -> SlidedError:
    return _ERRORS.get(error["code"], SlidedError)(error.get("message", error["code"]))


def _is_temporary(error: Message) -> bool:
    return any(detail.get("type") == "google.rpc.RetryInfo" for detail in error.get("details", ()))


def _shut_down(sock: socket.socket) -> None:
    """Unlike `close`, this wakes a blocked reader, and works if a forked child has the socket."""
    with contextlib.suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)


def _close_all(connections: list[http.client.HTTPConnection]) -> None:
    with contextlib.suppress(IndexError):
        while True:
            connections.pop().close()
