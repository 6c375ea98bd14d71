"""The command line that the scripts in dataset_scripts/ share."""

import argparse
import logging
import sys
from collections.abc import Sequence

from ..corpora import CORPORA
from ..errors import EvtempError
from .catalog import COLLECTIONS


def main(name: str, description: str | None, argv: Sequence[str] | None = None) -> None:
    corpora = {CORPORA[corpus].lang: corpus for corpus in COLLECTIONS[name].corpora}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", metavar="DATA", help="your copy of the corpus")
    parser.add_argument("-o", "--output", metavar="DIR", default=f"runs/{name}", help="(default: %(default)s)")
    parser.add_argument("--encoding", metavar="E", help="of the corpus's files (default: UTF-8)")
    if len(corpora) > 1:
        parser.add_argument("--lang", choices=corpora, help="this language alone (default: all that are there)")
    for lang in corpora if "chains" in COLLECTIONS[name].views else ():
        default = "compact" if lang == "en" else "stanza, downloaded once"
        text = f"compact, stanza, spacy[:PACKAGE], a folder or a .conllu file (default: {default})"
        parser.add_argument(f"--parser-{lang}", metavar="P", help=text)
    given = vars(parser.parse_args(argv))

    from .dataset_folder import build_dataset  # after --help, which need not wait for 🤗 Datasets

    logging.basicConfig(format="%(message)s")
    logging.getLogger("hf_evtemp").setLevel(logging.INFO)
    try:
        folder = build_dataset(
            given["data"],
            given["output"],
            corpus=corpora.get(given.get("lang", ""), name),
            encoding=given["encoding"],
            parser={lang: given[f"parser_{lang}"] for lang in corpora if given.get(f"parser_{lang}")},
        )
    except (EvtempError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"wrote {folder}", file=sys.stderr)
