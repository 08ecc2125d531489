"""Values, figures and files that go along with a send, and the `%%wuu` magic."""

import io
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from PIL import Image as pillow

import wuu_jupyter as wuu
from wuu_kernel.records.content import Image, text_of
from wuu_kernel.testing import call

pytestmark = pytest.mark.usefixtures("embedded")


def sent(script, *context):
    script.add("Seen.")
    wuu.session().send("Look", context=context)
    return script.requests[-1].messages[0].content


def test_a_large_frame_goes_as_a_named_summary_and_a_string_as_itself(script, monkeypatch):
    import pandas as pd

    sales = pd.DataFrame({"savefig": range(1_000_000), "region": "north"})
    monkeypatch.setitem(globals(), "sales", sales)
    Path("notes.txt").write_text("Private.")
    text = text_of(sent(script, sales, {"rate": 0.2}, "notes.txt", "word " * 2000 + "end"))
    assert all(part in text for part in ("[Attached: sales]", "north", "0.2", "word end"))
    assert "Private." not in text
    assert len(text) < 15_000


def test_figures_and_images_go_as_scaled_images(script):
    from IPython.display import Image as Displayed
    from matplotlib.figure import Figure

    figure = Figure(figsize=(40, 10))
    photo = pillow.new("RGB", (3136, 100), "red")
    photo.save("photo.jpg")
    shown = Displayed("photo.jpg")
    content = sent(script, figure, figure.subplots(), photo, Path("photo.jpg"), shown)
    images = [pillow.open(io.BytesIO(part.data)) for part in content if isinstance(part, Image)]
    assert [image.width for image in images] == [1568] * 5
    assert len(text_of(content)) < 200


def test_a_file_is_bounded_decoded_and_free_of_keys(script, env, tmp_path_factory):
    key = env["ANTHROPIC_API_KEY"]
    Path("é.csv").write_text(f"café,{key}\r\n" + "1,2\r\n" * 500_000, encoding="utf-16")
    outside = tmp_path_factory.mktemp("elsewhere") / "notes.txt"
    outside.write_text("From afar.")
    text = text_of(sent(script, Path("é.csv"), outside))
    assert "café,[redacted ANTHROPIC_API_KEY]" in text
    assert "From afar." in text
    assert len(text) < 15_000


def test_secrets_and_the_store_are_refused_before_anything_is_sent(env):
    session = wuu.session()
    Path(".env").write_text("PASSWORD=1")
    Path("innocent.txt").symlink_to(".env")
    for path, why in [
        (".env", "may hold secrets"),
        ("innocent.txt", "may hold secrets"),
        (next(Path(env["WUU_HOME"]).iterdir()), "wuu's own data"),
        ("missing.csv", "no missing.csv"),
    ]:
        with pytest.raises(wuu.WuuError, match=why):
            session.send("Look", context=[Path(path)])
    with pytest.raises(wuu.InvalidRequest, match="the limit is 50"):
        session.send("Look", context=list(range(51)))
    assert session.turns() == []


def test_a_program_that_runs_again_repeats_its_request_without_conflict(script):
    source = """
import pathlib, sys, wuu_jupyter as wuu
from matplotlib.figure import Figure
(figure := Figure()).subplots().plot([1, 2])
context = [figure, object(), set("abcdefgh"), pathlib.Path("a.txt")]
print(wuu.session("s").send("Look", context=context, request_id="a").text)
"""
    script.add("Seen.")
    Path("a.txt").write_text("A")
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        ran = subprocess.run([sys.executable, "-c", source], capture_output=True, env=env)
        assert ran.stdout == b"Seen.\n", ran.stderr.decode()
    with pytest.raises(wuu.RequestConflict):
        wuu.session("s").send("Look", context=[1], request_id="a")


def test_the_magics_cells_share_a_session_and_approve_only_their_own(env, script):
    from nbclient import NotebookClient

    script.add(call("run_python", code="n += 1"), "One.", call("run_python", code="n += 1"), "Two.")
    script.add("Apart.")
    cells = [
        "%load_ext wuu_jupyter\nimport sys; n = 0; rates = [0.25]\n"
        "assert 'wuu_kernel' not in sys.modules",
        "%%wuu --approve all -c rates\nAdd {n} and $n",
        "%%wuu --model anthropic:other\nAgain",
        "print(n, _.text)",
        "%%wuu --session 'my {n}'\nElsewhere",
        "%%wuu Plot it\nplease",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute(env=env)
    outputs = [str(cell.outputs) for cell in notebook.cells]
    assert outputs[0] == "[]"
    assert "%%wuu --approve all" in outputs[2]
    assert "1 Two." in outputs[3]
    assert "The message goes on the lines under" in outputs[5]
    asked = text_of(script.requests[2].messages[0].content)
    assert "0.25" in asked
    assert asked.endswith("Add {n} and $n")
    assert script.requests[2].model == "other"
    assert [(each.name, len(each.turns())) for each in wuu.sessions()] == [("my {n}", 1), (None, 2)]
