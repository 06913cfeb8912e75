"""A Lennard-Jones gas of 32,000 atoms, typed as a formula with a cutoff, against OpenMM."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import openmm

from harness import impel, peers
from harness.impel import Array
from harness.report import Line, versus

PACKAGES = ["openmm~=8.6"]

# As in scenes/gas.toml. OpenMM's nanometres, picoseconds, daltons and kJ/mol are a consistent set of units.
STEP = 0.005
CUTOFF = 2.5

MELTED = 0.5
STEPS = 200
PEER_STEPS = 50

# OpenMM's CPU platform works in single precision.
AGREEMENT = 1e-4
ENERGY_ERROR = 1e-3


def custom_force(atoms: int) -> Any:
    force = openmm.CustomNonbondedForce("4*(r^-12 - r^-6)")
    for _ in range(atoms):
        force.addParticle([])
    return force


def built_in_force(atoms: int) -> Any:
    force = openmm.NonbondedForce()
    for _ in range(atoms):
        force.addParticle(0, 1, 1)
    return force


def with_openmm(force: Any, position: Array, velocity: Array) -> tuple[float, Array]:
    """The time of a step from this state, and the forces in it."""
    system = openmm.System()
    for _ in position:
        system.addParticle(1)
    force.setNonbondedMethod(force.CutoffNonPeriodic)
    force.setCutoffDistance(CUTOFF)
    system.addForce(force)
    integrator = openmm.VerletIntegrator(STEP)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("CPU"), {"Threads": "1"})

    def reset() -> None:
        context.setPositions(position)
        context.setVelocities(velocity)
        integrator.step(1)

    context.setPositions(position)
    forces = context.getState(getForces=True).getForces(asNumpy=True)
    return peers.cpu_time(lambda: integrator.step(PEER_STEPS), reset) / PEER_STEPS, np.array(forces / forces.unit)


def measure() -> Iterator[Line]:
    end = MELTED + STEPS * STEP
    position, velocity, acceleration = np.hsplit(impel.sample("gas", MELTED, "x,y,z,vx,vy,vz,ax,ay,az"), 3)
    ours = impel.stretch("gas", start=MELTED, end=end).cpu / STEPS
    energy = impel.summary("gas")["energy"]
    error = abs(energy["error"] / energy["kinetic"])
    for law, make, target in (("custom force", custom_force, 1.5), ("built-in law", built_in_force, None)):
        theirs, forces = with_openmm(make(len(position)), position.copy(), velocity.copy())
        difference = float(np.linalg.norm(forces - acceleration) / np.linalg.norm(acceleration))
        quality = f"the forces differ by {difference:.0e}; energy error {error:.0e} of the kinetic"
        right = difference <= AGREEMENT and error <= ENERGY_ERROR
        work, peer = "Lennard-Jones gas, 32,000 atoms, a step", f"{peers.named('OpenMM', 'openmm')}, {law}"
        yield versus(work, ours, peer, theirs, at_least=target, quality=quality, right=right)
    yield impel.two_threads(f"Lennard-Jones gas, {STEPS} steps", "gas", start=MELTED, end=end)
