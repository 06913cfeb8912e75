//! Many `when` rules that compare one quantity with different numbers, such as `t > 1`, `t > 2` and so on.
//!
//! Looking at each rule in each step would take time as the square of their number. So the numbers are sorted, as the rungs of a
//! ladder. A step watches only the two that lie on either side of the quantity, and a rule is looked at only when one of its
//! own has been passed.

use std::collections::BTreeMap;

use impel_formula::{Graph, Node};

use super::condition::{Role, Watch};
use crate::batch::{Batch, named_by, reads_own};
use crate::model::{Formula, Input, Members, Model, Selection, Trigger};
use crate::state::{Column, Moment, Spare, State};

/// Fewer rules than this are quicker to look at one by one.
const FEWEST: usize = 32;
/// Stands for the rung beyond the last.
const FAR: f64 = 1e300;

/// The bodies that some rules are on, unless that is all, and the quantity that they compare.
type Subject = (Option<Vec<Members>>, Node);

pub struct Ladder {
    quantity: Batch,
    /// The numbers in order, each with its rule.
    rungs: Vec<(f64, usize)>,
    /// The columns that hold the nearest numbers below and above each body's quantity at which a comparison would differ.
    /// `known` is 0 until they have been found.
    below: Column,
    above: Column,
    known: Column,
    on: Selection,
    names: Vec<Members>,
}

/// A scene's ladders, each with the watch on its two nearest rungs. A quantity that differs among many bodies has none,
/// since no step ends for one of them.
pub fn ladders(model: &Model, spare: &mut Spare) -> Vec<(Ladder, Watch)> {
    if model.rules.len() < FEWEST {
        return Vec::new();
    }
    let (mut graph, mut found) = (Graph::new(), BTreeMap::<Subject, Vec<(f64, usize)>>::new());
    for (place, rule) in model.rules.iter().enumerate() {
        let Trigger::When(condition) = &rule.trigger else { continue };
        let root = graph.import(condition)[0];
        let on = if let Some(Selection::Listed(listed)) = &rule.on { Some(listed) } else { None };
        if reads_own(condition) && model.starts_with_many(rule.on.as_ref().unwrap_or(&Selection::All)) {
            continue;
        }
        for (quantity, number) in graph.thresholds(root).unwrap_or_default() {
            found.entry((on.cloned(), quantity)).or_default().push((number, place));
        }
    }
    let mut alone = vec![false; model.rules.len()];
    found.values().filter(|rungs| rungs.len() < FEWEST).flatten().for_each(|&(_, rule)| alone[rule] = true);
    let ladder = |((on, quantity), mut rungs): (Subject, Vec<(f64, usize)>)| {
        rungs.retain(|&(_, rule)| !alone[rule]);
        rungs.sort_by(|a, b| a.0.total_cmp(&b.0));
        rungs.first()?;
        let (on, formula) = (on.map_or(Selection::All, Selection::Listed), graph.compile(&[quantity]));
        let ([below, above, known], names) = ([(); 3].map(|()| spare.take()), named_by([&formula]));
        let watch = Watch::new(model, Role::Rungs, &leaves(&formula, [below, above]), None, on.clone(), names.clone());
        Some((Ladder { quantity: Batch::new(formula), rungs, below, above, known, on, names }, watch))
    };
    found.into_iter().filter_map(ladder).collect()
}

/// The condition that a quantity lies outside of what two columns hold.
fn leaves(quantity: &Formula, columns: [Column; 2]) -> Formula {
    let mut graph = Graph::new();
    let (quantity, [below, above]) = (graph.import(quantity)[0], columns.map(|column| graph.input(Input::Own(column))));
    let (falls, rises) = (graph.less(quantity, below), graph.less(above, quantity));
    let leaves = graph.or(falls, rises);
    graph.compile(&[leaves])
}

impl Ladder {
    pub fn rules(&self) -> impl Iterator<Item = usize> {
        self.rungs.iter().map(|&(_, rule)| rule)
    }

    /// Finds each body's rungs, and adds the rules that may have turned since they were last found. At an impact, so may
    /// those of the nearest rungs.
    pub fn climb(&mut self, model: &Model, state: &mut State, is_impact: bool, woken: &mut Vec<usize>) {
        let (mut values, indices) = (Vec::new(), state.indices_while_present(&self.on, &self.names));
        self.quantity.each(&Moment::of(model, state), &indices, |indices, found| {
            values.extend(indices.zip(found.get(0).to_vec()))
        });
        let (rungs, bodies) = (&self.rungs, &mut state.bodies);
        let reached = |value: f64| rungs.partition_point(|rung| rung.0 <= value);
        for (index, value) in values {
            let (count, was) = (reached(value), [self.below, self.above].map(|column| bodies.column(column)[index]));
            let below = count.checked_sub(1).map_or(-FAR, |rung| rungs[rung].0.next_down());
            let now = [below, rungs.get(count).map_or(FAR, |rung| rung.0)];
            let passed = match bodies.column(self.known)[index] == 1.0 && !value.is_nan() {
                false => 0..rungs.len(),
                true if now != was || is_impact => reached(was[0].min(now[0]))..reached(was[1].max(now[1])),
                true => continue,
            };
            woken.extend(rungs[passed].iter().map(|&(_, rule)| rule));
            for (column, value) in
                [(self.below, now[0]), (self.above, now[1]), (self.known, f64::from(!value.is_nan()))]
            {
                bodies.set(column, index, value);
            }
        }
    }
}
