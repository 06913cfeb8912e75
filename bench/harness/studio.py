"""Playing a scene in the studio, with no window."""

from dataclasses import dataclass
from pathlib import Path

from . import examples, process


@dataclass(frozen=True)
class Frames:
    """Mean seconds for a frame, and those spent painting; the simulated time reached; the peak bytes."""

    seconds: float
    painting: float
    reached: float
    memory: int


def play(scene: str | Path, seconds: int, window: tuple[int, int]) -> Frames:
    runs = [
        process.run(examples.program("play_time"), scene, seconds, *window)
        for _ in range(process.REPEATS if seconds < 60 else 1)
    ]
    figures = [[float(word) for word in run.output.split()] for run in runs]
    whole, painting, reached = min(figures)
    return Frames(whole, painting, reached, min(run.peak for run in runs))
