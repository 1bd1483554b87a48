"""Reads how long a source wants us to wait from its headers."""

import math
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

RESET_MARGIN = 1.0
"""Seconds. A request sent at the very moment of a reset is often refused again."""
LONGEST_WAIT = 86_400.0 + 60
_PREFIXES = ("x-ratelimit-", "ratelimit-", "x-rate-limit-")
_EPOCH_SECONDS, _EPOCH_MILLISECONDS = 1e9, 1e12
"""A number from here on is a moment; a smaller one is a wait."""


def retry_after(headers: Mapping[str, str]) -> float | None:
    return _seconds_until(headers.get("retry-after"), headers)


def remaining(headers: Mapping[str, str]) -> float | None:
    """Prepaid credit, as OpenAlex states it, is drawn on once the day's quota is spent."""
    left = _number(_limit_header(headers, "remaining"))
    return None if left is None else left + (_number(_limit_header(headers, "onetime-remaining")) or 0)


def is_spent(headers: Mapping[str, str]) -> bool:
    return (left := remaining(headers)) is not None and left < 1


def until_reset(headers: Mapping[str, str]) -> float | None:
    seconds = _seconds_until(_limit_header(headers, "reset"), headers)
    return seconds and seconds + RESET_MARGIN


def wait_after_refusal(headers: Mapping[str, str]) -> float | None:
    """None if the headers do not say. With quota left, the reset belongs to another limit than the one we hit."""
    return retry_after(headers) or (None if (remaining(headers) or 0) >= 1 else until_reset(headers))


def _limit_header(headers: Mapping[str, str], name: str) -> str | None:
    for prefix in _PREFIXES:
        if value := headers.get(prefix + name):
            return value
    return None


def _seconds_until(text: str | None, headers: Mapping[str, str]) -> float | None:
    """From a wait in seconds, an epoch time, an ISO 8601 time or an HTTP date. None if unreadable or past."""
    if text is None:
        return None
    seconds = _number(text)
    if seconds is None or seconds >= _EPOCH_SECONDS:
        moment = _moment(text) if seconds is None else seconds / (1000 if seconds >= _EPOCH_MILLISECONDS else 1)
        if moment is None:
            return None
        seconds = moment - (_moment(headers.get("date", "")) or time.time())  # by the source's clock, not ours
    return min(seconds, LONGEST_WAIT) if seconds > 0 else None


def _number(text: str | None) -> float | None:
    try:
        return number if text and math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def _moment(text: str) -> float | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(text)
        except ValueError, OverflowError:
            continue
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
