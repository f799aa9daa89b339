"""The package's exceptions."""


class SlidedError(Exception):
    """The base of all errors of this package. It is raised itself for a fault in the daemon."""


class InvalidInputError(SlidedError, ValueError):
    """A board or another argument is wrong. The message says where and why."""


class LimitError(SlidedError):
    """A limit ended work that has no partial answer, such as a count of solutions."""


class ResourceError(SlidedError):
    """The daemon has no room for the work, in its queue or in its memory budget."""


class AuthenticationError(SlidedError):
    """The daemon refuses this client, usually because the token is missing or wrong."""


class UnavailableError(SlidedError, ConnectionError):
    """The daemon cannot be started or reached, or it went away during the call."""


class NotFoundError(SlidedError):
    """The daemon has forgotten a board. The package catches this, and sends the board again."""
