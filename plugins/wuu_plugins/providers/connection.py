"""An SDK client, used for its address, headers and transport. Bodies go in and out as bytes."""

import asyncio
import contextlib
import importlib
import os
import ssl
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from wuu_kernel.sdk import ProviderError

from .dialect import Reader
from .endpoint import Endpoint
from .faults import Rejected
from .sse import EventSplitter

T = TypeVar("T")

CONNECT_SECONDS = 15
LISTING_SECONDS = 10
# After the last event, the wait for the end of the body, which frees the connection for reuse.
LINGER_SECONDS = 0.25
OPENING_BYTES = 16_000
ANTHROPIC_VERSION = "2023-06-01"
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


class Connection:
    def __init__(self, endpoint: Endpoint, stall_seconds: float) -> None:
        self.endpoint = endpoint
        self._stall_seconds = stall_seconds
        self._client: Any = None
        self._opening = asyncio.Lock()
        self._has_answered = False

    async def stream(self, path: str, body: bytes, reader: Reader[Any]) -> None:
        """Feed the reader a whole reply, or raise `Rejected` or `ProviderError`."""
        await self._open()
        with self._explained():
            response = await self._post(path, body)
            self._has_answered = True
            try:
                opening = await self._read(response.aiter_bytes(), reader)
            finally:
                await response.aclose()
        if reader.whole:
            return
        if opening.strip() and "event-stream" not in response.headers.get("content-type", ""):
            raise Rejected(opening, response.status_code, response.headers)
        raise self._passing("ended its answer early")

    async def get(self, path: str, shape: type[T]) -> T:
        await self._open()
        try:
            with self._explained():
                options = {"headers": self._headers, "timeout": LISTING_SECONDS}
                response = await self._client.get(
                    path, cast_to=self._http.Response, options=options
                )
            return msgspec.json.decode(response.content, type=shape)
        except msgspec.DecodeError:
            raise Rejected(response.content, response.status_code).explain(self.endpoint) from None
        except Rejected as rejection:
            raise rejection.explain(self.endpoint) from None

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _open(self) -> None:
        async with self._opening:
            if self._client is None:
                try:
                    self._client = await asyncio.to_thread(self._create_client)
                except (OSError, ValueError) as error:
                    raise ProviderError(
                        f"The connection could not be set up ({type(error).__name__}). Check "
                        "SSL_CERT_FILE, REQUESTS_CA_BUNDLE and HTTPS_PROXY.",
                        "setup",
                    ) from None

    def _create_client(self) -> Any:
        """Importing an SDK takes about a second, and loading certificates reads files."""
        endpoint = self.endpoint
        self._sdk = sdk = importlib.import_module(endpoint.sdk)
        self._http = importlib.import_module("httpx2")
        self._aiohttp = importlib.import_module("aiohttp")
        authorities = os.environ.get("SSL_CERT_FILE") or os.environ.get("REQUESTS_CA_BUNDLE")
        url = self._http.URL(endpoint.url)
        transport = sdk.DefaultAioHttpClient(
            auth=(url.username, url.password) if url.userinfo else None,
            verify=ssl.create_default_context(cafile=authorities) if authorities else True,
            mounts={f"all://{host}": None for host in LOOPBACK},  # Never through a proxy.
            follow_redirects=False,  # A redirect could carry the key to another host.
        )
        key_name = "auth_token" if endpoint.key_variable.endswith("TOKEN") else "api_key"
        client = (sdk.AsyncAnthropic if endpoint.sdk == "anthropic" else sdk.AsyncOpenAI)(
            base_url=url.copy_with(username="", password=""),
            http_client=transport,
            max_retries=0,
            timeout=self._http.Timeout(self._stall_seconds, connect=CONNECT_SECONDS),
            # Given no key, an SDK would look for one elsewhere.
            **{key_name: endpoint.key or "none"},
        )
        self._headers: dict[str, Any] = {}
        if endpoint.saved or not endpoint.key_variable.startswith(endpoint.sdk.upper()):
            # Headers from the SDK's own variables are meant for its vendor, and may hold secrets.
            self._headers = dict.fromkeys(client.default_headers, sdk.omit)
            self._headers |= _own_headers(endpoint)
        self._headers["Content-Type"] = "application/json"
        return client

    async def _post(self, path: str, body: bytes) -> Any:
        def post() -> Any:
            options = {"headers": self._headers}
            return self._client.post(
                path, cast_to=self._http.Response, content=body, options=options, stream=True
            )

        try:
            return await post()
        except self._sdk.APIConnectionError as error:
            dropped = (self._aiohttp.ServerDisconnectedError, ConnectionResetError, BrokenPipeError)
            if not (self._has_answered and _caused_by(error, dropped)):
                raise
        # The server closed a kept connection just as it was used again.
        return await post()

    async def _read(self, chunks: Any, reader: Reader[Any]) -> bytes:
        """Returns the start of the body if it held no event."""
        splitter = EventSplitter()
        opening: bytes | None = b""
        try:
            async with contextlib.aclosing(chunks), asyncio.timeout(None) as linger:
                async for chunk in chunks:
                    if events := splitter.feed(chunk):
                        opening = None
                        self._feed(reader, events)
                    elif opening is not None:
                        opening = (opening + chunk)[:OPENING_BYTES]
                    if reader.closed and linger.when() is None:
                        linger.reschedule(asyncio.get_running_loop().time() + LINGER_SECONDS)
        except Exception:
            if not reader.closed:
                raise
        self._feed(reader, splitter.finish())
        return opening or b""

    def _feed(self, reader: Reader[Any], events: list[bytes]) -> None:
        try:
            for data in events:
                if not reader.closed:
                    reader.feed(data)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._passing("sent an event that could not be read") from error

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except self._sdk.APIStatusError as error:
            response = error.response
            raise Rejected(response.content, response.status_code, response.headers) from None
        except (
            self._sdk.APIConnectionError,
            self._http.HTTPError,
            self._aiohttp.ClientError,
            OSError,
        ) as error:
            raise self._unreachable(error) from None

    def _unreachable(self, error: BaseException) -> ProviderError:
        endpoint, aiohttp = self.endpoint, self._aiohttp
        if _caused_by(error, ssl.SSLCertVerificationError):
            return ProviderError(
                f"{endpoint.name} has a certificate that is not trusted. If your organization has "
                "its own authority, set SSL_CERT_FILE to that file.",
                "setup",
            )
        if _caused_by(error, (aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError)):
            advice = "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY"
        elif _caused_by(error, (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)):
            advice = f"Check that it is running, and check {endpoint.url_place}"
            advice = "Check your network" if endpoint.vendor else advice
        elif _caused_by(error, TimeoutError):
            return self._passing(f"sent nothing for {self._stall_seconds:g} seconds")
        else:
            return self._passing("dropped the connection")
        # An address that has never answered is more likely wrong than busy.
        passing = self._has_answered or endpoint.vendor
        message = f"{endpoint.name} cannot be reached. {advice}."
        return ProviderError(message, "transient" if passing else "setup")

    def _passing(self, problem: str) -> ProviderError:
        return ProviderError(f"{self.endpoint.name} {problem}.", "transient")


def _own_headers(endpoint: Endpoint) -> dict[str, str]:
    key = endpoint.key or "none"
    if endpoint.sdk == "anthropic":
        return {"X-Api-Key": key, "anthropic-version": ANTHROPIC_VERSION}
    return {"Authorization": f"Bearer {key}"}


def _caused_by(error: BaseException | None, kinds: Any) -> bool:
    while error and not isinstance(error, kinds):
        error = error.__cause__
    return error is not None
