"""Playing a scene in the studio, with no window."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from . import process
from .places import ROOT


@dataclass(frozen=True)
class Frames:
    """Mean seconds for a frame, and those spent painting; the simulated time reached; the peak bytes."""

    seconds: float
    painting: float
    reached: float
    memory: int


@cache
def player() -> str:
    build = ["cargo", "build", "--release", "--example", "play_time", "--message-format", "json"]
    messages = map(json.loads, process.run(*build, "--manifest-path", ROOT / "Cargo.toml").output.splitlines())
    return str(next(message["executable"] for message in messages if message.get("executable")))


def play(scene: str | Path, seconds: int, window: tuple[int, int]) -> Frames:
    runs = [process.run(player(), scene, seconds, *window) for _ in range(process.REPEATS if seconds < 60 else 1)]
    figures = [[float(word) for word in run.output.split()] for run in runs]
    whole, painting, reached = min(figures)
    return Frames(whole, painting, reached, min(run.peak for run in runs))
