import io
import json
import os
import unicodedata

import msgspec
import pytest
from PIL import Image as pillow

from wuu_kernel.testing import TestHost

TABLE = "name,city\nJosé,Málaga\nZoë,Köln\n"


async def test_reading_asks_nobody(asking):
    asking.put("data/my notes.txt", "one\ntwo\n")
    assert await asking.ok("read_file", path="data/my notes.txt") == "one\ntwo\n"
    assert await asking.ok("read_file", path=str(asking.root / "data")) == "my notes.txt\n"
    assert "no absent.txt" in await asking.fails("read_file", path="absent.txt")


async def test_files_read_the_same_however_they_were_saved(agent):
    for data in (
        TABLE.encode("utf-8-sig"),
        TABLE.encode("utf-16"),
        f"\ufeff{TABLE}".encode("utf-16-be"),
        TABLE.replace("\n", "\r\n").encode(),
        TABLE.replace("\n", "\r").encode(),
    ):
        agent.put("table.csv", data)
        assert await agent.ok("read_file", path="table.csv") == TABLE
    agent.put("table.csv", TABLE.encode("cp1252"))
    remark, text = (await agent.ok("read_file", path="table.csv")).split("\n", 1)
    assert text == TABLE
    assert "cp1252" in remark


async def test_a_coloured_log_is_text(agent):
    agent.put("train.log", "\x1b[31m✗\x1b[0m\n")
    assert await agent.ok("read_file", path="train.log") == "\x1b[31m✗\x1b[0m\n"


async def test_a_name_with_decomposed_accents_is_found(agent):
    agent.put(unicodedata.normalize("NFD", "café.txt"), "menu")
    assert await agent.ok("read_file", path="café.txt") == "menu"


async def test_a_long_file_comes_in_pages(agent):
    agent.put("long.txt", "".join(f"line {number}\n" for number in range(1, 5001)))
    page = await agent.ok("read_file", path="long.txt", line=10, limit=2)
    assert page == "line 10\nline 11\n[Lines 10 to 11 of 5,000. Read on with line=12.]"
    assert len(await agent.ok("read_file", path="long.txt", limit=5000)) < 15_000
    assert "the last is 5,000" in await agent.fails("read_file", path="long.txt", line=5001)


async def test_huge_and_binary_files_get_short_answers(agent):
    agent.put("huge.csv", "a,b\n" + "1,é\n" * 2_500_000)
    huge = await agent.ok("read_file", path="huge.csv")
    assert "12,500,004 bytes" in huge
    assert "a,b\n1,é\n" in huge
    agent.put("wide.json", "x" * 1_000_000)
    wide = await agent.ok("read_file", path="wide.json")
    assert "1,000,000 characters" in wide
    agent.put("table.parquet", b"PAR1" + bytes(range(256)) * 10)
    binary = await agent.ok("read_file", path="table.parquet")
    assert "not text" in binary
    assert "PAR1" in binary
    assert max(map(len, (huge, wide, binary))) < 15_000


async def test_an_image_arrives_scaled(agent):
    pillow.new("RGB", (4000, 2000), "red").save(agent.root / "plot.PNG")
    await agent.ok("read_file", path="plot.PNG")
    (image,) = agent.host.model.requests[-1].messages[-1].results[0].content
    picture = pillow.open(io.BytesIO(image.data))
    assert (picture.size, picture.getpixel((5, 5))) == ((1568, 784), (255, 0, 0))
    agent.put("broken.png", b"\x89PNG\r\n\x1a\nnothing")
    assert "damaged" in await agent.fails("read_file", path="broken.png")


async def test_notebooks_are_left_to_the_notebook_tools(agent):
    notebook = agent.put("sales.ipynb", json.dumps({"cells": []}))
    (agent.root / "alias.txt").symlink_to(notebook)
    for path in ("sales.ipynb", "alias.txt"):
        assert "read_notebook" in await agent.fails("read_file", path=path)
        assert "notebook tools" in await agent.fails("edit_file", path=path, old="[]", new="[1]")
    assert "notebook tools" in await agent.fails("write_file", path="new.IPYNB", content="{}")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="There are no named pipes here")
async def test_a_pipe_hangs_nothing(agent):
    os.mkfifo(agent.root / "pipe")
    os.mkfifo(agent.root / ".gitignore")
    assert "a pipe" in await agent.fails("read_file", path="pipe")
    assert "not a regular file" in await agent.fails("write_file", path="pipe", content="x")
    assert "Nothing found" in await agent.ok("search_files", pattern="x")


async def test_the_tools_take_little_of_a_request(agent):
    await agent.ok("read_file", path=".")
    names = {"read_file", "write_file", "edit_file", "search_files", "run_shell"}
    tools = [tool for tool in agent.host.model.requests[-1].tools if tool.name in names]
    assert len(tools) == len(names)
    assert len(msgspec.json.encode(tools)) < 2000


async def test_another_code_page_can_be_chosen(tmp_path, agent_on):
    settings = {"plugins": {"local_files": {"options": {"code_page": "cp1250"}}}}
    async with TestHost(tmp_path, settings=settings) as host:
        agent = await agent_on(host)
        path = agent.put("a.csv", "Paweł,Łódź\n".encode("cp1250"))
        assert await agent.ok("search_files", pattern="Łódź") == "a.csv:1:Paweł,Łódź"
        await agent.ok("edit_file", path="a.csv", old="Łódź", new="Gdańsk")
        assert path.read_bytes() == "Paweł,Gdańsk\n".encode("cp1250")
