"""Particles and distance constraints in pypbd."""

import time
from collections.abc import Container, Iterable, Mapping

import numpy as np
import pypbd

from .bodies import FRAME
from .impel import Array


def play(
    start: Array,
    masses: Mapping[int, float],
    edges: Iterable[tuple[int, int]],
    substeps: int,
    frames: int,
    looks: Container[int],
) -> tuple[float, list[Array]]:
    """The time of a frame, and the positions in the frames to look at. A mass is 1 unless given, and 0 pins."""
    simulation = pypbd.Simulation.getCurrent()
    simulation.initDefault()
    model, stepper = simulation.getModel(), simulation.getTimeStep()
    particles = model.getParticles()
    for position in start:
        particles.addVertex(position)
    for index, mass in masses.items():
        particles.setMass(index, mass)
    for first, second in edges:
        model.addDistanceConstraint(first, second, 1.0)
    stepper.setValueUInt(pypbd.TimeStepController.NUM_SUB_STEPS, substeps)
    stepper.setValueUInt(pypbd.TimeStepController.MAX_ITERATIONS, 1)
    pypbd.TimeManager.getCurrent().setTimeStepSize(FRAME)
    seconds, seen = 0.0, []
    for frame in range(1, frames + 1):
        before = time.process_time()
        stepper.step(model)
        seconds += time.process_time() - before
        if frame in looks:
            seen.append(np.array(particles.getVertices(), dtype=np.float64))
    return seconds / frames, seen
