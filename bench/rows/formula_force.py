"""A force typed as a formula on a million bodies, against numba and NumPy."""

from collections.abc import Callable, Iterator
from math import sqrt

import numba
import numpy as np

from harness import impel, peers
from harness.impel import Array
from harness.report import Line, versus

PACKAGES = ["numba~=0.68"]

# As in scenes/formula.toml.
STEP = 0.001
K = 2.0
CENTRE_X, CENTRE_Y = 0.3, 0.1

STEPS = 200
CHECKED_STEPS = 20
ROUND_OFF = 1e-12
COLUMNS = "x,y,vx,vy"

Step = Callable[[Array, Array, Array, Array], None]


def step_by_loop(x: Array, y: Array, vx: Array, vy: Array) -> None:
    for i in range(len(x)):
        dx, dy = x[i] - CENTRE_X, y[i] - CENTRE_Y
        pull = -K / max(sqrt(dx * dx + dy * dy), 0.1) ** 3
        drag = 0.1 * sqrt(vx[i] * vx[i] + vy[i] * vy[i])
        vx[i] += STEP * (pull * dx - drag * vx[i])
        vy[i] += STEP * (pull * dy - drag * vy[i])
        x[i] += STEP * vx[i]
        y[i] += STEP * vy[i]


def step_as_typed(x: Array, y: Array, vx: Array, vy: Array) -> None:
    """The scene's formula, term for term."""
    dx, dy = x - CENTRE_X, y - CENTRE_Y
    cube = np.maximum(np.sqrt(dx * dx + dy * dy), 0.1) ** 3
    speed = np.sqrt(vx * vx + vy * vy)
    vx += STEP * (-K * dx / cube - 0.1 * vx * speed)
    vy += STEP * (-K * dy / cube - 0.1 * vy * speed)
    x += STEP * vx
    y += STEP * vy


def step_by_hand(x: Array, y: Array, vx: Array, vy: Array) -> None:
    """With the power multiplied out and the shared factors gathered, as Impel does by itself."""
    dx, dy = x - CENTRE_X, y - CENTRE_Y
    distance = np.maximum(np.sqrt(dx * dx + dy * dy), 0.1)
    pull = -K / (distance * distance * distance)
    drag = 0.1 * np.sqrt(vx * vx + vy * vy)
    vx += STEP * (pull * dx - drag * vx)
    vy += STEP * (pull * dy - drag * vy)
    x += STEP * vx
    y += STEP * vy


def with_peer(step: Step, start: Array) -> tuple[float, Array]:
    """The time of a step, and the state after the checked steps."""
    state = start.copy()
    step(*state)

    def advance() -> None:
        for _ in range(CHECKED_STEPS):
            step(*state)

    return peers.cpu_time(advance, lambda: np.copyto(state, start)) / CHECKED_STEPS, state


def measure() -> Iterator[Line]:
    start, end = (impel.sample("formula", t, COLUMNS).T.copy() for t in (0, CHECKED_STEPS * STEP))
    ours = impel.stretch("formula", start=STEP, end=(1 + STEPS) * STEP).cpu / STEPS
    # NumPy's error model leaves out the test for division by zero, which lets numba use vector instructions.
    compiled = numba.njit(error_model="numpy")(step_by_loop)
    for peer, step, target in (
        (peers.named("numba", "numba"), compiled, 1 / 2.5),
        (peers.named("NumPy", "numpy"), step_as_typed, 5.0),
        (peers.named("NumPy", "numpy") + ", tuned by hand", step_by_hand, None),
    ):
        theirs, state = with_peer(step, start)
        difference = float(np.abs(state - end).max())
        quality = f"the states differ by {difference:.0e} after {CHECKED_STEPS} steps"
        work = "a formula force, 10⁶ bodies, a step"
        yield versus(work, ours, peer, theirs, at_least=target, quality=quality, right=difference <= ROUND_OFF)
    yield impel.two_threads(f"a formula force, {STEPS} steps", "formula", start=STEP, end=(1 + STEPS) * STEP)
