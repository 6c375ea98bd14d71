from pathlib import Path

import pytest

import hf_evtemp
from hf_evtemp.syntax import load_parser


@pytest.fixture(scope="session")
def compact_folder():
    return Path(hf_evtemp.__path__[0]) / "pretrained" / "depchain-lstm" / "parser"


@pytest.fixture(scope="session")
def compact(compact_folder):
    return load_parser(compact_folder, lang="en")


@pytest.fixture(scope="session")
def spacy_parser():
    pytest.importorskip("en_core_web_sm", reason="needs the spacy extra and en_core_web_sm")
    return load_parser("spacy", lang="en")


@pytest.fixture(scope="session", params=["compact", "spacy_parser"])
def parser(request):
    """Each parser of raw text in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def write_conllu(tmp_path):
    """Write sentences given as "word/UPOS/head/relation ...", where "2-3:della" is a multi-word token."""

    def write(*sentences, name="parses.conllu"):
        lines = []
        for sentence in sentences:
            number = 0
            for item in sentence.split(" "):
                if "/" in item:
                    form, upos, head, relation = item.split("/")
                    number += 1
                    lines.append(f"{number}\t{form}\t_\t{upos}\t_\t_\t{head}\t{relation}\t_\t_")
                else:
                    lines.append("\t".join([*item.split(":"), *"_" * 8]))
            lines.append("")
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write
