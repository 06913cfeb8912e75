"""The direct sum over 4096 bodies, against REBOUND and particular."""

from collections.abc import Iterator

import numpy as np
import rebound

from harness import impel, peers, process
from harness.gravity import SOFTENING, STEP, Cluster
from harness.impel import Array
from harness.report import Line, versus

PACKAGES = ["rebound~=5.2"]

STEPS = 50
ROUND_OFF = 1e-12


def with_rebound(cluster: Cluster) -> tuple[float, Array]:
    simulation = rebound.Simulation()
    simulation.integrator = "leapfrog"
    simulation.softening = SOFTENING
    simulation.dt = 0.0
    for (x, y, z), mass in zip(cluster.position, cluster.mass, strict=True):
        simulation.add(m=mass, x=x, y=y, z=z)
    simulation.steps(1)
    acceleration = np.array([(body.ax, body.ay, body.az) for body in simulation.particles])
    simulation.dt = STEP
    return peers.cpu_time(lambda: simulation.steps(5)) / 5, acceleration


def with_particular(cluster: Cluster) -> tuple[float, Array]:
    bodies = np.column_stack([cluster.position, cluster.mass]).tolist()
    answer = peers.rust("particular", {"bodies": bodies, "softening": SOFTENING, "repeats": 5 * process.REPEATS})
    return answer["seconds"], np.array(answer["accelerations"])


def measure() -> Iterator[Line]:
    cluster = Cluster("cluster")
    error = cluster.error(cluster.impel_acceleration, 100)
    ours = impel.stretch("cluster", start=STEP, end=(1 + STEPS) * STEP).cpu / STEPS
    for peer, method, target in (
        (peers.named("REBOUND", "rebound"), with_rebound, 4.0),
        ("particular 0.7", with_particular, 1.3),
    ):
        theirs, acceleration = method(cluster)
        their_error = cluster.error(acceleration, 100)
        quality = f"worst force error {error:.0e}, against {their_error:.0e}"
        right = error <= ROUND_OFF and their_error <= ROUND_OFF
        work = "direct gravity, 4096 bodies, a step"
        yield versus(work, ours, peer, theirs, at_least=target, quality=quality, right=right)
    yield impel.two_threads(f"direct gravity, {STEPS} steps", "cluster", start=STEP, end=(1 + STEPS) * STEP)
