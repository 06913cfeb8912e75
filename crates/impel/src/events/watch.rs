//! The conditions that a run keeps an eye on: each `where` and `when`, or each switch within a formula.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use impel_formula::Graph;

use super::Firings;
use super::condition::{Latch, Precision, Role, Watch};
use super::ladder::{Ladder, ladders};
use crate::batch::{named_by, reads_time};
use crate::forces::spring::{self, Sieve};
use crate::forces::{BodyRanges, Bulk, Cause, Forces, Term, between_positions, contains, count, without};
use crate::integrate::hermite::Chord;
use crate::model::{
    ColliderId, Course, Force, ForceKind, Formula, Input, Integrator, Link, MANY, Members, Model, Pair, Selection,
    Trigger,
};
use crate::solver::ContactEvent;
use crate::span::{Span, Track, varies};
use crate::state::{Column, Layers, Moment, Spare, State};

/// Each crossing of each pair ends a step, and a search looks at them all. So it does for a pair force on up to this many
/// bodies…
pub const FEW_PAIRED: usize = 100;
/// …and on up to this many if the scene asks for the adaptive stepper.
const MOST_PAIRED: usize = 1024;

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

/// The scene's own forces, each with its term.
fn typed<'a>(model: &'a Model, forces: &'a Forces) -> impl Iterator<Item = (&'a Term, &'a Force)> {
    forces.terms.iter().filter_map(|term| match term.cause {
        Cause::Force(place) => Some((term, model.forces.get(place)?)),
        _ => None,
    })
}

/// A scene's watches, with their working memory.
pub struct Watches {
    /// The rules come first.
    list: Vec<Watch>,
    /// The ladders, and by rule the watches that only they wake.
    ladders: Vec<Ladder>,
    asleep: HashMap<usize, Watch>,
    /// The version of the bulk that the bodies were found for.
    known: u64,
    /// Every body that a search reads.
    seen: Vec<Range<usize>>,
    /// None if these watches leave the springs to others.
    breakable: Option<Sieve>,
    span: Span,
    turned: Vec<(usize, bool)>,
}

impl Watches {
    /// Each `when` and `where`, and the springs that can break.
    pub fn conditions(model: &Model, forces: &Forces, spare: &mut Spare) -> Self {
        let (ladders, rungs): (Vec<_>, Vec<_>) = ladders(model, spare).into_iter().unzip();
        let on_ladders: HashSet<_> = ladders.iter().flat_map(Ladder::rules).collect();
        let (mut list, mut asleep, mut latches) = (Vec::new(), HashMap::new(), Layers::default());
        for (place, rule) in model.rules.iter().enumerate() {
            let (Trigger::When(condition), on) = (&rule.trigger, rule.on.clone().unwrap_or_default()) else { continue };
            let layer = latches.take(&on);
            let latch = Latch { column: latches.column(layer / Latch::BITS, spare), bit: (layer % Latch::BITS) as u32 };
            let watch = Watch::new(model, Role::Rule(place), condition, Some(latch), on, named_by([condition]));
            if on_ladders.contains(&place) {
                asleep.insert(place, watch);
            } else {
                list.push(watch);
            }
        }
        for (term, force) in typed(model, forces) {
            let latch = term.gate.map(Latch::of_gate);
            let watch = |region| Watch::new(model, Role::Region, region, latch, term.on.clone(), term.names.clone());
            list.extend(force.region.as_ref().map(watch).map(|watch| watch.of_term(term)));
        }
        list.extend(rungs);
        Self { ladders, asleep, ..Self::of(list, Some(Sieve::default())) }
    }

    /// Each switch in a force, a path, a rate, a joint or a length.
    pub fn kinks(model: &Model, forces: &Forces) -> Self {
        const PLAIN: Role = Role::Kink { in_potential: false };
        let mut list = Vec::new();
        for (term, force) in typed(model, forces) {
            let watch = |role, formula: &Formula| {
                Watch::new(model, role, formula, term.gate.map(Latch::of_gate), term.on.clone(), term.names.clone())
                    .of_term(term)
            };
            let roles: &[Role] = match &force.kind {
                ForceKind::Potential(_) | ForceKind::Pair(Pair { is_potential: true, .. }) => {
                    &[Role::Cliff, Role::Kink { in_potential: true }]
                }
                _ => &[PLAIN],
            };
            list.extend(force.torque.iter().map(|torque| watch(Role::Switch, torque)));
            for &role in roles {
                match &force.kind {
                    ForceKind::Pair(pair) => {
                        list.push(watch(role, &between_positions(model, &pair.formula)).in_pairs(pair.cutoff))
                    }
                    _ => list.extend(force.formulas().into_iter().map(|formula| watch(role, formula))),
                }
            }
        }
        let paths = model.drives.iter().filter_map(|drive| match &drive.course {
            Course::Path(path) => Some((path.clone(), drive.bodies)),
            Course::Keys { .. } => None,
        });
        let of_group = |group| Members { group, index: None };
        let rates = model.rates.iter().map(|rate| (rate.formula.clone(), of_group(rate.group)));
        let masses = model
            .rates
            .iter()
            .filter(|rate| rate.column == Column::MASS)
            .map(|rate| (is_spent(), of_group(rate.group)));
        for (formula, bodies) in paths.chain(rates).chain(masses) {
            list.push(Watch::new(model, PLAIN, &formula, None, Selection::Listed(vec![bodies]), named_by([&formula])));
        }
        let of_joints = model
            .joints()
            .flat_map(|joint| joint.formulas().zip(joint.names[1].or(joint.names[0]).into_iter().cycle()));
        for (formula, body) in of_joints.chain(model.live_lengths.iter().map(|(length, body)| (length, *body))) {
            if formula.inputs().iter().any(|&input| varies(model, input)) && !formula.inputs().contains(&Input::Along) {
                list.push(Watch::new(
                    model,
                    Role::Switch,
                    formula,
                    None,
                    Selection::Listed(vec![body]),
                    named_by([formula]),
                ));
            }
        }
        list.retain(|watch| watch.sides.outputs() > 0);
        Self::of(list, None)
    }

    /// The conditions and cliffs that can be followed for one body alone. `spare` is as [`Watches::conditions`] had it.
    pub fn for_one_body(model: &Model, forces: &Forces, mut spare: Spare) -> Self {
        let mut list = Self::conditions(model, forces, &mut spare).list;
        list.extend(Self::kinks(model, forces).list);
        list.retain(|watch| watch.can_substep(model));
        Self::of(list, None)
    }

    /// Makes them watch one body only, and adds the indices of the bodies that they then name.
    pub fn focus(&mut self, state: &State, index: usize, named: &mut Vec<usize>) {
        for watch in &mut self.list {
            let bearers = || watch.names.iter().map(|&name| state.bearer(name));
            let is_on = state.bodies.is_among(index, &watch.on) && bearers().all(|bearer| bearer.is_some());
            named.extend(bearers().flatten().filter(|_| is_on));
            for indices in [&mut watch.all, &mut watch.indices] {
                indices.clear();
                indices.extend(is_on.then_some(index..index + 1));
            }
        }
        named.sort_unstable();
        named.dedup();
        named.retain(|&named| named != index);
        self.seen.clear();
        self.seen.extend(named.iter().chain([&index]).map(|&index| index..index + 1));
    }

    /// Adds the substepped bodies for which anything may turn within a step.
    pub fn screen(&mut self, model: &Model, chord: &Chord, found: &mut Vec<usize>) {
        let substepped = self.list.iter_mut().filter(|watch| !watch.substepped.is_empty());
        substepped.for_each(|watch| watch.screen(model, chord, found));
    }

    fn of(list: Vec<Watch>, breakable: Option<Sieve>) -> Self {
        let mut span = Span::default();
        list.iter().filter_map(|watch| watch.check.as_ref()).for_each(|check| span.provide_for(check));
        let (ladders, asleep) = Default::default();
        Self { list, ladders, asleep, known: 0, seen: Vec::new(), breakable, span, turned: Vec::new() }
    }

    /// Finds whom each watch is on. Call it whenever bodies may have come or gone.
    #[inline]
    pub fn follow(&mut self, model: &Model, state: &State, bulk: &Bulk) {
        if self.list.is_empty() || std::mem::replace(&mut self.known, bulk.version) == bulk.version {
            return;
        }
        self.seen.clear();
        for watch in &mut self.list {
            watch.all = state.indices_while_present(&watch.on, &watch.names);
            let is_adaptive = model.world.integrator == Integrator::Adaptive;
            let is_own = watch.sides.outputs() > 0 && !watch.sides.is_shared();
            let many = if is_own { bulk.substepped(&watch.all) } else { Vec::new() };
            (watch.indices, watch.substepped) = match watch.role {
                _ if watch.pairs.is_some()
                    && count(&watch.all) > if is_adaptive { MOST_PAIRED } else { FEW_PAIRED } =>
                {
                    Default::default()
                }
                _ if watch.can_substep(model) => (without(&watch.all, &many), many),
                Role::Rule(_) | Role::Rungs => (watch.all.clone(), Vec::new()),
                _ if watch.pairs.is_some() && !many.is_empty() => Default::default(),
                _ => (without(&watch.all, &many), Vec::new()),
            };
            if !watch.indices.is_empty() && watch.sides.outputs() > 0 {
                let shared = watch.sides.is_shared() && watch.truth.as_ref().is_none_or(|(truth, _)| truth.is_shared());
                self.seen.extend(watch.indices.iter().filter(|_| !shared).cloned());
                self.seen
                    .extend(watch.names.iter().filter_map(|&name| state.bearer(name)).map(|index| index..index + 1));
            }
        }
        self.seen = crate::state::joined(std::mem::take(&mut self.seen));
    }

    /// The bodies whose motion a search reads; none if it may read any.
    pub fn seen(&mut self, model: &Model, state: &State) -> Option<&BodyRanges> {
        let has_springs = self.fragile(model, state).next().is_some();
        (!has_springs).then_some(&self.seen)
    }

    /// The springs whose breaking ends a step.
    fn fragile<'a>(&'a mut self, model: &Model, state: &'a State) -> impl Iterator<Item = &'a Link> {
        let mut sieve = self.breakable.as_mut().filter(|_| !state.links.is_empty());
        if model.world.is_many(state.links.len()) {
            sieve.take_if(|sieve| model.world.is_many(sieve.sift(&state.links, can_break).take(MANY + 1).count()));
        }
        sieve.into_iter().flat_map(|sieve| sieve.sift(&state.links, can_break))
    }

    /// Whether a search at this precision could find anything.
    #[inline]
    pub fn is_keen(&mut self, model: &Model, state: &State, precision: Precision) -> bool {
        let keen = |watch: &Watch| watch.is_within(precision) && watch.sides.outputs() > 0 && !watch.indices.is_empty();
        self.list.iter().any(keen) || (precision > Precision::Nothing && self.fragile(model, state).next().is_some())
    }

    /// Whether some condition or cliff ends no step for some of its bodies.
    pub fn is_lax(&self) -> bool {
        let is_lax = |watch: &Watch| watch.truth.is_some() && watch.indices != watch.all;
        self.list.iter().any(|watch| is_lax(watch) || !watch.substepped.is_empty())
    }

    /// Whether any side depends on the time.
    pub fn reads_time(&self) -> bool {
        self.list.iter().any(|watch| reads_time(watch.sides.formula()))
    }

    /// Whether a value jumps at any side.
    pub fn jumps(&self) -> bool {
        self.list.iter().any(|watch| watch.jumps)
    }

    /// Whether any watch is on pairs.
    pub fn has_pairs(&self) -> bool {
        self.list.iter().any(|watch| watch.pairs.is_some())
    }

    fn within(&mut self, precision: Precision) -> impl Iterator<Item = &mut Watch> {
        self.list.iter_mut().filter(move |watch| watch.is_within(precision))
    }

    /// Makes ready for a search along the step that begins here.
    pub fn begin(&mut self, start: &Moment, precision: Precision) {
        self.within(precision).for_each(|watch| watch.begin(start));
    }

    /// Appends every side of every body. Returns how many of them matter only if a condition turns with them.
    pub fn sides(&mut self, at: &Moment, precision: Precision, out: &mut Vec<f64>) -> usize {
        let (start, mut conditional) = (out.len(), 0);
        for watch in self.within(precision) {
            watch.sample(at, out);
            if watch.truth.is_some() {
                conditional = out.len() - start;
            }
        }
        let excess = |link: &Link| spring::pull(at, link).map(|pull| pull.tension() - link.breaks_at);
        out.extend(self.fragile(at.model, at.state).filter_map(excess));
        conditional
    }

    /// In the same order but without the springs, the size whose round-off each side has.
    pub fn roundings(&mut self, at: &Moment, precision: Precision, speed: f64, out: &mut Vec<f64>) {
        self.within(precision).for_each(|watch| watch.roundings(at, speed, out));
    }

    /// Whether samples between two times of a step show every place where a side is zero.
    #[inline]
    pub fn is_resolved(&mut self, track: &mut dyn Track, between: [f64; 2], precision: Precision) -> bool {
        let Self { list, span, seen, .. } = self;
        let mut checked =
            list.iter_mut().filter(|watch| watch.check.is_some() && watch.is_within(precision)).peekable();
        if checked.peek().is_none() {
            return true;
        }
        span.sample(track, between, seen);
        let start = track.start();
        checked.all(|watch| watch.is_resolved(span, &start))
    }

    /// Whether any condition is not what it last was.
    pub fn has_turned(&mut self, at: &Moment, precision: Precision) -> bool {
        self.within(precision).any(|watch| watch.has_turned(at))
    }

    /// Brings each `where` up to date. Returns whether one turned.
    #[inline]
    pub fn update_regions(&mut self, model: &Model, state: &mut State) -> bool {
        let mut any = false;
        for watch in self.list.iter_mut().filter(|watch| watch.role == Role::Region) {
            watch.latch(model, state, &mut self.turned);
            any |= !self.turned.is_empty();
        }
        any
    }

    /// The same at a step's end, before its forces are found, for the bodies whose edges nothing has searched for at this
    /// precision. With none, the forces were not finite, and it is for the substepped bodies that had such a one too.
    #[inline]
    pub fn update_unsearched_regions(&mut self, model: &Model, state: &mut State, precision: Option<Precision>) {
        for watch in self.list.iter_mut().filter(|watch| watch.role == Role::Region) {
            let is_searched = precision.is_some_and(|precision| watch.is_within(precision));
            let searched = count(&watch.substepped) + if is_searched { count(&watch.indices) } else { 0 };
            if precision.is_some() && searched == count(&watch.all) {
                continue;
            }
            watch.find_turned(&Moment::of(model, state), &mut self.turned);
            self.turned.retain(|&(index, _)| match contains(&watch.substepped, index) {
                true => precision.is_none() && !state.bodies.vector(Column::ACCELERATION, index).is_finite(),
                false => !(is_searched && contains(&watch.indices, index)),
            });
            watch.flip(state, &self.turned);
        }
    }

    /// Brings each `when` up to date, and adds to the firings those that have turned true, or that hold for the instant
    /// of these contact events alone.
    #[inline]
    pub fn update_rules(
        &mut self,
        model: &Model,
        state: &mut State,
        contact_events: &[ContactEvent],
        firings: &mut Firings,
    ) {
        for watch in self.list.iter_mut().take_while(|watch| matches!(watch.role, Role::Rule(_))) {
            look_at_rule(watch, model, state, contact_events, &mut self.turned, firings);
        }
        if !self.ladders.is_empty() {
            self.climb_ladders(model, state, contact_events, firings);
        }
    }

    fn climb_ladders(
        &mut self,
        model: &Model,
        state: &mut State,
        contact_events: &[ContactEvent],
        firings: &mut Firings,
    ) {
        let mut woken = Vec::new();
        self.ladders.iter_mut().for_each(|ladder| ladder.climb(model, state, !contact_events.is_empty(), &mut woken));
        woken.sort_unstable();
        woken.dedup();
        for rule in woken {
            let watch = self.asleep.get_mut(&rule).expect("each rung has its rule");
            watch.all = state.indices_while_present(&watch.on, &watch.names);
            watch.indices.clone_from(&watch.all);
            look_at_rule(watch, model, state, contact_events, &mut self.turned, firings);
        }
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
        let broken: Vec<_> = self.breakable.as_mut()?.sift(&state.links, can_break).filter_map(strained).collect();
        broken.first()?;
        let holds = |link: &Link| broken.binary_search_by_key(&[link.set, link.index], |(name, _)| *name).is_err();
        Arc::make_mut(&mut state.links).retain(holds);
        Some(broken.iter().map(|(_, pull)| pull.energy).sum())
    }
}

/// Brings one `when` up to date, as [`Watches::update_rules`] says. `turned` is working memory.
#[inline]
fn look_at_rule(
    watch: &mut Watch,
    model: &Model,
    state: &mut State,
    contact_events: &[ContactEvent],
    turned: &mut Vec<(usize, bool)>,
    firings: &mut Firings,
) {
    let Role::Rule(rule) = watch.role else { return };
    watch.latch(model, state, turned);
    let risen = turned.iter().filter(|(_, holds)| *holds);
    firings.extend(risen.map(|&(index, _)| (rule, Some(state.bodies.roster.ids[index]))));
    if !watch.indices.is_empty() && !contact_events.is_empty() {
        let second = |met: &ContactEvent| if let ColliderId::Body(id) = met.with { Some(id) } else { None };
        let ids = contact_events.iter().flat_map(|met| [Some(met.body), second(met)]).flatten();
        let grazed = watch.grazed(&Moment::of(model, state), ids.filter_map(|id| state.bodies.index_of(id)));
        firings.extend(grazed.into_iter().map(|index| (rule, Some(state.bodies.roster.ids[index]))));
    }
}
