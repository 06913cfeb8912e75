//! Cloth in a large scene: its edges, and tethers to its pins.

mod rows;
mod weave;

use std::sync::Arc;

use fearless_simd::{Simd, SimdBase};
use glam::DVec3;

use super::columns::drift_velocity;
use super::lanes::{WIDTH, splat, vectorized};
use super::{Beat, Spares, knob};
use crate::model::Cloth;
use crate::state::{Bodies, Column, State};
use rows::{Field, Pulls, Stiffness, load, pull};
use weave::Weave;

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
        let pulls =
            Pulls { edges: vec![[0.0; WIDTH]; weave.edges.len()], tethers: vec![[0.0; WIDTH]; weave.tethers.len()] };
        let change = Field([(); 3].map(|()| vec![0.0; weave.rows.len()]));
        Arc::new(Self { weave, link_set: cloth.link_set, pulls, change, strength: 0.0 })
    }

    /// The tension in an edge, by its link's set and index, if it is one of this cloth's.
    pub fn of(&self, [set, index]: [u32; 2]) -> Option<f64> {
        let ([columns, rows], index) = (self.weave.grid, index as usize);
        let lane = match index.checked_sub((columns - 1) * rows) {
            _ if set != self.link_set => return None,
            None => self.weave.edge([index % (columns - 1), index / (columns - 1)], 0),
            Some(index) => self.weave.edge([index / (rows - 1), index % (rows - 1)], 1),
        };
        Some(f64::from(*self.pulls.edges.as_flattened().get(lane)?) * self.strength * self.weave.mass)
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
        let pull = |(lane, other)| {
            (position(other) - position(place)).normalize_or_zero() * f64::from(self.edges.as_flattened()[lane])
        };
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
            for (new, old) in [(&mut pulls.edges, &old.pulls.edges), (&mut pulls.tethers, &old.pulls.tethers)] {
                new.clear();
                new.extend(old.iter().map(|lanes| lanes.map(|pull| pull * scale)));
            }
            for (new, old) in change.0.iter_mut().zip(&old.change.0) {
                new.clear();
                new.extend(old.iter().map(|change| change * scale));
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
                let unused = Stiffness { step: 1.0, recovery: 0.0, keep: [1.0; 2] };
                vectorized!(simd => pull::<_, D, false>(simd, (weave, &self.position), unused, &mut new.pulls, &mut new.change));
            } else {
                return;
            }
        }
        if turn.shared {
            weave.add::<D>(&new.change, None, speed, &mut to.bodies);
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
        let soft = |name, softness| if turn.first { 1.0 / (1.0 + knob(name, softness) as f32) } else { 1.0 };
        let recovery = if turn.first { knob("CBETA", 0.2) as f32 } else { 0.0 };
        let stiffness = Stiffness { step: beat.share(), recovery, keep: [soft("CSOFT", 0.2), soft("TSOFT", 0.2)] };
        let booked = (turn.first || beat.second_kick, applied);
        let work = vectorized!(simd => {
            self.strain = pull::<_, D, true>(simd, (weave, &self.position), stiffness, &mut new.pulls, &mut self.velocity);
            self.account::<_, D>(simd, weave, &mut new.change, booked)
        });
        weave.add::<D>(&self.velocity, Some(&self.given), speed, &mut to.bodies);
        let drives = if turn.first && !beat.second_kick { 0.0 } else { self.drive_work(weave, &new.pulls) };
        let energy = weave.mass * speed * speed;
        to.work.links += (work - drives) * energy;
        to.work.drives += drives * energy;
        self.underway = Some(new);
    }

    /// Brings `change` up to date with the sweep, and returns the work of the sweep and, if asked, of the warm start.
    #[inline(always)]
    fn account<S: Simd, const D: usize>(
        &self,
        simd: S,
        weave: &Weave,
        change: &mut Field,
        (warm, applied): (bool, bool),
    ) -> f64 {
        let mut work = splat(simd, 0.0);
        for place in (0..weave.rows.len()).step_by(WIDTH) {
            let velocity = self.velocity.load::<S, D>(simd, place);
            let swept = velocity - self.given.load(simd, place);
            let whole = if applied { swept + change.load(simd, place) } else { swept };
            change.store(place, whole);
            let gain = if warm { whole } else { swept }.dot(velocity + self.before.load(simd, place));
            work += gain * load(simd, &weave.masses, place);
        }
        0.5 * work.to_array().into_iter().map(f64::from).sum::<f64>()
    }

    /// The work that the driven pins do against the rows.
    fn drive_work(&self, weave: &Weave, pulls: &Pulls) -> f64 {
        let (position, velocity) =
            (|place| self.position.get(place).as_dvec3(), |place| self.given.get(place).as_dvec3());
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

impl Weave {
    /// Copies three columns into a field, in some unit. Positions count from the first particle.
    fn read<const D: usize>(&self, bodies: &Bodies, columns: [Column; 3], unit: f64, field: &mut Field) {
        let scale = 1.0 / unit;
        field.0.iter_mut().for_each(|values| values.resize(self.rows.len(), 0.0));
        for (column, values) in columns.into_iter().zip(&mut field.0).take(D) {
            let (source, first) = (bodies.column(column), self.rows.iter().find_map(|&row| row));
            let origin = first.filter(|_| columns == Column::POSITION).map_or(0.0, |row| source[row as usize]);
            let narrow = |value: f64| ((value - origin) * scale) as f32;
            let Some(first) = self.whole else {
                for (value, row) in values.iter_mut().zip(&self.rows) {
                    *value = row.map_or(0.0, |row| narrow(source[row as usize]));
                }
                continue;
            };
            vectorized!(_simd => for (line, values) in source[first..].chunks_exact(self.grid[0]).zip(self.lines(values)) {
                let ((pairs, last), (even, odd)) = (line.as_chunks::<2>(), values);
                for ((even, odd), pair) in even.iter_mut().zip(odd).zip(pairs) {
                    (*even, *odd) = (narrow(pair[0]), narrow(pair[1]));
                }
                if let [last] = last {
                    even[pairs.len()] = narrow(*last);
                }
            });
        }
    }

    /// The even and the odd columns of each row.
    #[inline(always)]
    fn lines<'a>(&self, values: &'a mut [f32]) -> impl Iterator<Item = (&'a mut [f32], &'a mut [f32])> {
        let half = self.place([1, 0]);
        values.chunks_exact_mut(2 * half).map(move |line| line.split_at_mut(half))
    }

    /// Adds a field, less another, to the particles' velocities.
    fn add<const D: usize>(&self, field: &Field, less: Option<&Field>, unit: f64, bodies: &mut Bodies) {
        let (half, factor) = (self.place([1, 0]), f32::from(less.is_some()));
        for (axis, column) in Column::VELOCITY.into_iter().enumerate().take(D) {
            let (target, values, less) = (bodies.column_mut(column), &field.0[axis], &less.unwrap_or(field).0[axis]);
            let widen = |value: f32, less: f32| f64::from(value - less * factor) * unit;
            let Some(first) = self.whole else {
                for (place, row) in self.rows.iter().enumerate().filter_map(|(place, row)| Some((place, (*row)?))) {
                    target[row as usize] += widen(values[place], less[place]);
                }
                continue;
            };
            let lines = values.chunks_exact(2 * half).zip(less.chunks_exact(2 * half));
            vectorized!(_simd => for (line, (values, less)) in target[first..].chunks_exact_mut(self.grid[0]).zip(lines) {
                let (pairs, last) = line.as_chunks_mut::<2>();
                let [even, odd] = [0, half].map(|start| values[start..].iter().zip(&less[start..]));
                for ((pair, even), odd) in pairs.iter_mut().zip(even).zip(odd) {
                    *pair = [pair[0] + widen(*even.0, *even.1), pair[1] + widen(*odd.0, *odd.1)];
                }
                if let [last] = last {
                    *last += widen(values[pairs.len()], less[pairs.len()]);
                }
            });
        }
    }
}
