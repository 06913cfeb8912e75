"""Where things are."""

import os
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
ROOT = BENCH.parent
SCENES = BENCH / "scenes"

# The Python environment and the Rust peers' build.
CACHE = Path(os.environ.get("IMPEL_BENCH_CACHE", BENCH / "target")).absolute()

IMPEL = Path(os.environ.get("IMPEL", ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/impel")).absolute()
