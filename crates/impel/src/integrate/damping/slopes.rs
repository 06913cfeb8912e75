//! The slopes of forces by velocity, and the drags and dashpots that stand in for them.

use glam::{DMat3, DVec3};
use impel_formula::{Graph, Node};

use super::{Damper, Damping, Decays, StiffLoads};
use crate::batch::reads_any;
use crate::collide::Neighbours;
use crate::forces::{Cause, Dashpot, Forces, Resistance, Term, spring};
use crate::integrate::verlet::Loads;
use crate::model::{ForceKind, Formula, Input, Model};
use crate::state::{Account, Column, Mobility, Moment};

/// Damping that takes less than this share off a speed in a step stays explicit, however stiff its term is elsewhere.
const SLIGHT: f64 = 1e-3;
/// Slopes that differ by less than this share of the steepest are the same.
const SAME: f64 = 1e-9;

/// The most typed forces that are taken as drags, since every body keeps a place for each. Any more become dashpots.
const MOST_DRAGS: usize = 8;

/// A term's force and its slopes.
pub(super) enum Slope {
    /// The acceleration or force on one body, and then its slope by each axis of that body's velocity.
    Own { formula: Formula, is_force: bool },
    /// The push between two bodies, and then its slope by each axis of the first one's velocity and of the second's.
    Pair { formula: Formula, cutoff: Option<f64> },
}

/// Working memory.
pub struct Slopes {
    /// By term; none unless it is typed and reads a velocity.
    pub(super) terms: Vec<Option<Slope>>,
    /// By rate: its slope by its own variable, if it reads that.
    pub(super) rates: Vec<Option<Formula>>,
    near: Neighbours,
}

/// A formula's outputs as a vector, followed by their slopes by each of these inputs.
fn with_slopes(formula: &Formula, width: usize, inputs: impl IntoIterator<Item = Input>) -> Formula {
    let mut graph = Graph::new();
    let mut values: Vec<Node> = graph.import(formula);
    values.resize(width, graph.constant(0.0));
    let mut outputs = values.clone();
    for input in inputs {
        outputs.extend(values.iter().map(|&value| graph.derivative(value, input)));
    }
    graph.compile(&outputs)
}

impl Slopes {
    pub fn new(model: &Model, forces: &Forces) -> Self {
        let (own, other) = (Column::VELOCITY.map(Input::Own), Column::VELOCITY.map(Input::Other));
        let slope = |term: &Term| {
            let Cause::Force(place) = term.cause else { return None };
            let kind = &model.forces.get(place).filter(|_| term.law.reads_velocity())?.kind;
            match kind {
                ForceKind::Force(formula) | ForceKind::Acceleration(formula) => {
                    let is_force = matches!(kind, ForceKind::Force(_));
                    Some(Slope::Own { formula: with_slopes(formula, 3, own), is_force })
                }
                ForceKind::Pair(pair) if !pair.is_potential => Some(Slope::Pair {
                    formula: with_slopes(&pair.formula, 1, own.into_iter().chain(other)),
                    cutoff: pair.cutoff,
                }),
                _ => None,
            }
        };
        let rates = model.rates.iter().map(|rate| {
            reads_any(&rate.formula, &[rate.column]).then(|| with_slopes(&rate.formula, 1, [Input::Own(rate.column)]))
        });
        Self { terms: forces.terms.iter().map(slope).collect(), rates: rates.collect(), near: Neighbours::default() }
    }

    /// γ = −∂f/∂y for one body's rate, or zero if it does not decay.
    pub(super) fn decay(&self, at: &Moment, rate: usize, index: usize) -> f64 {
        let mut outputs = [0.0; 2];
        self.rates[rate].iter().for_each(|formula| formula.eval(|input| at.read(input, index), &mut outputs));
        Some(-outputs[1]).filter(|decay| decay.is_finite()).unwrap_or(0.0).max(0.0)
    }

    /// What the loads need besides, with no dashpots yet.
    pub fn stiff_loads(&self, at: &Moment, forces: &Forces, damping: &Damping) -> StiffLoads {
        let has_rates = damping.dampers.iter().any(|damper| matches!(damper, Damper::Rate(_)));
        let decays =
            has_rates.then(|| Decays::new(at.model, at.state, damping, |rate, index| self.decay(at, rate, index)));
        let account = |damper: &Damper| match *damper {
            Damper::Term(place) if matches!(self.terms[place], Some(Slope::Own { .. })) => forces.terms[place].account,
            _ => None,
        };
        StiffLoads {
            drags: damping.dampers.iter().filter_map(account).take(MOST_DRAGS).collect(),
            dashpots: Vec::new(),
            decays,
        }
    }

    /// Moves the stiff terms out of the loads' accelerations and powers, into their drags and dashpots. Without `has_rows`,
    /// whatever is not a drag stays where it is.
    pub fn linearize(&mut self, at: &Moment, forces: &Forces, damping: &Damping, loads: &mut Loads, has_rows: bool) {
        let (mut out, mut drag) = (Linearized { at, loads, least: SLIGHT / damping.step, has_rows }, forces.drag_slots);
        let end = drag + MOST_DRAGS;
        for damper in &damping.dampers {
            match *damper {
                Damper::Springs => spring::dashpots(at).for_each(|(dashpot, force)| out.add_dashpot(dashpot, force)),
                Damper::Term(place) => {
                    let term = &forces.terms[place];
                    let (Some(slope), Some(account)) = (&self.terms[place], term.account) else { continue };
                    let members = members(at, term, term.indices.iter().cloned().flatten());
                    match slope {
                        Slope::Own { formula, is_force } => {
                            for index in members {
                                out.add_own(
                                    index,
                                    own_slope(formula, *is_force, at, index, 0.0),
                                    (drag < end).then_some(drag),
                                    account,
                                );
                            }
                            drag += 1;
                        }
                        Slope::Pair { formula, cutoff } => {
                            let members: Vec<usize> = members.collect();
                            for pair in pairs(at, &members, *cutoff, &mut self.near) {
                                out.add_pair(pair_slope(formula, *cutoff, at, pair, account));
                            }
                        }
                    }
                }
                Damper::Rate(_) => {}
            }
        }
    }
}

/// Those of some bodies at which a term's `where` holds.
pub(super) fn members(at: &Moment, term: &Term, indices: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    indices.filter(|&index| term.gate.is_none_or(|gate| at.column(gate)[index] != 0.0))
}

/// Every pair that may be within the cutoff, in order.
fn pairs(at: &Moment, members: &[usize], cutoff: Option<f64>, near: &mut Neighbours) -> Vec<[usize; 2]> {
    let Some(cutoff) = cutoff else {
        let after = |(k, &first): (usize, &usize)| members[k + 1..].iter().map(move |&second| [first, second]);
        return members.iter().enumerate().flat_map(after).collect();
    };
    let places: Vec<DVec3> = members.iter().map(|&index| at.position_of(index)).collect();
    near.update_places(&places, 0.5 * cutoff, 0.0);
    near.pairs().map(|pair| pair.map(|member| members[member as usize])).collect()
}

/// A body's acceleration a, and the symmetric part of −∂a/∂v, with `boost` added along each axis of its velocity.
pub(super) fn own_slope(formula: &Formula, is_force: bool, at: &Moment, index: usize, boost: f64) -> (DVec3, DMat3) {
    let boosted = &Column::VELOCITY[..at.dimensions()];
    let read = |input| {
        at.read(input, index) + if matches!(input, Input::Own(own) if boosted.contains(&own)) { boost } else { 0.0 }
    };
    let (mut outputs, share) = ([0.0; 12], if is_force { at.mass()[index].recip() } else { 1.0 });
    formula.eval(read, &mut outputs);
    let slope = DMat3::from_cols_slice(&outputs[3..]) * share;
    if !slope.is_finite() {
        return (DVec3::ZERO, DMat3::ZERO);
    }
    (DVec3::from_slice(&outputs) * share, (slope + slope.transpose()) * -0.5)
}

/// The dashpot that a pair acts as, and its force. None unless it damps the speed at which they part, and no other.
pub(super) fn pair_slope(
    formula: &Formula,
    cutoff: Option<f64>,
    at: &Moment,
    indices: [usize; 2],
    account: Account,
) -> Option<(Dashpot, f64)> {
    let span = at.position_of(indices[0]) - at.position_of(indices[1]);
    if cutoff.is_some_and(|cutoff| span.length_squared() >= cutoff * cutoff)
        || indices.iter().any(|&index| at.mass()[index] <= 0.0)
    {
        return None;
    }
    let (direction, mut outputs) = (span.try_normalize()?, [0.0; 7]);
    let read = |input| match input {
        Input::Distance => span.length(),
        Input::Other(column) => at.column(column)[indices[1]],
        _ => at.read(input, indices[0]),
    };
    formula.eval(read, &mut outputs);
    let (force, [own, other]) = (outputs[0], [1, 4].map(|start| DVec3::from_slice(&outputs[start..])));
    let damping = -own.dot(direction);
    let stray = (own + damping * direction).length() + (own + other).length();
    let rest_speed = direction.dot(at.velocity_of(indices[0]) - at.velocity_of(indices[1])) + force / damping;
    let dashpot =
        Dashpot { indices: indices.map(Some), arms: [DVec3::ZERO; 2], direction, damping, rest_speed, account };
    (stray < SAME * damping).then_some((dashpot, force))
}

/// The rate at which a dashpot alone would slow its ends' centres.
pub(super) fn rate_of(at: &Moment, dashpot: &Dashpot) -> f64 {
    let free = dashpot.ends().filter(|&(index, ..)| at.state.bodies.roster.mobility[index] == Mobility::Free);
    free.map(|(index, ..)| dashpot.damping / at.mass()[index]).sum()
}

/// The loads, while stiff terms are taken out of them.
struct Linearized<'a> {
    at: &'a Moment<'a>,
    loads: &'a mut Loads,
    /// The slowest rate that is worth it.
    least: f64,
    has_rows: bool,
}

impl Linearized<'_> {
    /// The mass that the solver gives a body: a tracer's is 1.
    fn mass(&self, index: usize) -> f64 {
        Some(self.at.mass()[index]).filter(|&mass| mass > 0.0).unwrap_or(1.0)
    }

    /// Undoes what [`Forces::accelerate`] did for this much of a term's acceleration of a body.
    fn withdraw(&mut self, index: usize, acceleration: DVec3, account: Account) {
        let power = self.at.mass()[index] * acceleration.dot(self.at.velocity_of(index));
        let mut enter = |account: Account, power: f64| {
            self.loads.powers.get_mut(account.place()).into_iter().for_each(|sum| *sum += power);
        };
        match self.at.state.bodies.roster.mobility[index] {
            Mobility::Free => {
                enter(account, -power);
                self.loads.dry[index] -= acceleration;
            }
            Mobility::Driven if account == Account::Links => {
                enter(account, -power);
                enter(Account::Drives, power);
            }
            _ => {}
        }
    }

    fn add_dashpot(&mut self, dashpot: Dashpot, force: f64) {
        for (index, _, way) in dashpot.ends() {
            self.withdraw(index, force / self.mass(index) * way, dashpot.account);
        }
        self.loads.stiff.get_or_insert_default().dashpots.push(dashpot);
    }

    fn add_pair(&mut self, found: Option<(Dashpot, f64)>) {
        if let Some((dashpot, force)) =
            found.filter(|(dashpot, _)| self.has_rows && rate_of(self.at, dashpot) > self.least)
        {
            self.add_dashpot(dashpot, force);
        }
    }

    /// A slope S that is no drag is split as Σ d·l·lᵀ, by Cholesky's method with pivots. Each part is a dashpot along l.
    fn add_own(
        &mut self,
        index: usize,
        (mut acceleration, mut slope): (DVec3, DMat3),
        drag: Option<usize>,
        account: Account,
    ) {
        let (velocity, rate) = (self.at.velocity_of(index), slope.x_axis.x);
        let axes = DMat3::from_diagonal(if self.at.dimensions() == 2 { DVec3::ONE.with_z(0.0) } else { DVec3::ONE });
        if let Some(drag) = drag.filter(|_| rate > self.least && slope.abs_diff_eq(axes * rate, SAME * rate)) {
            self.withdraw(index, acceleration, account);
            self.loads.drags_on_mut(index)[drag] =
                Resistance { linear: rate, quadratic: 0.0, flow: velocity + acceleration / rate };
            return;
        }
        let least = self.least.max(SAME * slope.diagonal().max_element());
        while self.has_rows && slope.diagonal().max_element() > least {
            let axis = slope.diagonal().max_position();
            let (pivot, part) = (slope.col(axis)[axis], acceleration[axis]);
            let (direction, mass) = (slope.col(axis) / pivot, self.mass(index));
            let (damping, rest_speed) = (mass * pivot, direction.dot(velocity) + part / pivot);
            let (indices, arms) = ([Some(index), None], [DVec3::ZERO; 2]);
            self.add_dashpot(Dashpot { indices, arms, direction, damping, rest_speed, account }, mass * part);
            acceleration -= part * direction;
            slope -= DMat3::from_cols_array_2d(&slope.col(axis).to_array().map(|value| (value * direction).to_array()));
        }
    }
}
