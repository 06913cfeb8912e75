//! What a rule does when it fires.

use std::ops::Range;

use glam::DVec3;

use super::{Agenda, Firing};
use crate::batch::{named_by, reads_own};
use crate::drive::vector;
use crate::error::RunError;
use crate::limits;
use crate::model::{ColliderId, Formula, Input, Members, Model, Rule, Selection, Stream, Trigger, uniform};
use crate::solver::ContactEvent;
use crate::state::Effect::{Position, Radius, Spin, Velocity};
use crate::state::{self, Birth, BodyId, Column, Mobility, Moment, Nature, State};

/// Rules that are triggered, each with the body that triggered it, if one did.
pub type Firings = Vec<(usize, Option<BodyId>)>;

/// What is known of a scene's rules beforehand.
pub struct Rules {
    /// For each rule: the bodies that its formulas name, and whether they read the body that fires.
    reads: Vec<(Vec<Members>, bool)>,
    touch_alone: bool,
}

/// One firing, worked out but not yet applied.
pub(super) struct Effect {
    index: Option<usize>,
    /// The outputs of each assignment in turn.
    values: Vec<f64>,
    impulse: DVec3,
}

impl Effect {
    /// Gives a body the values of a rule's `set`.
    pub fn set(
        &self,
        model: &Model,
        state: &mut State,
        agenda: &mut Agenda,
        rule: &Rule,
        index: usize,
    ) -> Result<(), String> {
        let mut values = &self.values[..];
        let sets =
            rule.set.iter().map(|set| (&set.columns[..], values.split_off(..set.value.outputs()).unwrap_or_default()));
        assign(model, state, agenda, index, sets)
    }

    /// Gives it the impulse.
    pub fn push(&self, model: &Model, state: &mut State, index: usize) -> Result<(), String> {
        if !self.impulse.is_finite() {
            return Err(format!("the impulse on `{}` is not a finite number", model.name_of(state, index)));
        }
        state.push(index, self.impulse);
        Ok(())
    }
}

impl Rule {
    /// Its formulas, but for a `when`.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.guard.iter().chain(&self.impulse).chain(self.set.iter().map(|assignment| &assignment.value))
    }

    /// Whether firing it changes the state.
    pub(crate) fn acts(&self) -> bool {
        self.spawn.is_some() || self.acts_on_body()
    }

    /// Whether it can put a body that is there already on another path.
    pub(crate) fn redirects(&self) -> bool {
        (!self.set.is_empty() || self.impulse.is_some()) && (self.spawn.is_none() || self.on.is_some())
    }

    /// Whether it counts bodies and changes their number, so that each firing has to hear of those before it.
    pub(crate) fn needs_order(&self) -> bool {
        let condition = if let Trigger::When(condition) = &self.trigger { Some(condition) } else { None };
        let mut inputs = self.formulas().chain(condition).flat_map(Formula::inputs);
        (self.remove || self.spawn.is_some())
            && inputs.any(|input| matches!(input, Input::SizeOf(_) | Input::GroupSize))
    }

    /// Whether it gives birth to one body at even times, and does nothing else.
    pub(crate) fn is_emitter(&self) -> bool {
        let only_spawns = self.spawn.is_some() && self.on.is_none() && !self.remove && !self.stop;
        matches!(self.trigger, Trigger::Every(_)) && only_spawns && !self.formulas().any(reads_own)
    }

    fn acts_on_body(&self) -> bool {
        !self.set.is_empty() || self.impulse.is_some() || self.remove
    }

    /// Whether a timer or a click fires it once in all, and not once for each body.
    pub(crate) fn fires_once(&self) -> bool {
        self.on.is_none() && (self.spawn.is_some() || !self.acts_on_body())
    }
}

/// Adds the `touches` rules that these contact events trigger.
pub fn touches(model: &Model, state: &State, contact_events: &[ContactEvent], firings: &mut Firings) {
    if !contact_events.is_empty() {
        let first = firings.len();
        let take = |rule, index: usize, _| firings.push((rule, Some(state.bodies.roster.ids[index])));
        touched(model, state, contact_events.iter().map(|&event| (event, 0.0)), take);
        firings[first..].sort_unstable();
    }
}

/// Hands `take` each `touches` rule that some contact events trigger, with the body and the event's time.
pub(super) fn touched(
    model: &Model,
    state: &State,
    contact_events: impl Iterator<Item = (ContactEvent, f64)>,
    mut take: impl FnMut(usize, usize, f64),
) {
    if !model.has_touches_rules {
        return;
    }
    let both_ways = contact_events.flat_map(|(ContactEvent { body, with }, time)| match with {
        ColliderId::Body(other) => [Some((body, with, time)), Some((other, ColliderId::Body(body), time))],
        ColliderId::Surface(_) => [Some((body, with, time)), None],
    });
    let in_row = |(body, with, time): (_, _, f64)| Some((state.bodies.index_of(body)?, with, time.to_bits()));
    let mut met: Vec<_> = both_ways.flatten().filter_map(in_row).collect();
    met.sort_unstable();
    met.dedup();
    let within = |indices: Range<usize>| {
        let [start, end] = [indices.start, indices.end].map(|edge| met.partition_point(|&(index, ..)| index < edge));
        &met[start..end]
    };
    for (place, rule) in model.rules.iter().enumerate().filter(|_| !met.is_empty()) {
        let Trigger::Touches(target) = rule.trigger else { continue };
        let own = state.bodies.select(rule.on.as_ref().unwrap_or(&Selection::All)).into_iter().flat_map(within);
        own.filter(|&&(_, with, _)| state.bodies.is_target(with, target))
            .for_each(|&(index, _, time)| take(place, index, f64::from_bits(time)));
    }
}

impl Rules {
    pub fn new(model: &Model) -> Self {
        let reads = |rule: &Rule| (named_by(rule.formulas()), rule.formulas().any(reads_own));
        let mut touching = model.rules.iter().filter(|rule| matches!(rule.trigger, Trigger::Touches(_)));
        let touch_alone = model.has_touches_rules && !touching.any(Rule::needs_order);
        Self { reads: model.rules.iter().map(reads).collect(), touch_alone }
    }

    /// Whether there are `touches` rules, and they can fire for one body without regard to the others.
    pub fn touch_alone(&self) -> bool {
        self.touch_alone
    }

    /// The bodies that a rule's formulas name.
    pub(super) fn names(&self, place: usize) -> &[Members] {
        &self.reads[place].0
    }

    /// What a rule does for one body that has triggered it, or for none, if it fires.
    pub(super) fn work_out(
        &self,
        model: &Model,
        state: &State,
        agenda: &mut Agenda,
        place: usize,
        index: Option<usize>,
    ) -> Option<Effect> {
        self.names(place).iter().try_for_each(|&name| state.bearer(name).map(drop))?;
        agenda.triggered[place] += 1;
        work_out(&Moment::of(model, state), place, index, agenda.triggered[place] - 1)
    }

    /// Fires one rule for the bodies that triggered it, or for none if a timer or a click did. Every
    /// formula sees the state from before. Returns whether it fired at all.
    pub fn fire(
        &self,
        model: &Model,
        state: &mut State,
        agenda: &mut Agenda,
        place: usize,
        firers: &[Option<BodyId>],
    ) -> Result<bool, RunError> {
        let (rule, (names, reads_body)) = (&model.rules[place], &self.reads[place]);
        if !names.iter().all(|&name| state.bearer(name).is_some()) {
            return Ok(false);
        }
        let most = if firers[0].is_none() && rule.fires_once() { 1 } else { usize::MAX };
        let indices: Vec<Option<usize>> = match firers[0] {
            Some(_) => firers.iter().filter_map(|&id| state.bodies.index_of(id?)).map(Some).collect(),
            None if rule.fires_once() && !reads_body => vec![None],
            None => state
                .bodies
                .select(rule.on.as_ref().unwrap_or(&Selection::All))
                .into_iter()
                .flatten()
                .map(Some)
                .collect(),
        };
        let at = Moment::of(model, state);
        let effects = indices.into_iter().filter_map(|index| {
            agenda.triggered[place] += 1;
            work_out(&at, place, index, agenda.triggered[place] - 1)
        });
        let effects: Vec<Effect> = effects.take(most).collect();
        for &Effect { index, .. } in effects.iter().filter(|_| rule.named) {
            agenda.record(Firing { t: state.t, rule: place, body: index.map(|index| state.bodies.member(index)) });
        }
        if !effects.is_empty() && rule.acts() {
            let outcome = apply(model, state, agenda, rule, &effects);
            outcome.map_err(|problem| RunError::Rule { t: state.t, rule: rule.name.clone(), problem })?;
        }
        Ok(!effects.is_empty())
    }
}

/// What a rule would do for one body, unless its `where` stops it.
fn work_out(at: &Moment, place: usize, index: Option<usize>, count: u64) -> Option<Effect> {
    let rule = &at.model.rules[place];
    let read = |input| match input {
        Input::Draw(draw) => uniform(at.model.world.seed, Stream::Rule(place as u32), count, draw),
        _ => at.read(input, index.unwrap_or(0)),
    };
    if rule.guard.as_ref().is_some_and(|guard| guard.scalar(read) != 1.0) {
        return None;
    }
    let values = rule.set.iter().flat_map(|set| set.value.vector(read).into_iter().take(set.value.outputs())).collect();
    let impulse = rule.impulse.as_ref().map_or(DVec3::ZERO, |impulse| impulse.vector(read).into());
    Some(Effect { index, values, impulse })
}

fn apply(model: &Model, state: &mut State, agenda: &mut Agenda, rule: &Rule, effects: &[Effect]) -> Result<(), String> {
    let firers: Vec<_> =
        effects.iter().map(|effect| effect.index.map(|index| state.bodies.roster.ids[index])).collect();
    let born = rule.spawn.map(|group| spawn(model, state, agenda, group, effects.len())).transpose()?;
    let mut removed = Vec::new();
    for (place, (effect, firer)) in effects.iter().zip(firers).enumerate() {
        let (firer, born) = (firer.and_then(|id| state.bodies.index_of(id)), born.map(|first| first + place));
        if let Some(index) = born.or(firer) {
            effect.set(model, state, agenda, rule, index)?;
        }
        let is_once = rule.fires_once() && !matches!(rule.trigger, Trigger::When(_) | Trigger::Touches(_));
        if let Some(index) = firer.filter(|_| !is_once).or(born) {
            effect.push(model, state, index)?;
        }
        removed.extend(firer.filter(|_| rule.remove));
    }
    removed.sort_unstable();
    removed.dedup();
    state.remove_bodies(&removed);
    Ok(())
}

/// Adds members to a group, and returns the first one's index.
pub(super) fn spawn(
    model: &Model,
    state: &mut State,
    agenda: &mut Agenda,
    group: u32,
    count: usize,
) -> Result<usize, String> {
    let first = admit(model, state, agenda, group, count)?;
    let birth = |index| model.newborn(state, group, index).map(|(values, mobility)| Birth { values, mobility });
    let births = (first..first + count as u32).map(birth).collect::<Result<Vec<_>, _>>()?;
    Ok(state.add_bodies(group, &births))
}

/// Counts new members of a group if there is room for them, and returns the first one's `i`.
pub(super) fn admit(
    model: &Model,
    state: &State,
    agenda: &mut Agenda,
    group: u32,
    count: usize,
) -> Result<u32, String> {
    let first = agenda.next_index[group as usize];
    /// Each time that the bodies pass a multiple of this, the memory for the next half as many again is asked for.
    const LOT: usize = 1 << 14;
    let alive = state.bodies.len() + agenda.away;
    if alive + count > limits::BODIES {
        return Err(format!("it would pass the limit of {} bodies; remove some as they leave", limits::BODIES));
    }
    if (alive + count) / LOT > alive / LOT {
        let room = limits::check_memory((count + alive / 2).saturating_mul(model.groups[group as usize].bytes));
        room.map_err(|why| format!("going on from {alive} bodies {why}; remove some as they leave"))?;
    }
    if state.bodies.roster.next_id as usize + count >= u32::MAX as usize {
        return Err(format!("it would pass the limit of {} births in one run", u32::MAX));
    }
    agenda.next_index[group as usize] += count as u32;
    agenda.placed += count;
    Ok(first)
}

/// Gives one body the values of a `set`, each key's beside its columns.
pub(super) fn assign<'a>(
    model: &Model,
    state: &mut State,
    agenda: &mut Agenda,
    index: usize,
    set: impl Iterator<Item = (&'a [Column], &'a [f64])>,
) -> Result<(), String> {
    for (columns, values) in set {
        if !values.iter().all(|value| value.is_finite()) {
            return Err(format!("a value that it sets on `{}` is not a finite number", model.name_of(state, index)));
        }
        agenda.placed += usize::from(matches!(state::Effect::of(columns[0]), Some(Position | Radius)));
        if columns == Column::ORIENTATION {
            state.bodies.set_turn(3, index, vector(values));
            continue;
        }
        for (&column, &value) in columns.iter().zip(values) {
            if value < 0.0 && [Column::MASS, Column::RADIUS].contains(&column) {
                let what = if column == Column::MASS { "mass" } else { "radius" };
                return Err(format!("it gives `{}` a negative {what}, {value}", model.name_of(state, index)));
            }
            let rate = state::Effect::of(column).filter(|effect| matches!(effect, Velocity | Spin));
            if rate.is_none_or(|rate| Nature::of(model, &state.bodies, index).immunity(rate).is_none()) {
                state.bodies.set(column, index, value);
            }
        }
    }
    Ok(())
}

impl State {
    /// Gives a body momentum, if it is free and has mass.
    pub fn push(&mut self, index: usize, impulse: DVec3) {
        let mass = self.bodies.column(Column::MASS)[index];
        if impulse != DVec3::ZERO && mass > 0.0 && self.bodies.roster.mobility[index] == Mobility::Free {
            let velocity = self.bodies.vector(Column::VELOCITY, index) + impulse / mass;
            self.bodies.set_vector(Column::VELOCITY, index, velocity);
        }
    }
}
