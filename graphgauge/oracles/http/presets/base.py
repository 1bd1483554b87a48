"""What all presets share."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from graphgauge.oracles.http.api import Api
from graphgauge.oracles.http.source import RemoteSource
from graphgauge.oracles.http.spec import MAX_NEIGHBORS, MaxNeighbors, Url, user_agent
from graphgauge.schema.attributes import Attribute
from graphgauge.schema.choices import Direction


def _with_scheme(url: object) -> object:
    return f"https://{url.strip()}" if isinstance(url, str) and "://" not in url else url


def _server_only(url: str) -> str:
    if "?" in url or "{" in url:
        raise ValueError("give the server's address alone, without a query or placeholder")
    return url.rstrip("/")


def _valid_contact(contact: str) -> str:
    if len(contact) < 3 or not " ".join(contact.split()).isprintable():
        raise ValueError("give an e-mail address or a web page, as plain text")
    return contact


BaseUrl = Annotated[Url, BeforeValidator(_with_scheme), AfterValidator(_server_only)]


def example(**source: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [source]})


def usual(*names: str, **others: Attribute) -> dict[str, Attribute]:
    return {name: Attribute(path=name) for name in names} | others


class Preset(RemoteSource):
    contact: Annotated[str, Field(max_length=200), AfterValidator(_valid_contact)] | None = Field(
        None, description="Your e-mail address or web page, sent in the User-Agent so that the operator can reach you."
    )

    def _api(self, headers: dict[str, str] | None = None, **fields: Any) -> Api:
        return Api(headers={"User-Agent": user_agent(self.contact)} | (headers or {}), preset=True, **fields)


class DirectedPreset(Preset):
    direction: Direction = "either"
    max_neighbors: MaxNeighbors = MAX_NEIGHBORS

    def _sides[Side](self, outgoing: Side, incoming: Side) -> list[Side]:
        """Mutual links show in the out-lists alone, and those are the short ones.

        But a null `max_neighbors`, as stored jobs have it, leaves out a vertex if either of its lists is too long.
        """
        return [outgoing] if self.direction == "mutual" and self.max_neighbors else [outgoing, incoming]

    def _api(self, headers: dict[str, str] | None = None, **fields: Any) -> Api:
        return super()._api(headers, direction=self.direction, **fields)

    def _degree(self, outgoing: str, incoming: str) -> str:
        """A path to the stated length, from those to the two counts."""
        return outgoing if self.direction == "mutual" else f"sum([{outgoing}, {incoming}])"
