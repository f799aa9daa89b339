"""Numbers, enums and durations in proto3's JSON mapping, which leaves out default values."""

import datetime
import numbers
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, cast

from ._errors import InvalidInputError

Message: TypeAlias = dict[str, Any]
Outcome: TypeAlias = Literal["optimal", "bounded", "unsolvable", "unknown"]
StopCause: TypeAlias = Literal["proof", "time", "nodes", "memory", "cancellation"]
TimeLimit: TypeAlias = float | datetime.timedelta

MAX_UINT32 = 2**32 - 1
MAX_UINT64 = 2**64 - 1
# The range of google.protobuf.Duration.
_MAX_SECONDS = 315_576_000_000


def whole_number(name: str, value: object, least: int = 0, most: int = MAX_UINT64) -> int:
    """Checks an argument, which may be one of NumPy's integers."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InvalidInputError(f"{name} must be a whole number, not {value!r}")
    if not least <= int(value) <= most:
        raise InvalidInputError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def encode_enum(name: str, value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise InvalidInputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return f"{name}_{value}".upper()


def decode_enum(name: str, value: str) -> str:
    return value.lower().removeprefix(f"{name}_")


def decode_outcome(message: Message) -> Outcome:
    return cast(Outcome, decode_enum("outcome", message["outcome"]))


def decode_stop_cause(message: Message) -> StopCause | None:
    cause = message.get("stoppedBy")
    return None if cause is None else cast(StopCause, decode_enum("stop_cause", cause))


def decode_seconds(message: Message, key: str) -> float:
    return float(message.get(key, "0s").removesuffix("s"))


def optional_int(message: Message, key: str) -> int | None:
    return int(message[key]) if key in message else None


def encode_limits(time_limit: TimeLimit | None, node_limit: int | None) -> Message:
    limits = {}
    if time_limit is not None:
        limits["timeLimit"] = f"{_seconds(time_limit):.9f}s"
    if node_limit is not None:
        limits["nodeLimit"] = str(whole_number("node_limit", node_limit))
    return limits


def _seconds(limit: object) -> float:
    if isinstance(limit, datetime.timedelta):
        limit = limit.total_seconds()
    if isinstance(limit, bool) or not isinstance(limit, numbers.Real) or not float(limit) >= 0:
        raise InvalidInputError(f"time_limit must be a number of seconds from 0 up, not {limit!r}")
    return min(float(limit), _MAX_SECONDS)
