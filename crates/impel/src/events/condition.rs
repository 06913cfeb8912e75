//! One condition that a run keeps an eye on.

use std::ops::Range;

use impel_formula::{Graph, Node, Relation};

use crate::batch::Batch;
use crate::model::{Formula, Input, Members, Model, Selection};
use crate::state::{Column, Moment, State};

/// Which conditions end a step at their exact edge. The rest are looked at when a step has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Nothing,
    Rules,
    /// Each `where` too.
    Regions,
    /// The jumps within formulas too, which the adaptive stepper could step over.
    Everything,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The `when` of this rule.
    Rule(usize),
    Region,
    Jump,
}

pub struct Watch {
    pub role: Role,
    /// The condition, and the column that holds what it last was.
    pub truth: Option<(Batch, Column)>,
    /// Signed functions. The condition can change only where one of them changes sign.
    pub sides: Batch,
    /// Of a `when`, as [`generous`] makes it.
    generous: Option<Formula>,
    pub on: Selection,
    pub names: Vec<Members>,
    pub rows: Vec<Range<usize>>,
    pub exact: bool,
}

impl Watch {
    pub fn new(role: Role, formula: &Formula, latch: Option<Column>, on: Selection, names: Vec<Members>) -> Self {
        let sides = Batch::derived(formula, |graph: &mut Graph<Input>, roots: Vec<Node>| {
            let switches = graph.switches(&roots).into_iter().filter(|switch| switch.jumps || role != Role::Jump);
            switches.map(|switch| switch.function).filter(|&side| graph.depends_on(side, varies)).collect()
        });
        let truth = latch.map(|latch| (Batch::new(formula.clone()), latch));
        let generous = matches!(role, Role::Rule(_)).then(|| generous(formula)).flatten();
        Self { role, truth, sides, generous, on, names, rows: Vec::new(), exact: true }
    }

    pub fn is_within(&self, precision: Precision) -> bool {
        let needed = match self.role {
            Role::Rule(_) => Precision::Rules,
            Role::Region => Precision::Regions,
            Role::Jump => Precision::Everything,
        };
        self.exact && needed <= precision
    }

    /// Writes the condition's present value into its column, and lists the rows where that changes it.
    pub fn latch(&mut self, model: &Model, state: &mut State, turned: &mut Vec<(usize, bool)>) {
        turned.clear();
        self.turned(&Moment::of(model, state), |row, holds| turned.push((row, holds)));
        if let Some((_, latch)) = self.truth.as_ref().filter(|_| !turned.is_empty()) {
            let latches = state.bodies.column_mut(*latch);
            turned.iter().for_each(|&(row, holds)| latches[row] = f64::from(holds));
        }
    }

    /// The rows for which the condition would hold, but that these bodies bounce a round-off short of where they touch.
    pub fn grazed(&self, at: &Moment, bouncing: impl Iterator<Item = usize>) -> Vec<usize> {
        let (Some(generous), Some((truth, latch))) = (&self.generous, &self.truth) else { return Vec::new() };
        let mut grazed = Vec::new();
        for row in bouncing {
            let reach = at.state.solver.touching_distance(&at.state.bodies, row);
            if generous.scalar(|input| if input == Input::Distance { reach } else { at.read(input, row) }) == 1.0 {
                let whom = if truth.is_shared() { 0..usize::MAX } else { row..row + 1 };
                grazed.extend(self.rows.iter().flat_map(|rows| rows.start.max(whom.start)..rows.end.min(whom.end)));
            }
        }
        grazed.sort_unstable();
        grazed.dedup();
        grazed.retain(|&row| at.column(*latch)[row] != 1.0);
        grazed
    }

    /// Hands `take` each row for which the condition is not what it last was, and whether it holds.
    #[inline]
    pub fn turned(&mut self, at: &Moment, mut take: impl FnMut(usize, bool)) {
        let Some((truth, latch)) = &mut self.truth else { return };
        let latches = at.column(*latch);
        truth.each(at, &self.rows, |rows, outputs| {
            for (row, &holds) in rows.zip(outputs.get(0)) {
                if (holds == 1.0) != (latches[row] == 1.0) {
                    take(row, holds == 1.0);
                }
            }
        });
    }
}

/// Whether an input can change during a step.
fn varies(input: Input) -> bool {
    !matches!(
        input,
        Input::Own(Column::INDEX)
            | Input::GroupSize
            | Input::SizeOf(_)
            | Input::Mouse(_)
            | Input::MouseDown
            | Input::Draw(_)
    )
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
