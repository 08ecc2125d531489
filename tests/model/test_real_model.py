"""A real model works on the caller's variables, through the public API, in every dialect."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

import wuu_plugins

# The model is slow and easily confused, so it gets one tool and a short prompt.
NEEDED = {"providers", "loop", "prompt", "python"}
PROGRAM = """
import json, sys
import wuu_jupyter as wuu

sales = json.loads(sys.argv[2])
session = wuu.session(model=sys.argv[1], approve="all")
turn = session.send("Use the run_python tool to run this code: sum(sales)")
calls = [[call.name, call.arguments] for call in turn.tool_calls]
print(json.dumps({"state": turn.state, "calls": calls, "text": turn.text}))
"""


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("dialect", ["anthropic", "openai", "openai-chat"])
def test_it_runs_python_and_uses_the_result(real_model, tmp_path, dialect):
    manifests = Path(wuu_plugins.__file__).parent.glob("*/plugin.json")
    bundled = {json.loads(manifest.read_bytes())["id"] for manifest in manifests}
    plugins = {id: {"enabled": False} for id in bundled - NEEDED}
    plugins["prompt"] = {"options": {"short": True}}
    home, workspace = tmp_path / "home", tmp_path / "workspace"
    home.mkdir()
    workspace.mkdir()
    (home / "settings.json").write_text(json.dumps({"plugins": plugins}))
    # The total is in no prompt, so only running the code can give it.
    sales = random.Random(dialect).sample(range(100, 300), 3)

    output = subprocess.check_output(
        [sys.executable, "-c", PROGRAM, f"{dialect}:smollm2", json.dumps(sales)],
        cwd=workspace,
        env=os.environ | real_model | {"WUU_HOME": str(home)},
        stdin=subprocess.DEVNULL,
        text=True,
    )

    turn = json.loads(output.splitlines()[-1])
    print(f"\n{dialect}, with sales = {sales}: {turn}")
    assert turn["state"] == "completed"
    assert "run_python" in [name for name, _ in turn["calls"]]
    assert str(sum(sales)) in turn["text"]
