//! Changes the islands' modes, between two steps.

use std::sync::Arc;

use super::reach::{self, Reach};
use super::{Influences, Mode, assign, changes, choice, rest, sleep};
use crate::model::Model;
use crate::solver::wide::{self, Wide};
use crate::solver::{ContactEvent, Solver};
use crate::state::{BodyId, State};

/// The steps from one review to the next. With any wide body, wide steps count.
const PERIOD: u32 = 16;
/// While the impact budget is spent, the islands choose this often.
const BUSY_PERIOD: u32 = 2;
/// A wide island becomes exact after it has been small and apart in this many reviews in a row.
const CALM: u8 = 8;
/// As shares of its size: how near a body must be to another to share its island, and to wake it. The second is more than
/// the exact kernel looks ahead when it undoes overlap.
const NEAR: f64 = 1.0;
const WAKING: f64 = 0.3;
/// The next wide step may be this many times as long as the last that was called for.
const GROWTH: f64 = 1.25;
/// A horizon starts at no more than this many times the shortest, and shrinks by `HORIZON_CUT` until nothing is met.
const LONGEST_HORIZON: f64 = 4096.0;
const HORIZON_CUT: f64 = 4.0;

impl Solver {
    /// Wakes the islands that have been disturbed, and lets the others choose their modes if it is time to. Call it before
    /// [`Solver::resolve`], with the accelerations fresh. Returns whether any body woke or fell asleep: the forces are
    /// then to be worked out afresh, and it is to be called again.
    pub fn review_islands(&mut self, model: &Model, state: &mut State, influences: &Arc<Influences>) -> bool {
        if !Arc::ptr_eq(&state.solver.islands.influences, influences) {
            state.solver.islands.influences = Arc::clone(influences);
        }
        let is_disturbed = state.solver.islands.is_disturbed();
        let is_restructured = changes::follow(model, state, &influences.unsteady);
        let is_between_steps = state.solver.wide.is_between_steps();
        let (islands, is_busy) = (&mut state.solver.islands, state.solver.budget.is_busy());
        let is_new_step = is_between_steps && islands.note_step(state.t);
        islands.has_newcomers |= is_restructured;
        let is_due = is_new_step && islands.steps >= PERIOD;
        let must_choose =
            is_due || islands.has_newcomers || (is_new_step && is_busy && islands.steps.is_multiple_of(BUSY_PERIOD));
        if is_due {
            islands.steps = 0;
            self.demote(model, state);
            if self.put_to_sleep(model, state) {
                return true;
            }
        }
        let wide = Arc::clone(state.solver.modes().bodies(Mode::Wide));
        if !(state.solver.islands.sleepers.is_empty() || Self::is_resolved(model, state)) {
            self.wake_the_touched(model, state);
        }
        if must_choose && is_between_steps {
            self.promote(model, state);
        }
        let has_grown = !Arc::ptr_eq(&wide, state.solver.modes().bodies(Mode::Wide)) || state.solver.islands.has_woken;
        if has_grown || is_new_step || is_disturbed {
            Self::measure_scale(model, state);
            self.gather(model, state, has_grown || is_between_steps);
        }
        std::mem::take(&mut state.solver.islands.has_woken)
    }

    /// Finds the islands of the exact or of the wide bodies.
    pub(in crate::solver) fn divide(&mut self, model: &Model, state: &State, mode: Mode) {
        if mode == Mode::Exact {
            self.pairs.find(model, state, |_, size| NEAR * size);
            let pairs = self.pairs.list.iter().map(|candidate| (candidate.body, candidate.second_body()));
            return self.partition.build(state, mode, pairs);
        }
        let pairs = state.solver.wide.contacts().into_iter().flat_map(|contacts| {
            let index = |body: u32| state.bodies.index_of(BodyId(contacts.roster().ids[body as usize]));
            contacts.pairs().filter_map(move |(body, other)| Some((index(body)?, other.body().and_then(index))))
        });
        self.partition.build(state, mode, pairs);
    }

    fn promote(&mut self, model: &Model, state: &mut State) {
        let (exact, islands) = (state.solver.modes().bodies(Mode::Exact).len(), &mut state.solver.islands);
        islands.has_newcomers = false;
        let has_kin = !(islands.modes.bodies(Mode::Wide).is_empty() && islands.sleepers.is_empty());
        let may_promote = exact > choice::FEW || (exact > 0 && (has_kin || model.world.is_many(exact)));
        if !(may_promote && choice::allows_wide(model)) {
            return;
        }
        self.divide(model, state, Mode::Exact);
        let islands = choice::promoted(model, state, &self.partition, &self.pairs.list);
        let bodies = islands.into_iter().flat_map(|k| self.partition.bodies(k));
        change_kernel(state, &bodies.copied().collect::<Vec<_>>(), Mode::Wide);
    }

    fn demote(&mut self, model: &Model, state: &mut State) {
        let before = std::mem::take(&mut state.solver.islands.calm);
        if !(has_wide_pairs(state) && choice::may_demote(model, state)) {
            return;
        }
        self.divide(model, state, Mode::Wide);
        let (mut calm, mut demoted) = (Vec::new(), Vec::new());
        for island in choice::demotable(model, state, &self.partition) {
            let (bodies, ids) = (self.partition.bodies(island), &state.bodies.roster.ids);
            let reviews =
                |&body: &usize| before.binary_search_by_key(&ids[body], |&(id, _)| id).map_or(0, |k| before[k].1);
            match bodies.iter().map(reviews).min().unwrap_or(0) + 1 {
                CALM.. => demoted.extend(bodies),
                reviews => calm.extend(bodies.iter().map(|&body| (ids[body], reviews))),
            }
        }
        calm.sort_unstable();
        state.solver.islands.calm = calm;
        change_kernel(state, &demoted, Mode::Exact);
    }

    /// Returns whether any island fell asleep.
    fn put_to_sleep(&mut self, model: &Model, state: &mut State) -> bool {
        if !model.world.sleep {
            return false;
        }
        let watches =
            rest::watch(model, state, &state.solver.islands.influences.unsteady, &state.solver.islands.watches);
        let mut asleep = Vec::new();
        for mode in [Mode::Exact, Mode::Wide] {
            let is_known = if mode == Mode::Wide { has_wide_pairs(state) } else { !state.solver.jammed };
            if !(is_known && rest::any_at_rest(state, &watches, mode)) {
                continue;
            }
            self.divide(model, state, mode);
            for (k, island) in self.partition.islands.iter().enumerate() {
                // Stiff dampers are rows of their own, which would go on acting.
                let may_sleep = !island.is_driven && (island.links == 0 || state.damping.is_none());
                if may_sleep && rest::is_at_rest(&watches, mode, self.partition.bodies(k)) {
                    asleep.push((self.partition.bodies(k).to_vec(), island.links > 0));
                }
            }
        }
        if !(watches.is_empty() && state.solver.islands.watches.is_empty()) {
            state.solver.islands.watches = Arc::new(watches);
        }
        if !asleep.is_empty() {
            sleep::fall_asleep(model, state, &asleep);
        }
        !asleep.is_empty()
    }

    /// Wakes the islands that an exact or a driven body is about to touch, and then those that they are.
    fn wake_the_touched(&mut self, model: &Model, state: &mut State) {
        while !state.solver.islands.sleepers.is_empty() {
            self.pairs.has_met_sleeper = false;
            self.pairs.find(model, state, |_, size| WAKING * size);
            let ids = self
                .pairs
                .list
                .iter()
                .flat_map(|candidate| [Some(candidate.key.body), candidate.key.with.body()])
                .flatten();
            if !self.pairs.has_met_sleeper || sleep::wake(state, ids).is_empty() {
                return;
            }
        }
    }

    /// Makes wide whatever the wide bodies may meet in their next step. Within a wide step, it takes only what cannot wait.
    fn gather(&mut self, model: &Model, state: &mut State, is_between_steps: bool) {
        let mut fresh = state.solver.modes().bodies(Mode::Wide).clone();
        let has_others =
            !(state.solver.modes().bodies(Mode::Exact).is_empty() && state.solver.islands.sleepers.is_empty());
        if fresh.is_empty() || !has_others || !state.solver.modes().bodies_meet {
            state.solver.islands.horizon = None;
            return;
        }
        if state.solver.wide.longest_step().is_none_or(|step| step == 0.0) {
            Wide::review(model, state);
        }
        let step = state.solver.wide.longest_step().unwrap_or(f64::INFINITY);
        let longest = step * if model.world.step.is_some() { wide::STRETCH } else { GROWTH };
        let shortest = reach::shortest_horizon(state);
        let mut horizon = longest.min(LONGEST_HORIZON * shortest);
        if !is_between_steps {
            let reach = Reach::new(model, state, state.solver.islands.horizon.unwrap_or(horizon));
            if !reach.pairs(&fresh).any(|pair| reach.is_urgent(pair)) {
                return;
            }
        }
        loop {
            let met: Vec<_> = Reach::new(model, state, horizon).pairs(&fresh).map(|[_, other]| other).collect();
            if !met.is_empty() && horizon > shortest {
                horizon = shortest.max(horizon / HORIZON_CUT);
                continue;
            }
            fresh = self.make_wide(model, state, &met).into_iter().map(|body| body as u32).collect();
            if fresh.is_empty() {
                state.solver.islands.horizon = Some(horizon);
                return;
            }
        }
    }

    /// Makes wide the islands of some exact or sleeping bodies, and returns their bodies.
    fn make_wide(&mut self, model: &Model, state: &mut State, bodies: &[usize]) -> Vec<usize> {
        let roster = Arc::clone(&state.bodies.roster);
        let woken = sleep::wake(state, bodies.iter().map(|&body| roster.ids[body]));
        let exact = bodies.iter().filter(|&&body| state.solver.modes().of(body) == Some(Mode::Exact));
        let (exact, mut joined): (Vec<_>, _) = (exact.collect(), Vec::new());
        if !exact.is_empty() {
            self.divide(model, state, Mode::Exact);
            let mut islands: Vec<_> = exact.into_iter().map(|&body| self.partition.island_of(body)).collect();
            islands.sort_unstable();
            islands.dedup();
            joined.extend(islands.into_iter().flat_map(|k| self.partition.bodies(k)));
            change_kernel(state, &joined, Mode::Wide);
        }
        joined.extend(woken.into_iter().filter(|&(_, mode)| mode == Mode::Wide).map(|(body, _)| body));
        joined
    }
}

/// Whether the wide kernel has taken a step since it was last empty.
fn has_wide_pairs(state: &State) -> bool {
    !state.solver.modes().bodies(Mode::Wide).is_empty() && state.solver.wide.contacts().is_some()
}

/// Hands bodies to the other kernel. To it their contacts are new, so they are noted as having begun already.
fn change_kernel(state: &mut State, bodies: &[usize], mode: Mode) {
    if bodies.is_empty() {
        return;
    }
    let (memory, ids) = (&state.solver, &state.bodies.roster.ids);
    let mut carried: Vec<ContactEvent> = match mode {
        Mode::Wide => memory.resting_pairs().collect(),
        _ => bodies
            .iter()
            .flat_map(|&body| memory.touching(ids[body]).map(move |with| ContactEvent::of(ids[body], with)))
            .collect(),
    };
    assign(state, bodies.iter().map(|&body| (body, mode)));
    let has_changed = |id| state.bodies.index_of(id).is_some_and(|body| state.solver.modes().of(body) == Some(mode));
    carried.retain(|pair| has_changed(pair.body) || pair.with.body().is_some_and(has_changed));
    state.solver.islands.carry(carried);
}
