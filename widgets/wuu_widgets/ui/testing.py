"""Drives a View as a browser would, over the real wire, for a plugin's tests."""

import asyncio
import itertools
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Self

from wuu_kernel.api.views import MountView, SendToView, ViewFrame
from wuu_kernel.errors import PluginError, WuuError
from wuu_kernel.records.sessions import Binding
from wuu_kernel.rpc.peer import Peer
from wuu_kernel.rpc.router import Router, serves
from wuu_kernel.testing import TestHost

_MOUNT = "test"
_SHOWN = ("title", "description", "label", "text", "value", "error", "empty", "rows", "actions")

Component = dict[str, Any]


class TestView:
    """`async with` mounts it and waits for its first drawing. `heard` holds every message.

    A callback's error is raised as `PluginError`, and so is that of the first drawing.
    """

    __test__ = False

    def __init__(
        self,
        host: TestHost,
        plugin: str,
        view: str,
        *,
        session: str | None = None,
        context: Any = None,
        binding: Binding | None = None,
        read_only: bool = False,
    ) -> None:
        self.heard: list[dict[str, Any]] = []
        self._request = MountView(
            _MOUNT, plugin, view, str(host.root), binding or {}, session, context
        )
        self._peer = Peer(Router(self), lambda data: self.connection.receive(data))
        self.connection = host.host.connect(self._peer.receive, user="tester", read_only=read_only)
        self.connection.on_close.append(self._peer.close)
        self._received = ""
        self._calls = itertools.count(1)
        self._changed = asyncio.Event()

    async def __aenter__(self) -> Self:
        self.ended = asyncio.create_task(self._peer.call(self._request))
        self.ended.add_done_callback(lambda _: self._changed.set())
        try:
            await self.until(lambda: self._of("drawing") or self._of("failed"))
            for failure in self._of("failed"):
                raise PluginError(failure["error"])
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self.connection.close()
        with suppress(WuuError):
            await self.ended

    @property
    def tree(self) -> Any:
        return self._of("drawing")[-1]["tree"]

    @property
    def text(self) -> str:
        """All the text of the latest drawing, with a line for each piece."""
        return "\n".join(_texts(self.tree))

    def find(self, kind: str, name: str | None = None) -> list[Component]:
        """The components of a kind, or those of them with this text, label, title or `submit`."""
        return [
            each
            for each in _components(self.tree)
            if each["$"] == kind and (name is None or name in _names(each))
        ]

    async def click(self, name: str, nth: int = 0) -> None:
        await self._call(self.find("Button", name)[nth], "onClick")

    async def change(self, name: str, value: str | bool) -> None:
        """Give a value to a field or toggle that has an `on_change`."""
        named = [each for each in _components(self.tree) if name in _names(each)]
        [field] = [each for each in named if "onChange" in each["props"]]
        await self._call(field, "onChange", value)

    async def submit(self, name: str = "Save", /, **values: str | bool) -> None:
        """Submit the form with this button. Fields that are not given keep what they show."""
        form = self.find("Form", name)[0]
        fields = (each["props"] for each in _components(form))
        shown = {props["name"]: _value(props) for props in fields if _is_field(props)}
        await self._call(form, "onSubmit", shown | values)

    async def send(self, message: Any) -> None:
        await self._peer.call(SendToView(_MOUNT, json.dumps(message)))

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until a message has made the condition true. If the View ends first, raise why."""
        while not condition():
            if self.ended.done():
                self.ended.result()
            self._changed.clear()
            await self._changed.wait()

    @serves
    def take(self, request: ViewFrame) -> None:
        self._received += request.text
        if not request.more:
            self.heard.append(json.loads(self._received))
            self._received = ""
            self._changed.set()

    def _of(self, kind: str) -> list[dict[str, Any]]:
        return [message for message in self.heard if message["type"] == kind]

    async def _call(self, component: Component, prop: str, *arguments: Any) -> None:
        id = next(self._calls)
        place = {"drawing": self._of("drawing")[-1]["number"], **component["props"][prop]}
        await self.send({"type": "call", "id": id, "arguments": arguments, **place})
        await self.until(lambda: any(each["id"] == id for each in self._of("answer")))
        if error := next(each["error"] for each in self._of("answer") if each["id"] == id):
            raise PluginError(error)


def _components(tree: Any) -> Iterator[Component]:
    if isinstance(tree, dict) and "props" in tree:
        yield tree
        tree = [*tree["props"].values(), *tree["children"]]
    if isinstance(tree, list):
        for each in tree:
            yield from _components(each)


def _texts(tree: Any) -> Iterator[str]:
    if isinstance(tree, dict) and "props" in tree:
        props = tree["props"]
        hidden = "empty" if props.get("rows") else None
        tree = [*(props.get(name) for name in _SHOWN if name != hidden), *tree["children"]]
    if isinstance(tree, list):
        for each in tree:
            yield from _texts(each)
    elif isinstance(tree, str) and tree:
        yield tree


def _names(component: Component) -> list[Any]:
    return [*component["children"], *map(component["props"].get, ("label", "title", "submit"))]


def _is_field(props: dict[str, Any]) -> bool:
    return "name" in props and ("value" in props or "options" in props)


def _value(props: dict[str, Any]) -> Any:
    return props["value"] if "value" in props else props["options"][0]["value"]
