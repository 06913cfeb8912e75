//! Cloth in a large scene: its edges, and tethers to its pins.

mod columns;
mod rows;
mod weave;

use std::sync::Arc;

use fearless_simd::{Simd, SimdBase};
use glam::DVec3;

use super::columns::drift_velocity;
use super::lanes::{WIDTH, splat, vectorized, wide};
use super::{Beat, Spares};
use crate::model::Cloth;
use crate::state::{Bodies, Column, State};
use rows::{Field, Pulls, Stiffness, batches, pull};
use weave::Weave;

/// See [`Stiffness`]. Much stiffer edges would bear tensions that a step cannot follow.
const RECOVERY: f32 = 0.5;
const KEEP: [f32; 2] = [0.87, 0.91];

/// However far a pin has jumped, a stretch is undone at no more than this many edges a step.
const FASTEST: f32 = 0.25;

/// What a cloth carries from step to step.
#[derive(Debug)]
pub struct Tension {
    weave: Arc<Weave>,
    link_set: u32,
    pulls: Pulls,
    /// What those pulls add to each particle's velocity.
    change: Field,
    /// The acceleration that a stored change of one stands for.
    strength: f64,
}

impl Tension {
    /// A cloth's tension for the bodies as they now are, from what it was.
    pub fn renewed(old: Option<&Arc<Self>>, cloth: &Cloth, bodies: &Bodies) -> Arc<Self> {
        if let Some(old) = old.filter(|old| old.weave.seal.holds(bodies)) {
            return old.clone();
        }
        if let Some((old, weave)) = old.and_then(|old| Some((old, old.weave.renumbered(cloth, bodies)?))) {
            let (pulls, change) = (old.pulls.clone(), old.change.clone());
            return Arc::new(Self { weave: Arc::new(weave), pulls, change, ..**old });
        }
        let weave = Arc::new(Weave::new(cloth, bodies));
        let pulls = Pulls { edges: vec![0.0; weave.edges.len()], tethers: vec![[0.0; WIDTH]; weave.tethers.len()] };
        let change = Field([(); 3].map(|()| vec![0.0; weave.rows.len()]));
        Arc::new(Self { weave, link_set: cloth.link_set, pulls, change, strength: 0.0 })
    }

    /// Without the weave, which all of a run's states share.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.pulls.edges) + size_of_val(&*self.pulls.tethers) + 3 * size_of_val(&*self.change.0[0])
    }

    /// The tension in an edge, by its link's set and index, if it is one of this cloth's.
    pub fn of(&self, [set, index]: [u32; 2]) -> Option<f64> {
        let ([columns, rows], index) = (self.weave.grid, index as usize);
        let lane = match index.checked_sub((columns - 1) * rows) {
            _ if set != self.link_set => return None,
            None => self.weave.edge([index % (columns - 1), index / (columns - 1)], 0),
            Some(index) => self.weave.edge([index / (rows - 1), index % (rows - 1)], 1),
        };
        Some(f64::from(*self.pulls.edges.get(lane)?) * self.strength * self.weave.mass)
    }

    /// Adds the force of the edges and tethers on each particle, in the bodies' order.
    pub fn reactions(&self, bodies: &Bodies, sums: &mut [DVec3]) {
        let weave = &*self.weave;
        let row = |place: usize| bodies.row(weave.seal.roster.ids[weave.rows[place]? as usize]);
        let position = |place: usize| row(place).map_or(DVec3::ZERO, |row| bodies.vector(Column::POSITION, row));
        let mut add = |place: usize, impulse: DVec3| {
            if let Some(row) = row(place) {
                sums[row] += impulse * (self.strength * weave.mass);
            }
        };
        for place in (0..weave.rows.len()).filter(|&place| weave.rows[place].is_some()) {
            add(place, self.pulls.on(weave, place, &position));
        }
        for (place, pin, impulse) in self.pulls.along_tethers(weave, &|_| true, &position) {
            add(place, -impulse);
            add(pin, impulse);
        }
    }
}

impl Pulls {
    /// The impulse of its edges on a particle.
    fn on(&self, weave: &Weave, place: usize, position: &dyn Fn(usize) -> DVec3) -> DVec3 {
        let pull =
            |(lane, other)| (position(other) - position(place)).normalize_or_zero() * f64::from(self.edges[lane]);
        weave.edges_at(place).map(|edge: (usize, usize)| pull(edge)).sum()
    }

    /// Each taut tether to some of the pins: its particle, its pin, and its impulse on the pin.
    fn along_tethers<'a>(
        &'a self,
        weave: &'a Weave,
        wanted: &'a dyn Fn(usize) -> bool,
        position: &'a dyn Fn(usize) -> DVec3,
    ) -> impl Iterator<Item = (usize, usize, DVec3)> {
        weave.tethers.iter().zip(&self.tethers).filter(|(tethers, _)| wanted(tethers.pin)).flat_map(
            move |(tethers, pulls)| {
                (tethers.batch * WIDTH..).zip(*pulls).filter(|&(_, pull)| pull > 0.0).map(move |(place, pull)| {
                    let direction = (position(place) - position(tethers.pin)).normalize_or_zero();
                    (place, tethers.pin, direction * f64::from(pull * weave.masses[place]))
                })
            },
        )
    }
}

/// A cloth's working memory.
#[derive(Debug, Default)]
pub struct Loom {
    position: Field,
    velocity: Field,
    /// The velocities without this solve's impulses, and before the kick that it follows.
    given: Field,
    before: Field,
    underway: Option<Tension>,
    spares: Spares<Tension>,
    /// The worst stretch in the last solve.
    pub strain: f32,
}

/// One solve of one cloth.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub from: &'a State,
    pub beat: Beat,
    pub first: bool,
    /// Contacts are solved between the warm start and the sweep, and must see the warm start.
    pub shared: bool,
}

impl Loom {
    /// Works out what the last impulses would do now.
    pub fn warm_start<const D: usize>(&mut self, old: &Tension, to: &mut State, turn: Turn) {
        let (weave, beat) = (&*old.weave, turn.beat);
        let speed = weave.length / beat.usual;
        if turn.first {
            let spare = self.underway.take().or_else(|| self.spares.take());
            let (mut pulls, mut change) = spare.map(|spare| (spare.pulls, spare.change)).unwrap_or_default();
            let strength = speed / beat.kick;
            let scale = (old.strength / strength) as f32;
            pulls.tethers.clone_from(&old.pulls.tethers);
            pulls.tethers.as_flattened_mut().iter_mut().for_each(|pull| *pull *= scale);
            for (new, old) in change.0.iter_mut().zip(&old.change.0).chain([(&mut pulls.edges, &old.pulls.edges)]) {
                new.clear();
                new.extend(old.iter().map(|value| value * scale));
            }
            self.underway = Some(Tension { weave: old.weave.clone(), link_set: old.link_set, pulls, change, strength });
            weave.read::<D>(&turn.from.bodies, Column::VELOCITY, speed, &mut self.before);
        } else {
            std::mem::swap(&mut self.before, &mut self.velocity);
        }
        let Some(new) = &mut self.underway else { return };
        let placed = if turn.first { &turn.from.bodies } else { &to.bodies };
        weave.read::<D>(placed, Column::POSITION, weave.length, &mut self.position);
        if !turn.first {
            if beat.second_kick {
                new.change.0.iter_mut().for_each(|change| change.fill(0.0));
                let unused = Stiffness::default();
                vectorized!(simd => pull::<_, D, false>(simd, (weave, &self.position), unused, &mut new.pulls, &mut new.change));
            } else {
                return;
            }
        }
        if turn.shared {
            weave.add::<D>(&new.change, speed, &mut to.bodies);
        }
    }

    /// Sweeps the rows, gives the particles the result, and books its work.
    pub fn sweep<const D: usize>(&mut self, to: &mut State, turn: Turn) {
        let Some(mut new) = self.underway.take() else { return };
        let (weave, beat) = (&*new.weave.clone(), turn.beat);
        let speed = weave.length / beat.usual;
        weave.read::<D>(&to.bodies, Column::VELOCITY, speed, &mut self.given);
        for &place in weave.driven.iter().filter(|_| turn.first) {
            let row = weave.rows[place].unwrap_or_default() as usize;
            self.given.set(place, (drift_velocity(&turn.from.bodies, &to.bodies, row, beat.length) / speed).as_vec3());
        }
        // Whether the velocities that were read already hold the impulses so far.
        let applied = turn.shared || !(turn.first || beat.second_kick);
        for ((velocity, given), change) in self.velocity.0.iter_mut().zip(&self.given.0).zip(&new.change.0) {
            velocity.clear();
            velocity
                .extend(given.iter().zip(change).map(|(given, change)| if applied { *given } else { given + change }));
        }
        let step = beat.share();
        let stiffness = if turn.first {
            Stiffness { step, recovery: RECOVERY, fastest: FASTEST / beat.cut, swing: 0.5 * step, keep: KEEP }
        } else {
            Stiffness { step, keep: [1.0; 2], ..Stiffness::default() }
        };
        let booked = (turn.first || beat.second_kick, applied);
        let work = vectorized!(simd => {
            self.strain = pull::<_, D, true>(simd, (weave, &self.position), stiffness, &mut new.pulls, &mut self.velocity);
            self.account::<_, D>(simd, weave, &mut new.change, booked)
        });
        weave.add::<D>(if applied { &self.given } else { &new.change }, speed, &mut to.bodies);
        let drives = if turn.first && !beat.second_kick { 0.0 } else { self.drive_work(weave, &new.pulls) };
        let energy = weave.mass * speed * speed;
        to.work.links += (work - drives) * energy;
        to.work.drives += drives * energy;
        self.underway = Some(new);
    }

    /// Brings `change` up to date with the sweep, leaves the sweep's own part in `given` if the rest is applied,
    /// and returns the work of the sweep and, if asked, of the warm start.
    #[inline(always)]
    fn account<S: Simd, const D: usize>(
        &mut self,
        simd: S,
        weave: &Weave,
        change: &mut Field,
        (warm, applied): (bool, bool),
    ) -> f64 {
        let (mut work, count) = (splat(simd, 0.0), weave.rows.len() / WIDTH);
        let (after, mut given) = (self.velocity.batches(0, count), self.given.all_mut(count));
        let (before, mut change) = (self.before.batches(0, count), change.all_mut(count));
        for (batch, masses) in batches(&weave.masses, 0, count).iter().enumerate() {
            let velocity = after.load::<S, D>(simd, batch);
            let swept = velocity - given.load(simd, batch);
            let mut whole = swept;
            if applied {
                whole = swept + change.load(simd, batch);
                given.store(batch, swept);
            }
            change.store(batch, whole);
            work += if warm { whole } else { swept }.dot(velocity + before.load(simd, batch)) * wide(simd, masses);
        }
        0.5 * work.to_array().into_iter().map(f64::from).sum::<f64>()
    }

    /// The work that the driven pins do against the rows.
    fn drive_work(&self, weave: &Weave, pulls: &Pulls) -> f64 {
        let (position, velocity) =
            (|place| self.position.get(place).as_dvec3(), |place| self.velocity.get(place).as_dvec3());
        let moves = |pin| velocity(pin) != DVec3::ZERO;
        if !weave.driven.iter().any(|&pin| moves(pin)) {
            return 0.0;
        }
        let edges = weave.driven.iter().map(|&pin| (pin, pulls.on(weave, pin, &position)));
        let tethers = pulls.along_tethers(weave, &moves, &position).map(|(_, pin, impulse)| (pin, impulse));
        -edges.chain(tethers).map(|(pin, impulse)| impulse.dot(velocity(pin))).sum::<f64>()
    }

    /// The tension after a step's second solve.
    pub fn finish(&mut self) -> Option<Arc<Tension>> {
        self.underway.take().map(|tension| self.spares.share(tension))
    }
}
