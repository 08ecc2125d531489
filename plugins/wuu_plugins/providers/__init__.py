"""Anthropic, OpenAI, Ollama and any Chat Completions server."""

import msgspec

from wuu_kernel.sdk import Context, errors

from .presets import PRESETS, Options
from .provider import HttpProvider


def setup(ctx: Context) -> None:
    prefixes = [preset.prefix for preset in PRESETS]
    declared = [name for preset in PRESETS for name in preset.settings]
    if unknown := sorted(ctx.options.keys() - prefixes - set(declared)):
        raise errors.PluginError(
            f'Plugin "{ctx.id}" has no option "{unknown[0]}". It has: {", ".join(prefixes)}.'
        )
    for preset in PRESETS:
        try:
            options = msgspec.convert(ctx.options.get(preset.prefix, {}), Options)
        except msgspec.ValidationError as error:
            raise errors.PluginError(
                f'The options of "{preset.prefix}" in settings.json are not valid: {error}.'
            ) from None
        provider = HttpProvider(preset, options, ctx.options, ctx.log)
        ctx.provider(preset.prefix, provider)
        ctx.on_close(provider.close)
