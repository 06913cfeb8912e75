"""Rebuild the gallery and the README's film. From the repository's root, after `cargo build --release`:

python3 docs/pictures/rebuild.py [EXAMPLE ...]

Given examples, it draws only those again. IMPEL names another binary to use.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
IMPEL = os.environ.get("IMPEL", str(HERE.parents[1] / "target/release/impel"))
SIZE = "640x360"
COLUMNS = 3
FILM = ("double-pendulum", "--for", "8", "--fps", "30", "--size", "640x360")

# The moment to show, where that is not the end.
MOMENTS = {
    "accretion": 150,
    "atwood": 1,
    "block-and-tackle": 1.5,
    "box-stack": 1.15,
    "bridge": 3,
    "car": 6,
    "chain": 1.6,
    "flag": 2,
    "friction-crowd": 75,
    "galaxies": 40,
    "ladder": 1.4,
    "liquid": 110,
    "oscillator": 12.2,
    "pendulum": 2.45,
    "pile": 1.9,
    "popping-cube": 9,
    "ragdoll": 0.9,
    "rocket": 7,
    "rolling-race": 2.6,
    "sun-and-two": 560,
    "three-masses": 40,
    "wave": 1,
    "wedge": 0.75,
    "yo-yo": 0.7,
}

INTRODUCTION = """\
# Gallery

Every built-in example, as `impel run NAME -o picture.png` draws it. `impel studio NAME` plays it live, and
`impel new mine.toml --from NAME` gives you its scene to change. `python3 docs/pictures/rebuild.py` rebuilds this page.

"""


def impel(*arguments: object) -> str:
    return subprocess.run([IMPEL, *map(str, arguments)], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def main() -> None:
    titles = {example["name"]: example["title"] for example in json.loads(impel("examples", "--json"))}
    chosen = sys.argv[1:] or list(titles)
    for name in chosen:
        moment = ("--at", MOMENTS[name]) if name in MOMENTS else ()
        impel("run", name, "--quiet", *moment, "--size", SIZE, "-o", HERE / f"{name}.png")
    if FILM[0] in chosen:
        impel("run", *FILM, "--quiet", "-o", HERE / "film.gif")

    cells = [f"![{title}](pictures/{name}.png)<br>`{name}`: {title}" for name, title in titles.items()]
    rows = [[""] * COLUMNS, ["---"] * COLUMNS] + [cells[k : k + COLUMNS] for k in range(0, len(cells), COLUMNS)]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    (HERE.parent / "gallery.md").write_text(INTRODUCTION + table, encoding="utf-8")


if __name__ == "__main__":
    main()
