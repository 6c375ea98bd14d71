"""Datasets whose `push_to_hub` is private by default and minds their corpus's terms, after any transformation.

The terms travel in `info.license`, which `datasets` copies to every dataset that it derives, and in each row.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from datasets import Dataset, DatasetDict
from huggingface_hub import CommitInfo, DatasetCard, HfApi
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import httpx

from ..corpora.terms import terms_of
from ..errors import EvtempError
from ..formats.dataset import CARD, CARD_KEY
from ..models.pushing import PushRefused, open_repo
from .dataset_card import TERMS_HEADING, terms_metadata, terms_section
from .recognition import corpora_in, is_known, restriction


def license_text(corpora: Iterable[str], license: str | None) -> str:
    """A line for each corpus, or else the licence that the user states."""
    return "\n".join(f"{name}: {terms_of(name).stated}" for name in corpora) or license or ""


def _splits(dataset: Dataset | DatasetDict) -> list[Dataset]:
    return list(dataset.values()) if isinstance(dataset, DatasetDict) else [dataset]


def _own_license(dataset: Dataset | DatasetDict) -> str | None:
    stated = {one.info.license or "" for one in _splits(dataset)}
    return min(stated) if len(stated) == 1 and re.fullmatch(r"[a-z0-9.-]+", min(stated)) else None


def corpora_of(dataset: Dataset | DatasetDict) -> list[str]:
    names = set()
    for one in _splits(dataset):
        names |= {line.partition(":")[0] for line in (one.info.license or "").splitlines()}
        names |= corpora_in(one.with_format("arrow"), one.column_names)
    return sorted(filter(is_known, names))


def guard(value: Any) -> Any:
    """A dataset as one of ours. Anything else is left as it is."""
    if type(value) is Dataset:
        value.__class__ = CorpusDataset
    elif isinstance(value, DatasetDict):
        return CorpusDatasetDict({split: guard(dataset) for split, dataset in value.items()})
    return value


def push_dataset(dataset: Dataset | DatasetDict, repo_id: str, *args: Any, **options: Any) -> CommitInfo:
    """The stock `push_to_hub`, between a check of the repository and a note of the terms in its card."""
    stock = DatasetDict.push_to_hub if isinstance(dataset, DatasetDict) else Dataset.push_to_hub
    given = inspect.signature(stock).bind(dataset, repo_id, *args, **options).arguments
    del given["self"], given["repo_id"]
    corpora, api = corpora_of(dataset), HfApi(token=given.get("token"))
    with hub_errors(repo_id):
        repo_id = open_repo(
            api, repo_id, repo_type="dataset", private=given.get("private"), restricted=restriction(corpora)
        )
        commit = stock(dataset, repo_id, **given)
        _note_terms(api, repo_id, corpora, _own_license(dataset), commit.pr_revision or given.get("revision"))
    return commit


def _note_terms(api: HfApi, repo_id: str, corpora: list[str], license: str | None, revision: str | None) -> None:
    card = DatasetCard.load(api.hf_hub_download(repo_id, CARD, repo_type="dataset", revision=revision))
    earlier = card.data.get(CARD_KEY, {}).get("corpora", [])
    new = [name for name in corpora if name not in earlier]
    if new or (license and not card.data.license):
        for key, value in terms_metadata([*earlier, *new], license).items():
            card.data[key] = value
        card.text += "\n" + terms_section(new, license).removeprefix(
            TERMS_HEADING if TERMS_HEADING in card.text else ""
        )
        api.upload_file(
            path_or_fileobj=str(card).encode(),
            path_in_repo=CARD,
            repo_id=repo_id,
            repo_type="dataset",
            revision=revision,
            commit_message="State the corpus's terms",
        )


@contextmanager
def hub_errors(repo_id: str) -> Iterator[None]:
    """Turn a refusal, ours or the Hub's, into one line."""
    try:
        yield
    except (PushRefused, HFValidationError) as error:
        raise EvtempError(" ".join(str(error).split())) from None
    except HfHubHTTPError as error:
        status = error.response.status_code
        hint = "; sign in with `hf auth login`, with a token that may write there" * (status in (401, 403))
        reason = " ".join((error.server_message or "").split())
        raise EvtempError(f"{repo_id}: the Hub answered {status} {reason}".rstrip() + hint) from None
    except (OfflineModeIsEnabled, httpx.TransportError) as error:
        raise EvtempError(f"{repo_id}: cannot reach the Hub ({type(error).__name__})") from None


class CorpusDataset(Dataset):
    def push_to_hub(self, repo_id: str, *args: Any, **options: Any) -> CommitInfo:
        """As `datasets` has it, but private unless `private=False`, which a restricted corpus refuses."""
        return push_dataset(self, repo_id, *args, **options)

    def _push_parquet_shards_to_hub(self, resolved_output_path: Any, *args: Any, **options: Any) -> Any:
        # A plain DatasetDict that the user made of our splits uploads each through here.
        if restricted := restriction(corpora_of(self)):
            repo_id = getattr(resolved_output_path, "repo_id", None)
            if not repo_id or not HfApi(token=options.get("token")).repo_info(repo_id, repo_type="dataset").private:
                raise EvtempError(f"the terms of {restricted} allow only a private repository; nothing was uploaded")
        return super()._push_parquet_shards_to_hub(resolved_output_path, *args, **options)


class CorpusDatasetDict(DatasetDict):
    def push_to_hub(self, repo_id: str, *args: Any, **options: Any) -> CommitInfo:
        """As `datasets` has it, but private unless `private=False`, which a restricted corpus refuses."""
        return push_dataset(self, repo_id, *args, **options)


def _guarding(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def guarded(*args: Any, **options: Any) -> Any:
        return guard(method(*args, **options))

    return guarded


# `datasets` gives its own classes back from map, filter, select and the rest, even to a subclass.
for _ours, _stock in ((CorpusDataset, Dataset), (CorpusDatasetDict, DatasetDict)):
    for _name, _method in vars(_stock).items():
        if inspect.isfunction(_method) and not _name.startswith("_") and _name not in vars(_ours):
            setattr(_ours, _name, _guarding(_method))
