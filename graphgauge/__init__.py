"""Estimate how large a network is from random walks, without crawling it."""

# Lazy, so that `graphgauge --help` does not wait for numpy.
lazy from graphgauge.client import Client
lazy from graphgauge.comparing import compare
lazy from graphgauge.errors import CredentialError, GaugeError, InputError, QuotaWarning, ServiceError, SourceError
lazy from graphgauge.library import estimate, estimate_async
lazy from graphgauge.oracles.cursors import CursorPages
lazy from graphgauge.oracles.numbered import NumberedPages
lazy from graphgauge.recomputing import recompute
lazy from graphgauge.schema.findings import Interval, Progress
lazy from graphgauge.schema.result import Result
lazy from graphgauge.tallying import tally

__all__ = [
    "Client",
    "CredentialError",
    "CursorPages",
    "GaugeError",
    "InputError",
    "Interval",
    "NumberedPages",
    "Progress",
    "QuotaWarning",
    "Result",
    "ServiceError",
    "SourceError",
    "compare",
    "estimate",
    "estimate_async",
    "recompute",
    "tally",
]
