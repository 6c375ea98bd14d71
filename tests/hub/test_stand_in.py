"""The stand-in behaves as the Hub does in the ways that the other tests rely on."""

import pytest
from huggingface_hub import HfApi, snapshot_download
from huggingface_hub.errors import RepositoryNotFoundError

from hf_evtemp.models.pushing import push_files


def test_the_libraries_own_push_is_public_and_stays_so(hub):
    api = HfApi()
    api.create_repo("org/plain")
    api.create_repo("org/plain", private=True, exist_ok=True)
    assert api.repo_info("org/plain").private is False


def test_a_private_repository_opens_only_with_the_token(hub, tmp_path):
    push_files({"README.md": b"A card", "deep/er/model.safetensors": b"weights"}, "org/secret")
    snapshot_download("org/secret", local_dir=tmp_path)
    assert (tmp_path / "deep/er/model.safetensors").read_bytes() == b"weights"
    with pytest.raises(RepositoryNotFoundError):
        HfApi(token=False).repo_info("org/secret")
