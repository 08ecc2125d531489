"""What a caller brings to its turns (tools, an approval rule, variables), served to the host."""

import asyncio
import sys
import warnings
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace

from wuu_jupyter.client import prompt, shell
from wuu_jupyter.client.calls import ToolCall
from wuu_jupyter.client.jobs import Interrupted, Job
from wuu_jupyter.client.waiting import Declined, Otherwise
from wuu_jupyter.errors import ApprovalWarning
from wuu_jupyter.kernels.protocol import STARTED, CountPages, Outputs, Ran, RunCode, sessions_behind
from wuu_kernel.api.client import ApprovalClosed, ApprovalOpened, DeniedUnattended, RunCallerTool
from wuu_kernel.api.sessions import Approve, Attach, Detach
from wuu_kernel.api.turns import AnswerApproval, CancelTurn
from wuu_kernel.errors import InvalidRequest, NotFound, ToolError, WuuError
from wuu_kernel.guest.tools import Execution, Tool, failure_of, output_of
from wuu_kernel.records.tools import Approval, Decision, ToolOutput
from wuu_kernel.rpc.calls import Link
from wuu_kernel.rpc.router import serves

if TYPE_CHECKING:
    from wuu_jupyter.client.connection import Connection

Judge = Callable[[ToolCall], bool | str | Awaitable[bool | str] | None]
Rule = Literal["ask", "all", "none"] | Judge

_LIVE_SECONDS = 0.1
_PAGE_SECONDS = 2.0


class Caller:
    """The arguments of `wuu.session` that stay in this process."""

    def __init__(self, tools: Iterable[Callable[..., Any]], approve: Rule) -> None:
        if not callable(approve) and approve not in ("ask", "all", "none"):
            raise InvalidRequest(f'approve is "ask", "all", "none" or a function, not {approve!r}.')
        self.approve = approve
        self.tools: dict[str, Tool] = {}
        for function in [tools] if callable(tools) else tools or ():
            if not callable(function):
                raise InvalidRequest(f"tools takes functions, and {function!r} is not one.")
            tool = Tool.of(function)
            if self.tools.setdefault(tool.spec.schema.name, tool) is not tool:
                raise InvalidRequest(f"Two of the tools are called {tool.spec.schema.name}.")
        self.session = ""
        self.handles: dict[Approve, str] = {}
        self.attaching = asyncio.Lock()
        self.warnings: list[str] = []
        self.how_to_allow = 'pass approve="all", or a function that decides, to wuu.session()'
        self.look_around()

    def look_around(self) -> None:
        """Note what the calling code offers. Each cell may differ in whether it allows stdin."""
        self.variables = shell.caller_variables()
        self.can_prompt = shell.can_prompt()

    def warn(self) -> None:
        pending, self.warnings = self.warnings, []
        for message in dict.fromkeys(pending):
            warnings.warn(message, ApprovalWarning, stacklevel=shell.caller_level())


class Handles:
    def __init__(self, connection: "Connection") -> None:
        self._connection = connection
        self._callers: dict[str, Caller] = {}
        self._questions: dict[str, asyncio.Task[None]] = {}

    async def attach(self, caller: Caller, link: Link | None = None) -> str:
        on_server = self._connection.on_server
        rule: Approve = "caller" if callable(caller.approve) else caller.approve
        if rule == "ask" and not (on_server or caller.can_prompt):
            rule = "nobody"
        link = link or await self._connection.transport.link()
        async with caller.attaching:
            if rule not in caller.handles:
                tools = tuple(replace(tool.spec, reviewed=False) for tool in caller.tools.values())
                needed = not on_server or bool(tools) or rule == "caller"
                caller.handles[rule] = await link.call(Attach(caller.session, tools, rule, needed))
                self._callers[caller.handles[rule]] = caller
            return caller.handles[rule]

    async def detach(self, caller: Caller) -> None:
        for handle in list(caller.handles.values()):
            with suppress(WuuError):
                await self._connection.call(Detach(handle))
            self._callers.pop(handle, None)
        caller.handles.clear()

    async def resume(self, link: Link) -> None:
        """Handles end with their socket."""
        for question in self._questions.values():
            question.cancel()
        for handle, caller in list(self._callers.items()):
            caller.handles.clear()
            with suppress(NotFound):
                await self.attach(caller, link)
            self._callers.pop(handle, None)

    @serves
    async def run_tool(self, request: RunCallerTool) -> ToolOutput:
        tool = self._callers[request.turn.handle or ""].tools[request.name]
        try:
            execution = Execution(request.turn, request.call, self._connection)
            call = partial(tool.function, **tool.bind(request.arguments, execution))
            job = Job(call, sessions_behind(request.turn))
            return output_of(await self._run(job, request.turn.turn, "thread"))
        except Exception as error:
            return failure_of(error)

    @serves
    async def run_code(self, request: RunCode) -> Ran | None:
        from wuu_jupyter.client.evaluation import Evaluation

        work, turn = request.work, request.work.turn
        caller, ipython = self._callers.get((turn and turn.handle) or ""), shell.ipython()
        main = vars(sys.modules["__main__"])
        evaluation = Evaluation(
            work.code, ipython.user_ns if ipython else caller.variables if caller else main
        )
        otherwise: Otherwise = "between_cells" if shell.notebook_kernel() else "thread"
        if self._connection.on_server:
            otherwise = "decline"

        async def stream() -> None:
            while True:
                await asyncio.sleep(_LIVE_SECONDS)
                if outputs := evaluation.capture.take_live():
                    self._connection.notify(Outputs(request.id, outputs))

        def run() -> Awaitable[None] | None:
            count = evaluation.take_count() if work.as_cell else None
            started = Outputs(request.id, ({"output_type": STARTED, "execution_count": count},))
            self._connection.loop.call_soon_threadsafe(self._connection.notify, started)
            return evaluation.run()

        streaming = asyncio.create_task(stream())
        try:
            job = Job(run, sessions_behind(turn))
            await self._run(job, turn.turn if turn else None, otherwise, on_variables=True)
        except Declined:
            return None
        finally:
            streaming.cancel()
        return evaluation.outcome()

    @serves
    def open_question(self, request: ApprovalOpened) -> None:
        id = request.approval.id
        self._questions[id] = asyncio.create_task(self._answer(request.handle, request.approval))
        self._questions[id].add_done_callback(lambda _: self._questions.pop(id, None))

    @serves
    def close_question(self, request: ApprovalClosed) -> None:
        if question := self._questions.get(request.approval):
            question.cancel()

    @serves
    def note_denial(self, request: DeniedUnattended) -> None:
        if caller := self._callers.get(request.handle):
            self._warn(caller, _unattended(caller, request.tool))

    async def _run(
        self, job: Job, turn: str | None, otherwise: Otherwise, on_variables: bool = False
    ) -> Any:
        try:
            return await self._connection.waits.run(job, otherwise, on_variables=on_variables)
        except Interrupted:
            if turn is None:
                raise ToolError("The notebook's kernel was interrupted.") from None
            # Stopping the turn cancels this task. A result first would start another step.
            await self._connection.call(CancelTurn(turn))
            await asyncio.Future()

    async def _answer(self, handle: str, approval: Approval) -> None:
        with suppress(WuuError):
            caller = self._callers.get(handle)
            if caller and (answer := await self._decide(caller, approval)):
                await self._connection.call(AnswerApproval(approval.id, *answer))

    async def _decide(self, caller: Caller, approval: Approval) -> tuple[Decision, str] | None:
        """None leaves the question to the browser."""
        sessions = (approval.session, caller.session)
        if callable(judge := caller.approve):
            call = ToolCall(approval.call, approval.tool, approval.arguments)
            try:
                verdict = await self._run(
                    Job(partial(judge, call), sessions), approval.turn, "thread"
                )
                if isinstance(verdict, str):
                    return "deny", verdict[:10_000]
                return "once" if verdict else "deny", ""
            except Exception as error:
                self._warn(caller, f"{approval.tool} was denied: approve() raised {error!r}.")
                return "deny", "The caller's approval function failed."
        if self._connection.on_server:
            if not caller.can_prompt:
                return None
            # With no page connected, the cell's widget cannot have reached the server.
            await asyncio.sleep(_PAGE_SECONDS)
            while await self._connection.call(CountPages()):
                await asyncio.sleep(_PAGE_SECONDS)
        elif not caller.can_prompt:
            self._warn(caller, _unattended(caller, approval.tool))
            return "deny", "Nobody could be asked."
        job = Job(partial(prompt.ask, approval), sessions)
        answer: tuple[Decision, str] = await self._run(job, approval.turn, "hold")
        return answer

    def _warn(self, caller: Caller, message: str) -> None:
        caller.warnings.append(message)
        if not self._connection.waits.any(caller.session):
            self._connection.loop.call_soon(caller.warn)


def _unattended(caller: Caller, tool: str) -> str:
    return (
        f"{tool} was denied, because nobody can be asked here. To allow it, {caller.how_to_allow}."
    )
