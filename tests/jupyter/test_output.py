"""Typed answers."""

import datetime
from dataclasses import dataclass

import pydantic
import pytest

import wuu_jupyter as wuu
from wuu_kernel.records.content import text_of
from wuu_kernel.testing import Gate, call

pytestmark = pytest.mark.usefixtures("embedded")


@dataclass
class Best:
    region: str
    revenue: int


class Report(pydantic.BaseModel):
    day: datetime.date
    shares: list[float]

    @pydantic.field_validator("shares")
    @classmethod
    def add_up(cls, shares):
        assert sum(shares) == 1, "The shares must add up to 1"
        return shares


GOOD = '{"region": "süd", "revenue": 4}'


def told(script):
    return text_of(script.requests[-1].messages[-1].content)


def test_an_answer_is_found_as_models_really_write_it(script):
    session = wuu.session()
    for answer in [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"I ran this:\r\n```python\r\nd = {{'a': 1}}\r\n```\r\nSo:\r\n```\r\n{GOOD}\r\n```\r\nBye.",
        f"The best is {GOOD}.",
    ]:
        script.add(answer)
        assert session.send("Which?", output=Best).value == Best("süd", 4)
    assert len(script.requests) == 4
    assert '"required":["region","revenue"]' in told(script)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("The south.", "not JSON"),
        (GOOD[:-1], "not JSON"),
        ('{"region": "süd", "revenue": "much"}', "$.revenue"),
        (f"```\n{GOOD}\n```\nor\n```\n{GOOD.replace('4', '5')}\n```", "more than one"),
    ],
)
def test_a_misfit_goes_back_twice_and_then_fails(script, answer, reason):
    script.add(answer, answer, answer, GOOD)
    with pytest.raises(wuu.TurnFailed, match="no valid Best in 3 answers") as failure:
        wuu.session().send("Which?", output=Best)
    assert reason in str(failure.value)
    assert reason in told(script)
    assert (len(script.requests), failure.value.turn.text) == (3, answer)


async def test_a_models_own_validator_corrects_the_answer(script):
    script.add(*(f'{{"day": "2026-03-01", "shares": [0.5, {n}]}}' for n in (0.4, 0.5)))
    turn = await wuu.session().asend("Split", output=Report)
    assert turn.value == Report(day=datetime.date(2026, 3, 1), shares=[0.5, 0.5])
    assert "must add up to 1" in told(script)
    first, second = turn.session.turns()
    assert (turn.text, turn.usage) == (second.text, first.usage + second.usage)


def test_a_repeated_request_gives_the_corrected_value_and_asks_nothing(script):
    def look() -> int:
        return 4

    script.add("South.", call("look"), GOOD)
    turns = [
        wuu.session("s", tools=[look]).send("Which?", output=Best, request_id="a") for _ in range(2)
    ]
    assert turns[0] == turns[1]
    assert [turn.value for turn in turns] == [Best("süd", 4)] * 2
    assert [each.output for each in turns[1].tool_calls] == ["4"]
    assert len(script.requests) == 3
    with pytest.raises(wuu.RequestConflict):
        turns[0].session.send("Which?", output=Report, request_id="a")


def test_the_value_waits_for_its_turn_and_a_stopped_one_has_none(script):
    script.add("Hm.", f"[{GOOD}]", [gate := Gate(), GOOD], "Words.")
    session = wuu.session()
    assert session.send("All", output=list[Best], wait=False).value == [Best("süd", 4)]
    stopped = session.send("Which?", output=Best, wait=False)
    gate.wait_until_reached()
    with pytest.raises(wuu.TurnFailed, match="interrupted"):
        _ = stopped.cancel().value
    assert session.send("Anything").value is None


def test_a_type_with_no_json_form_is_refused_before_anything_is_sent():
    session = wuu.session()
    for kind in (Gate, Best("an", 1), "Best"):
        with pytest.raises(wuu.InvalidRequest, match="dataclass or a pydantic model"):
            session.send("Which?", output=kind)
    assert session.turns() == []
