"""Any scene of balls and boxes, timed and judged beside Box2D or Box3D."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from statistics import geometric_mean

import numpy as np

from . import bodies, impel, peers, process
from .bodies import FRAME, World
from .impel import Array
from .overlap import overlaps
from .report import Line, digits, length, versus
from .variant import Variant

PEERS = {2: ("box2d", "Box2D 3"), 3: ("box3d", "Box3D")}
QUALITIES = {"auto": "default", "realtime": "`realtime`"}
DEFAULT_SUBSTEPS = 4
LOOKS = 10

# Lengths that differ by less than this share of a body's width count as equal. Single precision, in which the peers
# keep positions, resolves no finer at a thousand widths from the origin.
RESOLUTION = 1e-4

# Impel is exact with fewer free bodies than this, where the peers are not, and its target by default is lower.
FEW_BODIES, FEW_BODIES_TARGET = 200, 0.25
MEAN_TARGET = 1.5


@dataclass(frozen=True)
class Errors:
    """Lengths. A mean is over the free bodies, of each one's deepest overlap. `sinking` and `drift` are at the end."""

    worst: float
    mean: float
    worst_at_end: float
    mean_at_end: float
    sinking: float = 0
    drift: float = 0

    def beyond(self, other: "Errors", width: float) -> list[str]:
        """The names of those that are worse than the other's."""
        theirs = asdict(other)
        return [name for name, ours in asdict(self).items() if not ours <= theirs[name] + RESOLUTION * width]


@dataclass(frozen=True)
class Result:
    """`seconds` is the CPU time of a frame."""

    seconds: float
    errors: Errors


@dataclass(frozen=True)
class Case:
    """A scene with some params. `top` names a body that should not move, such as the top of a pyramid."""

    scene: impel.Scene
    params: Mapping[str, object] = field(default_factory=dict)
    top: str | None = None

    @property
    def label(self) -> str:
        return ", ".join([f"`{self.scene}`", *(f"`{name}={value}`" for name, value in self.params.items())])

    @cached_property
    def variant(self) -> Variant:
        return bodies.with_helpers(Variant.of(self.scene, self.params))

    @cached_property
    def frames(self) -> int:
        return round(self.variant.duration / FRAME)

    @cached_property
    def looks(self) -> list[int]:
        """The frames after which quality is measured. The last is the end."""
        return sorted({max(1, round(self.frames * look / LOOKS)) for look in range(1, LOOKS + 1)})

    @cached_property
    def world(self) -> World:
        return bodies.read(self.variant, self.frames)

    @property
    def free_bodies(self) -> int:
        return sum(not body.fixed for body in self.world.bodies.values())

    def errors(self, poses: list[Array]) -> Errors:
        """From the poses at each look."""
        depths = [overlaps(self.world, each) for each in poses]
        always, end = np.concatenate(depths), depths[-1]
        errors = Errors(float(always.max()), float(always.mean()), float(end.max()), float(end.mean()))
        if self.top is None:
            return errors
        start = self.world.bodies[self.top].position
        moved = poses[-1][list(self.world.bodies).index(self.top), : len(start)] - start
        return replace(errors, sinking=abs(float(moved[1])), drift=float(np.linalg.norm(moved[::2])))

    def poses(self, text: str) -> list[Array]:
        """From Impel's CSV of the looks."""
        samples = impel.by_time(text).values()
        return [np.array([at[name] for name in self.world.bodies if name in at], dtype=np.float64) for at in samples]

    def in_impel(self, quality: str = "auto") -> Result:
        file = self.variant.with_world(quality=quality, sleep=False).file()
        seconds = impel.stretch(file, start=FRAME, end=self.frames * FRAME).cpu / (self.frames - 1)
        columns = ",".join(bodies.POSE[self.world.dimensions])
        sampled = impel.sample_at(file, [look * FRAME for look in self.looks], columns)
        return Result(seconds, self.errors(self.poses(sampled.output)))

    def in_peer(self) -> Result:
        seconds, poses = play_in_peer(self.world, self.looks)
        return Result(seconds, self.errors(poses))


def play_in_peer(
    world: World, looks: list[int], substeps: int = DEFAULT_SUBSTEPS, hertz: float | None = None
) -> tuple[float, list[Array]]:
    """The peer's least time for a frame, and the poses after each number of frames in `looks`."""
    slabs = list(world.slabs())
    described = [vars(body) for body in (*slabs, *world.bodies.values())]
    job = {"gravity": world.gravity, "bodies": described, "looks": looks, "substeps": substeps, "hertz": hertz}
    answers = [peers.rust(PEERS[world.dimensions][0], job) for _ in range(process.REPEATS)]
    seconds = min(answer["seconds"] for answer in answers) / (looks[-1] - 1)
    return seconds, [np.array(poses[len(slabs) :]) for poses in answers[0]["poses"]]


def compare(case: Case, quality: str, ours: Result, theirs: Result) -> Line:
    """The target is met if Impel is fast enough, and none of its errors is worse than the peer's."""

    def both(name: str) -> str:
        return f"{length(getattr(ours.errors, name))} against {length(getattr(theirs.errors, name))}"

    said = (
        f"worst overlap {both('worst')}, mean {both('mean')}; at the end {both('worst_at_end')}, {both('mean_at_end')}"
    )
    if case.top:
        said += f"; the top sinks {both('sinking')}, and drifts {both('drift')}"
    if worse := ours.errors.beyond(theirs.errors, case.world.width):
        said += f". Worse: {', '.join(worse).replace('_', ' ')}"
    target = FEW_BODIES_TARGET if quality == "auto" and case.free_bodies < FEW_BODIES else 1
    work, peer = f"{case.label}, {case.free_bodies} bodies, {QUALITIES[quality]}", PEERS[case.world.dimensions][1]
    # A body that is sunk by more than half its width has its centre inside something.
    right = ours.errors.worst_at_end <= max(case.world.width / 2, theirs.errors.worst_at_end)
    line = versus(work, ours.seconds, peer, theirs.seconds, at_least=target, quality=said, right=right)
    return replace(line, meets=line.meets and not worse)


def measure(cases: Iterable[Case], name: str) -> Iterator[Line]:
    """A line for each case at each quality, and then their geometric mean and the worst of them."""
    ratios: dict[str, dict[str, float]] = {quality: {} for quality in QUALITIES}
    for case in cases:
        theirs = case.in_peer()
        for quality in QUALITIES:
            ours = case.in_impel(quality)
            ratios[quality][case.label] = theirs.seconds / ours.seconds
            yield compare(case, quality, ours, theirs)
    for quality, of in ratios.items():
        work, mean, worst = f"{name}, {QUALITIES[quality]}", geometric_mean(of.values()), min(of, key=of.__getitem__)
        line = Line(f"{work}: the geometric mean", reached=f"{digits(mean)}×")
        yield replace(line, target=f"≥ {MEAN_TARGET}×", meets=mean >= MEAN_TARGET) if quality == "realtime" else line
        yield Line(f"{work}: the worst, {worst}", reached=f"{digits(of[worst])}×")
