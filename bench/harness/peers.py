"""Running the other engines."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from importlib import metadata
from typing import Any

from . import process
from .places import BENCH, CACHE

# The crates of Box2D and Box3D would build their C with its assertions on. These are the engines' own release flags.
BUILD_FLAGS = {"RUSTFLAGS": "-C target-cpu=native", "CFLAGS": "-O3 -DNDEBUG -march=native"}


def cpu_time(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    """The least CPU time, in seconds, of several calls in this process. `before` is called first each time, untimed."""
    times = []
    for _ in range(process.REPEATS):
        before()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def named(label: str, package: str) -> str:
    """A Python peer's name and installed version."""
    return f"{label} {metadata.version(package)}"


def rust(name: str, job: object) -> Any:
    """Builds peers/src/bin/NAME.rs with the feature NAME, for this very CPU. It reads `job` and answers, in JSON."""
    target = CACHE / "peers"
    build = ["cargo", "build", "--quiet", "--release", "--bin", name, "--features", name, "--target-dir", str(target)]
    subprocess.run(build, cwd=BENCH / "peers", env=os.environ | BUILD_FLAGS, check=True)
    return json.loads(process.run(target / "release" / name, stdin=json.dumps(job)).output)
