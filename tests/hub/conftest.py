import json
import runpy
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

TIMEML = """<TimeML><DOCID>{name}</DOCID>
<DCT><TIMEX3 tid="t0" value="2020-05-04" functionInDocument="CREATION_TIME">May 4</TIMEX3></DCT>
<TEXT>Crews <EVENT eid="e1" class="OCCURRENCE">left</EVENT> early.
They <EVENT eid="e2" class="REPORTING">say</EVENT> so.</TEXT>
<MAKEINSTANCE eventID="e1" eiid="i1" polarity="POS" pos="VERB"/><MAKEINSTANCE eventID="e2" eiid="i2" polarity="NEG"/>
<TLINK eventInstanceID="i1" relatedToTime="t0" relType="BEFORE"/></TimeML>"""
CAT = """<Document doc_name="{name}"><token t_id="1" sentence="0" number="0">Gli</token>
<token t_id="2" sentence="0" number="1">operai</token><token t_id="3" sentence="0" number="2">vanno</token>
<token t_id="4" sentence="0" number="3">via</token><token t_id="5" sentence="1" number="0">Basta</token>
<Markables><EVENT m_id="1" class="OCCURRENCE"><token_anchor t_id="3"/><token_anchor t_id="4"/></EVENT>
<EVENT m_id="2" class=""><token_anchor t_id="5"/></EVENT></Markables></Document>"""
EVENTSTATUS = "\nA title\n\n2010-01-05\n\n{before}\n<CHUNK>\n{chunk}\n</CHUNK> ||| CU CU=3,NO=0\n"
SPANISH_PARSE = [("Habrá", "VERB", 0, "root"), ("una", "DET", 3, "det"), ("huelga", "NOUN", 1, "obj")]


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A few invented lines in the layout of each of the five corpora."""
    data = tmp_path_factory.mktemp("data")
    english = (
        "Angry bakers from the three northern towns of the long valley will launch a strike ||| FP FP=3,NO=0 soon."
    )
    put(data / "ldc/data/English/annotated-texts/a.txt", EVENTSTATUS.format(before="Bread is dear.", chunk=english))
    spanish = EVENTSTATUS.format(before="", chunk="Habrá una huelga ||| FT FT=3,NO=0")
    put(data / "ldc/data/Spanish/annotated_texts/b.txt", spanish)
    rows = [
        f"{n}\t{w}\t_\t{pos}\t_\t_\t{head}\t{rel}\t_\t_\n" for n, (w, pos, head, rel) in enumerate(SPANISH_PARSE, 1)
    ]
    put(data / "es.conllu", "".join(rows) + "\n")

    for folder, name in [
        ("EVENTI_CORPUS/Training-EVENTI-FBK/training-data/x", "primo"),
        ("EVENTI_CORPUS/Training-EVENTI-ILC", "cs.morph001"),
        ("EVENTI_Task_EVALITA_2014_Test-Gold_MAIN/Gold-Main/Gold-Main_taskABCD", "terzo"),
    ]:
        put(data / "elg/EVENTI_ELG" / folder / f"{name}.xml", CAT.format(name=name))

    for name in ("TBAQ-cleaned/TimeBank/a", "TBAQ-cleaned/TimeBank/quoted", "TBAQ-cleaned/AQUAINT/b", "te3-platinum/c"):
        put(data / f"tempeval3/{name}.tml", TIMEML.format(name=Path(name).name))
    put(data / "tempeval3/in-torque-dev.txt", "quoted\n")
    put(data / "tempeval3/TimebankDense.T3.txt", "")
    put(data / "tempeval3/event-times_normalized.tab", "")

    for language, words in [("italian", "Il treno parte"), ("espanol", "El tren sale")]:
        for folder in (f"training/{language}/data", f"test/{language}/key"):
            name, tables = f"{language}-{folder[:4]}", data / "tempeval2" / folder
            put(
                tables / "base-segmentation.tab", "".join(f"{name}\t0\t{n}\t{w}\n" for n, w in enumerate(words.split()))
            )
            put(tables / "event-extents.tab", f"{name}\t0\t2\tevent\te1\t1\n")

    passage = {"id": "p1", "text": "It rained and froze.", "source_doc": "a"}
    put(
        data / "torque/train-partial.jsonl",
        json.dumps(passage | {"events": [{"start": 3, "end": 9, "status": "PAST"}]}),
    )
    answer = {"answer": {"indices": ["(8,12)"]}}
    questions = {"What will happen in the future?": answer}
    dev = {"docid_c_sentid_1": {"passage": "It will thaw.", "events": answer, "question_answer_pairs": questions}}
    put(data / "torque/dev.json", json.dumps(dev))
    return data


@pytest.fixture
def labelled():
    return ROOT / "examples" / "labelled"


@pytest.fixture
def run_script(monkeypatch):
    """Run a script of the repository in this process, as `python` would."""

    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(str(ROOT / script), run_name="__main__")

    return run


@pytest.fixture
def evaluate(hf_caches, monkeypatch):
    """The `evaluate` library, with empty caches."""
    import evaluate

    monkeypatch.setattr("evaluate.config.HF_METRICS_CACHE", hf_caches / "metrics")
    monkeypatch.setattr("evaluate.config.DOWNLOADED_EVALUATE_PATH", hf_caches / "evaluate")
    monkeypatch.setattr("evaluate.config.HF_EVALUATE_OFFLINE", False)
    return evaluate
