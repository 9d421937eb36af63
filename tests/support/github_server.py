"""One pull request on a pretend GitHub, for the real `gh`. It keeps the real one's known rules.

`gh` is told to send everything to this server's socket, so no request can leave the machine.
"""

import json
import re
import socketserver
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

ROOT = "/repos/acme/shop"


class Denied(Exception):
    pass


class GitHubServer:
    """Pull request 7 is `branch` against `main` in a real repository, as of the last `push()`."""

    def __init__(self, repository, branch):
        self.repository, self.branch, self.login = repository, branch, "dana"
        self.commits, self.comments, self.summaries, self.reviews, self.writes = [], [], [], [], []
        self.fail = {}
        """For the start of "METHOD path": a status to give once. A negative one is given after the write."""
        self._folder = tempfile.TemporaryDirectory()
        folder = Path(self._folder.name)
        (folder / "config.yml").write_text(f"http_unix_socket: {folder}/socket\n")
        self.environment = {"GH_CONFIG_DIR": str(folder), "GH_TOKEN": "dummy", "GH_REPO": "acme/shop"}
        self.environment["GH_NO_UPDATE_NOTIFIER"] = "1"
        self._server = socketserver.ThreadingUnixStreamServer(f"{folder}/socket", _Handler)
        self._server.github = self

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self._folder.cleanup()

    def push(self):
        self.commits = self._git("rev-list", "--reverse", f"main..{self.branch}").split()
        for comment in self.comments:
            lines = self._lines(self.commits[-1], comment["path"])
            moved = [
                n
                for (side, n), (_, text) in lines.items()
                if (side, text) == (comment["side"], comment["code"])
            ]
            comment["line"] = moved[0] if moved else None

    def add(self, into, body, login=None, **more):
        number = len(self.comments) + len(self.summaries) + 100
        into.append({"id": number, "body": body.strip(), "user": {"login": login or self.login}, **more})
        return into[-1]

    def answer(self, method, path, query, body):  # noqa: C901
        if any(len(each.get("body", "")) > 65_536 for each in (body, *body.get("comments", ()))):
            raise Denied(422, "Body is too long (maximum is 65536 characters)")
        pull = {"number": 7, "state": "open", "title": "Retry", "head": {"sha": self.commits[-1]}}
        pull["html_url"] = "https://github.test/acme/shop/pull/7"
        match method, path.removeprefix(ROOT).strip("/").split("/"):
            case "GET", ["user"]:
                if self.login.endswith("[bot]"):
                    raise Denied(403, "Resource not accessible by integration")
                return 200, {"login": self.login}
            case "POST", ["graphql"]:
                return 200, {"data": {"viewer": {"login": self.login}}}
            case "GET", ["pulls"]:
                return 200, [pull] * (query["head"] == [f"acme:{self.branch}"])
            case "GET", ["commits", sha, "pulls"]:
                if sha not in self.commits:
                    raise Denied(422, f"No commit found for SHA: {sha}")
                return 200, [pull]
            case "GET", ["pulls", "7"]:
                return 200, pull
            case "GET", ["pulls", "7", "commits"]:
                return 200, [{"sha": each} for each in self.commits]
            case "GET", ["pulls", "7", "files"]:
                names = self._git("diff", "--name-only", "-z", f"main...{self.commits[-1]}").split("\0")[:-1]
                return 200, [
                    {"filename": name, "patch": self._patch(self.commits[-1], name)} for name in names
                ]
            case "GET", ["pulls" | "issues" as kind, "7", "comments"]:
                return 200, self.comments if kind == "pulls" else self.summaries
            case "POST", ["issues", "7", "comments"]:
                return 201, self.add(self.summaries, body["body"])
            case "PATCH", ["pulls" | "issues" as kind, "comments", number]:
                for comment in self.comments if kind == "pulls" else self.summaries:
                    if comment["id"] == int(number) and comment["user"]["login"] == self.login:
                        comment["body"] = body["body"].strip()
                        return 200, comment
            case "POST", ["pulls", "7", "reviews"]:
                return 200, self._review(body)
        raise Denied(404, "Not Found")

    def _review(self, review):
        if review.get("event") != "COMMENT" or not review.get("body") or len(review["comments"]) > 30:
            raise Denied(422, "This server takes only a submitted comment review of a sane size")
        if review.get("commit_id") not in self.commits:
            raise Denied(422, "The commit is not part of the pull request")
        codes = []
        for each in review["comments"]:
            lines = self._lines(review["commit_id"], each["path"])
            last = lines.get((each["side"], each["line"]))
            first = lines.get((each.get("start_side"), each["start_line"])) if "start_line" in each else last
            if not first or not last or first[0] != last[0] or each.get("start_line", 0) >= each["line"]:
                raise Denied(422, "Line could not be resolved")
            codes.append(last[1])
        self.reviews.append(review)
        for each, code in zip(review["comments"], codes, strict=True):
            self.add(self.comments, code=code, **each)
        return {"id": len(self.reviews)}

    def _git(self, *words):
        return subprocess.run(
            ["git", *words], cwd=self.repository, capture_output=True, text=True, check=True
        ).stdout

    def _patch(self, commit, name):
        diff = self._git("diff", "-U3", f"main...{commit}", "--", name)
        return diff[diff.find("\n@@") + 1 :].rstrip("\n") if "\n@@" in diff else ""

    def _lines(self, commit, name):
        """By side and number: the hunk and the text."""
        lines, hunk = {}, 0
        for row in self._patch(commit, name).splitlines():
            if ranges := re.match(r"@@ -(\d+)\S* \+(\d+)", row):
                old, new, hunk = int(ranges[1]), int(ranges[2]), hunk + 1
            elif not row.startswith("\\"):
                lines[("LEFT", old) if row[0] == "-" else ("RIGHT", new)] = hunk, row[1:]
                old, new = old + (row[0] != "+"), new + (row[0] != "-")
        return lines


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        github, address = self.server.github, urlsplit(self.path)
        query, link = parse_qs(address.query), None
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        call = f"{self.command} {address.path.removeprefix(ROOT)}"
        failure = next((github.fail.pop(start) for start in [*github.fail] if call.startswith(start)), 0)
        try:
            if failure > 0:
                raise Denied(failure, "As the test asked")
            status, answer = github.answer(self.command, address.path, query, body)
            github.writes += [call] * (self.command != "GET" and "graphql" not in call)
            if failure:
                raise Denied(-failure, "As the test asked")
        except Denied as denial:
            status, answer = denial.args[0], {"message": denial.args[1]}
        if isinstance(answer, list):
            size, page = min(100, int(query.get("per_page", [30])[0])), int(query.get("page", [1])[0])
            if len(answer) > page * size:
                link = f'<https://api.github.com{address.path}?per_page={size}&page={page + 1}>; rel="next"'
            answer = answer[(page - 1) * size : page * size]
        data = json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            "Link": link,
        }.items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PATCH = do_GET
