//! What the wide kernel keeps in the state, and how that follows what rules and inputs do.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use impel_wide::{Contacts, Other, Plan, Record, Renumbered, Roster};

use super::{joints, scene};
use crate::collide::BodyTree;
use crate::model::{ColliderId, Link, Material, Model};
use crate::solver::islands::Mode;
use crate::state::{Bodies, BodyId, Column, State};

/// A change that would move a body by this share of its size within a wide step ends that step.
const UPSETTING: f64 = 1e-3;

/// A body that is moved by this share of its size has been put in a new place, and is parted from whatever is there.
const PLACED: f64 = 0.05;

/// An acceleration that has changed by this share of itself is no longer the one that a wide step went by.
const STRAYING: f64 = 0.5;

/// The wide step that is under way.
#[derive(Clone, Debug)]
pub struct Step {
    pub plan: Arc<Plan>,
    pub links: joints::Outcome,
    pub start: f64,
    /// The bodies when it began.
    pub basis: Arc<Basis>,
    /// Where they are now, if some have been born or removed since.
    pub renumbered: Option<Arc<Renumbered>>,
    /// How many of its contacts' beginnings have been reported.
    pub reported: usize,
}

/// A roster, with all that it was made from.
#[derive(Debug)]
pub struct Basis {
    pub roster: Arc<Roster>,
    /// Whether any wide body can turn.
    pub turns: bool,
    /// Without the columns of motion.
    bodies: Bodies,
    links: Arc<Vec<Link>>,
    materials: Vec<Material>,
    scenery: Arc<BodyTree>,
}

/// The wide kernel's part of the solver's memory.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub kernel: impel_wide::Memory,
    pub joints: joints::Memory,
    pub(super) basis: Option<Arc<Basis>>,
    pub(super) step: Option<Step>,
    /// The bodies as the last step left them.
    pub(super) seen: Option<Arc<Bodies>>,
    /// When the last wide step began, and the accelerations then.
    /// The angular accelerations with which the last wide step began.
    pub(super) last_spin_up: Vec<DVec3>,
    pub(super) last: Option<(f64, [Arc<Vec<f64>>; 3])>,
    /// The bodies that have been put in place since then.
    pub(super) placed: Vec<BodyId>,
    /// The contacts of the last wide step that was finished, and whose indices they go by.
    pub(super) shown: Option<(Arc<Contacts>, Arc<Basis>)>,
    /// The contacts of the bodies that have fallen asleep, in the order of their ids.
    pub(super) asleep: Arc<Vec<(u32, Record)>>,
}

impl Basis {
    fn new(model: &Model, state: &State) -> Self {
        let (roster, mut bodies) = (scene::roster(model, state), state.bodies.clone());
        let columns = (0..).map(Column).zip(&mut bodies.columns);
        columns
            .filter(|(column, _)| column.is_motion() || *column > Column::INDEX)
            .for_each(|(_, values)| *values = Arc::default());
        Self {
            turns: roster.members.iter().any(|&body| roster.of(body).rim() > 0.0),
            roster: Arc::new(roster),
            bodies,
            links: Arc::clone(&state.links),
            materials: state.surface_materials.clone(),
            scenery: Arc::clone(&state.solver.islands.scenery),
        }
    }

    fn fits(&self, state: &State) -> bool {
        Arc::ptr_eq(&self.bodies.roster, &state.bodies.roster)
            && Arc::ptr_eq(&self.roster.members, state.solver.modes().bodies(Mode::Wide))
            && scene::property_columns().all(|column| is_shared(&self.bodies, &state.bodies, column))
            && Arc::ptr_eq(&self.links, &state.links)
            && Arc::ptr_eq(&self.scenery, &state.solver.islands.scenery)
            && self.materials == state.surface_materials
    }

    /// The index of a wide body.
    fn member(&self, id: BodyId) -> Option<u32> {
        Some(self.bodies.index_of(id)? as u32).filter(|index| self.roster.members.binary_search(index).is_ok())
    }
}

fn is_shared(a: &Bodies, b: &Bodies, column: Column) -> bool {
    std::ptr::eq(a.column(column), b.column(column))
}

pub fn collider_id(other: Other, id: impl Fn(u32) -> BodyId) -> ColliderId {
    match other {
        Other::Body(body) => ColliderId::Body(id(body)),
        Other::Surface(surface) => ColliderId::Surface(surface),
    }
}

impl Memory {
    /// Whether bodies may now enter or leave the wide set.
    pub fn is_between_steps(&self) -> bool {
        self.step.is_none()
    }

    /// The longest step that the wide bodies called for at their last review; none if there are none.
    pub fn longest_step(&self) -> Option<f64> {
        self.basis.as_ref().map(|_| self.kernel.step())
    }

    /// The contacts and candidate pairs of the last wide step, by the indices of their own roster.
    pub fn contacts(&self) -> Option<&Contacts> {
        self.kernel.contacts.as_deref()
    }

    pub fn bytes(&self) -> usize {
        self.contacts().map_or(0, Contacts::bytes)
            + self.joints.bytes()
            + self.step.as_ref().map_or(0, |step| step.plan.bytes())
            + size_of_val(self.asleep.as_slice()) / Arc::strong_count(&self.asleep)
    }

    fn records(&self, id: BodyId) -> impl Iterator<Item = Record> {
        let asleep = &self.asleep[self.asleep.partition_point(|(of, _)| *of < id.0)..];
        let is_awake = asleep.first().is_none_or(|(of, _)| *of != id.0)
            && self.basis.as_ref().is_some_and(|basis| basis.member(id).is_some());
        let awake = self
            .shown
            .iter()
            .filter(move |_| is_awake)
            .filter_map(move |(contacts, basis)| Some(contacts.of(basis.member(id)?)));
        asleep.iter().take_while(move |(of, _)| *of == id.0).map(|&(_, record)| record).chain(awake.flatten())
    }

    /// The force on a body from each thing that it touches.
    pub fn contact_forces(&self, id: BodyId) -> impl Iterator<Item = (ColliderId, DVec3)> {
        let mut records: Vec<_> = self.records(id).collect();
        let is_scenery = |basis: &Basis| {
            basis.bodies.index_of(id).is_some_and(|body| basis.roster.of(body as u32).inverse_mass == 0.0)
        };
        if let Some((contacts, basis)) = self.shown.as_ref().filter(|(_, basis)| is_scenery(basis)) {
            records.extend(basis.bodies.index_of(id).into_iter().flat_map(|body| contacts.of(body as u32)));
        }
        records.sort_by_key(|record| record.other);
        let pairs = records.chunk_by(|a, b| a.other == b.other);
        let sums: Vec<_> = pairs
            .map(|pair| (collider_id(pair[0].other, BodyId), pair.iter().map(|record| record.force).sum()))
            .collect();
        sums.into_iter()
    }

    /// Adds the force of its contacts and links on each body, in the bodies' order.
    pub fn reactions(&self, bodies: &Bodies, sums: &mut [DVec3]) {
        self.joints.reactions(bodies, sums);
        let mut add =
            |id: u32, force: DVec3| bodies.index_of(BodyId(id)).into_iter().for_each(|body| sums[body] += force);
        self.asleep.iter().for_each(|(id, record)| add(*id, record.force));
        let Some((contacts, _)) = &self.shown else { return };
        let ids = &contacts.roster().ids;
        for (body, other, force) in contacts.forces() {
            add(ids[body as usize], force);
            other.body().into_iter().for_each(|other| add(ids[other as usize], -force));
        }
    }

    /// Takes in what has been born, removed, moved or given another mode. Returns a step that this has ended.
    /// A review, before each of the engine's steps, also looks at what the forces have done.
    pub(super) fn follow(&mut self, model: &Model, state: &State, is_review: bool) -> Option<Step> {
        let has_members = !state.solver.modes().bodies(Mode::Wide).is_empty();
        let is_upset =
            has_members && (self.find_changes(model, state) || (is_review && self.has_strayed(model, state)));
        let mut ended = self.step.take_if(|_| is_upset || !has_members);
        if let Some(step) = &mut self.step {
            let members = state.solver.modes().bodies(Mode::Wide);
            if !Arc::ptr_eq(step.renumbered.as_ref().map_or(&step.basis.roster.members, |own| &own.members), members) {
                step.renumbered =
                    step.plan.renumbered(state.bodies.roster.ids.iter().map(|id| id.0), members).map(Arc::new);
                ended = self.step.take_if(|step| step.renumbered.is_none());
            }
        }
        if self.step.is_none() && self.basis.as_ref().map_or(has_members, |basis| !basis.fits(state)) {
            let basis = has_members.then(|| Arc::new(Basis::new(model, state)));
            self.exchange(basis.as_deref(), state);
            self.basis = basis;
        }
        if self.step.is_none() {
            self.joints.follow(model, state, self.basis.as_ref().map(|basis| &basis.roster));
        }
        if !has_members {
            (self.kernel.contacts, self.shown, self.seen, self.last) = Default::default();
            self.forget_the_woken(state);
        }
        ended
    }

    /// Notes who has joined the wide bodies, and keeps the contacts of those that have left them to sleep.
    fn exchange(&mut self, new: Option<&Basis>, state: &State) {
        let old = self.basis.clone();
        let mut left = Vec::new();
        let id = |basis: &Basis, body: u32| basis.bodies.roster.ids[body as usize];
        let mut before =
            old.iter().flat_map(|old| old.roster.members.iter().map(|&body| (body, id(old, body)))).peekable();
        if let Some(new) = new {
            let indices = old.as_ref().map(|old| old.roster.indices_of(new.roster.ids.iter().copied()));
            for &body in new.roster.members.iter() {
                let index =
                    indices.as_ref().map(|indices| indices[body as usize]).filter(|&index| index != impel_wide::NOBODY);
                left.extend(std::iter::from_fn(|| before.next_if(|&(old, _)| Some(old) < index)).map(|(_, id)| id));
                if before.next_if(|&(old, _)| Some(old) == index).is_none() {
                    self.placed.push(id(new, body));
                }
            }
        }
        left.extend(before.map(|(_, id)| id));
        let mode = |id: &BodyId| state.solver.modes().of(state.bodies.index_of(*id)?);
        let sleepers = left.iter().filter(|id| mode(id) == Some(Mode::Asleep));
        let records: Vec<_> = sleepers.flat_map(|&id| self.records(id).map(move |record| (id.0, record))).collect();
        if !records.is_empty() {
            let asleep = Arc::make_mut(&mut self.asleep);
            asleep.extend(records);
            asleep.sort_by_key(|&(id, _)| id);
        }
    }

    pub(super) fn forget_the_woken(&mut self, state: &State) {
        let mode = |id: u32| state.solver.modes().of(state.bodies.index_of(BodyId(id))?);
        if self.asleep.iter().any(|(id, _)| mode(*id) != Some(Mode::Asleep)) {
            Arc::make_mut(&mut self.asleep).retain(|(id, _)| mode(*id) == Some(Mode::Asleep));
        }
    }

    /// Whether the forces have turned some body so far from the plan that it might pass through something.
    fn has_strayed(&self, model: &Model, state: &State) -> bool {
        let (Some(step), Some((_, before))) = (&self.step, &self.last) else { return false };
        let (bodies, Basis { roster, bodies: planned, .. }) = (&state.bodies, &*step.basis);
        let is_steady = |axis: usize| std::ptr::eq(&before[axis][..], bodies.column(Column::ACCELERATION[axis]));
        if (0..model.world.dimensions).all(is_steady) || state.t == step.start {
            return false;
        }
        let has_strayed = |old: usize, new: usize| {
            let (then, now) =
                (DVec3::new(before[0][old], before[1][old], before[2][old]), bodies.vector(Column::ACCELERATION, new));
            let change = then.distance_squared(now);
            change > STRAYING * STRAYING * then.length_squared().max(now.length_squared())
                && 0.5 * change.sqrt() * step.plan.length().powi(2) > PLACED * roster.of(old as u32).size
                && state.solver.modes().of(new) == Some(Mode::Wide)
        };
        survivors(planned, bodies).into_iter().any(|(old, new)| old.zip(new..).any(|(old, new)| has_strayed(old, new)))
    }

    /// Notes the bodies that have been put in new places. Returns whether anything has changed that a plan relies on.
    fn find_changes(&mut self, model: &Model, state: &State) -> bool {
        let (Some(seen), Some(basis), bodies) = (&self.seen, &self.basis, &state.bodies) else { return false };
        let is_solid_only = |column: &Column| {
            [Column::POSITION[2], Column::VELOCITY[2], Column::ACCELERATION[2], Column::SPIN[0], Column::SPIN[1]]
                .contains(column)
                || Column::ORIENTATION.contains(column)
        };
        let moving = (0..Column::INDEX.0).map(Column).filter(|column| column.is_motion());
        let mut written = moving
            .filter(|column| {
                !is_shared(seen, bodies, *column) && (model.world.dimensions == 3 || !is_solid_only(column))
            })
            .peekable();
        if written.peek().is_none() {
            return false;
        }
        let (step, mut is_upset) = (self.step.as_ref().map_or(0.0, |step| step.plan.length()), false);
        let stretches = survivors(seen, bodies);
        for column in written {
            let (time, is_place) = match column {
                _ if Column::ACCELERATION.contains(&column) => (0.5 * step * step, false),
                _ if Column::VELOCITY.contains(&column) || Column::SPIN.contains(&column) => (step, false),
                _ => (1.0, true),
            };
            for (old, new) in stretches.iter().filter(|_| time > 0.0) {
                let (then, now) = (&seen.column(column)[old.clone()], &bodies.column(column)[*new..][..old.len()]);
                for (old, (then, now)) in
                    (old.start as u32..).zip(then.iter().zip(now)).filter(|(_, (then, now))| then != now)
                {
                    let id = seen.roster.ids[old as usize];
                    let Some(body) = basis.bodies.index_of(id).map(|body| basis.roster.of(body as u32)) else {
                        continue;
                    };
                    if body.is_driven || basis.member(id).is_some() {
                        let moved = (now - then).abs() * time * if column < Column::MASS { 1.0 } else { body.radius };
                        is_upset |= moved > UPSETTING * body.size;
                        self.placed.extend((is_place && moved > PLACED * body.size).then_some(id));
                    }
                }
            }
        }
        self.seen = Some(Arc::new(bodies.clone()));
        is_upset
    }
}

/// The runs of bodies that are still there: their old indices, and the first one's new index.
fn survivors(old: &Bodies, new: &Bodies) -> Vec<(Range<usize>, usize)> {
    if Arc::ptr_eq(&old.roster, &new.roster) {
        return vec![(0..old.len(), 0)];
    }
    let (mut runs, mut next) = (Vec::new(), 0);
    while let Some(&id) = old.roster.ids.get(next) {
        let alike = |first: usize| {
            old.roster.ids[next..].iter().zip(&new.roster.ids[first..]).take_while(|(a, b)| a == b).count()
        };
        let run = new.index_of(id).map(|first| (next..next + alike(first), first));
        next = run.as_ref().map_or(next + 1, |(run, _)| run.end);
        runs.extend(run);
    }
    runs
}
