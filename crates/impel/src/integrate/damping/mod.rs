//! Damping that is too stiff for Verlet's step, and so is taken implicitly.
//!
//! A stiff term is linearized in velocity. The same slope along every axis is a drag, which the kick takes in closed form.
//! Any other is a set of dashpots, which the solver takes as soft rows. Either way the velocity that the forces allow is
//! reached at any step.
//!
//! That velocity belongs to the step's start, and the drift needs the one at its middle. So the first kick adds half a
//! step of the velocity's trend, which makes a creep second order, as in the Adams–Bashforth method. The trend is the
//! smaller of the last two steps' changes, and zero if they differ in sign (minmod), so that a jolt is not carried on.

mod choice;
mod rates;
mod slopes;

pub use choice::Look;
use glam::DVec3;
pub use rates::Decays;
pub use slopes::Slopes;

use crate::forces::Dashpot;
use crate::model::Model;
use crate::state::{Account, Column, DampingMemory, DampingSlot, Footprint, Slot, State};

/// What can be stiff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Damper {
    /// The `damping` of all the springs.
    Springs,
    /// A place among the terms of the forces.
    Term(usize),
    /// A place among the model's rates.
    Rate(usize),
}

/// What stiff damping adds to a state's loads.
#[derive(Clone, Debug, Default)]
pub struct StiffLoads {
    /// The accounts of the typed forces that follow the scene's own drags on each body.
    pub drags: Vec<Account>,
    pub dashpots: Vec<Dashpot>,
    /// None unless a rate is stiff.
    pub decays: Option<Decays>,
}

/// What a state remembers while some damping is stiff.
#[derive(Clone, Debug, Default)]
pub struct Damping {
    /// In order.
    pub dampers: Vec<Damper>,
    /// The step that was last planned.
    pub step: f64,
    /// The force in each dashpot.
    pub forces: Vec<f64>,
    /// The roster's epoch, and for each column that is followed, by body: its last rate of change, and its trend.
    epoch: u64,
    trends: Vec<(Column, Vec<[f64; 2]>)>,
}

impl Slot for DampingSlot {
    type Content = Damping;
}

impl Footprint for Damping {
    fn bytes(&self) -> usize {
        size_of_val(self.forces.as_slice())
            + self.trends.iter().map(|(_, indices)| size_of_val(indices.as_slice())).sum::<usize>()
    }
}

impl DampingMemory for Damping {
    #[inline]
    fn holds_springs(&self) -> bool {
        self.dampers.first() == Some(&Damper::Springs)
    }
}

impl Damping {
    /// A column's changes, unless bodies have come or gone since.
    fn changes(&self, state: &State, column: Column) -> &[[f64; 2]] {
        let known = self.trends.iter().find(|(known, _)| *known == column && self.epoch == state.bodies.roster.epoch);
        known.map_or(&[], |(_, indices)| indices)
    }

    /// How fast a column is changing, by body.
    pub fn trend<'a>(&'a self, state: &State, column: Column) -> impl Fn(usize) -> f64 + use<'a> {
        let changes = self.changes(state, column);
        move |index| changes.get(index).map_or(0.0, |&[_, trend]| trend)
    }

    pub fn vector_trend<'a>(&'a self, state: &State, columns: [Column; 3]) -> impl Fn(usize) -> DVec3 + use<'a> {
        let [x, y, z] = columns.map(|column| self.trend(state, column));
        move |index| DVec3::new(x(index), y(index), z(index))
    }

    /// What is remembered after a step.
    pub fn after(&self, model: &Model, [from, to]: [&State; 2], length: f64, forces: Vec<f64>) -> Self {
        let columns =
            Column::VELOCITY.into_iter().chain(Column::SPIN).chain(model.rates.iter().map(|rate| rate.column));
        let moves = |column: &Column| !std::ptr::eq(from.bodies.column(*column), to.bodies.column(*column));
        let follow = |column: Column| {
            let earlier = self.changes(from, column);
            let ends = from.bodies.column(column).iter().zip(to.bodies.column(column)).enumerate();
            let indices = ends.map(|(index, (start, end))| {
                let (change, earlier) = ((end - start) / length, earlier.get(index).map_or(0.0, |&[change, _]| change));
                [change, change.max(earlier.min(0.0)).min(earlier.max(0.0))]
            });
            (column, indices.collect())
        };
        let (epoch, trends) = (to.bodies.roster.epoch, columns.filter(moves).map(follow).collect());
        Self { dampers: self.dampers.clone(), step: self.step, forces, epoch, trends }
    }
}
