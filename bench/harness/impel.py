"""Running the `impel` command. A scene is a path, the stem of a file in scenes/, or a built-in example."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import process
from .places import IMPEL, SCENES
from .report import Line, at_most, digits, duration

Array = NDArray[np.float64]
Scene = str | Path

TWO_THREAD_GAIN = 1.6
TENFOLD_COST = 12


def path(scene: Scene) -> Scene:
    file = SCENES / f"{scene}.toml"
    return file if isinstance(scene, str) and file.exists() else scene


def command(*arguments: object) -> process.Run:
    """The best of several runs of any verb, start-up included."""
    return process.best(IMPEL, *arguments)


def run(scene: Scene, *flags: object, threads: int = 1) -> process.Run:
    """The best of several quiet runs of a scene, start-up included."""
    return command("run", path(scene), "--quiet", "--threads", threads, *flags)


def stretch(scene: Scene, *flags: object, start: float, end: float, threads: int = 1) -> process.Run:
    """What the simulated time from `start` to `end` costs: a run to `end`, less the times of a run to `start`."""
    short, long = (run(scene, *flags, "--for", repr(t), threads=threads) for t in (start, end))
    if long.cpu <= short.cpu or long.wall <= short.wall:
        raise RuntimeError(f"the time of {scene} from {start} to {end} is lost in its start-up; choose a later end")
    return process.Run(long.cpu - short.cpu, long.wall - short.wall, long.peak, long.output)


def summary(scene: Scene, *flags: object) -> Any:
    return json.loads(process.run(IMPEL, "run", path(scene), "--json", *flags).output)


def sample_text(scene: Scene, t: float, columns: str, *flags: object) -> str:
    return process.run(IMPEL, "run", path(scene), "--at", repr(t), "--columns", columns, "-o", "-", *flags).output


def sample(scene: Scene, t: float, columns: str, *flags: object) -> Array:
    """The bodies at one time: a row for each, and a column for each name in `columns`, such as "x,y,m"."""
    _, *rows = csv.reader(io.StringIO(sample_text(scene, t, columns, *flags)))
    return np.array([row[2:] for row in rows], dtype=np.float64)


def by_time(text: str) -> dict[float, dict[str, list[str]]]:
    """The cells of a CSV after `t` and `body`, under those two."""
    _, *rows = csv.reader(io.StringIO(text))
    samples: dict[float, dict[str, list[str]]] = {}
    for t, body, *cells in rows:
        samples.setdefault(float(t), {})[body] = cells
    return samples


def sample_at(scene: Scene, times: Iterable[float], columns: str) -> process.Run:
    """One run on one thread, whose output is the CSV of several times."""
    at = ",".join(map(repr, times))
    return process.run(IMPEL, "run", path(scene), "--at", at, "--columns", columns, "-o", "-", "--threads", 1)


def two_threads(work: str, scene: Scene, *flags: object, start: float, end: float) -> Line:
    """The gain in wall time from a second thread, which must change no bit."""
    one, two = (stretch(scene, *flags, start=start, end=end, threads=threads).wall for threads in (1, 2))
    same = len({sample_text(scene, end, "x,y,vx,vy", *flags, "--threads", threads) for threads in (1, 2)}) == 1
    return Line(
        f"{work}, two threads",
        duration(two),
        f"one thread: {duration(one)}",
        f"{digits(one / two)}×",
        f"≥ {TWO_THREAD_GAIN}×",
        "the same bits" if same else "other bits",
        meets=one / two >= TWO_THREAD_GAIN,
        right=same,
    )


def tenfold(work: str, few: process.Run, many: process.Run) -> Iterator[Line]:
    """How time and memory grow between two runs, the second with ten times the bodies."""
    for what, small, large, show in (("time", few.cpu, many.cpu, duration), ("memory", few.peak, many.peak, megabytes)):
        against = f"a tenth of the bodies: {show(small)}"
        yield at_most(f"{work}, {what}", large / small, TENFOLD_COST, "×", impel=show(large), against=against)


def megabytes(count: float) -> str:
    return f"{digits(count / 1e6)} MB"
