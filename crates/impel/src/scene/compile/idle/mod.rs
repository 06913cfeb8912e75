//! Warnings about keys that are valid by themselves, but can have no effect in this scene.

mod forces;
mod params;
mod parts;
mod rules;

use super::Context;
use super::field::Field;
use crate::collide;
use crate::model::{Collisions, Formula, Input, Members, Selection, Target};
use crate::state::{Column, Effect, Mobility, Nature, State, common_reason};

pub fn warn(cx: Context, root: Field, start: &State) {
    let census = Census::take(cx, start);
    parts::warn(&census, root);
    forces::warn(&census, root);
    rules::warn(&census, root);
    params::warn(cx);
}

/// Every kind of body that a scene has, or may come to have.
struct Census<'a> {
    cx: Context<'a>,
    start: &'a State,
    /// Whether any mass, and whether any radius, can change during the run.
    changes: [bool; 2],
    /// By group, each kind once.
    groups: Vec<Vec<Nature>>,
    /// Each kind in the scene, with the first two groups that have it.
    all: Vec<(Nature, Vec<u32>)>,
}

impl<'a> Census<'a> {
    fn take(cx: Context<'a>, start: &'a State) -> Self {
        let model = cx.model;
        let of_rules = model.rules.iter().flat_map(|rule| &rule.set).flat_map(|set| &set.columns);
        let actions = model.gestures.iter().flat_map(|gesture| &gesture.action);
        let set = of_rules.chain(actions.flat_map(|action| &action.set).flat_map(|change| &change.columns));
        let merges = model.groups.iter().any(|group| group.collisions == Collisions::Merge);
        let changes = [Column::MASS, Column::RADIUS]
            .map(|column| set.clone().chain(&model.rate_columns).any(|&changed| changed == column));
        let changes = [changes[0] || merges, changes[1]];
        let mut census = Self { cx, start, changes, groups: Vec::new(), all: Vec::new() };
        for (group, indices) in (0..).zip(&start.bodies.roster.ranges) {
            let born = model.groups[group as usize].spawned.then(|| census.widened(model.template_nature(group)));
            let mut natures = Vec::new();
            for nature in indices.clone().map(|index| census.of_body(index)).chain(born) {
                if !natures.contains(&nature) {
                    natures.push(nature);
                }
            }
            for &nature in &natures {
                match census.all.iter_mut().find(|(known, _)| *known == nature) {
                    Some((_, groups)) => groups.extend(Some(group).filter(|_| groups.len() < 2)),
                    None => census.all.push((nature, vec![group])),
                }
            }
            census.groups.push(natures);
        }
        census
    }

    /// With all that it may gain during the run.
    fn widened(&self, nature: Nature) -> Nature {
        Nature {
            is_tracer: nature.is_tracer && !self.changes[0],
            is_point: nature.is_point && !self.changes[1],
            ..nature
        }
    }

    fn of_body(&self, index: usize) -> Nature {
        self.widened(Nature::of(self.cx.model, &self.start.bodies, index))
    }

    fn natures(&self, members: Members) -> Vec<Nature> {
        match self.start.bodies.indices_of(members).next().filter(|_| members.index.is_some()) {
            Some(index) => vec![self.of_body(index)],
            None => self.groups[members.group as usize].clone(),
        }
    }

    /// The bodies of a selection. For all, that is enough groups to stand for every kind.
    fn members(&self, selection: &Selection) -> Vec<Members> {
        match selection {
            Selection::Listed(listed) => listed.clone(),
            Selection::All => {
                self.all.iter().flat_map(|(_, groups)| groups).map(|&group| Members { group, index: None }).collect()
            }
        }
    }

    /// The one body that a name means, if it can never mean more.
    fn only(&self, members: Members) -> Option<(u32, u32)> {
        let is_closed = members.index.is_some() || !self.cx.model.groups[members.group as usize].spawned;
        self.cx.model.one(members).ok().filter(|_| is_closed)
    }

    fn name(&self, members: Members) -> String {
        self.cx.model.name_of_members(members)
    }

    /// Why something fails for a selection: for any one name in a list, or else for all bodies.
    fn failure(&self, selection: &Selection, reason: impl Fn(Members) -> Option<String>) -> Option<String> {
        let mut reasons = self.members(selection).into_iter().map(reason);
        if *selection == Selection::All { common_reason(reasons) } else { reasons.find_map(|reason| reason) }
    }

    /// Why an effect is lost on some bodies, if it is.
    fn immunity(&self, selection: &Selection, effect: Effect) -> Option<String> {
        self.failure(selection, |members| {
            let why = common_reason(self.natures(members).into_iter().map(|nature| nature.immunity(effect)))?;
            Some(format!("`{}` {why}", self.name(members)))
        })
    }

    /// Warns of a key whose effect is lost on the bodies that it is about.
    fn check(&self, field: Field, selection: &Selection, effect: Effect) {
        if let Some(why) = self.immunity(selection, effect) {
            self.idle(field, &why);
        }
    }

    /// Why some bodies can never touch a target, if they cannot.
    fn separation(&self, members: Members, target: Target) -> Option<String> {
        let (name, natures) = (self.name(members), self.natures(members));
        if self.cx.model.ignores(Target::Bodies(members), target) {
            return Some(format!("`ignores` lets `{name}` pass through"));
        }
        let Target::Bodies(others) = target else {
            let is_held = !natures.is_empty() && natures.iter().all(|nature| nature.mobility != Mobility::Free);
            return is_held.then(|| format!("`{name}` is `fixed` or driven, and so passes through surfaces"));
        };
        if self.only(members).is_some_and(|body| Some(body) == self.only(others)) {
            return Some(format!("`{name}` is one body, and cannot touch itself"));
        }
        let theirs = self.natures(others);
        let pairs = natures.iter().flat_map(|own| theirs.iter().map(|&other| collide::why_they_pass(*own, other)));
        common_reason(pairs).map(|why| format!("`{name}` passes through `{}`: {why}", self.name(others)))
    }

    /// The same for a selection, which need not all touch it.
    fn never_touches(&self, selection: &Selection, target: Target) -> Option<String> {
        let mut members = self.members(selection);
        // The target's own reason is the least telling.
        members.sort_by_key(|&members| Target::Bodies(members) == target);
        common_reason(members.into_iter().map(|members| self.separation(members, target)))
    }

    /// Warns of a `touching(…)` in a formula that can never hold.
    fn check_touching(&self, field: Field, formula: &Formula, selection: &Selection) {
        for &input in formula.inputs() {
            if let Input::Touching(target) = input
                && let Some(why) = self.never_touches(selection, target)
            {
                self.cx.report.warn(field.span(), format!("`touching` never holds here, since {why}"));
            }
        }
    }

    fn idle(&self, field: Field, why: &str) {
        self.cx.report.warn(field.span(), format!("`{}` has no effect, since {why}", field.name));
    }
}
