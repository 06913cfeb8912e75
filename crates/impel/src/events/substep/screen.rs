//! Finds the few bodies for which a condition may turn within a step, by interval arithmetic over each one's path.

use impel_formula::{Graph, Node, Sampling, Variation};

use crate::forces::BodyRanges;
use crate::gather::{Gather, Reader, Subjects};
use crate::integrate::hermite::Chord;
use crate::model::{Input, Model};
use crate::span::{Sampled, varies};
use crate::state::{Column, Moment};

/// Only the ranges are read, which do not depend on the detail.
const SAMPLING: Sampling = Sampling { detail: 1.0, is_smooth: false };

/// The test that some conditions keep their values throughout a step.
pub struct Screen(Gather<Sampled>);

impl Screen {
    pub fn new(model: &Model, source: &Graph<Input>, conditions: &[Node]) -> Self {
        let mut graph = Graph::new();
        let enclosures = graph.enclose(source, conditions, SAMPLING, |graph, input| variation(model, graph, input));
        let all_stay = enclosures.iter().fold(graph.constant(1.0), |all, enclosure| {
            let stays = graph.less_or_equal(enclosure.range.high, enclosure.range.low);
            graph.and(all, stays)
        });
        Self(Gather::new(graph.compile(&[all_stay])))
    }

    /// Adds those of the bodies that fail it, taking no account of their kinks.
    pub fn find(&mut self, model: &Model, chord: &Chord, on: &BodyRanges, found: &mut Vec<usize>) {
        let ends = Ends([chord.from, chord.to].map(|state| Moment::of(model, state)), chord.length);
        for indices in on {
            let mut first = indices.start;
            self.0.each(&ends, Subjects::Bodies(std::slice::from_ref(indices)), |stays| {
                if stays.iter().fold(false, |any, &stays| any | (stays != 1.0)) {
                    found.extend((first..).zip(stays).filter(|(_, stays)| **stays != 1.0).map(|(index, _)| index));
                }
                first += stays.len();
            });
        }
    }
}

/// What an input does along a chord. In the middle a position is at (x₀ + x₁)/2 + h·(v₀ − v₁)/8, and all else at its mean.
fn variation(model: &Model, graph: &mut Graph<Sampled>, input: Input) -> Variation {
    if !varies(model, input) {
        return Variation::Still(graph.input(Sampled::Still(input)));
    }
    let [start, end] = [0, 2].map(|sample| graph.input(Sampled::At(input, sample)));
    let sum = graph.add(start, end);
    let mut middle = graph.scale(0.5, sum);
    if let Some(velocity) = velocity_of(input) {
        let [leaving, arriving] = [0, 2].map(|sample| graph.input(Sampled::At(velocity, sample)));
        let (change, length) = (graph.sub(leaving, arriving), graph.input(Sampled::Length));
        let eighth = graph.scale(0.125, length);
        let bulge = graph.mul(eighth, change);
        middle = graph.add(middle, bulge);
    }
    Variation::Through([start, middle, end])
}

/// The velocity that belongs to a position.
fn velocity_of(input: Input) -> Option<Input> {
    let rate = |column| Column::POSITION.iter().position(|&axis| axis == column).map(|axis| Column::VELOCITY[axis]);
    match input {
        Input::Own(column) => rate(column).map(Input::Own),
        Input::Named { group, index, column } => rate(column).map(|column| Input::Named { group, index, column }),
        _ => None,
    }
}

/// A step's two ends, and its length.
struct Ends<'a>([Moment<'a>; 2], f64);

impl Reader<Sampled> for Ends<'_> {
    #[inline]
    fn column_of(&self, input: Sampled) -> Option<(&[f64], bool)> {
        match input {
            Sampled::Still(input) => self.0[0].column_of(input),
            Sampled::At(input, sample) => self.0[usize::from(sample > 0)].column_of(input),
            _ => None,
        }
    }

    #[inline]
    fn look_up(&self, input: Sampled, index: usize) -> f64 {
        match input {
            Sampled::Still(input) => self.0[0].read(input, index),
            Sampled::At(input, sample) => self.0[usize::from(sample > 0)].read(input, index),
            _ => self.1,
        }
    }
}
