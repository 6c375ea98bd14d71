import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["HF_HUB_OFFLINE"] = "1"  # no test may need the network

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
