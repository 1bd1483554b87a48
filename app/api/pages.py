"""The dashboard and the API explorer: static files that hold no data and load nothing from elsewhere."""

from collections.abc import Mapping
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

_DASHBOARD = Path(__file__).parents[1] / "dashboard"
_EXPLORER = Path(__file__).parent / "explorer"

SHELLS = frozendict({"/": _DASHBOARD / "index.html", "/docs": _EXPLORER / "index.html"})
ASSET_PREFIXES = ("/static/", "/docs/static/")
"""A browser cannot send a token for a page's scripts and styles, so these are open to all."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",  # or a browser would mix two releases' scripts after an upgrade
}


def shell(path: str, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return FileResponse(SHELLS[path], status, {**_HEADERS, **(headers or {})})


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


def add_to(app: FastAPI) -> None:
    async def page(request: Request) -> Response:
        return shell(request.scope["path"])

    for path in SHELLS:
        app.add_route(path, page, include_in_schema=False)
    app.mount("/static", _Assets(directory=_DASHBOARD, check_dir=False))
    app.mount("/docs/static", _Assets(directory=_EXPLORER, packages=[("fastapi_offline", "static")]))
