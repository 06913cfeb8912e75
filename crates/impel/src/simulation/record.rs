//! Gestures as `[[input]]` tables, whose numbers read back to the same bits.

use glam::DVec3;

use crate::model::{Gesture, Model};

pub fn table(model: &Model, gesture: &Gesture) -> String {
    let vector = |vector: DVec3| format!("{:?}", &vector.to_array()[..model.world.dimensions]);
    let name = |members| toml_edit::Value::from(model.name_of_members(members)).to_string();
    let params = gesture.params.iter().map(|(param, value)| (&model.params[*param].name, value));
    let action = gesture.action.as_ref();
    let keys = [
        ("t", Some(format!("{:?}", gesture.t))),
        ("mouse", gesture.mouse.map(vector)),
        ("mouse_down", gesture.mouse_down.map(|down| down.to_string())),
        ("grab", gesture.grab.map(|body| body.map_or("false".into(), name))),
        ("grab_lag", gesture.grab_lag.map(|lag| format!("{lag:?}"))),
        ("params", values(params)),
        (
            if action.is_some_and(|action| action.spawn) { "spawn" } else { "on" },
            action.map(|action| name(action.bodies)),
        ),
        ("set", action.and_then(|action| values(action.set.iter().map(|change| (&change.name, &change.values))))),
        ("impulse", action.and_then(|action| action.impulse).map(vector)),
        ("remove", action.filter(|action| action.remove).map(|_| "true".into())),
    ];
    let lines: String = keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect();
    format!("\n[[input]]\n{lines}")
}

/// An inline table of numbers and vectors, if there are any.
fn values<'a>(entries: impl Iterator<Item = (&'a String, &'a Vec<f64>)>) -> Option<String> {
    let entry = |(name, value): (&String, &Vec<f64>)| match (toml_edit::Key::new(name), &value[..]) {
        (key, [number]) => format!("{key} = {number:?}"),
        (key, _) => format!("{key} = {value:?}"),
    };
    let entries: Vec<_> = entries.map(entry).collect();
    (!entries.is_empty()).then(|| format!("{{ {} }}", entries.join(", ")))
}
