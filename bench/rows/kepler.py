"""A thousand periods of an orbit with eccentricity 0.9, against REBOUND's IAS15 and heyoka."""

import math
from collections.abc import Iterator

import heyoka
import numpy as np
import rebound

from harness import impel, peers
from harness.impel import Array
from harness.report import Line, versus

# Later releases of heyoka have no wheel for Python 3.11.
PACKAGES = ["rebound~=5.2", "heyoka~=7.13.2"]

END = 1000 * math.tau
COLUMNS = "x,y,z,vx,vy,vz"
ENERGY_ERROR = 1e-12
MISS = 1e-6


def energy(masses: Array, state: Array) -> float:
    kinetic = 0.5 * masses @ (state[:, 3:] ** 2).sum(axis=1)
    return float(kinetic - masses.prod() / np.linalg.norm(state[0, :3] - state[1, :3]))


def with_rebound(masses: Array, start: Array) -> tuple[float, Array]:
    runs: list[rebound.Simulation] = []

    def prepare() -> None:
        runs.append(rebound.Simulation())
        runs[-1].integrator = "ias15"
        for mass, (x, y, z, vx, vy, vz) in zip(masses, start, strict=True):
            runs[-1].add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)

    seconds = peers.cpu_time(lambda: runs[-1].integrate(END), prepare)
    return seconds, np.array([(*body.xyz, *body.vxyz) for body in runs[-1].particles])


def with_heyoka(masses: Array, start: Array) -> tuple[float, Array]:
    """Compiling its equations is left out of the time."""
    integrator = heyoka.taylor_adaptive(heyoka.model.nbody(2, masses=masses.tolist()), start.ravel())

    def prepare() -> None:
        integrator.time = 0.0
        integrator.state[:] = start.ravel()

    seconds = peers.cpu_time(lambda: integrator.propagate_until(END), prepare)
    return seconds, np.array(integrator.state).reshape(2, 6)


def measure() -> Iterator[Line]:
    masses, start = impel.sample("kepler", 0.0, "m").ravel(), impel.sample("kepler", 0.0, COLUMNS)

    def errors(end: Array) -> tuple[float, float]:
        """In energy, and in position: after whole periods the bodies are back where they began."""
        return abs(energy(masses, end) / energy(masses, start) - 1), float(np.abs(end - start)[:, :3].max())

    ours = impel.run("kepler", "--for", repr(END)).cpu
    drift, miss = errors(impel.sample("kepler", END, COLUMNS))
    for peer, method, target in (
        (peers.named("REBOUND", "rebound") + ", IAS15", with_rebound, 2.0),
        (peers.named("heyoka", "heyoka"), with_heyoka, None),
    ):
        theirs, end = method(masses, start)
        their_drift, their_miss = errors(end)
        quality = f"energy error {drift:.0e}, against {their_drift:.0e}"
        right = drift < ENERGY_ERROR and max(miss, their_miss) < MISS
        work = "Kepler orbit, e = 0.9, 1000 periods"
        yield versus(work, ours, peer, theirs, at_least=target, quality=quality, right=right)
