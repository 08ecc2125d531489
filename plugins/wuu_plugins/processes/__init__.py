"""The `processes` service, on which shells and other programs are run."""

import asyncio
import os
import re
from dataclasses import dataclass

from wuu_kernel.sdk import SECRET_NAME, Context, Delta, Update

from .child import Child

PROGRESS_SECONDS = 0.05

_WITHHELD = re.compile(
    rf"{SECRET_NAME.pattern}|_KEY$|(^|_)(TOKEN|SECRET)(_|$)|PASSWORD|PASSWD"
    r"|^(ANTHROPIC|OPENAI|WUU_SERVER)_",
    re.IGNORECASE,
)
_UNATTENDED = {
    "TERM": "dumb",
    "NO_COLOR": "1",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "GIT_TERMINAL_PROMPT": "0",
    "PYTHONUNBUFFERED": "1",
}


@dataclass(frozen=True)
class Ran:
    """`status` is None after a time-out, and minus the signal's number after a signal."""

    output: str
    status: int | None


def setup(ctx: Context) -> None:
    passed = ctx.options.get("pass_env", ())
    if not isinstance(passed, list | tuple):
        raise TypeError('The option "pass_env" must be a list of names, such as ["GH_TOKEN"].')
    running: set[Child] = set()

    async def run(argv: list[str], folder: str, timeout: float, execution: str = "") -> Ran:
        """Run a program, and show its output live in the tool call that has this `execution`."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name in passed or not _WITHHELD.search(name)
        }
        child = Child(argv, folder, inherited | _UNATTENDED, timeout)
        running.add(child)
        child.ended.add_done_callback(lambda _: running.discard(child))
        try:
            while not child.ended.done():
                await asyncio.wait([child.ended], timeout=PROGRESS_SECONDS)
                if execution and (text := child.output.take_news()):
                    ctx.notify(Update(execution, (Delta("output", text),)))
        finally:
            await child.stop()
        status = child.ended.result()
        return Ran(await asyncio.to_thread(child.output.text), status)

    async def stop_all() -> None:
        await asyncio.gather(*(child.stop() for child in running))

    ctx.provide("processes", 1, run)
    ctx.on_close(stop_all)
