"""The agent beside a person, in Chromium with a real kernel."""

import json

import pytest
from playwright.sync_api import expect

import wuu_jupyter as wuu
from tests.browser.conftest import browser, page  # noqa: F401
from tests.browser.lab import button, part
from tests.jupyter.conftest import embedded, env  # noqa: F401
from tests.notebook.rig import PLOT, Agent, cells, drop_ids, held_until, printed, sources, write
from tests.notebook.tab import Tab
from tests.support.server import eventually
from wuu_kernel.testing import Gate, call

READ = call("read_notebook")
TAB_TIMEOUT = 4


def run(source, **options):
    return call("insert_cell", source=source, run=True, **options)


@pytest.fixture(scope="module")
def server(start_jupyter, shared_model_server):
    keys = shared_model_server.environment("openai") | shared_model_server.environment("anthropic")
    options = {
        "base_url": "/user/name/",
        "argv": [f"--WuuApp.tab_timeout={TAB_TIMEOUT}"],
        "env": keys,
    }
    with start_jupyter(lab=True, **options) as server:
        yield server


@pytest.fixture
def path(server, request):
    yield write(server.root / f"é {request.node.name[5:45]}.ipynb", load="x = 1", show="print(x)")
    for session in server.api("GET", "api/sessions"):
        server.api("DELETE", f"api/sessions/{session['id']}")


@pytest.fixture
def tab(page, server, path):  # noqa: F811
    return Tab(page, server).visit().open(path)


def another(tab, path):
    return Tab(tab.page.context.new_page(), tab.server).visit().open(path)


def test_typing_in_a_cell_while_the_agent_edits_it(tab, agent, path):
    typed, retry = Gate(), Gate()
    agent.start(
        READ,
        [typed, call("edit_cell", cell="load", source="x = 2")],
        call("edit_cell", cell="load", old="x = 1", source="import math\nx = 2"),
        run("print('above')", after="top"),
        call("move_cell", cell="show", after="top"),
        call("delete_cell", cell="load"),
        [retry, READ],
    )
    typed.wait_until_reached()
    tab.type(0, "  # mi")
    typed.open()
    retry.wait_until_reached()
    tab.page.keyboard.type("ne")
    retry.open()

    _, refused, edited, _, _, kept, read = agent.finish()
    assert refused.text.endswith("It is now:\nx = 1  # mi")
    assert edited.ok
    assert "cursor in that cell" in kept.text
    assert read.text.endswith("x = 2  # mine")
    tab.shows(["print(x)", "print('above')", "import math\nx = 2  # mine"])
    expect(tab.output(1)).to_have_text("above")
    assert sources(path)[2] == "import math\nx = 2  # mi"
    tab.save()


def test_no_keystroke_is_lost_among_the_agents_changes(tab, agent, path):
    tab.type(0, " #")
    agent.start(*(run(f"{n}", after="top") for n in range(6)))
    keys = ""
    while agent.socket.call("sessions.turn", turn=agent.turn)["state"] in ("queued", "running"):
        keys += "abc"
        tab.page.keyboard.type("abc")
        if len(keys) % 30 == 0:
            tab.page.keyboard.press("Control+s")
    assert all(result.ok for result in agent.finish())
    tab.save()
    assert sources(path) == [*"543210", f"x = 1 #{keys}", "print(x)"]


def test_reordering_and_renaming_in_mid_turn(tab, agent, path, tmp_path):
    agent.start(
        READ, run(held_until(tmp_path / "go")), call("edit_cell", cell="load", source="x = 2")
    )
    expect(tab.output(2)).to_have_text("before")
    expect(tab.cell(2).locator(".jp-InputPrompt")).to_have_text("[*]:")
    tab.type(2, "")
    tab.command("notebook:move-cell-up")
    tab.command("notebook:move-cell-up")
    tab.shows([held_until(tmp_path / "go"), "x = 1", "print(x)"])
    tab.page.evaluate("jupyterapp.shell.currentWidget.context.rename('renamed.ipynb')")
    (tmp_path / "go").touch()

    assert all(result.ok for result in agent.finish())
    renamed = path.with_name("renamed.ipynb")
    assert sources(renamed)[1:] == ["x = 2", "print(x)"]
    assert printed(cells(renamed)[0]) == "before\nafter\n"
    expect(tab.output(0)).to_have_text("before\nafter")
    expect(tab.cell(0).locator(".jp-InputPrompt")).to_have_text("[1]:")
    assert not path.exists()
    tab.save()


def test_closing_the_tab_during_a_long_cell_and_opening_another(tab, agent, path, tmp_path):
    tab.type(0, "0")
    agent.start(
        run(held_until(tmp_path / "first")), run(held_until(tmp_path / "second")), run("runs")
    )
    expect(tab.output(2)).to_have_text("before")
    tab.page.close()
    (tmp_path / "first").touch()
    eventually(lambda: len(cells(path)) == 4)

    later = another(tab, path)
    expect(later.output(2)).to_have_text("before\nafter")
    expect(later.output(3)).to_have_text("before")
    later.type(1, "  # later")
    (tmp_path / "second").touch()
    assert agent.finish()[-1].text.endswith("[1, 1]")
    later.save()
    assert sources(path)[:2] == ["x = 10", "print(x)  # later"]
    assert [printed(cell) for cell in cells(path)[2:]] == ["before\nafter\n"] * 2 + [""]


def test_two_tabs_get_one_copy_and_keep_their_typing(tab, agent, path):
    second = another(tab, path)
    tab.type(0, "0")
    second.type(1, "  # two")
    read, ran = agent.do(READ, run("runs = globals().get('runs', 0) + 1\nprint(runs)"))
    assert "# two" in read.text
    assert ran.text.endswith("\n1")
    for each in (tab, second):
        expect(each.output(2)).to_have_text("1")
    tab.save()
    assert sources(path)[:2] == ["x = 10", "print(x)  # two"]

    agent.do(READ, call("move_cell", cell=ran.id, after="top"))
    for each in (second, tab):
        each.shows([sources(path)[0], "x = 10", "print(x)  # two"])
    second.save()
    assert len(cells(path)) == 3


def test_a_run_or_a_tag_of_the_user_counts_also_unsaved_in_a_second_tab(tab, agent, path):
    second = another(tab, path)
    agent.do(READ)
    second.type(1, "")
    second.page.keyboard.press("Control+Enter")
    second.wait_for_cells(1)
    assert "NameError" in agent.one(call("read_notebook", cell="show")).text
    fixed = agent.one(call("edit_cell", cell="show", source="print(6 * 7)", run=True))
    assert fixed.text == "Edited cell show.\n\n42"
    expect(second.output(1)).to_have_text("42")
    expect(second.cell(1).locator(".jp-InputPrompt")).to_have_text("[2]:")

    second.tag(0, "protected")
    tab.type(1, "  # later")
    assert "protected" in agent.one(call("edit_cell", cell="load", source="x = 2")).text


def test_a_text_editor_follows_the_agent_unless_it_has_unsaved_edits(page, server, script):  # noqa: F811
    (file := server.root / "tools.py").write_bytes(b"a = 1\r\nb = 1")
    tab, editor = Tab(page, server).visit(), page.locator(".jp-FileEditor .cm-content")
    tab.command("docmanager:open", path=file.name)
    expect(editor).to_contain_text("b = 1")
    script.add(call("edit_file", path=file.name, old="b = 1", new="b = 2"), "Done.")
    panel = tab.open_panel()
    tab.send("Go")
    button(panel, "Allow once").click()
    expect(editor).to_contain_text("b = 2")
    button(panel, "Undo").click()
    expect(editor).to_contain_text("b = 1")

    editor.press("Control+End")
    editor.press("0")
    tab.save()
    assert file.read_bytes() == b"a = 1\r\nb = 10"
    editor.press("0")
    script.add(call("edit_file", path=file.name, old="a = 1", new="a = 2"), "Done.")
    tab.send("Again")
    button(panel, "Allow once").click()
    expect(part(panel, "turn", state="completed")).to_have_count(2)
    tab.command("docmanager:open", path=file.name)
    page.keyboard.press("Control+s")
    expect(page.locator(".jp-Dialog")).to_contain_text("File Changed")
    expect(editor).to_contain_text("b = 100")


def test_a_tab_that_sleeps_is_passed_over_and_loses_nothing(tab, agent, path, tmp_path):
    agent.start(
        READ,
        run(held_until(tmp_path / "go")),
        call("edit_cell", cell="load", source="x = 2"),
        call("insert_cell", source="last"),
    )
    expect(tab.output(2)).to_have_text("before")
    tab.type(0, "  # unsaved")
    wake = tab.freeze()
    (tmp_path / "go").touch()
    assert all(result.ok for result in agent.finish())
    assert sources(path)[0] == "x = 2"
    wake()

    both = ["x = 1  # unsaved", "x = 2", *sources(path)[1:]]
    tab.shows(both)
    expect(tab.output(3)).to_have_text("before\nafter")
    expect(tab.cell(3).locator(".jp-InputPrompt")).to_have_text("[1]:")
    tab.save()
    assert sources(path) == both


def test_approving_and_undoing_from_the_panel(tab, script, path):
    script.add(READ, call("edit_cell", cell="show", source="print(6 * 7)", run=True))
    script.add(call("insert_cell", source="theirs"), call("delete_cell", cell="load"), "Done.")
    panel = tab.open_panel()
    tab.send("Tidy up")
    for diff in ("+print(6 * 7)", "+theirs", "-x = 1"):
        approval = part(panel, "approval").filter(has_text=diff)
        expect(approval).to_be_visible()
        button(approval, "Allow once").click()
        tab.composer.focus()
    expect(part(panel, "turn", state="completed")).to_be_visible()
    expect(tab.composer).to_be_focused()
    expect(tab.output(0)).to_have_text("42")

    tab.type(1, " now")
    button(panel, "Undo").click()
    expect(panel).to_contain_text("Variables were not rolled back")
    tab.shows(["x = 1", "print(x)", "theirs now"])
    expect(tab.output(1)).to_have_count(0)
    eventually(lambda: sources(path) == ["x = 1", "print(x)", "theirs now"])


def test_a_plot_arrives_as_an_image_in_each_dialect(tab, server, script, path, shared_model_server):
    blocks = {"anthropic": '"image"', "openai": '"input_image"', "openai-chat": '"image_url"'}
    for at, (dialect, block) in enumerate(blocks.items(), start=2):
        Agent(server, script, path, model=f"{dialect}:script").one(run(PLOT))
        body = json.dumps(shared_model_server.bodies[-1])
        assert body.count(f'"type": {block}') == body.count("iVBORw0KGgo") == 1
        expect(tab.output(at).locator("img")).to_be_attached()


def test_a_blocked_cell_is_worked_beside_and_never_run_again(page, server, script, path):  # noqa: F811
    ask = "import wuu_jupyter as wuu\nx = 6\nturn = wuu.session(approve='all').send('Go')"
    drop_ids(write(path, ask=ask))

    def rerun(request):
        listed = request.messages[-1].results[0].content[0].text
        return call("run_cell", cell=listed.splitlines()[1].split()[1])

    script.add(READ, rerun, run("print(x * 7)"), "Done.")
    tab = Tab(page, server).visit().open(path)
    tab.run_all()
    expect(part(tab.notebook, "turn", state="completed")).to_be_visible()
    expect(tab.output(1)).to_have_text("42")
    assert "running or queued" in script.requests[2].messages[-1].results[0].content[0].text
    assert [("id" in cell, printed(cell)) for cell in cells(path)] == [(False, ""), (False, "42\n")]


def test_a_change_on_disk_is_merged_before_the_agent_saves(tab, agent, path):
    tab.type(0, "0")
    write(path, top="import os", load="x = 1", show="print(x, x)")
    agent.one(call("insert_cell", source="last"))
    assert sources(path) == ["import os", "x = 10", "print(x, x)", "last"]
    expect(tab.page.locator(".jp-Dialog")).to_have_count(0)

    write(path, other="checked out")
    tab.page.evaluate("jupyterapp.shell.currentWidget.context.revert()")
    agent.one(call("insert_cell", source="again"))
    assert sources(path) == ["checked out", "again"]


def test_a_notebook_without_ids_keeps_its_names_from_tab_to_file(page, server, script, path):  # noqa: F811
    drop_ids(write(path, a="df.head()", b="x = 1", c="df.head()"))
    agent, tab = Agent(server, script, path), Tab(page, server).visit()
    first, middle, last = agent.listed()
    tab.open(path).type(1, "0")
    second = another(tab, path)
    added = agent.one(call("insert_cell", source="df.head()", after=first)).id
    second.shows(["df.head()", "df.head()", "x = 10", "df.head()"])
    tab.page.close()
    assert agent.listed() == [first, added, middle, last]
    agent.one(call("edit_cell", cell=last, source="df.tail()"))
    second.page.close()
    agent.undo()
    assert agent.listed() == [first, added, middle, last]
    assert sources(path) == ["df.head()", "df.head()", "x = 10", "df.head()"]


def test_the_users_own_run_of_the_same_cell_has_the_last_word(tab, agent, path, tmp_path):
    bar = "from IPython.display import clear_output\nprint('old')\nclear_output()\n"
    agent.start(run(f"{bar}print('0%\\r99%')\n{held_until(tmp_path / 'go')}\nlen(runs)"))
    expect(tab.output(2)).to_have_text("99%\nbefore")
    tab.type(2, "")
    tab.page.keyboard.press("Control+Enter")
    expect(tab.output(2)).to_have_count(0)
    (tmp_path / "go").touch()
    assert "The user has started the cell again" in agent.finish()[0].text
    expect(tab.output(2)).to_have_text(["99%\nbefore\nafter", "2"])


@pytest.mark.usefixtures("embedded")
def test_an_embedded_host_leaves_alone_a_tab_that_has_no_kernel(tab, script, path, monkeypatch):
    tab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    assert tab.server.api("GET", "api/sessions") == []
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", tab.server.env["JUPYTER_RUNTIME_DIR"])
    script.add(call("insert_cell", source="2"), "Done.")
    (refused,) = wuu.session(approve="all", notebook=path).send("Go").tool_calls
    assert "is open in the Jupyter server" in refused.output
    assert len(cells(path)) == 2


def test_a_slow_save_does_not_replace_what_the_agent_writes_meanwhile(tab, agent, path):
    held = []

    def hold_the_first_save(route):
        if route.request.method == "PUT" and not held:
            held.append(route)
        else:
            route.continue_()

    tab.page.route("**/api/contents/**", hold_the_first_save)
    tab.type(0, "0")
    with tab.page.expect_request(lambda sent: sent.method == "PUT" and "/contents/" in sent.url):
        tab.page.keyboard.press("Control+s")
    agent.start(call("insert_cell", source="last"))
    tab.page.wait_for_timeout(1000 * (TAB_TIMEOUT + 1))  # The agent gives up on the tab.
    held[0].continue_()
    tab.shows(["x = 10", "print(x)", "last"])
    agent.finish()
    assert sources(path) == ["x = 10", "print(x)", "last"]
