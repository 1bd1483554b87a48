"""Imports run one way: app, then workers, then graphgauge."""

import ast
import graphlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def modules_in(code, ours=()):
    """The modules that `code` imports. `from a import b` imports `a.b` if that is one of `ours`."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield module if (module := f"{node.module}.{alias.name}") in ours else node.module


def imported(folder):
    for path in (ROOT / folder).rglob("*.py"):
        yield from (module.split(".")[0] for module in modules_in(path.read_text()))


@pytest.mark.parametrize("way", ["", "lazy ", "def f(): ", "if TYPE_CHECKING: "])
@pytest.mark.parametrize("statement", ["import a.b", "from a import b", "from a.b import c"])
def test_every_kind_of_import_counts(way, statement):
    assert list(modules_in(way + statement, {"a", "a.b"})) == ["a.b"]


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("graphgauge", {"app", "workers", "redis", "docket", "fastapi", "starlette"}),
        ("graphgauge/methods", {"time", "datetime", "asyncio", "os", "pathlib"}),
        ("graphgauge/walks", {"time", "datetime", "asyncio", "os", "pathlib"}),
        ("workers", {"app", "fastapi", "starlette"}),
    ],
)
def test_a_package_imports_nothing_above_it(folder, barred):
    assert set(imported(folder)) & barred == set()


def test_no_modules_import_each_other():
    """A package's `__init__` is a module like any other."""
    paths = [path for folder in ("graphgauge", "workers", "app") for path in (ROOT / folder).rglob("*.py")]
    names = {".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path for path in paths}
    imports = {name: set(modules_in(path.read_text(), names)) for name, path in names.items()}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) >= len(names)
