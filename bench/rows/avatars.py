"""How near baked VRM spring bones come to three-vrm at 60 fps, on seeded random rigs."""

import json
import math
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from harness import process, rigs
from harness.places import IMPEL
from harness.report import Line, digits
from harness.rigs import Array, Json

SEED, RIGS_OF_EACH_LENGTH, SECONDS = 1, 4, 3
KINDS = ("plain", "center", "colliders", "constraints", "VRM 0.x")
MOST_APART = 0.15


def direction(random: Generator, size: int = 3) -> Array:
    vector = random.normal(size=size)
    return vector / np.linalg.norm(vector)


def waves(random: Generator, times: Array, size: float) -> Array:
    """Three sines from 0.3 to 2.5 Hz, one along each axis, which start at full speed."""
    return random.uniform(0, size, 3) * np.sin(math.tau * np.outer(times, random.uniform(0.3, 2.5, 3)))


def turns(random: Generator, times: Array, size: float) -> Array:
    parts = np.column_stack([waves(random, times, size / 2), np.ones_like(times)])
    return np.asarray(parts / np.linalg.norm(parts, axis=1, keepdims=True))


def settings(random: Generator) -> Json:
    return {
        "stiffness": math.exp(random.uniform(math.log(0.2), math.log(4))),
        "dragForce": random.uniform(0.1, 1),
        "gravityPower": random.uniform(0, 1) * random.integers(2),
        "gravityDir": (direction(random) * 0.5 - [0, 1, 0]).tolist(),
        "hitRadius": random.uniform(0, 0.03),
    }


def constraint(random: Generator, source: int) -> Json:
    kind = str(random.choice(["roll", "aim", "rotation"]))
    axis, sign = str(random.choice(["X", "Y", "Z"])), str(random.choice(["Positive", "Negative"]))
    axes = {"roll": {"rollAxis": axis}, "aim": {"aimAxis": sign + axis}}
    own = {"source": source, "weight": random.uniform(0.3, 1)} | axes.get(kind, {})
    return {"VRMC_node_constraint": {"specVersion": "1.0", "constraint": {kind: own}}}


def version_0(random: Generator, nodes: list[Json], first: int, ball: Json) -> Json:
    """Its bones have no rotation at rest, and its last one swings too. The chain gets a branch."""

    def named(vector: list[float]) -> Json:
        return dict(zip("xyz", vector, strict=True))

    nodes[first].setdefault("children", []).append(len(nodes))
    nodes.append({"translation": (direction(random) * 0.05).tolist()})
    for node in nodes:
        node.pop("rotation", None)
    group: Json = settings(random) | {"bones": [first], "center": int(random.choice([-1, 0])), "colliderGroups": [0]}
    group |= {"stiffiness": group.pop("stiffness"), "gravityDir": named(group["gravityDir"])}
    colliders = [{"node": 1, "colliders": [ball | {"offset": named(ball["offset"])}]}]
    return {"VRM": {"secondaryAnimation": {"boneGroups": [group], "colliderGroups": colliders}}}


def write_rig(path: Path, random: Generator, kind: str, bones: int) -> None:
    """A root and a head that both move and turn, an arm, and a bent chain that hangs from the head."""
    times, first = np.arange(30 * SECONDS + 1) / 30, 4
    nodes: list[Json] = [
        {"children": [1, 2]},
        {"translation": [0, 0.3, 0], "children": [first]},
        {"translation": [0.5, 0, 0], "children": [3]},
        {"translation": [0.3, 0, 0]},
    ]
    way, length = direction(random), random.uniform(0.03, 0.2)
    for k in range(bones + (kind != "VRM 0.x")):
        bend = direction(random, 4) * 0.15 + [0, 0, 0, 1]
        place = way * length * random.uniform(0.7, 1.3)
        nodes.append({"translation": place.tolist(), "rotation": (bend / np.linalg.norm(bend)).tolist()})
        if k > 0:
            nodes[-2]["children"] = [first + k]
    vigour = 30 ** random.uniform(-1, 0)
    keys = {
        (0, "translation"): vigour * (waves(random, times, 0.2) + np.outer(times, [0, 0, random.uniform(0, 1)])),
        (0, "rotation"): turns(random, times, 0.5 * vigour),
        (2 if kind == "constraints" else 1, "rotation"): turns(random, times, 0.8 * vigour),
    }

    def ball() -> Json:
        """Beside the chain, as a head or a leg is."""
        radius, side = random.uniform(0.04, 0.12), np.cross(way, direction(random))
        offset = way * length * random.uniform(1, bones + 1) + side / np.linalg.norm(side) * (radius + 0.04)
        return {"radius": radius, "offset": offset.tolist()}

    joints = [settings(random) | {"node": node} for node in range(first, len(nodes))]
    spring: Json = {"joints": joints} | ({"center": 0} if kind == "center" else {})
    springs: Json = {"specVersion": "1.0", "springs": [spring]}
    if kind == "colliders":
        shapes = [{"sphere": ball()}, {"capsule": ball() | {"tail": ball()["offset"]}}]
        springs["colliders"] = [{"node": 1, "shape": shape} for shape in shapes]
        springs["colliderGroups"], spring["colliderGroups"] = [{"colliders": [1, 0]}], [0]
    if kind == "constraints":
        nodes[1] |= {"rotation": direction(random, 4).tolist(), "extensions": constraint(random, 3)}
        nodes[3]["rotation"] = direction(random, 4).tolist()
        nodes[3]["extensions"] = {
            "VRMC_node_constraint": {"specVersion": "1.0", "constraint": {"rotation": {"source": 2}}}
        }
    extensions = version_0(random, nodes, first, ball()) if kind == "VRM 0.x" else {"VRMC_springBone": springs}
    rigs.write(path, nodes, extensions, times, keys)


def measure() -> Iterator[Line]:
    random, script = np.random.default_rng(SEED), rigs.script("three-vrm-compare.mjs")
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as folder:
            files: list[Path] = []
            for k, bones in enumerate(list(range(1, 13)) * RIGS_OF_EACH_LENGTH):
                rig, baked = Path(folder, f"{k}.glb"), Path(folder, f"{k}-baked.glb")
                write_rig(rig, random, kind, bones)
                process.run(IMPEL, "bake", rig, "-o", baked)
                files += [rig, baked]
            results = json.loads(process.run("node", script, *files).output)
        swings = [result["theirs"] for result in results]
        worst = max(abs(result["ours"] / result["theirs"] - 1) for result in results)
        apart = max(result["apart"] for result in results)
        stale = [abs(result["ours"] / result["stale"] - 1) for result in results]
        yield Line(
            f"the swing of {len(results)} VRM chains, {kind}",
            against=f"three-vrm: {min(swings):.0f}° to {max(swings):.0f}°",
            reached=f"within {100 * worst:.2g}%",
            target=f"≤ {100 * MOST_APART:g}%",
            quality=f"tips at most {apart:.0e} chain lengths apart"
            f"; with stale matrices {digits(100 * statistics.median(stale))}% in the median, "
            f"and {sum(share > MOST_APART for share in stale)} over the target",
            right=worst <= MOST_APART,
        )
