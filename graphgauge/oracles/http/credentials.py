"""What identifies a job to its source. It goes to one origin, and is taken out of all that comes back."""

import base64
import hashlib
import json
import re
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlsplit

from pydantic import SecretStr

from graphgauge.errors import InputError
from graphgauge.oracles.http.masking import MASK, hide_in_body, hide_in_headers, hide_in_url, is_secret
from graphgauge.oracles.http.spec import Api, Call, user_agent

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
        self._forms = sorted({form for secret in secrets for form in _forms(secret) if len(form) >= _SHORTEST})
        longest_first = sorted(self._forms, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def hide(self, text: str) -> str:
        """Remote text, fit to show: an API may quote the request that it refuses."""
        return self._pattern.sub(MASK, text)

    def seal(self, text: str) -> str:
        """A link or cursor, fit to store: each secret in it gives way to a marker that `unseal` fills again."""
        return self._pattern.sub(lambda found: f"~sealed-{self._forms.index(found[0])}~", text)

    def unseal(self, text: str) -> str:
        def fill(marker: re.Match[str]) -> str:
            return self._forms[int(marker[1])] if int(marker[1]) < len(self._forms) else ""

        return re.sub(r"~sealed-(\d{1,4})~", fill, text) if "~sealed-" in text else text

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


def _forms(secret: str) -> set[str]:
    """The ways in which a server may write the secret back, or a part of it such as the token after `Bearer`."""
    parts = {
        secret,
        unquote(secret),
        unquote_plus(secret),
        *(part for part in re.split(r"[ ;=]", secret) if len(part) > 7),
    }
    return {form for part in parts for form in (part, quote(part), quote(part, safe=""), quote_plus(part))}
