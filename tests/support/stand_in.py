"""A small Hub on loopback, with as much of the API as the real clients use to push and to load."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

USER = "me"
TOKEN = "hf_standin"

_API = re.compile(r"/api/(model|dataset|space)s/([^/]+/[^/]+)(?:/([\w-]+)/([^/]+)/?(.*))?")
_FILE = re.compile(r"(?:/(dataset|space)s)?/([^/]+/[^/]+)/resolve/([^/]+)/(.+)")
_LARGE = (".safetensors", ".parquet", ".onnx", ".pt")  # these go through LFS


def _sha(content):
    return hashlib.sha1(content).hexdigest()


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=lambda: {_sha(b""): {}})  # by sha, each file's content by path
    refs: dict = field(default_factory=lambda: {"main": _sha(b"")})


class Refusal(Exception):
    """A status, and the error code that the clients look for."""


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.blobs = {}
        self.env = {}

    def create(self, repo_id, repo_type="model", *, private):
        self.repos[repo_type, repo_id] = Repo(private)

    def files(self, repo_id, repo_type="model", revision="main"):
        repo = self.repos[repo_type, repo_id]
        return repo.commits[repo.refs[revision]]

    def is_private(self, repo_id, repo_type="model"):
        return self.repos[repo_type, repo_id].private

    def address(self, repo_id, repo_type):
        return f"{self.url}/{repo_id}" if repo_type == "model" else f"{self.url}/{repo_type}s/{repo_id}"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self):
        url = urlsplit(self.path)
        self.query = parse_qs(url.query)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.signed_in = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        self.status, self.reply_headers = 200, {}
        try:
            reply = self.route(url.path)
        except Refusal as refusal:
            self.status, self.reply_headers["X-Error-Code"] = refusal.args
            reply = {"error": refusal.args[1]}
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(self.status)
        for name, value in (self.reply_headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def route(self, path):
        if path.startswith("/lfs/"):
            self.server.blobs[path.removeprefix("/lfs/")] = self.body
            return {}
        if self.command == "POST" and not self.signed_in:
            raise Refusal(401, "Unauthorized")
        if path == "/api/repos/create":
            return self.create(json.loads(self.body))
        if path == "/api/validate-yaml":
            return {}
        if path.endswith(".git/info/lfs/objects/batch"):
            objects = json.loads(self.body)["objects"]
            return {
                "objects": [o | {"actions": {"upload": {"href": f"{self.server.url}/lfs/{o['oid']}"}}} for o in objects]
            }
        if match := _API.fullmatch(path):
            self.open(match[1], match[2])
            action = getattr(self, f"api_{(match[3] or 'revision').replace('-', '_')}")
            return action(unquote(match[4] or "main"), unquote(match[5] or ""))
        if match := _FILE.fullmatch(path):
            self.open(match[1] or "model", match[2])
            return self.resolve(unquote(match[3]), unquote(match[4]))
        raise Refusal(404, "NotFound")

    def create(self, request):
        repo_id, repo_type = f"{request['organization'] or USER}/{request['name']}", request.get("type", "model")
        if (repo_type, repo_id) in self.server.repos:
            self.status = 409  # and, as on the Hub, its visibility stays
        else:
            self.server.create(repo_id, repo_type, private=request.get("visibility") == "private")
        return {"url": self.server.address(repo_id, repo_type)}

    def open(self, repo_type, repo_id):
        self.repo, self.repo_id, self.repo_type = self.server.repos.get((repo_type, repo_id)), repo_id, repo_type
        if self.repo is None or (self.repo.private and not self.signed_in):
            raise Refusal(404, "RepoNotFound")

    def at(self, revision):
        if (sha := self.repo.refs.get(revision, revision)) not in self.repo.commits:
            raise Refusal(404, "RevisionNotFound")
        self.reply_headers["X-Repo-Commit"] = sha
        return sha, self.repo.commits[sha]

    def resolve(self, revision, path):
        if (content := self.at(revision)[1].get(path)) is None:
            raise Refusal(404, "EntryNotFound")
        self.reply_headers["ETag"] = f'"{_sha(content)}"'
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            self.status = 206
            return content[int(wanted[1]) : int(wanted[2] or len(content)) + 1]
        return content

    def entries(self, revision):
        files = self.at(revision)[1]
        folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
        return [{"type": "directory", "path": path, "oid": _sha(path.encode())} for path in sorted(folders)] + [
            {"type": "file", "path": path, "oid": _sha(content), "size": len(content)}
            for path, content in files.items()
        ]

    def api_revision(self, revision, _):
        sha, files = self.at(revision)
        siblings = [{"rfilename": path} for path in files]
        return {"id": self.repo_id, "sha": sha, "private": self.repo.private, "siblings": siblings}

    def api_tree(self, revision, folder):
        prefix, recursive = folder and f"{folder}/", self.query.get("recursive", [""])[0].lower() == "true"
        inside = [entry for entry in self.entries(revision) if entry["path"].startswith(prefix)]
        if folder and not inside:
            raise Refusal(404, "EntryNotFound")
        return [entry for entry in inside if recursive or "/" not in entry["path"].removeprefix(prefix)]

    def api_paths_info(self, revision, _):
        return [entry for entry in self.entries(revision) if entry["path"] in parse_qs(self.body.decode())["paths"]]

    def api_branch(self, branch, _):
        self.repo.refs.setdefault(branch, self.repo.refs["main"])
        return {}

    def api_preupload(self, revision, _):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith(_LARGE) else "regular" for path in paths}
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}

    def api_commit(self, revision, _):
        parent, files = self.at(revision)
        files = dict(files)
        for operation in map(json.loads, self.body.splitlines()):
            kind, value = operation["key"], operation["value"]
            if kind == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
            elif kind == "deletedFile":
                del files[value["path"]]
        sha, number = _sha(parent.encode() + self.body), len(self.repo.refs)
        self.repo.commits[sha] = files
        self.repo.refs[f"refs/pr/{number}" if "create_pr" in self.query else revision] = sha
        address = self.server.address(self.repo_id, self.repo_type)
        return {
            "commitOid": sha,
            "commitUrl": f"{address}/commit/{sha}",
            "pullRequestUrl": f"{address}/discussions/{number}",
        }
