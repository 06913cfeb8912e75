//! A part of a step, and checks on what formulas can do anywhere within it.

use impel_formula::{Enclosure, Graph, Node, Sampling, Variable, Variation};

use crate::forces::BodyRanges;
use crate::gather::{Gather, Reader, Subjects};
use crate::model::{Input, Members, Model};
use crate::state::{Column, Moment};

/// The paths of a step.
pub trait Track {
    /// The step's start.
    fn start(&self) -> Moment<'_>;

    /// Shows the moment this long after the step's start.
    fn visit(&mut self, after: f64, look: &mut dyn FnMut(&Moment));
}

/// Whether an input can change during a step.
pub fn varies(model: &Model, input: Input) -> bool {
    match input {
        Input::Time | Input::Distance => true,
        Input::Param(slot) => model.keyed_slots.contains(&slot),
        Input::Own(column) | Input::Other(column) | Input::Named { column, .. } => match column {
            Column::RESTITUTION | Column::FRICTION => !model.animations.is_empty(),
            _ => column.is_motion() || model.rate_columns.contains(&column),
        },
        _ => false,
    }
}

/// One number that a check reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sampled {
    /// An input that stays as it is throughout the step.
    Still(Input),
    /// An input at the span's start (0), middle (1) or end (2).
    At(Input, u8),
    /// How long the span is.
    Length,
    /// The speed and the distance that are typical of the motion.
    Speed,
    Extent,
    /// That of the bodies, from 0 to 1.
    Coarseness,
}

impl Variable for Sampled {
    fn is_uniform(&self) -> bool {
        match self {
            Self::Still(input) | Self::At(input, _) => input.is_uniform(),
            _ => true,
        }
    }
}

/// What an input does within a span.
pub fn variation(model: &Model, graph: &mut Graph<Sampled>, input: Input) -> Variation {
    if varies(model, input) {
        Variation::Through([0, 1, 2].map(|sample| graph.input(Sampled::At(input, sample))))
    } else {
        Variation::Still(graph.input(Sampled::Still(input)))
    }
}

/// The inputs that vary, at the start, the middle and the end of a part of a step. It is working memory.
#[derive(Default)]
pub struct Span {
    t: [f64; 3],
    params: [Vec<f64>; 3],
    /// Those that some check reads.
    columns: Vec<(Column, [Vec<f64>; 3])>,
    length: f64,
    pub speed: f64,
    pub extent: f64,
    pub coarseness: f64,
}

impl Span {
    /// Makes room for what a check reads.
    pub fn provide_for(&mut self, check: &Check) {
        for input in check.0.program().inputs() {
            if let Sampled::At(Input::Own(column) | Input::Other(column) | Input::Named { column, .. }, _) = *input
                && self.columns.iter().all(|(known, _)| *known != column)
            {
                self.columns.push((column, Default::default()));
            }
        }
    }

    /// Takes in these bodies, between two times that count from the step's start.
    pub fn sample(&mut self, track: &mut dyn Track, [start, end]: [f64; 2], on: &BodyRanges) {
        self.length = end - start;
        for (sample, after) in [start, 0.5 * (start + end), end].into_iter().enumerate() {
            track.visit(after, &mut |at| {
                self.t[sample] = at.t;
                if !at.model.animations.is_empty() {
                    self.params[sample].clone_from(&at.state.params);
                }
                for (column, samples) in &mut self.columns {
                    let (from, to) = (at.column(*column), &mut samples[sample]);
                    to.resize(from.len(), 0.0);
                    on.iter().for_each(|indices| to[indices.clone()].copy_from_slice(&from[indices.clone()]));
                }
            });
        }
    }

    #[inline]
    fn column(&self, column: Column, sample: u8) -> &[f64] {
        let found = self.columns.iter().find(|(known, _)| *known == column);
        &found.expect("the span provides for the check").1[usize::from(sample)]
    }
}

/// A span, and its step's start.
struct Sampler<'a>(&'a Span, &'a Moment<'a>);

impl Reader<Sampled> for Sampler<'_> {
    #[inline]
    fn column_of(&self, input: Sampled) -> Option<(&[f64], bool)> {
        match input {
            Sampled::Still(input) => self.1.column_of(input),
            Sampled::At(Input::Own(column), sample) => Some((self.0.column(column, sample), false)),
            Sampled::At(Input::Other(column), sample) => Some((self.0.column(column, sample), true)),
            _ => None,
        }
    }

    #[inline]
    fn look_up(&self, input: Sampled, body: usize) -> f64 {
        let Self(span, start) = self;
        match input {
            Sampled::At(Input::Time, sample) => span.t[usize::from(sample)],
            Sampled::At(Input::Param(slot), sample) => span.params[usize::from(sample)][slot as usize],
            Sampled::At(Input::Named { group, index, column }, sample) => {
                let bearer = start.state.bearer(Members { group, index: Some(index) });
                bearer.map_or(f64::NAN, |body| span.column(column, sample)[body])
            }
            Sampled::Still(input) | Sampled::At(input, _) => start.read(input, body),
            Sampled::Length => span.length,
            Sampled::Speed => span.speed,
            Sampled::Extent => span.extent,
            Sampled::Coarseness => span.coarseness,
        }
    }
}

/// A condition on the bounds of some formulas.
pub struct Check(Gather<Sampled>);

impl Check {
    /// None if the first `count` roots are polynomials in what varies, and so can hide nothing from a step's samples.
    pub fn new(
        (source, roots, count): (&Graph<Input>, &[Node], usize),
        sampling: Sampling,
        variation: impl FnMut(&mut Graph<Sampled>, Input) -> Variation,
        condition: impl FnOnce(&mut Graph<Sampled>, &[Enclosure]) -> Node,
    ) -> Option<Self> {
        let mut graph = Graph::new();
        let enclosures = graph.enclose(source, roots, sampling, variation);
        enclosures[..count].iter().find_map(|enclosure| enclosure.hidden)?;
        let holds = condition(&mut graph, &enclosures);
        Some(Self(Gather::new(graph.compile(&[holds]))))
    }

    /// Whether it holds for all of the subjects, in a span of the step that begins at `start`.
    pub fn holds(&mut self, span: &Span, start: &Moment, subjects: Subjects) -> bool {
        let is_shared = self.0.program().inputs().iter().all(Sampled::is_uniform);
        let subjects = match subjects {
            Subjects::Bodies([_, ..]) | Subjects::Pairs([_, ..]) if is_shared => Subjects::Pairs(&[[0; 2]]),
            _ => subjects,
        };
        let mut all = true;
        self.0.each(&Sampler(span, start), subjects, |holds| {
            all &= holds.iter().fold(true, |all, &one| all & (one == 1.0))
        });
        all
    }

    /// Adds the bodies for which it does not hold.
    pub fn find_failing(&mut self, span: &Span, start: &Moment, on: &BodyRanges, failing: &mut Vec<usize>) {
        let mut indices = on.iter().cloned().flatten();
        self.0.each(&Sampler(span, start), Subjects::Bodies(on), |holds| {
            failing.extend(holds.iter().zip(&mut indices).filter(|(holds, _)| **holds != 1.0).map(|(_, index)| index));
        });
    }
}
