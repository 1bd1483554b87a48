"""A Python function, plain or async, from a vertex to its neighbors."""

import inspect
from collections.abc import AsyncIterable, Callable, Iterable
from typing import Any

from graphgauge.errors import InputError
from graphgauge.oracles.base import Listing, Meter, Oracle


class FunctionOracle(Oracle):
    """The function gets back the objects that it listed. It returns None for a list that cannot be read."""

    def __init__(self, function: Callable[[Any], Any], start: object) -> None:
        self._function = function
        # Ids are text inside. Vertices of the start's type are rebuilt from it if it is int or str; others are kept.
        self._plain: type = int if type(start) is int else str
        self._objects: dict[str, object] = {str(start): start}

    async def neighbors(self, vertex: str, meter: Meter) -> Listing:
        names = await meter.request(lambda: self._call(vertex))
        return Listing(unreadable="private") if names is None else Listing(names)

    async def _call(self, vertex: str) -> list[str] | None:
        answer = self._function(self._objects[vertex] if vertex in self._objects else self._plain(vertex))
        if inspect.isawaitable(answer):
            answer = await answer
        if answer is None:
            return None
        if isinstance(answer, AsyncIterable):
            answer = [item async for item in answer]
        if isinstance(answer, str | bytes) or not isinstance(answer, Iterable):
            raise InputError(
                f"For vertex {vertex!r} the function returned {type(answer).__name__}. "
                "It must return an iterable of neighbors, or None for a private list.",
                field="source",
            )
        items = answer.tolist() if hasattr(answer, "tolist") else list(answer)
        names = list(map(str, items))
        if set(map(type, items)) != {self._plain}:
            self._objects.update(zip(names, items, strict=True))
        return names
