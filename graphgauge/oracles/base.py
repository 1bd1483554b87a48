"""The neighbor-oracle protocol.

A `Source` is what a job says; opening it gives an `Oracle`, which lists neighbors. An oracle sends every request
through a `Meter`, and gets the budget, the shared rate limit, retries and crash recovery from it.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Literal, Protocol, Self

from pydantic import JsonValue, SecretStr
lazy import numpy as np
lazy from numpy.typing import NDArray

from graphgauge.errors import InputError
from graphgauge.model import Spec
from graphgauge.schema.attributes import Attribute
lazy from graphgauge.evidence.values import Values
lazy from graphgauge.graphs.graph import Graph

REMOTE_BUDGET = 50_000

Unreadable = Literal["private", "missing", "hidden", "too_long", "broken"]
"""``too_long``: for the job's own limit, or for the source's. ``broken``: it answers for this vertex with an error."""

# A dataclass evaluates its annotations, which would load numpy; it does not look inside an alias.
type Neighbors = Sequence[str] | NDArray[np.int64]
type GraphLoader = Callable[[str], Awaitable[Graph]]


@dataclass(frozen=True, slots=True)
class Listing:
    """One vertex's list, or one page of it, or why there is none.

    An oracle reports a refusal as it came. The driver finds out whether it was about the vertex or was a ban.
    """

    neighbors: Neighbors = ()
    hints: Sequence[float | None] | None = None
    """Each neighbor's degree as the source claims it."""
    unreadable: Unreadable | None = None
    pages: int = 1
    """Requests that it took, retries aside. The driver fills it in."""
    cause: str = ""
    """What the source answered when it refused, in words for the user and with no credential."""
    blames_credential: bool = False
    """Whether a new token is the remedy, should the same answer come for every vertex."""
    ends_empty: bool = False
    """Whether a reply that listed nothing ended the list, or one direction of it. A ban can look like that."""
    total: int | None = None
    """The length that the source states for the whole list. It may count entries that are never served."""
    cut_after: int | None = None
    """Of an unreadable list that the source began to serve: how many entries are known to have come."""
    wavered: int | None = None
    """Set by the driver on a list that was refused a moment before: how many refusals it had believed by then."""
    fetched_at: int | None = None
    """In seconds since 1970. The driver fills it in."""
    values: Mapping[str, Sequence[str | float | None]] | None = None
    """For each attribute that entries carry, each neighbor's value."""
    both_ways: Sequence[bool] | None = None
    """Where the list joins an out-list and an in-list: whether each neighbor is on both."""

    @classmethod
    def cut_short(cls, served: int, total: float | None, cause: str = "") -> Self:
        """A list that the source refuses part-way. Its first page came, so it is neither private nor missing."""
        cause = f"It cannot be read past {served:,} entries. {cause}".strip()
        return cls(unreadable="too_long", cut_after=served, total=round(total) if total else None, cause=cause)

    def cleaned(self, vertex: str) -> Self:
        """Without repeats and without the vertex itself, in the source's order."""
        if self.unreadable:
            return replace(self, neighbors=(), hints=None, values=None, both_ways=None)
        kept = dict(zip(self.neighbors, count()))
        kept.pop(vertex, None)
        listing = self if len(kept) == len(self.neighbors) else self.only(list(kept.values()))
        return replace(listing, neighbors=list(kept), hints=listing.hints or None)

    def only(self, places: list[int]) -> Self:
        """With the entries in these places."""

        def picked(column: Any) -> Any:
            return None if column is None else [column[place] for place in places]

        values = self.values and {name: picked(column) for name, column in self.values.items()}
        columns = {name: picked(getattr(self, name)) for name in ("neighbors", "hints", "both_ways")}
        return replace(self, values=values, **columns)


class TryAgain(Exception):
    """Raised by a request that failed in a way that may pass. The text is shown to users."""

    def __init__(self, reason: str, *, attempts: int = 10) -> None:
        super().__init__(reason)
        self.attempts = attempts
        """Failures in a row after which the job stops, with its work kept, if no other vertex works either.

        A vertex that keeps failing while others work is set aside as ``broken``."""


class Throttled(Exception):
    """Raised by a request that the source refused for its rate. Everyone who shares the limit then waits."""

    def __init__(self, reason: str, seconds: float | None = None, *, floor: float = 1.0) -> None:
        super().__init__(reason)
        self.seconds = seconds
        """None if the source did not say: the wait then starts at `floor` and doubles."""
        self.floor = floor


class Meter(Protocol):
    proven: str | None
    """The start, once its list has been read. Until then a failure is likely the job's own: do not be patient."""

    async def request[Page](self, send: Callable[[], Awaitable[Page]]) -> Page:
        """Charge, pace and retry one request. `send` makes exactly one call and returns plain JSON data.

        What `send` returns is stored, so it must hold no credential. An interrupted `neighbors` is run again
        from its start, and its earlier requests are then answered from the store by position: it must make
        them one after another, in an order that depends only on their answers, and let exceptions pass.
        """

    async def hold(self, seconds: float, reason: str) -> None:
        """Make everyone who shares the limit wait, as when a good reply says that the quota is now spent."""


@dataclass(frozen=True, slots=True)
class RateLimit:
    key: str
    """Equal for all who share the limit: one host and credential. Holds no secret."""
    per_second: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Environment:
    """What the operator, as opposed to the job, decides."""

    allow_hosts: frozenset[str] = frozenset()
    """Private hosts that jobs may call."""
    trust_source_host: bool = False
    """Allow the host that the source itself names: for a user who runs their own job locally."""
    load_graph: GraphLoader | None = None
    """Finds an uploaded graph by its id."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """What a source offers beside whole lists."""

    page_size: int | None = None
    """The slots on a full page, where any page can be asked for by its number and states the list's length."""
    sides: Literal[1, 2] = 1
    """A directed network has two lists a vertex: side 0 is the out-list and side 1 the in-list."""
    mutual_only: bool = False
    """The lists are out-lists, and an entry is an edge only if the other end's list has it too."""
    counts_per_call: int = 0
    """How many vertices' stated lengths one request can look up."""


class Oracle(ABC):
    limit: RateLimit | None = None
    access = Access()
    ids_are_plain = True
    """Whether an id alone is enough to ask for its list in another process."""
    integer_ids = False
    """Whether lists are arrays of whole numbers, which take far less room than text."""
    concurrency = 8
    """The most lists that one job reads at once."""
    default_budget: int | None = REMOTE_BUDGET

    async def resolve(self, start: str | None, meter: Meter) -> str:
        """The stable id of the vertex that the user named."""
        if start is None:
            raise InputError("This source needs a start: name one vertex of the network.", field="start")
        return start

    @abstractmethod
    async def neighbors(self, vertex: str, meter: Meter) -> Listing: ...

    async def page(self, vertex: str, side: int, number: int, meter: Meter) -> Listing:
        """Where `access.page_size` is set: one page, counted from 0, in the source's order and with its `total`.

        A filtered page is short, and one past the end is empty.
        """
        raise NotImplementedError

    async def counts(self, vertices: Sequence[str], meter: Meter) -> Sequence[float | None]:
        """Where `access.counts_per_call` is set: the stated lengths, both sides added up; None where there is none."""
        raise NotImplementedError

    async def profiles(self, vertices: Sequence[str], meter: Meter) -> Listing:
        """Where `choose_attributes` set `per_lookup`: those that have a profile, with their values; or unreadable."""
        raise NotImplementedError

    def choose_attributes(self, asked: Mapping[str, Attribute] | None) -> Values | None:
        """Before any request: have replies carry these values, or the source's usual ones for None."""
        if asked:
            raise InputError("This source has nothing but ids, so it gives no attributes.", field="attributes")
        return None

    def population(self, start: str) -> str:
        by = " by mutual links" if self.access.mutual_only else ""
        return f"vertices reachable from {start}{by} through readable lists"

    def facts(self) -> dict[str, JsonValue]:
        """What the result should record about the input, beyond the source as it was written."""
        return {}

    async def aclose(self) -> None:  # noqa: B027 - most oracles hold nothing open
        """Release connections."""


class FreeOracle(Oracle):
    """Lists that cost nothing to get again, so none is stored. Each distinct vertex counts as one request."""

    @abstractmethod
    def listing(self, vertex: str) -> Listing:
        """A clean list: no repeats and no loop."""

    async def neighbors(self, vertex: str, meter: Meter) -> Listing:
        return self.listing(vertex)

    def listing_page(self, vertex: str, side: int, number: int) -> Listing:
        """As `page`, where `access.page_size` is set. Each distinct page then counts as one request."""
        raise NotImplementedError

    def listing_counts(self, vertices: Sequence[str]) -> Sequence[float | None]:
        """As `counts`, where `access.counts_per_call` is set. Each call then counts as one request."""
        raise NotImplementedError


class Source(Spec, ABC):
    """Subclass it with a literal `kind`, and name the subclass in the ``graphgauge.oracles`` entry point group."""

    kind: str

    @abstractmethod
    async def open(self, environment: Environment) -> Oracle:
        """Sends no request."""

    def with_token(self, token: SecretStr) -> Self:
        """The same source with a new credential."""
        if "token" not in type(self).model_fields:
            raise InputError(f"A source of kind {self.kind!r} takes no token.", field="token")
        changes: dict[str, Any] = {"token": token}
        return self.model_copy(update=changes)
