"""The source of kind `http`, and what it shares with the presets. Imports nothing heavy."""

from abc import abstractmethod
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from graphgauge.errors import InputError
from graphgauge.oracles.base import Environment, Oracle, Source
from graphgauge.oracles.http.api import Api
from graphgauge.oracles.http.spec import Auth, Batch, Counts, Headers, ListSpec, Lookup, Rule, Usage, origin_of
from graphgauge.schema.choices import Direction
lazy from graphgauge.oracles.http.oracle import HttpOracle


class RemoteSource(Usage, Source):
    @abstractmethod
    def api(self) -> Api: ...

    async def open(self, environment: Environment) -> Oracle:
        api = self.api()
        if not all(each.neighbors for each in api.lists):
            raise InputError(
                "source.neighbors: it is required; add it. A check of the source proposes one.",
                field="source.neighbors",
            )
        return HttpOracle(api, self, environment)


class HttpSource(ListSpec, RemoteSource):
    """Any JSON API that lists a vertex's neighbors."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "kind": "http",
                    "url": "https://example.org/users/{vertex}/friends?limit=100",
                    "neighbors": "friends[].id",
                    "paging": {"kind": "cursor", "param": "cursor", "next": "next_cursor"},
                }
            ]
        }
    )

    kind: Literal["http"]
    in_list: ListSpec | None = Field(
        None,
        description="For a directed network: who links to the vertex. Fields left out are as for the out-list.",
    )
    direction: Direction = Field("either", description="Which links of a directed network count as edges.")
    resolve: Lookup | None = Field(None, description="Turns the start, a name, into the id that lists use.")
    counts: Counts | None = Field(None, description="Looks up vertices' stated lengths, both directions added up.")
    profiles: Batch | None = Field(None, description="Looks up the attributes that entries lack.")
    rules: list[Rule] = Field([], max_length=32)
    headers: Headers = Field({}, repr=False)
    auth: Auth = Auth()

    @model_validator(mode="before")
    @classmethod
    def _in_list_follows_the_out_list(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and isinstance(fields.get("in_list"), dict):
            shared = {name: fields[name] for name in ListSpec.model_fields.keys() - {"count"} if name in fields}
            return fields | {"in_list": shared | fields["in_list"]}
        return fields

    @model_validator(mode="after")
    def _is_one_api(self) -> Self:
        back = self.in_list
        if back and (back.url, back.body, back.neighbors) == (self.url, self.body, self.neighbors):
            raise ValueError("`in_list` is the same as the out-list; give it its own `url`, `body` or `neighbors`")
        for call in self.api().calls:
            if origin_of(call.url) != origin_of(self.url):
                raise ValueError("all URLs of a source must have one scheme, host and port, which get its credential")
        return self

    def with_description(self, changes: dict[str, Any]) -> Self:
        """With another `neighbors` or `paging`; also for an in-list that shares them with the out-list."""
        written = self.model_dump(mode="json", context={"reveal": True}, exclude_unset=True)
        if self.in_list:
            shared = [name for name in changes if getattr(self.in_list, name) == getattr(self, name)]
            written["in_list"] |= {name: changes[name] for name in shared}
        return self.model_validate(written | changes)

    def api(self) -> Api:
        lists: list[ListSpec] = [self, self.in_list] if self.in_list else [self]
        sizes = {each.paging.size for each in lists if each.paging.kind != "none"}
        counts = self.counts
        if not counts and self.count and not self.in_list:
            counts = Counts(url=self.count.url, body=self.count.body, value=self.count.value)
        return Api(
            lists=lists,
            numbered=lists if len(sizes) == 1 and None not in sizes else [],
            counts=counts,
            profiles=self.profiles,
            direction=self.direction,
            resolve=self.resolve,
            rules=self.rules,
            headers=self.headers,
            auth=self.auth,
        )
