"""The model's view of a session, as a pure fold over its log.

Live requests and rebuilt receipts both come from here, which is why they are equal.
"""

import re

from msgspec.structs import replace

from wuu_kernel.records import events
from wuu_kernel.records.content import (
    AssistantMessage,
    Content,
    Image,
    Message,
    Reasoning,
    ReplyPart,
    Text,
    ToolCall,
    ToolMessage,
    ToolResult,
    UserMessage,
)
from wuu_kernel.records.models import ModelRequest, Reply
from wuu_kernel.records.sessions import Input, Origin
from wuu_kernel.sessions.prompt import render

_IMAGE_TOKENS = 1600
_NO_IMAGE = Text("[An image was here, but it cannot be shown to this model.]")


class History:
    """`cause` says why the next request will not simply extend the last one, if it will not."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.sizes: list[int] = []
        self.tokens = 0
        self.context_window: int | None = None
        self.prefix: events.PrefixSet | None = None
        self.sections: dict[str, str] = {}
        self.notes: dict[str, str] = {}
        self.inputs: dict[str, Input] = {}
        self.call_ids: set[str] = set()
        self.open_calls: dict[str, ToolCall] = {}
        self.call_problem: str | None = None
        self.answer: str | None = None
        self.cause: str | None = None
        self.step: events.StepStarted | None = None
        self._system = ""
        self._results: dict[str, ToolResult | None] = {}
        self._blind: list[Message] = []
        self._unsigned = 0
        self._unanswered: int | None = None

    def apply(self, turn: str, body: events.EventBody) -> None:
        match body:
            case events.InputAccepted(input):
                self.inputs[turn] = input
            case events.TurnStarted(attempt=1):
                self._unanswered = len(self.messages)
                self._add(_message_of(self.inputs.pop(turn)))
            case events.InputSteered(joined):
                if self._unanswered is None:
                    self._unanswered = len(self.messages)
                self._add(_message_of(self.inputs.pop(joined)))
            case events.TurnEnded():
                self.inputs.pop(turn, None)
            case events.PrefixSet():
                cause = body.cause if self.prefix else None
                self.prefix, self.sections = body, dict(body.sections)
                self._restart(cause)
            case events.NoteAdded():
                self._add_note(body)
            case events.StepStarted(aside=None):
                if self.step and self.step.model != body.model:
                    self.context_window = None
                self.step, self.cause = body, None
            case events.StepFailed(drops_images=True):
                self._replace([*map(_without_images, self.messages)], "an image was refused")
            case events.StepCompleted(reply, aside=False):
                self._add_reply(reply)
            case events.ToolFinished(result):
                self._add_result(result)
            case events.HistoryCompacted(summary, cut):
                framed = f"[The conversation so far was replaced by this summary.]\n\n{summary}"
                self.notes.clear()
                if self._unanswered is not None:
                    self._unanswered -= cut - 1
                self._replace([UserMessage((Text(framed),)), *self.messages[cut:]], "compaction")

    def request(self, session: str, step: events.StepStarted) -> ModelRequest:
        """The request that `step` stands for, at this point of the log."""
        model = step.model.partition(":")[2]
        if step.aside:
            prompt = (UserMessage((Text(step.aside.prompt),)),)
            return ModelRequest(model, prompt, step.aside.system, (), True, step.max_output_tokens)
        if not step.images:
            self._blind += map(_without_images, self.messages[len(self._blind) :])
        return ModelRequest(
            model,
            tuple(self.messages if step.images else self._blind),
            self._system,
            self.prefix.tools if self.prefix else (),
            step.allow_calls,
            step.max_output_tokens,
            session,
        )

    def cause_of(self, step: events.StepStarted) -> str | None:
        if step.aside:
            return "a request outside the conversation"
        if self.cause or self.step is None:
            return self.cause
        if step.model != self.step.model:
            return "the model changed"
        return "the model's sight of images changed" if step.images != self.step.images else None

    def has_images(self) -> bool:
        return any(_without_images(message) != message for message in self.messages)

    def cuts(self) -> tuple[int, ...]:
        """Where a cut parts no call from its result, and takes no input that is still unread."""
        last = len(self.messages) if self._unanswered is None else self._unanswered
        results = {at for at, each in enumerate(self.messages) if isinstance(each, ToolMessage)}
        return tuple(at for at in range(1, last + 1) if at not in results)

    def _add(self, message: Message) -> None:
        self.messages.append(message)
        self.sizes.append(_size(message))
        self.tokens += self.sizes[-1]
        self.answer = None

    def _add_note(self, note: events.NoteAdded) -> None:
        text = note.text
        if note.section:
            self.sections[note.section] = text
            now = render({note.section: text}) or "(It is empty now.)"
            text = f"The {note.section} section of your instructions has changed:\n{now}"
        if note.key:
            self.notes[f"{note.source.name}/{note.key}"] = note.text
        self._add(UserMessage((Text(_framed(note.source, text)),)))

    def _add_reply(self, reply: Reply) -> None:
        assert self.step
        calls, self._unanswered = reply.calls, None
        if calls or reply.text:
            parts = tuple(_replayable(part) for part in reply.parts)
            self._add(AssistantMessage(parts, self.step.model, reply.opaque))
        self.answer = None if calls else reply.text
        self.open_calls = {call.id: call for call in calls}
        self._results = dict.fromkeys(self.open_calls)
        self.call_ids.update(self.open_calls)
        self.call_problem = _call_problem(reply, self.step)
        self.context_window = reply.context_window or self.context_window
        # Some servers drop the start of a long prompt silently, and count only what is left.
        if reply.usage and reply.usage.total_tokens * 3 > self.tokens:
            self.tokens = reply.usage.total_tokens

    def _add_result(self, result: ToolResult) -> None:
        del self.open_calls[result.call]
        self._results[result.call] = result
        if not self.open_calls:
            self._add(ToolMessage(tuple(filter(None, self._results.values()))))

    def _replace(self, messages: list[Message], cause: str) -> None:
        self.messages, self.sizes, self._unsigned = messages, [*map(_size, messages)], 0
        self._restart(cause)

    def _restart(self, cause: str | None) -> None:
        """Start a new prefix. Signed reasoning is bound to the old one, so it goes."""
        self.messages[self._unsigned :] = map(_unsigned, self.messages[self._unsigned :])
        self.sizes[self._unsigned :] = map(_size, self.messages[self._unsigned :])
        self._unsigned = len(self.messages)
        self._system = render(self.sections)
        self._blind = []
        tools = self.prefix.tools if self.prefix else ()
        self.tokens = sum(self.sizes) + (len(self._system) + len(str(tools))) // 4
        self.cause = cause


def _message_of(input: Input) -> UserMessage:
    context: list[Content] = [Text(_framed(Origin("host"), input.news))] if input.news else []
    for attachment in input.attachments:
        context.append(Text(f"[Attached: {attachment.label}]"))
        context += (part for part in attachment.content if _is_filled(part))
    text = _framed(input.origin, input.text)
    return UserMessage((*context, Text(text)) if text.strip() else tuple(context))


def _framed(origin: Origin, text: str) -> str:
    if origin.kind == "user":
        return text
    source = f'the plugin "{origin.name}"' if origin.kind == "plugin" else "the host"
    return f"[This message is from {source}, not from the user.]\n{text}"


def _is_filled(part: Content) -> bool:
    return bool(part.text.strip() if isinstance(part, Text) else part.data)


def _call_problem(reply: Reply, step: events.StepStarted) -> str | None:
    if not step.allow_calls:
        return "Tools cannot be called in this step."
    if reply.stop != "end":
        return (
            f"Your reply was cut off ({reply.raw_stop or reply.stop}), so this call may be "
            "incomplete and was not run. Send it again, in smaller pieces if it is long."
        )
    return None


def _replayable(part: ReplyPart) -> ReplyPart:
    """Providers refuse a history with a name that no tool could have."""
    if isinstance(part, ToolCall):
        return replace(part, name=re.sub(r"[^A-Za-z0-9_-]", "_", part.name)[:64] or "_")
    return part


def _unsigned(message: Message) -> Message:
    if not isinstance(message, AssistantMessage):
        return message
    parts = (part for part in message.parts if not (isinstance(part, Reasoning) and part.opaque))
    return replace(message, parts=tuple(parts))


def _without_images(message: Message) -> Message:
    def blind(content: tuple[Content, ...]) -> tuple[Content, ...]:
        return tuple(_NO_IMAGE if isinstance(part, Image) else part for part in content)

    match message:
        case UserMessage(content):
            return UserMessage(blind(content))
        case ToolMessage(results):
            return ToolMessage(
                tuple(replace(each, content=blind(each.content)) for each in results)
            )
    return message


def _size(message: Message) -> int:
    """A rough count of tokens, which serves until a provider tells the true one."""
    parts: tuple[Content | ReplyPart, ...]
    match message:
        case UserMessage(parts) | AssistantMessage(parts):
            pass
        case ToolMessage(results):
            parts = tuple(part for result in results for part in result.content)
    texts = (
        part.arguments if isinstance(part, ToolCall) else part.text
        for part in parts
        if not isinstance(part, Image)
    )
    images = sum(isinstance(part, Image) for part in parts)
    return 8 + sum(len(text.encode()) for text in texts) // 4 + images * _IMAGE_TOKENS
