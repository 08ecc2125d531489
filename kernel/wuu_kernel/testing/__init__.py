"""What plugin authors test with: a scripted model, a fake clock and a real host in a folder."""

from wuu_kernel.testing.client import TestClient
from wuu_kernel.testing.clock import FakeClock
from wuu_kernel.testing.host import TestHost
from wuu_kernel.testing.model import Gate, ScriptedModel, call

__all__ = ["FakeClock", "Gate", "ScriptedModel", "TestClient", "TestHost", "call"]
