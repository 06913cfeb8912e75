//! What a rule does when it fires.

use std::ops::Range;

use glam::DVec3;

use super::{Agenda, Firing};
use crate::batch::{named_by, reads_own};
use crate::drive::vector;
use crate::error::RunError;
use crate::limits;
use crate::model::{Formula, Input, Members, Model, Party, Rule, Selection, Stream, Trigger, uniform};
use crate::solver::Meeting;
use crate::state::Effect::{Position, Radius, Spin, Velocity};
use crate::state::{self, Birth, BodyId, Column, Mobility, Moment, Nature, State};

/// Rules that are triggered, each with the body that triggered it, if one did.
pub type Firings = Vec<(usize, Option<BodyId>)>;

/// What is known of a scene's rules beforehand.
pub struct Rules {
    /// For each rule: the bodies that its formulas name, and whether they read the body that fires.
    reads: Vec<(Vec<Members>, bool)>,
}

/// One firing, worked out but not yet applied.
struct Effect {
    t: f64,
    row: Option<usize>,
    /// The outputs of each assignment in turn.
    values: Vec<f64>,
    impulse: DVec3,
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

    fn acts_on_body(&self) -> bool {
        !self.set.is_empty() || self.impulse.is_some() || self.remove
    }

    /// Whether a timer or a click fires it once in all, and not once for each body.
    pub(crate) fn fires_once(&self) -> bool {
        self.on.is_none() && (self.spawn.is_some() || !self.acts_on_body())
    }
}

/// Adds the `touches` rules that these meetings trigger.
pub fn touches(model: &Model, state: &State, meetings: &[Meeting], firings: &mut Firings) {
    if meetings.is_empty() || !model.has_touches_rules {
        return;
    }
    let both_ways = meetings.iter().flat_map(|&Meeting { body, with }| match with {
        Party::Body(other) => [Some((body, with)), Some((other, Party::Body(body)))],
        Party::Surface(_) => [Some((body, with)), None],
    });
    let mut met: Vec<_> =
        both_ways.flatten().filter_map(|(body, with)| Some((state.bodies.row(body)?, body, with))).collect();
    met.sort_unstable();
    met.dedup();
    let within = |rows: Range<usize>| {
        let [start, end] = [rows.start, rows.end].map(|edge| met.partition_point(|&(row, ..)| row < edge));
        &met[start..end]
    };
    for (place, rule) in model.rules.iter().enumerate() {
        let Trigger::Touches(target) = rule.trigger else { continue };
        let own = state.bodies.select(rule.on.as_ref().unwrap_or(&Selection::All)).into_iter().flat_map(within);
        let first = firings.len();
        firings.extend(
            own.filter(|&&(.., with)| state.bodies.is_target(with, target)).map(|&(_, body, _)| (place, Some(body))),
        );
        firings[first..].sort_unstable();
    }
}

impl Rules {
    pub fn new(model: &Model) -> Self {
        let reads = |rule: &Rule| (named_by(rule.formulas()), rule.formulas().any(reads_own));
        Self { reads: model.rules.iter().map(reads).collect() }
    }

    /// Fires one rule for the bodies that triggered it, each at its time, or for none if a timer or a click did. Every
    /// formula sees the state from before. Returns whether it fired at all.
    pub fn fire(
        &self,
        model: &Model,
        state: &mut State,
        agenda: &mut Agenda,
        place: usize,
        firers: &[(Option<BodyId>, f64)],
    ) -> Result<bool, RunError> {
        let (rule, (names, reads_body)) = (&model.rules[place], &self.reads[place]);
        if !names.iter().all(|&name| state.bearer(name).is_some()) {
            return Ok(false);
        }
        let most = if firers[0].0.is_none() && rule.fires_once() { 1 } else { usize::MAX };
        let rows: Vec<(Option<usize>, f64)> = match firers[0] {
            (Some(_), _) => firers.iter().filter_map(|&(id, t)| Some((Some(state.bodies.row(id?)?), t))).collect(),
            (None, t) if rule.fires_once() && !reads_body => vec![(None, t)],
            (None, t) => {
                let rows = state.bodies.select(rule.on.as_ref().unwrap_or(&Selection::All));
                rows.into_iter().flatten().map(|row| (Some(row), t)).collect()
            }
        };
        let at = Moment::of(model, state);
        let effects = rows.into_iter().filter_map(|(row, t)| {
            agenda.triggered[place] += 1;
            work_out(&Moment { t, ..at }, place, row, agenda.triggered[place] - 1)
        });
        let effects: Vec<Effect> = effects.take(most).collect();
        for &Effect { t, row, .. } in effects.iter().filter(|_| rule.named) {
            agenda.record(Firing { t, rule: place, body: row.map(|row| state.bodies.member(row)) });
        }
        if !effects.is_empty() && rule.acts() {
            let outcome = apply(model, state, agenda, rule, &effects);
            outcome.map_err(|problem| RunError::Rule { t: state.t, rule: rule.name.clone(), problem })?;
        }
        Ok(!effects.is_empty())
    }
}

/// What a rule would do for one body, unless its `where` stops it.
fn work_out(at: &Moment, place: usize, row: Option<usize>, count: u64) -> Option<Effect> {
    let rule = &at.model.rules[place];
    let read = |input| match input {
        Input::Draw(draw) => uniform(at.model.world.seed, Stream::Rule(place as u32), count, draw),
        _ => at.read(input, row.unwrap_or(0)),
    };
    if rule.guard.as_ref().is_some_and(|guard| guard.scalar(read) != 1.0) {
        return None;
    }
    let values = rule.set.iter().flat_map(|set| set.value.vector(read).into_iter().take(set.value.outputs())).collect();
    let impulse = rule.impulse.as_ref().map_or(DVec3::ZERO, |impulse| impulse.vector(read).into());
    Some(Effect { t: at.t, row, values, impulse })
}

fn apply(model: &Model, state: &mut State, agenda: &mut Agenda, rule: &Rule, effects: &[Effect]) -> Result<(), String> {
    let firers: Vec<_> = effects.iter().map(|effect| effect.row.map(|row| state.bodies.roster.ids[row])).collect();
    let born = rule.spawn.map(|group| spawn(model, state, agenda, group, effects.len())).transpose()?;
    let mut removed = Vec::new();
    for (place, (effect, firer)) in effects.iter().zip(firers).enumerate() {
        let (firer, born) = (firer.and_then(|id| state.bodies.row(id)), born.map(|first| first + place));
        if let Some(row) = born.or(firer) {
            let mut values = &effect.values[..];
            let sets = rule
                .set
                .iter()
                .map(|set| (&set.columns[..], values.split_off(..set.value.outputs()).unwrap_or_default()));
            assign(model, state, agenda, row, sets)?;
        }
        let is_once = rule.fires_once() && !matches!(rule.trigger, Trigger::When(_) | Trigger::Touches(_));
        if let Some(row) = firer.filter(|_| !is_once).or(born) {
            if !effect.impulse.is_finite() {
                return Err(format!("the impulse on `{}` is not a finite number", model.name_of(state, row)));
            }
            state.push(row, effect.impulse);
        }
        removed.extend(firer.filter(|_| rule.remove));
    }
    removed.sort_unstable();
    removed.dedup();
    state.remove_bodies(&removed);
    Ok(())
}

/// Adds members to a group, and returns the first one's row.
pub(super) fn spawn(
    model: &Model,
    state: &mut State,
    agenda: &mut Agenda,
    group: u32,
    count: usize,
) -> Result<usize, String> {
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
    let birth = |index| model.newborn(state, group, index).map(|(values, mobility)| Birth { values, mobility });
    let births = (first..first + count as u32).map(birth).collect::<Result<Vec<_>, _>>()?;
    Ok(state.add_bodies(group, &births))
}

/// Gives one body the values of a `set`, each key's beside its columns.
pub(super) fn assign<'a>(
    model: &Model,
    state: &mut State,
    agenda: &mut Agenda,
    row: usize,
    set: impl Iterator<Item = (&'a [Column], &'a [f64])>,
) -> Result<(), String> {
    for (columns, values) in set {
        if !values.iter().all(|value| value.is_finite()) {
            return Err(format!("a value that it sets on `{}` is not a finite number", model.name_of(state, row)));
        }
        agenda.placed += usize::from(matches!(state::Effect::of(columns[0]), Some(Position | Radius)));
        if columns == Column::ORIENTATION {
            state.bodies.set_turn(3, row, vector(values));
            continue;
        }
        for (&column, &value) in columns.iter().zip(values) {
            if value < 0.0 && [Column::MASS, Column::RADIUS].contains(&column) {
                let what = if column == Column::MASS { "mass" } else { "radius" };
                return Err(format!("it gives `{}` a negative {what}, {value}", model.name_of(state, row)));
            }
            let rate = state::Effect::of(column).filter(|effect| matches!(effect, Velocity | Spin));
            if rate.is_none_or(|rate| Nature::of(model, &state.bodies, row).immunity(rate).is_none()) {
                state.bodies.set(column, row, value);
            }
        }
    }
    Ok(())
}

impl State {
    /// Gives a body momentum, if it is free and has mass.
    pub fn push(&mut self, row: usize, impulse: DVec3) {
        let mass = self.bodies.column(Column::MASS)[row];
        if impulse != DVec3::ZERO && mass > 0.0 && self.bodies.roster.mobility[row] == Mobility::Free {
            let velocity = self.bodies.vector(Column::VELOCITY, row) + impulse / mass;
            self.bodies.set_vector(Column::VELOCITY, row, velocity);
        }
    }
}
