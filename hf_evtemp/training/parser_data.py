"""The files that Stanza's trainers read, made from a UD treebank and a spaCy package."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from stanza.models.common.pretrain import PretrainedWordVocab
from stanza.models.common.vocab import VOCAB_PREFIX_SIZE
from stanza.utils.conll import CoNLL
from stanza.utils.datasets import prepare_tokenizer_data

from ..errors import EvtempError, require


def write_plain_treebank(source: Path, target: Path) -> None:
    """Copy a treebank, keeping only what the compact pipeline predicts.

    Each word becomes a token ("do", "n't"), which saves a model for multi-word tokens. A word is its own
    lemma, as it will be at run time.
    """
    lines = []
    for sentence in CoNLL.conll2doc(str(source)).sentences:
        lines += [c for c in sentence.comments if c.startswith(("# newdoc", "# newpar"))]
        for token in sentence.tokens:
            for word in token.words:
                spaced = word is token.words[-1] and token.spaces_after
                row = [
                    word.id,
                    word.text,
                    word.text,
                    word.upos,
                    word.xpos or "_",
                    "_",
                    word.head,
                    word.deprel,
                ]
                lines.append("\t".join(map(str, [*row, "_", "_" if spaced else "SpaceAfter=No"])))
        lines.append("")
    target.write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_tokenizer_files(treebank: Path) -> None:
    """Write a plain treebank's running text (.txt) and a label for each character (.labels) beside it."""
    paragraphs = [""]
    for sentence in CoNLL.conll2doc(str(treebank)).sentences:
        if any(comment.startswith(("# newdoc", "# newpar")) for comment in sentence.comments):
            paragraphs.append("")
        paragraphs[-1] += "".join(token.text + token.spaces_after for token in sentence.tokens)
    text = treebank.with_suffix(".txt")
    text.write_text("\n\n".join(p.strip() for p in paragraphs if p) + "\n", encoding="utf-8")
    labels, expansions = treebank.with_suffix(".labels"), treebank.with_suffix(".json")
    prepare_tokenizer_data.main([str(text), str(treebank), "-o", str(labels), "-m", str(expansions)])


def write_vectors(
    target: Path, news: Iterable[Path], *, package: str, words: int, news_words: int, dimensions: int
) -> None:
    """Write a spaCy package's vectors of common words, reduced by PCA, as a Stanza pretrain file.

    The commonest `news_words` of the `news` files come first, since the package ranks words by web text.
    """
    try:
        vocab = require("spacy", "spacy").load(package).vocab
    except OSError as error:
        raise EvtempError(f"the recipe needs spaCy's vectors: run `python -m spacy download {package}`") from error
    counts = Counter(w for path in news for w in re.findall(r"[^\W\d]+", path.read_text(encoding="utf-8")))
    ranked = [word for word, _ in counts.most_common(news_words) if vocab.has_vector(word)]
    ranked += [vocab.strings[key] for key in vocab.vectors.key2row]  # in order of frequency
    rows: dict[str, int] = {}
    for word in ranked:
        # Stanza looks words up in lower case, so the commonest casing wins.
        if len(rows) < words and not word.isspace():
            rows.setdefault(word.lower(), vocab.vectors.key2row[vocab.strings[word]])
    matrix = np.asarray(vocab.vectors.data)[list(rows.values())]
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    matrix -= matrix.mean(axis=0)
    reduced = matrix @ np.linalg.svd(matrix, full_matrices=False).Vh[:dimensions].T
    table = np.vstack([np.zeros((VOCAB_PREFIX_SIZE, dimensions)), reduced / reduced.std()])
    vocabulary = PretrainedWordVocab(list(rows), lower=True)
    torch.save({"vocab": vocabulary.state_dict(), "emb": torch.tensor(table, dtype=torch.float32)}, target)
