"""The lines of the table."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

HEADINGS = ("work", "Impel", "against", "reached", "target", "quality", "verdict")


@dataclass(frozen=True)
class Line:
    """`meets` tells whether the target is reached, and `right` whether the results passed their checks."""

    work: str
    impel: str = ""
    against: str = ""
    reached: str = ""
    target: str = ""
    quality: str = ""
    meets: bool = True
    right: bool = True

    def cells(self) -> tuple[str, ...]:
        verdict = "**wrong**" if not self.right else "**short**" if not self.meets else "met" if self.target else ""
        return (self.work, self.impel, self.against, self.reached, self.target, self.quality, verdict)


def digits(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:#.3g}".removesuffix(".")


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{digits(seconds / size)} {unit}"
    return f"{digits(seconds / 1e-9)} ns"


def length(metres: float) -> str:
    """In millimetres, to a micrometre or to three digits."""
    return f"{1e3 * metres:.3f} mm" if metres < 1e-3 else f"{digits(1e3 * metres)} mm"


def versus(
    work: str, ours: float, peer: str, theirs: float, *, at_least: float | None, quality: str, right: bool
) -> Line:
    """Two times in seconds. Impel should be `at_least` times as fast: "within 2.5 times" is 1/2.5; None sets no aim."""
    ratio = theirs / ours
    target = "" if at_least is None else f"≥ {at_least:.3g}×"
    meets = at_least is None or ratio >= at_least
    return Line(work, duration(ours), f"{peer}: {duration(theirs)}", f"{digits(ratio)}×", target, quality, meets, right)


def at_most(work: str, value: float, limit: float, unit: str, *, impel: str = "", against: str = "") -> Line:
    """A figure with an upper limit. `unit` follows the number as it is: "×", or " bytes"."""
    return Line(work, impel, against, f"{digits(value)}{unit}", f"≤ {limit:g}{unit}", meets=value <= limit)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text(encoding="utf-8") if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    vectors = ", AVX-512" if " avx512f" in text else ", AVX2" if " avx2" in text else ""
    return f"{name[1] if name else platform.machine()}{vectors}, {os.cpu_count()} cores, {platform.system()}"


def markdown(lines: list[Line]) -> str:
    rows = [HEADINGS, ("---",) * len(HEADINGS), *(line.cells() for line in lines)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\nMeasured on {machine()}.\n"
