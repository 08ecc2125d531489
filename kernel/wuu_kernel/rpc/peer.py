"""One end of a two-way JSON-RPC 2.0 connection. The transport only moves whole messages."""

import asyncio
import itertools
import logging
from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec

from wuu_kernel import errors, limits
from wuu_kernel.errors import Disconnected, InternalError, InvalidRequest, WuuError
from wuu_kernel.rpc.calls import Call, R, result_type
from wuu_kernel.rpc.router import Endpoint

log = logging.getLogger(__name__)

CANCEL = "$/cancel"
_CANCELLED = -32800
_PARSE_ERROR = -32700
_ERROR_CHARACTERS = 100_000
_ERRORS = {
    kind.code: kind
    for kind in vars(errors).values()
    if isinstance(kind, type) and issubclass(kind, WuuError)
}

Id = int | str


class _Fault(msgspec.Struct):
    code: int
    message: str
    data: Any = None


class _Message(msgspec.Struct):
    id: Id | None = None
    method: str | None = None
    params: msgspec.Raw = msgspec.Raw(b"{}")
    result: msgspec.Raw = msgspec.Raw(b"null")
    error: _Fault | None = None


class _Cancel(msgspec.Struct):
    id: Id


class Peer:
    """Calls the other side, and serves its calls through `endpoint`.

    Feed it with `receive`, and `close` it when the transport ends. All on one event loop.
    """

    def __init__(self, endpoint: Endpoint, send: Callable[[bytes], None]) -> None:
        self._endpoint = endpoint
        self._send = send
        self._ids = itertools.count(1)
        self._asked: dict[Id, asyncio.Future[msgspec.Raw]] = {}
        self._serving: dict[Id, asyncio.Task[None]] = {}
        self._closed: str | None = None

    async def call(self, request: Call[R]) -> R:
        if self._closed:
            raise Disconnected(self._closed)
        id = next(self._ids)
        self._asked[id] = asyncio.get_running_loop().create_future()
        try:
            self._write(id=id, method=request.method, params=request)
            raw = await self._asked[id]
        except asyncio.CancelledError:
            self._write(method=CANCEL, params=_Cancel(id))
            raise
        finally:
            del self._asked[id]
        result: R = _decode(raw, result_type(type(request)), f"The answer to {request.method}")
        return result

    def notify(self, request: Call[None]) -> None:
        """Whoever notifies is in the middle of other work, so a failure is only logged."""
        try:
            self._write(method=request.method, params=request)
        except InvalidRequest as error:
            log.error("The notification %s was not sent: %s", request.method, error)

    def receive(self, data: bytes | str) -> None:
        try:
            limits.check("The message", len(data), limits.MESSAGE_BYTES, "bytes")
            message = _decode(data, _Message, "The message")
        except InvalidRequest as error:
            self._write(id=None, error=_Fault(_PARSE_ERROR, str(error)))
            return
        if message.method is None:
            self._take_answer(message)
        elif message.id is None:
            self._take_notification(message.method, message.params)
        elif message.id in self._serving:
            self._fail(None, InvalidRequest(f"The request id {message.id!r} is still in use."))
        else:
            self._take_request(message.id, message.method, message.params)

    def close(self, reason: str = "The connection was closed.") -> None:
        self._closed = reason
        for answer in self._asked.values():
            if not answer.done():
                answer.set_exception(Disconnected(reason))
        for task in self._serving.values():
            task.cancel()

    def _take_answer(self, message: _Message) -> None:
        answer = self._asked.get(message.id) if message.id is not None else None
        if answer is None or answer.done():
            return
        if message.error is None:
            answer.set_result(message.result)
        else:
            answer.set_exception(_rebuild(message.error))

    def _take_notification(self, method: str, params: msgspec.Raw) -> None:
        try:
            if method != CANCEL:
                self._endpoint.notify(self._request(method, params))
            elif task := self._serving.get(_decode(params, _Cancel, method).id):
                task.cancel()
        except WuuError as error:
            log.debug("Dropped the notification %s: %s", method, error)

    def _take_request(self, id: Id, method: str, params: msgspec.Raw) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            del self._serving[id]
            if task.cancelled():
                self._write(id=id, error=_Fault(_CANCELLED, f"{method} was cancelled."))

        self._serving[id] = asyncio.create_task(self._serve(id, method, params))
        self._serving[id].add_done_callback(finished)

    async def _serve(self, id: Id, method: str, params: msgspec.Raw) -> None:
        try:
            self._write(id=id, result=await self._endpoint.call(self._request(method, params)))
        except WuuError as error:
            self._fail(id, error)
        except Exception as error:
            log.exception("%s failed", method)
            kind = type(error).__name__
            self._fail(id, InternalError(f"{method} failed with {kind}. See the log for more."))

    def _request(self, method: str, params: msgspec.Raw) -> Call[Any]:
        request: Call[Any] = _decode(params, self._endpoint.declared(method), method)
        return request

    def _fail(self, id: Id | None, error: WuuError) -> None:
        message = str(error)[:_ERROR_CHARACTERS].encode(errors="replace").decode()
        self._write(id=id, error=_Fault(error.code, message, error.details()))

    def _write(self, **fields: Any) -> None:
        if self._closed:
            return
        try:
            data = msgspec.json.encode({"jsonrpc": "2.0", **fields})
        except (TypeError, UnicodeError) as error:
            raise InvalidRequest(f"The message cannot be sent as JSON: {error}.") from None
        limits.check("The message", len(data), limits.MESSAGE_BYTES, "bytes")
        self._send(data)


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind)


def _decode(data: bytes | str | msgspec.Raw, kind: Any, what: str) -> Any:
    try:
        return _decoder(kind).decode(data)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InvalidRequest(f"{what} is not valid: {error}") from None


def _rebuild(fault: _Fault) -> WuuError:
    kind = _ERRORS.get(fault.code, WuuError)
    known = kind("").details()
    given = fault.data if isinstance(fault.data, dict) else {}
    return kind(fault.message, **{name: given[name] for name in known if name in given})
