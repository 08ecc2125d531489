"""What a manifest alone contributes: tools and hooks that run as one command, or ask the model."""

from pathlib import Path
from typing import Any

import msgspec

from wuu_kernel.api.driving import RequestAside
from wuu_kernel.api.guest import RunHook, RunTool
from wuu_kernel.api.hooks import CallOutcome
from wuu_kernel.errors import PluginError
from wuu_kernel.guest.tools import failure_of, output_of
from wuu_kernel.plugins.report import Report
from wuu_kernel.plugins.schemas import mismatch
from wuu_kernel.records.content import text_of
from wuu_kernel.records.events import Aside
from wuu_kernel.records.manifest import CommandTool, Manifest, ManifestHook
from wuu_kernel.records.plugins import Declaration, HookSpec
from wuu_kernel.records.tools import ToolOutput, ToolSchema, ToolSpec
from wuu_kernel.rpc.calls import Call, Link
from wuu_kernel.runtimes import manifest_hooks
from wuu_kernel.runtimes.launch import Launch
from wuu_kernel.runtimes.once import Finished, run_once


class DeclaredWork:
    def __init__(self, manifest: Manifest, folder: Path, workspace: str, report: Report) -> None:
        self._folder = folder
        self._workspace = workspace
        self._report = report
        self._pass_env = manifest.runtime.pass_env if manifest.runtime else ()
        self._tools = {tool.name: tool for tool in manifest.tools}
        self._hooks = {
            f"manifest:{event}:{index}": (event, hook)
            for event, hooks in manifest.hooks.items()
            for index, hook in enumerate(hooks)
        }
        self.declaration = Declaration(
            tools=tuple(map(_spec, manifest.tools)),
            hooks=tuple(
                HookSpec(id, manifest_hooks.POINTS[event].name, hook.priority)
                for id, (event, hook) in self._hooks.items()
            ),
        )

    def serves(self, request: Call[Any]) -> bool:
        if isinstance(request, RunTool):
            return request.name in self._tools
        return isinstance(request, RunHook) and request.hook in self._hooks

    async def call(self, request: Call[Any], host: Link) -> Any:
        if isinstance(request, RunHook):
            return await self._run_hook(request, host)
        assert isinstance(request, RunTool)
        try:
            return await self._run_tool(self._tools[request.name], request.arguments)
        except PluginError as error:
            return failure_of(error)

    async def _run_tool(self, tool: CommandTool, arguments: dict[str, Any]) -> ToolOutput:
        if problem := mismatch(arguments, tool.parameters):
            raise PluginError(f"Wrong arguments for {tool.name}: {problem}.")
        finished = await self._run(tool, arguments)
        if finished.code:
            said = "\n".join(filter(None, (finished.stdout, finished.stderr)))
            raise PluginError(f"The command exited with code {finished.code}.\n{said}")
        return output_of(finished.stdout)

    async def _run_hook(self, request: RunHook, host: Link) -> Any:
        (event, hook), payload = self._hooks[request.hook], request.payload
        facts = manifest_hooks.facts(event, hook, payload)
        if facts is None:
            return None
        if hook.type == "command":
            facts = {"cwd": self._workspace} | facts
            verdict = manifest_hooks.verdict_of_command(await self._run(hook, facts))
        else:
            turn = (payload.call if isinstance(payload, CallOutcome) else payload).turn
            question = (
                f"The rule: {hook.prompt}\n\nThe event: {msgspec.json.encode(facts).decode()}"
            )
            aside = RequestAside(turn.execution, Aside(manifest_hooks.JUDGE, question))
            verdict = manifest_hooks.verdict_of_model(text_of((await host.call(aside)).parts))
        return manifest_hooks.result_of(verdict, payload)

    async def _run(self, work: CommandTool | ManifestHook, given: Any) -> Finished:
        launch = Launch(
            self._folder, self._workspace, work.command, work.args, work.env, self._pass_env
        )
        finished = await run_once(launch, given, work.timeout)
        if finished.stderr:
            self._report.write(f"{finished.stderr}\n")
        return finished


def _spec(tool: CommandTool) -> ToolSpec:
    return ToolSpec(
        ToolSchema(
            tool.name, tool.description, {"type": "object", "properties": {}} | tool.parameters
        ),
        read_only=tool.read_only,
        concurrency_safe=tool.read_only,
        repeatable=tool.repeatable,
        destructive=tool.destructive,
        capability=tool.capability,
    )
