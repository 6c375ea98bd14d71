"""Follow the manual: each page's blocks run in order, in a fresh folder, and show what the page says they do.

The corpora, the Hub, a cluster and a large encoder have small stand-ins. A block below `<!-- not run: reason -->`
would take hours: it is parsed instead, and its recipes are run as far as their missing data.
"""

import argparse
import gzip
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack, nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock
from urllib.request import urlopen

import pytest

from hf_evtemp import Document
from hf_evtemp.cli.main import make_parser

from .hub.conftest import data, evaluate  # noqa: F401
from .support.pages import PAGES, ROOT, anchors, blocks, inline_code, links
from .training.conftest import save_encoder

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
PYTHON = shlex.quote(sys.executable)
PROGRAMS = f"""
python() {{ {PYTHON} "$@"; }}
evtemp() {{ python -m hf_evtemp "$@"; }}
hf() {{ python -m huggingface_hub.cli.hf "$@"; }}
accelerate() {{ shift; python -m accelerate.commands.launch --main_process_port=0 "$@"; }}
"""
# The tests run in what the first makes, and `.ci/run` runs the README's line with the last. The `hub` fixture signs in.
DONE_ALREADY = ("python3 -m venv .venv", ". .venv/bin/activate", "hf auth login", "pytest")

by_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def commands(code):
    lines = (re.sub(r"\s+# .*", "", line) for line in code.replace("\\\n", "").splitlines())
    return [command.strip().removeprefix(".venv/bin/") for line in lines if line for command in line.split(" && ")]


def assert_shows(output, shown):
    """Line breaks and the kind of quotation mark do not count, and "…" or "..." stands for anything."""
    output, shown = (" ".join(text.replace('"', "'").split()) for text in (output, shown))
    assert re.search(".*".join(map(re.escape, re.split(r"…|\.\.\.", shown))), output), f"it prints: {output}"


class Parsed(Exception):
    """Stops a script once it has accepted its arguments."""


class Reader:
    """Someone who types in a page's blocks."""

    def __init__(self, page, request, stack):
        self.page, self.fixture, self.stack = page, request.getfixturevalue, stack
        self.patch, self.capsys, self.hub = map(self.fixture, ("monkeypatch", "capsys", "hub"))
        self.names = {"__name__": "__main__"}
        self.address = None

    def prepare(self, code):
        """Lay out what this code takes for granted, and fill in its placeholders."""
        for name in ("examples", "recipes", "dataset_scripts", "benchmarks", "hf_evtemp", "pyproject.toml"):
            if re.search(rf"{name}/|{name}'|-r {name} ", code) and not Path(name).exists():
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, name)
        if "articles/*.jsonl.gz" in code:
            shutil.rmtree("events", ignore_errors=True)  # an earlier job's
            Path("articles").mkdir(exist_ok=True)
            Path("articles/a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "Drivers will strike."}'))
            self.start_cluster()
            code = code.replace("tcp://HOST:8786", self.address)
        if "evaluate.load" in code:
            self.fixture("evaluate")
        if "evtemp demo" in code:
            self.patch.setattr("gradio.Blocks.block_thread", self.visit)
        corpora = self.fixture("data")
        code = code.replace("DATA/", f"{corpora}/").replace("LDC2017T09", f"{corpora}/ldc")
        return code.replace("--parser-es spacy", f"--parser-es {corpora}/es.conllu")

    def start_cluster(self):
        from distributed import LocalCluster

        if not self.address:
            settings = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
            cluster = LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **settings)
            self.address = self.stack.enter_context(cluster).scheduler_address
            slurm = nullcontext(Mock(scheduler_address=self.address))
            self.patch.setitem(sys.modules, "dask_jobqueue", SimpleNamespace(SLURMCluster=lambda **_: slurm))

    @staticmethod
    def visit(demo):
        with urlopen(demo.local_url) as response:
            assert b"Find events" in response.read()
        demo.close(verbose=False)

    def sh(self, block):
        for command in commands(self.prepare(block.code)):
            words = shlex.split(command)
            if command in DONE_ALREADY:
                continue
            if words[:2] == ["pip", "install"]:
                assert set(",".join(re.findall(r"\[(.*?)\]", command)).split(",")) <= {"", *EXTRAS}
            elif words[0] == "dask":  # it would listen on every interface; the stand-in cluster takes its place
                from distributed.cli import dask_scheduler, dask_worker

                {"scheduler": dask_scheduler, "worker": dask_worker}[words[1]].main.make_context("dask", words[2:])
            elif not block.runs:
                self.check(words)
            else:
                output = self.run(command, words, terminal=block.shown is not None)
        if block.runs and block.shown is not None:
            assert_shows(output, block.shown)

    def run(self, command, words, *, terminal):
        """In this process where no shell is needed, which saves importing torch for each."""
        if words[0] == "evtemp" and not {"|", ">", "<"} & set(words):
            with self.patch.context() as patch:
                patch.setattr(sys.stdout, "isatty", lambda: terminal)
                patch.setenv("NO_COLOR", "1")
                code, output, error = self.fixture("evtemp")(*words[1:])
            assert code == 0, f"{command}: {error}"
        elif words[0] == "python" and words[1].endswith(".py"):
            self.run_script(words[1:])
            output = self.capsys.readouterr().out
        else:
            loopback = {"ACCELERATE_USE_CPU": "true", "GLOO_SOCKET_IFNAME": "lo", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
            shell = ["bash", "-eo", "pipefail", "-c", PROGRAMS + command]
            output = subprocess.check_output(shell, env=self.hub.env | loopback, encoding="utf-8")
        if "-o" in words:
            assert Path(words[words.index("-o") + 1]).exists(), command
        return output

    def run_script(self, arguments):
        self.patch.setattr(sys, "argv", arguments)
        self.patch.syspath_prepend(Path(arguments[0]).parent.resolve())
        runpy.run_path(arguments[0], run_name="__main__")

    def check(self, words):
        if words[:2] == ["evtemp", "train"]:
            Path("DATA").mkdir(exist_ok=True)
            code, _, error = self.fixture("evtemp")(*words[1:])
            assert code == 1 and "error: DATA" in error.splitlines()[-1], error
        elif words[0] == "evtemp":
            make_parser().parse_args(words[1:])
        else:
            assert words[0] == "python", f"no way to check {words[0]}"
            parse = argparse.ArgumentParser.parse_args

            def parse_and_stop(*arguments):
                raise Parsed(parse(*arguments))

            with self.patch.context() as patch, pytest.raises(Parsed):
                patch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
                self.run_script(words[1:])

    def python(self, block):
        """A comment after `print` that opens like a value is what it prints."""
        code = compile("\n" * block.line + self.prepare(block.code), str(self.page), "exec")
        if block.runs:
            self.capsys.readouterr()
            exec(code, self.names)
            output = self.capsys.readouterr().out
            comments = re.findall(r"print\(.*\)  # ([\[{\d].*|[A-Z]+)$", block.code, re.MULTILINE)
            assert_shows(output, "…".join([*comments, block.shown or ""]))

    def toml(self, block):
        """A recipe, trained with a tiny encoder and the example data under the names that it gives."""
        recipe = tomllib.loads(block.code)
        save_encoder(Path(recipe["model"]["encoder"]))
        for source in recipe["data"]:
            shutil.copy(ROOT / "examples/labelled/train.jsonl", source["path"])
        Path("shown.toml").write_text(block.code, encoding="utf-8")
        self.sh(block._replace(code="evtemp train shown.toml -o runs/shown"))

    def json(self, block):
        record = json.loads(block.code)
        assert Document.from_dict(record).to_dict() == record


@pytest.mark.skipif(os.name != "posix", reason="the manual's commands are a POSIX shell's")
@by_page
def test_blocks(page, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        reader = Reader(page, request, stack)
        for block in blocks(page):
            getattr(reader, block.language)(block)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert "://" in link or (target.exists() and (not anchor or anchor in anchors(target))), link


@by_page
def test_files_and_commands_in_running_text(page, evtemp):
    for code in inline_code(page):
        if re.fullmatch(r"(?:recipes|examples|benchmarks|tests|hf_evtemp)/[\w./-]*", code):
            assert (ROOT / code).exists(), code
        elif code.startswith("evtemp "):
            status, usage, _ = evtemp(code.split()[1], "--help")
            assert status == 0 and all(f"{option} " in usage for option in re.findall(r"--[\w-]+", code)), code


def test_the_readme_lists_every_page_and_extra():
    readme = PAGES[0]
    assert {page.relative_to(ROOT).as_posix() for page in PAGES[1:]} <= set(links(readme))
    assert set(EXTRAS) - {"dev"} <= set(inline_code(readme))


@pytest.mark.parametrize("command", ["tag", "explain", "demo"])
def test_every_option_is_described(command, evtemp):
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    options = set(re.findall(r"(?<=\[)--[\w-]+", evtemp(command, "--help")[1]))
    assert options and options <= set(re.findall(r"--[\w-]+", manual))
