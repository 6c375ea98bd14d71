"""A dataset's card. Its metadata lists the configs for `datasets`, and the corpora whose terms apply."""

import html
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import DatasetCard, DatasetCardData

from ..corpora import CORPORA
from ..corpora.terms import license_of, terms_of
from ..formats.dataset import CARD_KEY, FORMAT_VERSION
from ..tagging.tagger import language_code
from .corpus_copy import CorpusCopy
from .recognition import restriction

TERMS_HEADING = "## Source and terms"

_MENTION = "As `mentions`, with `words`, the `target` among them, and their `heads`, `relations` and `upos`:"
_VIEWS = {
    "documents": "A document: `text` and its `events`, each with `start`, `end`, `class`, `status` and `negated`. "
    "Where `exhaustive` is false, unmarked words are unknown, not negatives.",
    "bio": "A sentence: `tokens` and their `tags`. B-EVENT and I-EVENT mark an event of unknown class.",
    "mentions": "An event that has a status: its sentence as `text`, its `start` and `end`, and the status as `label`.",
    "chains": f"{_MENTION} the mention's dependency chain (Dai et al. 2017).",
    "windows": f"{_MENTION} seven words on each side.",
    "trees": f"{_MENTION} the whole sentence.",
}


def terms_metadata(corpora: Sequence[str], license: str | None = None) -> dict[str, Any]:
    """The user's own `license` does not replace a corpus's."""
    stated = license_of(map(terms_of, corpora)) if corpora else license or "unknown"
    return {"license": stated, CARD_KEY: {"format_version": FORMAT_VERSION, "corpora": list(corpora)}}


def terms_section(corpora: Sequence[str], license: str | None = None) -> str:
    credits = [CORPORA[name].credit if name in CORPORA else name for name in corpora]
    lines = list(dict.fromkeys(f"- {c}. Terms: {terms_of(n).stated}" for c, n in zip(credits, corpora, strict=True)))
    if license or not corpora:
        lines.append(f"- The uploader's own files. Terms: {html.escape(license or 'none stated')}.")
    warning = "\n\n**Restricted: keep this dataset private.** Its text may not be passed on." * bool(
        restriction(corpora)
    )
    return f"{TERMS_HEADING}\n\n" + "\n".join(lines) + warning + "\n"


def make_card(
    copy: CorpusCopy,
    configs: Sequence[Mapping[str, Any]],
    counts: Mapping[str, Mapping[str, int]],
    parsers: Mapping[str, str],
) -> DatasetCard:
    """`configs` is the metadata's list, and `counts` the rows of each config's splits."""
    title = html.escape(copy.collection.title)
    data = DatasetCardData(
        pretty_name=copy.collection.title,
        language=sorted(set(map(language_code, copy.languages))) or None,
        task_categories=["token-classification"],
        tags=["events", "timeml", "hf_evtemp"],
        configs=list(configs),
        **terms_metadata(copy.corpora, copy.license),
    )
    sizes = _table(
        ["Config", *copy.splits],
        ([f"`{name}`", *(f"{rows.get(split, 0):,}" for split in copy.splits)] for name, rows in counts.items()),
    )
    views = _table(["Config", "A row is"], ([f"`{view}`", _VIEWS[view]] for view in _VIEWS if view in counts))
    parsed = "; ".join(f"{lang}: `{Path(name).name}`" for lang, name in parsers.items())
    sections = [
        f"# {title}",
        copy.collection.notes or "Texts and their events.",
        f'```python\nimport datasets\n\ndatasets.load_dataset("FOLDER_OR_REPO", "{next(iter(counts))}")\n```',
        "`evtemp evaluate` and a recipe's `[[data]]` take it by folder or Hub id too.",
        "## Rows",
        sizes,
        views,
        "Offsets are code points, the end exclusive. A null label is unknown. `extra_json`, where there is one, holds "
        "the fields that fit no one column type.",
        f"The parses are automatic, and no part of the corpus. Parsers: {parsed}." if parsed else "",
        terms_section(copy.corpora, copy.license),
    ]
    return DatasetCard(f"---\n{data.to_yaml()}\n---\n\n" + "\n\n".join(filter(None, sections)))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
