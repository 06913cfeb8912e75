"""Runs one row in the peers' environment, and writes its lines to a file."""

import importlib
import json
import sys
from dataclasses import asdict
from pathlib import Path

if __name__ == "__main__":
    row, output = sys.argv[1:]
    lines = [asdict(line) for line in importlib.import_module(f"rows.{row}").measure()]
    # A comparison of NumPy's numbers gives its own kind of bool.
    Path(output).write_text(json.dumps(lines, default=bool), encoding="utf-8")
