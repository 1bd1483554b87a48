"""The default method: intersections with look-ahead, and a rule that stops by itself. See docs/auto.md."""

from graphgauge.methods.auto.method import Auto

__all__ = ["Auto"]
