//! A force typed as a formula: a = F/m, a as it is, or a = −∇U/m. It may have a torque too.

use glam::DVec3;
use impel_formula::{Graph, Node};

use super::{Accelerations, BodyRanges, Law};
use crate::batch::{Batch, reads_any};
use crate::model::{Formula, Input, Members, Model};
use crate::state::{Column, Mobility, Moment};
use crate::wide::add_scaled;

#[derive(Clone)]
pub struct Typed {
    acceleration: Batch,
    potential: Option<Batch>,
    torque: Option<Batch>,
}

impl Typed {
    pub fn acceleration(acceleration: &Formula, on_many: bool) -> Self {
        Self {
            acceleration: Batch::derived(acceleration, |graph, vector| economise(graph, vector, on_many)),
            potential: None,
            torque: None,
        }
    }

    pub fn force(force: &Formula, on_many: bool) -> Self {
        let acceleration = Batch::derived(force, |graph, force| per_mass(graph, force, on_many));
        Self { acceleration, potential: None, torque: None }
    }

    pub fn potential(model: &Model, potential: &Formula, on_many: bool) -> Self {
        let acceleration = Batch::derived(potential, |graph, energy| {
            let energy = graph.without_cancellation(&energy);
            let downhill = |&column: &Column| {
                let slope = graph.derivative(energy[0], Input::Own(column));
                graph.neg(slope)
            };
            let force = Column::POSITION[..model.world.dimensions].iter().map(downhill).collect();
            per_mass(graph, force, on_many)
        });
        let energy = Batch::derived(potential, |graph, energy| {
            let energy = graph.without_cancellation(&energy);
            vec![unless_tracer(graph, energy[0])]
        });
        Self { acceleration, potential: Some(energy), torque: None }
    }

    pub fn with_torque(self, torque: Option<&Formula>) -> Self {
        Self { torque: torque.cloned().map(Batch::new), ..self }
    }
}

/// A force on a few bodies rounds as it is written. One on many saves what arithmetic it can.
fn economise(graph: &mut Graph<Input>, vector: Vec<Node>, on_many: bool) -> Vec<Node> {
    if on_many { graph.regroup(&vector) } else { vector }
}

fn per_mass(graph: &mut Graph<Input>, force: Vec<Node>, on_many: bool) -> Vec<Node> {
    let force = economise(graph, force, on_many);
    let mass = graph.input(Input::Own(Column::MASS));
    let divide = |component| {
        let acceleration = graph.div(component, mass);
        unless_tracer(graph, acceleration)
    };
    force.into_iter().map(divide).collect()
}

fn unless_tracer(graph: &mut Graph<Input>, value: Node) -> Node {
    let (zero, mass) = (graph.constant(0.0), graph.input(Input::Own(Column::MASS)));
    let has_mass = graph.less(zero, mass);
    graph.select(has_mass, value, zero)
}

/// Whether a potential that reads this input can change only as the body itself moves, or in ways that the ledger
/// measures elsewhere.
pub(super) fn holds_still(input: Input, start: &Moment) -> bool {
    match input {
        Input::Param(_) | Input::GroupSize | Input::SizeOf(_) => true,
        Input::Own(column) => Column::POSITION.contains(&column) || !column.is_motion(),
        Input::Named { group, index, column } => {
            let body = start.state.bearer(Members { group, index: Some(index) });
            !column.is_motion() || body.is_some_and(|body| start.state.bodies.roster.mobility[body] == Mobility::Fixed)
        }
        _ => false,
    }
}

impl Law for Typed {
    fn accelerate(&mut self, at: &Moment, on: &BodyRanges, out: &mut Accelerations) {
        let axes = self.acceleration.outputs();
        self.acceleration.each(at, on, |indices, outputs| {
            for (axis, out) in out.iter_mut().enumerate().take(axes) {
                add_scaled(&mut out[indices.clone()], outputs.get(axis), 1.0);
            }
        });
    }

    fn assign(&mut self, at: &Moment, out: &mut Accelerations) {
        let axes = self.acceleration.outputs();
        self.acceleration.each(at, std::slice::from_ref(&(0..out[0].len())), |indices, outputs| {
            for (axis, out) in out.iter_mut().enumerate().take(axes) {
                out[indices.clone()].copy_from_slice(outputs.get(axis));
            }
        });
    }

    fn is_conservative(&self, start: &Moment, _on: &BodyRanges) -> bool {
        let is_turn = |input| self.torque.is_some() && matches!(input, Input::Own(column) if column.is_turn());
        let is_still =
            |energy: &Batch| energy.formula().inputs().iter().all(|&input| holds_still(input, start) || is_turn(input));
        self.potential.as_ref().is_some_and(is_still)
    }

    fn potential(&mut self, at: &Moment, on: &BodyRanges) -> f64 {
        let mut sum = 0.0;
        if let Some(energy) = &mut self.potential {
            energy.each(at, on, |_, outputs| sum += outputs.get(0).iter().sum::<f64>());
        }
        sum
    }

    fn reads_velocity(&self) -> bool {
        self.torque.iter().chain([&self.acceleration]).any(|batch| reads_any(batch.formula(), &Column::VELOCITY))
    }

    fn turns(&self) -> bool {
        self.torque.is_some()
    }

    fn torques(&mut self, at: &Moment, on: &BodyRanges, take: &mut dyn FnMut(usize, DVec3)) {
        let Some(torque) = &mut self.torque else { return };
        torque.each(at, on, |indices, outputs| {
            (0..)
                .zip(indices)
                .for_each(|(k, index)| take(index, DVec3::from_array([0, 1, 2].map(|axis| outputs.get(axis)[k]))));
        });
    }

    /// A torque that follows the angle may act over only a part of a turn.
    fn passing_rate(&mut self, at: &Moment, on: &BodyRanges) -> f64 {
        let reads_angle = |input: &Input| matches!(input, Input::Own(column) if column.is_turn());
        if !self.torque.as_ref().is_some_and(|torque| torque.formula().inputs().iter().any(reads_angle)) {
            return 0.0;
        }
        on.iter()
            .cloned()
            .flatten()
            .map(|index| at.state.bodies.vector(Column::SPIN, index).length())
            .fold(0.0, f64::max)
    }

    fn acceleration(&self) -> Option<Formula> {
        Some(self.acceleration.formula().clone())
    }

    fn fork(&self) -> Option<Box<dyn Law>> {
        Some(Box::new(self.clone()))
    }
}
