"""The plugin's providers, pointed at a loopback server, and short ways to write what they see."""

import json
import logging
from pathlib import Path
from types import SimpleNamespace

import pytest

from wuu_kernel.sdk import (
    AssistantMessage,
    ModelRequest,
    ProviderError,
    Text,
    ToolMessage,
    ToolResult,
    ToolSchema,
    UserMessage,
)
from wuu_kernel.testing.wire import Raw
from wuu_plugins.providers import setup

DIALECTS = ["anthropic", "openai", "openai-chat"]
every_dialect = pytest.mark.parametrize("prefix", DIALECTS)
RUN = ToolSchema("run_python", "Run code.", {"type": "object", "properties": {"code": {}}})


class Rig:
    def __init__(self, server):
        self.server = server
        self.deltas = []
        self.clean_ups = []
        self.configure({})

    def configure(self, options):
        self.providers = {}
        context = SimpleNamespace(
            id="providers",
            options=options,
            log=logging.getLogger("providers"),
            provider=self.providers.__setitem__,
            on_close=self.clean_ups.append,
        )
        setup(context)

    @property
    def body(self):
        return self.server.bodies[-1]

    @property
    def seen(self):
        return self.server.model.requests[-1]

    def shown(self, kind):
        return "".join(delta.text for delta in self.deltas if delta.kind == kind)

    async def ask(self, prefix, *steps, messages=None, model="script", emit=None, **fields):
        self.server.model.add(*steps)
        request = ModelRequest(model, tuple(messages or [user("Hi")]), **fields)
        return await self.providers[prefix].complete(request, emit or self.deltas.append)

    async def fail(self, prefix, *steps, **fields):
        with pytest.raises(ProviderError) as caught:
            await self.ask(prefix, *steps, **fields)
        return caught.value


def user(*content):
    return UserMessage(tuple(Text(part) if isinstance(part, str) else part for part in content))


def answered(call, *content, outcome="ok", model=""):
    """A question, a call and its result."""
    result = ToolResult(call.id, outcome, content or (Text("42"),))
    return [user("Hi"), AssistantMessage((call,), model), ToolMessage((result,))]


def continued(reply, model):
    """The history after a first reply, with a result for each of its calls."""
    results = tuple(ToolResult(call.id, "ok", (Text("42"),)) for call in reply.calls)
    last = ToolMessage(results) if results else user("Go on")
    return [user("Hi"), AssistantMessage(reply.parts, model, reply.opaque), last]


def sse(*events):
    lines = (event if isinstance(event, str) else json.dumps(event) for event in events)
    return Raw(*(f"data: {line}\n\n".encode() for line in lines))


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


def refusal(status, body, **headers):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Raw(data, status=status, headers={"content-type": "application/json"} | headers)


def recorded(name):
    return (Path(__file__).parent / "recorded" / name).read_bytes()
