"""A three-param fit of a damped oscillator to 1000 rows, beside SciPy's least_squares over DOP853."""

import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares

from harness import impel, peers
from harness.impel import Array
from harness.report import Line, versus

PACKAGES = ["scipy"]

# As in scenes/damped.toml.
NAMES, GUESS, BOUNDS, MASS = ("k", "b", "x0"), (7, 0.2, 0.2), ((1, 0, 0), (20, 2, 1)), 2
TRUTH = np.array([8, 0.4, 0.25])
TIMES = np.arange(1000) / 50
# Two fits are as accurate as each other if both are this close to the minimum, in standard errors.
CLOSE_ENOUGH = 1e-3


def closed_form(params: Array) -> Array:
    k, b, x0 = params
    decay = b / (2 * MASS)
    omega = np.sqrt(k / MASS - decay**2)
    return np.asarray(x0 * np.exp(-decay * TIMES) * (np.cos(omega * TIMES) + decay / omega * np.sin(omega * TIMES)))


def integrated(params: Array) -> Array:
    k, b, x0 = params.tolist()

    def slope(_: float, state: Array) -> list[float]:
        x, v = state.tolist()
        return [v, -(k * x + b * v) / MASS]

    return np.asarray(solve_ivp(slope, (0, TIMES[-1]), [x0, 0], "DOP853", t_eval=TIMES, rtol=1e-10, atol=1e-10).y[0])


def fitted(model: Callable[[Array], Array], data: Array, tolerance: float = 1e-8) -> Array:
    found = least_squares(
        lambda p: model(p) - data, GUESS, bounds=BOUNDS, ftol=tolerance, xtol=tolerance, gtol=tolerance
    )
    return np.asarray(found.x)


def measure() -> Iterator[Line]:
    data = closed_form(TRUTH) + np.random.default_rng(1).normal(0, 0.002, TIMES.size)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "track.csv")
        np.savetxt(table, np.column_stack([TIMES, data]), delimiter=",", header="t,x", comments="")
        ours = impel.command("fit", impel.path("damped"), table, "--vary", ",".join(NAMES), "--threads", 1, "--json")
    params = json.loads(ours.output)["params"]
    values, errors = (np.array([params[name][key] for name in NAMES]) for key in ("value", "error"))
    theirs = peers.cpu_time(lambda: fitted(integrated, data))
    minimum = fitted(closed_form, data, 1e-15)
    our_miss, their_miss = (float(np.max(np.abs(v - minimum) / errors)) for v in (values, fitted(integrated, data)))
    quality = f"{our_miss:.0e} standard errors from the minimum, against {their_miss:.0e}"
    right = our_miss <= max(their_miss, CLOSE_ENOUGH)
    work, peer = "a three-param fit to 1000 rows", peers.named("SciPy", "scipy")
    yield versus(work, ours.cpu, peer, theirs, at_least=20, quality=quality, right=right)
