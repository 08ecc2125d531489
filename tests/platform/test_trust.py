"""Only the user grants trust, and only what was trusted runs."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.platform.packages import PROCESS, code, said, saying, states
from wuu_kernel.api import management as api
from wuu_kernel.api import settings
from wuu_kernel.errors import Forbidden, InvalidRequest, RequestConflict
from wuu_kernel.testing import TestHost, call

REMEMBER = """
@ctx.tool(name="remember_" + ctx.id)
async def remember(text: str):
    before = (await ctx.user_storage.get("note")).value
    await ctx.user_storage.put("note", text)
    return f"{before} {ctx.data_folder(user=True).parent.name}"
"""


async def trust(host, id, level="full"):
    offer = await host.call(api.PreviewPlugin(id))
    return await host.call(api.TrustPlugin(id, offer.hash, level))


async def test_a_cloned_repository_runs_nothing_until_it_is_trusted(tmp_path, packages, model):
    markers, origin = tmp_path / "markers", tmp_path / "origin"
    markers.mkdir()
    plugins = origin / ".wuu/plugins"
    marking = f"open({str(markers)!r} + '/' + ctx.id, 'w').close()"
    packages.write("folder", marking, at=plugins / "folder")
    (plugins / "single.py").write_text(f"open({str(markers / 'single')!r}, 'w')\n" + code(""))
    hook = {"UserPromptSubmit": [{"command": f"echo > '{markers}/hooked'"}]}
    packages.write("hooked", None, at=plugins / "hooked", hooks=hook)
    (origin / ".wuu/settings.json").write_text('{"plugins": {"folder": {"enabled": true}}}')
    (origin / "msgspec.py").write_text(f"open({str(markers / 'shadow')!r}, 'w')")
    git = ["git", "-C", origin, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    clone = ["clone", "-q", ".", tmp_path / "workspace"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "x"], clone):
        subprocess.run([*git, *arguments], check=True)
    model.otherwise = "Hello."

    async with TestHost(tmp_path, model) as host:
        await host.ask(await host.create(), "Hi.")
        await host.call(api.EnablePlugin("folder"))
        assert set((await states(host)).values()) == {"untrusted"}
        assert list(markers.iterdir()) == []

        for id in ("folder", "single", "hooked"):
            await trust(host, id)
        await host.ask(await host.create(), "Hi.")
        assert {path.name for path in markers.iterdir()} == {"folder", "single", "hooked"}


async def test_a_workspace_plugin_asks_again_when_it_changes(host, packages):
    at = host.root / ".wuu/plugins/local"
    packages.write("local", saying("one"), at=at)
    seen = await host.until_plugin("local", lambda info: info.state == "untrusted")
    packages.write("local", saying("two"), at=at)
    with pytest.raises(RequestConflict, match="has changed since you saw it"):
        await host.call(api.TrustPlugin("local", seen.hash))
    await trust(host, "local")
    assert await said(host) == "two"

    packages.write("local", saying("three"), at=at)
    await host.until_plugin("local", lambda info: info.state == "untrusted")
    assert "no tool named 'say'" in await said(host)


async def test_trust_does_not_travel_with_a_copy_of_the_workspace(host, packages, tmp_path):
    offer = await host.call(api.PreviewSource(str(packages.write("local", saying("hi")))))
    info = await host.call(api.InstallPlugin(offer.source, offer.hash, "full", "workspace"))
    assert (info.kind, info.state) == ("workspace", "active")
    shutil.copytree(host.root, tmp_path / "copy")
    there = await host.call(api.InspectPlugin("local", str(tmp_path / "copy")))
    assert (there.info.state, there.info.hash) == ("untrusted", info.hash)


async def test_the_bytes_that_were_hashed_are_the_bytes_that_run(tmp_path, packages, model):
    lazy = "def say():\n    from .late import WORD\n    return WORD\nctx.tool(say)"
    folder = packages.write("x", lazy, files={"late.py": "WORD = 'hashed'"})
    async with TestHost(tmp_path, model) as host:
        offer = await host.call(api.PreviewSource(str(folder)))
        await host.install(folder)
        (folder / "late.py").write_text("WORD = 'edited'")
        assert await said(host) == "hashed"
        with pytest.raises(RequestConflict, match="has changed since you saw it"):
            await host.call(api.InstallPlugin(offer.source, offer.hash, "full"))
    assert not list(host.home.rglob("*.pyc"))

    [copy] = host.home.rglob("late.py")
    assert copy.stat().st_mode & 0o222 == 0
    copy.chmod(0o644)
    copy.write_text("WORD = 'planted'")
    async with TestHost(tmp_path, model) as host:
        info = await host.plugin("x")
        assert (info.state, "was changed" in info.reason) == ("failed", True)
        await host.install(folder)
        assert await said(host) == "edited"


async def test_an_update_keeps_trust_and_another_source_asks_again(host, packages, tmp_path):
    async def install_unasked(folder):
        offer = await host.call(api.PreviewSource(str(folder)))
        return await host.call(api.InstallPlugin(offer.source, offer.hash))

    folder = packages.write("x", saying("one"))
    with pytest.raises(Forbidden, match="needs your trust"):
        await install_unasked(folder)
    await host.install(folder, "limited")
    assert (await install_unasked(packages.write("x", saying("two")))).trust == "limited"

    other = packages.write("x", saying("three"), at=tmp_path / "other")
    assert (await host.call(api.PreviewSource(str(other)))).replaces_source == str(folder)
    with pytest.raises(Forbidden, match="needs your trust"):
        await install_unasked(other)
    assert await said(host) == "two"


async def test_with_limited_trust_a_read_only_tool_asks(host, packages, model):
    await host.install(packages.write("x", saying("hi")), "limited")
    session = await host.create()
    model.add(call("say"))
    await host.send(session, "Go.")
    assert (await host.approval(session)).tool == "say"

    await trust(host, "x", "full")
    model.add(call("say"), "Done.")
    assert (await host.ask(await host.create(), "Go.")).text == "Done."


@pytest.mark.parametrize("id", ["loop", "LOOP"])
async def test_nobody_takes_a_bundled_id(host, packages, id):
    with pytest.raises(Forbidden, match="belongs to a bundled plugin"):
        await host.install(packages.write(id))
    with pytest.raises(Forbidden, match="belongs to a plugin"):
        await host.client.define(id, lambda ctx: None, {"kernel": "k"})
    packages.write(id, at=host.root / ".wuu/plugins/mine")
    await host.call(api.RefreshPlugins())
    assert "is ignored" in (await host.call(api.ListPlugins())).notes[0]
    assert (await host.plugin("loop")).kind == "bundled"
    with pytest.raises(InvalidRequest, match="part of wuu"):
        await host.call(api.UninstallPlugin("loop"))


async def test_taking_an_id_gives_no_access_to_its_data(host, packages, tmp_path):
    first = packages.write("x", REMEMBER)
    await host.install(first)
    _, folder = (await said(host, "remember_x", text="private")).split()
    await host.call(api.UninstallPlugin("x"))

    await host.install(packages.write("x", REMEMBER, at=tmp_path / "stranger"))
    before, other_folder = (await said(host, "remember_x", text="planted")).split()
    assert (before, other_folder != folder) == ("None", True)
    await host.call(api.UninstallPlugin("x"))

    await host.install(first)
    assert await said(host, "remember_x", text="") == f"private {folder}"


async def test_a_pip_package_is_found_without_import_and_keeps_trust_on_upgrade(
    host, tmp_path, monkeypatch
):
    site = tmp_path / "site"
    (site / "acme/tools").mkdir(parents=True)
    (site / "acme/__init__.py").write_text("raise SystemExit('imported')")
    (site / "acme/tools/__init__.py").write_text(code(saying("one")))
    (site / "acme-1.0.dist-info").mkdir()
    (site / "acme-1.0.dist-info/METADATA").write_text("Name: acme\nVersion: 1.0\n")
    (site / "acme-1.0.dist-info/entry_points.txt").write_text("[wuu.plugins]\ntools = acme.tools\n")
    monkeypatch.syspath_prepend(site)

    await host.call(api.RefreshPlugins())
    info = await host.plugin("tools")
    assert (info.state, info.source) == ("untrusted", "pip:acme")
    await trust(host, "tools")
    (site / "acme/tools/__init__.py").write_text(code(saying("two")))
    (host.root / "acme/tools").mkdir(parents=True)
    (host.root / "acme/__init__.py").write_text("")
    (host.root / "acme/tools/__init__.py").write_text(code(saying("a namesake in the workspace")))
    monkeypatch.syspath_prepend(host.root)
    await host.call(api.RefreshPlugins())
    assert await said(host) == "two"
    assert "acme" not in sys.modules


async def test_safe_mode_runs_no_third_party_and_can_still_manage(tmp_path, packages, model):
    marker = tmp_path / "marker"
    folder = packages.write("x", f"open({str(marker)!r}, 'w').close()", runtime=PROCESS)
    async with TestHost(tmp_path, model) as host:
        await host.install(folder)
    marker.unlink()

    async with TestHost(tmp_path, model, safe_mode=True) as host:
        assert "Safe mode" in (await host.plugin("x")).reason
        await host.install(packages.write("x", f"open({str(marker)!r}, 'w').close()"))
        await host.call(api.EnablePlugin("x", False))
        model.add("Hello.")
        assert (await host.ask(await host.create(), "Hi.")).text == "Hello."
    async with TestHost(tmp_path, model) as host:
        assert await states(host) == {"x": "disabled"}
    assert not marker.exists()


async def test_only_users_who_may_write_manage_plugins(host, packages):
    contexts = []

    def greedy(ctx):
        ctx.require("plugins", 1)
        contexts.append(ctx)

    await host.activate("greedy", greedy)
    offer = await host.call(api.PreviewSource(str(packages.write("x"))))
    reader = host.connect(read_only=True)
    for request in (
        api.PreviewSource(offer.source),
        api.InstallPlugin(offer.source, offer.hash, "full"),
        api.TrustPlugin("x", offer.hash),
        api.TrustSelection(offer.hash),
        api.EnablePlugin("loop", False),
        api.UninstallPlugin("x"),
        api.InspectPlugin("loop"),
        api.DefinePlugin("x", "c", {"kernel": "k"}),
        settings.DescribeSettings("loop"),
        settings.SetSetting("loop", "a", 1),
        settings.UpdatePreferences(model="x:y"),
    ):
        for caller in (reader, contexts[0]):
            with pytest.raises(Forbidden):
                await caller.call(request)
    with pytest.raises(Forbidden):
        await contexts[0].require("plugins", 1).call("enable", plugin="loop", enabled=False)
    assert json.loads((host.home / "settings.json").read_text()) == {"model": "scripted:script"}


async def test_a_plugin_that_was_disabled_and_uninstalled_comes_back_on(host, packages):
    await host.install(packages.write("x"))
    await host.call(api.EnablePlugin("x", False))
    await host.call(api.EnablePlugin("x", False, "workspace"))
    await host.call(api.UninstallPlugin("x"))
    assert (await host.install(packages.write("x"))).state == "active"
