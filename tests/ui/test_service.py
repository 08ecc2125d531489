"""What the host gives a page, and what it lets a plugin's UI do."""

import hashlib

import msgspec
import pytest

from tests.ui.packages import package, theme
from wuu_kernel.api import management, settings, ui
from wuu_kernel.errors import (
    Forbidden,
    InvalidRequest,
    NotFound,
    ServiceUnavailable,
    StaleGeneration,
)
from wuu_kernel.records.sessions import Origin
from wuu_kernel.records.ui import Appearance
from wuu_kernel.testing import TestHost

ANSWERING = """
def setup(ctx):
    ctx.require("greeting", 1)

    @ctx.on_request
    def version() -> int:
        return {}
"""


def greeting(ctx):
    def hello(caller: Origin) -> str:
        return f"Hello, {caller.kind} {caller.name}"

    ctx.provide("greeting", 1, hello)


@pytest.fixture
async def host(tmp_path):
    async with TestHost(tmp_path, plugins={"greeter": greeting}) as host:
        yield host


async def described(host, id):
    return next((p for p in (await host.call(ui.DescribeUi())).plugins if p.id == id), None)


async def test_a_module_is_served_by_its_hash_only_while_it_is_trusted_and_active(host):
    folder = host.root / ".wuu/plugins"
    folder.mkdir()
    source = (package(folder, "found", js="// é") / "ui.js").read_bytes()
    asking = ui.ReadAsset("found", hashlib.sha256(source).hexdigest())
    info = await host.until_plugin("found", lambda info: info.state == "untrusted")
    assert await described(host, "found") is None
    with pytest.raises(NotFound):
        await host.call(asking)

    await host.call(management.TrustPlugin("found", info.hash))
    assert (await described(host, "found")).module == asking.hash
    assert await host.call(asking) == source.decode()
    with pytest.raises(NotFound):
        await host.call(ui.ReadAsset("greeter", asking.hash))

    await host.call(management.EnablePlugin("found", enabled=False))
    with pytest.raises(NotFound):
        await host.call(asking)


async def test_a_module_that_changed_after_it_was_trusted_is_not_served(host, tmp_path):
    await host.install(package(tmp_path, "skin", js=""))
    [copy] = host.home.rglob("ui.js")
    copy.chmod(0o600)
    copy.write_text("// Something else")
    assert (await described(host, "skin")).module is None
    assert "was changed" in (await host.plugin("skin")).diagnostics[0].message


async def test_a_module_saved_with_a_byte_order_mark_loads(host, tmp_path):
    await host.install(package(tmp_path, "skin", js="", files={"ui.js": "\ufeff// a\r\n"}))
    hash = (await described(host, "skin")).module
    assert await host.call(ui.ReadAsset("skin", hash)) == "// a\r\n"


async def test_a_page_gets_a_plugins_settings_but_never_its_secrets(host, tmp_path):
    declared = {"size": {"type": "integer", "default": 2}, "key": {"type": "secret"}}
    await host.install(package(tmp_path, "skin", js="", settings=declared))
    await host.call(settings.SetSetting("skin", "key", "hunter2-hunter2"))
    assert (await described(host, "skin")).settings == {"size": 2}
    assert b"hunter2" not in msgspec.json.encode(await host.call(ui.DescribeUi()))


async def test_a_ui_reaches_only_the_runtime_of_its_own_generation(host, tmp_path):
    await host.install(package(tmp_path, "app", js="", py=ANSWERING.format(1)))
    first = (await described(host, "app")).generation
    assert await host.call(ui.AskOwnRuntime("app", first, "version")) == 1
    with pytest.raises(NotFound, match="It answers: version"):
        await host.call(ui.AskOwnRuntime("app", first, "other"))

    await host.install(package(tmp_path, "app", js="", py=ANSWERING.format(2)))
    with pytest.raises(StaleGeneration):
        await host.call(ui.AskOwnRuntime("app", first, "version"))
    second = (await described(host, "app")).generation
    assert await host.call(ui.AskOwnRuntime("app", second, "version")) == 2


async def test_a_ui_calls_only_its_declared_services_and_as_the_plugin(host, tmp_path):
    async def installed(**services):
        await host.install(
            package(tmp_path, "app", js="", py=ANSWERING.format(1), services=services)
        )
        number = (await described(host, "app")).generation
        return lambda *names, **params: host.call(ui.CallFromUi("app", number, *names, params))

    call = await installed()
    for service, name in (("greeting", "hello"), ("storage", "list"), ("sessions", "list")):
        with pytest.raises(Forbidden, match="did not declare that its UI needs"):
            await call(service, name)

    call = await installed(greeting=2)
    with pytest.raises(ServiceUnavailable, match="greeting v2"):
        await call("greeting", "hello")

    call = await installed(greeting=1, storage=1, plugins=1, approvals=1, registry=1)
    assert await call("greeting", "hello") == "Hello, plugin app"
    await call("storage", "put", key="a", value=1)
    assert (await call("storage", "get", key="a"))["value"] == 1
    for service, name in (("plugins", "enable"), ("approvals", "answer"), ("registry", "call")):
        with pytest.raises(Forbidden, match="cannot call"):
            await call(service, name)


async def test_a_reader_sees_the_ui_and_changes_nothing(host, tmp_path):
    await host.install(package(tmp_path, "app", js="", py=ANSWERING.format(1)))
    reader = host.connect(read_only=True)
    plugin = await described(reader, "app")
    assert "activate" in await reader.call(ui.ReadAsset("app", plugin.module))
    for call in (ui.AskOwnRuntime("app", plugin.generation, "version"), ui.ChooseAppearance("")):
        with pytest.raises(Forbidden):
            await reader.call(call)


async def test_a_theme_is_chosen_by_any_name_that_is_not_ambiguous(host, tmp_path):
    await host.install(package(tmp_path, "one", themes=[theme("day"), theme("night")]))
    await host.install(package(tmp_path, "two", themes=[theme("day")]))
    for name, found in {"night": "one/night", "one/day": "one/day", "two": "two/day"}.items():
        assert (await host.call(ui.ChooseAppearance(name))).theme == found
    with pytest.raises(InvalidRequest, match="could be one/day or two/day"):
        await host.call(ui.ChooseAppearance("day"))
    with pytest.raises(NotFound, match="The themes are: one/day, one/night, two/day"):
        await host.call(ui.ChooseAppearance("dusk"))


async def test_choices_add_up_and_outlive_the_host(tmp_path):
    async with TestHost(tmp_path) as host:
        await host.call(ui.ChooseAppearance(picks={"sidebar": "a/b", "catalog": "native"}))
        await host.call(ui.ChooseAppearance(extend_theme=True, picks={"catalog": ""}))
    async with TestHost(tmp_path) as host:
        saved = (await host.call(ui.DescribeUi())).appearance
    assert saved == Appearance(extend_theme=True, picks={"sidebar": "a/b"})


async def test_a_broken_file_of_choices_gives_the_defaults_and_is_left_alone(host):
    (file := host.home / "appearance.json").write_text('{"theme": ')
    answer = await host.call(ui.DescribeUi())
    assert answer.appearance == Appearance()
    assert "appearance.json is not valid JSON" in answer.problem
    with pytest.raises(InvalidRequest):
        await host.call(ui.ChooseAppearance(default_ui=True))
    assert file.read_text() == '{"theme": '
