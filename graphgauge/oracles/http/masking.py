"""Finds the credentials that users write into a URL, headers or a body, and hides them from what is shown.

Hiding too much costs nothing, since workers get the source revealed; so every test here leans that way.
"""

import re
from collections.abc import Callable
from urllib.parse import unquote_plus

from pydantic import JsonValue

MASK = "**********"

_SECRET_NAME = re.compile(
    r"key|token|secret|pass|pwd|auth|sig|credential|session|cookie|jwt|app_?id|^(code|k|sid)$", re.I
)
_RANDOM_LOOKING = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w.:~+/=%-]{16,}|[A-Za-z0-9]{24,}")
_PUBLIC_HEADERS = frozenset({"accept", "accept-language", "content-type", "user-agent"})
_URL = re.compile(r"(?P<scheme>[^/]*//)(?:(?P<user>[^/?]*)@)?(?P<host>[^/?]*)(?P<path>[^?]*)(?:\?(?P<query>.*))?", re.S)

Hide = Callable[[str], str]
"""Is handed each secret, and returns what stands in its place."""


def masked(secret: str) -> str:
    return MASK


def is_secret(name: str, value: str) -> bool:
    return bool(value and "{vertex" not in value and (_SECRET_NAME.search(name) or _RANDOM_LOOKING.fullmatch(value)))


def hide_in_url(url: str, hide: Hide = masked) -> str:
    if not (parts := _URL.fullmatch(url)):
        return hide(url)
    user = f"{':'.join(map(hide, parts['user'].split(':', 1)))}@" if parts["user"] else ""
    path = "/".join(hide(step) if is_secret("", step) else step for step in parts["path"].split("/"))
    pairs = []
    for pair in (parts["query"] or "").split("&"):
        name, equals, value = pair.partition("=")
        if is_secret(unquote_plus(name), value):
            pair = f"{name}={hide(value)}"
        elif not equals and is_secret("", name):
            pair = hide(name)
        pairs.append(pair)
    return f"{parts['scheme']}{user}{parts['host']}{path}{'?' + '&'.join(pairs) if parts['query'] else ''}"


def hide_in_headers(headers: dict[str, str], hide: Hide = masked) -> dict[str, str]:
    return {name: value if name.lower() in _PUBLIC_HEADERS else hide(value) for name, value in headers.items()}


def hide_in_body(value: JsonValue, hide: Hide = masked, path: str = "") -> JsonValue:
    if isinstance(value, dict):
        return {
            key: hide_in_body(each, hide, key if not _SECRET_NAME.search(path) else path) for key, each in value.items()
        }
    if isinstance(value, list):
        return [hide_in_body(each, hide, path) for each in value]
    if isinstance(value, str):
        if is_secret(path, value):
            return hide(value)
        # An argument written into a GraphQL query, such as apiKey: "…"
        return re.sub(
            r'\b(\w+)(\s*:\s*")([^"]*)',
            lambda found: found[1] + found[2] + hide(found[3]) if is_secret(found[1], found[3]) else found[0],
            value,
        )
    return value
