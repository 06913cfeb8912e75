//! A pair's formula, compiled to run on blocks of pairs.

use impel_formula::{BLOCK, Evaluator, Graph, Node, Source, Variable};

use crate::model::{Formula, Input, Model, Pair};
use crate::state::{Column, Moment};

/// One number for each pair. In its formula, [`Input::Distance`] stands for r².
#[derive(Clone)]
pub struct Kernel {
    formula: Formula,
    evaluator: Evaluator<Input>,
    /// What it reads of the two bodies, with room for a block's values.
    gathered: Vec<(Input, [f64; BLOCK])>,
}

/// Up to a block of pairs, as numbers of members.
pub struct Block<'a> {
    pub earlier: &'a [u32],
    pub later: &'a [u32],
    pub distance_squared: &'a [f64],
}

impl Kernel {
    /// f/r, by which the line between the two is multiplied.
    pub fn force(pair: &Pair) -> Self {
        Self::derived(pair, |graph, given, r| {
            let push = pair.push(graph, given);
            let (zero, one) = (graph.constant(0.0), graph.constant(1.0));
            // Two bodies in one place have no line between them: a finite push gives nothing, and an infinite one NaN.
            let (coincide, reciprocal) = (graph.equal(r, zero), graph.div(one, r));
            let per_length = graph.select(coincide, zero, reciprocal);
            graph.mul(push, per_length)
        })
    }

    /// U(r), less its value at the cutoff.
    pub fn potential(pair: &Pair) -> Self {
        Self::derived(pair, |graph, energy, _| pair.shifted(graph, energy))
    }

    /// `derive` is given the pair's formula and r.
    fn derived(pair: &Pair, derive: impl FnOnce(&mut Graph<Input>, Node, Node) -> Node) -> Self {
        let mut graph = Graph::new();
        let (given, distance) = (graph.import(&pair.formula)[0], graph.input(Input::Distance));
        let (derived, root) = (derive(&mut graph, given, distance), graph.sqrt(distance));
        let output = with_distance(&mut graph, derived, root);
        let formula = graph.compile(&[output]);
        let of_bodies = formula.inputs().iter().filter(|&&input| !input.is_uniform() && input != Input::Distance);
        Self {
            gathered: of_bodies.map(|&input| (input, [0.0; BLOCK])).collect(),
            evaluator: formula.evaluator(),
            formula,
        }
    }

    pub fn inputs(&self) -> &[Input] {
        self.formula.inputs()
    }

    /// Reads what is the same for every pair.
    pub fn begin(&mut self, at: &Moment) {
        self.evaluator.set_uniforms(|input| at.read(input, 0));
    }

    /// The number for each pair. `indices` are those of the members.
    pub fn eval(&mut self, at: &Moment, indices: &[u32], pairs: Block) -> &[f64] {
        for (input, values) in &mut self.gathered {
            let members = if matches!(input, Input::Other(_)) { pairs.later } else { pairs.earlier };
            let slots = values.iter_mut().zip(members.iter().map(|&member| indices[member as usize] as usize));
            if let Input::Own(column) | Input::Other(column) = *input {
                let column = at.column(column);
                slots.for_each(|(value, index)| *value = column[index]);
            } else {
                slots.for_each(|(value, index)| *value = at.read(*input, index));
            }
        }
        self.evaluator.eval(pairs.later.len(), |input| {
            let gathered = self.gathered.iter().find(|(known, _)| *known == input);
            Source::Column(gathered.map_or(pairs.distance_squared, |(_, values)| values))
        });
        self.evaluator.output(0)
    }
}

fn with_distance(graph: &mut Graph<Input>, node: Node, distance: Node) -> Node {
    graph.substitute(&[node], |_, input| (input == Input::Distance).then_some(distance))[0]
}

/// A pair's formula, with r worked out from the positions of `self` and `other`.
pub fn between_positions(model: &Model, formula: &Formula) -> Formula {
    let mut graph = Graph::new();
    let apart = Column::POSITION.map(|axis| {
        let [own, other] = [Input::Own(axis), Input::Other(axis)].map(|input| graph.input(input));
        graph.sub(own, other)
    });
    let (given, distance) = (graph.import(formula)[0], graph.length(&apart[..model.world.dimensions]));
    let output = with_distance(&mut graph, given, distance);
    graph.compile(&[output])
}

impl Pair {
    /// f, from the formula as it is given.
    fn push(&self, graph: &mut Graph<Input>, given: Node) -> Node {
        if !self.is_potential {
            return given;
        }
        let slope = graph.derivative(given, Input::Distance);
        graph.neg(slope)
    }

    /// U(r), less its value at the cutoff.
    fn shifted(&self, graph: &mut Graph<Input>, energy: Node) -> Node {
        let Some(cutoff) = self.cutoff else { return energy };
        // A jump at the cutoff itself belongs to the force, so the value just beyond counts, where there is one.
        let [on, beyond] = [cutoff, cutoff.next_up()].map(|distance| {
            let distance = graph.constant(distance);
            with_distance(graph, energy, distance)
        });
        let is_number = graph.equal(beyond, beyond);
        let at_cutoff = graph.select(is_number, beyond, on);
        graph.sub(energy, at_cutoff)
    }

    /// f·(1/m₁ + 1/m₂)
    pub(super) fn acceleration(&self) -> Formula {
        let mut graph = Graph::new();
        let (given, one) = (graph.import(&self.formula)[0], graph.constant(1.0));
        let [own, other] = [Input::Own(Column::MASS), Input::Other(Column::MASS)].map(|mass| {
            let mass = graph.input(mass);
            graph.div(one, mass)
        });
        let (push, inverse_mass) = (self.push(&mut graph, given), graph.add(own, other));
        let acceleration = graph.mul(push, inverse_mass);
        graph.compile(&[acceleration])
    }

    /// The potential energy at any distance.
    pub(crate) fn cut_off_energy(&self) -> Formula {
        let Some(cutoff) = self.cutoff else { return self.formula.clone() };
        let mut graph = Graph::new();
        let (given, distance) = (graph.import(&self.formula)[0], graph.input(Input::Distance));
        let (within, [cutoff, zero]) =
            (self.shifted(&mut graph, given), [cutoff, 0.0].map(|value| graph.constant(value)));
        let is_within = graph.less(distance, cutoff);
        let energy = graph.select(is_within, within, zero);
        graph.compile(&[energy])
    }
}
