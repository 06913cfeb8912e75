//! A cloth's way through a step: from the solver bodies into its lattice, and back.

use std::sync::Arc;

use fearless_simd::{Level, Simd, SimdBase, f32x4};
use glam::{DVec3, Vec3};

use super::field::{Field, batches};
use super::lattice::Lattice;
use super::sweep::{Law, pull};
use super::{Cloth, WarmStart};
use crate::bodies::SolverBodies;
use crate::joints::{Bodies, Demand, Joints, MOST_TAUT, Solve, Start, TORN};
use crate::lanes::{Quad, Space, Vector, WIDTH, Wide, vectorize, with_simd};
use crate::scene::{NOBODY, Roster, vector};

/// The substep, over √(edge / acceleration).
const FALL: f64 = 0.029;

/// A stretch is undone at no more than this many edges a substep.
const FASTEST: f32 = 0.25;

/// The most particles that are looked at to tell their acceleration.
const SAMPLE: usize = 61;

/// Working memory for one cloth. Lengths count in its edges, and times in substeps.
#[derive(Debug, Default)]
pub struct ClothSolver {
    /// As the step began.
    cloth: Option<(Cloth, Arc<Roster>)>,
    warm_start: WarmStart,
    level: Option<Level>,
    /// For each batch of places.
    slots: Vec<[u32; WIDTH]>,
    /// The place of each pin that moves, with its velocity and acceleration as the step began.
    driven: Vec<(usize, [Vec3; 2])>,
    origin: Field,
    velocity: Field,
    /// What the cloth's impulses add to the velocities, and the velocities without them.
    given: Field,
    others: Field,
    /// The velocities after the last solve, while the work is counted.
    last: Option<Field>,
    /// While it is alone: what the forces add in half a substep, and the displacements.
    kick: Field,
    shift: Field,
    /// The kernel's unit of length, the cloth's substep, and how many of those a step takes and a kernel's substep.
    unit: f32,
    substep: f64,
    substeps: f64,
    cycles: usize,
    law: Law,
    demand: Demand,
    /// The work on the particles, and that of the pins.
    work: [f64; 2],
}

impl ClothSolver {
    /// Takes the cloth that the next step starts from.
    pub fn take(&mut self, cloth: &Cloth, roster: &Arc<Roster>) {
        self.cloth = Some((cloth.clone(), Arc::clone(roster)));
    }

    /// Gives the cloth its load after a step. Returns the work of its edges, which is counted only if contacts took
    /// part, and that of its pins.
    pub fn finish(&mut self, cloth: &mut Cloth) -> [f64; 2] {
        let old = std::mem::replace(&mut cloth.warm_start, Arc::new(std::mem::take(&mut self.warm_start)));
        self.cloth = None;
        self.warm_start = Arc::try_unwrap(old).unwrap_or_default();
        let [whole, driven] =
            self.work.map(|work| work * cloth.lattice.mass * (cloth.lattice.length / self.substep).powi(2));
        [whole - driven, driven]
    }

    /// Finds where the particles are, and how the pins move.
    fn place(&mut self, Start { motion, slots, is_parting, .. }: &Start) {
        let Some((Cloth { lattice, bodies, .. }, roster)) = &self.cloth else { return };
        let (time, per_length) = (self.substep, lattice.length.recip());
        let of = |columns, index| {
            if motion.dimensions == 2 { vector::<2>(columns, index) } else { vector::<3>(columns, index) }
        };
        self.slots.clear();
        let slot = |index: u32| slots.get(index as usize).copied().unwrap_or(0);
        self.slots.extend(bodies.as_chunks::<WIDTH>().0.iter().map(|indices| indices.map(slot)));
        let first = bodies.iter().copied().find(|&index| index != NOBODY).unwrap_or(0);
        for (values, column) in self.origin.0.iter_mut().zip(motion.position).take(motion.dimensions) {
            let from = column[first as usize];
            let narrow = |index: u32| column.get(index as usize).map_or(0.0, |at| ((at - from) * per_length) as f32);
            values.iter_mut().zip(bodies.iter()).for_each(|(value, &index)| *value = narrow(index));
        }
        self.driven.clear();
        for &pin in lattice.pins.iter().filter(|&&pin| roster.of(bodies[pin]).is_driven && !is_parting) {
            let path = [of(motion.velocity, bodies[pin]) * time, of(motion.acceleration, bodies[pin]) * (time * time)];
            self.driven
                .extend((path != [DVec3::ZERO; 2]).then(|| (pin, path.map(|part| (part * per_length).as_vec3()))));
        }
        let sample = bodies.iter().step_by((bodies.len() / SAMPLE) | 1).filter(|&&index| slot(index) != 0);
        let (sum, count) = sample
            .fold((0.0, 0.0), |(sum, count), &index| (sum + of(motion.acceleration, index).length(), count + 1.0));
        self.demand = Demand { rate: (sum / f64::max(count, 1.0) * per_length).sqrt() / FALL, ..Demand::default() };
    }

    /// Takes part in a solve of a substep, or warm-starts the step.
    fn run(&mut self, solve: Option<(Solve, usize)>, Bodies { all, dimensions }: &mut Bodies) {
        let Some((Cloth { lattice, .. }, _)) = &self.cloth else { return };
        let lattice = Arc::clone(lattice);
        with_simd!(self.level.unwrap_or_else(Level::new), simd => match (*dimensions, self.cycles) {
            (2, 1) => vectorize!(simd, self.join(Space::<_, 2, 1>(simd), &lattice, solve, all)),
            (_, 1) => vectorize!(simd, self.join(Space::<_, 3, 3>(simd), &lattice, solve, all)),
            (2, _) => vectorize!(simd, self.go_alone(Space::<_, 2, 1>(simd), &lattice, solve, all)),
            _ => vectorize!(simd, self.go_alone(Space::<_, 3, 3>(simd), &lattice, solve, all)),
        });
    }

    /// One solve among the contacts. The impulses are given anew wherever the particles have moved.
    #[inline(always)]
    fn join<S: Simd, const D: usize, const A: usize>(
        &mut self,
        space: Space<S, D, A>,
        lattice: &Lattice,
        solve: Option<(Solve, usize)>,
        all: &mut SolverBodies,
    ) {
        let (simd, count, unit, has_moved) =
            (space.0, self.slots.len(), self.unit, !matches!(solve, Some((Solve::Position, _))));
        let (mut velocity, mut others) = (self.velocity.all_mut(count), self.others.all_mut(count));
        let (given, origin) = (self.given.run(0, count), self.origin.run(0, count));
        let mut position = self.warm_start.position.all_mut(count);
        for (batch, slots) in self.slots.iter().enumerate() {
            let whole = gather(space, all.velocity, slots) * unit;
            let rest = whole - given.warm_start(simd, batch);
            others.store(batch, rest);
            velocity.store(batch, if has_moved { rest } else { whole });
            if has_moved {
                position.store(batch, origin.warm_start(simd, batch) + gather(space, all.shift, slots) * unit);
            }
            if let (Some(last), None) = (&mut self.last, solve) {
                let before = gather(space, all.free, slots) - gather(space, all.kick, slots);
                last.all_mut(count).store(batch, before * unit);
            }
        }
        self.sweep::<S, D>(simd, lattice, solve);

        let (velocity, others, mut given) =
            (self.velocity.run(0, count), self.others.run(0, count), self.given.all_mut(count));
        let (masses, mut work) = (batches(&lattice.masses, 0, count), space.splat(0.0));
        for (batch, slots) in self.slots.iter().enumerate() {
            let now = velocity.warm_start::<S, D>(simd, batch);
            let whole = now - others.warm_start(simd, batch);
            scatter(space, all.velocity, slots, (whole - given.warm_start(simd, batch)) * unit.recip());
            given.store(batch, whole);
            if let (Some(last), Some(_)) = (&mut self.last, solve) {
                let mut last = last.all_mut(count);
                work += whole.dot(now + last.warm_start(simd, batch)) * Wide::from_slice(simd, &masses[batch]);
                last.store(batch, now);
            }
        }
        self.work[0] += 0.5 * work.to_array().into_iter().map(f64::from).sum::<f64>();
    }

    /// All its substeps within the kernel's one, which is told where they lead and at what velocity. That spares the
    /// gathering, and the kernel's own passes over the bodies.
    #[inline(always)]
    fn go_alone<S: Simd, const D: usize, const A: usize>(
        &mut self,
        space: Space<S, D, A>,
        lattice: &Lattice,
        solve: Option<(Solve, usize)>,
        all: &mut SolverBodies,
    ) {
        let (simd, count, speed) = (space.0, self.slots.len(), self.unit / self.cycles as f32);
        let Some((solve, _)) = solve else {
            let (mut velocity, mut others) = (self.velocity.all_mut(count), self.others.all_mut(count));
            let (mut kick, mut shift) = (self.kick.all_mut(count), self.shift.all_mut(count));
            for (batch, slots) in self.slots.iter().enumerate() {
                let whole = gather(space, all.kick, slots);
                let own = whole * (speed / self.cycles as f32);
                let kicked = (gather(space, all.free, slots) - whole) * speed + own;
                kick.store(batch, own);
                shift.store::<S, D>(batch, space.zero());
                velocity.store(batch, kicked);
                others.store(batch, kicked);
            }
            self.warm_start.position.0.clone_from(&self.origin.0);
            return self.sweep::<S, D>(simd, lattice, None);
        };
        for number in 0..if solve == Solve::Position { 2 * self.cycles } else { 0 } {
            let (mut velocity, mut others) = (self.velocity.all_mut(count), self.others.all_mut(count));
            let (kick, origin) = (self.kick.run(0, count), self.origin.run(0, count));
            let (mut shift, mut position) = (self.shift.all_mut(count), self.warm_start.position.all_mut(count));
            for batch in 0..if number > 0 { count } else { 0 } {
                let now = velocity.warm_start::<S, D>(simd, batch);
                let kicked = now + kick.warm_start(simd, batch);
                if number % 2 == 0 {
                    velocity.store(batch, kicked + (now - others.warm_start(simd, batch)));
                } else {
                    let moved = shift.warm_start(simd, batch) + now;
                    shift.store(batch, moved);
                    position.store(batch, origin.warm_start(simd, batch) + moved);
                    velocity.store(batch, kicked);
                    others.store(batch, kicked);
                }
            }
            self.sweep::<S, D>(simd, lattice, Some(([Solve::Position, Solve::Velocity][number % 2], number / 2)));
        }
        let (field, unit) = if solve == Solve::Position { (&self.shift, self.unit) } else { (&self.velocity, speed) };
        let (field, masses) = (field.run(0, count), batches(&lattice.masses, 0, count));
        for (batch, slots) in self.slots.iter().enumerate() {
            let change = field.warm_start(simd, batch) * unit.recip() - gather(space, all.velocity, slots);
            scatter(
                space,
                all.velocity,
                slots,
                change.or(Wide::from_slice(simd, &masses[batch]).simd_gt(0.0), space.zero()),
            );
        }
    }

    /// Moves the pins, gives the impulses unless a position solve already has them, and sweeps them if it is a solve.
    #[inline(always)]
    fn sweep<S: Simd, const D: usize>(&mut self, simd: S, lattice: &Lattice, solve: Option<(Solve, usize)>) {
        let is_position = matches!(solve, Some((Solve::Position, _)));
        let time = solve.map_or(0.0, |(_, number)| number as f32 + if is_position { 0.5 } else { 1.0 });
        let WarmStart { impulses, position, .. } = &mut self.warm_start;
        for &(pin, [start, acceleration]) in &self.driven {
            self.velocity.set(pin, start + acceleration * time);
            self.others.set(pin, start + acceleration * time);
            if !is_position {
                position.set(pin, self.origin.get(pin) + (start + acceleration * (0.5 * time)) * time);
            }
        }
        if !is_position {
            let worst = pull::<S, D, false>(simd, (lattice, position), self.law, impulses, &mut self.velocity);
            if solve.is_none() {
                self.demand.error = f64::from(worst.strain);
                return;
            }
        }
        let law = if is_position { self.law } else { Law { recovery: 0.0, drift: 0.0, keep: 1.0, ..self.law } };
        let worst = pull::<S, D, true>(simd, (lattice, position), law, impulses, &mut self.velocity);
        let per_square = (self.substep * self.substep).recip();
        self.demand.ringing += 0.5 * f64::from(worst.tautness) * per_square / self.substeps;
        self.demand.swing = self.demand.swing.max(f64::from(worst.swing) * per_square);
        if !self.driven.is_empty() {
            self.work[1] += self.drive_work(lattice);
        }
    }

    /// The work of the pins in a solve.
    fn drive_work(&self, lattice: &Lattice) -> f64 {
        let edges = self
            .driven
            .iter()
            .flat_map(|&(pin, _)| self.warm_start.along_edges(lattice, pin).map(move |(_, on)| (pin, on)));
        let tethers = self.warm_start.along_tethers(lattice).map(|([_, pin], on)| (pin, on));
        -edges.chain(tethers).map(|(pin, on)| on.dot(self.velocity.get(pin).as_dvec3())).sum::<f64>()
    }
}

/// The linear parts of some slots' twists.
#[inline(always)]
fn gather<S: Simd, const D: usize, const A: usize>(
    space: Space<S, D, A>,
    array: &[Quad],
    slots: &[u32; WIDTH],
) -> Vector<S, D> {
    Vector::of(&space.gather(|lane| &array[(D - 1) * slots[lane] as usize]))
}

/// Adds to them.
#[inline(always)]
fn scatter<S: Simd, const D: usize, const A: usize>(
    space: Space<S, D, A>,
    array: &mut [Quad],
    slots: &[u32; WIDTH],
    changes: Vector<S, D>,
) {
    for (&slot, change) in slots.iter().zip(space.quads(changes.extend(space.splat(0.0)))) {
        let own = &mut array[(D - 1) * slot as usize];
        *own = (f32x4::from_slice(space.0, own) + f32x4::from_slice(space.0, &change)).into();
    }
}

impl Joints for ClothSolver {
    fn begin(&mut self, start: &Start, bodies: &mut Bodies) {
        let Some((Cloth { lattice, warm_start, .. }, _)) = &self.cloth else { return };
        let Start { units, is_parting, stiffness, cycles, .. } = *start;
        (self.substep, self.substeps, self.cycles) =
            (units.time / cycles as f64, (units.substeps * cycles) as f64, cycles);
        self.warm_start.strength = 2.0 * lattice.length / (self.substep * self.substep);
        let warmth = if is_parting { 0.0 } else { (warm_start.strength / self.warm_start.strength) as f32 };
        let (old, new) = (&warm_start.impulses, &mut self.warm_start.impulses);
        new.edges.clear();
        new.edges.extend(old.edges.iter().map(|impulse| impulse * warmth));
        new.tethers.clear();
        new.tethers.extend(old.tethers.iter().map(|speeds| speeds.map(|speed| speed * warmth)));
        self.last = start.has_contacts.then(|| self.last.take().unwrap_or_default());
        let fields =
            [&mut self.origin, &mut self.velocity, &mut self.given, &mut self.others, &mut self.warm_start.position];
        for values in fields
            .into_iter()
            .chain([&mut self.kick, &mut self.shift])
            .chain(&mut self.last)
            .flat_map(|field| &mut field.0)
        {
            values.resize(lattice.places(), 0.0);
        }
        self.given.0.iter_mut().for_each(|values| values.fill(0.0));
        (self.level, self.unit) = (Some(start.level), (units.length / lattice.length) as f32);
        self.work = [0.0; 2];
        self.place(start);

        // A pin that has jumped would fling the cloth, so it is left to rounds of parting.
        self.run(None, bodies);
        let strain = self.demand.error;
        let is_torn = strain > TORN;
        self.demand.error = if is_torn { strain } else { 0.0 };
        self.law = match is_parting {
            true => Law { recovery: f32::from(is_torn), fastest: f32::MAX, drift: 0.0, keep: 1.0, most: 1e15 },
            false => Law {
                recovery: stiffness.recovery * f32::from(!is_torn),
                fastest: FASTEST,
                drift: 0.5,
                keep: 1.0 - stiffness.softness,
                most: MOST_TAUT as f32,
            },
        };
    }

    fn solve(&mut self, solve: Solve, substep: usize, bodies: &mut Bodies) {
        self.run(Some((solve, substep)), bodies);
    }

    fn demand(&self) -> Demand {
        self.demand
    }
}
