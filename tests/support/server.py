"""A real Jupyter server in a child process, with all its folders under one."""

import json
import os
import secrets
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import psutil

_INHERITED = ("WUU_", "OPENAI_", "ANTHROPIC_", "OLLAMA_", "JUPYTER", "JPY_")
_QUIET_LAB = (
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.expose_app_in_browser=True",
)


def isolated_environment(folder):
    """For a child process that must see none of the developer's settings, keys or sessions."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(_INHERITED)}
    return inherited | {
        "WUU_HOME": str(folder / "home"),
        "IPYTHONDIR": str(folder / "ipython"),
        "JUPYTER_CONFIG_DIR": str(folder / "config"),
        "JUPYTER_DATA_DIR": str(folder / "data"),
        "JUPYTER_RUNTIME_DIR": str(folder / "runtime"),
    }


def eventually(check, timeout=60):
    """The first true result of `check`, for what another process gives no signal of."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


class JupyterServer:
    """`root` holds its notebooks and `home` its store. `url` ends in the base URL's slash."""

    def __init__(self, folder, *, lab=False, base_url="/", env=None, argv=()):
        self.folder = Path(folder)
        self.root = self.folder / "root"
        self.root.mkdir(parents=True, exist_ok=True)
        self.env = isolated_environment(self.folder) | (env or {})
        self.home = Path(self.env["WUU_HOME"])
        # Lab would otherwise run Node for each page, to see whether it needs a rebuild.
        (self.folder / "config/labconfig").mkdir(parents=True, exist_ok=True)
        (self.folder / "config/labconfig/page_config.json").write_text('{"buildCheck": false}')
        self.token = secrets.token_hex(16)
        self.port = 0
        self._base_url = base_url
        self._log = self.folder / "server.log"
        extensions = "--ServerApp.jpserver_extensions"
        alone = ["jupyter_server", f"{extensions}=jupyterlab=False"]
        self._argv = [
            *(["jupyterlab", *_QUIET_LAB] if lab else alone),
            f"{extensions}=jupyter_lsp=False",
            f"{extensions}=wuu_jupyter=True",
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            "--ServerApp.port_retries=0",
            f"--ServerApp.base_url={base_url}",
            f"--ServerApp.root_dir={self.root}",
            f"--IdentityProvider.token={self.token}",
            *argv,
        ]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}{self._base_url}"

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        """After `stop`, it comes back on the same port with the same token."""
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", *self._argv, f"--port={self.port}"],
                cwd=self.root,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            eventually(self._answers)
        except BaseException:
            self.stop(kill=True)
            raise

    def stop(self, *, kill=False):
        if self.process.poll() is not None:
            return
        children = psutil.Process(self.process.pid).children(recursive=True)
        try:
            if not kill:
                self.process.terminate()
                self.process.wait(30)
        finally:
            self.process.kill()
            self.process.wait()
            for child in psutil.wait_procs(children, timeout=0)[1]:
                child.kill()

    def restart(self, *, kill=False):
        self.stop(kill=kill)
        self.start()

    def api(self, method, path, body=None):
        """Call Jupyter's REST API, such as `api("GET", "api/kernels")`."""
        request = urllib.request.Request(
            self.url + path,
            method=method,
            data=None if body is None else json.dumps(body).encode(),
            headers={"Authorization": f"token {self.token}"},
        )
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(request, timeout=60) as response:
            return json.loads(response.read() or "null")

    def _answers(self):
        assert self.process.poll() is None, self.log
        info = self.folder / "runtime" / f"jpserver-{self.process.pid}.json"
        try:
            self.port = json.loads(info.read_text())["port"]
            return self.port and self.api("GET", "api/status")
        except (OSError, ValueError):
            return False
