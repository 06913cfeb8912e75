"""The multipole method on 100,000 bodies against falcON, and on a million."""

from collections.abc import Iterator
from dataclasses import replace

from tambora.dynamics.forces.self_gravity.falcON.falcON import gravity as falcon

from harness import impel, peers
from harness.gravity import SOFTENING, STEP, Cluster
from harness.impel import Array
from harness.process import Run
from harness.report import Line, at_most, versus

PACKAGES = ["tambora==0.1.0a1"]

ACCURACY = 1e-3
MILLION = ("--set", "bodies=1000000")
PLUMMER_KERNEL = 0


def with_falcon(cluster: Cluster, angle: float) -> Array:
    acceleration: Array = falcon(cluster.position, cluster.mass, SOFTENING, theta=angle, kernel=PLUMMER_KERNEL)[0]
    return acceleration


def widest_angle(cluster: Cluster) -> float:
    """The opening angle at which falcON is fastest, and still accurate enough."""
    return next(k / 20 for k in range(12, 0, -1) if cluster.error(with_falcon(cluster, k / 20), 50) <= ACCURACY)


def one_step(steps: int, *flags: object) -> Run:
    run = impel.stretch("galaxy", *flags, start=STEP, end=(1 + steps) * STEP)
    return replace(run, cpu=run.cpu / steps, wall=run.wall / steps)


def quality(cluster: Cluster) -> tuple[str, bool]:
    median, most = (cluster.error(cluster.impel_acceleration, percentile) for percentile in (50, 98))
    return f"median force error {median:.1e} (98%: {most:.1e})", median <= ACCURACY and most <= 15 * ACCURACY


def measure() -> Iterator[Line]:
    cluster = Cluster("galaxy")
    angle = widest_angle(cluster)
    few, theirs = one_step(20), peers.cpu_time(lambda: with_falcon(cluster, angle))
    said, right = quality(cluster)
    said += f", against {cluster.error(with_falcon(cluster, angle), 50):.1e}"
    peer = f"falcON ({peers.named('tambora', 'tambora')}, θ = {angle})"
    yield versus("tree gravity, 10⁵ bodies, a step", few.cpu, peer, theirs, at_least=5, quality=said, right=right)
    yield impel.two_threads("tree gravity, 20 steps", "galaxy", start=STEP, end=21 * STEP)

    many = one_step(4, *MILLION)
    said, right = quality(Cluster("galaxy", *MILLION))
    time, memory = impel.tenfold("tree gravity, 10⁶ bodies", few, many)
    yield replace(time, quality=said, right=right)
    yield memory
    yield at_most("tree gravity, 10⁶ bodies, memory a body", many.peak / 1e6, 500, " bytes")
