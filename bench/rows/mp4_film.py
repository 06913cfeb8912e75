"""Ten seconds of popping-cube as MP4, on two cores, checked with FFmpeg's decoder."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
from PIL import Image

from harness import impel
from harness.report import Line, at_most, duration

PACKAGES = ["av", "pillow"]

SECONDS, FPS, SPEED = 10, 60, 3
FLAGS = ("--size", "1280x720", "--for", SECONDS * SPEED)
LEAST_DECIBELS = 35


def measure() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        film, still = Path(folder, "cube.mp4"), Path(folder, "cube.png")
        run = impel.run("popping-cube", *FLAGS, "-o", film, threads=2)
        impel.run("popping-cube", *FLAGS, "-o", still)
        with av.open(str(film)) as container:
            times = []
            for frame in container.decode(video=0):
                times.append(frame.time)
            last = frame.to_ndarray(format="rgb24").astype(np.float64)
        error = last - np.asarray(Image.open(still))
        size = film.stat().st_size
    decibels = 10 * np.log10(255**2 / np.mean(error**2))
    on_time = len(times) == SECONDS * FPS + 1 and np.allclose(times, np.arange(len(times)) / FPS)
    work = "popping-cube as MP4, 10 s of 1280×720 at 60 fps, two cores"
    line = at_most(work, run.wall, SECONDS, " s", impel=f"CPU {duration(run.cpu)}")
    quality = f"{len(times)} frames, {impel.megabytes(size)}, PSNR {decibels:.0f} dB"
    yield replace(line, quality=quality, right=on_time and decibels >= LEAST_DECIBELS)
