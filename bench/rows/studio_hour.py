"""What an hour of play adds to the studio's memory, with the mouse moving all the time."""

from collections.abc import Iterator
from dataclasses import replace

from harness.report import Line, at_most
from harness.studio import play

# A run's, in crates/impel-studio/src/play/player.rs.
BUDGET = (128 << 20) / 1e6
WINDOW = (340, 480)


def measure() -> Iterator[Line]:
    # One records an input in every frame, and the other fills the timeline with checkpoints.
    for name, speed in (("wind", 60), ("chain", 1)):
        second, hour = play(name, 1, WINDOW), play(name, 3600, WINDOW)
        line = at_most(
            f"an hour of `{name}` in the studio, memory added",
            (hour.memory - second.memory) / 1e6,
            round(BUDGET),
            " MB",
        )
        yield replace(line, right=hour.reached >= 3600 * speed)
