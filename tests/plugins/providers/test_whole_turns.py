"""The providers under the real gateway, driver and store."""

import os
import subprocess
import sys

from tests.plugins.providers.rig import DIALECTS
from wuu_kernel.sdk import Reasoning
from wuu_kernel.testing import call
from wuu_kernel.testing.wire import EndEarly

PROGRAM = """
import sys
import wuu_jupyter as wuu

def double(x: int) -> int:
    "Double a number."
    return 2 * x

for prefix in sys.argv[1:]:
    print(wuu.session("one", model=f"{prefix}:script", tools=[double]).send("Go").text)
"""


def test_one_conversation_moves_through_every_dialect(unset, shared_model_server, script, tmp_path):
    def report(request):
        return f"It is {request.messages[-1].results[0].content[0].text}."

    server, prefixes = shared_model_server, [*DIALECTS, "anthropic"]
    server.bodies.clear()
    script.add(["Half", EndEarly()])
    for number in range(len(prefixes)):
        script.add([Reasoning("Hm."), call("double", x=number)], report)
    variables = server.environment("anthropic") | server.environment("openai")
    output = subprocess.check_output(
        [sys.executable, "-c", PROGRAM, *prefixes],
        cwd=tmp_path,
        env=os.environ | variables | {"WUU_HOME": str(tmp_path / "home")},
        stdin=subprocess.DEVNULL,
        text=True,
    )
    assert output.splitlines()[-4:] == ["It is 0.", "It is 2.", "It is 4.", "It is 6."]
    assert ["input" in body for body in server.bodies[1::2]] == [False, True, False, False]
    assert all(isinstance(r.messages[-2].parts[0], Reasoning) for r in script.requests[2::2])
