"""Full-text search. The index catches up when somebody searches, so that turns never pay for it."""

import re
from collections.abc import Collection

from wuu_kernel.records import events
from wuu_kernel.records.content import text_of
from wuu_kernel.records.sessions import SearchHit
from wuu_kernel.store.tx import Tx, decode_body, decode_session, encode

_BATCH = 2000
_EXCERPT = 160

# These scripts put no spaces between words, so each of their characters is indexed as one.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]")


def newest(tx: Tx) -> int:
    return tx.value("SELECT max(id) FROM events") or 0


def index_some(tx: Tx) -> None:
    query = "SELECT id, record FROM events WHERE id > ? ORDER BY id LIMIT ?"
    rows = tx.execute(query, (indexed(tx), _BATCH)).fetchall()
    for id, record in rows:
        if text := _searchable(record):
            tx.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (id, _spaced(text)))
    if rows:
        _set_indexed(tx, rows[-1][0])


def erase(tx: Tx, session: str) -> None:
    """Delete a session's events, and every trace of their words."""
    query = "SELECT id, record FROM events WHERE session = ? AND id <= ?"
    rows = tx.execute(query, (session, indexed(tx))).fetchall()
    for id, record in rows:
        if text := _searchable(record):
            query = "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)"
            tx.execute(query, (id, _spaced(text)))
    if rows:
        tx.execute("INSERT INTO words (words) VALUES ('optimize')")
    tx.execute("DELETE FROM events WHERE session = ?", (session,))
    # SQLite hands out the ids of the last rows again.
    _set_indexed(tx, min(indexed(tx), newest(tx)))


def search(tx: Tx, query: str, workspaces: Collection[str], limit: int) -> tuple[SearchHit, ...]:
    words = query.replace("\0", " ").split()
    if not words:
        return ()
    match = " ".join('"{}"*'.format(_spaced(word).replace('"', '""')) for word in words)
    rows = tx.execute(
        """SELECT sessions.record, found.id FROM sessions LEFT JOIN (
               SELECT session, max(id) AS id FROM events
               WHERE id IN (SELECT rowid FROM words WHERE words MATCH ?1) GROUP BY session
           ) AS found ON found.session = sessions.id
           WHERE visibility = 'user' AND workspace IN (SELECT value FROM json_each(?2))
           AND (found.id IS NOT NULL OR instr(lower(coalesce(name, '') || ' ' ||
               json_extract(CAST(sessions.record AS TEXT), '$.title')), lower(?3)))
           ORDER BY updated DESC LIMIT ?4""",
        (match, encode(list(workspaces)).decode(), " ".join(words), limit),
    ).fetchall()
    hits = []
    for record, id in rows:
        found = tx.execute("SELECT seq, record FROM events WHERE id = ?", (id,)).fetchone()
        excerpt = _excerpt(_searchable(found[1]), words[0]) if found else ""
        hits.append(SearchHit(decode_session(record), found[0] if found else 0, excerpt))
    return tuple(hits)


def _searchable(record: bytes) -> str:
    """Deleting from the index needs the very text that went in: change this only in a migration."""
    match decode_body(record):
        case events.InputAccepted(input):
            return input.shown
        case events.StepCompleted(reply, aside=False):
            arguments = (re.sub(r"\\[nt]", " ", call.arguments) for call in reply.calls)
            return "\n".join((reply.text, *arguments))
        case events.ToolFinished(result):
            return text_of(result.content)
    return ""


def _spaced(text: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", text)


def _excerpt(text: str, word: str) -> str:
    found = re.search(re.escape(word), text, re.IGNORECASE)
    start = max(0, found.start() - _EXCERPT // 4) if found else 0
    return " ".join(text[start : start + _EXCERPT].split())


def indexed(tx: Tx) -> int:
    return tx.value("SELECT value FROM counters WHERE name = 'indexed'") or 0


def _set_indexed(tx: Tx, id: int) -> None:
    tx.execute("INSERT OR REPLACE INTO counters VALUES ('indexed', ?)", (id,))
