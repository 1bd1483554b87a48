"""From a method's name and parameters to the method.

Each family loads on first use, because the paper's methods need a compiler, which `auto` has no use for.
"""

from graphgauge.methods.base import Goal, Method
from graphgauge.methods.specs import AnySpec, AutoMixingTimeSpec, AutoSpec
from graphgauge.walks.known_graph import KnownGraph
lazy from graphgauge.methods.auto import Auto
lazy from graphgauge.methods.mixing import AutoMixingTime
lazy from graphgauge.methods.paper import build_paper_method


def build_method(spec: AnySpec, known: KnownGraph, goal: Goal) -> Method:
    if isinstance(spec, AutoSpec):
        return Auto(known, goal)
    if isinstance(spec, AutoMixingTimeSpec):
        return AutoMixingTime(spec, known, goal)
    return build_paper_method(spec, known, goal)
