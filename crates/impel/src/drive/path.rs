//! The velocity and acceleration of a `path`, by the chain rule through all that it reads: the time, other bodies,
//! masses and vars that have `rates`, and params that follow `keys`.

use std::collections::BTreeMap;

use glam::DVec3;
use impel_formula::{Graph, Node};

use super::vector;
use crate::model::{Follows, Formula, Input, Members, Model, Stream};
use crate::state::{Column, Moment};

/// A formula's outputs, followed by their derivatives with respect to time.
pub struct Jet {
    pub formula: Formula,
    /// The inputs that [`Input::Derivative`] counts.
    varying: Vec<Input>,
}

impl Jet {
    /// With the derivatives up to this order.
    pub fn new(model: &Model, formula: &Formula, orders: usize) -> Self {
        let (mut graph, mut varying) = (Graph::new(), Vec::new());
        let mut outputs = graph.import(formula);
        for order in 0..orders {
            let last = order * formula.outputs();
            let rates = graph.rates(&outputs[last..], |graph, input| rate(model, graph, input, &mut varying));
            outputs.extend(rates);
        }
        Self { formula: graph.compile(&outputs), varying }
    }

    /// Whether it reads a value that follows `rates` or `keys`.
    pub fn varies(&self) -> bool {
        !self.varying.is_empty()
    }
}

/// How fast an input changes, if it changes smoothly at all.
fn rate(model: &Model, graph: &mut Graph<Input>, input: Input, varying: &mut Vec<Input>) -> Option<Node> {
    let of_same_body = |column| of_same_body(input, column);
    let derivative = match input {
        Input::Time => return Some(graph.constant(1.0)),
        Input::Derivative { of, order } => Input::Derivative { of, order: order + 1 },
        Input::Own(column) | Input::Named { column, .. } if column.is_motion() => match column {
            Column::ANGLE => of_same_body(Column::SPIN[2]),
            _ if column < Column::ACCELERATION[0] => of_same_body(Column(column.0 + 3)),
            _ => {
                let part = Column::ORIENTATION.iter().position(|&part| part == column)?;
                let quaternion = Column::ORIENTATION.map(|column| graph.input(of_same_body(column)));
                let spin = Column::SPIN.map(|column| graph.input(of_same_body(column)));
                return Some(quaternion_rate(graph, quaternion, spin, part));
            }
        },
        Input::Own(column) | Input::Named { column, .. } if !model.rate_columns.contains(&column) => return None,
        Input::Param(slot) if !model.keyed_slots.contains(&slot) => return None,
        Input::Own(_) | Input::Named { .. } | Input::Param(_) => {
            varying.push(input);
            Input::Derivative { of: varying.len() as u32 - 1, order: 1 }
        }
        _ => return None,
    };
    Some(graph.input(derivative))
}

/// How fast some nodes change with the time and with the params that follow `keys`; and, if `bodies_move`, as the bodies that they
/// name move and turn.
pub fn rates_in_time(model: &Model, graph: &mut Graph<Input>, nodes: &[Node], bodies_move: bool) -> Vec<Node> {
    graph.rates(nodes, |graph, input| match input {
        Input::Time => Some(graph.constant(1.0)),
        Input::Param(slot) => {
            model.keyed_slots.contains(&slot).then(|| graph.input(Input::ParamRate { slot, order: 1 }))
        }
        Input::ParamRate { slot, order: 1 } => Some(graph.input(Input::ParamRate { slot, order: 2 })),
        Input::Named { column, .. } if bodies_move && column.is_pose() => rate(model, graph, input, &mut Vec::new()),
        _ => None,
    })
}

/// How fast some nodes change while bodies move steadily. `motion` gives the velocity and the spin of the body that an input reads.
pub fn rates_under(
    graph: &mut Graph<Input>,
    nodes: &[Node],
    motion: impl Fn(Input) -> Option<[DVec3; 2]>,
) -> Vec<Node> {
    graph.rates(nodes, |graph, input| {
        let (Input::Own(column) | Input::Named { column, .. }) = input else { return None };
        let [velocity, spin] = motion(input).filter(|_| column.is_pose())?;
        Some(match Column::ORIENTATION.iter().position(|&part| part == column) {
            Some(part) => {
                let quaternion = Column::ORIENTATION.map(|column| graph.input(of_same_body(input, column)));
                let spin = spin.to_array().map(|rate| graph.constant(rate));
                quaternion_rate(graph, quaternion, spin, part)
            }
            None => graph.constant(if column == Column::ANGLE { spin.z } else { velocity[usize::from(column.0)] }),
        })
    })
}

/// Another column of the body that an input reads.
fn of_same_body(input: Input, column: Column) -> Input {
    match input {
        Input::Named { group, index, .. } => Input::Named { group, index, column },
        _ => Input::Own(column),
    }
}

/// One part of q̇ = ω·q/2, where the spin ω is in world axes.
fn quaternion_rate(graph: &mut Graph<Input>, q: [Node; 4], spin: [Node; 3], part: usize) -> Node {
    let (next, last) = ((part + 1) % 3, (part + 2) % 3);
    let terms = match part {
        3 => [(-0.5, 0, 0), (-0.5, 1, 1), (-0.5, 2, 2)],
        _ => [(0.5, part, 3), (0.5, next, last), (-0.5, last, next)],
    };
    let [a, b, c] = terms.map(|(factor, axis, part)| {
        let product = graph.mul(spin[axis], q[part]);
        graph.scale(factor, product)
    });
    let sum = graph.add(a, b);
    graph.add(sum, c)
}

/// The derivatives of the values that follow `rates` or `keys`.
#[derive(Default)]
pub struct Derivatives {
    /// By group and column: a rate, and its own derivative.
    rates: BTreeMap<(u32, Column), Jet>,
    /// The params that follow keyed ones, each with its slot `held`, in the order in which they are worked out.
    followers: Vec<(usize, usize, Jet)>,
    /// The first and second derivatives of the params, by slot.
    pub(super) params: Vec<[f64; 2]>,
}

impl Derivatives {
    pub fn new(model: &Model) -> Self {
        let rates = model.rates.iter().map(|rate| ((rate.group, rate.column), Jet::new(model, &rate.formula, 1)));
        let followers = model.followers.iter().filter_map(|follower| match follower.target {
            Follows::Param { param, held } => Some((param, held, Jet::new(model, &follower.formula, 2))),
            _ => None,
        });
        Self {
            rates: rates.collect(),
            followers: followers.filter(|(.., jet)| jet.varies()).collect(),
            params: Vec::new(),
        }
    }

    /// Finds those of the params, in a step that began at `since`.
    pub fn update(&mut self, at: &Moment, since: f64) {
        let (model, values) = (at.model, &at.state.params);
        self.params.clear();
        self.params.resize(values.len(), [0.0; 2]);
        for animation in &model.animations {
            let [_, first, second] = animation.keys.motion(at.t, since);
            let own = &mut self.params[model.params[animation.param].slots.clone()];
            own.iter_mut().enumerate().for_each(|(axis, own)| *own = [first[axis], second[axis]]);
        }
        for (param, _, jet) in self.followers.iter().filter(|(_, held, _)| values[*held] == 0.0) {
            let (slots, mut outputs) = (model.params[*param].slots.clone(), [0.0; 9]);
            let read = |input| match input {
                Input::Derivative { .. } => self.read(jet, at, input, 0),
                _ => model.read_fixed(input, values, Stream::Param(*param as u32), 0),
            };
            jet.formula.eval(read, &mut outputs[..3 * slots.len()]);
            for (axis, slot) in slots.clone().enumerate() {
                self.params[slot] = [1, 2].map(|order| outputs[order * slots.len() + axis]);
            }
        }
    }

    /// How fast a param that follows `keys` changes.
    pub fn of_param(&self, slot: u32) -> f64 {
        self.params[slot as usize][0]
    }

    /// The position, velocity and acceleration that a path gives the body at an index.
    pub fn motion(&self, path: &Jet, at: &Moment, index: usize) -> [DVec3; 3] {
        let (axes, mut outputs) = (at.dimensions(), [0.0; 9]);
        path.formula.eval(|input| self.read(path, at, input, index), &mut outputs[..3 * axes]);
        std::array::from_fn(|order| vector(&outputs[order * axes..][..axes]))
    }

    fn read(&self, jet: &Jet, at: &Moment, input: Input, body: usize) -> f64 {
        let Input::Derivative { of, order } = input else { return at.read(input, body) };
        let (body, column) = match jet.varying[of as usize] {
            Input::Param(slot) => return self.params[slot as usize][usize::from(order) - 1],
            Input::Named { group, index, column } => (at.state.bearer(Members { group, index: Some(index) }), column),
            Input::Own(column) => (Some(body), column),
            _ => return 0.0,
        };
        let rate = body.and_then(|body| Some((body, self.rates.get(&(at.state.bodies.roster.group[body], column))?)));
        let Some((body, rate)) = rate.filter(|(_, rate)| at.state.has_all_named_by(&rate.formula)) else { return 0.0 };
        // The rate itself reads no derivative, so this goes no deeper than two calls.
        let read = |input| match input {
            Input::Derivative { .. } if order == 1 => 0.0,
            _ => self.read(rate, at, input, body),
        };
        rate.formula.vector(read)[usize::from(order) - 1]
    }
}
