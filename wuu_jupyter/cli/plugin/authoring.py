"""The commands for those who write plugins."""

import asyncio
import importlib.util
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from string import Template

import click

from wuu_jupyter.cli.plugin import showing
from wuu_jupyter.cli.plugin.managing import install_from, yes_option
from wuu_jupyter.cli.plugin.workbench import Workbench
from wuu_jupyter.client.prompt import printable
from wuu_kernel.api.management import InspectPlugin, PluginDetails
from wuu_kernel.errors import PluginError, WuuError
from wuu_kernel.packages.contents import IGNORED, Contents, opened
from wuu_kernel.packages.manifest import check_id
from wuu_kernel.packages.requirements import check_requirements
from wuu_kernel.packages.sources import fetched, identify
from wuu_kernel.plugins.schemas import check_schema
from wuu_kernel.records.manifest import Manifest

TEMPLATE = Path(__file__).parent / "template"

_path = click.argument("path", default=".", type=click.Path(exists=True, path_type=Path))


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
def create(folder: Path) -> None:
    """Start a plugin in a new folder. The folder's name is its id."""
    check_id(folder.name)
    # The tool is named after the plugin, so that two new plugins do not clash.
    names = {"id": folder.name, "tool": "hello_from_" + re.sub(r"\W", "_", folder.name)[:50]}
    try:
        folder.mkdir(parents=True)
        for template in TEMPLATE.rglob("*.in"):
            target = folder / template.relative_to(TEMPLATE).with_suffix("")
            target.parent.mkdir(exist_ok=True)
            text = Template(template.read_text(encoding="utf-8")).substitute(names)
            target.write_text(text, encoding="utf-8")
    except OSError as error:
        raise click.ClickException(f"{folder} was not made: {error.strerror}.") from None
    click.echo(f"Made {folder}. Try it with: wuu plugin dev {folder}")


@click.command()
@click.argument("source", default=".")
def validate(source: str) -> None:
    """Check a package without running it."""
    with fetched(identify(source, Path.cwd())) as contents:
        manifest = _validated(contents)
        click.echo(showing.visible(f'Plugin "{manifest.id}" {manifest.version} is valid.'))
        showing.echo_rows([("SHA-256", contents.digest()), *showing.manifest_rows(manifest)])


@click.command(context_settings={"ignore_unknown_options": True})
@_path
@click.option("--with", "others", multiple=True, help="A plugin that it needs. Repeat for more.")
@click.argument("pytest_arguments", nargs=-1, type=click.UNPROCESSED)
def test(path: Path, others: tuple[str, ...], pytest_arguments: tuple[str, ...]) -> None:
    """Start a plugin in a scratch host, and then run its tests/ folder with pytest."""
    sources = [identify(each, Path.cwd()) for each in (*others, str(path))]
    details = asyncio.run(_try(sources))
    showing.echo_state(details.info)
    if details.declaration:
        showing.echo_rows(showing.declaration_rows(details.declaration))
    tests = path.absolute() / "tests"
    if tests.is_dir():
        if importlib.util.find_spec("pytest") is None:
            raise click.ClickException("Its tests need pytest. Install that first.")
        options = ["-q", "-p", "no:cacheprovider", f"--rootdir={tests}", f"--confcutdir={tests}"]
        pytest = [sys.executable, "-m", "pytest", *options, str(tests), *pytest_arguments]
        sys.exit(subprocess.call(pytest))


@click.command()
@_path
@yes_option
def dev(path: Path, yes: bool) -> None:
    """Install a plugin, and swap it at each save. After an error the last good version runs on."""
    from watchfiles import watch

    bench, path = Workbench(), Path(identify(str(path), Path.cwd()))
    last, watching = None, False

    def concerns(_: object, name: str) -> bool:
        changed = Path(name)
        return changed.is_relative_to(path) and IGNORED.isdisjoint(changed.relative_to(path).parts)

    # Editors save by renaming, so one file is watched through its folder.
    folder = path if path.is_dir() else path.parent
    options = {"rust_timeout": 200, "yield_on_timeout": True, "recursive": path.is_dir()}
    for changes in watch(folder, watch_filter=concerns, **options):  # type: ignore[arg-type]
        if watching and not changes:
            continue
        try:
            info = install_from(bench, str(path), yes)
        except WuuError as error:
            kept = "The last good version runs on." if last else "Mend it, and save."
            click.echo(f"{printable(str(error))}\n{kept}", err=True)
        else:
            last = info
            showing.echo_state(info)
        if not watching:
            click.echo(f"Watching {path}. Stop with Ctrl-C; the plugin stays installed.")
            watching = True


@click.command()
@_path
@click.option("-o", "--output", type=click.Path(path_type=Path), help="[default: ID-VERSION.zip]")
def pack(path: Path, output: Path | None) -> None:
    """Write a zip that installs with the same hash as the folder."""
    with opened(path.resolve()) as contents:
        manifest = _validated(contents)
        name = "".join(each for each in manifest.version if each.isalnum() or each in ".-+")
        output = output or Path(f"{manifest.id}-{name}.zip")
        if output.resolve().is_relative_to(path.resolve()):
            output = path.resolve().parent / output.name  # The next pack would hold this one.
        contents.pack(output)
        click.echo(f"Wrote {output}, with the SHA-256 {contents.digest()}.")


COMMANDS = (create, validate, test, dev, pack)


def _validated(contents: Contents) -> Manifest:
    manifest = contents.manifest()
    check_requirements(manifest)
    for tool in manifest.tools:
        check_schema(tool.parameters, f"The schema of the tool {tool.name}")
    for name, file in contents.files.items():
        if name.endswith(".py") and not (manifest.runtime and manifest.runtime.command):
            try:
                with file.open() as stream:
                    compile(stream.read(), name, "exec", dont_inherit=True)
            except (SyntaxError, ValueError) as error:
                raise PluginError(f"{name} is not valid Python: {error}") from None
    return manifest


async def _try(sources: list[str]) -> PluginDetails:
    from wuu_kernel.testing import TestHost

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        async with TestHost(Path(folder)) as host:
            for source in sources:
                info = await host.install(source)
            return await host.call(InspectPlugin(info.id))
