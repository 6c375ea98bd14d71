"""The `evaluate` module's folder, and the copy of it that runs without this package."""

import re
from importlib.util import find_spec, resolve_name
from pathlib import Path

from ..errors import EvtempError

METRIC = "event_scores"

_FOLDER = Path(__file__).parent.parent / "scoring" / METRIC
_OUR_IMPORT = re.compile(r"^from ((?:hf_evtemp\.|\.+)(?:\w+\.)*(\w+)) import ", re.MULTILINE)
_PAGE = b'<!doctype html><title>Event scores</title><p>See <a href="README.md">the metric card</a>.'


def metric_path() -> str:
    """For `evaluate.load`."""
    return str(_FOLDER)


def metric_files(name: str) -> dict[str, bytes]:
    """The files of a copy that `evaluate` finds under `name`, with the package's scoring code beside the script."""
    modules: dict[str, str] = {}
    script = _flatten((_FOLDER / f"{METRIC}.py").read_text(encoding="utf-8"), "hf_evtemp", modules)
    if "." in name or name in modules:
        raise EvtempError(f"`evaluate` could not load a metric named {name!r}; choose another name, without a dot")
    # `evaluate` fetches only the modules that the script itself imports.
    script += "\n\n" + "".join(f"from .{module} import __name__ as _{module}\n" for module in modules)
    code = {f"{module}.py": source.encode() for module, source in (modules | {name: script}).items()}
    return code | {"README.md": (_FOLDER / "README.md").read_bytes(), "index.html": _PAGE}


def _flatten(source: str, package: str, modules: dict[str, str]) -> str:
    """`source` with its imports of ours turned to siblings, which are added to `modules` in the same form."""
    for imported, module in _OUR_IMPORT.findall(source):
        if module not in modules:
            spec = find_spec(resolve_name(imported, package))
            assert spec and spec.origin and spec.parent
            modules[module] = _flatten(Path(spec.origin).read_text(encoding="utf-8"), spec.parent, modules)
    return _OUR_IMPORT.sub(r"from .\2 import ", source)
