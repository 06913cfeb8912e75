//! How far a step may reach without passing over a force, a path or a rate.
//!
//! A stepper sees a formula only where it samples it. So each formula that is no polynomial is bounded over the stretch that
//! the step sweeps, and the step is halved until the bound leaves no room for anything that matters.

use std::ops::Range;

use impel_formula::{BLOCK, Enclosure, Graph, Node, Sampling, Variation};

use super::lookout::FORESEEN;
use super::radau::{DEFAULT_TOLERANCE, LEAST_ACCELERATION};
use super::stalls::Stalls;
use super::step_control;
use crate::batch::{named_by, reads_any};
use crate::forces::cliff_energy;
use crate::forces::{Accuracy, BodyRanges, Cause, Forces, Term, intersect, without};
use crate::gather::Subjects;
use crate::model::{Course, ForceKind, Formula, Input, Members, Model, Selection};
use crate::span::{Check, Sampled, Span, Track, variation};
use crate::state::{Column, Moment, joined};

/// The nodes of an adaptive step lie at most a fifth of it apart, so they show a bump that rises by this many factors of e.
/// Switches end such a step.
const AT_NODES: Sampling = Sampling { detail: 8.0, is_smooth: true };
/// A Verlet step has only its ends, and goes over switches.
const AT_ENDS: Sampling = Sampling { detail: 1.0, is_smooth: false };
/// Over the steps that a lookout foresees, a bump may rise by a third of a factor of e in each.
const AHEAD: Sampling = Sampling { detail: FORESEEN / 3.0, is_smooth: false };
/// Interval arithmetic may overstate a change this many times before that shortens a Verlet step.
const OVERSTATED: f64 = 10.0;
/// The share of the motion's speed by which a Verlet step may misjudge a jump in a force that it sees.
const JUMP: Accuracy = Accuracy { fine: 1e-3, coarse: 0.25 };
/// The share of the motion's extent that a path may hide from a Verlet step.
const UNSEEN_TRAVEL: f64 = 1e-6;
/// In a Verlet step of a pair force on more bodies than this, one body in [`TURNS`] has all its pairs checked. The rest have
/// those whose distance may change by more than [`BRISK`] of itself; with a cutoff the step is short enough for that already.
const MANY_PAIRED: usize = 100;
const TURNS: usize = 16;
const BRISK: f64 = 0.125;

/// What is asked of the bounds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Adaptive,
    Verlet,
    /// That Verlet's next steps can meet nothing narrow.
    Ahead,
    /// That they are finite.
    NoPole,
}

/// What a formula gives.
#[derive(Clone, Copy)]
enum Quantity {
    Acceleration,
    Position,
    /// For each unit of mass.
    Energy,
    RateOf(Column),
}

enum Subject {
    /// By its place among the forces' terms.
    Term(usize),
    /// Likewise, the cliffs of a potential that is not a pair's. Substeps find those of many bodies.
    Cliffs(usize),
    /// With the bodies that the formula names.
    Bodies(Selection, Vec<Members>),
}

/// One test of all of a scene's formulas, with its working memory.
pub struct Reach {
    test: Test,
    /// Each with its formula's number, which is the same in every test.
    checks: Vec<(Subject, Check, usize)>,
    /// The numbers of those that are not heeded at present, and of the one that last failed.
    aside: Vec<usize>,
    pub failed: Option<usize>,
    span: Span,
    pairs: Vec<[u32; 2]>,
    /// If a lookout has cleared the rest of the bulk: its bodies whose own forces need checking.
    pub suspects: Option<Vec<Range<usize>>>,
}

/// A step's paths, and the forces that were last worked out along them.
pub trait Planned: Track {
    fn forces(&self) -> &Forces;
}

impl Reach {
    pub fn new(model: &Model, forces: &Forces, test: Test) -> Self {
        let (checks, aside, failed, span, pairs, suspects) = Default::default();
        let mut reach = Self { test, checks, aside, failed, span, pairs, suspects };
        for (place, term) in forces.terms.iter().enumerate() {
            let Cause::Force(force) = term.cause else { continue };
            let Some(force) = model.forces.get(force) else { continue };
            let acceleration = match &force.kind {
                ForceKind::Drag(drag) => Some(drag_acceleration(drag)),
                _ => term.law.acceleration(),
            };
            let energy = cliff_energy(model, force)
                .filter(|_| matches!(test, Test::Verlet | Test::Ahead))
                .map(|energy| per_mass(&energy));
            let cliffs = if term.mutual { Subject::Term(place) } else { Subject::Cliffs(place) };
            for (subject, formula, quantity) in
                [(Subject::Term(place), acceleration, Quantity::Acceleration), (cliffs, energy, Quantity::Energy)]
            {
                formula.inspect(|formula| reach.add(model, (subject, place), formula, quantity, Some(term)));
            }
        }
        let paths = model.drives.iter().filter_map(|drive| match &drive.course {
            Course::Path(path) => Some((drive.bodies, path, Quantity::Position)),
            Course::Keys { .. } => None,
        });
        let of_group = |group| Members { group, index: None };
        let rates = model.rates.iter().map(|rate| (of_group(rate.group), &rate.formula, Quantity::RateOf(rate.column)));
        for (number, (bodies, formula, quantity)) in (forces.terms.len()..).zip(paths.chain(rates)) {
            reach.add(
                model,
                (Subject::Bodies(Selection::Listed(vec![bodies]), named_by([formula])), number),
                formula,
                quantity,
                None,
            );
        }
        reach
    }

    fn add(
        &mut self,
        model: &Model,
        (subject, number): (Subject, usize),
        formula: &Formula,
        quantity: Quantity,
        term: Option<&Term>,
    ) {
        let (mut source, test, is_drag) = (Graph::new(), self.test, term.is_some_and(|term| term.drag.is_some()));
        let mut roots = source.import(formula);
        let (count, damped) =
            (roots.len(), if test == Test::Verlet { damped_by(model, formula, quantity) } else { Vec::new() });
        for (axis, &column) in damped.iter().enumerate() {
            let input = if is_drag { Input::Other(column) } else { Input::Own(column) };
            roots.push(source.derivative(roots[axis.min(count - 1)], input));
        }
        // A substepped body may enter its region within the step, so its force is bounded there too.
        let region = match term.map(|term| (term.cause, term.mutual)) {
            Some((Cause::Force(force), false)) if test != Test::Adaptive => model.forces[force].region.as_ref(),
            _ => None,
        };
        let is_bounded = roots.len();
        roots.extend(region.map(|region| source.import(region)[0]));
        let variation = |graph: &mut Graph<Sampled>, input| match input {
            Input::Other(column) if is_drag => Variation::Still(graph.input(Sampled::At(Input::Own(column), 1))),
            _ => variation(model, graph, input),
        };
        let condition = |graph: &mut Graph<Sampled>, outputs: &[Enclosure]| {
            let (outputs, region) = outputs.split_at(is_bounded);
            let (outputs, slopes) = outputs.split_at(count);
            let sums = Sums::of(graph, outputs);
            let holds = match test {
                Test::Adaptive => sums.suits_adaptive(graph, quantity),
                Test::Verlet => {
                    let size = balanced_size(graph, sums.size, slopes, &damped);
                    Sums { size, ..sums }.suits_verlet(graph, quantity)
                }
                Test::Ahead => sums.suits_lookout(graph, quantity),
                Test::NoPole => {
                    let infinity = graph.constant(f64::INFINITY);
                    graph.less(sums.width, infinity)
                }
            };
            let Some(gate) = term.and_then(|term| term.gate) else { return holds };
            let [own, other] = [Input::Own(gate), Input::Other(gate)].map(|gate| graph.input(Sampled::Still(gate)));
            let mut is_on = graph.or(own, other);
            if let [region] = region {
                let (zero, coarseness) = (graph.constant(0.0), graph.input(Sampled::Coarseness));
                // Beyond its edge a force need not be a number, and then has no bound.
                let tests =
                    [graph.less(zero, coarseness), graph.less(zero, region.range.high), graph.less(zero, sums.width)];
                let enters = tests.into_iter().reduce(|all, test| graph.and(all, test)).unwrap_or(zero);
                is_on = graph.or(is_on, enters);
            }
            let is_off = graph.not(is_on);
            graph.or(is_off, holds)
        };
        let sampling = match test {
            Test::Adaptive => AT_NODES,
            Test::Ahead => AHEAD,
            Test::Verlet | Test::NoPole => AT_ENDS,
        };
        if let Some(check) = Check::new((&source, &roots, is_bounded), sampling, variation, condition) {
            self.span.provide_for(&check);
            self.checks.push((subject, check, number));
        }
    }

    /// Whether it has no bounds to heed.
    pub fn is_empty(&self) -> bool {
        self.checks.iter().all(|(.., number)| self.aside.contains(number))
    }

    /// Leaves out the formulas that have stalled, and forgets which last failed.
    #[inline]
    pub fn set_aside(&mut self, stalls: &Stalls) {
        self.aside.clear();
        self.aside.extend(stalls.set_aside());
        self.failed = None;
    }

    /// Whether it checks this force.
    pub fn covers(&self, forces: &Forces, cause: Cause) -> bool {
        self.checks
            .iter()
            .any(|(subject, ..)| matches!(subject, Subject::Term(place) if forces.terms[*place].cause == cause))
    }

    /// Sets the speed and the distance that are typical of the motion.
    pub fn set_scales(&mut self, speed: f64, extent: f64) {
        (self.span.speed, self.span.extent) = (speed, extent);
    }

    /// The bodies that its checks read.
    pub fn indices(&self, start: &Moment, forces: &Forces) -> Vec<Range<usize>> {
        let Some(suspects) = &self.suspects else { return start.state.bodies.select(&Selection::All) };
        let mut indices = suspects.clone();
        for (subject, ..) in &self.checks {
            let names = match subject {
                Subject::Term(place) => {
                    let term = &forces.terms[*place];
                    let cleared: &BodyRanges = if term.law.members().is_some() { &[] } else { &forces.bulk.indices };
                    indices.extend(without(&term.indices, cleared));
                    &term.names
                }
                Subject::Cliffs(place) => {
                    let term = &forces.terms[*place];
                    indices.extend(without(&term.indices, &forces.bulk.substepped(&term.indices)));
                    &term.names
                }
                Subject::Bodies(on, names) => {
                    indices.extend(start.state.bodies.select(on));
                    names
                }
            };
            indices.extend(names.iter().filter_map(|&name| start.state.bearer(name)).map(|index| index..index + 1));
        }
        joined(indices)
    }

    /// The indices of the bulk whose own forces fail the test within `length`.
    pub fn failing(&mut self, track: &mut dyn Track, forces: &Forces, length: f64) -> Vec<usize> {
        let own = |subject: &Subject| match subject {
            Subject::Term(place) => Some(&forces.terms[*place]).filter(|term| term.law.members().is_none()),
            Subject::Cliffs(_) | Subject::Bodies(..) => None,
        };
        let mut failing = Vec::new();
        if self.checks.iter().any(|(subject, ..)| own(subject).is_some()) {
            let all = track.start().state.bodies.select(&Selection::All);
            self.span.sample(track, [0.0, length], &all);
            self.span.coarseness = forces.bulk.coarseness;
        }
        for (term, check) in self.checks.iter_mut().filter_map(|(subject, check, _)| Some((own(subject)?, check))) {
            check.find_failing(
                &self.span,
                &track.start(),
                &intersect(&term.indices, &forces.bulk.indices),
                &mut failing,
            );
        }
        failing
    }

    /// The first of `length`, its half, its quarter and so on that passes the test, or else `shortest`. `turn` counts the steps.
    pub fn longest(
        &mut self,
        track: &mut impl Planned,
        on: &BodyRanges,
        mut length: f64,
        shortest: f64,
        turn: u64,
    ) -> f64 {
        while length > shortest && !self.passes(track, on, length, turn) {
            length = (0.5 * length).max(shortest);
        }
        length
    }

    /// Whether the first `length` of a step passes the test. `on` holds the bodies that [`Reach::indices`] gives.
    pub fn passes(&mut self, track: &mut impl Planned, on: &BodyRanges, length: f64, turn: u64) -> bool {
        if self.checks.is_empty() {
            return true;
        }
        self.span.sample(track, [0.0, length], on);
        let (Self { test, checks, aside, failed, span, pairs, suspects }, start) = (self, track.start());
        let bulk = &track.forces().bulk;
        let mut holds = |subject: &Subject, check: &mut Check| {
            let term = match subject {
                Subject::Term(place) => &track.forces().terms[*place],
                Subject::Cliffs(place) => {
                    let indices = &track.forces().terms[*place].indices;
                    let indices = without(indices, &bulk.substepped(indices));
                    span.coarseness = bulk.coarseness_of(&indices);
                    return check.holds(span, &start, Subjects::Bodies(&indices));
                }
                Subject::Bodies(on, names) => {
                    let indices = start.state.indices_while_present(on, names);
                    span.coarseness = bulk.coarseness_of(&indices);
                    return check.holds(span, &start, Subjects::Bodies(&indices));
                }
            };
            let Some(members) = term.law.members().filter(|_| !term.indices.is_empty()) else {
                span.coarseness = 0.0;
                if bulk.is_empty() {
                    return check.holds(span, &start, Subjects::Bodies(&term.indices));
                }
                if !check.holds(span, &start, Subjects::Bodies(&without(&term.indices, &bulk.indices))) {
                    return false;
                }
                span.coarseness = bulk.coarseness;
                let indices = intersect(&term.indices, &bulk.indices);
                let Some(suspects) = suspects else { return check.holds(span, &start, Subjects::Bodies(&indices)) };
                pairs.clear();
                pairs.extend(intersect(&indices, suspects).into_iter().flatten().map(|index| [index as u32; 2]));
                return check.holds(span, &start, Subjects::Pairs(pairs));
            };
            span.coarseness = bulk.coarseness_of(&term.indices);
            let takes_turns = *test == Test::Verlet && members.indices.len() > MANY_PAIRED;
            pairs.clear();
            for earlier in 0..members.indices.len() {
                if !takes_turns || earlier % TURNS == turn as usize % TURNS {
                    members.list(earlier, |_| true, pairs);
                } else if members.cutoff.is_none() {
                    let is_brisk = |later: usize| {
                        is_brisk(&start, [earlier, later].map(|member| members.indices[member] as usize), length)
                    };
                    members.list(earlier, is_brisk, pairs);
                }
                if pairs.len() >= 4 * BLOCK {
                    if !check.holds(span, &start, Subjects::Pairs(pairs)) {
                        return false;
                    }
                    pairs.clear();
                }
            }
            check.holds(span, &start, Subjects::Pairs(pairs))
        };
        let mut heeded = checks.iter_mut().filter(|(.., number)| !aside.contains(number));
        let failing = heeded.find_map(|(subject, check, number)| (!holds(subject, check)).then_some(*number));
        *failed = failing.or(*failed);
        failing.is_none()
    }
}

#[inline]
fn is_brisk(start: &Moment, [a, b]: [usize; 2], length: f64) -> bool {
    let travel_squared = start.velocity_of(a).distance_squared(start.velocity_of(b)) * length * length;
    travel_squared > BRISK * BRISK * start.position_of(a).distance_squared(start.position_of(b))
}

/// −(b + c·|u|)·u/m. The steppers follow the velocity in u by themselves, so it is read as `other`'s, which is held still.
fn drag_acceleration(drag: &crate::model::Drag) -> Formula {
    let mut graph = Graph::new();
    let mut padded = |formula: &Option<Formula>| {
        let mut nodes = formula.as_ref().map_or(Vec::new(), |formula| graph.import(formula));
        nodes.resize(3, graph.constant(0.0));
        nodes
    };
    let (linear, quadratic, flow) = (padded(&drag.linear)[0], padded(&drag.quadratic)[0], padded(&drag.flow));
    let through = [0, 1, 2].map(|axis| {
        let velocity = graph.input(Input::Other(Column::VELOCITY[axis]));
        graph.sub(flow[axis], velocity)
    });
    let (one, speed) = (graph.constant(1.0), graph.length(&through));
    let (resistance, mass) = (graph.dot(&[linear, quadratic], &[one, speed]), graph.input(Input::Own(Column::MASS)));
    let rate = graph.div_or_zero(resistance, mass);
    let acceleration = through.map(|through| graph.mul(rate, through));
    graph.compile(&acceleration)
}

/// The columns through which a formula can damp its own body.
fn damped_by(model: &Model, formula: &Formula, quantity: Quantity) -> Vec<Column> {
    let columns = match &quantity {
        Quantity::Acceleration => &Column::VELOCITY[..model.world.dimensions],
        Quantity::RateOf(column) => std::slice::from_ref(column),
        Quantity::Position | Quantity::Energy => &[],
    };
    if reads_any(formula, columns) { columns.to_vec() } else { Vec::new() }
}

/// A formula's size, with that of the damping γ·v which cancels the rest of it, where γ is faster than the span.
fn balanced_size(graph: &mut Graph<Sampled>, size: Node, slopes: &[Enclosure], columns: &[Column]) -> Node {
    let (zero, one, length) = (graph.constant(0.0), graph.constant(1.0), graph.input(Sampled::Length));
    let followed = graph.div(one, length);
    let values: Vec<Node> = columns.iter().map(|&column| graph.input(Sampled::At(Input::Own(column), 1))).collect();
    slopes.iter().fold(size, |size, slope| {
        let (rate, speed) = (graph.abs(slope.samples[1]), graph.length(&values));
        let excess = graph.sub(rate, followed);
        let damping = graph.mul(excess, speed);
        let (is_stiff, more) = (graph.less(zero, damping), graph.add(size, damping));
        graph.select(is_stiff, more, size)
    })
}

fn per_mass(energy: &Formula) -> Formula {
    let mut graph = Graph::new();
    let (energy, mass) = (graph.import(energy)[0], graph.input(Input::Own(Column::MASS)));
    let specific = graph.div_or_zero(energy, mass);
    graph.compile(&[specific])
}

/// What a formula does in a span, summed over its outputs.
struct Sums {
    width: Node,
    hidden: Node,
    /// Its size in the middle.
    size: Node,
    /// How much its ends differ, and how far its middle lies from their mean.
    seen: Node,
    bulge: Node,
}

impl Sums {
    fn of(graph: &mut Graph<Sampled>, outputs: &[Enclosure]) -> Self {
        let parts = outputs.iter().map(|output| {
            let ([seen, bulge], hidden) = (output.changes(graph), output.hidden.unwrap_or(graph.constant(0.0)));
            [graph.width(output.range), hidden, graph.abs(output.samples[1]), seen, bulge]
        });
        let parts: Vec<[Node; 5]> = parts.collect();
        let total = |k: usize| parts[1..].iter().fold(parts[0][k], |sum, part| graph.add(sum, part[k]));
        let [width, hidden, size, seen, bulge] = std::array::from_fn(total);
        Self { width, hidden, size, seen, bulge }
    }

    /// What is hidden is lost in the round-off of the motion.
    fn suits_adaptive(&self, graph: &mut Graph<Sampled>, quantity: Quantity) -> Node {
        let typical = typical(graph, quantity);
        let allowed = weighted(graph, &[(DEFAULT_TOLERANCE, typical), (DEFAULT_TOLERANCE, self.size)]);
        graph.less_or_equal(self.hidden, allowed)
    }

    /// What is hidden would not matter to any one of the steps that the span holds.
    fn suits_lookout(&self, graph: &mut Graph<Sampled>, quantity: Quantity) -> Node {
        let (typical, turn) = (typical(graph, quantity), blended(graph, step_control::TURN));
        let second = [turn, turn].into_iter().fold(typical, |product, turn| graph.mul(product, turn));
        let steps = if matches!(quantity, Quantity::Acceleration) { FORESEEN } else { 1.0 };
        let allowed = weighted(graph, &[(steps * OVERSTATED, second)]);
        graph.less_or_equal(self.hidden, allowed)
    }

    /// The formula changes no more than a smooth one does in a step of Verlet's own choice, or makes a jump that the ends show.
    fn suits_verlet(&self, graph: &mut Graph<Sampled>, quantity: Quantity) -> Node {
        let (typical, turn, seen) =
            (typical(graph, quantity), blended(graph, step_control::TURN), graph.scale(2.0, self.seen));
        let turned = graph.mul(turn, typical);
        let jump = match quantity {
            Quantity::Position => {
                let (unseen, extent) = (graph.add(self.hidden, self.bulge), graph.input(Sampled::Extent));
                let allowed = weighted(graph, &[(1.0, seen), (1.0, turned), (UNSEEN_TRAVEL, extent)]);
                return graph.less_or_equal(unseen, allowed);
            }
            Quantity::Energy => seen,
            _ => {
                let most = blended(graph, JUMP);
                let most = graph.mul(most, typical);
                // One that is held at rest by flipping seems to change by as much as it is, however short the step.
                let (felt, slight) = (graph.scale(OVERSTATED, self.size), graph.scale(JUMP.fine, typical));
                let (seen, flipping) = (graph.min(seen, most), graph.min(felt, slight));
                graph.max(seen, flipping)
            }
        };
        let (first, second) = (graph.mul(turn, self.size), graph.mul(turn, turned));
        let allowed = weighted(graph, &[(OVERSTATED, first), (OVERSTATED, second), (1.0, jump)]);
        graph.less_or_equal(self.width, allowed)
    }
}

/// What lies at the bodies' coarseness between a fine value and a coarse one.
fn blended(graph: &mut Graph<Sampled>, Accuracy { fine, coarse }: Accuracy) -> Node {
    let coarseness = graph.input(Sampled::Coarseness);
    let (least, more) = (graph.constant(fine), graph.scale(coarse - fine, coarseness));
    graph.add(least, more)
}

/// The size at which a quantity would change the motion wholly within the span.
fn typical(graph: &mut Graph<Sampled>, quantity: Quantity) -> Node {
    let [speed, length] = [Sampled::Speed, Sampled::Length].map(|scale| graph.input(scale));
    match quantity {
        Quantity::Acceleration => graph.div(speed, length),
        Quantity::Position => graph.mul(speed, length),
        Quantity::Energy => graph.mul(speed, speed),
        Quantity::RateOf(column) => {
            let value = graph.input(Sampled::At(Input::Own(column), 0));
            let size = graph.abs(value);
            graph.div(size, length)
        }
    }
}

/// A sum of multiples, and the size below which nothing counts.
fn weighted(graph: &mut Graph<Sampled>, terms: &[(f64, Node)]) -> Node {
    terms.iter().fold(graph.constant(LEAST_ACCELERATION), |sum, &(weight, node)| {
        let term = graph.scale(weight, node);
        graph.add(sum, term)
    })
}
