import hashlib
import json
import shutil
import socket
import subprocess
import sys
import threading
from fractions import Fraction
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import pytest
import stanza
import torch
from stanza.resources import common as resources

from hf_evtemp.errors import EvtempError
from hf_evtemp.syntax import load_parser, stanza_parser


def test_the_package_imports_no_parser_library():
    code = "import sys, hf_evtemp.syntax; assert not {'torch', 'stanza', 'spacy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_unknown_parsers_folders_and_languages(compact_folder, tmp_path):
    with pytest.raises(EvtempError, match="unknown parser 'stanzas'"):
        load_parser("stanzas", lang="en")
    with pytest.raises(EvtempError, match=r"no resources\.json"):
        load_parser(tmp_path, lang="en")
    with pytest.raises(EvtempError, match="models for the language 'es'"):
        load_parser(compact_folder, lang="es")


@pytest.mark.parametrize("processor", ["tokenize", "pos", "depparse", "pretrain"])
def test_a_checkpoint_with_pickled_objects_is_refused(compact_folder, tmp_path, processor):
    folder = shutil.copytree(compact_folder, tmp_path / "parser")
    path = folder / "en" / processor / "compact.pt"
    torch.save(torch.load(path, weights_only=True) | {"extra": Fraction(1, 2)}, path)
    with pytest.raises(EvtempError, match="more than weights"):
        load_parser(folder, lang="en")


def test_a_truncated_checkpoint_is_reported(compact_folder, tmp_path):
    folder = shutil.copytree(compact_folder, tmp_path / "parser")
    path = folder / "en" / "pos" / "compact.pt"
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(EvtempError, match="cannot load the Stanza models"):
        load_parser(folder, lang="en")


def test_stanzas_multiword_tokens_lend_their_offsets(compact):
    token = {"id": (1, 2), "text": "della", "start_char": 0, "end_char": 5}
    document = stanza.Document([[token, {"id": 1, "text": "di"}, {"id": 2, "text": "la"}]], text="della")
    with patch.object(compact._pipeline, "bulk_process", return_value=[document]):
        [[(sentence, _)]] = compact.parse(["  della"], [[(2, 7)]])
    assert (sentence.words, sentence.spans) == (("di", "la"), ((2, 7), (2, 7)))


def test_a_missing_spacy_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(EvtempError, match="'spacy' extra"):
        load_parser("spacy", lang="en")


def test_spacy_pipelines(spacy_parser):
    assert spacy_parser.scheme == "spacy"
    with pytest.raises(EvtempError, match="spacy download absent_pipeline"):
        load_parser("spacy:absent_pipeline", lang="en")
    with pytest.raises(EvtempError, match="is for 'en', not 'it'"):
        load_parser("spacy:en_core_web_sm", lang="it")
    with pytest.raises(EvtempError, match="no dependency parser"):
        load_parser("spacy:blank:en", lang="en")


@pytest.fixture
def official(compact_folder, tmp_path, monkeypatch):
    """Stanza's download site on loopback, offering the compact pipeline, and an empty cache."""
    site = shutil.copytree(compact_folder, tmp_path / "site")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    url = f"http://127.0.0.1:{server.server_port}"
    listing = json.loads((site / "resources.json").read_text()) | {"url": url + "/{lang}/{filename}"}
    for path in site.rglob("*.pt"):
        listing["en"][path.parent.name][path.stem]["md5"] = hashlib.md5(path.read_bytes()).hexdigest()
    (site / f"resources_{resources.DEFAULT_RESOURCES_VERSION}.json").write_text(json.dumps(listing))
    monkeypatch.setattr(resources, "DEFAULT_RESOURCES_URL", url)
    monkeypatch.setattr(resources, "DEFAULT_MODEL_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(stanza_parser, "is_offline_mode", lambda: False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield site
    server.shutdown()
    server.server_close()


def test_official_models_are_downloaded_once(official):
    load_parser("stanza", lang="en")
    shutil.rmtree(official)
    [[(sentence, head)]] = load_parser("stanza", lang="en").parse(["They will strike."], [[(10, 16)]])
    assert sentence.words[head] == "strike"


def test_a_language_that_stanza_lacks(official):
    with pytest.raises(EvtempError, match="no official models for the language 'xx'"):
        load_parser("stanza", lang="xx")


def test_a_failed_download_says_so_and_can_be_repeated(official):
    model = official / "en" / "depparse" / "compact.pt"
    aside = model.rename(official / "aside")
    with pytest.raises(EvtempError, match="download failed"):
        load_parser("stanza", lang="en")
    aside.rename(model)
    assert load_parser("stanza", lang="en").scheme == "ud"


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_without_a_network_official_models_fail_at_once(official, monkeypatch, listening):
    monkeypatch.setattr(stanza_parser, "CONNECT_TIMEOUT_SECONDS", 0.1)
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        if listening:
            dead_end.listen()
        monkeypatch.setattr(resources, "DEFAULT_RESOURCES_URL", f"http://127.0.0.1:{dead_end.getsockname()[1]}")
        with pytest.raises(EvtempError, match=r"models for 'en' are not in .* no connection"):
            load_parser("stanza", lang="en")


def test_offline_mode_forbids_the_download(official, monkeypatch):
    monkeypatch.setattr(stanza_parser, "is_offline_mode", lambda: True)
    with pytest.raises(EvtempError, match="HF_HUB_OFFLINE"):
        load_parser("stanza", lang="en")
