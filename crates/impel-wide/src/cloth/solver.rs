//! A cloth's way through a step: from the solver bodies into its lattice, and back.

use std::sync::Arc;

use fearless_simd::{Level, Simd, SimdBase, SimdFloat};
use glam::{DVec3, Vec3};

use super::field::{Field, batches};
use super::sweep::{Law, Worst, pull};
use super::{Cloth, Load};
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
    load: Load,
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
    /// The kernel's unit of length, the substep, and how many there have been.
    unit: f32,
    substep: f64,
    substeps: f64,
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
        let old = std::mem::replace(&mut cloth.load, Arc::new(std::mem::take(&mut self.load)));
        self.cloth = None;
        self.load = Arc::try_unwrap(old).unwrap_or_default();
        let [whole, driven] =
            self.work.map(|work| work * cloth.lattice.mass * (cloth.lattice.length / self.substep).powi(2));
        [whole - driven, driven]
    }

    /// Finds where the particles are, and how the pins move.
    fn place(&mut self, Start { motion, slots, units, is_parting, .. }: &Start) {
        let Some((Cloth { lattice, bodies, .. }, roster)) = &self.cloth else { return };
        let (time, per_length) = (units.time, lattice.length.recip());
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

    /// Warm-starts the cloth where it is after `drifts` substeps, if asked to, and sweeps it in a solve, if there is one.
    fn run(&mut self, drifts: Option<usize>, solve: Option<(Solve, f32)>, bodies: &mut Bodies) -> Worst {
        with_simd!(self.level.unwrap_or_else(Level::new), simd => match bodies.dimensions {
            2 => vectorize!(simd, self.run_in(Space::<_, 2, 1>(simd), drifts, solve, bodies)),
            _ => vectorize!(simd, self.run_in(Space::<_, 3, 3>(simd), drifts, solve, bodies)),
        })
    }

    #[inline(always)]
    fn run_in<S: Simd, const D: usize, const A: usize>(
        &mut self,
        space: Space<S, D, A>,
        drifts: Option<usize>,
        solve: Option<(Solve, f32)>,
        Bodies { all, .. }: &mut Bodies,
    ) -> Worst {
        let Some((Cloth { lattice, .. }, _)) = &self.cloth else { return Worst::default() };
        let (simd, count, unit, mut worst) = (space.0, self.slots.len(), self.unit, Worst::default());
        let (mut velocity, mut others) = (self.velocity.all_mut(count), self.others.all_mut(count));
        let (given, origin) = (self.given.run(0, count), self.origin.run(0, count));
        let mut position = self.load.position.all_mut(count);
        for (batch, slots) in self.slots.iter().enumerate() {
            let whole = gather(space, all.velocity, slots) * unit;
            let rest = whole - given.load(simd, batch);
            others.store(batch, rest);
            velocity.store(batch, if drifts.is_some() { rest } else { whole });
            if drifts.is_some() {
                position.store(batch, origin.load(simd, batch) + gather(space, all.shift, slots) * unit);
            }
            if let (Some(last), None) = (&mut self.last, solve) {
                let before = gather(space, all.free, slots) - gather(space, all.kick, slots);
                last.all_mut(count).store(batch, before * unit);
            }
        }
        for &(pin, [start, acceleration]) in &self.driven {
            let now = start + acceleration * solve.map_or(0.0, |(_, time)| time);
            self.velocity.set(pin, now);
            self.others.set(pin, now);
            if let Some(time) = drifts.map(|drifts| drifts as f32) {
                self.load.position.set(pin, self.origin.get(pin) + (start + acceleration * (0.5 * time)) * time);
            }
        }

        let Load { impulses, position, .. } = &mut self.load;
        if drifts.is_some() {
            worst = pull::<S, D, false>(simd, (lattice, position), self.law, impulses, &mut self.velocity);
        }
        if let Some((solve, _)) = solve {
            let rigid = Law { recovery: 0.0, drift: 0.0, keep: 1.0, ..self.law };
            let law = if solve == Solve::Position { self.law } else { rigid };
            worst = pull::<S, D, true>(simd, (lattice, position), law, impulses, &mut self.velocity);
        }

        let (velocity, others, mut given) =
            (self.velocity.run(0, count), self.others.run(0, count), self.given.all_mut(count));
        let (masses, mut work) = (batches(&lattice.masses, 0, count), space.splat(0.0));
        for (batch, slots) in self.slots.iter().enumerate() {
            let now = velocity.load::<S, D>(simd, batch);
            let whole = now - others.load(simd, batch);
            let changes = space.quads(((whole - given.load(simd, batch)) * unit.recip()).extend(space.splat(0.0)));
            given.store(batch, whole);
            for (&slot, change) in slots.iter().zip(changes) {
                let own = &mut all.velocity[(D - 1) * slot as usize];
                *own = std::array::from_fn(|part| own[part] + change[part]);
            }
            if let (Some(last), Some(_)) = (&mut self.last, solve) {
                let mut last = last.all_mut(count);
                work += whole.dot(now + last.load(simd, batch)) * Wide::from_slice(simd, &masses[batch]);
                last.store(batch, now);
            }
        }
        self.work[0] += 0.5 * work.to_array().into_iter().map(f64::from).sum::<f64>();
        worst
    }

    /// The work of the pins in a solve.
    fn drive_work(&self) -> f64 {
        let Some((Cloth { lattice, .. }, _)) = self.cloth.as_ref().filter(|_| !self.driven.is_empty()) else {
            return 0.0;
        };
        let edges =
            self.driven.iter().flat_map(|&(pin, _)| self.load.along_edges(lattice, pin).map(move |(_, on)| (pin, on)));
        let tethers = self.load.along_tethers(lattice).map(|([_, pin], on)| (pin, on));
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

impl Joints for ClothSolver {
    fn begin(&mut self, start: &Start, bodies: &mut Bodies) {
        let Some((Cloth { lattice, load, .. }, _)) = &self.cloth else { return };
        let Start { units, is_parting, stiffness, .. } = *start;
        self.load.strength = 2.0 * lattice.length / (units.time * units.time);
        let warmth = if is_parting { 0.0 } else { (load.strength / self.load.strength) as f32 };
        let (old, new) = (&load.impulses, &mut self.load.impulses);
        new.edges.clear();
        new.edges.extend(old.edges.iter().map(|impulse| impulse * warmth));
        new.tethers.clear();
        new.tethers.extend(old.tethers.iter().map(|speeds| speeds.map(|speed| speed * warmth)));
        self.last = start.has_contacts.then(|| self.last.take().unwrap_or_default());
        let fields = [&mut self.origin, &mut self.velocity, &mut self.given, &mut self.others, &mut self.load.position];
        for values in fields.into_iter().chain(&mut self.last).flat_map(|field| &mut field.0) {
            values.resize(lattice.places(), 0.0);
        }
        self.given.0.iter_mut().for_each(|values| values.fill(0.0));
        (self.level, self.unit) = (Some(start.level), (units.length / lattice.length) as f32);
        (self.substep, self.substeps, self.work) = (units.time, units.substeps as f64, [0.0; 2]);
        self.place(start);

        // A pin that has jumped would fling the cloth, so it is left to rounds of parting.
        let strain = f64::from(self.run(Some(0), None, bodies).strain);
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
        let (drifts, time) = if solve == Solve::Position { (None, 0.5) } else { (Some(substep + 1), 1.0) };
        let worst = self.run(drifts, Some((solve, substep as f32 + time)), bodies);
        let per_square = (self.substep * self.substep).recip();
        self.demand.ringing += 0.5 * f64::from(worst.tautness) * per_square / self.substeps;
        self.demand.swing = self.demand.swing.max(f64::from(worst.swing) * per_square);
        self.work[1] += self.drive_work();
    }

    fn demand(&self) -> Demand {
        self.demand
    }
}
