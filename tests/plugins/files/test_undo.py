from wuu_kernel.testing import TestHost, call

LINES = "a\nb\nc\nd\ne\n"


async def test_a_turns_edits_and_new_files_are_reverted(agent):
    path = agent.put("old/a.txt", LINES)
    agent.host.model.add(
        call("edit_file", path="old/a.txt", old="b", new="B"),
        call("edit_file", path="old/a.txt", old="B\nc", new="C"),
        call("write_file", path="old/new/deep/b.txt", content="x"),
        "Done",
    )
    turn = await agent.host.ask(agent.session, "Go")
    assert path.read_text() == "a\nC\nd\ne\n"
    assert [reverted for reverted, _ in await agent.undo(turn)] == [True] * 3
    assert (path.read_text(), list(path.parent.iterdir())) == (LINES, [path])
    assert await agent.undo(turn) == []


async def test_later_edits_elsewhere_are_kept(agent):
    for old, new, mine, expected in (
        ("c", "C\nC2", "top\na\nb\nC\nC2\nD\ne\n", "top\na\nb\nc\nD\ne\n"),
        ("c\n", "", "b\nd\ne\nend\n", "b\nc\nd\ne\nend\n"),
        ("a\n", "", "b\nc\nd\nE\n", "a\nb\nc\nd\nE\n"),
        ("e\n", "", "A\nb\nc\nd\n", "A\nb\nc\nd\ne\n"),
        ("e\n", "e\nf\n", "a\nb\nc\nd\ne\nf\ng\n", "a\nb\nc\nd\ne\ng\n"),
    ):
        path = agent.put("a.txt", LINES)
        await agent.ok("edit_file", path="a.txt", old=old, new=new)
        path.write_text(mine)
        assert await agent.undo() == [(True, "Reverted a.txt, and kept its later edits.")]
        assert path.read_text() == expected


async def test_a_file_with_later_edits_in_the_same_place_is_left(agent):
    for before, old, new, mine in (
        (LINES, "c", "C", "a\nb\nC!\nd\ne\n"),
        (LINES, "c", "C\nC2", "a\nb\nC\nmine\nC2\nd\ne\n"),
        (LINES, "c\n", "", "a\nb\nmine\nd\ne\n"),
        (LINES, "b\nc\nd", "B\nc\nD", "a\nB\nc\nmine\ne\n"),
        ("a\nb", "b", "B\n", "a\nB\nmine\n"),
    ):
        path = agent.put("a.txt", before)
        await agent.ok("edit_file", path="a.txt", old=old, new=new)
        path.write_text(mine)
        ((reverted, text),) = await agent.undo()
        assert (reverted, path.read_text()) == (False, mine)
        assert "edited again" in text


async def test_a_new_file_that_the_user_edited_stays(agent):
    await agent.ok("write_file", path="a.txt", content=LINES)
    path = agent.put("a.txt", LINES + "mine\n")
    assert not (await agent.undo())[0][0]
    assert path.read_text() == LINES + "mine\n"


async def test_a_file_that_the_user_removed_is_not_brought_back(agent):
    path = agent.put("a.txt", LINES)
    await agent.ok("edit_file", path="a.txt", old="a", new="A")
    path.unlink()
    assert not (await agent.undo())[0][0]
    assert not path.exists()


async def test_undo_works_after_a_restart(tmp_path, agent_on):
    async with TestHost(tmp_path) as host:
        agent = await agent_on(host)
        path = agent.put("a.txt", LINES)
        await agent.ok("edit_file", path="a.txt", old="a", new="A")
    async with TestHost(tmp_path) as agent.host:
        assert await agent.undo() == [(True, "Reverted a.txt.")]
    assert path.read_text() == LINES
