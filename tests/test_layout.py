"""Imports run one way: app, then workers, then graphgauge."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imported(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.split(".")[0]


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
