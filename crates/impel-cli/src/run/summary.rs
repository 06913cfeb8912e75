//! A finished run, in words or as JSON.

use std::fmt::Write;

use impel::{Energy, Event, Summary};
use serde_json::{Map, Value, json};

use super::verify::Agreement;
use crate::console;
use crate::words::{self, number};

/// Events listed in words. The JSON has the rest.
const EVENTS_SHOWN: usize = 10;

pub fn json(summary: &Summary, axes: usize, agreement: Option<Agreement>) -> Value {
    let event = |event: &Event| json!({ "t": event.t, "rule": event.rule, "body": event.body });
    let energy = |energy: &Energy| {
        let work: Map<_, _> = energy.work.iter().map(|(name, work)| (name.clone(), json!(work))).collect();
        json!({
            "start": energy.start,
            "kinetic": energy.kinetic,
            "potential": energy.potential,
            "work": work,
            "error": energy.error,
            "closes": energy.closes(),
        })
    };
    let counters = &summary.counters;
    let mut all = json!({
        "t": summary.t,
        "steps": summary.steps,
        "bodies": summary.bodies,
        "integrator": summary.integrator,
        "momentum": summary.momentum[..axes],
        "energy": summary.energy.as_ref().map(energy),
        "counters": {
            "exact": counters.exact,
            "wide": counters.wide,
            "asleep": counters.asleep,
            "ballistic": counters.ballistic,
            "islands": counters.islands,
            "contacts": counters.contacts,
            "sweeps": counters.sweeps,
            "unconverged": counters.unconverged,
            "wide_steps": counters.wide_steps,
            "wide_substeps": counters.wide_substeps,
            "retries": counters.retries,
        },
        "events": summary.events.iter().map(event).collect::<Value>(),
    });
    if let Some(agreement) = agreement {
        all["verify"] = json!({ "agrees_until": agreement.until });
    }
    all
}

pub fn sentences(summary: &Summary, axes: usize, stopped: bool, agreement: Option<Agreement>) -> String {
    let steps =
        words::count(summary.steps, &format!("{} step", summary.integrator), &format!("{} steps", summary.integrator));
    let bodies = words::count(summary.bodies as u64, "body", "bodies");
    let ending = if stopped { "A rule stopped the run at" } else { "Ran to" };
    let mut text = format!("{ending} t = {}: {bodies}, {steps}.\n", number(summary.t));
    let momentum: Vec<_> = summary.momentum[..axes].iter().map(|&component| number(component)).collect();
    _ = writeln!(text, "Momentum: [{}]", momentum.join(", "));
    if let Some(energy) = &summary.energy {
        text += &ledger(energy);
    }
    text += &events(&summary.events);
    if let Some(agreement) = agreement {
        _ = writeln!(text, "{agreement}");
    }
    text
}

/// Warns if a ledger does not close.
pub fn warn_of_open_ledger(energy: Option<&Energy>) {
    if let Some(energy) = energy.filter(|energy| !energy.closes()) {
        console::warning(format!(
            "the energy ledger does not close: the stepping has {} {}, where the motion's own energy is {}. Shorten \
             `step` or leave it out, or set `quality = \"exact\"`; `--verify` tells how far the run can be trusted",
            if energy.error > 0.0 { "added" } else { "lost" },
            words::rounded(energy.error.abs(), 2),
            words::rounded(energy.turnover, 2)
        ));
    }
}

/// The account, as a sum that reads downward.
fn ledger(energy: &Energy) -> String {
    let mut lines = vec![("at the start".to_string(), number(energy.start))];
    lines.extend(energy.work.iter().map(|(name, work)| (format!("+ work by {name}"), number(*work))));
    lines.push(("+ numerical error".into(), words::rounded(energy.error, 2)));
    let [total, kinetic, potential] = [energy.kinetic + energy.potential, energy.kinetic, energy.potential].map(number);
    lines.push(("= at the end".into(), format!("{total} (kinetic {kinetic}, potential {potential})")));
    let width = lines.iter().map(|(label, _)| label.chars().count()).max().unwrap_or_default();
    let line = |(label, value): &(String, String)| {
        format!("  {label:width$}  {}{value}\n", if value.starts_with('-') { "" } else { " " })
    };
    format!("Energy:\n{}", lines.iter().map(line).collect::<String>())
}

fn events(events: &[Event]) -> String {
    let mut text = if events.is_empty() { String::new() } else { "Events:\n".into() };
    for event in events.iter().take(EVENTS_SHOWN) {
        let body = event.body.as_ref().map(|body| format!(" ({body})")).unwrap_or_default();
        _ = writeln!(text, "  t = {}: {}{body}", number(event.t), event.rule);
    }
    if events.len() > EVENTS_SHOWN {
        text += "  and more, which --json lists\n";
    }
    text
}
