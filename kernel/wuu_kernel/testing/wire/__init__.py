"""A scripted model behind a strict loopback server, for tests that go over the wire."""

from wuu_kernel.testing.wire.server import EndEarly, ModelServer, Raw

__all__ = ["EndEarly", "ModelServer", "Raw"]
