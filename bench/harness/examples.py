"""The timing programs among the crates' examples, for what the command cannot show."""

import json
from functools import cache

import numpy as np

from . import process
from .impel import Array
from .places import ROOT
from .variant import Variant


@cache
def program(name: str) -> str:
    """Builds an example, and gives its path."""
    build = ["cargo", "build", "--release", "--example", name, "--message-format", "json"]
    messages = map(json.loads, process.run(*build, "--manifest-path", ROOT / "Cargo.toml").output.splitlines())
    return str(next(message["executable"] for message in messages if message.get("executable")))


def frame_times(scene: Variant) -> Array:
    """The seconds that each frame's `advance` takes. Every run does the same work, so each is the least of several."""
    runs = [process.run(program("advance_time"), scene.file()) for _ in range(process.REPEATS)]
    return np.asarray(np.min([json.loads(run.output) for run in runs], axis=0))
