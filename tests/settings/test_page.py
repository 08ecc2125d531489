"""The settings in Chromium. The tests share one JupyterLab, which starts with no model."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.axe import serious_findings
from tests.browser.conftest import browser
from tests.browser.lab import Lab, button, part
from tests.ui.packages import Plugins, package
from wuu_kernel.testing import call

__all__ = ["browser"]

MARKUP = "<img src=x onerror=document.title='ran'>"

FORECAST = {
    "units": {
        "type": "enum",
        "enum": ["metric", "imperial"],
        "default": "metric",
        "title": "Units",
    },
    "days": {"type": "integer", "minimum": 1, "maximum": 14, "default": 3, "title": "Days ahead"},
    "alerts": {"type": "boolean", "title": "Show alerts", "description": MARKUP},
    "token": {"type": "secret", "title": "Token"},
    "city": {"type": "string", "default": "Oslo", "title": "City", "scope": "workspace"},
}
RIVAL = """
api.registerPresenter({ id: "header", target: "header.conversation", render: () => "Header of ID" })
api.registerViewType({ id: "about", title: "About", area: "settings", render: () => "About ID" })
api.registerViewType({ id: "gauge", title: "Gauge of ID", area: "tool", render: () => "42" })
"""
HAS_SETTINGS_STYLES = "document.getElementById('wuu-styles').textContent.includes('.wuu-settings')"
TELLS_ITS_OPTIONS = """
import sys

def setup(ctx):
    @ctx.on_request
    def options() -> dict:
        return ctx.options
"""


@pytest.fixture(scope="module")
def server(start_jupyter):
    nothing = dict.fromkeys(("WUU_MODEL", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"), "")
    with start_jupyter(lab=True, env=nothing) as server:
        yield server


@pytest.fixture(scope="module")
def shared_lab(browser, server):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        lab = Lab(page, server)
        lab.errors, lab.frames = [], []
        page.on("pageerror", lambda error: lab.errors.append(error.stack or ""))
        page.on("websocket", lambda ws: ws.on("framereceived", lambda f: lab.frames.append(f)))
        lab.visit().open_panel()
        yield lab


@pytest.fixture
def lab(shared_lab):
    yield shared_lab
    assert [stack for stack in shared_lab.errors if "wuu-jupyter" in stack] == []


@pytest.fixture
def plugins(lab, tmp_path):
    plugins = Plugins(lab, tmp_path)
    yield plugins
    plugins.close()


@pytest.fixture
def model(plugins, shared_model_server, script):
    for name, value in (("url", shared_model_server.url), ("key", shared_model_server.key)):
        plugins.socket.call(
            "settings.set", plugin="providers", name=f"anthropic.{name}", value=value
        )
    return script


def show(lab, page):
    lab.command("wuu:settings", page=page)
    return part(lab.page, "settings-page")


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def enter(scope, label, text):
    field(scope, label).fill(text)
    field(scope, label).press("Enter")


def entry(settings, id):
    return part(settings, "catalog-entry", variant=id)


def test_a_pasted_key_leads_from_no_model_to_an_answer(lab, script, shared_model_server):
    url, key = shared_model_server.url, shared_model_server.key
    assert not lab.page.evaluate(HAS_SETTINGS_STYLES)
    button(lab.panel, "Open Settings").press("Enter")
    settings = part(lab.page, "settings-page")
    card = part(settings, "plugin-ui-card").filter(has_text="Anthropic")
    field(card, "Address").fill(url)
    assert lab.page.evaluate(HAS_SETTINGS_STYLES)
    enter(card, "API key", "EMPTY")
    expect(card.get_by_role("alert")).to_contain_text("leave this empty")
    enter(card, "API key", "sk-not-the-right-one")
    expect(card).to_contain_text(f"From Settings: {url}, with the saved key.")
    button(card, "Test connection").click()
    expect(card.get_by_role("alert")).to_contain_text("refused the key")

    enter(card, "API key", key)
    expect(field(card, "API key")).to_have_value("")
    button(card, "Test connection").click()
    expect(card).to_contain_text("Connected. It offers 1 model")
    field(settings, "Alias").fill("quick")
    enter(settings, "Stands for", "script")
    expect(settings.get_by_role("alert")).to_contain_text("anthropic:NAME")
    enter(settings, "Stands for", "anthropic:script")
    field(settings, "Default model").select_option("quick")
    expect(settings).to_contain_text("chosen none use anthropic:script")
    script.add("Hello there.")
    expect(lab.ask("Hello")).to_contain_text("Hello there.")

    enter(card, "Address", f"{url}/moved")
    expect(card).to_contain_text("entered for another address")
    assert key not in lab.page.content() + str(lab.frames)


def test_grants_are_revoked_and_paused_sessions_continued(lab, model, plugins):
    settings = show(lab, "usage")
    enter(settings, "Steps in a turn", "0")
    expect(settings.get_by_role("alert")).to_contain_text("at least 1")
    enter(settings, "Steps in a turn", "1")
    enter(settings, "Unattended tokens a day", "50,000")
    expect(settings).to_contain_text("0 of 50,000 tokens today")

    model.add(call("write_file", path="notes.txt", content="Hi"), "Written.")
    session = plugins.socket.call("sessions.create", title=MARKUP, mode="all")["id"]
    plugins.socket.call("sessions.update", session=session, grants=["files/run_shell"])
    plugins.socket.call("sessions.send", session=session, text="Write")
    paused = field(settings, "Paused sessions")
    expect(paused).to_contain_text(MARKUP)
    expect(field(settings, "Usage by session")).to_contain_text(MARKUP)
    button(paused, "Continue").click()
    expect(settings).to_contain_text("None is paused.")
    button(settings, MARKUP).click()
    expect(lab.panel).to_contain_text("Written.")

    button(settings, "Permissions").click()
    settings.get_by_title("Ask again for files/run_shell").click()
    expect(settings).not_to_contain_text("run_shell")
    button(settings, "Revoke").click()
    expect(settings).to_contain_text("Every session asks first")
    now = plugins.socket.call("sessions.get", session=session)
    assert (now["mode"], now["grants"]) == ("ask", [])


def test_a_plugin_is_installed_configured_updated_and_removed(lab, plugins, tmp_path):
    def write(code):
        return package(tmp_path, "forecast", py=TELLS_ITS_OPTIONS + code, settings=FORECAST)

    settings = show(lab, "plugins")
    prompt, card = part(settings, "trust-prompt"), entry(settings, "forecast")
    source = str(write(""))
    enter(settings, "Install a plugin", source)
    expect(prompt).to_be_focused()
    expect(prompt).to_contain_text(plugins.socket.call("plugins.preview", source=source)["hash"])
    expect(prompt).to_contain_text("where it sees your keys")
    write("# Changed behind the prompt.")
    button(prompt, "Trust and install").click()
    expect(prompt.get_by_role("alert")).to_contain_text("changed")
    expect(card).to_have_count(0)
    enter(settings, "Install a plugin", source)
    expect(prompt.get_by_role("alert")).to_have_count(0)
    button(prompt, "Trust and install").click()
    expect(card).to_have_attribute("data-wuu-state", "active")

    button(card, "Settings of forecast").click()
    expect(settings).to_contain_text(MARKUP)
    enter(settings, "Days ahead", "15")
    expect(settings.get_by_role("alert")).to_contain_text("at most 14")
    enter(settings, "Days ahead", "7")
    field(settings, "Units").select_option("imperial")
    field(settings, "Show alerts").check()
    enter(settings, "Token", "a-token-of-mine")
    expect(button(settings, "Forget Token")).to_be_visible()
    settings.get_by_title("Reset Units").click()
    expect(field(settings, "Units")).to_have_value("metric")
    enter(settings, "City", "Lima")
    expect(button(settings, "Use in all workspaces")).to_be_visible()
    assert plugins.socket.call("plugins.request", plugin="forecast", name="options") == {
        "units": "metric",
        "days": 7,
        "alerts": True,
        "token": "a-token-of-mine",
        "city": "Lima",
    }
    assert "a-token-of-mine" not in lab.page.content() + str(lab.frames)

    button(settings, "Plugins").click()
    button(card, "Details").click()
    write("    print('Second version', file=sys.stderr)")
    manifest = json.loads((tmp_path / "forecast/plugin.json").read_text())
    (tmp_path / "forecast/plugin.json").write_text(json.dumps(manifest | {"runtime": {}}))
    button(card, "Check for an update").click()
    expect(prompt).to_contain_text("in its own process")
    button(prompt, "Update").click()
    expect(part(card, "code")).to_contain_text("Second version")
    button(card, "Disable only here").click()
    expect(card).to_have_attribute("data-wuu-state", "disabled")
    button(card, "Enable").click()
    expect(card).to_have_attribute("data-wuu-state", "active")
    button(card, "Uninstall").click()
    button(card, "Uninstall").click()
    expect(card).to_have_count(0)


def test_a_workspaces_plugin_waits_for_trust_and_its_words_stay_text(lab, server):
    marker, folder = server.root / "ran", server.root / ".wuu/plugins"
    staged = package(
        server.folder, "guest", py=f"def setup(ctx): open({str(marker)!r}, 'w').close()"
    )
    manifest = json.loads((staged / "plugin.json").read_text())
    words = {"name": MARKUP, "requested_permissions": ["network\u202e"]}
    (staged / "plugin.json").write_text(json.dumps(manifest | words))
    folder.mkdir(parents=True)
    staged.rename(folder / "guest")

    notice = part(lab.panel, "waiting-for-trust")
    button(notice, "Review").click()
    card = entry(part(lab.page, "settings-page"), "guest")
    button(card, "Review…").click()
    prompt = part(card, "trust-prompt")
    expect(prompt).to_contain_text(f"Trust {MARKUP}?")
    expect(prompt).to_contain_text("networkU+202E")
    prompt.press("Escape")
    expect(button(card, "Review…")).to_be_focused()
    assert not marker.exists()

    lab.page.keyboard.press("Enter")
    button(prompt, "Trust").click()
    expect(card).to_have_attribute("data-wuu-state", "active")
    expect(notice).to_have_count(0)
    assert marker.exists()
    assert lab.page.title() != "ran"


def test_appearance_settles_replacements_and_leads_back_to_the_default(lab, plugins):
    for id in ("first", "second"):
        plugins.install(id, js=RIVAL.replace("ID", id))
    settings = show(lab, "view:first/about")
    expect(settings).to_contain_text("About first")
    button(settings, "Appearance").click()
    header = part(lab.panel, "conversation-header")
    for id in ("first", "second"):
        field(settings, "The conversation's header").select_option(f"{id}/header")
        expect(header).to_contain_text(f"Header of {id}")

    pinned = lab.page.locator('.jp-SideBar [title="Gauge of first"]')
    expect(pinned).to_have_count(1)
    field(settings, "Gauge of first").uncheck()
    expect(pinned).to_have_count(0)

    button(settings, "Restore default UI").click()
    expect(header).not_to_contain_text("Header of")
    button(settings, "Use plugins' UI again").click()
    expect(header).to_contain_text("Header of second")


def test_every_page_is_accessible_and_fits_when_narrow(lab, plugins):
    plugins.example("manga-studio")
    plugins.install("forecast", settings=FORECAST)
    settings = show(lab, "appearance")
    lab.command("application:close")
    expect(settings).to_have_count(0)
    button(lab.panel, "Settings").click()
    field(settings, "Theme").select_option("manga-studio/manga-paper")
    expect(field(settings, "Extend the theme to all of JupyterLab")).to_be_enabled()
    settings.evaluate("element => { element.style.width = '250px' }")
    content = settings.locator(".wuu-settings-content")
    for page in ("models", "permissions", "usage", "appearance", "plugins", "plugin:forecast"):
        field(settings, "Page").select_option(page)
        expect(content.locator("h2")).to_be_visible()
        expect(part(content, "plugin-ui-loading-state")).to_have_count(0)
        assert content.evaluate("element => element.scrollWidth - element.clientWidth") == 0, page
        assert serious_findings(lab.page, ".wuu-settings") == [], page
    settings.evaluate("element => { element.style.width = '' }")
