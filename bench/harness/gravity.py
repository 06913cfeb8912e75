"""What the gravity rows share. Their scenes have G = 1."""

import numpy as np

from . import impel
from .impel import Array

STEP = 0.001
SOFTENING = 0.01
SAMPLES = 500


class Cluster:
    """A scene's bodies at the start, and the exact accelerations of some of them."""

    def __init__(self, scene: str, *flags: object) -> None:
        table = impel.sample(scene, 0, "x,y,z,m,ax,ay,az", *flags)
        self.position: Array = table[:, :3].copy()
        self.mass: Array = table[:, 3].copy()
        self.impel_acceleration: Array = table[:, 4:]
        self.every = max(1, len(table) // SAMPLES)
        self.exact: Array = np.array([self.pull_at(place) for place in self.position[:: self.every]])

    def pull_at(self, place: Array) -> Array:
        offset = self.position - place
        squared = np.einsum("ij,ij->i", offset, offset) + SOFTENING**2
        pull: Array = (self.mass / (squared * np.sqrt(squared))) @ offset
        return pull

    def error(self, acceleration: Array, percentile: float) -> float:
        """A percentile of the relative errors of these accelerations."""
        misses = np.linalg.norm(acceleration[:: self.every] - self.exact, axis=1)
        return float(np.percentile(misses / np.linalg.norm(self.exact, axis=1), percentile))
