//! Runs a simulation to its end, and shows each sink the moments that it asks for.

use impel::internal::{Compiled, Control, Options};
use impel::{Frame, Scene, Simulation};

use crate::console::Progress;
use crate::failure::{Failure, Result};
use crate::output::Sink;

/// How often the progress bar hears from a run that has few samples.
const GLANCES: f64 = 1000.0;

/// Advances to `end`, or until a rule stops the run, and finishes the sinks.
pub fn play(simulation: &mut Simulation, end: f64, sinks: &mut [&mut dyn Sink], progress: &Progress) -> Result<()> {
    let longest_leg = if progress.is_watched() && (end / GLANCES).is_normal() { end / GLANCES } else { f64::INFINITY };
    let mut last_seen = vec![f64::NEG_INFINITY; sinks.len()];
    loop {
        let goal =
            sinks.iter_mut().filter_map(|sink| sink.due()).fold(end.min(simulation.time() + longest_leg), f64::min);
        advance(simulation, goal, sinks)?;
        let (now, stopped) = (simulation.time(), simulation.has_stopped());
        let mut frame = None;
        for (sink, last_seen) in sinks.iter_mut().zip(&mut last_seen) {
            if sink.due().is_some_and(|due| due <= goal || stopped) && (!stopped || *last_seen < now) {
                sink.sample(frame.get_or_insert_with(|| simulation.frame()))?;
                *last_seen = now;
            }
        }
        if stopped || goal >= end {
            return sinks.iter_mut().try_for_each(|sink| sink.finish(frame.get_or_insert_with(|| simulation.frame())));
        }
        progress.set(now / end);
    }
}

fn advance(simulation: &mut Simulation, goal: f64, sinks: &mut [&mut dyn Sink]) -> Result<()> {
    let outcome = if sinks.iter().any(|sink| sink.wants_events()) {
        simulation.advance_watching(goal, &mut |frame: &Frame| sinks.iter_mut().for_each(|sink| sink.event(frame)))
    } else {
        simulation.advance_to(goal)
    };
    outcome.map_err(Failure::failed)
}

/// Starts a scene over with other params, on `reused` if that holds a simulation. Also gives the scene's duration,
/// which may follow the params. Errors are one line.
pub fn restart<'a>(
    reused: &'a mut Option<Simulation>,
    scene: &Scene,
    params: &[(usize, f64)],
    seed: Option<u64>,
) -> Result<(&'a mut Simulation, f64), String> {
    let scene = scene.vary(params, seed).map_err(|error| one_line(error.problems()[0].message()))?;
    let simulation = match reused {
        Some(simulation) => simulation.restart(&scene).map(|()| simulation),
        None => Simulation::with_options(&scene, Options { ledger: false, finer: false }).map(|new| reused.insert(new)),
    };
    Ok((simulation.map_err(one_line)?, scene.duration()))
}

pub fn one_line(message: impl ToString) -> String {
    message.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}
