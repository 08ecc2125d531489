"""A plugin's module in the page: what it can reach, and how it comes, swaps and goes."""

from playwright.sync_api import expect

from tests.browser.lab import button, part
from tests.support.server import eventually
from tests.ui.packages import package
from wuu_kernel.testing import Gate

RUNTIME = """
def setup(ctx):
    @ctx.on_request
    def version() -> int:
        return {}
"""
ASKING = """
    const heard = api.signal("nothing");
    const ask = async () => { heard.value = await api.request("version") };
    api.registerSlot({ id: "ask", target: "conversation.header", render: () => html`
        <${ui.Button} onClick=${ask}>Query<//>
        <p class="told">UI NUMBER heard ${heard.value}</p>` });
"""


def version(number, then=""):
    return {"js": ASKING.replace("NUMBER", str(number)) + then, "py": RUNTIME.format(number)}


def assert_tells(lab, text):
    expect(lab.panel.locator(".told")).to_contain_text(text.partition("heard")[0])
    button(lab.panel, "Query").click()
    expect(lab.panel.locator(".told")).to_have_text(text)


def test_ui_and_runtime_swap_together_with_no_reload(lab, plugins):
    lab.composer.fill("A draft")
    plugins.install("app", **version(1))
    assert_tells(lab, "UI 1 heard 1")
    plugins.install("app", **version(2, 'await api.request("version");'))
    assert_tells(lab, "UI 2 heard 2")
    expect(lab.composer).to_have_value("A draft")


def test_an_upgrade_that_fails_in_either_half_leaves_both_old_halves(lab, plugins):
    plugins.install("app", **version(1))
    assert_tells(lab, "UI 1 heard 1")
    misplaced = 'api.registerSlot({ id: "b", target: "nowhere", render: () => null });'
    broken = {
        "SyntaxError": version(2, "}{)"),
        "must export a function named activate": version(2) | {"files": {"ui.js": ""}},
        'There is no target "nowhere"': version(2, misplaced),
        "ZeroDivisionError": version(2) | {"py": "1 / 0"},
    }
    for reason, parts in broken.items():
        assert reason in plugins.try_install("app", **parts)["error"]["message"]
    lab.reload()
    lab.open_panel()
    assert_tells(lab, "UI 1 heard 1")


def test_a_ui_that_fails_after_its_runtime_has_swapped_leaves_the_old_ui(lab, plugins):
    plugins.install("app", **version(1))
    assert_tells(lab, "UI 1 heard 1")
    plugins.install("app", **version(2, 'await api.request("version"); throw Error("Late");'))
    eventually(lambda: "keep the earlier one. Error: Late" in plugins.diagnostics("app"))
    assert_tells(lab, "UI 1 heard 2")


def test_disabling_a_plugin_leaves_no_node_style_command_or_listener(lab, script, plugins):
    js = """
        window.heard = [];
        window.late = () => api.request("version");
        api.on("session.changed", () => heard.push("session"));
        addEventListener("ping", () => heard.push("ping"), { signal: api.closed });
        api.registerStyle(".left-behind { color: red }");
        api.registerCommand({ id: "act", title: "Act", run() {} });
        api.registerStatusItem({ id: "item", title: "left-behind" });
        api.registerViewType({ id: "page", title: "left-behind", area: "navigation",
            render: () => "left-behind" });
        api.registerSlot({ id: "slot", target: "composer.above", render: () => "left-behind" });
        api.openView("page");
        return () => { heard.length = 0; heard.push("closed") };
    """
    commands = "jupyterapp.commands.listCommands().filter((id) => id.includes('feature'))"
    script.add("One.", "Two.")
    plugins.install("feature", js=js, py=RUNTIME.format(1))
    expect(part(lab.panel, "slot")).to_have_text("left-behind")
    expect(part(lab.page, "workspace-page")).to_have_text("left-behind")
    assert lab.page.evaluate(commands)
    lab.ask("First")
    lab.page.wait_for_function("heard.includes('session')")

    plugins.disable("feature")
    lab.page.wait_for_function("!document.documentElement.outerHTML.includes('left-behind')")
    lab.ask("Second")
    lab.page.evaluate("dispatchEvent(new Event('ping'))")
    assert lab.page.evaluate("heard") == ["closed"]
    assert lab.page.evaluate(commands) == []
    assert "replaced or disabled" in lab.page.evaluate("late().catch(String)")


def test_a_ui_hears_events_follows_settings_and_calls_only_its_services(lab, script, plugins):
    js = """
        const lines = api.signal([]);
        const say = (line) => { lines.value = [...lines.value, line] };
        api.on("session.event", () => { throw Error("Deaf") });
        api.on("session.event", ({ body }) => body.type === "turn.ended" && say("ended"));
        api.on("developer-loop/*", (count, name) => say(`${name} ${count}`));
        await api.call("storage", "put", { key: "a", value: "kept" });
        say((await api.call("storage", "get", { key: "a" })).value);
        say(await api.call("sessions", "list").catch(() => "refused"));
        api.registerSlot({ id: "log", target: "conversation.header",
            render: () => html`<p class="log">${api.settings.word}: ${lines.value.join(", ")}</p>`,
        });
    """
    word = {"word": {"type": "string", "default": "Log"}}
    plugins.install("listener", js=js, services={"storage": 1}, settings=word)
    plugins.example("developer-loop")
    held = Gate()
    script.add(["Hi", held, "."])
    panel = lab.panel
    expect(panel.locator(".log")).to_have_text("Log: kept, refused")
    lab.send("Hello")
    expect(part(panel, "message", state="streaming")).to_be_visible()
    held.open()
    expect(panel.locator(".log")).to_contain_text("ended")
    plugins.socket.call("plugins.request", plugin="developer-loop", name="count_run")
    plugins.socket.call("settings.set", plugin="listener", name="word", value="News")
    expect(panel.locator(".log")).to_have_text(
        "News: kept, refused, ended, developer-loop/counted 1"
    )
    expect(part(panel, "composer-toolbar")).to_contain_text("Runs: 1")
    assert "A listener for session.event failed. Error: Deaf" in plugins.diagnostics("listener")


def test_a_locale_can_come_from_another_plugin(lab, plugins):
    slot = """api.registerLocale({ locale: "en", messages: { "Hi {name}": "Hello {name}" } });
        api.registerSlot({ id: "hi", target: "conversation.header",
            render: () => api.t("Hi {name}", { name: "Ada" }) });"""
    pack = """for (const [locale, text] of [["en-GB", "Good day, {name}"], ["de", "Hallo"]])
        api.registerLocale({ plugin: "greeter", locale, messages: { "Hi {name}": text } });"""
    plugins.install("greeter", js=slot)
    panel = lab.panel
    expect(part(panel, "slot")).to_have_text("Hello Ada")
    lab.page.evaluate("document.documentElement.lang = 'en_GB'")
    plugins.install("pack", js=pack)
    expect(part(panel, "slot")).to_have_text("Good day, Ada")


def test_a_session_gets_the_plugins_of_its_own_workspace(lab, script, plugins):
    folder = lab.server.root / "project/.wuu/plugins"
    folder.mkdir(parents=True)
    js = 'api.registerSlot({ id: "a", target: "conversation.header", render: () => "Local" });'
    package(folder, "local", js=js)
    offer = plugins.socket.call("plugins.review", plugin="local", path="project")
    plugins.socket.call("plugins.trust", plugin="local", hash=offer["hash"], path="project")
    inside, outside = (plugins.socket.call("sessions.create", path=p) for p in ("project", ""))

    panel = lab.open_panel(session=inside["id"])
    expect(part(panel, "slot")).to_have_text("Local")
    lab.open_panel(session=outside["id"])
    expect(part(panel, "slot")).to_have_count(0)
