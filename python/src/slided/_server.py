"""The `server=` argument: which daemon does the work."""

import functools
import os
import ssl
import urllib.parse
from typing import TypeAlias

from ._daemon import PrivateDaemon
from ._errors import InvalidInputError
from ._http import Channel

_default_daemon = PrivateDaemon()


class Server:
    """A daemon that is already running, to pass as `server=`.

    `token` defaults to the value of SLIDED_TOKEN. `tls_ca` is a PEM file of certificates to trust
    in place of the system's.
    """

    def __init__(
        self, url: str, *, token: str | None = None, tls_ca: str | os.PathLike[str] | None = None
    ) -> None:
        host, port, has_tls = _parse_url(url)
        if tls_ca is not None and not has_tls:
            raise InvalidInputError("tls_ca needs a URL that begins with https://")
        token = (os.environ.get("SLIDED_TOKEN", "") if token is None else token).strip()
        if not (token.isascii() and token.isprintable()):
            raise InvalidInputError("the token must be printable ASCII")
        self._open = Channel(host, port, token, _tls_context(tls_ca) if has_tls else None)

    def close(self) -> None:
        """Closes the connections that are kept for later calls."""
        self._open.close()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _channel(self) -> Channel:
        return self._open


ServerLike: TypeAlias = str | Server | PrivateDaemon | None


def channel_to(server: ServerLike) -> Channel:
    if server is None:
        server = _default_daemon
    elif isinstance(server, str):
        server = _server_at(server, os.environ.get("SLIDED_TOKEN", ""))
    elif not isinstance(server, Server | PrivateDaemon):
        raise InvalidInputError(f"server must be a URL, a Server or a PrivateDaemon: {server!r}")
    return server._channel()


@functools.lru_cache(maxsize=16)
def _server_at(url: str, token: str) -> Server:
    """Calls that name the same URL share their connections."""
    return Server(url, token=token)


def _parse_url(url: str) -> tuple[str, int, bool]:
    refusal = InvalidInputError(f"{url!r} is not a URL such as http://127.0.0.1:50051")
    try:
        parts = urllib.parse.urlsplit(url if "://" in url else f"http://{url}")
        port = parts.port
    except ValueError:
        raise refusal from None
    has_extras = parts.path.strip("/") or parts.query or parts.username or " " in parts.netloc
    if parts.scheme not in ("http", "https") or not parts.hostname or has_extras:
        raise refusal
    has_tls = parts.scheme == "https"
    return parts.hostname, (443 if has_tls else 80) if port is None else port, has_tls


def _tls_context(ca_file: str | os.PathLike[str] | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise InvalidInputError(f"cannot read certificates from {ca_file}: {error}") from error
