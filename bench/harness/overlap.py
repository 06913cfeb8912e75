"""How deeply balls and boxes overlap, from their poses alone, so that every engine is measured in the same way."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .bodies import World
from .impel import Array

Indices = NDArray[np.intp]

# Two edges are parallel, and give no separating axis, if the sine of their angle is less.
PARALLEL = 1e-6


@dataclass(frozen=True)
class Shapes:
    """A row for each body. A ball has no `half_size`, and a box no `radius`. `axes[i, k]` is its own axis k."""

    centre: Array
    axes: Array
    half_size: Array
    radius: Array

    def __getitem__(self, rows: Indices) -> "Shapes":
        return Shapes(self.centre[rows], self.axes[rows], self.half_size[rows], self.radius[rows])

    def reach(self, direction: Array) -> Array:
        """How far each stands out from its centre, along one unit vector or along its own of several."""
        cosines = np.abs((self.axes * direction[..., np.newaxis, :]).sum(axis=2))
        return np.asarray(self.radius + (cosines * self.half_size).sum(axis=1))


def own_axes(turns: Array) -> Array:
    """Of angles, or of quaternions x, y, z, w."""
    if turns.shape[1] == 1:
        cos, sin = np.cos(turns), np.sin(turns)
        return np.stack([np.hstack([cos, sin]), np.hstack([-sin, cos])], axis=1)
    turns = turns / np.linalg.norm(turns, axis=1, keepdims=True)
    u, w = turns[:, :3], turns[:, 3:]
    return np.stack([axis + 2 * np.cross(u, np.cross(u, axis) + w * axis) for axis in np.eye(3)], axis=1)


def near_pairs(shapes: Shapes) -> tuple[Indices, Indices]:
    """Those whose bounding boxes overlap, by a sweep along the axis on which the bodies are most spread out."""
    reach = np.stack([shapes.reach(axis) for axis in np.eye(shapes.centre.shape[1])], axis=1)
    along = np.argmax(shapes.centre.std(axis=0))
    order = np.argsort(shapes.centre[:, along] - reach[:, along])
    low, high = (shapes.centre - reach)[order], (shapes.centre + reach)[order]
    first, offset = np.arange(len(order)), 0
    pairs = [np.empty((2, 0), dtype=np.intp)]
    while len(first):
        offset += 1
        first = first[first + offset < len(order)]
        first = first[low[first + offset, along] < high[first, along]]
        met = first[((low[first + offset] < high[first]) & (low[first] < high[first + offset])).all(axis=1)]
        pairs.append(np.stack([met, met + offset]))
    a, b = order[np.hstack(pairs)]
    return a, b


def ball_depth(ball: Shapes, other: Shapes) -> Array:
    """By the signed distance from the ball's centre to a box, or to the centre of another ball."""
    beyond = np.abs(np.einsum("ikd,id->ik", other.axes, ball.centre - other.centre)) - other.half_size
    distance = np.linalg.norm(np.maximum(beyond, 0), axis=1) + np.minimum(beyond.max(axis=1), 0)
    return np.asarray(ball.radius + other.radius - distance)


def box_depth(a: Shapes, b: Shapes) -> Array:
    """The least overlap along any separating axis: the faces' normals, and in 3D the cross products of the edges."""
    dimensions = a.centre.shape[1]
    directions = [box.axes[:, k] for box in (a, b) for k in range(dimensions)]
    if dimensions == 3:
        directions += [np.cross(a.axes[:, j], b.axes[:, k]) for j in range(3) for k in range(3)]
    depth = np.full(len(a.centre), np.inf)
    for direction in directions:
        length = np.linalg.norm(direction, axis=1)
        unit = direction / np.maximum(length, PARALLEL)[:, np.newaxis]
        overlap = a.reach(unit) + b.reach(unit) - np.abs(((b.centre - a.centre) * unit).sum(axis=1))
        depth = np.where(length > PARALLEL, np.minimum(depth, overlap), depth)
    return depth


def overlaps(world: World, poses: Array) -> Array:
    """Each free body's deepest overlap with anything, or 0. `poses` are those of the world's first so many bodies."""
    bodies, dimensions = list(world.bodies.values())[: len(poses)], world.dimensions
    half_size, radius = np.array([body.half_size for body in bodies]), np.array([body.radius for body in bodies])
    shapes = Shapes(poses[:, :dimensions], own_axes(poses[:, dimensions:]), half_size, radius)
    deepest = np.zeros(len(bodies))
    for plane in world.planes:
        deepest = np.maximum(deepest, plane.offset + shapes.reach(plane.normal) - shapes.centre @ plane.normal)
    a, b = near_pairs(shapes)
    # A ball comes first in its pair.
    a, b = np.where(radius[a] > 0, [a, b], [b, a])
    for chosen, depth in ((radius[a] > 0, ball_depth), (radius[a] == 0, box_depth)):
        depths = depth(shapes[a[chosen]], shapes[b[chosen]])
        np.maximum.at(deepest, a[chosen], depths)
        np.maximum.at(deepest, b[chosen], depths)
    return deepest[[not body.fixed for body in bodies]]
