//! What a step's contacts add to the bodies' free flight, and how a caller's own steps take their shares of it.
//!
//! The caller goes on integrating the forces, in double precision and at any step that it likes. A body that touches
//! nothing is not changed by a single bit.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use rayon::prelude::*;

use crate::bodies::Units;
use crate::impacts::Bounce;
use crate::lanes::{Quad, Twist};
use crate::layout::Layout;
use crate::scene::{Motion, Other, Properties, Roster, vector};
use crate::step::is_parallel;
use crate::tree::both;

/// The bodies that one task moves.
const TILE: usize = 1024;

/// A share is worked out as if it lasted at least this many substeps.
const SLIVER: f64 = 1e-7;

/// The square of half the angle up to which a turn's series is good to round-off.
const SMALL_TURN: f64 = 0.01;

/// Beginnings of one pair within this share of a substep are one.
const AT_ONCE: f64 = 0.5;

/// In judging a plan's work, a body has at least this many times the energy that the forces give it, so that noise at rest is no gain.
const RESTLESS: f64 = 200.0;

/// Nor is the work of up to this many times a body's weight, as when a soft contact lifts it back out of a sag.
const LIFTING: f64 = 2.0;

/// A contact that begins.
#[derive(Clone, Copy, Debug)]
pub struct Beginning {
    /// By its index when the step began.
    pub body: u32,
    /// Likewise.
    pub other: Other,
    /// From the step's start.
    pub time: f64,
    /// Whether the two go on through each other.
    pub is_sensor: bool,
}

/// One step.
#[derive(Debug)]
pub struct Plan {
    layout: Arc<Layout>,
    units: Units,
    /// For each leaf and substep: what the solves have added to its displacements, and then to its velocities.
    records: Vec<Vec<Quad>>,
    bounces: Vec<Bounce>,
    /// The most that a steady force adds to a displacement in a substep.
    pub(crate) steady: f32,
    /// In order of time.
    pub beginnings: Vec<Beginning>,
    /// The work of the driven bodies.
    pub drive_work: f64,
}

/// What a part of a step gives each body, by slot. It is working memory.
#[derive(Debug, Default)]
pub struct Share {
    /// To its mean velocity over that part.
    mean: Vec<Quad>,
    /// To its velocity: by bounces, and half of what the solves give.
    sudden: Vec<Quad>,
    half: Vec<Quad>,
    /// In 3D, to the energy of its spin by bounces, for each unit of mass.
    spin_gains: Vec<f32>,
    speed: f64,
}

/// The arrays that a share changes: position, velocity and spin along each axis, the angle, and the orientation. Those
/// that the scene's dimensions or bodies leave alone may be empty.
pub type Columns<'a> = [&'a mut [f64]; 14];
const POSITION: usize = 0;
const VELOCITY: usize = 3;
const SPIN: usize = 6;
const ANGLE: usize = 9;
const ORIENTATION: usize = 10;

/// A plan's bodies under new indices.
#[derive(Debug)]
pub struct Renumbered {
    slots: Vec<u32>,
    kinds: Vec<u32>,
    /// As in a roster.
    pub members: Arc<[u32]>,
}

/// A caller's drift.
#[derive(Clone, Copy)]
pub struct Drift<'a> {
    /// 2 or 3.
    pub dimensions: usize,
    /// The plan that the share is of.
    pub plan: &'a Plan,
    /// If bodies have been born or removed since it began.
    pub renumbered: Option<&'a Renumbered>,
    /// From the forces.
    pub acceleration: [&'a [f64]; 3],
    /// Of the caller's step.
    pub length: f64,
    /// The share of its kick that the velocities already have: ½ for Verlet, 1 for Euler.
    pub lead: f64,
    /// Whether half of the solves' impulses wait for [`Share::finish`], so that the forces can be told a true velocity.
    pub defers: bool,
}

impl Drift<'_> {
    /// The slots and the kinds of the bodies, and the indices of the members.
    fn bodies(&self) -> [&[u32]; 3] {
        let roster = self.plan.roster();
        self.renumbered
            .map_or([self.plan.slots(), &roster.kinds, &roster.members], |own| [&own.slots, &own.kinds, &own.members])
    }
}

impl Plan {
    pub(crate) fn new(
        layout: Arc<Layout>,
        units: Units,
        records: Vec<Vec<Quad>>,
        bounces: Vec<Bounce>,
        mut beginnings: Vec<Beginning>,
        drive_work: f64,
    ) -> Self {
        beginnings.sort_by(|a, b| (a.body, a.other).cmp(&(b.body, b.other)).then(a.time.total_cmp(&b.time)));
        beginnings.dedup_by(|b, a| (a.body, a.other) == (b.body, b.other) && b.time - a.time < AT_ONCE * units.time);
        beginnings.sort_by(|a, b| a.time.total_cmp(&b.time));
        Self {
            layout,
            units,
            records,
            bounces,
            steady: 0.0,
            beginnings,
            drive_work: drive_work * units.speed() * units.speed(),
        }
    }

    /// How long it lasts.
    pub fn length(&self) -> f64 {
        self.units.time * self.units.substeps as f64
    }

    /// The bodies as they were when it began.
    pub fn roster(&self) -> &Arc<Roster> {
        &self.layout.roster
    }

    /// By index when it began: the slot of each body that it moves, and 0 for the others.
    fn slots(&self) -> &[u32] {
        &self.layout.slot_of
    }

    /// Where its bodies are, after others have been born or some removed. None if the `members` are not its own.
    pub fn renumbered(&self, ids: impl Iterator<Item = u32>, members: &Arc<[u32]>) -> Option<Renumbered> {
        let indices = self.roster().indices_of(ids);
        let moved =
            |values: &[u32]| indices.iter().map(|&old| values.get(old as usize).copied().unwrap_or(0)).collect();
        let own =
            Renumbered { slots: moved(self.slots()), kinds: moved(&self.roster().kinds), members: Arc::clone(members) };
        let planned = own.slots.iter().zip(0..).filter(|(slot, _)| **slot != 0).map(|(_, index)| index);
        planned.eq(members.iter().copied()).then_some(own)
    }

    /// About how much memory it holds, without its layout.
    pub fn bytes(&self) -> usize {
        self.records.iter().map(|record| size_of_val(&**record)).sum::<usize>() + size_of_val(&*self.bounces)
    }

    fn bounces_within(&self, [start, end]: [f64; 2]) -> &[Bounce] {
        let before = |time: f64| self.bounces.partition_point(|bounce| f64::from(bounce.time) * self.units.time < time);
        &self.bounces[before(start)..if end < self.length() { before(end) } else { self.bounces.len() }]
    }

    /// The bounces between two times from its start, in order: the body's index then, the time, and its change of velocity.
    pub fn bounces(&self, during: [f64; 2]) -> impl Iterator<Item = (u32, f64, DVec3)> {
        self.bounces_within(during).iter().map(|bounce| {
            let change = bounce.change.linear.as_dvec3() * self.units.speed();
            (bounce.index, f64::from(bounce.time) * self.units.time, change)
        })
    }

    /// The weights of the records at a time, which counts in substeps: in the chord of the added displacement, in its sag,
    /// and in the added velocity. There is a displacement and a velocity for the step's start and for each substep's end.
    fn weights(&self, time: f64) -> [Vec<f64>; 3] {
        let substep = (time as usize).min(self.units.substeps - 1);
        let part = time - substep as f64;
        let [mut chord, mut sag, mut velocity] = [(); 3].map(|()| vec![0.0; 2 * self.units.substeps + 2]);
        (chord[2 * substep], chord[2 * substep + 2], sag[2 * substep]) = (1.0 - part, part, part * (part - 1.0));
        (velocity[2 * substep + 1], velocity[2 * substep + 3]) = (1.0 - part, part);
        [chord, sag, velocity]
    }

    /// Works out what it gives between two times from its start.
    ///
    /// Within a substep the added velocity is linear. The added displacement is a parabola as far as a steady force
    /// explains it, which keeps a resting body still, and a chord beyond that, which keeps a landing one out of the floor.
    pub fn share(&self, dimensions: usize, during: [f64; 2], share: &mut Share) {
        let [start, end] = during.map(|time| (time / self.units.time).min(self.units.substeps as f64));
        let length = (end - start).max(SLIVER);
        let ([x0, s0, v0], [x1, s1, v1]) = (self.weights(end - length), self.weights(end));
        let mean: Vec<_> = (2..x0.len()).map(|k| ((x1[k] - x0[k]) / length - v0[k]) as f32).collect();
        let half: Vec<_> = (2..x0.len()).map(|k| (0.5 * (v1[k] - v0[k]) * (end - start) / length) as f32).collect();
        let sags: Vec<_> = (0..x0.len()).step_by(2).map(|k| ((s1[k] - s0[k]) / length) as f32).collect();

        let len = self.layout.slots() * (dimensions - 1);
        for array in [&mut share.mean, &mut share.sudden, &mut share.half] {
            array.clear();
            array.resize(len, Quad::default());
        }
        let (mut means, mut halves) = (&mut share.mean[..], &mut share.half[..]);
        let leaves = self.layout.nodes.iter().zip(&self.records).step_by(2).map(|(leaf, record)| {
            let len = leaf.slots.len() * (dimensions - 1);
            (record, [means.split_off_mut(..len), halves.split_off_mut(..len)].map(Option::unwrap_or_default))
        });
        let combine = |(record, [means, halves]): (&Vec<Quad>, [&mut [Quad]; 2])| {
            let (means, halves) = (means.as_flattened_mut(), halves.as_flattened_mut());
            let parts: Vec<_> = record.as_flattened().chunks_exact(means.len()).collect();
            for (sum, weights) in [(&mut *means, &mean), (halves, &half)] {
                for (part, weight) in parts.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
                    sum.iter_mut().zip(*part).for_each(|(sum, part)| *sum += weight * part);
                }
            }
            for (substep, weight) in sags.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
                let sag = |beyond: f32| {
                    weight * if beyond.abs() > self.steady { self.steady.copysign(beyond) } else { beyond }
                };
                let ends = means.iter_mut().zip(parts[2 * substep]);
                match parts[..2 * substep] {
                    [.., shifts, velocities] => ends
                        .zip(shifts.iter().zip(velocities))
                        .for_each(|((sum, end), (x, v))| *sum += sag(end - (x + v))),
                    _ => ends.for_each(|(sum, end)| *sum += sag(*end)),
                }
            }
        };
        if is_parallel(self.roster().members.len()) {
            leaves.collect::<Vec<_>>().into_par_iter().for_each(combine);
        } else {
            leaves.for_each(combine);
        }

        let add = if dimensions == 2 { Twist::add_to::<2> } else { Twist::add_to::<3> };
        share.spin_gains.clear();
        share.spin_gains.resize(self.layout.slots() * (dimensions - 2), 0.0);
        for &Bounce { slot, time, change, spin_gain, .. } in self.bounces_within(during) {
            share.spin_gains.get_mut(slot as usize).into_iter().for_each(|sum| *sum += spin_gain);
            add(change, &mut share.mean, slot as usize, ((end - f64::from(time)) / length).clamp(0.0, 1.0) as f32);
            add(change, &mut share.sudden, slot as usize, 1.0);
        }
        share.speed = self.units.speed();
    }
}

/// Calls `work` with each tile's first index and its part of the columns, and sums what it returns in a fixed order.
fn in_tiles(
    first: usize,
    len: usize,
    columns: Columns,
    at_once: bool,
    work: &(dyn Fn(usize, usize, Columns) -> f64 + Sync),
) -> f64 {
    if len <= TILE {
        return work(first, len, columns);
    }
    let (half, mut high) = (len / 2, columns);
    let low = high.each_mut().map(|column| column.split_off_mut(..half).unwrap_or_default());
    let (low, high) = both(
        at_once,
        || in_tiles(first, half, low, at_once, work),
        || in_tiles(first + half, len - half, high, at_once, work),
    );
    low + high
}

impl Share {
    fn each_tile(drift: &Drift, mut columns: Columns, work: &(dyn Fn(usize, usize, Columns) -> f64 + Sync)) -> f64 {
        let [.., members] = drift.bodies();
        let (Some(&first), Some(&last)) = (members.first(), members.last()) else { return 0.0 };
        columns.iter_mut().for_each(|column| drop(column.split_off_mut(..first as usize)));
        in_tiles(first as usize, (last - first) as usize + 1, columns, is_parallel(members.len()), work)
    }

    /// Moves and turns the bodies, which have had their first kick, and gives them their impulses. Returns the work of
    /// those, which is the kinetic energy that the bodies gain beyond the work of the forces.
    pub fn drift(&self, drift: &Drift, columns: Columns) -> f64 {
        Self::each_tile(drift, columns, &|first, len, columns| match drift.dimensions {
            2 => self.drift_tile::<2>(drift, first, len, columns),
            _ => self.drift_tile::<3>(drift, first, len, columns),
        })
    }

    fn drift_tile<const D: usize>(&self, drift: &Drift, first: usize, len: usize, mut columns: Columns) -> f64 {
        let (Drift { length, lead, .. }, mut work) = (*drift, 0.0);
        let (later, early) = (if drift.defers { 1.0 } else { 2.0 }, 2.0 * lead - 1.0);
        let ([slots, kinds, _], properties) = (drift.bodies(), &drift.plan.roster().properties);
        for (k, &slot) in slots[first..first + len].iter().enumerate().filter(|(_, slot)| **slot != 0) {
            let (index, slot) = ((first + k) as u32, slot as usize);
            let body = &properties[kinds[index as usize] as usize];
            let [mean, sudden, half] = [
                Twist::at::<D>(&self.mean, slot),
                Twist::at::<D>(&self.sudden, slot),
                Twist::at::<D>(&self.half, slot),
            ];
            let (acceleration, mut gain) = (vector::<D>(drift.acceleration, index), 0.0);
            for axis in 0..D {
                let [mean, sudden, half] = [mean.linear[axis], sudden.linear[axis], half.linear[axis]]
                    .map(|part| f64::from(part) * self.speed);
                let (velocity, whole, kick) =
                    (columns[VELOCITY + axis][k], sudden + 2.0 * half, acceleration[axis] * length);
                columns[POSITION + axis][k] += (velocity + (mean + early * half)) * length;
                columns[VELOCITY + axis][k] = velocity + (sudden + later * half);
                gain += whole * (velocity + (1.0 - lead) * kick + 0.5 * whole) - kick * mean;
            }
            if !columns[SPIN + 2].is_empty() {
                let scale = if body.rim() > 0.0 { self.speed / body.rim() } else { 0.0 };
                let changes =
                    [mean.angular, sudden.angular, 2.0 * half.angular].map(|change| change.as_dvec3() * scale);
                let bounced = if D == 3 { f64::from(self.spin_gains[slot]) * self.speed * self.speed } else { 0.0 };
                gain += turn::<D>(body, (changes, bounced), length, &mut columns, k);
            }
            work += gain / body.inverse_mass;
        }
        work
    }

    /// For the share of a whole plan: the work of its impulses, past lifting, on bodies that begin it with this motion, and the kinetic energy
    /// that they would end with without those.
    pub(crate) fn work_and_energy<const D: usize>(&self, plan: &Plan, motion: &Motion) -> [f64; 2] {
        plan.roster().members.iter().fold([0.0; 2], |[work, energy], &index| {
            let (body, slot) = (plan.roster().of(index), plan.slots()[index as usize] as usize);
            let [mean, sudden, half] = [&self.mean, &self.sudden, &self.half].map(|array| Twist::at::<D>(array, slot));
            let change = (sudden.linear + 2.0 * half.linear).as_dvec3() * self.speed;
            let kick = vector::<D>(motion.acceleration, index) * plan.length();
            let free = vector::<D>(motion.velocity, index) + kick;
            let mut gain = change.dot(free + 0.5 * change) - kick.dot(mean.linear.as_dvec3()) * self.speed;
            gain -= LIFTING * kick.length() * free.length().max((free + change).length());
            let mut own = 0.5 * free.length_squared() + RESTLESS * kick.length_squared();
            if body.rim() > 0.0 {
                let rotation = || DQuat::from_array(motion.orientation.map(|column| column[index as usize]));
                let axes = if D == 2 { DQuat::IDENTITY } else { body.axes.of(rotation()).conjugate() };
                let change = axes * (sudden.angular + 2.0 * half.angular).as_dvec3() * (self.speed / body.rim());
                let spin = axes * motion.spin_of::<D>(index);
                gain += (body.moments * change).dot(spin + 0.5 * change);
                own += 0.5 * (body.moments * spin).dot(spin);
            }
            [work + gain / body.inverse_mass, energy + own / body.inverse_mass]
        })
    }

    /// The velocity that the solves, but not the bounces, give a body.
    pub fn smooth_change(&self, drift: &Drift, index: usize) -> DVec3 {
        let half = if drift.dimensions == 2 { Twist::at::<2> } else { Twist::at::<3> };
        half(&self.half, drift.bodies()[0][index] as usize).linear.as_dvec3() * (2.0 * self.speed)
    }

    /// Gives the bodies the impulses that a drift deferred.
    pub fn finish(&self, drift: &Drift, columns: Columns) {
        Self::each_tile(drift, columns, &|first, len, mut columns| {
            for (axis, velocities) in columns[VELOCITY..][..drift.dimensions].iter_mut().enumerate() {
                for (velocity, &slot) in velocities.iter_mut().zip(&drift.bodies()[0][first..first + len]) {
                    *velocity += f64::from(self.half[(drift.dimensions - 1) * slot as usize][axis]) * self.speed;
                }
            }
            0.0
        });
    }
}

/// Turns a body, given the changes in its mean spin, and in its spin by bounces and by solves, and the energy of those
/// bounces. Returns the energy that it gains for each unit of mass.
#[inline(always)]
fn turn<const D: usize>(
    body: &Properties,
    ([mean, sudden, smooth], bounced): ([DVec3; 3], f64),
    time: f64,
    columns: &mut Columns,
    k: usize,
) -> f64 {
    let whole = sudden + smooth;
    if D == 2 {
        let spin = columns[SPIN + 2][k];
        columns[ANGLE][k] += (spin + mean.z) * time;
        columns[SPIN + 2][k] = spin + whole.z;
        return body.moments.z * whole.z * (spin + 0.5 * whole.z);
    }
    let spin = DVec3::new(columns[SPIN][k], columns[SPIN + 1][k], columns[SPIN + 2][k]);
    let before = DQuat::from_array(std::array::from_fn(|part| columns[ORIENTATION + part][k]));
    let (half, moments) = ((spin + mean) * (0.5 * time), body.moments);
    let (after, last, gain) = match half.length_squared() {
        s if s <= SMALL_TURN && moments.max_element() == moments.min_element() => {
            let sinc = 1.0 + s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362_880.0))));
            let cos = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40_320.0))));
            let after = DQuat::from_vec4((half * sinc).extend(cos)) * before;
            (after * (1.5 - 0.5 * after.length_squared()), spin + whole, moments.x * whole.dot(spin + 0.5 * whole))
        }
        _ => {
            // The impulses were found in the axes that the body had when the plan began. It keeps the momentum that they
            // give, as nearly as it can without another energy than they gave there.
            let (after, turned) = body.axes.turn_freely(moments, before, spin + mean, time);
            let [before, now] = [before, after].map(|rotation| body.axes.of(rotation));
            let energy = |spin: DVec3| 0.5 * (moments * (before.conjugate() * spin)).dot(before.conjugate() * spin);
            if whole == DVec3::ZERO && mean == DVec3::ZERO {
                (after, turned, 0.0)
            } else {
                let own = now.conjugate() * (before * (moments * (before.conjugate() * (spin + whole)))) / moments;
                let wanted = (energy(spin + smooth) + bounced).max(0.0);
                let scale = (wanted / (0.5 * moments.dot(own * own)).max(f64::MIN_POSITIVE)).sqrt();
                (after, now * (own * scale), wanted - energy(spin))
            }
        }
    };
    after.to_array().into_iter().enumerate().for_each(|(part, value)| columns[ORIENTATION + part][k] = value);
    last.to_array().into_iter().enumerate().for_each(|(axis, value)| columns[SPIN + axis][k] = value);
    gain
}
