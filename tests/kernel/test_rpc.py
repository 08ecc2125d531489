import asyncio
import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from wuu_kernel import errors, limits
from wuu_kernel.rpc.calls import Call
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.rpc.router import Router, serves
from wuu_kernel.testing import Gate


class Echo(Call[str], frozen=True):
    method = "test.echo"
    text: str


class Server:
    def __init__(self):
        self.gate = Gate()
        self.cancelled = asyncio.Event()

    @serves
    async def echo(self, request: Echo) -> str:
        if request.text == "busy":
            raise errors.ProviderError("Busy \udce9", "transient", 7)
        if request.text == "bug":
            raise KeyError("a private detail")
        if request.text == "wait":
            try:
                await self.gate.pass_through()
            finally:
                self.cancelled.set()
        return request.text


def connect():
    server = Server()
    near = Peer(Router(), lambda data: far.receive(data))
    far = Peer(Router(server), near.receive)
    return near, server


async def test_an_error_keeps_its_type_and_details():
    with pytest.raises(errors.ProviderError) as raised:
        await connect()[0].call(Echo("busy"))
    assert (raised.value.fault, raised.value.retry_after) == ("transient", 7)


async def test_a_bug_tells_the_caller_no_details():
    with pytest.raises(
        errors.InternalError, match=r"^test.echo failed with KeyError\. See the log"
    ):
        await connect()[0].call(Echo("bug"))


async def test_cancelling_a_call_cancels_its_work_and_no_other():
    peer, server = connect()
    waiting = asyncio.create_task(peer.call(Echo("wait")))
    await server.gate.reached()
    waiting.cancel()
    await server.cancelled.wait()
    assert await peer.call(Echo("still here")) == "still here"


async def test_closing_ends_the_calls_in_flight():
    peer, server = connect()
    waiting = asyncio.create_task(peer.call(Echo("wait")))
    await server.gate.reached()
    peer.close("The plugin exited.")
    with pytest.raises(errors.Disconnected, match="The plugin exited"):
        await waiting
    server.gate.open()


async def test_an_oversized_message_is_refused_and_the_connection_lives():
    peer, _ = connect()
    with pytest.raises(errors.InvalidRequest, match="the limit is"):
        await peer.call(Echo("x" * limits.MESSAGE_BYTES))
    assert await peer.call(Echo("small")) == "small"


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["text", "id", "x"]), inner),
)
requests = st.fixed_dictionaries(
    {"id": st.just(1), "method": st.just("test.echo") | st.text(), "params": json_values}
)


@seed(1)
@settings(deadline=None, database=None)
@given(st.binary() | requests.map(json.dumps) | st.just('{"params":' + "[" * 100_000))
def test_any_request_gets_exactly_one_answer_that_blames_the_request(data):
    async def exchange():
        answers = asyncio.Queue()
        Peer(Router(Server()), answers.put_nowait).receive(data)
        return json.loads(await answers.get()), answers.empty()

    if data != b"{}":
        answer, alone = asyncio.run(exchange())
        assert alone
        assert "result" in answer or answer["error"]["code"] in (-32700, -32601, -32602)
