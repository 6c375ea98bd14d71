"""The package works from outside its checkout, offline, and without importing torch."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TAG_OFFLINE = """
import sys

def refuse_network(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event

sys.addaudithook(refuse_network)
import hf_evtemp.cli.main

assert hf_evtemp.cli.main.main(["tag", "--text", "Drivers will strike on Friday."]) == 0
assert hf_evtemp.model_path().startswith(sys.argv[1])
assert not {"torch", "transformers"} & set(sys.modules)
"""


def pip(*arguments):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *options], check=True)


def package_files(folder):
    files = filter(Path.is_file, (folder / "hf_evtemp").rglob("[!.]*"))
    return {path.relative_to(folder) for path in files if "__pycache__" not in path.parts}


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_package_tags_offline(route, tmp_path):
    if route == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
        (source,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    site = tmp_path / "site"
    pip("install", source, "--target", site)
    environment = os.environ | {"PYTHONPATH": str(site)}
    output = subprocess.check_output([sys.executable, "-c", TAG_OFFLINE, site], cwd=tmp_path, env=environment)
    assert [(e["text"], e["status"]) for e in json.loads(output)["events"]] == [("strike", "FUTURE")]
    assert list(site.glob("*/evtemp*"))
    if route == "wheel":  # the report's assets, the word lists, the labels and the cards come too
        assert package_files(site) == package_files(ROOT)


@pytest.mark.parametrize("folder", sorted((ROOT / "hf_evtemp" / "pretrained").iterdir()), ids=lambda path: path.name)
def test_shipped_models_keep_to_their_size(folder):
    megabytes = {"accurate": 12, "fast": 18, "depchain-lstm": 14, "bilstm-crf": 6}[folder.name]
    assert sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) <= megabytes * 1e6
