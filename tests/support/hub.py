"""A Hugging Face hub on loopback, which serves folders as data sets to the real client."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "a" * 40


class Hub(ThreadingHTTPServer):
    """`datasets` maps a name to its folder. A file in `refused` is listed, but not sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.datasets, self.sent, self.refused = {}, [], set()
        self.is_down = False
        self.on_send = lambda: None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def _digest(file):
    return hashlib.sha1(file.read_bytes()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        path = unquote(urlsplit(self.path).path).removeprefix("/api")
        owner, name, action, *rest = path.removeprefix("/datasets/").split("/")
        if hub.is_down or (folder := hub.datasets.get(f"{owner}/{name}")) is None:
            self._reply(b"", status=403)
        elif action == "revision":
            self._reply(json.dumps({"id": f"{owner}/{name}", "sha": COMMIT}).encode())
        elif action == "tree":
            files = [
                {"type": "file", "path": file.relative_to(folder).as_posix()}
                | {"size": file.stat().st_size, "oid": _digest(file)}
                for file in folder.rglob("*")
                if file.is_file()
            ]
            self._reply(json.dumps(files).encode())
        else:
            self._send_file(folder, "/".join(rest[1:]))

    do_HEAD = do_GET

    def _send_file(self, folder, name):
        if self.command == "GET":
            if name in self.server.refused:
                return self._reply(b"", status=403)
            self.server.on_send()
            self.server.sent.append(name)
        file = folder / name
        return self._reply(file.read_bytes(), {"ETag": _digest(file), "X-Repo-Commit": COMMIT})

    def _reply(self, body, headers=(), status=200):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
