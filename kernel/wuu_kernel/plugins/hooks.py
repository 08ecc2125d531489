"""Runs the hooks at a point, under that point's time-out and failure policy."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager
from typing import Any

from wuu_kernel.api.guest import RunHook
from wuu_kernel.api.hooks import P, Point, PromptAddition, R
from wuu_kernel.errors import (
    BudgetExhausted,
    LeaseLost,
    PluginError,
    StaleGeneration,
    StoreError,
    WuuError,
)
from wuu_kernel.guest.services import convert
from wuu_kernel.plugins.catalog import Catalog
from wuu_kernel.plugins.declarations import check_section
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.plugins import HookSpec


async def run_hook(generation: Generation, hook: HookSpec, point: Point[P, R], payload: P) -> Any:
    try:
        async with asyncio.timeout(point.timeout):
            result = await generation.call(RunHook(hook.id, payload))
    except TimeoutError:
        raise PluginError(f"It took more than {point.timeout:g} s.") from None
    if result is None or point.kind == "observe":
        return None
    answer = convert(result, point.result, "Its answer")
    for text in answer.texts if isinstance(answer, PromptAddition) else ():
        check_section("It", text.section)
    return answer


async def answers(
    catalog: Callable[[], Catalog],
    point: Point[P, R],
    payload: Callable[[Generation], AbstractContextManager[P]],
) -> AsyncIterator[tuple[Generation, R]]:
    """Each hook's answer in order, except None. A decision stops at the first.

    `payload` is built anew for each hook, so it can show what the earlier ones changed.
    """
    waiting = list(catalog().hooks.get(point.name, ()))
    while waiting:
        generation, hook = waiting.pop(0)
        try:
            with payload(generation) as given:
                result = await run_hook(generation, hook, point, given)
        except (BudgetExhausted, LeaseLost, StoreError):
            raise
        except WuuError as error:
            if isinstance(error, StaleGeneration) and generation not in catalog().generations:
                # Its successor's hooks stand in, or a guard could be slipped past in an upgrade.
                now = catalog().hooks.get(point.name, ())
                newer = [entry for entry in now if entry[0].displaces(generation)]
                waiting = newer + [entry for entry in waiting if entry[0] is not generation]
                continue
            problem = f'The {point.name} hook of plugin "{generation.plugin}" failed. {error}'
            generation.complain(problem)
            if point.fails == "closed":
                raise PluginError(problem) from None
            continue
        if result is not None:
            yield generation, result
            if point.kind == "decision":
                return
