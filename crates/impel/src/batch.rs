//! Works a formula out for many bodies.

use std::ops::Range;

use impel_formula::{BLOCK, Evaluator, Graph, Node, Source};

pub use crate::model::reads_own;
use crate::model::{Formula, Input, Members};
use crate::state::{BodyRanges, Column, Moment};

/// Fewer bodies than this are quicker one by one than as a block.
pub const SMALLEST_BLOCK: usize = 3;

/// A formula with its working memory.
#[derive(Clone)]
pub struct Batch {
    formula: Formula,
    /// Made when a block first needs it.
    blocks: Option<Evaluator<Input>>,
    /// The inputs that differ from body to body but lie in no column, each with room for a block.
    gathered: Vec<(Input, [f64; BLOCK])>,
    single: Vec<f64>,
    shared: bool,
    constant: bool,
}

/// A formula's outputs for some consecutive bodies.
pub enum Outputs<'a> {
    One(&'a [f64]),
    Block(&'a Evaluator<Input>, usize),
}

impl Outputs<'_> {
    /// One output, for each of the bodies.
    #[inline(always)]
    pub fn get(&self, output: usize) -> &[f64] {
        match *self {
            Self::One(values) => &values[output..=output],
            Self::Block(evaluator, len) => &evaluator.output(output)[..len],
        }
    }
}

impl Batch {
    pub fn new(formula: Formula) -> Self {
        let is_gathered = |input: &&Input| matches!(input, Input::GroupSize | Input::Touching(_));
        let gathered = formula.inputs().iter().filter(is_gathered).map(|&input| (input, [0.0; BLOCK])).collect();
        let mut single = vec![0.0; formula.outputs()];
        let constant = formula.inputs().is_empty();
        if constant {
            formula.eval(|_| 0.0, &mut single);
        }
        Self { shared: !reads_own(&formula), constant, formula, blocks: None, gathered, single }
    }

    /// Compiles what `derive` makes of a formula's outputs.
    pub fn derived(formula: &Formula, derive: impl FnOnce(&mut Graph<Input>, Vec<Node>) -> Vec<Node>) -> Self {
        let mut graph = Graph::new();
        let outputs = graph.import(formula);
        let outputs = derive(&mut graph, outputs);
        Self::new(graph.compile(&outputs))
    }

    pub fn formula(&self) -> &Formula {
        &self.formula
    }

    pub fn outputs(&self) -> usize {
        self.single.len()
    }

    /// Whether it is the same for every body.
    pub fn is_shared(&self) -> bool {
        self.shared
    }

    /// The outputs for one body.
    #[inline(always)]
    pub fn one(&mut self, at: &Moment, index: usize) -> &[f64] {
        if !self.constant {
            self.evaluate(at, index);
        }
        &self.single
    }

    #[inline(never)]
    fn evaluate(&mut self, at: &Moment, index: usize) {
        self.formula.eval(|input| at.read(input, index), &mut self.single);
    }

    /// Hands `take` the outputs for all of `on`, some consecutive bodies at a time and in order.
    #[inline]
    pub fn each(&mut self, at: &Moment, on: &BodyRanges, mut take: impl FnMut(Range<usize>, &Outputs)) {
        let mut prepared = false;
        for range in on {
            if range.len() < SMALLEST_BLOCK {
                for index in range.clone() {
                    take(index..index + 1, &Outputs::One(self.one(at, index)));
                }
                continue;
            }
            for start in range.clone().step_by(BLOCK) {
                let indices = start..range.end.min(start + BLOCK);
                let evaluator = self.block(at, indices.clone(), !std::mem::replace(&mut prepared, true));
                take(indices.clone(), &Outputs::Block(evaluator, indices.len()));
            }
        }
    }

    fn block(&mut self, at: &Moment, indices: Range<usize>, is_first: bool) -> &Evaluator<Input> {
        let evaluator = self.blocks.get_or_insert_with(|| self.formula.evaluator());
        if is_first {
            evaluator.set_uniforms(|input| at.read(input, indices.start));
        }
        for (input, values) in &mut self.gathered {
            values.iter_mut().zip(indices.clone()).for_each(|(value, index)| *value = at.read(*input, index));
        }
        let gathered = &self.gathered;
        evaluator.eval(indices.len(), |input| match input {
            Input::Own(column) => Source::Column(&at.column(column)[indices.clone()]),
            _ => match gathered.iter().find(|(known, _)| *known == input) {
                Some((_, values)) => Source::Column(&values[..indices.len()]),
                None => Source::Uniform(at.read(input, indices.start)),
            },
        });
        evaluator
    }
}

pub fn reads_time(formula: &Formula) -> bool {
    formula.inputs().contains(&Input::Time)
}

/// Whether a formula reads one of these columns, of any body.
pub fn reads_any(formula: &Formula, columns: &[Column]) -> bool {
    formula.inputs().iter().any(|input| match input {
        Input::Own(column) | Input::Other(column) | Input::Named { column, .. } => columns.contains(column),
        _ => false,
    })
}

/// The bodies that some formulas name, each once.
pub fn named_by<'a>(formulas: impl IntoIterator<Item = &'a Formula>) -> Vec<Members> {
    let name = |input: &Input| match *input {
        Input::Named { group, index, .. } => Some(Members { group, index: Some(index) }),
        _ => None,
    };
    let mut names: Vec<_> = formulas.into_iter().flat_map(|formula| formula.inputs()).filter_map(name).collect();
    names.sort_unstable();
    names.dedup();
    names
}
