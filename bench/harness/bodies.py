"""The balls, boxes and walls of a scene, as Impel itself works them out, so that no scene is typed twice.

Sizes and materials are not columns of Impel's CSV, so a copy of the scene gives them to each body as `vars`, which are.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import impel
from .impel import Array
from .variant import Variant

FRAME = 1 / 60

# A ball's moment of inertia, over m·r².
INERTIAS = {"solid-sphere": 0.4, "hollow-sphere": 2 / 3, "disc": 0.5, "hoop": 1.0}
COPIED = ("size", "inertia", "friction", "restitution", "fixed")
NOT_GIVEN = -1
POSE = {2: ["x", "y", "angle"], 3: ["x", "y", "z", "qx", "qy", "qz", "qw"]}
MOTION = {2: ["vx", "vy", "spin"], 3: ["vx", "vy", "vz", "wx", "wy", "wz"]}


@dataclass(frozen=True)
class Body:
    """The fields are those of `Body` in peers/src/rigid.rs."""

    position: list[float]
    turn: list[float]
    half_size: list[float]
    radius: float = 0
    friction: float | None = None
    restitution: float | None = None
    fixed: bool = True
    born: int = 0
    mass: float = 0
    inertia: list[float] = field(default_factory=list)
    velocity: list[float] = field(default_factory=list)
    spin: list[float] = field(default_factory=list)

    @property
    def width(self) -> float:
        """Its diameter or its shortest side."""
        return 2 * (self.radius or min(self.half_size))


@dataclass(frozen=True)
class Plane:
    """All is solid where dot(normal, x) < offset."""

    normal: Array
    offset: float
    friction: float | None
    restitution: float | None


@dataclass(frozen=True)
class World:
    """`bodies` are by their names, in order of birth."""

    dimensions: int
    gravity: list[float]
    bodies: dict[str, Body]
    planes: list[Plane]

    @property
    def width(self) -> float:
        """That of a typical free body."""
        return float(np.median([body.width for body in self.bodies.values() if not body.fixed]))

    def slabs(self) -> Iterator[Body]:
        """The planes as fixed boxes, since the peers have none. Each reaches far beyond the bodies."""
        centres = np.array([body.position for body in self.bodies.values()])
        middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
        largest = max(body.radius or max(body.half_size) for body in self.bodies.values() if not body.fixed)
        reach, depth = 2 * float(np.ptp(centres, axis=0).max()) + 400 * self.width, 4 * largest
        for plane in self.planes:
            centre = middle + (plane.offset - plane.normal @ middle - depth) * plane.normal
            half_size = [reach, depth, reach][: self.dimensions]
            yield Body(centre.tolist(), upright_to(plane.normal), half_size, 0, plane.friction, plane.restitution)


def upright_to(normal: Array) -> list[float]:
    """The turn that takes +y to a unit vector."""
    if len(normal) == 2:
        return [float(np.arctan2(-normal[0], normal[1]))]
    halfway = np.array([normal[2], 0, -normal[0], 1 + normal[1]])
    return [float(part) for part in halfway / np.linalg.norm(halfway)] if halfway.any() else [1, 0, 0, 0]


def beyond_peers(scene: Variant) -> str | None:
    """What the scene has that is not a ball, a box, a plane, closed walls or a timed spawn, if anything."""
    tables, bodies = scene.tables, scene.tables.get("body", [])
    found = [f"[[{name}]]" for name in ("force", "link", "joint", "rope", "cloth", "input") if name in tables]
    found += [f"`{key}`" for body in bodies for key in ("file", "path", "keys", "rates", "collisions") if key in body]
    found += ["`collisions`" for key in scene.world if key == "collisions"]
    found += ["points" for body in bodies if not body.keys() & {"radius", "size"}]
    for surface in tables.get("surface", []):
        found += [surface["type"]] * (surface["type"] not in ("plane", "walls")) + ["open walls"] * ("open" in surface)
    for rule in tables.get("rule", []):
        found += [f"a rule with `{key}`" for key in rule.keys() - {"every", "at", "where", "let", "spawn", "set"}]
        found += ["a rule that does not spawn"] * ("spawn" not in rule)
    return found[0] if found else None


def with_helpers(scene: Variant) -> Variant:
    """The same scene with each size and material in a `let`, where a random draw is made once for all its readers."""
    scene = scene.copy()
    for body in scene.tables.get("body", []):
        for key in COPIED:
            if key in body and str(body[key]) not in INERTIAS:
                body.setdefault("let", {})[f"given_{key}"] = body[key]
                body[key] = f"given_{key}"
    return scene


def read_bodies(scene: Variant, frames: int) -> dict[str, Body]:
    """`scene` has its helpers. A spawned body is read at the end of the frame in which it is born."""
    dimensions, probe = scene.dimensions, scene.with_world(collisions="none").copy()
    probe.tables.pop("surface", None)
    copies: dict[str, object] = {}
    for table in probe.tables["body"]:
        copies = {f"half_{axis}": f"given_size.{axis}/2" if "size" in table else 0 for axis in "xyz"[:dimensions]}
        copies["its_friction"] = table.get("friction", NOT_GIVEN)
        copies["its_restitution"] = table.get("restitution", NOT_GIVEN)
        copies["its_fixed"] = "if(given_fixed, 1, 0)" if "fixed" in table else 0
        factor = INERTIAS.get(table.get("inertia"))
        copies["its_inertia"] = f"{factor!r}*m*self.radius^2" if factor else table.get("inertia", 0)
        table["vars"] = table.get("vars", {}) | copies
    columns = [*POSE[dimensions], *MOTION[dimensions], "m", "radius", *copies]
    times = [frame * FRAME for frame in range(frames + 1 if "rule" in probe.tables else 1)]
    bodies: dict[str, Body] = {}
    for t, sample in impel.by_time(impel.sample_at(probe.file(), times, ",".join(columns)).output).items():
        for name, cells in sample.items():
            if name not in bodies:
                values = dict(zip(columns, map(float, cells), strict=True))
                bodies[name] = replace(make_body(values, dimensions), born=round(t / FRAME))
    return bodies


def make_body(values: dict[str, float], dimensions: int) -> Body:
    pose, motion = ([values[column] for column in columns[dimensions]] for columns in (POSE, MOTION))
    half_size, mass = [values[f"half_{axis}"] for axis in "xyz"[:dimensions]], values["m"]
    friction, restitution = (
        None if values[key] == NOT_GIVEN else values[key] for key in ("its_friction", "its_restitution")
    )
    # A box's moment about an axis is m/3 times the sum of the squares of the half sides across that axis.
    squares = np.square(half_size)
    box = mass / 3 * (squares.sum() - (squares if dimensions == 3 else np.zeros(1)))
    return Body(
        position=pose[:dimensions],
        turn=pose[dimensions:],
        half_size=half_size,
        radius=0 if any(half_size) else values["radius"],
        friction=friction,
        restitution=restitution,
        fixed=values["its_fixed"] == 1,
        mass=mass,
        inertia=box.tolist() if any(half_size) else [values["its_inertia"]] * 3,
        velocity=motion[:dimensions],
        spin=motion[dimensions:],
    )


def read_planes(scene: Variant, surface: dict[str, Any]) -> Iterator[Plane]:
    friction, restitution = (
        scene.evaluate([surface[key]])[0] if key in surface else None for key in ("friction", "restitution")
    )
    if surface["type"] == "plane":
        normal = scene.vector(surface["normal"])
        sides = [(normal / np.linalg.norm(normal), scene.vector(surface.get("point", [0] * scene.dimensions)))]
    else:
        low, high = scene.vector(surface["min"]), scene.vector(surface["max"])
        sides = [side for axis in np.eye(scene.dimensions) for side in ((axis, low), (-axis, high))]
    return (Plane(normal, float(normal @ point), friction, restitution) for normal, point in sides)


def read(scene: Variant, frames: int) -> World:
    """`scene` comes from `with_helpers`, and will be played for so many frames."""
    if reason := beyond_peers(scene):
        raise ValueError(f"the peers take only balls, boxes, planes and closed walls, and this scene has {reason}")
    gravity = scene.vector(scene.world.get("gravity", [0] * scene.dimensions))
    planes = [plane for surface in scene.tables.get("surface", []) for plane in read_planes(scene, surface)]
    return World(scene.dimensions, gravity.tolist(), read_bodies(scene, frames), planes)
