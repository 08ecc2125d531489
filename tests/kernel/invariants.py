"""What must hold for any session's log once all its work has ended."""

from collections import Counter

from wuu_kernel.api import sessions, turns
from wuu_kernel.records import events
from wuu_kernel.testing.strict import check_history


async def check_session(host, session):
    log = await host.events(session)
    assert [event.seq for event in log] == list(range(1, len(log) + 1))

    def count(kind, key):
        return Counter(key(event) for event in log if isinstance(event.body, kind))

    accepted = count(events.InputAccepted, lambda event: event.turn)
    assert set(accepted.values()) <= {1}
    assert count(events.TurnEnded, lambda event: event.turn) == accepted, "one end per turn"

    used = Counter(event.turn for event in log if event.body == events.TurnStarted())
    used += count(events.InputSteered, lambda event: event.body.joined)
    assert set(used.values()) <= {1}, "no input is used twice"

    steps = [event.body for event in log if isinstance(event.body, events.StepCompleted)]
    calls = Counter(call.id for step in steps if not step.aside for call in step.reply.calls)
    assert set(calls.values()) <= {1}
    finished = count(events.ToolFinished, lambda event: event.body.result.call)
    assert finished == calls, "one result per call"

    running = None
    for event in log:
        if isinstance(event.body, events.TurnStarted):
            assert running in (None, event.turn), "one turn at a time"
            running = event.turn
        elif isinstance(event.body, events.TurnEnded) and event.turn == running:
            running = None

    stored = await host.call(turns.ListTurns(session.id))
    assert {turn.id for turn in stored} == set(accepted)
    assert all(turn.ended for turn in stored)
    assert all(turn.id in used for turn in stored if turn.state == "completed"), "none is lost"
    now = await host.call(sessions.GetSession(session.id))
    assert (now.running, now.queued, now.approvals) == (None, 0, 0)

    for event in log:
        if isinstance(event.body, events.StepStarted):
            receipt = await host.call(sessions.ReadReceipt(session.id, event.seq))
            check_history(receipt.request.messages)
    return log
