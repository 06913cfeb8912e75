//! The measured body's motion in the scene, for any values of the params.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use impel::Scene;
use impel::internal::{Column, Compiled, Control, Members, Mobility, Moment};

use super::measurements::Measurements;
use crate::failure::{Failure, Result};
use crate::{load, playback};

/// A trial may take this many times the steps and rows of the first run, which is the guess's, plus `SPARE_STEPS`. A search
/// can stray to values so stiff that the run would never end.
const MOST_SLOWER: u64 = 30;
const SPARE_STEPS: u64 = 5000;

pub struct Track<'a> {
    scene: &'a Scene,
    params: Vec<usize>,
    body: Members,
    columns: Vec<Column>,
    has_run: AtomicBool,
    step_budget: OnceLock<u64>,
}

/// The one body that `--body` names, or else the only one that moves.
pub fn measured_body(scene: &Scene, name: Option<&str>) -> Result<Members> {
    let (model, bodies) = (scene.model(), scene.start().bodies);
    let rows: Vec<_> = match name {
        Some(name) => bodies.rows_of(load::find_bodies(model, name, "--body")?).take(2).collect(),
        None => (0..bodies.len()).filter(|&row| bodies.roster.mobility[row] != Mobility::Fixed).take(2).collect(),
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

impl<'a> Track<'a> {
    pub fn new(scene: &'a Scene, params: Vec<usize>, body: Members, data: &Measurements) -> Self {
        let columns = data.channels.iter().map(|channel| channel.column).collect();
        Self { scene, params, body, columns, has_run: AtomicBool::new(false), step_budget: OnceLock::new() }
    }

    /// Fills a row of `out` for each time, as far as `out` goes. Once the run has stopped or the body has gone, the
    /// rows hold still, and the result says since when.
    pub fn sample(&self, values: &[f64], times: &[f64], out: &mut [f64]) -> Result<Option<f64>, String> {
        let params: Vec<_> = self.params.iter().copied().zip(values.iter().copied()).collect();
        let (mut fresh, is_first) = (None, !self.has_run.swap(true, Ordering::Relaxed));
        let (simulation, _) = playback::restart(&mut fresh, self.scene, &params, None)?;
        let (mut latest, mut ended) = (vec![0.0; self.columns.len()], None);
        let budget = self.step_budget.get().copied().unwrap_or(u64::MAX);
        for (&t, row) in times.iter().zip(out.chunks_mut(self.columns.len())) {
            if ended.is_none() {
                while simulation.step_toward(t).map_err(playback::one_line)? {
                    if simulation.steps() > budget {
                        return Err("it takes far more steps than with the first guess".into());
                    }
                }
                let is_there = simulation.peek(|moment| self.read(moment, &mut latest));
                ended = (!is_there || simulation.has_stopped()).then(|| simulation.time());
            }
            row.copy_from_slice(&latest);
        }
        if is_first {
            _ = self.step_budget.set(MOST_SLOWER * (simulation.steps() + times.len() as u64) + SPARE_STEPS);
        }
        Ok(ended)
    }

    /// False if the body is gone.
    fn read(&self, moment: &Moment, values: &mut [f64]) -> bool {
        let Some(row) = moment.state.bearer(self.body) else { return false };
        values.iter_mut().zip(&self.columns).for_each(|(value, &column)| *value = moment.column(column)[row]);
        true
    }
}
