"""A scene with other params, other keys in its `[world]`, or more in it."""

import copy
import hashlib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from . import impel
from .places import CACHE


@dataclass(frozen=True)
class Variant:
    """`tables` is the scene's TOML."""

    tables: dict[str, Any]

    @staticmethod
    def of(scene: impel.Scene, params: Mapping[str, object] | None = None) -> "Variant":
        tables = tomllib.loads(Path(impel.path(scene)).read_text(encoding="utf-8"))
        for name, value in (params or {}).items():
            if name not in tables.get("params", {}):
                raise ValueError(f"{scene} has no param {name!r}")
            tables["params"][name] = value
        return Variant(tables)

    def copy(self) -> "Variant":
        return Variant(copy.deepcopy(self.tables))

    def with_world(self, **keys: object) -> "Variant":
        return Variant(self.tables | {"world": self.world | keys})

    def with_parts_of(self, other: "Variant") -> "Variant":
        """With the other's bodies, links and the like as well."""
        lists = {name: parts for name, parts in other.tables.items() if isinstance(parts, list)}
        return Variant(self.tables | {name: self.tables.get(name, []) + parts for name, parts in lists.items()})

    @property
    def world(self) -> dict[str, Any]:
        return dict(self.tables.get("world", {}))

    @property
    def dimensions(self) -> int:
        return int(self.world.get("dimensions", 2))

    @property
    def duration(self) -> float:
        return self.evaluate([self.world.get("duration", 10)])[0]

    def file(self) -> Path:
        """Writes it out, under a name that its text decides."""
        text = tomli_w.dumps(self.tables).encode()
        path = CACHE / "scenes" / f"{hashlib.sha256(text).hexdigest()[:16]}.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)
        return path

    def evaluate(self, values: list[object]) -> list[float]:
        """What Impel makes of numbers, quantities, or formulas in the params."""
        names = [f"value{index}" for index in range(len(values))]
        probe = {"params": self.tables.get("params", {}), "body": [{"vars": dict(zip(names, values, strict=True))}]}
        return [float(value) for value in impel.sample(Variant(probe).file(), 0, ",".join(names))[0]]

    def vector(self, value: str | list[object]) -> impel.Array:
        """The same, for a vector."""
        parts: list[object] = value if isinstance(value, list) else [f"({value}).{a}" for a in "xyz"[: self.dimensions]]
        return np.array(self.evaluate(parts))
