"""Reading, changing and undoing in notebooks that no tab has open."""

import base64
import io
import json
import unicodedata

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image as pillow

from tests.notebook.rig import Agent, cells, drop_ids, sources, write
from wuu_kernel.records.content import text_of
from wuu_kernel.testing import Gate, call

READ = call("read_notebook")


def png(width, height):
    pillow.new("RGB", (width, height), "red").save(data := io.BytesIO(), "PNG")
    return base64.b64encode(data.getvalue()).decode()


def user_edits(path, at, source):
    notebook = json.loads(path.read_bytes())
    notebook["cells"][at]["source"] = source
    path.write_text(json.dumps(notebook))


def test_the_map_is_compact_and_a_cell_brings_its_plots_and_attachments(agent, path):
    outputs = [
        new_output("display_data", {"image/png": png(4000, 1000)}),
        new_output("error", ename="E", evalue="", traceback=["\x1b[31mKeyError\x1b[0m: 'a'"]),
    ]
    note = new_markdown_cell(f"![a](attachment:a.png) ![b](data:image/png;base64,{png(90, 90)})")
    note.attachments = {"a.png": {"image/png": png(8, 8)}}
    write(path, plot=new_code_cell("draw()", outputs=outputs, execution_count=4), note=note)

    listed, plot, shown = agent.do(
        READ, call("read_notebook", cell="plot"), call("read_notebook", cell="note")
    )

    assert listed.text == (
        f"{path.name}: 2 cells, python\n--- plot code [4] error\ndraw()\n"
        "--- note markdown\n![a](attachment:a.png) ![b](data:image/png;base64,…)"
    )
    assert plot.text.endswith("[Image 1]\nKeyError: 'a'")
    assert pillow.open(io.BytesIO(plot.images[0].data)).size == (1568, 392)
    assert len(shown.images) == 1
    first = agent.script.requests[0]
    assert "top to bottom" in first.system
    assert text_of(first.messages[-1].content).count(f"notebook is {path.name}") == 1


def test_thousands_of_cells_are_paged_and_searched(agent, path):
    write(path, **{f"c{n}": f"{'# filler ' * 30}\nvalue_{n} = {n}" for n in range(2000)})
    first, last, found = agent.do(
        READ, call("read_notebook", start=1990), call("read_notebook", find="VALUE_1234 ")
    )
    assert len(first.text) < 13_000
    assert "more cells. Go on with start=" in first.text
    assert last.text.endswith("value_1999 = 1999")
    assert found.text.count("--- ") == 1
    assert "--- c1234 code" in found.text


def test_changes_show_as_diffs_and_undo_restores_every_byte(agent, path):
    shown = new_code_cell("print(x)", outputs=[new_output("stream", text="1\n")], execution_count=2)
    shown.metadata["unknown"] = {"kept": [1.5, None]}
    write(path, load="x = 1\ny = 2", show=shown, last="z = 3")
    before = path.read_bytes()

    results = agent.do(
        READ,
        call("insert_cell", source="# Sales", kind="markdown", after="top"),
        call("edit_cell", cell="load", old="y = 2", source="y = 5"),
        call("move_cell", cell="last", after="top"),
        call("delete_cell", cell="show"),
    )

    assert all(result.ok for result in results), results
    assert sources(path) == ["z = 3", "# Sales", "x = 1\ny = 5"]
    nbformat.validate(nbformat.read(path, 4))
    diffs = [each["preview"]["text"] for each in agent.finished()[1:]]
    assert diffs == ["+# Sales", " x = 1\n-y = 2\n+y = 5", " z = 3", "-print(x)"]
    assert [change["reverted"] for change in agent.undo()] == [True] * 4
    assert path.read_bytes() == before


def test_undo_leaves_what_the_user_has_edited_since(agent, path):
    agent.do(
        READ,
        call("edit_cell", cell="load", source="x = 2"),
        call("edit_cell", cell="show", source="print(-x)"),
        call("insert_cell", source="mine"),
    )
    user_edits(path, 0, "x = 22")
    user_edits(path, 2, "now theirs")
    assert [change["reverted"] for change in agent.undo()] == [False, True, False]
    assert sources(path) == ["x = 22", "print(x)", "now theirs"]


@pytest.mark.parametrize("change", [{"cell_type": "raw"}, {"metadata": {"tags": ["summary"]}}])
def test_undo_leaves_a_new_cell_that_the_user_has_retyped_or_tagged(agent, path, change):
    agent.do(call("insert_cell", source="Notes", kind="markdown"))
    notebook = nbformat.read(path, 4)
    notebook.cells[2].update(change)
    nbformat.write(notebook, path)
    assert [each["reverted"] for each in agent.undo()] == [False]
    assert sources(path)[2] == "Notes"


def test_a_changed_cell_is_refused_until_the_model_has_seen_its_new_text(agent, path):
    typed, edit = Gate(), call("edit_cell", cell="load", source="x = 2")
    agent.start(READ, [typed, edit, call("delete_cell", cell="load")], edit)
    typed.wait_until_reached()
    user_edits(path, 0, "x = 100")
    typed.open()
    _, refused, same_step, accepted = agent.finish()
    assert refused.text.endswith("since you read it, so it was left alone. It is now:\nx = 100")
    assert (refused.ok, same_step.ok, accepted.ok) == (False, False, True)


def test_an_approval_does_not_cover_a_cell_that_changes_while_it_waits(server, script, path):
    agent = Agent(server, script, path, mode="ask")
    agent.start(READ, call("delete_cell", cell="load"), call("run_cell", cell="show"))
    for at, preview in enumerate(["-x = 1", "print(x)"]):
        question = agent.question()
        assert question["preview"]["text"] == preview
        user_edits(path, at, f"theirs_{at}")
        agent.allow(question)
    _, deleted, ran = agent.finish()
    assert deleted.text.endswith("theirs_0")
    assert ran.text.endswith("so it was not run. It is now:\ntheirs_1")
    assert sources(path) == ["theirs_0", "theirs_1"]


@pytest.mark.parametrize("mode", ["edit", "ask"])
def test_permission_to_edit_is_no_permission_to_run(server, script, path, mode):
    agent = Agent(server, script, path, mode=mode)
    agent.start(*(call("insert_cell", source=name, run=name == "c") for name in "abc"))
    if mode == "ask":
        agent.allow(agent.question(), "session")
    assert agent.question()["preview"]["title"].startswith("Insert and run")
    assert sources(path)[2:] == ["a", "b"]
    agent.stop()


@pytest.mark.parametrize(
    ("step", "error"),
    [
        (call("edit_cell", cell="kept", source="1"), "protected"),
        (call("delete_cell", cell="kept"), "protected"),
        (call("move_cell", cell="kept", after="note"), "protected"),
        (call("run_cell", cell="kept"), "protected"),
        (call("edit_cell", cell="locked", source="1"), "protected"),
        (call("edit_cell", cell="long", source="1"), "not read that cell"),
        (call("edit_cell", cell="note", old="o", source="1"), "occurs 2 times"),
        (call("edit_cell", cell="note", source="key = '[redacted KEY]'"), "destroy the key"),
        (call("edit_cell", cell="note", source="![](http://127.0.0.1/a)"), "from elsewhere"),
        (call("edit_cell", cell="note", source="![a][b]\n\n[b]: //a"), "from elsewhere"),
        (call("insert_cell", source="<img\nSRC = //a>", kind="markdown"), "from elsewhere"),
        (call("insert_cell", source='<p a="<" style=b>', kind="markdown"), "from elsewhere"),
        (call("run_cell", cell="note"), "only code cells run"),
        (call("move_cell", cell="note", after="note"), "after itself"),
        (call("insert_cell", source="1", after="0"), "no cell '0'"),
        (call("read_notebook", notebook="../outside.ipynb"), "outside the workspace"),
        (call("read_notebook", notebook="link.ipynb"), "outside the workspace"),
        (call("read_notebook", notebook="data.csv"), "ends in .ipynb"),
        (call("read_notebook", notebook="absent.ipynb"), "no notebook absent.ipynb"),
        (call("insert_cell", source="1", notebook="broken.ipynb"), "not valid JSON"),
        (call("insert_cell", source="1", notebook="three.ipynb"), "nbformat 3"),
        (call("create_notebook", path="broken.ipynb"), "exists already"),
        (call("create_notebook", path="new.ipynb", kernel="cobol"), "There are: "),
        (call("create_notebook", path="no/new.ipynb"), "does not exist"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(server, agent, path, step, error):
    write(
        path,
        kept=new_code_cell("train()", metadata={"tags": ["protected"]}),
        locked=new_code_cell("a", metadata={"editable": False}),
        long="x = 1\n" * 3000,
        note=new_markdown_cell("Good"),
    )
    (server.root / "broken.ipynb").write_text("<<<<<<< HEAD")
    nbformat.write(nbformat.read(path, 4), server.root / "three.ipynb", version=3)
    if not (server.root / "link.ipynb").exists():
        (server.root / "link.ipynb").symlink_to(write(server.folder / "outside.ipynb", a="1"))
    before = {each: each.read_bytes() for each in server.root.glob("*.ipynb")}
    _, refused = agent.do(READ, step)
    assert not refused.ok
    assert error in refused.text
    assert {each: each.read_bytes() for each in server.root.glob("*.ipynb")} == before


def test_a_notebook_without_ids_gets_none_and_its_twin_cells_are_told_apart(server, script):
    old = [
        new_code_cell(source, metadata={"number": number})
        for number, source in enumerate(["df.head()", "df = clean(df)", "df.head()"])
    ]
    path = drop_ids(write(server.root / "old.ipynb", **dict(zip("abc", old, strict=True))))
    before, agent = path.read_bytes(), Agent(server, script, path)
    first, middle, last = agent.listed()

    results = agent.do(
        call("insert_cell", source="df.head()", after="top"),
        call("move_cell", cell=last, after="top"),
        call("edit_cell", cell=first, source="df.tail()"),
        call("delete_cell", cell=middle),
    )

    assert all(result.ok for result in results), results
    assert [cell["metadata"].get("number") for cell in cells(path)] == [2, None, 0]
    assert sources(path) == ["df.head()", "df.head()", "df.tail()"]
    assert not any("id" in cell for cell in cells(path))
    agent.undo()
    assert path.read_bytes() == before


def test_a_name_is_found_however_its_accents_are_spelled(agent, path):
    assert agent.one(call("read_notebook", notebook=unicodedata.normalize("NFD", path.name))).ok


def test_a_turn_and_its_undo_follow_a_rename_and_not_the_name(server, script):
    (server.root / "drafts").mkdir()
    old, renamed = write(server.root / "drafts/Untitled.ipynb", a="first"), Gate()
    agent = Agent(server, script, old)
    agent.start(call("insert_cell", source="1"), [renamed, call("insert_cell", source="2")])
    renamed.wait_until_reached()
    server.api("PATCH", "api/contents/drafts/Untitled.ipynb", {"path": "drafts/sales.ipynb"})
    write(old, a="another")
    renamed.open()
    agent.finish()
    assert sources(server.root / "drafts/sales.ipynb") == ["first", "1", "2"]
    assert agent.one(READ).text.endswith("another")

    agent.do(call("insert_cell", source="3"))
    server.api("PATCH", "api/contents/drafts", {"path": "final"})
    agent.undo()
    assert sources(server.root / "final/Untitled.ipynb") == ["another"]


def test_a_linked_folder_is_reached_through_its_link(server, script, tmp_path):
    (server.root / "shared").symlink_to(tmp_path)
    path = write(server.root / "shared/team.ipynb", a="1")
    assert Agent(server, script, path).one(call("insert_cell", source="2")).ok
    assert sources(path) == ["1", "2"]


def test_the_tools_fit_their_share_of_a_request(agent):
    agent.one(READ)
    tools = agent.script.requests[0].tools
    own = [t for t in tools if t.name.endswith(("_cell", "_notebook", "_variables"))]
    described = [[tool.name, tool.description, tool.parameters] for tool in own]
    assert len(own) == 8
    assert len(json.dumps(described, separators=(",", ":"))) < 3000


def test_somebody_who_opens_the_notebook_in_mid_save_undoes_nothing(server, script):
    path = write(server.root / "busy.ipynb", **{f"c{n}": "1" for n in range(500)})
    agent = Agent(server, script, path)
    agent.start(*(call("insert_cell", source=f"new {n}") for n in range(5)))
    while agent.socket.call("sessions.turn", turn=agent.turn)["state"] in ("queued", "running"):
        server.api("GET", "api/contents/busy.ipynb")
    assert sources(path)[500:] == [f"new {n}" for n in range(5)]
    assert list(server.root.glob("*busy.ipynb*")) == [path]


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf{}", b"<<<<<<< HEAD\n{}"])
def test_a_file_that_jupyter_cannot_open_is_explained_and_left_alone(agent, path, content):
    path.write_bytes(content)
    assert "Mend it in a text editor" in agent.one(call("insert_cell", source="1")).text
    assert path.read_bytes() == content
