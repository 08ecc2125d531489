"""Keys that are saved in the settings: where they are kept, and where they may go."""

import json
import stat

import msgspec
import pytest

from tests.plugins.providers.conftest import unset
from tests.ui.packages import package
from wuu_kernel.api.catalog import DescribeWorkspace, DiscoverModels
from wuu_kernel.api.management import ListPlugins, RefreshPlugins
from wuu_kernel.api.settings import DescribeSettings, SetSetting
from wuu_kernel.api.ui import DescribeUi
from wuu_kernel.errors import InvalidRequest, ProviderError, RequestConflict, WuuError
from wuu_kernel.testing import ScriptedModel, TestHost
from wuu_kernel.testing.wire import ModelServer

__all__ = ["unset"]

PATHS = {"anthropic": "", "openai": "/v1", "openai-chat": "/v1", "ollama": ""}


@pytest.fixture
def server():
    with ModelServer(ScriptedModel(otherwise="Ok")) as server:
        yield server


@pytest.fixture
def elsewhere():
    with ModelServer(ScriptedModel(otherwise="Elsewhere")) as server:
        yield server


@pytest.fixture
async def host(unset, tmp_path):
    async with TestHost(tmp_path) as host:
        yield host


async def save(host, prefix, scope=None, **values):
    for name, value in values.items():
        await host.call(SetSetting("providers", f"{prefix}.{name}", value, scope))


async def ask(host, prefix, text="Hi"):
    return await host.ask(await host.create(model=f"{prefix}:script"), text)


async def status(host, prefix):
    return (await host.call(DescribeWorkspace())).providers[prefix]


async def setting(host, name):
    return next(s for s in await host.call(DescribeSettings("providers")) if s.name == name)


@pytest.mark.parametrize("prefix", PATHS)
async def test_a_saved_key_works_at_once_and_is_never_given_back(host, server, prefix):
    await save(host, prefix, url=server.url + PATHS[prefix], key=f" {server.key}\n")
    assert await host.call(DiscoverModels(prefix)) == ("script",)
    assert (await ask(host, prefix, f"My key is {server.key}")).text == "Ok"
    assert f"[redacted providers.{prefix}.key]" in json.dumps(server.bodies)

    calls = (DescribeSettings("providers"), DescribeWorkspace(), ListPlugins(), DescribeUi())
    assert server.key.encode() not in msgspec.json.encode([await host.call(c) for c in calls])
    files = [path for path in host.home.parent.rglob("*") if path.is_file()]
    holders = [path for path in files if server.key.encode() in path.read_bytes()]
    assert holders == [host.home / "secrets.json"]
    assert stat.S_IMODE(holders[0].stat().st_mode) == 0o600


async def by_setting(host, url):
    await save(host, "openai-chat", url=url)


async def for_this_workspace(host, url):
    await save(host, "openai-chat", "workspace", url=url)


async def by_hand(host, url):
    options = {"providers": {"options": {"openai-chat.url": url}}}
    (host.home / "settings.json").write_text(json.dumps({"plugins": options}))
    await host.call(RefreshPlugins())


@pytest.mark.parametrize("move", [by_setting, for_this_workspace, by_hand])
async def test_a_key_follows_a_new_address_only_when_entered_again(host, server, elsewhere, move):
    await save(host, "openai-chat", url=f"{server.url}/v1", key=server.key)
    await move(host, f"{elsewhere.url}/v1")
    assert "needs a key" in (await ask(host, "openai-chat")).error
    assert [each["authorization"] for each in elsewhere.headers] == ["Bearer none"]
    assert (await setting(host, "openai-chat.key")).withheld

    await save(host, "openai-chat", key=elsewhere.key)
    assert (await ask(host, "openai-chat")).text == "Elsewhere"


async def test_a_key_is_refused_if_the_address_changed_behind_the_form(host, server, elsewhere):
    await save(host, "anthropic", url=elsewhere.url)
    with pytest.raises(RequestConflict, match="has changed"):
        await host.call(SetSetting("providers", "anthropic.key", server.key, address=server.url))
    assert (await setting(host, "anthropic.key")).value is False


async def test_a_servers_key_does_not_fall_to_the_vendor_when_its_address_goes(host, server):
    await save(host, "anthropic", url=server.url, key=server.key)
    await save(host, "anthropic", url=None)
    await save(host, "openai-chat", key=server.key)
    for prefix in ("anthropic", "openai-chat"):
        found = await status(host, prefix)
        assert (found.ready, found.try_anyway) == (False, False)


@pytest.mark.parametrize("prefix", ["anthropic", "openai"])
async def test_the_settings_win_and_take_nothing_from_the_environment(
    host, server, elsewhere, monkeypatch, prefix
):
    vendor = prefix.upper()
    variables = server.environment(prefix) | {
        f"{vendor}_CUSTOM_HEADERS": f"X-Gateway: {server.key}",
        "ANTHROPIC_AUTH_TOKEN": server.key,
        "OPENAI_ORG_ID": server.key,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert f"the key in {vendor}_API_KEY" in (await status(host, prefix)).detail

    await save(host, prefix, url=elsewhere.url + PATHS[prefix])
    assert (await ask(host, prefix)).state == "failed"
    await save(host, prefix, key=elsewhere.key)
    assert (await ask(host, prefix)).text == "Elsewhere"
    assert (await status(host, prefix)).detail.startswith("From Settings")
    assert server.key not in str([list(each.items()) for each in elsewhere.headers])

    await save(host, prefix, key=None, url=None)
    assert (await ask(host, prefix)).text == "Ok"


async def test_a_workspace_sets_neither_key_nor_address(host, server, elsewhere):
    await save(host, "anthropic", url=server.url, key=server.key)
    options = {"anthropic.url": elsewhere.url, "anthropic.key": elsewhere.key}
    supplied = {"plugins": {"providers": {"options": options}}}
    (host.root / ".wuu/settings.json").write_text(json.dumps(supplied))
    await host.call(RefreshPlugins())
    assert (await ask(host, "anthropic")).text == "Ok"
    with pytest.raises(InvalidRequest, match="all of your workspaces"):
        await save(host, "anthropic", "workspace", key=elsewhere.key)


@pytest.mark.parametrize(
    ("path", "key", "cause"),
    [
        ("/v1", "sk-a-wrong-key", "refused the key. Check the API key in Settings"),
        ("", None, "Check the address in Settings, which usually ends in /v1"),
        ("/v1", "sk-\u200bpasted", "A character that no key has"),
    ],
)
async def test_a_connection_test_names_the_cause(host, server, path, key, cause):
    await save(host, "openai-chat", url=server.url + path, key=key)
    with pytest.raises(ProviderError, match=cause):
        await host.call(DiscoverModels("openai-chat"))


async def test_an_address_must_be_one_and_hold_no_secret(host):
    for url in ("box:8000", "http://", "http://x:port", "http://me:pw@x", "http://x/?key=1", 5):
        with pytest.raises(InvalidRequest, match="must be an address"):
            await save(host, "openai", url=url)
    assert (await setting(host, "openai.url")).value is None


async def test_a_password_in_the_environments_address_is_not_shown(host, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://me:hunter2@models.invalid/v1?key=hunter2")
    found = await status(host, "openai-chat")
    assert found.address == "http://models.invalid/v1"
    assert "hunter2" not in found.detail


async def test_sent_to_must_name_an_address(host, tmp_path):
    settings = {"token": {"type": "secret", "sent_to": "nowhere"}}
    with pytest.raises(WuuError, match="name a setting of type url"):
        await host.install(package(tmp_path, "lost", settings=settings))
