"""Tell one model's weights, or one job's input, from another's."""

import hashlib
from pathlib import Path


def files_digest(paths: list[Path]) -> str:
    """Of their names and contents, wherever they lie."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(ascii(path.name).encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def weights_digest(folder: Path) -> str:
    """Of every safetensors file in a model folder, adapters included."""
    return files_digest(sorted([*folder.glob("*.safetensors"), *folder.glob("adapter/*.safetensors")]))
