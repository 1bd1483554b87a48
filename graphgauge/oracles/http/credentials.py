"""What identifies a job to its source. It goes to one origin, and is taken out of all that comes back."""

import base64
import hashlib
import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from pydantic import SecretStr

from graphgauge.errors import InputError
from graphgauge.oracles.http.masking import MASK, hide_in_body, hide_in_headers, hide_in_url, is_secret
from graphgauge.oracles.http.spec import Api, Call, user_agent

_MARKER = re.compile(r"~sealed-([0-9]{1,4})~")
_SHORTEST = 4
"""Characters. A shorter value, such as a version number, is no secret and would match all over a reply."""


class Credentials:
    def __init__(self, api: Api, token: SecretStr | None) -> None:
        headers = {name.lower(): value for name, value in api.headers.items()}
        self.public_headers = {"user-agent": headers.get("user-agent", user_agent()), "accept": "application/json"}
        self.params: dict[str, str] = {}
        secrets: set[str] = set()

        def note(secret: str) -> str:
            secrets.add(secret)
            return secret

        calls: list[Call | None] = [*api.lists, *(each.count for each in api.lists), api.resolve]
        for call in filter(None, calls):
            hide_in_url(call.url, note)
            hide_in_body(call.body, note)
        home = urlsplit(api.lists[0].url)
        if home.username or home.password:
            pair = f"{unquote(home.username or '')}:{unquote(home.password or '')}"
            headers["authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
        written = secrets | {
            value for name, value in api.headers.items() if hide_in_headers({name: value})[name] == MASK
        }
        if token:
            self._add_token(api, note(token.get_secret_value().strip()), headers)
        identity = secrets | {value for name, value in headers.items() if is_secret(name, value)}
        self.fingerprint = hashlib.sha256(json.dumps(sorted(identity)).encode()).hexdigest()[:16] if identity else None
        """Equal for equal credentials; None without any."""
        hide_in_headers(headers, note)
        if any(MASK in secret for secret in secrets):
            raise InputError(
                "The source holds asterisks where a job's echo hid a value. Write the real value there.", field="source"
            )
        self.headers = self.public_headers | headers
        self.has_any = bool(secrets)
        # The token's come last, so that the others keep their places when a job is resumed with a new one.
        self._forms = list(dict.fromkeys([*_forms(written), *_forms(secrets)]))
        longest_first = sorted(self._forms, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def hide(self, text: str) -> str:
        """Remote text, fit to show: an API may quote the request that it refuses."""
        return self._pattern.sub(MASK, text)

    def seal(self, value: Any) -> Any:
        """A link or cursor, fit to store: each secret in it gives way to a marker that `unseal` fills again."""
        return _replace(self._pattern, lambda found: f"~sealed-{self._forms.index(found[0])}~", value)

    def unseal(self, value: Any) -> Any:
        return _replace(_MARKER, lambda marker: "".join(self._forms[int(marker[1]) :][:1]), value)

    def _add_token(self, api: Api, token: str, headers: dict[str, str]) -> None:
        if not (token and token.isascii() and token.isprintable()):
            raise InputError("The token is empty or holds an odd character. Copy it again.", field="source.token")
        auth = api.auth
        if auth.param:
            self.params[auth.param] = token
            return
        scheme = auth.scheme or ("Bearer" if auth.header.lower() == "authorization" else "")
        whole = not scheme or token.lower().startswith(f"{scheme.lower()} ")
        headers[auth.header.lower()] = token if whole else f"{scheme} {token}"


def _forms(secrets: set[str]) -> list[str]:
    """Each secret, and each long run of letters and digits in it: those stay the same however a server escapes it."""
    plain = secrets | set(map(unquote, secrets))
    runs = {run for secret in plain for run in re.findall("[A-Za-z0-9]{6,}", secret)} - {"Bearer"}
    escaped = {quote(secret, safe="") for secret in plain}
    return sorted(form for form in plain | runs | escaped if len(form) >= _SHORTEST)


def _replace(pattern: re.Pattern[str], by: Callable[[re.Match[str]], str], value: Any) -> Any:
    if type(value) is dict:
        return {key: pattern.sub(by, each) if type(each) is str else each for key, each in value.items()}
    return pattern.sub(by, value) if type(value) is str else value
