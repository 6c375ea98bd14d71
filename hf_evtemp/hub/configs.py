"""A corpus's configs: each view of it, whole and by language."""

from collections.abc import Mapping
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import EvtempError
from ..syntax import CachedParser, Parser, load_parser
from .corpus_copy import CorpusCopy
from .rows import FEATURES, PARSED_VIEWS, Row, bio_rows, document_rows, mention_rows, parsed_rows
from .tables import make_tables

Splits = dict[str, pa.Table]

_UNPARSED_VIEWS = {"documents": document_rows, "bio": bio_rows, "mentions": mention_rows}


class Configs:
    """`parser` is one for all languages, or one for each, as `syntax.load_parser` names them."""

    def __init__(self, copy: CorpusCopy, parser: str | Mapping[str, str] | None = None) -> None:
        self._copy, self._choice = copy, parser or {}
        self._parsers: dict[str, Parser] = {}
        self.parser_names: dict[str, str] = {}
        # Only a known collection is parted by language.
        self.languages = copy.languages if len(copy.collection.corpora) > 1 else []

    def named(self, name: str) -> Splits:
        """`bio`, or `bio-it` for one language."""
        view, _, lang = name.partition("-")
        if view not in FEATURES or (lang and lang not in self._copy.languages):
            languages = "".join(f", -{lang}" for lang in self._copy.languages)
            raise EvtempError(f"no config {name!r}; expected one of {', '.join(FEATURES)}, alone{languages}")
        if not (splits := self.view(view, lang or None)):
            raise EvtempError(f"the config {name!r} would be empty: the corpus has no such labels")
        return splits

    def view(self, view: str, lang: str | None = None) -> Splits:
        rows: dict[str, list[Row]] = {}
        for split, documents in self._copy.splits.items():
            documents = [document for document in documents if lang in (None, document.lang)]
            if view in PARSED_VIEWS:
                runs = groupby(documents, key=lambda document: document.lang or "en")
                rows[split] = [row for code, run in runs for row in parsed_rows(list(run), view, self.parser(code))]
            else:
                rows[split] = list(_UNPARSED_VIEWS[view](documents))
        return make_tables(rows, FEATURES[view])

    def parser(self, lang: str) -> Parser:
        if lang not in self._parsers:
            chosen = self._choice if isinstance(self._choice, str) else self._choice.get(lang)
            name = chosen or ("compact" if lang == "en" else "stanza")
            self._parsers[lang] = CachedParser(load_parser(name, lang=lang))
            self.parser_names[lang] = name
        return self._parsers[lang]


def in_language(splits: Splits, lang: str) -> Splits:
    tables = {split: table.filter(pc.field("lang") == lang) for split, table in splits.items()}
    return {split: table for split, table in tables.items() if table.num_rows}
