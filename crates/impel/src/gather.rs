//! Works a program out for bodies or for pairs of them, with its inputs from any source.

use impel_formula::{BLOCK, Evaluator, Program, Source, Variable};

use crate::batch::SMALLEST_BLOCK;
use crate::model::Input;
use crate::state::{BodyRanges, Moment};

/// What a program is worked out for.
#[derive(Clone, Copy)]
pub enum Subjects<'a> {
    /// Each of these bodies, which is its own `other`.
    Bodies(&'a BodyRanges),
    /// The indices of `self` and `other`.
    Pairs(&'a [[u32; 2]]),
}

/// Where a program's inputs come from.
pub trait Reader<V> {
    /// An input's value for every body, if it lies in a column, and whether the body to read is `other`'s.
    fn column_of(&self, input: V) -> Option<(&[f64], bool)>;

    /// Any other input's value.
    fn look_up(&self, input: V, index: usize) -> f64;

    /// An input's value, for the indices of `self` and `other`.
    #[inline]
    fn value(&self, input: V, indices: [usize; 2]) -> f64
    where
        V: Copy,
    {
        match self.column_of(input) {
            Some((column, is_other)) => column[indices[usize::from(is_other)]],
            None => self.look_up(input, indices[0]),
        }
    }
}

impl Reader<Input> for Moment<'_> {
    #[inline]
    fn column_of(&self, input: Input) -> Option<(&[f64], bool)> {
        match input {
            Input::Own(column) => Some((self.column(column), false)),
            Input::Other(column) => Some((self.column(column), true)),
            _ => None,
        }
    }

    #[inline]
    fn look_up(&self, input: Input, index: usize) -> f64 {
        self.read(input, index)
    }
}

/// A program with its working memory.
pub struct Gather<V> {
    program: Program<V>,
    /// Made when a block first needs it, with room for a block of each input that is not uniform.
    blocks: Option<Blocks<V>>,
    single: Vec<f64>,
}

struct Blocks<V> {
    evaluator: Evaluator<V>,
    gathered: Vec<[f64; BLOCK]>,
}

impl<V: Variable> Gather<V> {
    pub fn new(program: Program<V>) -> Self {
        Self { single: vec![0.0; program.outputs()], blocks: None, program }
    }

    pub fn program(&self) -> &Program<V> {
        &self.program
    }

    /// Hands `take` every output of every subject, some at a time. For bodies, their order is that of a [`Batch`](crate::batch::Batch).
    pub fn each(&mut self, reader: &impl Reader<V>, subjects: Subjects, mut take: impl FnMut(&[f64])) {
        match subjects {
            Subjects::Bodies(on) => {
                for indices in on {
                    for start in indices.clone().step_by(BLOCK) {
                        let len = BLOCK.min(indices.end - start);
                        self.block(reader, indices.len(), len, Some(start), |k| [start + k; 2], &mut take);
                    }
                }
            }
            Subjects::Pairs(pairs) => {
                for some in pairs.chunks(BLOCK) {
                    self.block(
                        reader,
                        pairs.len(),
                        some.len(),
                        None,
                        |k| some[k].map(|index| index as usize),
                        &mut take,
                    );
                }
            }
        }
    }

    /// For `len` of `all` the subjects. `first` is the first body, if the rest follow it.
    #[inline]
    fn block(
        &mut self,
        reader: &impl Reader<V>,
        all: usize,
        len: usize,
        first: Option<usize>,
        indices: impl Fn(usize) -> [usize; 2],
        take: &mut impl FnMut(&[f64]),
    ) {
        let Self { program, blocks, single } = self;
        if all < SMALLEST_BLOCK {
            for indices in (0..len).map(indices) {
                program.eval(|input| reader.value(input, indices), single);
                take(single);
            }
            return;
        }
        let inputs = || program.inputs().iter().copied().filter(|input| !input.is_uniform());
        let Blocks { evaluator, gathered } = blocks.get_or_insert_with(|| Blocks {
            evaluator: program.evaluator(),
            gathered: vec![[0.0; BLOCK]; inputs().count()],
        });
        evaluator.set_uniforms(|input| reader.look_up(input, 0));
        // The evaluator asks for the inputs in the program's order.
        let mut room = gathered.iter_mut();
        evaluator.eval(len, |input| {
            let values = &mut room.next().expect("each input has room")[..len];
            match (reader.column_of(input), first) {
                (Some((column, _)), Some(first)) => return Source::Column(&column[first..]),
                (Some((column, is_other)), None) => {
                    values
                        .iter_mut()
                        .enumerate()
                        .for_each(|(k, value)| *value = column[indices(k)[usize::from(is_other)]]);
                }
                (None, _) => {
                    values.iter_mut().enumerate().for_each(|(k, value)| *value = reader.look_up(input, indices(k)[0]))
                }
            }
            Source::Column(values)
        });
        (0..single.len()).for_each(|output| take(evaluator.output(output)));
    }
}
