"""The admin app: the token check, the dashboard's files, and errors that hold no input."""

from hmac import compare_digest
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope, Send

from maskwire.admin.routes import Admin
from maskwire.dialects.codec import dumps
from maskwire.errors import MaskwireError, RefusedError
from maskwire.proxy.asgi import ClientLeftError, header_map, read_body, respond, respond_json
from maskwire.proxy.guards import Guards
from maskwire.proxy.relay import log_fault

_STATIC = files(__package__).joinpath("static")
_TYPES = {"html": b"text/html", "css": b"text/css", "js": b"text/javascript", "svg": b"image/svg+xml"}
PAGES = {f"/mask/{file.name.removesuffix('index.html')}": file for file in _STATIC.iterdir()}
_LEADS_TO = {"/": b"/mask/", "/mask": b"/mask/", "/favicon.ico": b"/mask/icon.svg"}
PAGE_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-cache"),
]


def is_for_admin(scope: Scope) -> bool:
    path = scope["path"]
    if path in ("/", "/favicon.ico"):  # clients probe the provider's root too, but only browsers ask for these types
        accepted = header_map(scope).get(b"accept", b"")
        return scope["method"] == "GET" and accepted.startswith((b"text/html", b"image/"))
    return path.startswith("/mask/") or path in ("/mask", "/metrics", "/healthz", "/readyz")


class _JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return dumps(content)


def _error(message: str) -> dict[str, Any]:
    return {"error": {"message": message}}


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        # FastAPI's own reply would quote the input.
        first = error.errors()[0]
        cause = (
            "the body has a field that is not known"
            if first["type"] == "extra_forbidden"
            else f"{first['loc'][-1]}: {first['msg']}"
        )
        return _JsonResponse(_error("the body is not valid JSON" if first["type"] == "json_invalid" else cause), 400)
    if isinstance(error, HTTPException):
        return _JsonResponse(_error(error.detail), error.status_code)
    return _JsonResponse(_error(str(error)), getattr(error, "status", 500))


class AdminApp:
    def __init__(self, admin: Admin, guards: Guards, token: str, limit: int) -> None:
        self._admin = admin
        self._guards, self._token, self._limit = guards, token.encode(), limit
        self._api = FastAPI(
            title="maskwire admin",
            version=version("maskwire"),
            openapi_url="/mask/openapi.json",
            docs_url=None,
            redoc_url=None,
            default_response_class=_JsonResponse,
            exception_handlers=dict.fromkeys((MaskwireError, RequestValidationError, HTTPException), _refuse),
        )
        # The dependency only documents the token. It is checked below, before any route or body is looked at.
        self._api.include_router(admin.router(), dependencies=[Depends(HTTPBearer())])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._serve(scope, receive, send)
        except ClientLeftError:
            pass
        except MaskwireError as error:
            await respond_json(send, error.status, _error(str(error)))
        except Exception as error:  # FastAPI has answered with 500 already
            log_fault(error)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, headers = scope["path"], header_map(scope)
        if path == "/healthz":
            return await respond_json(send, 200, {"ok": True})
        if path == "/readyz":
            is_ready = await self._admin.is_ready()
            return await respond_json(send, 200 if is_ready else 503, {"ok": is_ready})
        self._guards.check(headers, needs_token=True)
        if path in _LEADS_TO:
            return await respond(send, 307, [(b"location", _LEADS_TO[path])], b"")
        if path in PAGES and scope["method"] in ("GET", "HEAD"):
            page, kind = PAGES[path].read_bytes(), _TYPES[PAGES[path].name.rpartition(".")[2]]
            return await respond(send, 200, [(b"content-type", kind + b"; charset=utf-8"), *PAGE_HEADERS], page)
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        is_scraper = path == "/metrics" and self._admin.may_scrape(token.strip())
        if scheme.lower() != b"bearer" or not (is_scraper or compare_digest(token.strip(), self._token)):
            raise RefusedError("this needs Authorization: Bearer TOKEN; `maskwire token` prints the token", 401)
        unread: list[Message] = [{"type": "http.request", "body": await read_body(headers, receive, self._limit)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        # `curl -d` calls JSON a form.
        typed = headers | {b"content-type": b"application/json"}
        return await self._api({**scope, "headers": list(typed.items())}, replay, send)
