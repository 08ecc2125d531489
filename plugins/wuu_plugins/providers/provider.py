"""One request, from the history to the priced reply."""

import asyncio
import logging
import os
import shutil
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from wuu_kernel.sdk import Emit, ModelRequest, Provider, ProviderError, ProviderStatus, Reply

from .connection import Connection
from .dialect import Dialect, Target
from .endpoint import Endpoint
from .faults import Rejected
from .history import HistoryCache
from .presets import Options, Preset
from .prices import Prices

# Far more than any tokenizer packs into a token of ordinary text.
IMPLAUSIBLE_BYTES_PER_TOKEN = 10


class _Model(msgspec.Struct):
    id: str


class _Models(msgspec.Struct):
    data: list[_Model] | None


class HttpProvider(Provider):
    def __init__(
        self, preset: Preset, options: Options, settings: Mapping[str, Any], log: logging.Logger
    ) -> None:
        """`settings` are read anew for each request, so a key that is saved holds at once."""
        self._settings = settings
        self._preset = preset
        self._options = options
        self._log = log
        self._connections: dict[Endpoint, Connection] = {}
        self._history = HistoryCache()
        self._prices = Prices()
        self._unwanted: dict[Target, set[str]] = {}

    async def status(self) -> ProviderStatus:
        preset, endpoint = self._preset, self._preset.locate(self._settings)
        if preset.prefix == "ollama":
            named = endpoint.saved or os.environ.get("OLLAMA_HOST")
            ready = bool(named or await asyncio.to_thread(shutil.which, "ollama"))
        else:
            ready = bool(endpoint.key) if preset.models else not endpoint.vendor
        address = endpoint.address if preset.models or not endpoint.vendor else ""
        is_given = address and endpoint.usable and endpoint != preset.at("", "")
        return ProviderStatus(
            preset.title,
            ready,
            preset.setup,
            default_model=preset.models[0] if preset.models else None,
            models=preset.models,
            try_anyway=endpoint.usable,
            detail=endpoint.describe() if is_given else "",
            address=address,
        )

    async def models(self) -> tuple[str, ...]:
        """This always asks the server, so it also tests the address and the key."""
        if not self._preset.locate(self._settings).usable:
            return ()
        connection = self._connect()
        listing = await connection.get(self._preset.dialect.models_path, _Models)
        if connection.endpoint.vendor == "OpenAI":
            # Its own list is mostly models for speech, images and embeddings.
            return self._preset.models
        return tuple(model.id for model in listing.data or ())

    async def complete(self, request: ModelRequest, emit: Emit) -> Reply:
        connection = self._connect()
        target = Target(
            self._preset.prefix, request.model, connection.endpoint, self._options.null_content
        )
        dialect = self._preset.dialect(target)
        cap = dialect.cap(request.max_output_tokens or self._options.max_output_tokens)
        request = replace(request, max_output_tokens=cap)
        reply = await self._exchange(connection, dialect, request, emit)
        if reply.stop == "end" and cap and reply.usage and reply.usage.output_tokens >= cap:
            # Several servers report a reply that was cut off as finished.
            reply = replace(reply, stop="length")
        reply = await self._prices.apply(reply, target)
        return replace(reply, context_window=self._options.context_window or reply.context_window)

    async def close(self) -> None:
        while self._connections:
            await self._connections.popitem()[1].close()

    def _connect(self) -> Connection:
        endpoint = self._preset.locate(self._settings)
        if endpoint not in self._connections:
            if not endpoint.usable:
                raise ProviderError(
                    f"{self._preset.title} is not set up. {self._preset.setup}", "setup"
                )
            endpoint.check()
            self._connections[endpoint] = Connection(endpoint, self._options.stall_seconds)
        return self._connections[endpoint]

    async def _exchange(
        self, connection: Connection, dialect: Dialect, request: ModelRequest, emit: Emit
    ) -> Reply:
        """Send the request, again without any optional field that the server refuses by name."""
        history = self._history.encode(dialect, request)
        unwanted = set(self._unwanted.get(dialect.target, ()))
        while True:
            extras = {k: v for k, v in dialect.extras(request).items() if k not in unwanted}
            fields = dialect.fields(request, history) | extras | self._options.body
            body = msgspec.json.encode({k: v for k, v in fields.items() if v is not None})
            reader = dialect.reader(emit)
            try:
                await connection.stream(dialect.path, body, reader)
            except Rejected as rejection:
                if refused := rejection.named(extras.keys() - self._options.body.keys()):
                    unwanted |= refused
                    continue
                raise rejection.explain(connection.endpoint, request.model) from None
            if unwanted:
                self._unwanted[dialect.target] = unwanted
            reply = reader.reply()
            self._warn_of_silent_cut(body, reply)
            return reply

    def _warn_of_silent_cut(self, body: bytes, reply: Reply) -> None:
        if self._preset.prefix != "ollama" or not reply.usage or b";base64," in body:
            return
        if 0 < reply.usage.input_tokens * IMPLAUSIBLE_BYTES_PER_TOKEN < len(body) - 4096:
            self._log.warning(
                "Ollama read only %d tokens of a prompt of about %d. Restart it with a larger "
                "OLLAMA_CONTEXT_LENGTH.",
                reply.usage.input_tokens,
                len(body) // 4,
            )
