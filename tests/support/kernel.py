"""A notebook kernel of a test server, and the server's wuu socket, as a blocking test uses them."""

import itertools
import json
import uuid

import nbformat
import websocket


def _connect(server, path, **options):
    options.setdefault("header", [f"Authorization: token {server.token}"])
    options.setdefault("suppress_origin", "origin" not in options)
    url = f"ws{server.url.removeprefix('http')}{path}"
    return websocket.create_connection(url, timeout=60, http_no_proxy=["127.0.0.1"], **options)


class Notebook:
    """An open notebook, whose cells go to its kernel the way that a browser sends them."""

    def __init__(self, server, path):
        self.path = path
        self._server = server
        nbformat.write(nbformat.v4.new_notebook(), server.root / path)
        model = {"path": path, "name": path, "type": "notebook", "kernel": {"name": "python3"}}
        self.kernel = server.api("POST", "api/sessions", model)["kernel"]["id"]
        self._socket = _connect(server, f"api/kernels/{self.kernel}/channels")
        self._messages = []

    def start(self, code, stdin=False):
        content = {"code": code, "silent": False, "allow_stdin": stdin, "stop_on_error": False}
        return self._send("shell", "execute_request", content)

    def type(self, answer):
        self._send("stdin", "input_reply", {"value": answer})

    def _send(self, channel, kind, content):
        id = uuid.uuid4().hex
        header = {"msg_id": id, "msg_type": kind, "session": "test", "version": "5.3"}
        message = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
        self._socket.send(json.dumps(message | {"channel": channel}))
        return id

    def until(self, cell, check):
        """The contents of the cell's messages, once one of them passes `check`."""
        while True:
            own = [m["content"] for m in self._messages if m["parent_header"].get("msg_id") == cell]
            if any(map(check, own)):
                return own
            if isinstance(frame := self._socket.recv(), str):
                self._messages.append(json.loads(frame))

    def finish(self, cell):
        return self.until(cell, lambda content: content.get("execution_state") == "idle")

    def run(self, code):
        """What the cell printed. It must not fail."""
        contents = self.finish(self.start(code))
        assert not [content["traceback"] for content in contents if "traceback" in content]
        return "".join(content.get("text", "") for content in contents).strip()

    def control(self, verb):
        self._server.api("POST", f"api/kernels/{self.kernel}/{verb}", {})

    def close(self):
        self._socket.close()


class Socket:
    """Plain JSON-RPC. `news` holds the notifications that have come."""

    def __init__(self, server, **options):
        self._socket = _connect(server, "wuu/ws", **options)
        self._ids = itertools.count(1)
        self.news = []

    def request(self, method, **params):
        id = next(self._ids)
        request = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
        self._socket.send(json.dumps(request))
        return id

    def answer(self, method, **params):
        id = self.request(method, **params)
        while (message := json.loads(self._socket.recv())).get("id") != id:
            self.news.append(message)
        return message

    def call(self, method, **params):
        answer = self.answer(method, **params)
        assert "error" not in answer, answer
        return answer["result"]

    def close(self):
        self._socket.close()
