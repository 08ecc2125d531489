"""One operation's view of the store: it loads and saves rows, and notes what changed."""

import sqlite3
from dataclasses import dataclass, field
from typing import Any, Protocol

import msgspec
from msgspec.structs import replace

from wuu_kernel.errors import NotFound
from wuu_kernel.records.events import Event, EventBody
from wuu_kernel.records.sessions import Input, Lifecycle, Lineage, Session, Turn
from wuu_kernel.store.work import OpenTurn, Work, locate, turn_id

encode = msgspec.json.encode
decode_session = msgspec.json.Decoder(Session).decode
decode_turn = msgspec.json.Decoder(Turn).decode
decode_body = msgspec.json.Decoder(EventBody).decode
_decode_work = msgspec.json.Decoder(Work).decode


class Claimant(Protocol):
    """The host, as far as the store needs to know it to hand out turns."""

    id: str
    lease_seconds: float

    @property
    def daily_tokens(self) -> int: ...

    def may_run(self, lineage: Lineage) -> bool: ...

    def has_handle(self, handle: str | None) -> bool: ...

    def has_caller(self, session: str) -> bool: ...

    def is_gone(self, host: str, expires: float) -> bool: ...


@dataclass(frozen=True)
class Claim:
    """The right to run a turn, for as long as `work.epoch` is the session's epoch."""

    lineage: Lineage
    turn: Turn
    work: Work
    input: Input


@dataclass
class Changes:
    events: dict[str, list[Event]] = field(default_factory=dict)
    sessions: list[Session] = field(default_factory=list)
    deleted: list[Session] = field(default_factory=list)
    work: dict[str, Work] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)
    lifecycle: list[Lifecycle] = field(default_factory=list)
    deliveries: bool = False


class Tx:
    def __init__(self, db: sqlite3.Connection, now: float, claimant: Claimant) -> None:
        self.execute = db.execute
        self.now = now
        self.claimant = claimant
        self.changes = Changes()
        self._loaded: dict[str, Session] = {}
        self._changed: dict[str, Session] = {}

    def value(self, query: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def session(self, id: str) -> Session:
        if id not in self._loaded:
            record = self.value("SELECT record FROM sessions WHERE id = ?", id)
            if record is None:
                raise NotFound(f"There is no session {id!r}.")
            self._loaded[id] = decode_session(record)
        return self._changed.get(id) or self._loaded[id]

    def lineage(self, id: str) -> Lineage:
        session = self.session(id)
        return (session, *self.lineage(session.parent)) if session.parent else (session,)

    def change(self, id: str, **fields: Any) -> Session:
        """Change a session. Its row is written once, when the operation ends."""
        self._changed[id] = replace(self.session(id), updated=self.now, **fields)
        return self._changed[id]

    def turn(self, id: str) -> Turn:
        record = self.value("SELECT record FROM turns WHERE session = ? AND seq = ?", *locate(id))
        if record is None:
            raise NotFound(f"There is no turn {id!r}.")
        return decode_turn(record)

    def open_turns(self, condition: str, *parameters: Any, limit: int = -1) -> list[OpenTurn]:
        """In the order in which they are served."""
        rows = self.execute(
            "SELECT record, work, host, expires FROM turns"
            f" WHERE place IS NOT NULL AND {condition} ORDER BY session, place, seq LIMIT ?",
            (*parameters, limit),
        )
        return [
            OpenTurn(decode_turn(turn), _decode_work(work), *rest) for turn, work, *rest in rows
        ]

    def open_turn(self, id: str) -> OpenTurn | None:
        row = self.execute(
            "SELECT record, work, host, expires FROM turns WHERE session = ? AND seq = ?",
            locate(id),
        ).fetchone()
        if row is None or row[1] is None:
            return None
        return OpenTurn(decode_turn(row[0]), _decode_work(row[1]), *row[2:])

    def save(self, row: OpenTurn) -> None:
        turn = row.turn
        row.work.revision += 1
        state = (None,) * 4 if turn.ended else (row.place, row.host, row.expires, encode(row.work))
        self.execute(
            "UPDATE turns SET place = ?, host = ?, expires = ?, work = ?, record = ?"
            " WHERE session = ? AND seq = ?",
            (*state, encode(turn), turn.session, turn.seq),
        )
        self.changes.work[turn.id] = row.work

    def append(self, session: str, turn: int | None, body: EventBody) -> Event:
        seq = self.change(session, last_seq=self.session(session).last_seq + 1).last_seq
        self.execute(
            "INSERT INTO events (session, seq, turn, time, record) VALUES (?, ?, ?, ?, ?)",
            (session, seq, turn, self.now, encode(body)),
        )
        event = Event(seq, turn_id(session, turn) if turn else None, self.now, body)
        self.changes.events.setdefault(session, []).append(event)
        return event

    def finish(self) -> Changes:
        for id, session in self._changed.items():
            before = self._loaded[id]
            self.execute(
                "UPDATE sessions SET archived = ?, updated = ?, record = ? WHERE id = ?",
                (session.archived, session.updated, encode(session), id),
            )
            if replace(before, last_seq=session.last_seq, updated=session.updated) != session:
                self.changes.sessions.append(session)
        return self.changes
