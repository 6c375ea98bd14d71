"""Recipe files: TOML, checked in full before any work starts."""

import dataclasses
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from huggingface_hub.dataclasses import type_validator

from ..errors import InputError
from ..formats.source import ReadOptions, located, read_text

_Settings = TypeVar("_Settings")


@dataclass(frozen=True, kw_only=True)
class CardSettings:
    """Any recipe's `[card]` table: Markdown for the model's card."""

    summary: str = ""
    notes: str = ""
    limits: str = ""


@dataclass(frozen=True)
class Recipe:
    path: Path
    content: dict[str, Any]
    card: dict[str, str] = dataclasses.field(default_factory=dict)  # apart, since it has no bearing on the run

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        if not path.is_file():
            raise InputError(path, None, "no such recipe file")
        with located(path, None):
            content = tomllib.loads(read_text(path, ReadOptions.encoding))
        recipe = cls(path, content, content.pop("card", {}))
        recipe.parse(recipe.card, CardSettings, "[card]")
        return recipe

    def allow(self, *keys: str) -> None:
        """Refuse a top-level key that nothing would read."""
        if unknown := set(self.content) - {"kind", *keys}:
            raise InputError(self.path, None, f"unknown key {min(unknown)!r}; expected {', '.join(keys)}")

    def table(self, name: str, settings: type[_Settings]) -> _Settings:
        """`[name]`, as a dataclass."""
        return self.parse(self.content.get(name, {}), settings, f"[{name}]")

    def tables(self, name: str, settings: type[_Settings]) -> list[_Settings]:
        """Each `[[name]]`, as a dataclass."""
        tables = self.content.get(name, [])
        if not isinstance(tables, list):
            raise InputError(self.path, None, f"write [[{name}]], once for each")
        return [self.parse(table, settings, f"[[{name}]]") for table in tables]

    def parse(self, table: object, settings: type[_Settings], where: str) -> _Settings:
        types = {field.name: field.type for field in dataclasses.fields(settings)}  # type: ignore[arg-type]
        try:
            if not isinstance(table, Mapping):
                raise ValueError("must be a table")
            for key, value in table.items():
                if key not in types:
                    raise ValueError(f"unknown key {key!r}; expected {', '.join(types)}")
                type_validator(key, value, float | int if types[key] is float else types[key])
            return settings(**table)
        except (TypeError, ValueError) as error:
            raise InputError(self.path, None, f"{where}: {error}") from None
