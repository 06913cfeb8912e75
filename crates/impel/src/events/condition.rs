//! One condition that a run keeps an eye on.

use std::ops::Range;

use impel_formula::{Enclosure, Graph, Node, Relation, Sampling, Switch};

use super::substep::Screen;
use crate::batch::Batch;
use crate::forces::{BodyRanges, PairMembers, Term, cliff_edges, contains, is_cliff};
use crate::gather::{Gather, Subjects};
use crate::integrate::hermite::Chord;
use crate::model::{Formula, Input, Members, Model, Selection};
use crate::span::{Check, Sampled, Span, variation, varies};
use crate::state::{Column, Moment, State};

/// A search samples a side at five even times, which show this much.
const SAMPLING: Sampling = Sampling { detail: 1.0, is_smooth: false };

/// Which conditions end a step at their exact edge. The rest are looked at when a step has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Nothing,
    Rules,
    /// Each `where`, each cliff and each switch too.
    Regions,
    /// Every kink in a formula too, which the adaptive stepper could not follow.
    Everything,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The `when` of this rule.
    Rule(usize),
    /// The nearest rungs of a ladder of rules.
    Rungs,
    Region,
    /// Where a potential jumps.
    Cliff,
    /// A switch in a torque, a joint or a length, which only fixed steps ever meet.
    Switch,
    /// Any other switch in a force, a path or a rate. Those of a potential's cliffs are left out.
    Kink {
        in_potential: bool,
    },
}

impl Role {
    fn is_condition(self) -> bool {
        matches!(self, Self::Rule(_) | Self::Region)
    }
}

/// Where each body keeps what a condition last was: one bit of the whole number in a column.
#[derive(Clone, Copy)]
pub struct Latch {
    pub column: Column,
    pub bit: u32,
}

impl Latch {
    /// How many bits a column holds exactly.
    pub const BITS: usize = f64::MANTISSA_DIGITS as usize;

    /// A `where` has a column to itself, which is 0 or 1.
    pub fn of_gate(column: Column) -> Self {
        Self { column, bit: 0 }
    }

    #[inline]
    fn is_set(self, bits: f64) -> bool {
        (bits as i64 >> self.bit) & 1 == 1
    }
}

pub struct Watch {
    pub role: Role,
    /// The condition, and what it last was.
    pub truth: Option<(Batch, Latch)>,
    /// Signed functions. The condition can change only where one of them changes sign.
    pub sides: Batch,
    /// Whether a force or a value can jump at any of them.
    pub jumps: bool,
    /// That no side can reach zero unseen between samples. None if none ever can.
    pub check: Option<Check>,
    /// For each side, the sizes that its round-off follows: of what it reads, and its slope by the velocities.
    roundings: Option<[Gather<Input>; 2]>,
    /// If the subjects are pairs.
    pub pairs: Option<Pairs>,
    /// Of a `when`, as [`generous`] makes it.
    generous: Option<Formula>,
    pub on: Selection,
    pub names: Vec<Members>,
    /// All that it is on.
    pub all: Vec<Range<usize>>,
    /// Those whose edges end a step, and those that are followed one by one. The rest are looked at when a step has ended.
    pub indices: Vec<Range<usize>>,
    pub substepped: Vec<Range<usize>>,
    /// Whether it belongs to a force between bodies.
    pub is_mutual: bool,
    /// Made when first needed.
    screen: Option<Screen>,
}

/// The pairs of a watch on a pair force.
pub struct Pairs {
    members: PairMembers,
    /// Those at the step's start.
    list: Vec<[u32; 2]>,
    sides: Gather<Input>,
}

impl Watch {
    /// `latch` is a condition's own, or that of the `where` which turns a force with switches on.
    pub fn new(
        model: &Model,
        role: Role,
        formula: &Formula,
        latch: Option<Latch>,
        on: Selection,
        names: Vec<Members>,
    ) -> Self {
        let mut graph = Graph::new();
        let roots = graph.import(formula);
        let mut switches = graph.switches(&roots);
        if role == Role::Cliff {
            switches = cliff_edges(&mut graph, &roots);
        } else if role == (Role::Kink { in_potential: true }) {
            switches = graph.switches_of_value(roots[0]);
            switches.retain(|switch| !is_cliff(&graph, switch));
        }
        switches.retain(|switch| graph.depends_on(switch.side, |input| varies(model, input)));
        // A switch ends no step while the force is off, or while a param has chosen another branch.
        let mut in_use = graph.in_use(&roots, &switches, |input| varies(model, input));
        if let Some(gate) = latch.filter(|_| !role.is_condition()) {
            let [own, other] = [Input::Own(gate.column), Input::Other(gate.column)].map(|gate| graph.input(gate));
            let is_on = if formula.inputs().iter().any(|input| matches!(input, Input::Other(_))) {
                graph.or(own, other)
            } else {
                own
            };
            in_use.iter_mut().for_each(|in_use| *in_use = graph.and(*in_use, is_on));
        }
        let clear = graph.constant(1.0);
        let [functions, sides] = [|switch: &Switch| switch.function, |switch: &Switch| switch.side].map(|part| {
            switches
                .iter()
                .zip(&in_use)
                .map(|(switch, &in_use)| graph.select(in_use, part(switch), clear))
                .collect::<Vec<_>>()
        });
        Self {
            role,
            truth: latch.filter(|_| role.is_condition()).map(|latch| (Batch::new(formula.clone()), latch)),
            sides: Batch::new(graph.compile(&sides)),
            jumps: switches.iter().any(|switch| switch.jumps || role == Role::Kink { in_potential: true }),
            check: Check::new(
                (&graph, &functions, functions.len()),
                SAMPLING,
                |graph, input| variation(model, graph, input),
                hides_no_zero,
            ),
            roundings: None,
            pairs: None,
            generous: matches!(role, Role::Rule(_)).then(|| generous(formula)).flatten(),
            on,
            names,
            all: Vec::new(),
            indices: Vec::new(),
            substepped: Vec::new(),
            is_mutual: false,
            screen: None,
        }
    }

    /// The same watch on every two of its bodies that are within the cutoff, unless its sides read only one.
    pub fn in_pairs(self, cutoff: Option<f64>) -> Self {
        if !self.sides.formula().inputs().iter().any(|input| matches!(input, Input::Other(_))) {
            return self;
        }
        let sides = Gather::new(self.sides.formula().clone());
        Self { pairs: Some(Pairs { members: PairMembers::new(cutoff), list: Vec::new(), sides }), ..self }
    }

    /// The same watch, as part of a term.
    pub fn of_term(self, term: &Term) -> Self {
        Self { is_mutual: term.mutual, ..self }
    }

    /// Whether it can be followed for one body, without regard to the others.
    pub fn can_substep(&self, model: &Model) -> bool {
        match self.role {
            Role::Rule(rule) => !model.rules[rule].needs_order(),
            Role::Region | Role::Cliff => !self.is_mutual,
            Role::Rungs | Role::Switch | Role::Kink { .. } => false,
        }
    }

    pub fn is_within(&self, precision: Precision) -> bool {
        let needed = match self.role {
            Role::Rule(_) | Role::Rungs => Precision::Rules,
            Role::Region | Role::Cliff | Role::Switch => Precision::Regions,
            Role::Kink { .. } => Precision::Everything,
        };
        !self.indices.is_empty() && needed <= precision
    }

    /// Makes ready for a search along the step that begins here.
    pub fn begin(&mut self, start: &Moment) {
        if let Some(Pairs { members, list, .. }) = &mut self.pairs {
            list.clear();
            members.list_all(start, &self.indices, list);
        }
    }

    /// Appends every side of every subject.
    #[inline]
    pub fn sample(&mut self, at: &Moment, out: &mut Vec<f64>) {
        let count = self.sides.outputs();
        match (&mut self.pairs, self.indices.first()) {
            (Some(Pairs { list, sides, .. }), _) => sides.each(at, Subjects::Pairs(list), |sides| out.extend(sides)),
            (_, Some(indices)) if self.sides.is_shared() => out.extend_from_slice(self.sides.one(at, indices.start)),
            _ => self.sides.each(at, &self.indices, |_, sides| (0..count).for_each(|k| out.extend(sides.get(k)))),
        }
    }

    /// Appends, in the same order, the size whose round-off each side has, where speeds have been as high as this.
    pub fn roundings(&mut self, at: &Moment, speed: f64, out: &mut Vec<f64>) {
        let [sizes, slopes] = self.roundings.get_or_insert_with(|| roundings(at.model, self.sides.formula()));
        let first = self.indices.first().map(|indices| indices.start..indices.start + 1);
        let subjects = match &self.pairs {
            Some(pairs) => Subjects::Pairs(&pairs.list),
            None => Subjects::Bodies(if self.sides.is_shared() { first.as_slice() } else { &self.indices }),
        };
        let start = out.len();
        sizes.each(at, subjects, |sizes| out.extend(sizes));
        let mut sizes = out[start..].iter_mut();
        slopes.each(at, subjects, |slopes| {
            slopes.iter().zip(&mut sizes).for_each(|(slope, size)| *size += speed * slope)
        });
    }

    /// Whether samples of this span show every place where a side is zero.
    pub fn is_resolved(&mut self, span: &Span, start: &Moment) -> bool {
        let subjects =
            self.pairs.as_ref().map_or(Subjects::Bodies(&self.indices), |pairs| Subjects::Pairs(&pairs.list));
        self.check.as_mut().is_none_or(|check| check.holds(span, start, subjects))
    }

    /// Adds those of its substepped bodies for which it may turn within a step.
    pub fn screen(&mut self, model: &Model, chord: &Chord, found: &mut Vec<usize>) {
        let screen = self.screen.get_or_insert_with(|| {
            let (mut graph, mut conditions) = (Graph::new(), Vec::new());
            match &self.truth {
                Some((truth, _)) => conditions = graph.import(truth.formula()),
                None => {
                    let zero = graph.constant(0.0);
                    for side in graph.import(self.sides.formula()) {
                        conditions.extend([graph.less(side, zero), graph.less(zero, side)]);
                    }
                }
            }
            Screen::new(model, &graph, &conditions)
        });
        screen.find(model, chord, &self.substepped, found);
        found.extend(chord.kinks.iter().map(|kink| kink.body).filter(|&index| contains(&self.substepped, index)));
    }

    /// Writes the condition's present value into its column, and lists the bodies where that changes it.
    #[inline]
    pub fn latch(&mut self, model: &Model, state: &mut State, turned: &mut Vec<(usize, bool)>) {
        self.find_turned(&Moment::of(model, state), turned);
        self.flip(state, turned);
    }

    /// Lists each body for which the condition is not what it last was, and whether it holds.
    #[inline]
    pub fn find_turned(&mut self, at: &Moment, turned: &mut Vec<(usize, bool)>) {
        turned.clear();
        each_turned(&mut self.truth, at, &self.all, |index, holds| turned.push((index, holds)));
    }

    /// Writes into its column that it has turned for these bodies.
    #[inline]
    pub fn flip(&self, state: &mut State, turned: &[(usize, bool)]) {
        if let Some((_, latch)) = self.truth.as_ref().filter(|_| !turned.is_empty()) {
            let latches = state.bodies.column_mut(latch.column);
            turned.iter().for_each(|&(index, _)| latches[index] = (latches[index] as i64 ^ 1 << latch.bit) as f64);
        }
    }

    /// The bodies for which the condition would hold, but that these bodies bounce a round-off short of where they touch.
    pub fn grazed(&self, at: &Moment, bouncing: impl Iterator<Item = usize>) -> Vec<usize> {
        let (Some(generous), Some((truth, latch))) = (&self.generous, &self.truth) else { return Vec::new() };
        let mut grazed = Vec::new();
        for index in bouncing {
            let reach = at.state.solver.touching_distance(&at.state.bodies, index);
            if generous.scalar(|input| if input == Input::Distance { reach } else { at.read(input, index) }) == 1.0 {
                let whom = if truth.is_shared() { 0..usize::MAX } else { index..index + 1 };
                grazed.extend(
                    self.indices.iter().flat_map(|indices| indices.start.max(whom.start)..indices.end.min(whom.end)),
                );
            }
        }
        grazed.sort_unstable();
        grazed.dedup();
        grazed.retain(|&index| !latch.is_set(at.column(latch.column)[index]));
        grazed
    }

    /// Whether the condition is not what it last was, for any of the bodies whose edges end a step.
    #[inline]
    pub fn has_turned(&mut self, at: &Moment) -> bool {
        let mut any = false;
        each_turned(&mut self.truth, at, &self.indices, |_, _| any = true);
        any
    }
}

/// Hands `take` each of some bodies for which a condition is not what it last was, and whether it holds.
#[inline]
fn each_turned(truth: &mut Option<(Batch, Latch)>, at: &Moment, on: &BodyRanges, mut take: impl FnMut(usize, bool)) {
    let Some((truth, latch)) = truth else { return };
    let latches = at.column(latch.column);
    truth.each(at, on, |indices, outputs| {
        for (index, &holds) in indices.zip(outputs.get(0)) {
            if (holds == 1.0) != latch.is_set(latches[index]) {
                take(index, holds == 1.0);
            }
        }
    });
}

/// The condition that each side hides nothing, or keeps clear of zero.
fn hides_no_zero(graph: &mut Graph<Sampled>, sides: &[Enclosure]) -> Node {
    let zero = graph.constant(0.0);
    sides.iter().filter_map(|side| Some((side.range, side.hidden?))).fold(
        graph.constant(1.0),
        |all, (range, hidden)| {
            let (holds_zero, is_plain) = (graph.holds_zero(range), graph.less_or_equal(hidden, zero));
            let is_clear = graph.not(holds_zero);
            let is_safe = graph.or(is_clear, is_plain);
            graph.and(all, is_safe)
        },
    )
}

/// For each side g: Σ |x·∂g/∂x| over the inputs x that vary, and Σ |∂g/∂v| over the velocities.
fn roundings(model: &Model, sides: &Formula) -> [Gather<Input>; 2] {
    let mut graph = Graph::new();
    let (mut sizes, mut slopes) = (Vec::new(), Vec::new());
    for side in graph.import(sides) {
        let (mut size, mut by_velocity) = (graph.constant(0.0), graph.constant(0.0));
        for input in graph.inputs(&[side]).into_iter().filter(|&input| varies(model, input)) {
            let (slope, value) = (graph.derivative(side, input), graph.input(input));
            let (slope, value) = (graph.abs(slope), graph.abs(value));
            let share = graph.mul(slope, value);
            size = graph.add(size, share);
            if matches!(input, Input::Own(column) | Input::Other(column) | Input::Named { column, .. } if Column::VELOCITY.contains(&column))
            {
                by_velocity = graph.add(by_velocity, slope);
            }
        }
        sizes.push(size);
        slopes.push(by_velocity);
    }
    [sizes, slopes].map(|outputs| Gather::new(graph.compile(&outputs)))
}

/// The form of a condition in which each `<=` and `>=` on positions also holds within `Input::Distance` of its edge.
/// None if it has no such comparison.
fn generous(formula: &Formula) -> Option<Formula> {
    let mut graph = Graph::new();
    let roots = graph.import(formula);
    let mut widened = Vec::new();
    for comparison in graph.comparisons(roots[0]).into_iter().filter(|found| found.relation == Relation::LessOrEqual) {
        let mut slopes = Vec::new();
        for input in graph.inputs(&[comparison.difference]) {
            if matches!(input, Input::Own(column) | Input::Named { column, .. } if Column::POSITION.contains(&column)) {
                slopes.push(graph.derivative(comparison.difference, input));
            }
        }
        if !slopes.is_empty() {
            let (slope, reach) = (graph.length(&slopes), graph.input(Input::Distance));
            let margin = graph.mul(slope, reach);
            widened.push((comparison.node, graph.less_or_equal(comparison.difference, margin)));
        }
    }
    let roots = graph.replace(&roots, |_, node| widened.iter().find(|&&(old, _)| old == node).map(|&(_, new)| new));
    (!widened.is_empty()).then(|| graph.compile(&roots))
}
