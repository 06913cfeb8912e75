"""Runs Impel beside other engines, and prints the ratios. See docs/benchmarks.md."""

import argparse
import ast
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.places import BENCH, CACHE, IMPEL, ROOT
from harness.report import Line, markdown

VENV_PYTHON = CACHE / "venv/bin/python"
EVERY_ROW_NEEDS = ["numpy", "tomli-w"]
THREAD_COUNTS = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OPENMM_CPU_THREADS",
]
# These would pin a peer's BLAS to kernels for an older CPU.
BLAS_OVERRIDES = ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]


@dataclass(frozen=True)
class Row:
    """A file of rows/, read without importing it, since its peers may not be installed yet."""

    name: str
    about: str
    packages: list[str]

    @staticmethod
    def read(path: Path) -> "Row":
        module = ast.parse(path.read_text(encoding="utf-8"))
        packages: list[str] = []
        for node in module.body:
            match node:
                case ast.Assign(targets=[ast.Name(id="PACKAGES")], value=value):
                    packages = ast.literal_eval(value)
        return Row(path.stem.replace("_", "-"), (ast.get_docstring(module) or "").partition("\n")[0], packages)

    def measure(self, repeats: int) -> list[Line]:
        """Installs its peers and runs it in a process of its own. A row that fails gives one line that says so."""
        environment = {name: value for name, value in os.environ.items() if name not in BLAS_OVERRIDES}
        environment |= dict.fromkeys(THREAD_COUNTS, "1") | {"IMPEL_BENCH_REPEATS": str(repeats)}
        install = ["pip", "install", "--quiet", "--disable-pip-version-check", *EVERY_ROW_NEEDS, *self.packages]
        with tempfile.TemporaryDirectory() as folder:
            lines = Path(folder, "lines.json")
            work = ["harness.worker", self.name.replace("-", "_"), str(lines)]
            for what, command in (("installing its peers", install), ("running it", work)):
                done = subprocess.run([VENV_PYTHON, "-m", *command], cwd=BENCH, env=environment, stdout=sys.stderr)
                if done.returncode != 0:
                    return [Line(self.name, quality=f"{what} failed", right=False)]
            return [Line(**fields) for fields in json.loads(lines.read_text(encoding="utf-8"))]


def main() -> int:
    rows = {row.name: row for row in map(Row.read, sorted((BENCH / "rows").glob("[a-z]*.py")))}
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="default: all")
    parser.add_argument("--list", action="store_true", help="list the rows")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="keep the best of N runs (3)")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="also write the Markdown table here")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in rows]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(rows)}")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    if arguments.list:
        for row in rows.values():
            print(f"{row.name:20} {row.about}")
        return 0

    os.environ["IMPEL_BENCH_CACHE"] = str(CACHE)
    if "IMPEL" in os.environ:
        os.environ["IMPEL"] = str(IMPEL)
    else:
        subprocess.run(["cargo", "build", "--release", "--package", "impel-cli"], cwd=ROOT, check=True)
    if not VENV_PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", CACHE / "venv"], check=True)
    lines: list[Line] = []
    for name in arguments.rows or rows:
        print(f"{name}: {rows[name].about}", file=sys.stderr)
        for line in rows[name].measure(arguments.repeats):
            print("   ", "; ".join(filter(None, line.cells())), file=sys.stderr)
            lines.append(line)
    table = markdown(lines)
    print(table, end="")
    if arguments.output:
        arguments.output.write_text(table, encoding="utf-8")
    return 0 if all(line.right for line in lines) else 1


if __name__ == "__main__":
    sys.exit(main())
