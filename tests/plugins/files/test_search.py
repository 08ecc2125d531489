import json
import subprocess

import psutil

from wuu_kernel.api import turns
from wuu_kernel.testing import TestHost


async def test_lines_are_found_by_pattern_glob_and_path(asking):
    asking.put("a.py", "import os\n\ndef load():\n    return load\n")
    asking.put("src/b.py", "def save(): ...\r\n")
    asking.put("src/c.md", "def nothing")
    search = asking.ok
    assert await search("search_files", pattern="load") == (
        "a.py:3:def load():\na.py:4:    return load"
    )
    assert await search("search_files", pattern=r"^def.*\.$") == "src/b.py:1:def save(): ..."
    assert await search("search_files", pattern="(?i)DEF", glob="*.md") == "src/c.md:1:def nothing"
    assert await search("search_files", glob="**/*.py") == "a.py\nsrc/b.py"
    assert await search("search_files", glob="*.{md,py}", path="src") == "src/b.py\nsrc/c.md"
    assert await search("search_files", glob="!*.py") == "src/c.md"
    assert "not a Python regular" in await asking.fails("search_files", pattern="(")
    assert "no absent" in await asking.fails("search_files", path="absent")


async def test_other_encodings_and_notebook_sources_are_searched(agent):
    agent.put("a.csv", "city\nMálaga\n".encode("utf-16"))
    agent.put("b.csv", "city\r\nMálaga\r\n".encode("cp1252"))
    agent.put("c.bin", bytes(range(256)) + "Málaga".encode())
    cell = {"id": "c1", "source": ["x = 1\n", "'Málaga'"], "outputs": [{"text": "Málaga"}]}
    agent.put("d.ipynb", json.dumps({"cells": [cell]}))
    assert await agent.ok("search_files", pattern="Málaga") == (
        "a.csv:2:Málaga\nb.csv:2:Málaga\nd.ipynb:cell c1:2:'Málaga'"
    )


async def test_it_ignores_what_git_ignores(agent):
    rules = ["# note", "*.log", "!keep.log", "/top.txt", "build/", "docs/**/*.tmp", "data/*"]
    agent.put(".gitignore", "\ufeff" + "\r\n".join([*rules, "!data/sub/", "[", "out/**", "!"]))
    agent.put("src/.gitignore", "!b.log\n/gen\n")
    agent.put("only/.gitignore", "*\n!*/\n!*.py\n")
    names = """a.log keep.log top.txt src/top.txt build/keep.log src/build src/b.log src/c.log gen
        docs/x/y/a.tmp a.tmp data/a.csv data/sub/b.csv src/gen/a private.txt out/a/b only/a/b.py
        only/a/b.txt"""
    for name in names.split():
        agent.put(name, "word")
    git = ["git", "-C", agent.root, "-c", "core.excludesFile="]
    subprocess.run([*git, "init", "-q"], check=True)
    agent.put(".git/info/exclude", "private.txt\n")
    listed = subprocess.check_output([*git, "ls-files", "-o", "--exclude-standard"], text=True)
    assert sorted((await agent.ok("search_files")).split()) == sorted(listed.split())
    assert await agent.ok("search_files", path="src", glob="*.log") == "src/b.log"
    assert await agent.ok("search_files", path="a.log", pattern="word") == "a.log:1:word"


async def test_environments_are_passed_over(agent):
    agent.put("env/pyvenv.cfg", "word")
    agent.put("node_modules/a.js", "word")
    assert "Nothing found" in await agent.ok("search_files", pattern="word")


async def test_the_answer_is_bounded(agent):
    for number in range(100):
        agent.put(f"{number:03}.txt", f"{'x' * 5000} word {'y' * 5000}\n" + "word\n" * 100)
    found = await agent.ok("search_files", pattern="word")
    assert len(found) < 13_000
    assert "x word y" in found.split("\n")[0]
    assert "[000.txt has more matches" in found
    assert found.endswith("Narrow the pattern, the glob or the path.]")


async def test_an_endless_pattern_is_ended_with_what_it_found(tmp_path, agent_on):
    settings = {"plugins": {"local_files": {"options": {"search_seconds": 3}}}}
    async with TestHost(tmp_path, settings=settings) as host:
        agent = await agent_on(host)
        agent.put("a.txt", "aab")
        agent.put("b.txt", "a" * 100)
        found = await agent.fails("search_files", pattern="(a+)+b")
    assert found.startswith("a.txt:1:aab\n[The search was ended after 3 s.")


async def test_stop_ends_a_search(agent):
    agent.put("a.txt", "a" * 100)
    await agent.start("search_files", pattern="(a+)+b")
    await agent.host.until(agent.session, lambda log: log[-1:] and log[-1].type == "tool.started")
    await agent.host.call(turns.CancelTurn(agent.turn.id))
    assert (await agent.finish())[0] == "interrupted"
    assert not [each for each in psutil.Process().children() if "(a+)+b" in str(each.cmdline())]
