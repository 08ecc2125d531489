"""Plugins in words. A manifest is anyone's text, so nothing in it can steer the terminal."""

import shlex
from collections.abc import Iterable, Iterator

import click
from msgspec.structs import asdict

from wuu_kernel.api.management import Offer, PluginDetails, PluginInfo
from wuu_kernel.records.manifest import CommandTool, Manifest, ManifestHook, RuntimeSpec
from wuu_kernel.records.plugins import Declaration

Row = tuple[str, str]


def visible(text: str) -> str:
    """One line, with control and invisible characters spelt out."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def echo_rows(rows: Iterable[Row], *, err: bool = False) -> None:
    for label, text in rows:
        if text:
            click.echo(f"  {label:<16}{visible(text)}", err=err)


def echo_state(info: PluginInfo) -> None:
    click.echo(visible(f"{info.id} is {info.state}. {info.reason}".strip()))


def confirm_trust(offer: Offer, yes: bool) -> None:
    """Returns only if the user trusts it."""
    manifest = offer.manifest
    click.echo(visible(f'Plugin "{manifest.id}" {manifest.version}'))
    echo_rows([("Source", offer.source), ("SHA-256", offer.hash), *manifest_rows(manifest)])
    if offer.replaces_source:
        click.echo(
            visible(f"It takes the place and the data of the one from {offer.replaces_source}.")
        )
    click.echo("A plugin's code can do all that you can do on this machine.")
    confirm("Trust it?", yes)


def confirm(question: str, yes: bool) -> None:
    try:
        agreed = yes or click.confirm(question)
    except click.Abort:
        agreed = False
    if not agreed:
        raise click.ClickException("Nothing was changed. Answer y, or pass --yes.")


def manifest_rows(manifest: Manifest) -> Iterator[Row]:
    yield "Description", manifest.description
    yield "Runtime", _runtime(manifest.runtime)
    if runtime := manifest.runtime:
        yield "Sets", " ".join(f"{name}={value}" for name, value in runtime.env.items())
        yield "Reads", ", ".join(f"${name}" for name in runtime.pass_env)
        yield "Contributes", "the tools, hooks, prompts and services that its code registers"
    for tool in manifest.tools:
        yield "Tool", f"{tool.name}: {_command(tool)}"
    for event, hooks in manifest.hooks.items():
        for hook in hooks:
            yield "Hook", f"{event}: {_command(hook) if hook.command else 'asks the model'}"
    for name, server in manifest.mcp_servers.items():
        yield "MCP server", f"{name}: {server}"
    yield "Browser code", manifest.desktop.entry if manifest.desktop else ""
    for field, entries in asdict(manifest.contributes).items():
        names = entries if isinstance(entries, dict) else [entry.id for entry in entries]
        yield field.replace("_", " ").capitalize(), ", ".join(names)
    for field in ("skills", "provides", "requires", "replaces", "breaks", "conflicts"):
        yield field.capitalize(), ", ".join(getattr(manifest, field) or ())
    yield "Python needs", ", ".join(manifest.python_dependencies)
    yield "Asks for", ", ".join(manifest.requested_permissions)


def declaration_rows(declared: Declaration) -> Iterator[Row]:
    yield "Tools", ", ".join(tool.schema.name for tool in declared.tools)
    yield "Hooks", ", ".join(hook.point for hook in declared.hooks)
    yield "Prompt", ", ".join(dict.fromkeys(text.section for text in declared.prompt))
    yield "Patches", ", ".join(patch.tool for patch in declared.patches)
    yield "Commands", ", ".join(command.id for command in declared.commands)
    yield "Views", ", ".join(view.id for view in declared.views)
    yield "Providers", ", ".join(declared.providers)
    yield "Drivers", ", ".join(driver.id for driver in declared.drivers)
    yield "Services", ", ".join(f"{each.name} v{each.version}" for each in declared.services)
    yield "Uses", ", ".join(f"{name} v{version}" for name, version in declared.requires.items())


def echo_details(details: PluginDetails) -> None:
    info = details.info
    echo_state(info)
    echo_rows([("Version", info.version), ("Source", info.source), ("SHA-256", info.hash)])
    echo_rows([("Trust", info.trust or "none")])
    echo_rows(row for row in manifest_rows(info.manifest) if row[0] != "Contributes")
    echo_rows(declaration_rows(details.declaration or Declaration()))
    echo_rows(
        ("Diagnostic", each.message + (f" ({each.count} times)" if each.count > 1 else ""))
        for each in info.diagnostics
    )
    if details.log:
        click.echo("\n".join(["Log:", *map(visible, details.log.expandtabs().splitlines())]))


def _runtime(runtime: RuntimeSpec | None) -> str:
    if runtime is None:
        return "none"
    if runtime.kind == "inline":
        return f"{runtime.entry}, inline: inside the server's process, where it sees your keys"
    started = shlex.join([runtime.command, *runtime.args]) if runtime.command else runtime.entry
    return f"{started}, in its own process"


def _command(work: CommandTool | ManifestHook) -> str:
    line = work.command if work.args is None else shlex.join([work.command, *work.args])
    return " ".join([*(f"{name}={value}" for name, value in work.env.items()), line])
