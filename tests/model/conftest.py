"""A real model, small enough for two cores. The first run downloads 3.4 GB."""

import os
import secrets
import subprocess
import sys
from pathlib import Path

import pytest

from tests.model.convert import cached_gguf


@pytest.fixture(scope="session")
def real_model():
    """The variables that point every dialect at the model's server."""
    path = cached_gguf("HuggingFaceTB/SmolLM2-1.7B-Instruct")
    key = secrets.token_urlsafe()
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("serve.py"), path],
        env=os.environ | {"MODEL_KEY": key},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        url = server.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:"), "The model's server did not start."
        yield {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": key,
            "OPENAI_BASE_URL": f"{url}/v1",
            "OPENAI_API_KEY": key,
        }
        server.kill()
