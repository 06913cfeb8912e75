"""Writing small glTF rigs, and running three-vrm on them."""

import json
import shutil
import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .places import BENCH, CACHE

Array = NDArray[np.float64]
Json = dict[str, Any]


def write(
    path: Path, nodes: list[Json], extensions: Json, times: Array, keys: dict[tuple[int, str], Array], padding: int = 0
) -> None:
    """A .glb whose root is node 0, with one clip. `keys` has the values at `times` for each node and property."""
    binary, accessors = b"", []
    for values in (times, *keys.values()):
        kind = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        place = {"bufferView": 0, "byteOffset": len(binary), "count": len(times)}
        accessors.append(place | {"componentType": 5126, "type": kind})
        binary += values.astype("<f4").tobytes()
    binary += bytes(padding)
    channels = [{"sampler": k, "target": {"node": node, "path": to}} for k, (node, to) in enumerate(keys)]
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "buffers": [{"byteLength": len(binary)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(binary)}],
        "accessors": accessors,
        "animations": [{"samplers": [{"input": 0, "output": 1 + k} for k in range(len(keys))], "channels": channels}],
        "extensionsUsed": sorted({*extensions, *(name for node in nodes for name in node.get("extensions", ()))}),
        "extensions": extensions,
    }
    text = json.dumps(model).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
    path.write_bytes(header + text + struct.pack("<I4s", len(binary), b"BIN") + binary)


def script(name: str) -> Path:
    """One of js/, in a folder where its packages are installed."""
    folder = shutil.copytree(BENCH / "js", CACHE / "js", dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--silent", "--omit=dev", "--ignore-scripts"], cwd=folder, check=True)
    return folder / name
