"""Server-sent events, split as bytes: text has line separators that may stand inside JSON."""


class EventSplitter:
    """Gives the data of each event. Every dialect repeats the event's name inside its data."""

    def __init__(self) -> None:
        self._partial_line: list[bytes] = []
        self._data: list[bytes] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        after_cr, self._after_cr = self._after_cr, chunk.endswith(b"\r")
        if after_cr:
            chunk = chunk.removeprefix(b"\n")
        lines = chunk.splitlines()
        rest = lines.pop() if lines and not chunk.endswith((b"\n", b"\r")) else b""
        if lines and self._partial_line:
            lines[0] = b"".join((*self._partial_line, lines[0]))
            self._partial_line.clear()
        if rest:
            self._partial_line.append(rest)
        events = []
        data = self._data
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line[5:])
            elif not line:
                if event := b"\n".join(data).strip():
                    events.append(event)
                data.clear()
        return events

    def finish(self) -> list[bytes]:
        """The last event, from a server that leaves out the blank line after it."""
        return self.feed(b"\n\n\n")
