"""The outputs of one run, in bounded memory however much the code prints."""

import itertools
from collections import deque

import msgspec

from wuu_jupyter.kernels.protocol import Output
from wuu_kernel.guest.tools import valid_text

_RICH_BYTES = 16_000_000
_RICH_OUTPUTS = 500
_ERROR_CHARACTERS = 50_000

# A stream's name with a piece of its text, or any other output.
_Entry = tuple[str, str] | Output


class OutputLog:
    """Keeps the first `head` and the last `tail` characters of the streams."""

    def __init__(self, head: int = 1_000_000, tail: int = 100_000) -> None:
        self._limits = head, tail
        self._reset()

    def _reset(self) -> None:
        self._head_room, self._tail_room = self._limits
        self._head: list[_Entry] = []
        self._tail: deque[_Entry] = deque()
        self._rich_room = _RICH_BYTES
        self._rich_count = 0
        self._displays: dict[str, Output] = {}
        self._omitted_characters = 0
        self._omitted_outputs = 0
        self._clear_on_next = False

    def add(self, output: Output) -> None:
        match output["output_type"]:
            case "stream":
                self.write(output["name"], output["text"])
            case "clear_output" if output["wait"]:
                self._clear_on_next = True
            case "clear_output":
                self._reset()
            case "update_display_data":
                if shown := self._displays.get(_display_id(output)):
                    self._rich_room += sum(map(_size, shown["data"].values()))
                    shown["data"] = self._fit(output["data"])
                    shown["metadata"] = output.get("metadata", {})
            case _:
                self._show(output)

    def write(self, name: str, text: str) -> None:
        if self._clear_on_next:
            self._reset()
        if self._head_room and text:
            first, text = text[: self._head_room], text[self._head_room :]
            self._head.append((name, first))
            self._head_room -= len(first)
        if not text:
            return
        last = text[-self._limits[1] :]
        self._omitted_characters += len(text) - len(last)
        self._tail.append((name, last))
        self._tail_room -= len(last)
        while self._tail_room < 0:
            self._shorten_tail()

    def take(self) -> tuple[Output, ...]:
        """Like `peek`, and the log starts anew."""
        outputs = self.peek()
        self._reset()
        return outputs

    def peek(self) -> tuple[Output, ...]:
        """Everything so far, with neighbouring pieces of a stream joined."""
        entries = [
            *self._head,
            *_notice(self._omitted_characters, "characters"),
            *self._tail,
            *_notice(self._omitted_outputs, "outputs"),
        ]
        outputs: list[Output] = []
        for name, group in itertools.groupby(entries, _stream_name):
            if name is None:
                outputs += (entry.copy() for entry in group if isinstance(entry, dict))
            else:
                text = "".join(entry[1] for entry in group if isinstance(entry, tuple))
                outputs.append({"output_type": "stream", "name": name, "text": valid_text(text)})
        return tuple(outputs)

    def _shorten_tail(self) -> None:
        oldest = self._tail.popleft()
        if isinstance(oldest, dict):
            self._head.append(oldest)
            return
        name, text = oldest
        cut = min(len(text), -self._tail_room)
        self._omitted_characters += cut
        self._tail_room += cut
        if cut < len(text):
            self._tail.appendleft((name, text[cut:]))

    def _show(self, output: Output) -> None:
        if self._clear_on_next:
            self._reset()
        self._rich_count += 1
        if self._rich_count > _RICH_OUTPUTS and output["output_type"] == "display_data":
            self._omitted_outputs += 1
            return
        kept = {key: value for key, value in output.items() if key != "transient"}
        if output["output_type"] == "error":
            kept["evalue"] = _ends(output["evalue"])
            kept["traceback"] = [_ends("\n".join(output["traceback"]))]
        else:
            kept["data"] = self._fit(output["data"])
            if id := _display_id(output):
                self._displays[id] = kept
        (self._tail if self._tail else self._head).append(kept)

    def _fit(self, data: Output) -> Output:
        """The forms of one output that there is still room for. Its plain text always stays."""
        kept: Output = {}
        for media_type, value in data.items():
            if isinstance(value, str):
                value = valid_text(value)
            if media_type == "text/plain":
                value = _ends(str(value), max(1000, min(self._limits[0], self._rich_room // 4)))
            size = _size(value)
            if size <= self._rich_room or media_type == "text/plain":
                kept[media_type] = value
                self._rich_room -= size
        return kept


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))


def _ends(text: str, limit: int = _ERROR_CHARACTERS) -> str:
    if len(text) > limit:
        gap = f"\n[{len(text) - limit:,} characters left out]\n"
        text = text[: limit // 2] + gap + text[-(limit // 2) :]
    return valid_text(text)


def _display_id(output: Output) -> str:
    return str((output.get("transient") or {}).get("display_id") or "")


def _notice(count: int, what: str) -> list[_Entry]:
    return [("stderr", f"\n[{count:,} {what} left out]\n")] if count else []


def _stream_name(entry: _Entry) -> str | None:
    return entry[0] if isinstance(entry, tuple) else None
