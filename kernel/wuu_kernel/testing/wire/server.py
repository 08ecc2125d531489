"""The loopback server."""

import asyncio
import secrets
import threading
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal, Self

import msgspec
from aiohttp import web

from wuu_kernel.errors import ProviderError
from wuu_kernel.limits import MESSAGE_BYTES
from wuu_kernel.records.models import Delta, ModelRequest, Reply
from wuu_kernel.testing.model import ScriptedModel
from wuu_kernel.testing.wire.chat import Chat
from wuu_kernel.testing.wire.dialect import Dialect, Json, Refusal, require
from wuu_kernel.testing.wire.messages import Messages
from wuu_kernel.testing.wire.responses import Responses


class EndEarly(Exception):
    """In a script: the stream ends here, tidily, but without its final event."""


class Raw(Exception):
    """In a script: answer with exactly these bytes. With `drop`, then cut the connection."""

    def __init__(
        self,
        *chunks: bytes,
        status: int = 200,
        headers: Mapping[str, str] | None = None,
        drop: bool = False,
    ) -> None:
        self.chunks: Sequence[bytes] = chunks
        self.status = status
        self.headers = {"content-type": "text/event-stream", **(headers or {})}
        self.drop = drop


class ModelServer:
    """Serves a `ScriptedModel` as Anthropic Messages, OpenAI Responses and Chat Completions.

    It refuses what the real services refuse, and runs in a thread of its own, so blocking code
    and child processes can use it. A `ProviderError` in the script becomes an HTTP error, or an
    error event once the stream has begun. `bodies` and `headers` hold what each request sent.
    `model` may be replaced between requests, so that tests can share a server.
    """

    def __init__(self, model: ScriptedModel) -> None:
        self.model = model
        self.key = f"sk-test-{secrets.token_hex(16)}"
        self.url = ""
        self.bodies: list[Json] = []
        self.headers: list[Mapping[str, str]] = []

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def environment(self, dialect: Literal["anthropic", "openai", "openai-chat"]) -> dict[str, str]:
        """The variables that make wuu use this server."""
        vendor, path = ("ANTHROPIC", "") if dialect == "anthropic" else ("OPENAI", "/v1")
        return {
            "WUU_MODEL": f"{dialect}:script",
            f"{vendor}_API_KEY": self.key,
            f"{vendor}_BASE_URL": self.url + path,
        }

    async def _start(self) -> None:
        app = web.Application(client_max_size=MESSAGE_BYTES)
        app.router.add_get("/v1/models", self._list_models)
        for dialect in (Messages, Responses, Chat):
            app.router.add_post(dialect.path, partial(self._answer, dialect))
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _list_models(self, http: web.Request) -> web.Response:
        dialect = Messages({}) if "anthropic-version" in http.headers else Chat({})
        try:
            dialect.authorize(http.headers, self.key)
        except Refusal as refusal:
            return _refuse(dialect, refusal)
        return web.json_response({"data": [{"id": name} for name in await self.model.models()]})

    async def _answer(self, kind: type[Dialect], http: web.Request) -> web.StreamResponse:
        dialect = kind({})
        try:
            dialect.body = msgspec.json.decode(await http.read(), type=Json)
            self.bodies.append(dialect.body)
            self.headers.append(http.headers)
            dialect.authorize(http.headers, self.key)
            require(dialect.body.get("stream"), "This server only streams.")
            request = dialect.read()
        except Refusal as refusal:
            return _refuse(dialect, refusal)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            return _refuse(dialect, Refusal(f"The request body is not valid: {error!r}"))
        news: asyncio.Queue[Delta | Reply | Exception] = asyncio.Queue()
        script = asyncio.create_task(self._run_script(request, news))
        try:
            return await _stream(http, dialect, news)
        finally:
            script.cancel()

    async def _run_script(
        self, request: ModelRequest, news: asyncio.Queue[Delta | Reply | Exception]
    ) -> None:
        try:
            news.put_nowait(await self.model.complete(request, news.put_nowait))
        except Exception as error:
            news.put_nowait(error)


async def _stream(
    http: web.Request, dialect: Dialect, news: asyncio.Queue[Delta | Reply | Exception]
) -> web.StreamResponse:
    item = await news.get()
    if isinstance(item, Raw):
        return await _play(http, item)
    if isinstance(item, Exception) and not isinstance(item, EndEarly):
        return _refuse(dialect, _refusal(dialect, item), getattr(item, "retry_after", None))
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(http)
    await response.write(dialect.frame(dialect.begin()))
    while isinstance(item, Delta):
        await response.write(dialect.frame(dialect.stream(item)))
        item = await news.get()
    if isinstance(item, Reply):
        await response.write(dialect.frame(dialect.finish(item)))
    elif isinstance(item, Raw):
        await response.write(b"".join(item.chunks))
    elif not isinstance(item, EndEarly):
        await response.write(dialect.frame(dialect.fail(_refusal(dialect, item))))
    return response


async def _play(http: web.Request, raw: Raw) -> web.StreamResponse:
    response = web.StreamResponse(status=raw.status, headers=raw.headers)
    if raw.chunks or not raw.drop:
        await response.prepare(http)
    for chunk in raw.chunks:
        await response.write(chunk)
    if raw.drop and http.transport:
        http.transport.close()
    return response


def _refusal(dialect: Dialect, error: Exception) -> Refusal:
    if isinstance(error, ProviderError):
        return dialect.refusal_for(error)
    return Refusal(f"The script raised {error!r}.")


def _refuse(dialect: Dialect, refusal: Refusal, retry_after: float | None = None) -> web.Response:
    headers = {} if retry_after is None else {"retry-after": f"{retry_after:g}"}
    return web.json_response(dialect.error_body(refusal), status=refusal.status, headers=headers)
