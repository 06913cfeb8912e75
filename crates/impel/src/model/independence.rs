//! Which spawned bodies move without regard to any other body, and unseen by all others.

use std::collections::BTreeSet;

use super::{Collisions, Column, ForceKind, Formula, Input, Mobility, Model, Rule, Selection, Trigger, reads_own};

/// The groups whose new members are independent: they may feel fields, surfaces and rules of their own, and no more.
#[derive(Clone, Debug, Default)]
pub(crate) struct Independence {
    groups: BTreeSet<u32>,
}

impl Independence {
    /// `is_point` says whether every new member of a group is a point.
    pub fn of(model: &Model, is_point: impl Fn(u32) -> bool) -> Self {
        let groups = || (0..).zip(&model.groups);
        let sets_radius = model.rules.iter().flat_map(|rule| &rule.set).any(|set| set.columns == [Column::RADIUS]);
        let has_size = |group| sets_radius || !is_point(group);
        let any_solid = groups().any(|(place, group)| group.collisions != Collisions::None && has_size(place));
        let candidates = groups().filter(|(_, group)| {
            let is_free = group.mobility == Mobility::Free && group.fixed.is_none();
            group.spawned && is_free && (group.collisions == Collisions::None || !any_solid)
        });
        let mut found = Self { groups: candidates.map(|(place, _)| place).collect() };
        if !found.groups.is_empty() {
            found.strike_watched(model);
            found.strike_watchers(model);
        }
        found
    }

    /// Strikes out the groups that a formula names or counts.
    fn strike_watched(&mut self, model: &Model) {
        let births = model.stages.iter().filter(|stage| model.groups[stage.group as usize].spawned);
        for stage in births.clone().filter(|stage| stage.formula.inputs().contains(&Input::GroupSize)) {
            self.groups.remove(&stage.group);
        }
        let formulas = births.map(|stage| &stage.formula).chain(model.groups.iter().flat_map(|group| &group.fixed));
        for input in formulas.chain(model.moving_formulas()).flat_map(Formula::inputs) {
            if let Input::Named { group, .. } | Input::SizeOf(group) = input {
                self.groups.remove(group);
            }
        }
    }

    /// Strikes out the groups that feel other bodies, or give birth.
    fn strike_watchers(&mut self, model: &Model) {
        let looks_out = |formula: &Formula| {
            formula
                .inputs()
                .iter()
                .any(|input| matches!(input, Input::Named { .. } | Input::SizeOf(_) | Input::GroupSize))
        };
        for force in &model.forces {
            if let ForceKind::Gravitation(law) = &force.kind {
                self.strike(&law.sources);
            }
            let is_mutual = matches!(force.kind, ForceKind::Gravitation(_) | ForceKind::Pair(_));
            if is_mutual || force.formulas().into_iter().chain(&force.region).any(looks_out) {
                self.strike(&force.on);
            }
        }
        for rate in model.rates.iter().filter(|rate| looks_out(&rate.formula)) {
            self.groups.remove(&rate.group);
        }
        for rule in &model.rules {
            let condition = match &rule.trigger {
                Trigger::When(condition) => Some(condition),
                Trigger::Touches(_) => None,
                _ => continue,
            };
            if rule.spawn.is_some() || rule.formulas().chain(condition).any(looks_out) {
                self.strike(rule.on.as_ref().unwrap_or(&Selection::All));
            }
        }
    }

    fn strike(&mut self, selection: &Selection) {
        match selection {
            Selection::All => self.groups.clear(),
            Selection::Listed(listed) => listed.iter().for_each(|members| _ = self.groups.remove(&members.group)),
        }
    }

    /// Whether a timed rule looks at independent bodies, or acts on them.
    pub fn concerns(&self, rule: &Rule) -> bool {
        match &rule.on {
            Some(Selection::Listed(listed)) => listed.iter().any(|members| self.groups.contains(&members.group)),
            _ => !rule.fires_once() || rule.formulas().any(reads_own),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub fn includes(&self, group: u32) -> bool {
        self.groups.contains(&group)
    }
}
