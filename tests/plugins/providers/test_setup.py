"""Keys, addresses, proxies, certificates and options."""

import socket
import ssl
import subprocess
import sys

import pytest
import trustme
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from tests.plugins.providers.rig import chunk, every_dialect, sse
from wuu_kernel.errors import PluginError
from wuu_kernel.testing.wire import Raw
from wuu_plugins.providers.presets import PRESETS


@pytest.fixture
def heard():
    return []


@pytest.fixture
def open_server(heard):
    """A Chat Completions server that takes any key."""

    async def answer(request):
        heard.append(request)
        body = b"".join(sse(chunk(content="Ok"), chunk("stop"), "[DONE]").chunks)
        return web.Response(body=body, content_type="text/event-stream")

    return RawTestServer(answer, host="127.0.0.1")


def keep_only(monkeypatch, **variables):
    monkeypatch.setenv("PATH", "")
    for vendor in ("ANTHROPIC", "OPENAI", "OLLAMA"):
        for name in ("API_KEY", "BASE_URL", "HOST"):
            monkeypatch.delenv(f"{vendor}_{name}", raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


def test_loading_the_plugin_imports_no_sdk():
    code = "import sys, wuu_plugins.providers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"anthropic", "openai", "aiohttp", "httpx2", "genai_prices"} & set(loaded)


@pytest.mark.parametrize(
    ("variables", "ready"),
    [
        ({}, []),
        ({"ANTHROPIC_API_KEY": " "}, []),
        ({"ANTHROPIC_API_KEY": "k"}, ["anthropic"]),
        ({"ANTHROPIC_AUTH_TOKEN": "k"}, ["anthropic"]),
        ({"OPENAI_API_KEY": "k"}, ["openai"]),
        ({"OPENAI_BASE_URL": "http://models.invalid/v1"}, ["openai-chat"]),
        ({"OLLAMA_HOST": "models.invalid"}, ["ollama"]),
    ],
)
async def test_a_provider_is_ready_when_its_variable_is_set(rig, monkeypatch, variables, ready):
    keep_only(monkeypatch, **variables)
    assert [name for name, p in rig.providers.items() if (await p.status()).ready] == ready


@every_dialect
async def test_with_nothing_set_a_request_says_what_to_set(rig, monkeypatch, prefix):
    keep_only(monkeypatch)
    failure = await rig.fail(prefix)
    assert failure.fault == "setup"
    assert ("ANTHROPIC_API_KEY" if prefix == "anthropic" else "OPENAI_API_KEY") in str(failure)
    assert await rig.providers[prefix].models() == ()


async def test_ollama_may_be_chosen_with_nothing_set(rig, monkeypatch):
    keep_only(monkeypatch)
    assert [name for name, p in rig.providers.items() if (await p.status()).try_anyway] == [
        "ollama"
    ]


async def test_each_server_lists_its_models(rig):
    assert [await provider.models() for provider in rig.providers.values()] == [("script",)] * 4


async def test_variables_may_be_untidy(rig, monkeypatch):
    keep_only(
        monkeypatch,
        ANTHROPIC_AUTH_TOKEN=f" {rig.server.key}\r\n",
        ANTHROPIC_BASE_URL=f"{rig.server.url}/v1/\n",
    )
    assert (await rig.ask("anthropic", "Ok")).text == "Ok"
    assert "x-api-key" not in rig.server.headers[-1]


@pytest.mark.parametrize("url", ["models.invalid:8000/v1", "http://", "http://[", "http://x:port"])
async def test_a_malformed_address_is_refused(rig, monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    assert "OPENAI_BASE_URL is not an address" in str(await rig.fail("openai-chat"))


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434/v1"),
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":9", "http://127.0.0.1:9/v1"),
        ("box", "http://box:11434/v1"),
        ("[::1]", "http://[::1]:11434/v1"),
        ("box:9/ollama/", "http://box:9/ollama/v1"),
        ("https://box/v1", "https://box/v1"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert PRESETS[-1].locate({}).url == url


async def test_a_compatible_server_needs_no_key(rig, monkeypatch, open_server):
    async with open_server:
        keep_only(monkeypatch, OPENAI_BASE_URL=str(open_server.make_url("/v1")))
        assert (await rig.ask("openai-chat")).text == "Ok"


async def test_ollama_gets_nothing_that_is_meant_for_openai(rig, monkeypatch, open_server, heard):
    names = ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
    async with open_server:
        keep_only(
            monkeypatch,
            OLLAMA_HOST=f"127.0.0.1:{open_server.port}",
            OPENAI_CUSTOM_HEADERS="authorization: Bearer secret\nX-Key: secret",
            **dict.fromkeys(names, "secret"),
        )
        assert (await rig.ask("ollama")).text == "Ok"
    assert "secret" not in str(heard[0].raw_headers)


async def test_a_redirect_is_not_followed(rig, open_server, heard):
    async with open_server:
        elsewhere = Raw(status=307, headers={"location": str(open_server.make_url("/"))})
        assert (await rig.fail("anthropic", elsewhere)).fault == "setup"
    assert not heard


async def test_a_server_that_never_ran_is_a_mistake_but_one_that_stopped_may_return(
    rig, monkeypatch, open_server
):
    with socket.socket() as idle:
        idle.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"http://me:hunter2@127.0.0.1:{idle.getsockname()[1]}")
        failure = await rig.fail("ollama")
    assert (failure.fault, "OLLAMA_HOST" in str(failure)) == ("setup", True)
    assert "hunter2" not in str(failure)

    async with open_server:
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{open_server.port}")
        await rig.ask("ollama")
    assert (await rig.fail("ollama")).fault == "transient"


async def test_a_password_in_the_address_is_used(rig, monkeypatch, open_server, heard):
    async with open_server:
        keep_only(monkeypatch, OLLAMA_HOST=f"http://me:pw@127.0.0.1:{open_server.port}")
        await rig.ask("ollama")
    assert heard[0].headers["authorization"] == "Basic bWU6cHc="


async def test_a_proxy_is_used_except_for_this_machine(rig, monkeypatch, open_server, heard):
    async with open_server:
        monkeypatch.setenv("HTTP_PROXY", str(open_server.make_url("")))
        assert (await rig.ask("ollama", "Direct")).text == "Direct"
        monkeypatch.setenv("OPENAI_BASE_URL", "http://models.invalid/v1")
        assert (await rig.ask("openai-chat")).text == "Ok"
    assert [request.host for request in heard] == ["models.invalid"]


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
async def test_a_private_authority_is_trusted_once_named(
    rig, monkeypatch, open_server, tmp_path, variable
):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    await open_server.start_server(ssl=context)
    async with open_server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"https://127.0.0.1:{open_server.port}/v1")
        assert "not trusted" in str(await rig.fail("openai-chat"))

        rig.configure({})
        monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
        assert variable in str(await rig.fail("openai-chat"))
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        assert (await rig.ask("openai-chat")).text == "Ok"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"olama": {}}, 'no option "olama"'),
        ({"ollama": {"max_tokens": 5}}, "max_tokens"),
        ({"openai": {"context_window": 0}}, "context_window"),
    ],
)
def test_a_wrong_option_is_named(rig, options, words):
    with pytest.raises(PluginError, match=words):
        rig.configure(options)
