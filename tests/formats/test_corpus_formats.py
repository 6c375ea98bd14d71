import json

import pytest
from lxml import etree

from hf_evtemp import EvtempError, read, write
from hf_evtemp.corpora import read_corpus
from hf_evtemp.formats.event_times import anchor_status


def one(tmp_path, name, content, **options):
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    (document,) = read(path, **options)
    return document


def labels(document):
    assert all(document.text[e.start : e.end] == e.text for e in document.events)
    return [(e.text, e.event_class, e.status, e.negated) for e in document.events]


TIMEML = """<TimeML><DOCID>d1</DOCID>
<DCT><TIMEX3 tid="t0" value="2020-05-04" functionInDocument="CREATION_TIME">May 4</TIMEX3></DCT>
<TEXT>Crews <EVENT eid="e1" class="OCCURRENCE">left</EVENT> <TIMEX3 tid="t1">Monday</TIMEX3>, <!-- sic -->will not
<EVENT eid="e2" class="I_ACTION">try</EVENT> &amp; <EVENT eid="e3" class="REPORTING">say</EVENT> so.</TEXT>
<MAKEINSTANCE eventID="e1" eiid="i1" polarity="POS" pos="VERB"/><MAKEINSTANCE eventID="e2" eiid="i2" polarity="NEG"/>
<MAKEINSTANCE eventID="e3" eiid="i3"/>
<TLINK eventInstanceID="i1" relatedToTime="t0" relType="BEFORE"/>
<TLINK eventInstanceID="i1" relatedToTime="t1" relType="AFTER"/>
<TLINK timeID="t0" relatedToEventInstance="i2" relType="BEFORE"/>
<TLINK eventInstanceID="i3" relatedToTime="t0" relType="IS_INCLUDED"/></TimeML>"""


def test_timeml_status_is_the_link_to_the_creation_time(tmp_path):
    document = one(tmp_path, "a.tml", TIMEML)
    assert (document.id, document.extra) == ("d1", {"date": "2020-05-04"})
    assert document.text == "Crews left Monday, will not\ntry & say so."
    assert labels(document) == [
        ("left", "OCCURRENCE", "PAST", False),
        ("try", "I_ACTION", "FUTURE", True),
        ("say", "REPORTING", None, None),
    ]


def test_timeml_faults_name_their_line(tmp_path):
    with pytest.raises(EvtempError, match=r"a\.tml:4: unknown class 'PLAN'"):
        one(tmp_path, "a.tml", TIMEML.replace("I_ACTION", "PLAN"))
    with pytest.raises(EvtempError, match=r"a\.tml:4: not well-formed"):
        one(tmp_path, "a.tml", TIMEML.replace("&amp;", "&"))


def test_xml_cannot_pull_in_another_file(tmp_path):
    (tmp_path / "private").write_text("secret")
    content = f'<!DOCTYPE TimeML [<!ENTITY x SYSTEM "{tmp_path / "private"}">]><TimeML><TEXT>&x;</TEXT></TimeML>'
    with pytest.raises(EvtempError, match="not well-formed"):
        one(tmp_path, "a.tml", content)


def tempeval2(folder, sentences, events, **tables):
    folder.mkdir(parents=True)
    rows = [f"d\t{s}\t{t}\t{w}" for s, sentence in enumerate(sentences) for t, w in enumerate(sentence.split())]
    rows[1] = rows[1].replace("\t", "  ")
    tables["base_segmentation"] = "\n".join(rows)
    tables["event_extents"] = "".join(f"d\t{s}\t{t}\tevent\te{i}\t1\n" for i, (s, t) in enumerate(events, 1))
    for name, content in tables.items():
        (folder / f"{name.replace('_', '-')}.tab").write_text(content, encoding="utf-8")
    return next(read(folder.parent))


def test_tempeval2_italian_reads_as_ordinary_text(tmp_path):
    document = tempeval2(
        tmp_path / "italian" / "data",
        ["E' finita l' opera , perche' ( un po' ) non sara' in-grado-di muoversi *SI .", '<< Basta >> , " dice " .'],
        [(0, 1), (0, 11), (0, 12), (1, 5)],
        event_attributes="d\t0\t11\tevent\te2\t1\tpolarity\tNEG\nd\t0\t1\tevent\te1\t1\tmodality\t\n",
        tlinks_dct_events="d\te1\tt0\tbefore\nd\te2\tt0\tafter\nd\te3\tt0\toverlap-or-after\n",
    )
    assert document.text == 'È finita l’opera, perché (un po’) non sarà in grado di muoversi. «Basta», "dice".'
    assert document.lang == "it"
    assert labels(document) == [
        ("finita", None, "PAST", None),
        ("sarà", None, "FUTURE", True),
        ("in grado di", None, None, None),
        ("dice", None, None, None),
    ]


def test_tempeval2_spanish_with_repeated_and_empty_attributes(tmp_path):
    attributes = "d\t0\t1\tevent\te1\t1\tclass\tSTATE\n" * 2 + "d\t0\t3\tevent\te2\t1\tclass\t\n"
    sentences = ["¿ Hay por_fin huelga ?"]
    document = tempeval2(tmp_path / "espanol" / "key", sentences, [(0, 1), (0, 3)], event_attributes=attributes)
    assert document.text == "¿Hay por fin huelga?"
    assert [(event.text, event.event_class) for event in document.events] == [("Hay", "STATE"), ("huelga", None)]


def test_tempeval2_refuses_an_event_on_no_token(tmp_path):
    with pytest.raises(EvtempError, match=r"event-extents\.tab:2: d has no token 9"):
        tempeval2(tmp_path / "italian" / "data", ["due parole"], [(0, 1), (0, 9)])


def cat(markables, words="Lo sciopero  finirà presto", name="c1", relations=""):
    tokens = "".join(f'<token t_id="{i}" sentence="0">{w}</token>\n' for i, w in enumerate(words.split(" "), 1))
    return f'<Document doc_name="{name}">{tokens}<Markables>{markables}</Markables>{relations}</Document>'


EVENTI = """<EVENT m_id="1" class="" pos="NOUN"><token_anchor t_id="2"/></EVENT>
<EVENT m_id="2" class="ASPECTUAL" polarity="POS"><token_anchor t_id="3"/><token_anchor t_id="4"/></EVENT>"""


def test_cat_keeps_token_ids_around_an_empty_token(tmp_path):
    document = one(tmp_path, "gold file.xml", cat(EVENTI))
    assert labels(document) == [("sciopero", None, None, None), ("finirà", "ASPECTUAL", None, False)]
    assert document.exhaustive
    write([document], tmp_path / "out", format="cat")
    root = etree.parse(tmp_path / "out" / "gold file.xml")
    assert root.xpath("token/@t_id") == ["1", "2", "3", "4", "5"]
    assert root.xpath("Markables/EVENT/token_anchor/@t_id") == ["2", "4"]


def test_the_other_cat_flavours_are_partly_labelled(tmp_path):
    mention = '<EVENT_MENTION m_id="1" time="FUTURE" polarity="NEG"><token_anchor t_id="1"/><token_anchor t_id="3"/>'
    document = one(tmp_path, "a.xml", cat(f'{mention}</EVENT_MENTION><EVENT m_id="2"/>', "call it off"))
    assert (labels(document), document.exhaustive) == ([("call it off", None, "FUTURE", True)], False)
    assert document.events[0].parts == [(0, 4), (8, 11)]

    markables = '<ACTION_OCCURRENCE m_id="1"><token_anchor t_id="1"/></ACTION_OCCURRENCE><TIME m_id="2" DCT="TRUE"/>'
    link = '<Relations><TLINK relType="AFTER"><source m_id="2"/><target m_id="1"/></TLINK></Relations>'
    assert labels(one(tmp_path, "b.xml", cat(markables, "riots", relations=link))) == [("riots", None, "PAST", False)]


STANDOFF = """<Task><TEXT>
Rossi & figli chiude .
L' accordo e' in vigore .
</TEXT><TAGS><EVENT start="14" class="OCCURRENCE"/><EVENT start="37" end="46" class="STATE"/></TAGS></Task>"""


def test_eventi_standoff_with_a_bare_ampersand(tmp_path):
    document = one(tmp_path, "a.xml", STANDOFF)
    assert document.text == "Rossi & figli chiude. L'accordo e' in vigore."
    assert labels(document) == [("chiude", "OCCURRENCE", None, None), ("in vigore", "STATE", None, None)]


def test_eventi_folders_and_the_development_split(tmp_path, caplog):
    root = tmp_path / "EVENTI_ELG"
    one(root, "EVENTI_CORPUS/Training-EVENTI-FBK/training-data/part/a.xml", cat(EVENTI, name="a"))
    one(root, "EVENTI_CORPUS/Training-EVENTI-ILC/cs.morph001.txt.xml", STANDOFF)
    one(root, "EVENTI_CORPUS/Training-EVENTI-ILC/cs.morph0012.xml", STANDOFF)
    one(root, "EVENTI_Task_EVALITA_2014_Test-Gold_MAIN/Gold-Main/Gold-Main_taskABCD/t.xml", cat(EVENTI, name="t"))
    caplog.set_level("INFO")
    ids = {split: [d.id for d in read_corpus("eventi", tmp_path, split)] for split in ("train", "dev", "test")}
    assert ids == {"train": ["a", "cs.morph0012"], "dev": ["cs.morph001.txt"], "test": ["t"]}
    assert "EVENTI dev: 2 events; the paper has 301" in caplog.text


EVENTSTATUS = """
Huelga en el puerto

2010-01-05

La ciudad está en calma.
<CHUNK>
Tras la marcha, ||| PA PA=3,NO=0 habrá huelga ||| FP FP=2,NO=1 en marzo ||| NO NO=3 .
</CHUNK> ||| CU CU=3,NO=0
"""


def test_eventstatus(tmp_path):
    name = "data/Spanish/annotated_texts/a.txt"
    document = one(tmp_path, name, EVENTSTATUS.encode("latin-1"), encoding="latin-1")
    assert document.text == "La ciudad está en calma.\nTras la marcha, habrá huelga en marzo .\n"
    assert labels(document) == [("marcha", None, "PAST", None), ("huelga", None, "FUTURE", None)]
    assert (document.events[1].extra["label"], document.lang, document.exhaustive) == ("FP", "es", False)
    assert [document.text[m["start"] : m["end"]] for m in document.extra["not_unrest"]] == ["marzo"]
    assert [d.events for d in read_corpus("eventstatus-es", tmp_path, encoding="latin-1")] == [document.events]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("||| PA", "||| XX", ":8: unknown label 'XX'"),
        ("PA=3,NO=0", "PA=3", ":8: ||| must stand in a chunk"),
        ("||| CU", "||| PA", ":9: expected <CHUNK>"),
        ("</CHUNK> ||| CU CU=3,NO=0", "", ":9: the last <CHUNK> is not closed"),
    ],
)
def test_eventstatus_refuses_what_does_not_fit(tmp_path, old, new, message):
    with pytest.raises(EvtempError) as error:
        one(tmp_path, "a.txt", EVENTSTATUS.replace(old, new))
    assert message in str(error.value)


def test_conll_from_other_tools(tmp_path):
    content = (
        "# text = piano B\n1 Vuole V I-ISTATE\n2 andare V I-OCCURRENCE\n3 via B I-OCCURRENCE\n\n1 Parte V I-EVENT\n"
    )
    document = one(tmp_path, "a.conll", content)
    assert [(e.text, e.event_class) for e in document.events] == [
        ("Vuole", "I_STATE"),
        ("andare via", "OCCURRENCE"),
        ("Parte", None),
    ]
    with pytest.raises(EvtempError, match=r"a\.conll:2: unknown class 'PER'"):
        one(tmp_path, "a.conll", "a O\nb B-PER\n")
    with pytest.raises(EvtempError, match="token ranges"):
        one(tmp_path, "a.conll", "1-2 dello O\n1 di O\n2 lo O\n")


def test_torque_status_needs_exactly_one_answer(tmp_path):
    def answer(*indices):
        return {"answer": {"indices": indices}}

    questions = {
        "What events have already finished?": answer("(0,4)", "(5,9)"),
        "What will happen in the future?": answer("(5,9)"),
    }
    passage = {"passage": "left vote ran", "events": answer("(0,4)", "(5,9)", "(10,13)")}
    document = one(tmp_path, "a.json", json.dumps({"docid_x_sentid_1": passage | {"question_answer_pairs": questions}}))
    assert [event.status for event in document.events] == ["PAST", None, None]
    assert (document.extra["source_doc"], document.exhaustive) == ("x", False)


@pytest.mark.parametrize(
    ("anchor", "status"),
    [
        ("2000-05-04", "PAST"),
        ("2000-05-05", None),
        ("before2000-05-05", "PAST"),
        ("after2000-05-05", "FUTURE"),
        ("after2000-05-01before2000-05-09", None),
        ("beginPoint=2000-05-05endPoint=after2000-05-05", "ONGOING"),
        ("beginPoint=before2000-05-05endPoint=2000-05-05", None),
        ("n/a", None),
    ],
)
def test_event_time_anchors(anchor, status):
    assert anchor_status(anchor, "2000-05-05") == status
