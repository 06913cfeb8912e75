//! The conditions that a run keeps an eye on: each `where` and `when`, and each jump within a force's formula.

use std::ops::Range;
use std::sync::Arc;

use impel_formula::Graph;

use super::Firings;
use super::condition::{Precision, Role, Watch};
use crate::batch::{named_by, reads_time};
use crate::constraint::Meeting;
use crate::forces::spring::{self, Sieve};
use crate::forces::{Cause, Forces, Rows};
use crate::model::{Course, ForceKind, Formula, Input, Integrator, Link, Members, Model, Party, Selection, Trigger};
use crate::state::{Column, Moment, Roster, Spare, State};

/// In a large scene, a condition on more bodies than this does not end a step.
const FEW: usize = 16;

/// The condition m < 0.
fn is_spent() -> Formula {
    let mut graph = Graph::new();
    let (mass, zero) = (graph.input(Input::Own(Column::MASS)), graph.constant(0.0));
    let is_spent = graph.less(mass, zero);
    graph.compile(&[is_spent])
}

fn can_break(link: &Link) -> bool {
    spring::is_spring(link) && link.breaks_at.is_finite()
}

/// A scene's watches, with their working memory.
pub struct Watches {
    /// The jumps come last.
    list: Vec<Watch>,
    known: Option<Arc<Roster>>,
    /// Every row that an exact watch reads.
    seen: Vec<Range<usize>>,
    breakable: Sieve,
    turned: Vec<(usize, bool)>,
}

impl Watches {
    pub fn new(model: &Model, forces: &Forces, spare: &mut Spare) -> Self {
        let mut list = Vec::new();
        for (place, rule) in model.rules.iter().enumerate() {
            if let Trigger::When(condition) = &rule.trigger {
                let on = rule.on.clone().unwrap_or_default();
                list.push(Watch::new(Role::Rule(place), condition, Some(spare.take()), on, named_by([condition])));
            }
        }
        let mut jumps = Vec::new();
        for term in &forces.terms {
            let Cause::Force(place) = term.cause else { continue };
            let Some(force) = model.forces.get(place) else { continue };
            let watch = |role, formula, latch| Watch::new(role, formula, latch, term.on.clone(), term.names.clone());
            list.extend(force.region.as_ref().map(|region| watch(Role::Region, region, term.gate)));
            if !matches!(force.kind, ForceKind::Pair(_)) {
                jumps.extend(force.formulas().into_iter().map(|formula| watch(Role::Jump, formula, None)));
            }
        }
        let paths = model.drives.iter().filter_map(|drive| match &drive.course {
            Course::Path(path) => Some((path, drive.bodies)),
            Course::Keys { .. } => None,
        });
        let rates = model.rates.iter().map(|rate| (&rate.formula, Members { group: rate.group, index: None }));
        for (formula, bodies) in paths.chain(rates) {
            jumps.push(Watch::new(Role::Jump, formula, None, Selection::Listed(vec![bodies]), named_by([formula])));
        }
        for rate in model.rates.iter().filter(|rate| rate.column == Column::MASS) {
            let on = Selection::Listed(vec![Members { group: rate.group, index: None }]);
            jumps.push(Watch::new(Role::Jump, &is_spent(), None, on, Vec::new()));
        }
        list.extend(jumps.into_iter().filter(|jump| jump.sides.outputs() > 0));
        Self { list, known: None, seen: Vec::new(), breakable: Sieve::default(), turned: Vec::new() }
    }

    /// Finds whom each watch is on. Call it whenever bodies may have come or gone.
    #[inline]
    pub fn follow(&mut self, model: &Model, state: &State) {
        if self.list.is_empty() || self.known.as_ref().is_some_and(|known| Arc::ptr_eq(known, &state.bodies.roster)) {
            return;
        }
        self.known = Some(Arc::clone(&state.bodies.roster));
        self.seen.clear();
        for watch in &mut self.list {
            watch.rows = state.rows_while_present(&watch.on, &watch.names);
            let count: usize = watch.rows.iter().map(Range::len).sum();
            watch.exact = !model.world.large
                || model.world.integrator == Integrator::Adaptive
                || count <= FEW
                || watch.sides.is_shared();
            if watch.exact && watch.sides.outputs() > 0 {
                let shared = watch.sides.is_shared() && watch.truth.as_ref().is_none_or(|(truth, _)| truth.is_shared());
                self.seen.extend(watch.rows.iter().filter(|_| !shared).cloned());
                self.seen.extend(watch.names.iter().filter_map(|&name| state.bearer(name)).map(|row| row..row + 1));
            }
        }
        self.seen = crate::state::joined(std::mem::take(&mut self.seen));
    }

    /// The rows whose motion a search reads; none if it may read any.
    pub fn seen(&mut self, model: &Model, state: &State) -> Option<&Rows> {
        let has_springs = self.fragile(model, state).next().is_some();
        (!has_springs).then_some(&self.seen)
    }

    /// The springs whose breaking ends a step.
    fn fragile<'a>(&'a mut self, model: &Model, state: &'a State) -> impl Iterator<Item = &'a Link> {
        let most = if model.world.large || state.links.is_empty() { 0 } else { usize::MAX };
        self.breakable.sift(&state.links, can_break).take(most)
    }

    /// Whether a search at this precision could find anything.
    #[inline]
    pub fn is_keen(&mut self, model: &Model, state: &State, precision: Precision) -> bool {
        let keen = |watch: &Watch| watch.is_within(precision) && watch.sides.outputs() > 0 && !watch.rows.is_empty();
        self.list.iter().any(keen) || (precision > Precision::Nothing && self.fragile(model, state).next().is_some())
    }

    /// Whether some condition is looked at only when a step has ended.
    pub fn is_lax(&self) -> bool {
        self.list.iter().any(|watch| !watch.exact && watch.truth.is_some())
    }

    /// Whether any side depends on the time.
    pub fn reads_time(&self) -> bool {
        self.list.iter().any(|watch| reads_time(watch.sides.formula()))
    }

    /// Appends every side of every body. Returns how many of them matter only if a condition turns with them.
    pub fn sides(&mut self, at: &Moment, precision: Precision, out: &mut Vec<f64>) -> usize {
        let (start, mut conditional) = (out.len(), 0);
        for watch in self.list.iter_mut().filter(|watch| watch.is_within(precision)) {
            let count = watch.sides.outputs();
            match watch.rows.first() {
                Some(rows) if watch.sides.is_shared() => out.extend_from_slice(watch.sides.one(at, rows.start)),
                _ => watch.sides.each(at, &watch.rows, |_, sides| (0..count).for_each(|k| out.extend(sides.get(k)))),
            }
            if watch.role != Role::Jump {
                conditional = out.len() - start;
            }
        }
        let excess = |link: &Link| spring::pull(at, link).map(|pull| pull.tension() - link.breaks_at);
        out.extend(self.fragile(at.model, at.state).filter_map(excess));
        conditional
    }

    /// Whether any condition is not what it last was.
    pub fn has_turned(&mut self, at: &Moment, precision: Precision) -> bool {
        let mut turned = false;
        for watch in self.list.iter_mut().filter(|watch| watch.is_within(precision)) {
            watch.turned(at, |_, _| turned = true);
        }
        turned
    }

    /// Brings up to date each `where` that is beyond this precision. Returns whether one turned.
    #[inline]
    pub fn update_regions(&mut self, model: &Model, state: &mut State, beyond: Precision) -> bool {
        let mut any = false;
        for watch in self.list.iter_mut().filter(|watch| watch.role == Role::Region && !watch.is_within(beyond)) {
            watch.latch(model, state, &mut self.turned);
            any |= !self.turned.is_empty();
        }
        any
    }

    /// Brings each `when` up to date, and adds to the firings those that have turned true, or that hold for the instant
    /// of these meetings alone.
    #[inline]
    pub fn update_rules(&mut self, model: &Model, state: &mut State, meetings: &[Meeting], firings: &mut Firings) {
        for watch in &mut self.list {
            let Role::Rule(rule) = watch.role else { break };
            watch.latch(model, state, &mut self.turned);
            let risen = self.turned.iter().filter(|(_, holds)| *holds);
            firings.extend(risen.map(|&(row, _)| (rule, Some(state.bodies.roster.ids[row]))));
            if watch.exact && !meetings.is_empty() {
                let second = |met: &Meeting| if let Party::Body(id) = met.with { Some(id) } else { None };
                let ids = meetings.iter().flat_map(|met| [Some(met.body), second(met)]).flatten();
                let grazed = watch.grazed(&Moment::of(model, state), ids.filter_map(|id| state.bodies.row(id)));
                firings.extend(grazed.into_iter().map(|row| (rule, Some(state.bodies.roster.ids[row]))));
            }
        }
    }

    /// The rules whose `when` is looked at only when a step has ended.
    pub fn lax_rules(&self) -> Vec<usize> {
        let rule = |watch: &Watch| if let Role::Rule(rule) = watch.role { Some(rule) } else { None };
        self.list.iter().filter(|watch| !watch.exact).filter_map(rule).collect()
    }

    /// Brings one rule's `when` up to date, and returns the rows for which it has turned true.
    pub fn update_rule(&mut self, rule: usize, model: &Model, state: &mut State) -> Vec<usize> {
        let Some(watch) = self.list.iter_mut().find(|watch| watch.role == Role::Rule(rule)) else { return Vec::new() };
        watch.latch(model, state, &mut self.turned);
        self.turned.iter().filter(|(_, holds)| *holds).map(|&(row, _)| row).collect()
    }

    /// Whether a rule's `when` holds for one body.
    pub fn holds(&mut self, rule: usize, at: &Moment, row: usize) -> bool {
        let watch = self.list.iter_mut().find(|watch| watch.role == Role::Rule(rule));
        watch.and_then(|watch| watch.truth.as_mut()).is_some_and(|(truth, _)| truth.one(at, row)[0] == 1.0)
    }

    /// Takes out the springs that are pulled too hard. Returns the energy that they held, if any broke.
    #[inline]
    pub fn break_springs(&mut self, model: &Model, state: &mut State) -> Option<f64> {
        if state.links.is_empty() {
            return None;
        }
        let at = Moment::of(model, state);
        let strained = |link: &Link| {
            spring::pull(&at, link)
                .filter(|pull| pull.tension() >= link.breaks_at)
                .map(|pull| ([link.set, link.index], pull))
        };
        let broken: Vec<_> = self.breakable.sift(&state.links, can_break).filter_map(strained).collect();
        broken.first()?;
        let holds = |link: &Link| broken.binary_search_by_key(&[link.set, link.index], |(name, _)| *name).is_err();
        Arc::make_mut(&mut state.links).retain(holds);
        Some(broken.iter().map(|(_, pull)| pull.energy).sum())
    }
}
