"""Checks what one generation declares, and adds what its manifest declares."""

import re

import msgspec
from msgspec.structs import replace

from wuu_kernel.api.hooks import LIFECYCLE_POINTS
from wuu_kernel.errors import PluginError
from wuu_kernel.plugins.generation import Candidate
from wuu_kernel.plugins.schemas import check_schema
from wuu_kernel.records.plugins import Declaration

_SECTION = re.compile(r"[a-z][a-z0-9_]{0,63}")
_SERVICE = re.compile(r"[A-Za-z][\w.-]{0,127}", re.ASCII)


class WorkspaceOptionsRefused(PluginError):
    """A plugin that offers models takes no options from a workspace's file."""


def complete(candidate: Candidate, declaration: Declaration) -> Declaration:
    what = f'Plugin "{candidate.id}"'
    try:
        # As after a wire, so that an inline plugin's declaration is checked and compares alike.
        declaration = msgspec.json.decode(msgspec.json.encode(declaration), type=Declaration)
    except (TypeError, ValueError) as error:
        raise PluginError(f"{what} declares something invalid: {error}") from None
    if declaration.providers and candidate.workspace_gave_options:
        raise WorkspaceOptionsRefused(f"{what} offers models, so a workspace cannot set it up.")
    for text in declaration.prompt:
        check_section(what, text.section)
    for hook in declaration.hooks:
        if hook.durable and (candidate.binding or hook.point not in LIFECYCLE_POINTS):
            raise PluginError(f"{what} cannot have a durable hook on {hook.point}.")
    for service in declaration.services:
        if not _SERVICE.fullmatch(service.name) or service.version < 1:
            raise PluginError(f"{what} cannot provide {service.name!r} v{service.version}.")
    _check_agreement(what, candidate, declaration)
    own = candidate.declared.declaration if candidate.declared else Declaration()
    registered = {command.id: command for command in declaration.commands}
    for command in candidate.manifest.contributes.commands:
        if command.kind == "prompt_template" or command.id in registered:
            registered[command.id] = command
    return replace(
        declaration,
        tools=declaration.tools + own.tools,
        hooks=declaration.hooks + own.hooks,
        commands=tuple(registered.values()),
    )


def check_section(what: str, section: str) -> None:
    if section == "cwd" or not _SECTION.fullmatch(section):
        raise PluginError(
            f"{what} cannot write the prompt section {section!r}. Use lower-case letters, digits "
            "and '_', and leave cwd to the host."
        )


def schemas_of(candidate: Candidate, declaration: Declaration) -> dict[str, dict[str, object]]:
    """The schemas that the host will check values against, by what each is for."""
    declared = candidate.declared.declaration.tools if candidate.declared else ()
    found = {f"the tool {tool.schema.name}": tool.schema.parameters for tool in declared}
    for service in declaration.services if candidate.trust != "bundled" else ():
        for method in service.methods:
            found[f"the parameters of {service.name}.{method.name}"] = method.parameters
            found[f"the result of {service.name}.{method.name}"] = method.result
    return found


def check_schemas(schemas: dict[str, dict[str, object]]) -> None:
    for purpose, schema in schemas.items():
        check_schema(schema, f"The schema of {purpose}")


def _check_agreement(what: str, candidate: Candidate, declaration: Declaration) -> None:
    provided = {service.name: service.version for service in declaration.services}
    for field, stated, actual in (
        ("provides", candidate.manifest.provides, provided),
        ("required_services", candidate.manifest.required_services, declaration.requires),
    ):
        if stated not in (None, actual):
            raise PluginError(f"{what} has {field} {stated} in its manifest, but {actual} in code.")
