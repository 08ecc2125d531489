"""Runs a command once, with JSON on its input."""

import asyncio
from dataclasses import dataclass
from typing import Any

import msgspec

from wuu_kernel import limits
from wuu_kernel.errors import PluginError
from wuu_kernel.runtimes.launch import Launch
from wuu_kernel.runtimes.pipes import Reader, Writer


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: str
    stderr: str


async def run_once(launch: Launch, given: Any, timeout: float) -> Finished:
    """Whatever the command has started ends with it."""
    tree = await launch.start()
    process, stdout, stderr = tree.process, bytearray(), bytearray()
    assert process.stdin and process.stdout and process.stderr

    def take_output(chunk: bytes) -> float:
        stdout.extend(chunk if len(stdout) <= limits.WIRE_LINE_BYTES else b"")
        return 0

    def take_errors(chunk: bytes) -> float:
        stderr[:] = (stderr + chunk)[-16 * limits.KIB :]
        return 0

    try:
        writer = Writer(process.stdin)
        writer.write(msgspec.json.encode(given) + b"\n")
        writer.close()
        readers = Reader(process.stdout, take_output), Reader(process.stderr, take_errors)
        async with asyncio.timeout(timeout):
            pause = 0.001
            while process.poll() is None and len(stdout) <= limits.WIRE_LINE_BYTES:
                await asyncio.sleep(pause := min(pause * 1.5, 0.05))
            await asyncio.to_thread(tree.kill)
            for reader in readers:
                await reader.ended.wait()
    except BaseException as error:
        await asyncio.to_thread(tree.kill)
        if isinstance(error, TimeoutError):
            raise PluginError(f"The command took more than {timeout:g} s, and was ended.") from None
        raise
    if len(stdout) > limits.WIRE_LINE_BYTES:
        raise PluginError(f"The command printed over {limits.WIRE_LINE_BYTES:,} bytes, the limit.")
    texts = (bytes(each).decode("utf-8-sig", "replace").strip() for each in (stdout, stderr))
    return Finished(process.returncode, *texts)
