"""The parts from which a source describes an API. Imports nothing heavy."""

import json
import re
import string
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, Field, JsonValue, PlainSerializer, SerializationInfo, model_validator

from graphgauge.model import Secret, Spec
from graphgauge.oracles.http.masking import hide_in_body, hide_in_headers, hide_in_url
lazy from graphgauge.oracles.http.paths import parse

VERTEX = "{vertex}"
VERTEX_AS_NUMBER = "{vertex:number}"
MAX_NEIGHBORS = 20_000
"""Entries after which a paged list is given up, unless the source says otherwise."""
NO_CUT = 10**8
"""The largest `max_neighbors`."""

Meaning = Literal["ok", "empty", "missing", "private", "throttled", "try_again", "unauthorized", "error"]

_OUR_HEADERS = frozenset({"host", "content-length", "transfer-encoding", "connection", "accept-encoding", "upgrade"})


def user_agent(contact: str | None = None) -> str:
    """The contact stands in a comment, which takes ASCII only and ends at a bracket that is not escaped."""
    words = " ".join((contact or "estimates network size by random walks").split())
    comment = re.sub(r"[()\\]", r"\\\g<0>", quote(words, safe=string.punctuation + " "))
    return f"graphgauge/{version('graphgauge')} ({comment})"


def origin_of(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _valid_url(url: str) -> str:
    url = url.strip()
    try:
        scheme, host, _ = origin_of(url)
    except ValueError:  # its text may quote the URL
        raise ValueError("the host or port is malformed; percent-encode any password in the URL") from None
    if scheme not in ("http", "https") or not host:
        raise ValueError("give a URL that starts with http:// or https:// and names a host")
    if not url.isprintable() or "#" in url:
        raise ValueError("a URL cannot hold control characters or #; percent-encode them")
    if re.search(r"[{}\\ ]", urlsplit(url).netloc):
        raise ValueError("the host must be fixed; put {vertex} in the path or the query")
    if re.search(r"\{\W?\w+\}", url.replace(VERTEX, "")):
        raise ValueError("the only placeholder is {vertex}; paging adds its own parameter")
    return url


def _valid_path(path: str) -> str:
    parse(path)
    return path


def _valid_path_or_empty(path: str) -> str:
    return path and _valid_path(path)


def _valid_header_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,128}", name):
        raise ValueError("a header's name holds only letters, digits and hyphens")
    return name


def _plain_ascii(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("use plain ASCII here: no accents, and no line break")
    return text


def _valid_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if _valid_header_name(name).lower() in _OUR_HEADERS:
            raise ValueError(f"{name} is set by the client; remove it")
        if not value.isprintable():
            raise ValueError(f"the value of {name} holds a control character; remove it")
    return headers


def _valid_body(body: dict[str, JsonValue]) -> dict[str, JsonValue]:
    text = json.dumps(body)
    if len(text) > 65_536:
        raise ValueError("a body may hold 64 KiB; shorten it")
    if "{vertex" in re.sub(r'(?<!\\)"\{vertex(:number)?\}"|\\"\{vertex\}\\"', "", text):
        raise ValueError(
            'write "{vertex}" or "{vertex:number}" as a whole value, or "{vertex}" in double quotes inside a '
            "query, so that an id cannot change the query"
        )
    return body


def _shown(hide: Callable[[Any], Any], kind: Any) -> PlainSerializer:
    def serialize(value: Any, info: SerializationInfo) -> Any:
        return value if info.context and info.context.get("reveal") else hide(value)

    return PlainSerializer(serialize, return_type=kind)


Url = Annotated[str, Field(max_length=8192), AfterValidator(_valid_url), _shown(hide_in_url, str)]
Body = Annotated[dict[str, JsonValue], AfterValidator(_valid_body), _shown(hide_in_body, dict[str, JsonValue])]
Headers = Annotated[
    dict[str, Annotated[str, Field(max_length=8192)]],
    Field(max_length=32),
    AfterValidator(_valid_headers),
    _shown(hide_in_headers, dict[str, str]),
]
JmesPath = Annotated[str, Field(min_length=1, max_length=1024), AfterValidator(_valid_path)]
HeaderName = Annotated[str, AfterValidator(_valid_header_name)]
Name = Annotated[str, Field(min_length=1, max_length=128), AfterValidator(_plain_ascii)]
Rate = Annotated[float, Field(ge=0.0001, le=1e9, description="Shared by all jobs with this host and credential.")]
Concurrency = Annotated[
    int | None,
    Field(ge=1, le=256, description="The most requests that the job has in flight. Null: what the rate needs."),
]
MaxNeighbors = Annotated[
    int | None,
    Field(
        ge=1,
        le=NO_CUT,
        description="A vertex with a longer list is left out and reported. Null: 20,000 for paged lists, "
        "unless the source sets `paging.size`.",
    ),
]


class Paging(Spec):
    """How a list goes on from one reply to the next."""

    kind: Literal["none", "cursor", "link", "page", "offset"] = "none"
    param: Name | None = Field(
        None,
        description="The query parameter, or dotted place in the body, that takes the cursor, page or offset. "
        "`*` sends each key of a cursor that is an object.",
    )
    next: JmesPath | None = Field(None, description="The next cursor; for `link`, the next URL if it is in the body.")
    more: JmesPath | None = Field(None, description="True while more pages follow.")
    first: int | None = Field(None, ge=0, le=1, description="The first page (1 by default) or offset (0).")
    total: JmesPath | None = Field(None, description="The length of the whole list.")
    total_header: HeaderName | None = Field(None, description="A header that holds that length.")
    size: int | None = Field(
        None, ge=1, le=10**6, description="The entries on a full page. Set it if any page can be asked for by number."
    )
    check: bool = Field(True, description="Fail when a reply looks cut short by paging that is not followed.")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind == "cursor" and not (self.param and self.next):
            raise ValueError("cursor paging needs `param`, which takes the cursor, and `next`, which finds it")
        unused = {"none": "param next more first size", "cursor": "first size", "link": "param first size"}
        for name in unused.get(self.kind, "next").split():
            if getattr(self, name) is not None:
                raise ValueError(f"paging of kind {self.kind!r} has no use for `{name}`; set `kind`, or remove it")
        if self.size and not (self.total or self.total_header):
            raise ValueError(
                "jumping to a page needs the list's length: set `total` or `total_header`, or remove `size`"
            )
        return self

    @property
    def is_numbered(self) -> bool:
        return self.kind in ("page", "offset")

    @property
    def first_place(self) -> int | None:
        if not self.is_numbered:
            return None
        return int(self.kind == "page") if self.first is None else self.first


class Rule(Spec):
    """Says what a reply means. It applies if all of its conditions hold; the first that applies decides."""

    status: int | None = Field(None, ge=200, le=599)
    when: JmesPath | None = Field(None, description="True of the JSON body.")
    contains: Name | None = Field(None, description="Text in the body.")
    means: Meaning
    advice: str = Field("", max_length=500, description="Shown with the error, if the reply stops the job.")

    @model_validator(mode="before")
    @classmethod
    def _without_confirm(cls, fields: Any) -> Any:
        """Stored rules have this field. Every refusal is confirmed, whatever it says."""
        return {name: value for name, value in fields.items() if name != "confirm"} if type(fields) is dict else fields

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.status or self.when or self.contains):
            raise ValueError("a rule needs a condition: `status`, `when` or `contains`")
        return self


class Auth(Spec):
    """How the token is sent: in a header, or as a query parameter if `param` is set."""

    header: HeaderName = "Authorization"
    scheme: Name | None = Field(None, description="Goes before the token; Bearer by default in Authorization.")
    param: Name | None = None

    @model_validator(mode="after")
    def _is_not_our_header(self) -> Self:
        _valid_headers({self.header: ""})
        return self


class Call(Spec):
    url: Url = Field(repr=False, description="{vertex} stands for the vertex's id.")
    body: Body | None = Field(None, repr=False, description="JSON to POST; without it the request is a GET.")

    @model_validator(mode="after")
    def _names_the_vertex(self) -> Self:
        if VERTEX not in self.url and "{vertex" not in json.dumps(self.body):
            raise ValueError("write {vertex} in the `url` or `body`, where the vertex's id goes")
        return self


class Lookup(Call):
    """One request that gives one value."""

    value: JmesPath


class ListSpec(Call):
    """Where a vertex's list is, and how to read it."""

    neighbors: Annotated[str, Field(max_length=1024), AfterValidator(_valid_path_or_empty)] = Field(
        "", description="The neighbors' ids, such as friends[].id. A job needs it; a check proposes it."
    )
    paging: Paging = Paging()
    hints: JmesPath | None = Field(None, description="Each neighbor's own count, such as friends[].friend_count.")
    hidden: JmesPath | None = Field(None, description="True of each neighbor who hides its own lists.")
    id_prefix: str = Field("", max_length=256, description="Removed from the front of each listed id.")
    count: Lookup | None = Field(None, description="Gives the list's length, so that a hub is cut off early.")


class Batch(Call):
    """One request about one vertex, or about several."""

    per_call: int = Field(1, ge=1, le=1000, description="How many ids {vertex} may stand for.")
    separator: Literal[",", "|", ";", " ", "&"] = Field(",", description="Joins them; & repeats the parameter.")
    ids: JmesPath | None = Field(None, description="Whose each part of the reply is, such as users[].id.")

    @model_validator(mode="after")
    def _can_be_matched(self) -> Self:
        if self.per_call > 1 and not self.ids:
            raise ValueError("`per_call` above 1 needs `ids`, since a reply may leave vertices out")
        if self.separator == "&" and not re.search(r"[?&][^?&=]+=\{vertex\}", self.url):
            raise ValueError("the separator & needs {vertex} as the whole value of a query parameter")
        return self


class Counts(Lookup, Batch):
    """One request that gives the stated lengths of one vertex's lists, or of several vertices'."""


class Usage(Spec):
    """On what terms a job uses an API."""

    token: Secret | None = Field(None, description="Sent to the source's own origin only, and never shown.")
    requests_per_second: Rate = 10
    concurrency: Concurrency = None
    max_neighbors: MaxNeighbors = None
