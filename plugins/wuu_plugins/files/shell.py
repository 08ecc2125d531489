"""The tool `run_shell`."""

from dataclasses import dataclass

from wuu_kernel.sdk import Context, Execution, Preview, Review, Text, ToolError, ToolOutput

DEFAULT_SECONDS = 120
MAX_SECONDS = 24 * 60 * 60
COMMAND_BYTES = 100_000


@dataclass(frozen=True)
class Ran:
    output: str
    status: int | None


def offer(ctx: Context) -> None:
    shell = ctx.require("workspace.shell", 1)

    async def review(
        execution: Execution, command: str, timeout: float = DEFAULT_SECONDS
    ) -> Review:
        if not command.strip() or "\0" in command:
            raise ToolError("The command is empty, or has a NUL character in it.")
        if len(command.encode()) > COMMAND_BYTES:
            raise ToolError(f"A command may have {COMMAND_BYTES:,} bytes. Write a script instead.")
        if not 0 < timeout <= MAX_SECONDS:
            raise ToolError(f"The timeout is in seconds: above 0, and at most {MAX_SECONDS}.")
        return Review("run", Preview(text=command, language="bash"))

    @ctx.tool(review=review, capability="command.bash")
    async def run_shell(
        execution: Execution, command: str, timeout: float = DEFAULT_SECONDS
    ) -> ToolOutput:
        """Run a bash command in the workspace, with no stdin, for at most `timeout` seconds.

        Each call has a new shell, and its background jobs end with it.
        """
        turn = execution.turn
        ran = await shell.call(
            "run",
            Ran,
            command=command,
            folder=turn.session.folder,
            timeout=timeout,
            execution=turn.execution,
        )
        text = "\n".join(filter(None, (ran.output.rstrip("\n"), _ending(ran.status, timeout))))
        return ToolOutput((Text(text),), is_error=ran.status != 0, data={"status": ran.status})


def _ending(status: int | None, timeout: float) -> str:
    if status is None:
        return f"[Timed out after {timeout:g} s, and was ended. A longer `timeout` is possible.]"
    if status < 0:
        return f"[Ended by signal {-status}]"
    return f"[Exit status {status}]" if status else ""
