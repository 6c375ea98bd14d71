import functools
import json
import os
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import settings

from .support import sitecustomize as loopback
from .support.stand_in import TOKEN, StandInHub

# The Hugging Face libraries read these once, on import.
_HUB = StandInHub()
_CACHES = tempfile.TemporaryDirectory(prefix="evtemp-tests-")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # on a busy machine, torch's threads spend minutes waiting for each other
os.environ |= {
    "HF_HUB_OFFLINE": "1",  # no test may need the network
    "HF_ENDPOINT": _HUB.url,
    "HF_ASSETS_CACHE": f"{_CACHES.name}/assets",
    "HF_MODULES_CACHE": f"{_CACHES.name}/modules",
    "HF_HUB_DISABLE_XET": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "no_proxy": "127.0.0.1,localhost",
}
threading.Thread(target=_HUB.serve_forever, daemon=True).start()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def evtemp(capsys):
    """Run the command in this process. Returns exit code, standard output and standard error."""
    from hf_evtemp.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def write_jsonl(tmp_path):
    def write(records, name="input.jsonl"):
        path = tmp_path / name
        path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def public_data():
    """The folder of public corpora that docs/data.md describes."""
    if "EVTEMP_DATA" not in os.environ:
        pytest.skip("EVTEMP_DATA does not name a folder of the public corpora")
    return Path(os.environ["EVTEMP_DATA"])


@pytest.fixture(scope="session")
def shipped():
    """Gives a shipped model's tagger, loaded once. Skips where its encoder is not in the Hugging Face cache."""
    from huggingface_hub import try_to_load_from_cache

    import hf_evtemp
    from hf_evtemp.tagging.loading import read_config

    @functools.cache
    def tagger(name):
        encoder = read_config(Path(hf_evtemp.model_path(name))).get("adapted_encoder")
        if encoder and not try_to_load_from_cache(encoder["name"], "model.safetensors", revision=encoder["revision"]):
            pytest.skip(f"{name} needs {encoder['name']}: `evtemp tag --model {name} --text Hello` downloads it once")
        return hf_evtemp.load(name)

    with pytest.MonkeyPatch.context() as patch:
        # An encoder's export takes most of a minute, and those of the tests' small models must not push it out.
        patch.setattr("hf_evtemp.tagging.exports._CACHED_EXPORTS", 1_000)
        yield tagger


@pytest.fixture
def hf_caches(tmp_path_factory, monkeypatch):
    """Empty caches for the Hugging Face libraries in this process."""
    home = tmp_path_factory.mktemp("hf-home")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(home / "hub"))
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", home / "datasets")
    monkeypatch.setattr("datasets.config.DOWNLOADED_DATASETS_PATH", home / "datasets" / "downloads")
    return home


@pytest.fixture
def hub(hf_caches, monkeypatch):
    """An empty Hub on loopback, with this process signed in to it. `hub.env` does the same for a subprocess."""
    from huggingface_hub import HfFileSystem

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("datasets.config.USE_PARQUET_EXPORT", False)  # it would ask datasets-server.<host>
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    HfFileSystem.clear_instance_cache()
    _HUB.repos.clear()
    _HUB.blobs.clear()
    python_path = os.pathsep.join(filter(None, [str(Path(loopback.__file__).parent), os.getenv("PYTHONPATH")]))
    _HUB.env = os.environ | {
        "HF_HOME": str(hf_caches),
        "HF_MODULES_CACHE": str(hf_caches / "modules"),
        "PYTHONPATH": python_path,
    }
    loopback.attempts.clear()
    yield _HUB
    assert not loopback.attempts
