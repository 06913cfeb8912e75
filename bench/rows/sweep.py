"""A sweep of 10,000 flights with quadratic drag, beside SciPy's DOP853."""

import csv
import io
import math
from collections.abc import Iterator

import numpy as np
from scipy.integrate import solve_ivp

from harness import impel, peers, process
from harness.impel import Array
from harness.report import Line, at_most, digits, duration, versus

PACKAGES = ["scipy"]

RUNS = 10_000
# SciPy does an even share of the flights, and its time is scaled up.
SHARE = 20
TWO_THREAD_GAIN = 1.8


def sweep(runs: int, threads: int = 1) -> process.Run:
    flags = ("--vary", f"angle=0.7:0.9:{runs}", "--measure", "range=ball.x", "--threads", threads)
    return impel.command("sweep", impel.path("flight"), *flags)


def slope(_: float, state: Array) -> list[float]:
    _x, _y, vx, vy = state.tolist()
    drag = 0.02 * math.hypot(vx, vy)
    return [vx, vy, -drag * vx, -9.81 - drag * vy]


class Landing:
    terminal = True
    direction = -1

    def __call__(self, _: float, state: Array) -> float:
        return float(state[1])


def flights(angles: Array, tolerance: float) -> Array:
    starts = ([0, 0, 30 * math.cos(angle), 30 * math.sin(angle)] for angle in angles)
    solved = (solve_ivp(slope, (0, 10), s, "DOP853", events=Landing(), rtol=tolerance, atol=tolerance) for s in starts)
    return np.array([flight.y[0, -1] for flight in solved])


def measure() -> Iterator[Line]:
    ours = sweep(RUNS)
    rows = list(csv.DictReader(io.StringIO(ours.output)))[::SHARE]
    angles, ranges = (np.array([float(row[name]) for row in rows]) for name in ("angle", "range"))
    theirs = SHARE * peers.cpu_time(lambda: flights(angles, 1e-10))
    exact = flights(angles, 3e-14)
    our_error, their_error = (float(np.max(np.abs(found - exact))) for found in (ranges, flights(angles, 1e-10)))
    quality = f"worst error in range {our_error:.1e} m, against {their_error:.1e} m"
    work, peer = "10,000 flights with drag", peers.named("SciPy", "scipy")
    yield versus(work, ours.cpu, peer, theirs, at_least=40, quality=quality, right=our_error <= their_error)

    two = sweep(RUNS, threads=2)
    gain, same = ours.wall / two.wall, ours.output == two.output
    cells = (duration(two.wall), f"one thread: {duration(ours.wall)}", f"{digits(gain)}×", f"≥ {TWO_THREAD_GAIN}×")
    bits = "the same bits" if same else "other bits"
    yield Line(f"{work}, two threads", *cells, bits, meets=gain >= TWO_THREAD_GAIN, right=same)

    long = sweep(20 * RUNS)
    sizes = {"impel": impel.megabytes(long.peak), "against": f"10,000 flights: {impel.megabytes(ours.peak)}"}
    yield at_most("200,000 flights, memory", long.peak / ours.peak, 1.1, "×", **sizes)
