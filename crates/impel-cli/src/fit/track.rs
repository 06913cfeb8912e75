//! The measured body's motion in the scene, for any values of the params.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use impel::internal::glam::DVec3;
use impel::internal::{Column, Compiled, Control, Inspect, Members, Mobility, Moment};
use impel::{Scene, Simulation};

use super::heading::Kind;
use super::line::{Line, Motion};
use super::measurements::Measurements;
use super::problem::Unknown;
use crate::failure::{Failure, Result};
use crate::{console, load, playback};

/// A trial may take this many times the steps and rows of the first run, which is the guess's, plus `SPARE_STEPS`. A search
/// can stray to values so stiff that the run would never end. The spare steps are for a guess at which the body sleeps.
const MOST_SLOWER: u64 = 30;
const SPARE_STEPS: u64 = 100_000;

pub struct Track<'a> {
    scene: &'a Scene,
    params: Vec<usize>,
    body: Members,
    needs_acceleration: bool,
    has_run: AtomicBool,
    step_budget: OnceLock<u64>,
}

/// The one body that `--body` names, or else the only one that moves.
pub fn measured_body(scene: &Scene, name: Option<&str>) -> Result<Members> {
    let (model, bodies) = (scene.model(), scene.start_view());
    let rows: Vec<_> = match name {
        Some(name) => bodies.indices_of(load::find_bodies(model, name, "--body")?).take(2).collect(),
        None => (0..bodies.len()).filter(|&row| bodies.mobilities()[row] != Mobility::Fixed).take(2).collect(),
    };
    match rows[..] {
        [row] => Ok(bodies.member(row)),
        [row, _] => Err(Failure::BadInput(format!(
            "say which one body was measured, as in --body \"{}\"",
            model.name_of_members(bodies.member(row))
        ))),
        _ => Err(Failure::bad_input("--body must name a body that is there at the start")),
    }
}

/// One run of the body.
struct Trace {
    line: Line,
    motions: Vec<Motion>,
    /// When the run stopped or the body went, if it did. From then on the motions hold still.
    ended: Option<f64>,
}

impl<'a> Track<'a> {
    pub fn new(scene: &'a Scene, params: Vec<usize>, body: Members, data: &Measurements) -> Self {
        let needs_acceleration = data.channels.iter().any(|channel| channel.role.kind == Kind::Acceleration);
        Self { scene, params, body, needs_acceleration, has_run: AtomicBool::new(false), step_budget: OnceLock::new() }
    }

    /// Takes the channels that name no axis for x, if that is the way the body moves.
    pub fn settle_axis(&self, unknowns: &[Unknown], data: &mut Measurements) {
        let Some(lone) = data.channels.iter().find(|channel| channel.role.axis.is_none()) else { return };
        // The guess may hold the body still, as too much friction does. Then values on either side of it are tried.
        let guess: Vec<_> = unknowns.iter().map(|unknown| unknown.guess).collect();
        let changed = |(k, unknown): (usize, &Unknown), side: f64| {
            let mut values = guess.clone();
            values[k] = unknown.clamp(unknown.guess + side * unknown.scale(unknown.guess));
            values
        };
        let others = unknowns.iter().enumerate().flat_map(|each| [-0.9, 0.9].map(|side| changed(each, side)));
        let mut traces =
            [guess.clone()].into_iter().chain(others).filter_map(|values| self.trace(&values, &data.times).ok());
        if traces.find_map(|trace| trace.line.is_along_x(&trace.motions)).unwrap_or(true) {
            data.channels.iter_mut().for_each(|channel| _ = channel.role.axis.get_or_insert(0));
        } else {
            let (heading, flag) = (&lone.heading, ["y", "vy", "ay"][lone.role.kind as usize]);
            console::note(format_args!(
                "the body does not move along x, so `{heading}` is taken along its motion; if it is one component, say \
                 which, as in --map \"{flag}={heading}\""
            ));
        }
    }

    /// Fills a row of `out` for each of the data's, as far as `out` goes. Says when the motion ended, if it did.
    pub fn sample(&self, values: &[f64], data: &Measurements, out: &mut [f64]) -> Result<Option<f64>, String> {
        let trace = self.trace(values, &data.times[..out.len() / data.channels.len()])?;
        let line = trace.line.suited_to(data, &trace.motions);
        out.iter_mut().zip(readings(line, data, &trace.motions)).for_each(|(cell, reading)| *cell = reading);
        Ok(trace.ended)
    }

    /// The same rows at any times.
    pub fn curve(&self, values: &[f64], data: &Measurements, times: &[f64]) -> Result<Vec<f64>, String> {
        let measured = self.trace(values, &data.times)?;
        let line = measured.line.suited_to(data, &measured.motions);
        Ok(readings(line, data, &self.trace(values, times)?.motions).collect())
    }

    fn trace(&self, values: &[f64], times: &[f64]) -> Result<Trace, String> {
        let params: Vec<_> = self.params.iter().copied().zip(values.iter().copied()).collect();
        let (mut fresh, is_first) = (None, !self.has_run.swap(true, Ordering::Relaxed));
        let (simulation, _) = playback::restart(&mut fresh, self.scene, &params, None)?;
        let mut latest = self.read(simulation).unwrap_or_default();
        let (start, mut motions, mut ended) = (latest[0], Vec::with_capacity(times.len()), None);
        let budget = self.step_budget.get().copied().unwrap_or(u64::MAX);
        for &t in times {
            if ended.is_none() {
                while simulation.step_toward(t).map_err(playback::one_line)? {
                    if simulation.steps() > budget {
                        return Err("it takes far more steps than with the first guess".into());
                    }
                }
                let present = self.read(simulation);
                latest = present.unwrap_or(latest);
                ended = (present.is_none() || simulation.has_stopped()).then(|| simulation.time());
            }
            motions.push(latest);
        }
        if is_first {
            _ = self.step_budget.set(MOST_SLOWER * (simulation.steps() + times.len() as u64) + SPARE_STEPS);
        }
        Ok(Trace { line: Line::through(start, &motions), motions, ended })
    }

    /// None if the body is gone.
    fn read(&self, simulation: &mut Simulation) -> Option<Motion> {
        let (row, [position, velocity]) = simulation.peek(|moment: &Moment| {
            let row = moment.bearer(self.body)?;
            let vector = |columns: [Column; 3]| DVec3::from(columns.map(|column| moment.column(column)[row]));
            Some((row, [Column::POSITION, Column::VELOCITY].map(vector)))
        })?;
        let acceleration = if self.needs_acceleration { simulation.frame().accelerations()[row] } else { DVec3::ZERO };
        Some([position, velocity, acceleration])
    }
}

/// Each motion's channels in turn.
fn readings(line: Line, data: &Measurements, motions: &[Motion]) -> impl Iterator<Item = f64> {
    motions.iter().flat_map(move |motion| data.channels.iter().map(move |channel| line.read(channel.role, motion)))
}
