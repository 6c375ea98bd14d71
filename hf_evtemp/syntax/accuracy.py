"""A parser's accuracy on a treebank."""

from pathlib import Path

from ..errors import EvtempError
from .conllu import read_conllu
from .text_parser import TextParser


def attachment_scores(parser: TextParser, treebank: Path) -> dict[str, float]:
    """UPOS accuracy, UAS and LAS in percent, with gold words and the parser's own tags.

    As in the CoNLL 2018 shared task, punctuation counts and the subtypes of relations do not.
    """
    sentences = [sentence for _, sentence in read_conllu(treebank)]
    if not sentences:
        raise EvtempError(f"{treebank} holds no sentences")
    right = {"upos": 0, "uas": 0, "las": 0}
    for gold, tree in zip(sentences, parser.analyse([gold.words for gold in sentences]), strict=True):
        for i in range(len(gold)):
            attached = tree.heads[i] == gold.heads[i]
            labelled = tree.relations[i].partition(":")[0] == gold.relations[i].partition(":")[0]
            right["upos"] += tree.upos[i] == gold.upos[i]
            right["uas"] += attached
            right["las"] += attached and labelled
    words = sum(map(len, sentences))
    return {name: round(100 * count / words, 2) for name, count in right.items()}
