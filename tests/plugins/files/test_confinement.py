import subprocess
import sys

from wuu_kernel.testing import TestHost

opened = None
sys.addaudithook(lambda event, args: event == "open" and opened and opened.append(str(args[0])))


async def refusals(agent, path):
    return [
        await agent.fails("read_file", path=path),
        await agent.fails("write_file", path=path, content="x"),
        await agent.fails("edit_file", path=path, old="a", new="b"),
        await agent.fails("search_files", path=path, pattern="."),
    ]


async def test_nothing_outside_the_workspace_is_reached(agent, tmp_path):
    outside = agent.put("../workspace-2/a.txt", "a private word")
    (agent.root / "file").symlink_to(outside)
    (agent.root / "folder").symlink_to(outside.parent)
    (agent.root / "dangling").symlink_to(tmp_path / "absent")
    (agent.root / "loop").symlink_to("loop")
    for path in ("../workspace-2/a.txt", str(outside), "file", "folder/new.txt", "dangling"):
        assert all("outside the workspace" in text for text in await refusals(agent, path))
    for path in ("loop", "loop/../file", "a\0b", "~/a", "./~/a", "a/" * 50_000):
        await refusals(agent, path)
    assert "Nothing found" in await agent.ok("search_files", pattern="private")
    assert outside.read_text() == "a private word"
    assert not (tmp_path / "absent").exists()


async def test_wuus_home_is_refused_and_never_opened_even_inside_the_workspace(tmp_path, agent_on):
    global opened
    (tmp_path / ".wuu").mkdir()
    async with TestHost(tmp_path) as host:
        agent = await agent_on(host, path=str(tmp_path))
        assert agent.session.folder == str(tmp_path)
        (tmp_path / "soft").symlink_to(host.home / "store.db")
        (tmp_path / "hard").hardlink_to(host.home / "store.db")
        (tmp_path / "copy.json").hardlink_to(host.home / "settings.json")
        opened = [""]
        try:
            for path in ("home/store.db", "home/settings.json", "home/new", "home", "soft", "hard"):
                assert all("wuu's own data" in text for text in await refusals(agent, path))
            assert "Nothing found" in await agent.ok("search_files", pattern="scripted")
            assert "home/" not in await agent.ok("search_files")
            assert not [name for name in opened if name.endswith(("store.db", "soft", "hard"))]
        finally:
            opened = None


async def test_a_worktree_session_has_its_own_files(host, agent_on):
    (host.root / "a.txt").write_text("one\n")
    git = ["git", "-C", host.root, "-c", "user.name=T", "-c", "user.email=t@example.org"]
    for arguments in (["init", "-q"], ["add", "a.txt"], ["commit", "-qm", "One"]):
        subprocess.run([*git, *arguments], check=True)
    agent = await agent_on(host, isolation="worktree")
    await agent.ok("edit_file", path="a.txt", old="one", new="two")
    assert await agent.ok("search_files", pattern="two") == "a.txt:1:two"
    assert await agent.ok("run_shell", command="cat a.txt") == "two"
    assert (host.root / "a.txt").read_text() == "one\n"
    assert "wuu's own data" in await agent.fails("read_file", path="../../store.db")


async def test_secret_files_ask_in_every_mode(agent):
    agent.put(".env", "KEY=hunter2\n")
    agent.put("certs/Server.PEM", "hunter2")
    agent.put(".git/config", "hunter2")
    (agent.root / "notes.txt").symlink_to(".env")
    for path in (".env", "certs/Server.PEM", "notes.txt", ".git/config"):
        assert not (await agent.ask("read_file", path=path)).grantable
        assert (await agent.answer("deny"))[0] == "denied"
    agent.put(".env.example", "KEY=\n")
    assert await agent.ok("read_file", path=".env.example") == "KEY=\n"


async def test_secret_files_leak_through_neither_search_nor_edit(agent):
    path = agent.put(".env", "KEY=hunter2\n")
    assert "hunter2" not in await agent.ok("search_files", pattern="KEY")
    assert "hunter2" not in await agent.fails("search_files", pattern="KEY", path=".env")
    guesses = [await agent.fails("edit_file", path=".env", old=old, new="x") for old in "hz"]
    assert guesses[0] == guesses[1]
    await agent.ask("read_file", path=".env")
    assert await agent.answer() == ("ok", "KEY=hunter2\n")
    await agent.ask("edit_file", path=".env", old="hunter2", new="other")
    await agent.answer()
    assert path.read_text() == "KEY=other\n"


async def test_dot_folders_of_the_home_folder_ask(agent, monkeypatch):
    monkeypatch.setenv("HOME", str(agent.root))
    agent.put(".config/tool/hosts.yml", "word: hunter2")
    agent.put("project/.config/a.yml", "word: plain")
    await agent.ask("read_file", path=".config/tool/hosts.yml")
    await agent.answer("deny")
    found = await agent.ok("search_files", pattern="word")
    assert "plain" in found
    assert "hunter2" not in found
    await agent.fails("search_files", pattern="word", path=".config/tool")


async def test_a_write_that_can_run_code_is_no_plain_edit(host, agent_on):
    agent = await agent_on(host, "edit")
    await agent.ok("write_file", path="a.py", content="x")
    (agent.root / "hooks").symlink_to(".git/hooks")
    for path in (".git/hooks/pre-commit", "hooks/post-merge", ".wuu/plugins/a/a.py", "b/.GIT/x"):
        assert (
            "can run code" in (await agent.ask("write_file", path=path, content="x")).preview.title
        )
        await agent.answer("deny")


async def test_a_grant_for_writing_does_not_cover_hooks(asking):
    await asking.ask("write_file", path="a.txt", content="x")
    await asking.answer("session")
    await asking.ok("write_file", path="b.txt", content="x")
    await asking.ask("write_file", path=".git/hooks/pre-commit", content="x")
    assert (await asking.answer("deny"))[0] == "denied"
