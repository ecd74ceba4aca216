"""A stand-in for the part of GitHub's REST API that ci/action/comment uses.

It listens on a free local port, which it writes to the file `port`, and keeps its state in state.json:
`comments`, `pulls`, the token's `user` or null, and `answers` to give before any real one.
"""

import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlparse

FORBIDDEN = {"message": "Resource not accessible by integration"}


class Api(BaseHTTPRequestHandler):
    def page_of(self, items):
        url = urlparse(self.path)
        query = parse_qs(url.query)
        size, page = min(int(query.get("per_page", [30])[0]), 100), int(query.get("page", [1])[0])
        link = f"<http://{self.headers['Host']}{url.path}?per_page={size}&page=%d>"
        links = [link % 1 + '; rel="first"'] * (page > 1) + [link % (page + 1) + '; rel="next"'] * (page * size < len(items))
        return 200, items[(page - 1) * size : page * size], {"Link": ", ".join(links)} if links else {}

    def route(self, state, sent):
        words = urlparse(self.path).path.split("/")[4:]
        if state["answers"]:
            return state["answers"].pop(0)
        if self.headers["Authorization"] != "Bearer secret":
            return 401, {"message": "Bad credentials"}, {}
        if self.path == "/user":
            return (200, state["user"], {}) if state["user"] else (403, FORBIDDEN, {})
        if words == ["pulls"]:
            return self.page_of(state["pulls"])
        if words[0] == "pulls":
            return 200, next(pull for pull in state["pulls"] if pull["number"] == int(words[1])), {}
        if self.command == "GET":
            return self.page_of([each for each in state["comments"] if each["issue"] == int(words[1])])
        if state.get("read_only"):
            return 403, FORBIDDEN, {}
        if len(sent["body"]) > 65536:
            return 422, {"message": "Validation Failed"}, {}
        if self.command == "PATCH":
            next(each for each in state["comments"] if each["id"] == int(words[2])).update(sent)
            return 200, {}, {}
        user = state["user"] or {"login": "github-actions[bot]", "type": "Bot"}
        state["comments"].append({"id": len(state["comments"]) + 1, "issue": int(words[1]), "user": user, **sent})
        return 201, {}, {}

    def answer(self):
        with open("state.json") as file:
            state = json.load(file)
        size = int(self.headers.get("Content-Length", 0))
        status, body, headers = self.route(state, json.loads(self.rfile.read(size)) if size else None)
        with open("state.json", "w") as file:
            json.dump(state, file)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = answer


server = HTTPServer(("127.0.0.1", 0), Api)
with open("port.new", "w") as port:
    port.write(str(server.server_port))
os.rename("port.new", "port")
server.serve_forever()
