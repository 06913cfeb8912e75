"""Baking 100 chains of 10 bones beside three-vrm, and the memory that a large model takes."""

import json
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from harness import impel, process, rigs
from harness.report import Line, at_most, digits, versus

CHAINS, BONES, SECONDS = 100, 10, 20
# Flags, and the steps a second that Impel then takes. three-vrm is stepped as often.
WAYS = (("as spring bones", (), 60), ("as a preset", ("--preset", "hair"), 240))
LARGE = 64 << 20


def write_rig(path: Path, seconds: int, padding: int = 0) -> None:
    """Chains 1 m long, given as VRM spring bones, hang in a ring from a root that sways and turns."""
    nodes: list[dict[str, Any]] = [{"name": "root", "children": [1 + k * (BONES + 1) for k in range(CHAINS)]}]
    springs = []
    for chain in range(CHAINS):
        first, angle = len(nodes), math.tau * chain / CHAINS
        springs.append({"joints": [{"node": first + k, "stiffness": 1, "dragForce": 0.2} for k in range(BONES + 1)]})
        for k in range(BONES + 1):
            place = [0, -1 / BONES, 0] if k else [0.3 * math.cos(angle), 0, 0.3 * math.sin(angle)]
            nodes.append({"translation": place} | ({"children": [first + k + 1]} if k < BONES else {}))
    t = np.arange(30 * seconds + 1) / 30
    half_turn, zero = 0.4 * np.sin(2 * t), 0 * t
    keys = {
        (0, "translation"): np.stack([0.3 * np.sin(math.tau * t), zero, zero], axis=1),
        (0, "rotation"): np.stack([zero, np.sin(half_turn), zero, np.cos(half_turn)], axis=1),
    }
    rigs.write(path, nodes, {"VRMC_springBone": {"specVersion": "1.0", "springs": springs}}, t, keys, padding)


def first_bone_degrees(path: Path) -> float:
    """How far the first baked bone turns."""
    data = path.read_bytes()
    size = int.from_bytes(data[12:16], "little")
    model = json.loads(data[20 : 20 + size])
    keys = model["accessors"][model["animations"][0]["samplers"][2]["output"]]
    start = 28 + size + model["bufferViews"][keys["bufferView"]]["byteOffset"]
    cosines = np.frombuffer(data, "<f4", 4 * keys["count"], start)[3::4]
    return math.degrees(2 * math.acos(min(np.abs(cosines).min(), 1)))


def three_vrm(rig: Path, rate: int) -> Any:
    script = rigs.script("three-vrm.mjs")
    runs = (process.run("node", script, rig, rate) for _ in range(process.REPEATS))
    return min((json.loads(run.output) for run in runs), key=lambda answer: answer["cpu"])


def measure() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        rig, baked = Path(folder, "rig.glb"), Path(folder, "baked.glb")
        write_rig(rig, SECONDS)
        for way, flags, rate in WAYS:
            # Ours is the whole command, with reading, keys at 60 fps and writing. Theirs is the steps alone.
            ours, theirs = impel.command("bake", rig, *flags, "-o", baked).cpu, three_vrm(rig, rate)
            steps, degrees = CHAINS * BONES * SECONDS * rate, first_bone_degrees(baked)
            rates = " against ".join(digits(steps / cpu / 1e6) for cpu in (ours, theirs["cpu"]))
            turns = f"a first bone turns {degrees:.0f}° and {theirs['degrees']:.0f}°"
            yield versus(
                f"baking {CHAINS} chains of {BONES} bones, {SECONDS} s, {way}",
                ours,
                "three-vrm",
                theirs["cpu"],
                at_least=5,
                quality=f"{rates} million joint-steps/s; {turns}",
                right=theirs["joints"] == CHAINS * BONES and min(degrees, theirs["degrees"]) > 3,
            )
        write_rig(rig, 1, LARGE)
        peak = impel.command("bake", rig, "-o", baked).peak
        yield at_most("baking a 67 MB model, memory", peak / rig.stat().st_size, 3, "×", impel=impel.megabytes(peak))
