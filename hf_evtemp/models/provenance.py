"""What a model folder holds beside the weights: the record of their training, their scores, and a parser."""

import hashlib
import json
import logging
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

logger = logging.getLogger(__name__)

RECORD, SCORES, CARD, PARSER_FOLDER = "training.json", "scores.json", "README.md", "parser"
PARSER_FILES = ("parser/resources.json", "parser/training.json", "parser/??/*/*.pt")
KEPT_CARD = "%s is kept as it was edited, and may describe other weights; delete it for a new one"

_SIGNATURE = "<!-- Written by hf_evtemp, which replaces this file unless it has been edited. Checksum {} -->\n"


@dataclass
class Provenance:
    """It goes with a model from the folder that it was loaded from to those that it is saved in."""

    record: dict[str, Any] | None = None
    scores: list[dict[str, Any]] | None = None
    parser_copies: list[Path] = field(default_factory=list)  # several, since Trainer deletes old checkpoints

    @classmethod
    def read(cls, folder: Path) -> "Provenance":
        parser = (folder / PARSER_FOLDER).resolve()
        return cls(read_record(folder), read_scores(folder), [parser] if parser.is_dir() else [])

    @property
    def parser(self) -> Path | None:
        found = next((copy for copy in self.parser_copies if copy.is_dir()), None)
        if self.parser_copies and not found:
            raise FileNotFoundError(f"the model's parser is no longer in {self.parser_copies[0]}")
        return found

    def after_change(self) -> "Provenance":
        """For other weights than those that were recorded: the data's terms still hold, and the scores do not."""
        if not self.record or "changed_from" in self.record:
            return Provenance(self.record, None, self.parser_copies)
        record = {
            "versions": self.record["versions"],
            "changed_from": {name: self.record.get(name) for name in ("name", "fingerprint", "recipe")},
            "data": [],
            "inherited": inherited_from(self.record, "start"),
        }
        return Provenance(record, None, self.parser_copies)

    def write(self, folder: Path) -> None:
        _replace_json(folder / RECORD, self.record, read_record)
        _replace_json(folder / SCORES, self.scores, read_scores)
        target = (folder / PARSER_FOLDER).resolve()
        if self.parser and self.parser != target:
            shutil.copytree(self.parser, target, dirs_exist_ok=True, copy_function=shutil.copyfile)
            self.parser_copies.append(target)


def inherited_from(record: dict[str, Any], role: str) -> list[dict[str, Any]]:
    """All the data behind a model, as entries for the record of one that it is the start or the teacher of."""
    entries = [*record.get("data", []), *record.get("inherited", [])]
    return [
        entry | {"through": "teacher" if entry.get("through") == "teacher" else role}  # a teacher's stays a teacher's
        for entry in entries
    ]


def read_record(folder: Path) -> dict[str, Any] | None:
    """None also where a file of that name is not one of ours."""
    record = read_json(folder / RECORD)
    versions = record.get("versions") if isinstance(record, dict) else None
    return record if isinstance(versions, dict) and "hf_evtemp" in versions else None


def read_scores(folder: Path) -> list[dict[str, Any]] | None:
    scores, keys = read_json(folder / SCORES), {"dataset", "split", "metric", "value"}
    ours = isinstance(scores, list) and all(isinstance(score, dict) and keys <= set(score) for score in scores)
    return scores if ours else None


def as_json(content: object) -> str:
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def signed(card: str) -> str:
    return card + _SIGNATURE.format(hashlib.sha256(card.encode()).hexdigest()[:12])


def is_generated(card: str) -> bool:
    """Whether we wrote it, and nobody has edited it since."""
    return card == signed(unsigned(card))


def unsigned(card: str) -> str:
    return card.rpartition(_SIGNATURE[:12])[0]


def replace_card(folder: Path, card: str | None) -> None:
    """Write or remove the card, unless the one there is the user's own work."""
    path = folder / CARD
    if path.exists() and not is_generated(path.read_text(encoding="utf-8", errors="replace")):
        logger.warning(KEPT_CARD, path)
        return
    _replace(path, card and signed(card))


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _replace_json(path: Path, content: object, read: Callable[[Path], object]) -> None:
    if not path.exists() or read(path.parent) is not None:
        _replace(path, None if content is None else as_json(content))
    elif content is not None:
        raise FileExistsError(f"{path} is not a file of hf_evtemp's: move it, or save the model in another folder")


def _replace(path: Path, text: str | None) -> None:
    path.unlink(missing_ok=True)  # in the Hub's cache it is a link to a shared file
    if text is not None:
        path.write_text(text, encoding="utf-8", newline="\n")
