"""Tell one model's weights from another's."""

import hashlib
from pathlib import Path


def weights_digest(folder: Path) -> str:
    """Of every safetensors file in a model folder, adapters included."""
    digest = hashlib.sha256()
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("adapter/*.safetensors")]):
        with path.open("rb") as weights:
            digest.update(hashlib.file_digest(weights, "sha256").digest())
    return digest.hexdigest()
