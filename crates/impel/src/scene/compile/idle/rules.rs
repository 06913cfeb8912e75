//! Rules that can never fire, and actions that their bodies cannot take.

use super::Census;
use crate::model::{Action, Members, Rule, Selection, Trigger};
use crate::scene::compile::field::Field;
use crate::state::{Column, Effect};

pub fn warn(census: &Census, root: Field) {
    let model = census.cx.model;
    let mut rules = model.rules.iter();
    for table in root.key("rule").items() {
        // A table has a rule for each thing that it touches, and a key that is absent counts as one.
        for (target, rule) in table.key("touches").one_or_more().zip(&mut rules) {
            check_trigger(census, table, target, rule);
            check_rule(census, table, rule);
        }
    }
    for (table, gesture) in root.key("input").items().zip(&model.gestures) {
        gesture.action.iter().for_each(|action| check_action(census, table, action));
        if let Some(Some(body)) = gesture.grab {
            census.check(table.key("grab"), &Selection::Listed(vec![body]), Effect::Velocity);
        }
        for ((field, _), (param, _)) in table.key("params").entries().zip(&gesture.params) {
            if model.params[*param].is_start_only {
                census.idle(field, "only start values read it, and they are worked out once");
            }
        }
    }
}

fn check_trigger(census: &Census, table: Field, named: Field, rule: &Rule) {
    let on = rule.on.clone().unwrap_or_default();
    match &rule.trigger {
        Trigger::When(condition) => census.check_touching(table.key("when"), condition, &on),
        Trigger::Touches(target) => {
            if let Some(why) = census.never_touches(&on, *target) {
                census.cx.report.warn(named.span(), format!("this never fires the rule, since {why}"));
            }
        }
        _ => {}
    }
    rule.guard.iter().for_each(|guard| census.check_touching(table.key("where"), guard, &on));
}

fn check_rule(census: &Census, table: Field, rule: &Rule) {
    let firers = rule.on.clone().unwrap_or_default();
    let born = rule.spawn.map(|group| Selection::Listed(vec![Members { group, index: None }]));
    let has_firer = rule.on.is_some() || matches!(rule.trigger, Trigger::When(_) | Trigger::Touches(_));
    let columns = rule.set.iter().map(|set| set.columns[0]);
    check_set(census, table, columns, born.as_ref().unwrap_or(&firers), rule.remove && born.is_none());
    check_impulse(census, table, born.as_ref().filter(|_| !has_firer).unwrap_or(&firers), rule.remove);
}

fn check_action(census: &Census, table: Field, action: &Action) {
    let bodies = Selection::Listed(vec![action.bodies]);
    check_set(census, table, action.set.iter().map(|change| change.columns[0]), &bodies, action.remove);
    check_impulse(census, table, &bodies, action.remove);
}

const REMOVED: &str = "`remove` takes the body out at the same moment";

fn check_set(census: &Census, table: Field, columns: impl Iterator<Item = Column>, on: &Selection, removes: bool) {
    if removes && table.has("set") {
        return census.idle(table.key("set"), REMOVED);
    }
    for ((field, _), column) in table.key("set").entries().zip(columns) {
        Effect::of(column).into_iter().for_each(|effect| census.check(field, on, effect));
    }
}

fn check_impulse(census: &Census, table: Field, on: &Selection, removes: bool) {
    match (table.has("impulse"), removes) {
        (true, true) => census.idle(table.key("impulse"), REMOVED),
        (true, false) => census.check(table.key("impulse"), on, Effect::Momentum),
        (false, _) => {}
    }
}
