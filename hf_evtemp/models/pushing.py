"""The one way up to the Hub. The libraries' own pushes are public by default; ours are private."""

import logging
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitInfo, CommitOperationAdd, CommitOperationDelete, HfApi, ModelCard

from .provenance import CARD, KEPT_CARD, PARSER_FILES, PARSER_FOLDER, is_generated, signed, unsigned

logger = logging.getLogger(__name__)

# These go with one set of weights, so that new weights retire the old ones.
WEIGHT_FILES = (
    "model*.safetensors",
    "model.safetensors.index.json",
    "*.onnx",
    "training.json",
    "scores.json",
    "adapter/*",
    "parser/*",
)

_PUSH_OPTIONS = ("private", "token", "commit_message", "commit_description", "revision", "create_pr", "tags")


class PushRefused(ValueError):
    """The push would have made something public that was not meant to be."""


def open_repo(
    api: HfApi, repo_id: str, *, repo_type: str, private: bool | None, restricted: str | None = None, **options: Any
) -> str:
    """Create the repository, or check the one that exists, and give its full id.

    Only `private=False` allows a public one. `restricted` names a corpus that no public one may hold.
    """
    refusal = f"the terms of {restricted} do not allow a public repository"
    if restricted and private is False:
        raise PushRefused(refusal)
    created = api.create_repo(repo_id, repo_type=repo_type, private=private is not False, exist_ok=True, **options)
    # The Hub ignores `private` for a repository that exists.
    if private is not False and not api.repo_info(created.repo_id, repo_type=repo_type).private:
        remedy = refusal if restricted else "to push there all the same, give --public (private=False in Python)"
        raise PushRefused(f"{created.repo_id} exists and is public; {remedy}")
    return created.repo_id


def push_files(
    files: Mapping[str, Path | bytes],
    repo_id: str,
    *,
    repo_type: str = "model",
    private: bool | None = None,
    restricted: str | None = None,
    replaces: Sequence[str] = (),
    tags: Sequence[str] = (),
    token: str | bool | None = None,
    commit_message: str | None = None,
    commit_description: str | None = None,
    revision: str | None = None,
    create_pr: bool = False,
    **repo_options: Any,
) -> CommitInfo:
    """One commit of `files`, by their paths in the repository. It deletes the others that match `replaces`.

    `tags` are added to a model's card.
    """
    api = HfApi(token=token)
    repo_id = open_repo(api, repo_id, repo_type=repo_type, private=private, restricted=restricted, **repo_options)
    if revision and not create_pr and not revision.startswith("refs/pr/"):
        api.create_branch(repo_id, branch=revision, repo_type=repo_type, exist_ok=True)
    earlier = api.list_repo_files(repo_id, repo_type=repo_type, revision=revision)
    if repo_type == "model" and CARD in files:
        present = Path(api.hf_hub_download(repo_id, CARD, revision=revision)) if CARD in earlier else None
        files = {**files, CARD: _model_card(_as_text(files[CARD]), _as_text(present or b""), tags, repo_id).encode()}
    stale = [name for name in earlier if name not in files and any(fnmatchcase(name, glob) for glob in replaces)]
    return api.create_commit(
        repo_id,
        [*map(CommitOperationDelete, stale), *(CommitOperationAdd(name, content) for name, content in files.items())],
        repo_type=repo_type,
        commit_message=commit_message or "Upload with hf_evtemp",
        commit_description=commit_description,
        revision=revision,
        create_pr=create_pr,
    )


def _model_card(ours: str, present: str, tags: Sequence[str], repo_id: str) -> str:
    """As in a folder, a generated card does not replace one that someone has written or edited."""
    if present and is_generated(ours) and not is_generated(present) and ModelCard(present).text.strip():
        logger.warning(KEPT_CARD, f"the {CARD} of {repo_id}")
        ours = present
    if not tags:
        return ours
    card = ModelCard(unsigned(ours) if is_generated(ours) else ours)
    card.data["tags"] = list(dict.fromkeys([*(card.data.get("tags") or []), *tags]))
    return signed(str(card)) if is_generated(ours) else str(card)


def _as_text(content: Path | bytes) -> str:
    return content.decode() if isinstance(content, bytes) else content.read_text(encoding="utf-8", errors="replace")


def files_under(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


class PrivatePushMixin:
    """Goes before the transformers class among the bases of a config, model, tokenizer or pipeline."""

    def push_to_hub(self, repo_id: str, **options: Any) -> CommitInfo:
        """Upload what `save_pretrained` writes, to a private repository unless `private=False`."""
        pushing = {name: options.pop(name) for name in _PUSH_OPTIONS if name in options}
        tags = pushing.pop("tags", None) or []
        tags = [*([tags] if isinstance(tags, str) else tags), *(getattr(self, "model_tags", None) or [])]
        with TemporaryDirectory() as folder:
            self.save_pretrained(folder, **options)
            files = files_under(Path(folder))
            # The parser is a copy of a folder that someone may have worked in.
            parser = {path for pattern in PARSER_FILES for path in Path(folder).glob(pattern)}
            files = {name: path for name, path in files.items() if path in parser or not name.startswith(PARSER_FOLDER)}
            replaces = WEIGHT_FILES if any(fnmatchcase(name, WEIGHT_FILES[0]) for name in files) else ()
            return push_files(files, repo_id, replaces=replaces, tags=tags, **pushing)

    def save_pretrained(self, save_directory: Any, *args: Any, push_to_hub: bool = False, **options: Any) -> Any:
        repo_id = options.pop("repo_id", None) or Path(save_directory).resolve().name
        pushing = {name: options.pop(name) for name in _PUSH_OPTIONS if name in options}
        saved = super().save_pretrained(save_directory, *args, **options)  # type: ignore[misc]
        if push_to_hub and options.get("is_main_process", True):
            # Saved afresh, since the user's folder may hold anything.
            self.push_to_hub(repo_id, **pushing, **options)
        return saved
