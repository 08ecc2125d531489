"""Runs the hooks at a point, under that point's time-out and failure policy."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager
from typing import Any

from wuu_kernel.api.guest import RunHook
from wuu_kernel.api.hooks import P, Point, R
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
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.plugins import HookSpec

log = logging.getLogger(__name__)


async def run_hook(generation: Generation, hook: HookSpec, point: Point[P, R], payload: P) -> Any:
    try:
        async with asyncio.timeout(point.timeout):
            result = await generation.call(RunHook(hook.id, payload))
    except TimeoutError:
        raise PluginError(f"It took more than {point.timeout:g} s.") from None
    if result is None or point.kind == "observe":
        return None
    return convert(result, point.result, "Its answer")


async def answers(
    catalog: Callable[[], Catalog],
    point: Point[P, R],
    payload: Callable[[Generation], AbstractContextManager[P]],
) -> AsyncIterator[tuple[Generation, R]]:
    """Each hook's answer in order, except None. A decision stops at the first.

    `payload` is built anew for each hook, so it can show what the earlier ones changed.
    """
    for generation, hook in catalog().hooks.get(point.name, ()):
        for current, spec in _successors(catalog, generation, hook):
            try:
                with payload(current) as given:
                    result = await run_hook(current, spec, point, given)
            except (BudgetExhausted, LeaseLost, StoreError):
                raise
            except WuuError as error:
                if isinstance(error, StaleGeneration) and current not in catalog().generations:
                    continue
                problem = f'The {point.name} hook of plugin "{current.plugin}" failed. {error}'
                if point.fails == "closed":
                    raise PluginError(problem) from None
                log.warning("%s", problem)
                continue
            if result is not None:
                yield current, result
                if point.kind == "decision":
                    return


def _successors(catalog: Callable[[], Catalog], generation: Generation, hook: HookSpec) -> Any:
    """The hook, and if its plugin has been swapped meanwhile, the new generation's hooks there.

    Without this, a guard could be slipped past while its plugin is upgraded.
    """
    yield generation, hook
    while generation not in catalog().generations:
        hooks = catalog().hooks.get(hook.point, ())
        newer = [entry for entry in hooks if entry[0].plugin == generation.plugin]
        if not newer:
            return
        yield from newer
        generation = newer[0][0]
