"""However a stream is cut up, and whatever was cached, the result is the same."""

import itertools
import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.plugins.providers.rig import answered, recorded, user
from wuu_kernel.sdk import AssistantMessage, ModelRequest, Reasoning, Text, ToolCall
from wuu_plugins.providers import history
from wuu_plugins.providers.chat import Chat
from wuu_plugins.providers.dialect import Target
from wuu_plugins.providers.endpoint import Endpoint
from wuu_plugins.providers.messages import Messages
from wuu_plugins.providers.responses import Responses
from wuu_plugins.providers.sse import EventSplitter

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
DIALECTS = {"messages": Messages, "responses": Responses, "chat": Chat}
ENDINGS = st.sampled_from([b"\n", b"\r\n", b"\r"])
SIZES = st.lists(st.integers(1, 9) | st.integers(1, 900), min_size=1)


def split(data, sizes):
    splitter, events, sizes = EventSplitter(), [], itertools.cycle(sizes)
    while data:
        size = next(sizes)
        events += splitter.feed(data[:size])
        data = data[size:]
    return events + splitter.finish()


def read(name, events):
    deltas = []
    reader = DIALECTS[name].reader(deltas.append)
    for event in events:
        reader.feed(event)
    return reader.whole and (reader.reply(), deltas)


def dialect(name, model="a"):
    return DIALECTS[name](Target("p", model, Endpoint("openai", "", "", "", ""), False))


@seeded
@given(st.lists(st.text() | st.just("\u2028\x85\x1c")), ENDINGS, SIZES)
def test_events_survive_any_chunking(texts, ending, sizes):
    events = [json.dumps({"text": text}, ensure_ascii=False, indent=0).encode() for text in texts]
    stream = b"".join(
        b": ping\nevent: x\ndata: " + event.replace(b"\n", b"\ndata:") + b"\n\n" for event in events
    )
    assert split(stream.replace(b"\n", ending), sizes) == events


@seeded
@given(st.sampled_from(list(DIALECTS)), st.sampled_from(["text", "tool"]), ENDINGS, SIZES)
def test_a_reply_survives_any_chunking(name, kind, ending, sizes):
    stream = recorded(f"{name}-{kind}.sse")
    whole = read(name, split(stream, [len(stream)]))
    assert whole[0].parts
    assert read(name, split(stream.replace(b"\n", ending), sizes)) == whole


@pytest.mark.parametrize("name", DIALECTS)
def test_no_part_of_a_stream_passes_for_a_shorter_reply(name):
    events = split(recorded(f"{name}-tool.sse"), [4096])
    parts = read(name, events)[0].parts
    for count in range(len(events)):
        result = read(name, events[:count])
        assert not result or result[0].parts == parts


ROUNDS = st.sampled_from(
    [
        [user("More")],
        [AssistantMessage((Reasoning("Hm", {"signature": "s"}), Text("So")), "p:a"), user("And")],
        answered(ToolCall("x:1", "f", "{}"), model="p:b")[1:],
    ]
)


@seeded
@given(
    st.sampled_from(list(DIALECTS)),
    st.lists(st.tuples(ROUNDS, st.integers(0, 3), st.sampled_from("aaab")), max_size=12),
)
def test_a_cached_history_equals_a_fresh_one_after_any_edit(name, steps):
    cache, rounds = history.HistoryCache(), []
    for round, dropped, model in steps:
        rounds = [*(rounds[:-2] if dropped == 0 else rounds[1:] if dropped == 1 else rounds), round]
        request = ModelRequest(model, (user("Hi"), *itertools.chain(*rounds)), session="s")
        encoded = cache.encode(dialect(name, model), request)
        assert encoded == history.HistoryCache().encode(dialect(name, model), request)
        assert msgspec.json.decode(b"[%b]" % bytes(encoded))


def test_old_rounds_are_encoded_once_until_other_sessions_push_them_out():
    encoded = []

    class Counting(Chat):
        def items(self, round):
            encoded.append(round)
            return super().items(round)

    def cost(session, depth):
        encoded.clear()
        messages = (user("Hi"), *[AssistantMessage((Text("So"),)), user("And")] * depth)
        cache.encode(Counting(dialect("chat").target), ModelRequest("a", messages, session=session))
        return len(encoded)

    cache = history.HistoryCache()
    assert [cost("deep", 1000), cost("deep", 1001)] == [1001, 2]
    for number in range(history.MOST_SESSIONS):
        cost(str(number), 1)
    assert cost("deep", 1002) == 1003
