import os
import random
import stat
import subprocess

import pytest

from wuu_kernel.testing import TestHost


async def test_a_write_shows_its_diff_before_and_after(asking):
    path = asking.put("a.py", "x = 1\ny = 2\n")
    approval = await asking.ask("edit_file", path="a.py", old="y = 2", new="y = 3")
    assert approval.preview.language == "diff"
    assert approval.preview.text == (
        "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n x = 1\n-y = 2\n+y = 3\n"
    )
    assert path.read_text() == "x = 1\ny = 2\n"
    assert await asking.answer() == ("ok", "Changed a.py.")
    assert path.read_text() == "x = 1\ny = 3\n"
    assert asking.finished.preview == approval.preview


async def test_a_denied_write_makes_nothing(asking):
    await asking.ask("write_file", path="new/a.txt", content="x")
    assert (await asking.answer("deny"))[0] == "denied"
    assert not (asking.root / "new").exists()


async def test_a_file_that_changes_during_approval_is_left_alone(asking):
    asking.put("a.py", "x = 1\n")
    for name, tool, arguments in (
        ("a.py", "edit_file", {"old": "x = 1", "new": "x = 2"}),
        ("new.py", "write_file", {"content": "x = 2"}),
    ):
        await asking.ask(tool, path=name, **arguments)
        path = asking.put(name, "x = 1\nmine = True\n")
        outcome, text = await asking.answer()
        assert (outcome, path.read_text()) == ("error", "x = 1\nmine = True\n")
        assert "changed after the diff" in text


async def test_an_approval_does_not_cover_a_change_made_during_a_restart(tmp_path, agent_on):
    async with TestHost(tmp_path) as host:
        agent = await agent_on(host, "ask")
        agent.put("a.py", "x = 1\n")
        await agent.ask("edit_file", path="a.py", old="1", new="2", replace_all=True)
    path = agent.put("a.py", "x = 1\nmine = 1\n")
    async with TestHost(tmp_path, host.model) as agent.host:
        assert (await agent.answer())[0] == "error"
    assert path.read_text() == "x = 1\nmine = 1\n"


async def test_a_link_that_is_turned_during_approval_is_not_followed(asking):
    first, second = asking.put("first", "same"), asking.put("second", "same")
    link = asking.root / "link"
    link.symlink_to(first)
    await asking.ask("edit_file", path="link", old="same", new="other")
    link.unlink()
    link.symlink_to(second)
    assert (await asking.answer())[0] == "error"
    assert second.read_text() == "same"


async def test_only_what_was_read_in_full_and_is_unchanged_is_overwritten(agent, agent_on):
    path = agent.put("a.txt", "one\ntwo\n")
    write = {"path": "a.txt", "content": "new\n"}
    assert "not read it" in await agent.fails("write_file", **write)
    await agent.ok("read_file", path="a.txt", limit=1)
    assert "only part" in await agent.fails("write_file", **write)
    await agent.ok("read_file", path="a.txt", line=2)
    assert "not read it" in await (await agent_on(agent.host)).fails("write_file", **write)
    await agent.ok("write_file", **write)
    await agent.ok("edit_file", path="a.txt", old="new", new="newer")
    await agent.ok("write_file", **write)
    path.write_text("mine\n")
    assert "changed since" in await agent.fails("write_file", **write)
    await agent.ok("edit_file", path="a.txt", old="mine", new="yours")
    assert "only part" in await agent.fails("write_file", **write)
    assert path.read_text() == "yours\n"


async def test_encoding_mark_and_line_ends_are_kept(agent):
    before, after = "Größe = 1\ncrème = 2\nlast", "Größe = 3\nnaïve = 4\ncrème = 2\nlast"
    for mark, encoding, end in (
        ("", "utf-8", "\r\n"),
        ("", "utf-8", "\r"),
        ("", "cp1252", "\r\n"),
        ("\ufeff", "utf-8", "\n"),
        ("\ufeff", "utf-16-le", "\r\n"),
        ("\ufeff", "utf-16-be", "\n"),
        ("\ufeff", "utf-32-le", "\n"),
    ):
        old, new = ((mark + text.replace("\n", end)).encode(encoding) for text in (before, after))
        path = agent.put("a.txt", old)
        await agent.ok("edit_file", path="a.txt", old="1\ncrème", new="3\nnaïve = 4\ncrème")
        assert path.read_bytes() == new
        await agent.undo()
        assert path.read_bytes() == old
        await agent.ok("read_file", path="a.txt")
        await agent.ok("write_file", path="a.txt", content=after)
        assert path.read_bytes() == new


async def test_mixed_line_ends_stay_on_their_lines(agent):
    path = agent.put("a.txt", "a\r\nb\nc\r\nd\x0ce\nf\r\n")
    await agent.ok("edit_file", path="a.txt", old="a\nb\nc\n", new="a\nB\nB2\nc\n")
    assert path.read_bytes() == b"a\r\nB\nB2\nc\r\nd\x0ce\nf\r\n"
    text = await agent.ok("read_file", path="a.txt")
    await agent.ok("write_file", path="a.txt", content=text.replace("B2\n", "") + "g\n")
    assert path.read_bytes() == b"a\r\nB\nc\r\nd\x0ce\nf\r\ng\r\n"


async def test_a_stray_byte_stays(agent):
    data = "# größe\n".encode() * 20 + b"\x81\xff\nx = 1\n"
    path = agent.put("a.py", data)
    await agent.ok("edit_file", path="a.py", old="x = 1", new="x = 2")
    assert path.read_bytes() == data.replace(b"1\n", b"2\n")


async def test_a_character_that_the_encoding_lacks_is_refused(agent):
    path = agent.put("a.txt", "café au lait\n".encode("cp1252"))
    assert "has no '→'" in await agent.fails("edit_file", path="a.txt", old="au", new="→")
    assert path.read_bytes() == "café au lait\n".encode("cp1252")


async def test_an_edit_must_be_unambiguous(agent):
    path = agent.put("a.py", "x = 1\nx = 1\n\tif\u00a0y:\n")
    assert "2 times" in await agent.fails("edit_file", path="a.py", old="x", new="z")
    missed = await agent.fails("edit_file", path="a.py", old="    if y:", new="z")
    assert r"line 3, '\tif\xa0y:'" in missed
    assert "empty" in await agent.fails("edit_file", path="a.py", old="", new="z")
    await agent.ok("edit_file", path="a.py", old="x", new=r"\1", replace_all=True)
    assert path.read_text() == "\\1 = 1\n\\1 = 1\n\tif\u00a0y:\n"


async def test_a_hidden_key_is_not_overwritten_by_its_label(tmp_path, monkeypatch, agent_on):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key-123")
    async with TestHost(tmp_path) as host:
        agent = await agent_on(host)
        path = agent.put("config.py", "key = 'sk-not-a-real-key-123'\n")
        text = await agent.ok("read_file", path="config.py")
        assert "destroy" in await agent.fails("write_file", path="config.py", content=f"{text}#")
        assert "sk-not" in path.read_text()


async def test_modes_and_links_are_kept(agent):
    script = agent.put("bin/run.sh", "echo one\n")
    script.chmod(0o751)
    os.utime(script, (0, 0))
    (agent.root / "run").symlink_to("bin/run.sh")
    await agent.ok("edit_file", path="run", old="one", new="two")
    assert (agent.root / "run").is_symlink()
    assert (script.read_text(), stat.S_IMODE(script.stat().st_mode)) == ("echo two\n", 0o751)
    assert script.stat().st_mtime > 0
    script.chmod(0o444)
    assert "read-only" in await agent.fails("edit_file", path="run", old="two", new="three")


async def test_a_write_that_fails_loses_nothing(agent, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path = agent.put("data/a.txt", "one\n")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in await agent.fails("edit_file", path="data/a.txt", old="one", new="2")
    assert (path.read_text(), list(path.parent.iterdir())) == ("one\n", [path])


@pytest.mark.parametrize(("size", "variety"), [(30, 4), (3000, 50), (3000, 10**9)])
async def test_git_can_apply_every_diff_and_undo_restores_the_file(agent, size, variety):
    chance = random.Random(size)
    for _ in range(5):
        lines = [f"{chance.randrange(variety)}\n" for _ in range(size)]
        path = agent.put("a.txt", "")
        await agent.ok("write_file", path="a.txt", content=(before := "".join(lines)))
        for _ in range(8):
            at = chance.randrange(len(lines) + 1)
            lines[at : at + chance.randrange(3)] = chance.choices(lines, k=chance.randrange(3))
        after = "".join(lines)[: chance.choice((None, -1))]
        await agent.ok("write_file", path="a.txt", content=after)
        await agent.undo()
        assert path.read_text() == before
        diff = agent.finished.preview.text.encode()
        subprocess.run(["git", "apply"], input=diff, cwd=agent.root, check=True)
        assert path.read_text() == after


async def test_decomposed_accents_are_found_and_edited(agent):
    path = agent.put("a.txt", "Ma\u0301laga, Ko\u0308ln\n")
    assert await agent.ok("search_files", pattern="Málaga") == "a.txt:1:Málaga, Köln"
    await agent.ok("edit_file", path="a.txt", old="Málaga", new="Cádiz")
    assert path.read_text(encoding="utf-8") == "Ca\u0301diz, Ko\u0308ln\n"


async def test_the_diff_of_a_large_file_holds_only_what_changed(agent):
    agent.put("a.csv", "".join(f"{number},x\n" for number in range(20_000)))
    for new, added in (("000,y", 19), ("000,z\nmore", 38)):
        await agent.ok("edit_file", path="a.csv", old="000,x", new=new, replace_all=True)
        marks = [line[0] for line in agent.finished.preview.text.splitlines()[2:]]
        assert (marks.count("-"), marks.count("+")) == (19, added)
        await agent.undo()
