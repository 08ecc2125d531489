"""What a person can do in the panel, and what text from a model cannot."""

import socket
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Lab, button, part
from tests.support.kernel import Socket
from wuu_kernel.errors import ProviderError
from wuu_kernel.testing import Gate, call


@pytest.fixture
def panel(lab):
    return lab.visit().open_panel()


def test_hostile_text_stays_text_and_fetches_nothing_without_a_click(lab, panel, script):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        hostile = (
            f'<img src="{url}/a" onerror="window.hacked=1"> <style>@import "{url}/b";</style>\n\n'
            f"![chart]({url}/c) [run](javascript:window.hacked=1) [local](/api/shutdown)\n\n"
            rf"$\style{{cursor:url({url}/d),auto}}{{x}}$ costs $5 and $10, and $e^x$"
        )
        midway = Gate()
        script.add([hostile, midway, "\n\n```python\nimport os\n```"])
        lab.send("Say something hostile")
        message = part(panel, "message", variant="agent")
        expect(message.locator("mjx-container")).to_have_count(1)
        expect(message.locator("img, style, a:not([href^=http])")).to_have_count(0)
        midway.open()
        expect(message.locator('[data-wuu-syntax="keyword"]')).to_have_text("import")
        expect(message).to_contain_text("<img src=")
        expect(message).to_contain_text("costs $5 and $10")
        expect(message.locator("img, style, a:not([href^=http])")).to_have_count(0)
        assert lab.page.evaluate("window.hacked") is None
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()

        message.get_by_role("button", name="Load image").click()
        listener.settimeout(30)
        with listener.accept()[0] as request:
            assert request.recv(100).startswith(b"GET /c ")


def test_an_approval_shows_hidden_characters_and_a_denial_gives_its_reason(lab, panel, script):
    script.add(call("run_python", code="x = 1  # \u202e\u200b"), "Understood.")
    lab.send("Run it")
    approval = part(panel, "approval")
    expect(approval.locator("mark")).to_have_text(["U+202E", "U+200B"])
    button(approval, "Deny").click()
    lab.page.keyboard.type("That looks odd")
    lab.page.keyboard.press("Enter")
    expect(part(panel, "turn", state="completed")).to_contain_text("Denied")
    assert "That looks odd" in repr(script.requests[1].messages)


def test_inputs_queue_steer_and_come_back_from_history(lab, panel, script):
    midway = Gate()
    script.add(["Working", midway, "."], "Steered.")
    lab.send("First")
    expect(part(panel, "message", state="streaming")).to_have_text("Working")
    lab.send("Never mind")
    button(panel, "Cancel this message").click()
    expect(part(panel, "turn", state="discarded")).to_contain_text("Never mind")
    lab.composer.fill("Use euros")
    button(panel, "Steer").click()
    expect(part(panel, "queue").locator('[data-wuu-state="queued"]')).to_contain_text("Use euros")
    expect(part(panel, "message", state="streaming")).to_have_text("Working")
    midway.open()
    messages = part(part(panel, "turn", state="completed"), "message")
    expect(messages).to_have_text(["First", "Working.", "Use euros", "Steered."])
    lab.composer.press("ArrowUp")
    expect(lab.composer).to_have_value("Use euros")
    lab.composer.press("ArrowUp")
    expect(lab.composer).to_have_value("Never mind")


def test_stop_ends_the_wait_for_a_retry(lab, panel, script):
    script.add(ProviderError("Overloaded", "transient", retry_after=50))
    lab.send("Try hard")
    expect(part(panel, "retry")).to_contain_text("Trying again in")
    button(panel, "Stop").click()
    expect(part(panel, "turn", state="interrupted")).to_be_visible()
    expect(part(panel, "retry")).to_have_count(0)
    assert len(script.requests) == 1


def test_sessions_are_forked_renamed_found_exported_archived_and_deleted(lab, panel, script):
    script.add("Quokkas are small.", "They live on islands.")
    first = lab.ask("About quokkas")
    lab.ask("Where?")
    button(first, "Fork from this turn").click()
    expect(part(panel, "message")).to_have_text(["About quokkas", "Quokkas are small."])

    more = button(panel, "More actions")
    lab.choose(more, "Rename")
    lab.page.locator(".jp-Dialog input").fill("Marsupials")
    lab.page.keyboard.press("Enter")
    expect(panel.locator("h2")).to_have_text("Marsupials")
    with lab.page.expect_download() as download:
        lab.choose(more, "Export as Markdown")
    assert "Quokkas are small." in Path(download.value.path()).read_text()

    button(panel, "Sessions").click()
    rows = part(panel, "session")
    panel.get_by_label("Search sessions").fill("islands")
    expect(rows).to_contain_text(["islands"])
    panel.get_by_label("Search sessions").fill("")
    lab.choose(button(panel, "Actions for Marsupials"), "Archive")
    expect(rows.filter(has_text="Marsupials")).to_have_count(0)
    button(panel, "Archived").click()
    lab.choose(button(panel, "Actions for Marsupials"), "Delete")
    button(lab.page.locator(".jp-Dialog"), "Delete").click()
    expect(panel.get_by_text("Nothing is archived")).to_be_visible()


def test_the_chosen_model_and_mode_apply_and_an_edit_can_be_undone(lab, panel, script):
    script.add(call("write_file", path="notes.txt", content="hello\n"), "Written.")
    lab.choose(part(panel, "permission-mode-picker"), "Edit freely")
    lab.choose(part(panel, "model-picker"), "Other model")
    lab.page.locator(".jp-Dialog input").fill("anthropic:my-own")
    lab.page.keyboard.press("Enter")
    expect(part(panel, "model-picker")).to_have_text("my-own")
    turn = lab.ask("Write a note")
    assert script.requests[0].model == "my-own"
    expect(turn.locator('[data-wuu-syntax="added"]').last).to_contain_text("+hello")
    assert (lab.server.root / "notes.txt").exists()
    button(turn, "Undo").click()
    expect(turn).to_contain_text("Variables were not rolled back")
    assert not (lab.server.root / "notes.txt").exists()


def test_a_send_whose_answer_is_lost_happens_once(lab, script):
    cut = []

    def relay(client):
        server = client.connect_to_server()

        def to_client(message):
            if not cut and '"result"' in message and '"request_id"' in message:
                cut.append(message)
                client.close()
            else:
                client.send(message)

        server.on_message(to_client)

    script.add("Once.")
    lab.page.route_web_socket("**/wuu/ws*", relay)
    panel = lab.visit().open_panel()
    lab.ask("Only once")
    expect(part(panel, "queue")).to_be_hidden()
    expect(part(panel, "message")).to_have_text(["Only once", "Once."])
    assert (len(cut), len(script.requests)) == (1, 1)


def test_a_long_session_opens_by_page_in_a_tab_that_survives_a_reload(lab, panel, script):
    script.otherwise = "Noted."
    for number in range(17):
        lab.send(f"Message {number}")
    expect(part(panel, "turn", state="completed")).to_have_count(17)
    with lab.layout_saved("wuu-tab-"):
        lab.choose(button(panel, "More actions"), "Open in a Tab")
    lab.reload()
    tab = lab.page.locator('.wuu[id^="wuu-tab-"]')
    expect(part(tab, "turn")).to_have_count(15)
    button(tab, "Load earlier turns").click()
    expect(part(tab, "message", variant="user")).to_have_text([f"Message {n}" for n in range(17)])


def test_with_no_model_it_says_what_to_set_and_keeps_the_text(page, start_jupyter):
    with start_jupyter(lab=True, env={"ANTHROPIC_API_KEY": "", "ANTHROPIC_BASE_URL": ""}) as server:
        lab = Lab(page, server).visit()
        expect(part(lab.open_panel(), "setup")).to_contain_text("ANTHROPIC_API_KEY")
        lab.send("Anyone there?")
        expect(lab.panel.get_by_role("alert")).to_contain_text("ANTHROPIC_API_KEY")
        expect(lab.composer).to_have_value("Anyone there?")
    expect(part(lab.panel, "disconnected")).to_be_visible()


def test_a_childs_approval_surfaces_in_its_parent_and_cut_output_is_read_whole(lab, script):
    lines = "\n".join(f"line {number}" for number in range(5000))
    (lab.server.root / "long.txt").write_text(lines)
    script.add(call("run_shell", command="cat long.txt"), "Read.")
    with closing(Socket(lab.server)) as client:
        parent = client.call("sessions.create")["id"]
        child = client.call("sessions.create", parent=parent, title="Reader")["id"]
        panel = lab.visit().open_panel(session=parent)
        client.call("sessions.send", session=child, text="Read it")
        expect(part(panel, "approval")).to_contain_text("for “Reader”")
        button(panel, "Allow for this session").click()
        expect(part(panel, "approval")).to_have_count(0)
        expect(part(panel, "permission-mode-picker")).to_have_text("Ask +1")

    result = part(lab.open_panel(session=child), "tool-activity", state="ok")
    expect(result).to_contain_text("line 0")
    expect(result).not_to_contain_text("line 2500")
    result.get_by_role("button", name="Show all").click()
    expect(result).to_contain_text("line 2500")
