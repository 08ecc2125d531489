"""From a model's name, an alias or no choice at all, to a provider that is ready."""

import os

from wuu_kernel.api.guest import GetProviderStatus
from wuu_kernel.errors import ProviderError, WuuError
from wuu_kernel.plugins.catalog import Catalog
from wuu_kernel.plugins.generation import Generation
from wuu_kernel.records.models import ProviderStatus
from wuu_kernel.settings import Settings


async def resolve_model(choice: str | None, catalog: Catalog, settings: Settings) -> str:
    """The `provider:name` to use. Otherwise a `setup` error that says exactly what to set."""
    choice = choice or forced_model() or settings.model
    if not choice:
        return _first_ready(await statuses(catalog))
    model = settings.aliases.get(choice, choice)
    prefix = model.partition(":")[0]
    status = await provider_of(model, catalog).call(GetProviderStatus(prefix))
    if not (status.ready or status.try_anyway):
        raise ProviderError(f"The model {model} is not set up. {status.setup}", "setup")
    return model


def forced_model() -> str | None:
    return os.environ.get("WUU_MODEL", "").strip() or None


def provider_of(model: str, catalog: Catalog) -> Generation:
    prefix, _, name = model.partition(":")
    if prefix not in catalog.providers or not name:
        known = ", ".join(f"{each}:NAME" for each in catalog.providers) or "(no provider is active)"
        raise ProviderError(f"{model!r} is neither an alias nor one of: {known}.", "setup")
    return catalog.providers[prefix][0]


async def statuses(catalog: Catalog) -> dict[str, ProviderStatus]:
    found = {}
    for name, (generation, _) in catalog.providers.items():
        try:
            found[name] = await generation.call(GetProviderStatus(name))
        except WuuError as error:
            found[name] = ProviderStatus(name, ready=False, setup=str(error))
    return found


def _first_ready(providers: dict[str, ProviderStatus]) -> str:
    for name, status in providers.items():
        if status.ready and status.default_model:
            return f"{name}:{status.default_model}"
    ways = [f"- {status.title}: {status.setup}" for status in providers.values() if status.setup]
    raise ProviderError("\n".join(["No model is set up. Do one of these:", *ways]), "setup")
