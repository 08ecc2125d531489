"""Reading packages: every form loads alike, and a bad one is refused and changes nothing."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from tests.platform.packages import code, said, saying, states
from wuu_kernel import limits
from wuu_kernel.api.management import PreviewSource, RefreshPlugins
from wuu_kernel.errors import InvalidRequest, PluginError, WuuError
from wuu_kernel.packages.contents import opened


def zipped(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in entries.items():
            archive.writestr(name, text)
    return path


def read(folder):
    with opened(folder) as contents:
        return contents.manifest()


async def test_one_file_is_a_plugin_named_after_it(host, tmp_path):
    (tmp_path / "tiny.py").write_text('"""Says hi."""\n' + code(saying("hi")))
    info = await host.install(tmp_path / "tiny.py")
    assert (info.id, info.description, info.manifest.runtime.kind) == (
        "tiny",
        "Says hi.",
        "process",
    )
    assert await said(host) == "hi"


async def test_a_folder_its_zip_and_its_git_repository_have_one_hash(host, packages, tmp_path):
    body = "from .sub.words import WORD\nctx.tool(name='say')(lambda: WORD)"
    folder = packages.write("same", body, files={"sub/words.py": "WORD = 'hi'"})
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.*")}
    from_windows = {
        f"same/{name}".replace("/", "\\"): path.read_text() for name, path in files.items()
    }
    archive = zipped(tmp_path / "same.zip", from_windows | {"__MACOSX/._same": "x"})
    git = ["git", "-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "x"], ["tag", "v1"]):
        subprocess.run([*git, *arguments], check=True)

    hashes = set()
    for source in (folder, archive, f"{folder.as_uri()}#v1"):
        hashes.add((await host.install(source)).hash)
        assert await said(host) == "hi"
    assert len(hashes) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
async def test_a_manifest_saved_on_windows_loads(host, packages, encoding):
    folder = packages.write("win", None, files={"src/main.py": code(saying("hi"))})
    manifest = {
        "schemaVersion": 1,
        "id": "win",
        "name": "Größe",
        "defaultEnabled": True,
        "runtime": {"kind": "inline", "entry": ".\\src\\main.py"},
    }
    text = json.dumps(manifest, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (folder / "plugin.json").write_bytes(text.encode(encoding))
    assert (await host.install(folder)).name == "Größe"
    assert await said(host) == "hi"


def test_one_manifest_holds_every_layer_in_either_spelling(packages):
    entry = {"id": "e", "view": "v", "title": "E"}
    folder = packages.write(
        "all",
        files={
            "ui.js": "",
            "hooks.json": '{"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}',
        },
        desktop={"entry": "ui.js"},
        hooks="hooks.json",
        mcpServers={"myServer": {"command": "x"}},
        requestedPermissions=["network"],
        contributes={
            "settings": {"maxRows": {"type": "number", "default": 1}},
            "themes": [{"id": "t", "name": "T", "base": "dark"}],
            "workspaceTools": [entry],
            "settings_pages": [entry],
        },
    )
    manifest = read(folder)
    assert manifest.hooks["Stop"][0].command == "true"
    assert (list(manifest.mcp_servers), manifest.requested_permissions) == (
        ["myServer"],
        ("network",),
    )
    assert list(manifest.contributes.settings) == ["maxRows"]
    assert manifest.contributes.workspace_tools == manifest.contributes.settings_pages != ()


def setting(**fields):
    return {"contributes": {"settings": {"x": fields}}}


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"id": "x",}', "line 1 column"),
        (b"[]", "one JSON object"),
        (b'{"id": "x", "id": "y"}', "appears twice"),
        (b'{"id": "x", "name": "\xe9"}', "Save it as UTF-8"),
        (b'{"id": "x", "name": "\\ud800"}', "not Unicode"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="deep"),
        pytest.param(b" " * (limits.JSON_FILE_BYTES + 1), "the limit is", id="large"),
        (b"{}", "missing required field `id`"),
        ({"id": "../up"}, r"\$.id"),
        ({"id": "x\n"}, "cannot be a plugin's id"),
        ({"id": "NUL"}, "cannot be a plugin's id"),
        ({"schema_version": 2}, "schema_version"),
        ({"trust": "bundled"}, "unknown field `trust`"),
        ({"runtime": {"entry": "../../x.py"}}, "leaves the package"),
        ({"runtime": {"entry": "gone.py"}}, "which it lacks"),
        ({"runtime": {"command": "../run"}}, "leaves the package"),
        ({"runtime": {"command": "bin/../../run"}}, "leaves the package"),
        ({"desktop": {"entry": "C:\\x.js"}}, "leaves the package"),
        ({"hooks": "/etc/hooks.json"}, "leaves the package"),
        ({"skills": ["../skills"]}, "leaves the package"),
        ({"hooks": {"OnWhim": []}}, "OnWhim"),
        ({"hooks": {"SessionStart": [{"type": "prompt", "prompt": "?"}]}}, "works only for"),
        ({"requires": ["x"]}, "itself"),
        (setting(type="number", default=9, maximum=5), "at most 5"),
        (setting(type="enum"), "its values"),
        (setting(type="secret", scope="workspace"), "only the scope user"),
    ],
)
def test_a_bad_manifest_names_its_fault(packages, manifest, cause):
    folder = packages.write("x")
    data = manifest if isinstance(manifest, bytes) else json.dumps({"id": "x"} | manifest).encode()
    (folder / "plugin.json").write_bytes(data)
    with pytest.raises(InvalidRequest, match=cause):
        read(folder)


async def test_a_bad_package_is_refused_and_changes_nothing(host, packages, tmp_path):
    good = await host.install(packages.write("x", saying("good")))
    before = sorted(tmp_path.glob("home/plugins/**/*"))
    manifest = {"plugin.json": '{"id": "x"}'}

    linked = packages.write("x", at=tmp_path / "linked")
    (linked / "keys").symlink_to(host.home / "settings.json")
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    huge = packages.write("x", at=tmp_path / "huge")
    with (huge / "blob").open("wb") as blob:
        blob.truncate(limits.PACKAGE_BYTES + 1)
    many = {f"f{n}": "" for n in range(limits.PACKAGE_ENTRIES)}
    (tmp_path / "x.py").write_text("def setup(:")
    (tmp_path / "cut.zip").write_bytes(zipped(tmp_path / "whole.zip", manifest).read_bytes()[:40])
    causes = {
        linked: "is a link",
        huge: "the limit is 536,870,912",
        zipped(tmp_path / "many.zip", manifest | many): "over 10,000 entries",
        zipped(tmp_path / "up.zip", manifest | {"../evil.py": ""}): "leaves the package",
        zipped(tmp_path / "root.zip", manifest | {"/evil.py": ""}): "leaves the package",
        zipped(tmp_path / "link.zip", manifest | {link: "target"}): "is a link",
        zipped(tmp_path / "case.zip", manifest | {"a": "", "A": ""}): "two files",
        zipped(tmp_path / "none.zip", {"a": ""}): "has no plugin.json",
        tmp_path / "x.py": "not valid Python",
        tmp_path / "cut.zip": "no .py file, folder or zip",
        tmp_path / "absent": "does not exist",
        (tmp_path / "absent").as_uri(): "could not be cloned",
    }
    for source, cause in causes.items():
        with pytest.raises(WuuError, match=cause):
            await host.install(source)

    assert sorted(tmp_path.glob("home/plugins/**/*")) == before
    assert not list(tmp_path.rglob("evil.py"))
    assert (await host.plugin("x")).generation == good.generation


async def test_what_is_missing_comes_with_the_command_that_installs_it(host, packages):
    needy = packages.write("needy", python_dependencies=["msgspec", "no-such-thing>=2"])
    with pytest.raises(PluginError, match=r"needs no-such-thing>=2\. Run: .* 'no-such-thing>=2'$"):
        await host.install(needy)
    with pytest.raises(PluginError, match="needs wuu 99 or newer"):
        await host.install(packages.write("early", minimumWuuVersion="99"))
    assert await states(host) == {}

    met = {"python_dependencies": ["msgspec>=0.1", "absent; os_name=='x'"]}
    assert (await host.install(packages.write("met", minimum_wuu_version="0.1", **met))).trust


async def test_previewing_runs_nothing_and_keeps_nothing(host, tmp_path):
    (tmp_path / "loud.py").write_text(f"open({str(tmp_path / 'marker')!r}, 'w')")
    offer = await host.call(PreviewSource(str(tmp_path / "loud.py")))
    assert (offer.manifest.id, offer.trusted) == ("loud", False)
    assert not (tmp_path / "marker").exists()
    assert not (host.home / "plugins").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse these names.")
async def test_odd_files_in_a_workspace_harm_only_their_own_package(host, packages):
    folder, latin = host.root / ".wuu/plugins", os.fsdecode(b"caf\xe9.py")
    packages.write("downloaded", at=folder / "a", files={"plugin.json:Zone.Identifier": ""})
    packages.write("latin", at=folder / "latin", files={latin: ""})
    (folder / latin).write_text("")
    (packages.write("deep", at=folder / "deep") / ("a/" * 70)).mkdir(parents=True)
    await host.call(RefreshPlugins())
    assert await states(host) == {"downloaded": "untrusted", "deep": "invalid", "latin": "invalid"}
    assert "nested folders" in (await host.plugin("deep")).reason


async def test_a_requirement_that_cannot_be_judged_is_named(host, packages):
    with pytest.raises(InvalidRequest, match="no valid requirement"):
        await host.install(packages.write("x", python_dependencies=["a; python_version ~= 'x'"]))


@pytest.mark.parametrize(
    ("start", "description"),
    [('"""\nCounts\n  words.\n\nMore."""\nsize: int = 1', "Counts words."), ("name = 'x'", "")],
)
def test_one_file_is_described_by_its_docstring(tmp_path, start, description):
    (path := tmp_path / "counter.py").write_text(f"{start}\ndef setup(ctx): pass")
    with opened(path) as contents:
        assert contents.manifest().description == description
