"""The `settings` service: a plugin reads its own options, and the user changes anyone's."""

import asyncio
from typing import Any

from msgspec import to_builtins

from wuu_kernel import scrubbing
from wuu_kernel.api import settings as api
from wuu_kernel.api.plugin import GetOptions
from wuu_kernel.errors import InvalidRequest, NotFound, RequestConflict
from wuu_kernel.jsonfiles import editing
from wuu_kernel.packages.options import check_value
from wuu_kernel.plugins.listing import package_of
from wuu_kernel.rpc.router import serves
from wuu_kernel.services.base import HostService
from wuu_kernel.services.caller import Caller
from wuu_kernel.settings import SECRETS_FILE, SETTINGS_FILE, Secrets, Settings, plugin_entry


class SettingsService(HostService):
    @serves
    def get(self, request: GetOptions, caller: Caller) -> dict[str, Any]:
        assert caller.generation
        return caller.generation.options

    @serves
    async def describe(
        self, request: api.DescribeSettings, caller: Caller
    ) -> tuple[api.SettingValue, ...]:
        workspace = await self.workspace(request.path, caller)
        package = package_of(workspace, request.plugin)
        options = workspace.supervisor.options(package)
        return tuple(
            api.SettingValue(
                name,
                each,
                bool(options.values[name]) if each.type == "secret" else options.values[name],
                options.layers.get(name, "default"),
                name in options.withheld,
            )
            for name, each in package.manifest.contributes.settings.items()
        )

    @serves
    async def set(self, request: api.SetSetting, caller: Caller) -> None:
        workspace = await self.workspace(request.path, caller)
        package, name, value = package_of(workspace, request.plugin), request.name, request.value
        declared = package.manifest.contributes.settings
        if name not in declared:
            known = ", ".join(declared) or "none"
            raise NotFound(f'Plugin "{package.id}" has no setting "{name}". It has: {known}.')
        if value is not None:
            check_value(name, declared[name], value)
        is_secret, scope = declared[name].type == "secret", request.scope or declared[name].scope
        if is_secret and scope != "user":
            raise InvalidRequest("A secret holds for all of your workspaces.")
        if is_secret and value:
            scrubbing.remember(value, f"{package.id}.{name}")
        home, root = self.host.config.home, workspace.root if scope == "workspace" else None
        sent_to = declared[name].sent_to if value else None
        address = workspace.supervisor.options(package).values[sent_to] if sent_to else None
        if sent_to and request.address not in (None, address):
            raise RequestConflict(f'"{sent_to}" has changed since you saw it. Look again.')

        def write() -> None:
            if is_secret:
                with editing(home / SECRETS_FILE, Secrets) as secrets:
                    for table, entry in (("plugins", value), ("addresses", address)):
                        own = secrets.setdefault(table, {}).setdefault(package.space, {})
                        _put(own, name, entry)
            with editing(home / SETTINGS_FILE, Settings) as settings:
                options = plugin_entry(settings, package.id, root).setdefault("options", {})
                _put(options, name, None if is_secret else value)

        await asyncio.to_thread(write)
        await self.host.notice_changes()

    @serves
    async def preferences(self, request: api.UpdatePreferences, caller: Caller) -> api.Preferences:
        def write() -> None:
            with editing(self.host.config.home / SETTINGS_FILE, Settings) as settings:
                settings |= changes

        if changes := to_builtins(request):
            await asyncio.to_thread(write)
            await self.host.notice_changes()
        now = self.host.settings
        return api.Preferences(now.model, now.aliases, now.driver, now.budgets)


def _put(table: dict[str, Any], name: str, value: Any) -> None:
    if value is None:
        table.pop(name, None)
    else:
        table[name] = value
