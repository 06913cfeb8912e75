//! The many like rows of a large scene: resting and inelastic contacts, and cloth.
//!
//! Each of a step's two solves is one warm-started sweep, so a row does not converge within a step but over many. That
//! makes it a very stiff spring, whose stiffness follows the step.

mod balls;
mod cast;
mod cloth;
mod colours;
mod columns;
mod contacts;
mod faces;
mod grip;
mod grips;
mod index;
mod lanes;
mod layout;
mod manifold;
mod pace;
mod pairs;
mod pile;
mod seats;
mod skins;
mod solve;
mod touches;
mod tree;
mod tugs;
mod twists;

use std::sync::Arc;

use glam::DVec3;

use super::{Meeting, Needs, Stride};
use crate::model::{Model, Party};
use crate::state::{BodyId, State};
use cast::Cast;
use cloth::{Loom, Tension, Turn};
use pace::{Load, Pace};
use pile::{Pile, Stage};

/// What the crowd carries from step to step. A clone shares everything.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    cast: Option<Arc<Cast>>,
    pace: Pace,
    pile: pile::Memory,
    /// For each of the model's cloths.
    cloths: Vec<Arc<Tension>>,
}

impl Memory {
    /// Everything that a body rests against.
    pub fn touching(&self, body: BodyId) -> impl Iterator<Item = Party> {
        self.contact_forces(body).map(|(party, _)| party)
    }

    /// The force on a body from each thing that it rests against.
    pub fn contact_forces(&self, body: BodyId) -> impl Iterator<Item = (Party, DVec3)> {
        self.pile.contacts.iter().flat_map(move |contacts| contacts.on(body))
    }

    /// The tension in a cloth's edge, by its set and index; none for any other link.
    pub fn tension(&self, link: [u32; 2]) -> Option<f64> {
        self.cloths.iter().find_map(|cloth| cloth.of(link))
    }

    /// Adds the force of the crowd's rows on each body, in the bodies' order.
    pub fn reactions(&self, state: &State, sums: &mut [DVec3]) {
        for (sum, &body) in sums.iter_mut().zip(&state.bodies.roster.ids) {
            *sum += self.contact_forces(body).map(|(_, force)| force).sum::<DVec3>();
        }
        for cloth in &self.cloths {
            cloth.reactions(&state.bodies, sums);
        }
    }

    /// Roughly how much memory it keeps alive.
    pub fn bytes(&self) -> usize {
        self.pile.contacts.as_ref().map_or(0, |contacts| contacts.bytes())
            + self.cloths.iter().map(|cloth| cloth.bytes()).sum::<usize>()
    }

    /// Takes in the bodies that were born, removed or changed in `state`.
    fn follow(&mut self, model: &Model, state: &State) -> Arc<Cast> {
        if let Some(cast) = self.cast.as_ref().filter(|cast| cast.fits(state)) {
            return cast.clone();
        }
        let cast = Arc::new(Cast::new(model, state));
        self.pace.recast(model, &state.bodies, &cast);
        let cloths = model.cloths.iter().enumerate();
        self.cloths = cloths.map(|(k, cloth)| Tension::renewed(self.cloths.get(k), cloth, &state.bodies)).collect();
        if !cast.touches {
            self.pile = pile::Memory::default();
        }
        self.cast.insert(cast).clone()
    }
}

/// What a body may bounce off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Other {
    /// A body, by its row.
    Row(u32),
    /// An index into the model's surfaces.
    Surface(u32),
}

impl Other {
    fn row(self) -> Option<u32> {
        match self {
            Self::Row(row) => Some(row),
            Self::Surface(_) => None,
        }
    }
}

/// The times of one step.
#[derive(Clone, Copy, Debug, Default)]
struct Beat {
    length: f64,
    /// See [`Pace::usual`].
    usual: f64,
    /// How long the forces act before each solve.
    kick: f64,
    /// See [`Pace::cut`]. Rows recover no faster in a step that is cut.
    cut: f32,
    /// Without one, the second solve goes on where the first stopped.
    second_kick: bool,
    /// Too short to measure forces in, so the last step's are kept.
    short: bool,
}

impl Beat {
    /// The step in usual steps, but never so little that a gap over it overflows.
    fn share(self) -> f32 {
        ((self.length / self.usual) as f32).max(1e-6)
    }
}

/// Things that states share, kept so that their memory can be used again once no state needs them.
#[derive(Debug)]
struct Spares<T>(Vec<Arc<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Spares<T> {
    /// A step needs its start's, its end's, and one to carry to a new layout. Older ones belong to checkpoints.
    const MOST: usize = 4;

    fn take(&mut self) -> Option<T> {
        let unused = self.0.iter().rposition(|shared| Arc::strong_count(shared) == 1)?;
        Arc::into_inner(self.0.remove(unused))
    }

    fn share(&mut self, value: T) -> Arc<T> {
        if self.0.len() == Self::MOST {
            self.0.remove(0);
        }
        let shared = Arc::new(value);
        self.0.push(shared.clone());
        shared
    }
}

/// Working memory. What it holds never affects a result.
#[derive(Debug, Default)]
pub struct Crowd {
    pile: Pile,
    looms: Vec<Loom>,
    pub tugs: tugs::Tugs,
    /// Of the step that is under way.
    beat: Beat,
}

impl Crowd {
    /// Moves bodies that were born overlapping apart, and reports the contacts that began. Returns whether any moved.
    pub fn resolve(&mut self, model: &Model, state: &mut State, meetings: &mut Vec<Meeting>) -> bool {
        let mut memory = std::mem::take(&mut state.solver.crowd);
        memory.pile.report(&state.bodies, meetings);
        let cast = &memory.follow(model, state);
        let stage = Stage { model, cast, pace: memory.pace };
        state.solver.crowd = memory;
        match model.world.dimensions {
            _ if !cast.touches => false,
            2 => self.pile.part::<2>(stage, state, meetings),
            _ => self.pile.part::<3>(stage, state, meetings),
        }
    }

    /// The step that the rows call for.
    pub fn needs(&mut self, _: &Model, state: &State) -> Needs {
        Needs { verlet: true, step: state.solver.crowd.pace.step(), limit: f64::INFINITY }
    }

    /// The first solve: changes the velocities in `to` so that the drift keeps the rows.
    pub fn hold(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) {
        let (memory, length) = (&mut to.solver.crowd, stride.length);
        let (cast, short) = (&memory.follow(model, from), memory.pace.begin(model, length));
        let (pace, second_kick) = (memory.pace, stride.lead < 1.0);
        self.beat =
            Beat { length, usual: pace.usual, kick: length * stride.lead, cut: pace.cut() as f32, second_kick, short };
        self.pile.abandon();
        self.looms.resize_with(model.cloths.len(), Loom::default);
        let (stage, beat) = (Stage { model, cast, pace }, self.beat);
        match model.world.dimensions {
            _ if length <= 0.0 => {}
            2 => self.solve::<2>(from, to, true, |pile, to| pile.hold::<2>(stage, from, to, beat)),
            _ => self.solve::<3>(from, to, true, |pile, to| pile.hold::<3>(stage, from, to, beat)),
        }
    }

    /// Moves and turns every free body at the velocity that it has in `to`.
    pub fn advance(&mut self, model: &Model, _: &State, to: &mut State, stride: Stride) {
        if let Some(cast) = to.solver.crowd.cast.clone() {
            columns::advance(model.world.dimensions, &cast, to, stride.length);
        }
    }

    /// The pairs that `hold` left to bounce or merge, and that could meet during this step. The first of each is free.
    pub fn bouncy(&self) -> &[(u32, Other)] {
        &self.pile.bouncy
    }

    /// The second solve.
    pub fn settle(&mut self, model: &Model, from: &State, to: &mut State, stride: Stride) {
        if stride.length <= 0.0 {
            return;
        }
        let (beat, mut tally) = (self.beat, tree::Tally::default());
        let touches = to.solver.crowd.cast.as_ref().is_some_and(|cast| cast.touches);
        let tugged = beat.second_kick && !self.tugs.is_empty() && (touches || !model.cloths.is_empty());
        let kicked = (touches && (tugged || !model.cloths.is_empty())).then(|| to.bodies.clone());
        if tugged {
            self.tugs.apply(&mut to.bodies, 1.0);
        }
        match model.world.dimensions {
            2 => {
                self.solve::<2>(from, to, false, |pile, to| tally = pile.settle::<2>(model, kicked.as_ref(), to, beat))
            }
            _ => {
                self.solve::<3>(from, to, false, |pile, to| tally = pile.settle::<3>(model, kicked.as_ref(), to, beat))
            }
        }
        if tugged {
            self.tugs.apply(&mut to.bodies, -1.0);
        }
        let Memory { cast: Some(cast), pace, cloths, .. } = &mut to.solver.crowd else { return };
        for (cloth, loom) in cloths.iter_mut().zip(&mut self.looms) {
            if let Some(tension) = loom.finish().filter(|_| !beat.short) {
                *cloth = tension;
            }
        }
        let strain = self.looms.iter().map(|loom| loom.strain).fold(tally.overlap, f32::max);
        pace.review(
            model,
            &to.bodies,
            cast,
            Load { pressed: tally.live && pace.is_pressing(cast, tally.overlap), strain },
        );
    }

    /// Every warm start comes before any sweep that shares a body with it.
    fn solve<const D: usize>(
        &mut self,
        from: &State,
        to: &mut State,
        first: bool,
        contacts: impl FnOnce(&mut Pile, &mut State),
    ) {
        let shared = to.solver.crowd.cast.as_ref().is_some_and(|cast| cast.touches);
        let turn = Turn { from, beat: self.beat, first, shared };
        for (loom, old) in self.looms.iter_mut().zip(to.solver.crowd.cloths.clone()) {
            loom.warm_start::<D>(&old, to, turn);
        }
        if shared {
            contacts(&mut self.pile, to);
        }
        for loom in &mut self.looms {
            loom.sweep::<D>(to, turn);
        }
    }
}
