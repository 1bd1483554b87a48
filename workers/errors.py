"""Why the service refuses an operation. A bad job raises the library's `InputError` or `SourceError` instead."""

from graphgauge.errors import GaugeError


class NotFound(GaugeError):
    """There is no such job or graph."""


class Conflict(GaugeError):
    """The job or graph is not in a state that allows this."""


class QueueFull(GaugeError):
    """Too many jobs are unfinished; try again later."""


class StoreUnavailable(GaugeError):
    """Redis cannot be reached; try again later."""


class StoreFull(StoreUnavailable):
    """Redis has no memory or disk left."""
