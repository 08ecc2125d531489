"""The commands for those who use plugins."""

import json
from pathlib import Path
from typing import Literal

import click

from wuu_jupyter.cli.output import json_option, print_json, print_table
from wuu_jupyter.cli.plugin import showing
from wuu_jupyter.cli.plugin.workbench import Workbench
from wuu_kernel.api import management as api
from wuu_kernel.api.settings import DescribeSettings, SetSetting
from wuu_kernel.packages.sources import identify

yes_option = click.option("--yes", "-y", is_flag=True, help="Answer yes to the trust prompt.")
_limited = click.option(
    "--limited", is_flag=True, help="Have even its read-only tools ask before they run."
)
_here = click.option("--workspace", "here", is_flag=True, help="For this workspace only.")


@click.command()
@click.argument("source")
@yes_option
@_limited
@_here
def install(source: str, yes: bool, limited: bool, here: bool) -> None:
    """Install from a .py file, a folder, a zip or a git URL.

    With --workspace it is copied to .wuu/plugins/, where you can commit it.
    """
    info = install_from(Workbench(), source, yes, limited=limited, here=here)
    showing.echo_state(info)
    if info.state == "disabled" and not info.reason:
        click.echo(f"Turn it on with: wuu plugin enable {info.id}")


@click.command()
@click.argument("plugin")
@click.argument("source", required=False)
@yes_option
def update(plugin: str, source: str | None, yes: bool) -> None:
    """Swap an installed plugin for what its source holds now. PLUGIN is an id or a source.

    If the new version fails, the old one runs on. Another SOURCE asks for trust again.
    """
    bench = Workbench()
    listed = {info.id: info for info in bench.ask(api.ListPlugins(bench.path)).plugins}
    info = listed.get(plugin)
    if info and info.kind != "installed":
        _trust(bench, plugin, yes, info.trust == "limited")
        return
    source = identify(source or (info.source if info else plugin), Path.cwd())
    found = bench.ask(api.PreviewSource(source, bench.path)).manifest.id
    if info and found != info.id:
        raise click.ClickException(f'That source holds the plugin "{found}", not "{info.id}".')
    if found not in listed:
        raise click.ClickException(f'"{found}" is not installed. Use: wuu plugin install')
    showing.echo_state(install_from(bench, source, yes))


@click.command("list")
@json_option
def list_plugins(as_json: bool) -> None:
    """List this workspace's plugins and their states."""
    bench = Workbench()
    listing = bench.ask(api.ListPlugins(bench.path))
    if as_json:
        print_json(listing.plugins)
    else:
        rows = [
            (each.id, each.version, each.kind, each.state, each.reason) for each in listing.plugins
        ]
        print_table(("Plugin", "Version", "From", "State", "Note"), rows)
    for note in listing.notes:
        click.echo(showing.visible(note), err=True)


@click.command()
@click.argument("plugin")
@json_option
def inspect(plugin: str, as_json: bool) -> None:
    """Show a plugin's source, contributions, diagnostics and log."""
    bench = Workbench()
    details = bench.ask(api.InspectPlugin(plugin, bench.path))
    print_json(details) if as_json else showing.echo_details(details)


@click.command()
@click.argument("plugin", required=False)
@click.option("--selection", is_flag=True, help="Trust what .wuu/settings.json turns on and off.")
@yes_option
@_limited
def trust(plugin: str | None, selection: bool, yes: bool, limited: bool) -> None:
    """Let a plugin of this workspace or from pip run, or change how far one is trusted."""
    if bool(plugin) == selection:
        raise click.UsageError("Name a plugin, or pass --selection.")
    bench = Workbench()
    if plugin:
        _trust(bench, plugin, yes, limited)
        return
    chosen = bench.ask(api.ListPlugins(bench.path)).selection
    if not chosen.enabled:
        raise click.ClickException("This workspace's settings turn no plugin on or off.")
    showing.echo_rows(("Turns on" if on else "Turns off", id) for id, on in chosen.enabled.items())
    showing.confirm("Let this workspace do that?", yes)
    bench.change(api.TrustSelection(chosen.hash, bench.path))


@click.command()
@click.argument("plugin")
@_here
@yes_option
def enable(plugin: str, here: bool, yes: bool) -> None:
    """Turn a plugin on, or start a failed one again."""
    bench = Workbench()
    info = bench.ask(api.InspectPlugin(plugin, bench.path)).info
    if info.trust is None:
        offer = bench.ask(api.PreviewPlugin(plugin, bench.path))
        showing.confirm_trust(offer, yes)
        info = bench.change(api.TrustPlugin(plugin, offer.hash, "full", bench.path))
    scope = _scope(here or info.kind == "workspace")
    showing.echo_state(bench.change(api.EnablePlugin(plugin, True, scope, bench.path)))


@click.command()
@click.argument("plugin")
@_here
@yes_option
def disable(plugin: str, here: bool, yes: bool) -> None:
    """Turn a plugin off at once."""
    bench = Workbench()
    info = bench.ask(api.InspectPlugin(plugin, bench.path)).info
    scope = _scope(here or info.kind == "workspace")
    showing.echo_state(bench.change(api.EnablePlugin(plugin, False, scope, bench.path)))


@click.command()
@click.argument("plugin")
@yes_option
def uninstall(plugin: str, yes: bool) -> None:
    """Remove a plugin and its secrets. Its data stays, for when it comes back."""
    bench = Workbench()
    info = bench.ask(api.InspectPlugin(plugin, bench.path)).info
    bench.change(api.UninstallPlugin(plugin, bench.path))
    if info.kind == "installed":
        click.echo(f"{plugin} is uninstalled.")
    else:
        click.echo(showing.visible(f"{plugin} is no longer trusted. It is still in {info.source}."))


@click.command()
@click.argument("plugin")
@click.argument("name", required=False)
@click.argument("value", required=False)
@click.option("--reset", is_flag=True, help="Go back to the default.")
@_here
@json_option
def settings(
    plugin: str, name: str | None, value: str | None, reset: bool, here: bool, as_json: bool
) -> None:
    """Show a plugin's settings, or set one. With no VALUE it is asked for, which suits secrets."""
    bench = Workbench()
    found = bench.ask(DescribeSettings(plugin, bench.path))
    if name is not None:
        kind = next((each.setting.type for each in found if each.name == name), None)
        if value is None and kind and not reset:
            value = click.prompt(name, hide_input=kind == "secret")
        given = None if reset or value is None else _typed(value, kind)
        bench.change(SetSetting(plugin, name, given, "workspace" if here else None, bench.path))
    elif as_json:
        print_json(found)
    else:
        rows = [
            (each.name, _shown(each.value, each.setting.type), each.setting.title) for each in found
        ]
        print_table(("Setting", "Value", "Title"), rows)


COMMANDS = (install, update, list_plugins, inspect, trust, enable, disable, uninstall, settings)


def install_from(
    bench: Workbench, source: str, yes: bool, *, limited: bool = False, here: bool = False
) -> api.PluginInfo:
    offer = bench.ask(api.PreviewSource(identify(source, Path.cwd()), bench.path))
    asks = here or not offer.trusted
    if asks:
        showing.confirm_trust(offer, yes)
    level = _level(limited) if asks or limited else None
    return bench.change(
        api.InstallPlugin(offer.source, offer.hash, level, _scope(here), bench.path)
    )


def _trust(bench: Workbench, plugin: str, yes: bool, limited: bool) -> None:
    offer = bench.ask(api.PreviewPlugin(plugin, bench.path))
    showing.confirm_trust(offer, yes)
    request = api.TrustPlugin(plugin, offer.hash, _level(limited), bench.path)
    showing.echo_state(bench.change(request))


def _level(limited: bool) -> Literal["full", "limited"]:
    return "limited" if limited else "full"


def _scope(here: bool) -> Literal["user", "workspace"]:
    return "workspace" if here else "user"


def _typed(value: str, kind: str | None) -> object:
    """Text that is no value of its type goes to the host as it is, which says what is wanted."""
    if kind not in ("boolean", "number", "integer"):
        return value
    try:
        return json.loads(value.lower(), parse_constant=str)
    except ValueError:
        return value


def _shown(value: object, kind: str) -> str:
    if kind == "secret":
        return "(set)" if value else "(not set)"
    return json.dumps(value, ensure_ascii=False)
