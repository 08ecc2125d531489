"""A driver that has the model write a plan, and then works through it one step at a time."""

import re
from pathlib import Path

import msgspec

from wuu_kernel.sdk import Checkpoint, Context, Driver, DriverDescriptor, Run, errors

MAX_STEPS = 8

_PLAN, _STEP, _FINISH = (
    (Path(__file__).parent / f"{name}.md").read_text(encoding="utf-8").strip()
    for name in ("plan", "step", "finish")
)
_ITEM = re.compile(r"^ {0,2}\**\d+[.)]\**\s+(.+)$", re.MULTILINE)


class Progress(msgspec.Struct):
    """`begun` counts the notes given so far: one for each step, and then the closing one."""

    steps: list[str] | None = None
    begun: int = 0


class PlanExecute(Driver):
    descriptor = DriverDescriptor(
        "plan-execute", "Plan and execute", "Writes a plan, then works through it step by step."
    )

    async def start(self, run: Run) -> None:
        await run.checkpoint(Progress(), note=_PLAN.format(limit=MAX_STEPS))
        await self._go_on(run, Progress())

    async def resume(self, run: Run, checkpoint: Checkpoint | None) -> None:
        if checkpoint is None:
            await self.start(run)
        elif checkpoint.version != self.descriptor.version:
            raise errors.CheckpointRefused(f"It was saved by version {checkpoint.version}.")
        else:
            await self._go_on(run, msgspec.convert(checkpoint.state, Progress))

    async def _go_on(self, run: Run, progress: Progress) -> None:
        if progress.steps is None:
            while run.answer is None:
                await run.step(allow_calls=False)
            progress.steps = _ITEM.findall(run.answer)
            if progress.steps:
                text = f"Planned {len(progress.steps)} steps"
                await run.emit("planned", {"steps": progress.steps}, text)
        steps = progress.steps
        while steps and progress.begun <= len(steps):
            await _work(run)
            progress.begun += 1
            if progress.begun > len(steps):
                await run.checkpoint(progress, note=_FINISH)
                break
            now = {"number": progress.begun, "total": len(steps), "step": steps[progress.begun - 1]}
            await run.checkpoint(progress, note=_STEP.format(**now))
            await run.emit("step", now, "Step {number} of {total}: {step}".format(**now))
        await _work(run)
        while not await run.may_stop():
            await _work(run)


async def _work(run: Run) -> None:
    while run.answer is None:
        await run.take_steering()
        await run.step()


def setup(ctx: Context) -> None:
    ctx.driver(PlanExecute())
