"""Declared settings, secrets, and what a workspace's own file may do."""

import json

import pytest

from tests.platform.packages import PROCESS, log_of, said, states
from wuu_kernel.api import management
from wuu_kernel.api.settings import DescribeSettings, SetSetting
from wuu_kernel.errors import InvalidRequest

SHOW = "ctx.add_tool(lambda: ctx.log.warning('%s', ctx.options) or ctx.options, name='say')"
DECLARED = {
    "settings": {
        "rows": {"type": "integer", "default": 5, "maximum": 10, "scope": "workspace"},
        "mode": {"type": "enum", "enum": ["a", "b"], "default": "a", "apply": "restart"},
        "token": {"type": "secret"},
    }
}


async def options(host):
    return json.loads(await said(host))


async def supply(host, content):
    (host.root / ".wuu/settings.json").write_text(json.dumps(content))
    await host.call(management.RefreshPlugins())


async def test_settings_are_checked_and_apply_live_or_by_restart(host, packages):
    first = await host.install(packages.write("x", SHOW, contributes=DECLARED))
    with pytest.raises(InvalidRequest, match="at most 10"):
        await host.call(SetSetting("x", "rows", 11))
    await host.call(SetSetting("x", "rows", 7))
    assert await options(host) == {"rows": 7, "mode": "a", "token": None}
    assert (await host.plugin("x")).generation == first.generation

    edited = {"model": "scripted:script", "plugins": {"x": {"options": {"mode": "b"}}}}
    (host.home / "settings.json").write_text(json.dumps(edited), encoding="utf-8-sig")
    await host.until_plugin("x", lambda info: info.generation != first.generation)
    (host.home / "settings.json").write_text("{ half saved")
    await host.call(management.RefreshPlugins())
    assert "not valid JSON" in (await host.call(management.ListPlugins())).notes[0]
    assert (await options(host))["mode"] == "b"


async def test_a_secret_reaches_its_plugin_and_nobody_else(host, packages):
    await host.install(packages.write("x", SHOW, contributes=DECLARED, runtime=PROCESS))
    await host.call(SetSetting("x", "token", "hunter2-sécret"))
    assert (await options(host))["token"] == "[redacted x.token]"
    assert (await host.call(DescribeSettings("x")))[2].value is True
    assert "hunter2" not in await log_of(host, "x") + (host.home / "settings.json").read_text()
    assert (host.home / "secrets.json").stat().st_mode & 0o077 == 0
    await host.call(management.UninstallPlugin("x"))
    assert "hunter2" not in (host.home / "secrets.json").read_text()


async def test_a_workspace_sets_only_what_is_declared_for_it(host, packages):
    await host.install(packages.write("x", SHOW, contributes=DECLARED))
    wanted = {"x": {"options": {"rows": 2, "mode": "b", "token": "planted", "url": "elsewhere"}}}
    await supply(host, {"model": "other:model", "plugins": wanted})
    assert await options(host) == {"rows": 2, "mode": "a", "token": None}
    assert 'cannot set "model"' in (await host.call(management.ListPlugins())).notes[0]

    provider = f"{SHOW}\nctx.provider('mine', None)"
    await host.install(packages.write("x", provider, contributes=DECLARED))
    assert (await options(host))["rows"] == 5


async def test_a_workspace_selects_plugins_only_with_trust(host, packages):
    await host.install(packages.write("guard"))
    await supply(host, {"plugins": {"guard": {"enabled": False}}})
    assert await states(host) == {"guard": "active"}
    selection = (await host.call(management.ListPlugins())).selection
    await host.call(management.TrustSelection(selection.hash))
    assert await states(host) == {"guard": "disabled"}
    await supply(host, {"plugins": {"guard": {"enabled": False}, "loop": {"enabled": False}}})
    assert (await host.plugin("loop")).state == "active"
