//! A scene's timeline, with the trails and plots that follow it.

use impel::internal::{Compiled, Control, Gesture, Inspect, Model, Trail};
use impel::{Energy, Frame, RunError, Scene, Timeline};
use impel_render::{Stage, Trails};
use web_time::Instant;

use super::trace::Trace;
use crate::task::Deadline;
use crate::text::Recording;

/// Bytes of checkpoints: two thirds of the 128 MiB that a run may keep. The rest is for inputs, trails and the allocator.
const BUDGET: usize = 85 << 20;
/// Seconds that may go into replaying the past, for a plot or for trails that come late.
const CATCHING_UP: f64 = 0.3;
/// The most frames between two checks of the ledger.
const AUDIT_FRAMES: u32 = 30;

/// Why a run goes no further.
#[derive(Clone, Debug)]
pub enum Halt {
    Stopped,
    Failed(RunError),
}

pub struct Player {
    pub scene: Scene,
    pub stage: Stage,
    pub(super) timeline: Timeline,
    pub(super) trails: Option<Trails>,
    pub(super) traces: Vec<Trace>,
    /// The latest time that this version of events has come to.
    pub reached: f64,
    /// The trails and traces have seen everything until then.
    watched: f64,
    pub halt: Option<Halt>,
    /// Seconds of work, and the simulated time that they made.
    spent: [f64; 2],
    /// The ledger's error, if it did not close when it was last checked.
    pub imbalance: Option<f64>,
    /// The time of that check, and the frames since.
    audited: Option<f64>,
    unaudited: u32,
}

impl Player {
    /// `set` makes the stage, from the simulation at its start.
    pub fn new(scene: Scene, set: impl FnOnce(&impel::Simulation) -> Stage) -> Result<Self, RunError> {
        let mut timeline = Timeline::new(&scene, BUDGET)?;
        let stage = set(timeline.simulation());
        Ok(Self::over(scene, stage, timeline))
    }

    fn over(scene: Scene, stage: Stage, timeline: Timeline) -> Self {
        let (trails, traces) = (None, Vec::new());
        Self {
            scene,
            stage,
            timeline,
            trails,
            traces,
            reached: 0.0,
            watched: 0.0,
            halt: None,
            spent: [0.0; 2],
            imbalance: None,
            audited: None,
            unaudited: 0,
        }
    }

    /// A player at the same moment of the same events, with no plots.
    pub fn fork(&self) -> Self {
        let fresh = Self::over(self.scene.clone(), self.stage.clone(), self.timeline.clone());
        Self { trails: self.trails.clone(), halt: self.halt.clone(), ..fresh }
    }

    pub fn time(&self) -> f64 {
        self.timeline.time()
    }

    pub fn frame(&mut self) -> Frame {
        self.timeline.frame()
    }

    /// Whether a scene draws any trail of its own accord.
    pub fn has_trails(model: &Model) -> bool {
        model.groups.iter().any(|group| group.trail != Trail::None)
    }

    /// The time of the last input, if there is one.
    pub fn last_input(&mut self) -> Option<f64> {
        self.timeline.simulation().gestures().last().map(|gesture| gesture.t)
    }

    pub fn is_replaying(&mut self) -> bool {
        self.last_input().is_some_and(|last| last > self.time())
    }

    /// What has been done, against the inputs that a scene has.
    pub fn recording(&mut self, written: &Scene) -> Recording {
        let (last, simulation) = (self.last_input().unwrap_or(0.0), self.timeline.simulation());
        let written = simulation.gestures().iter().zip(&written.model().gestures).take_while(|(a, b)| a == b).count();
        Recording { inputs: simulation.recorded_inputs(), written, last }
    }

    /// The ledger, if it is `wanted` or its check is due. A crowd's potential energy costs about as much as a step, so
    /// while it plays that check is made only now and then.
    pub fn audit(&mut self, wanted: bool, is_playing: bool) -> Option<Energy> {
        self.unaudited += 1;
        let is_due = wanted || !is_playing || self.halt.is_some() || self.unaudited >= AUDIT_FRAMES;
        let is_new = self.audited != Some(self.time());
        let energy = (wanted || is_due && is_new).then(|| self.timeline.simulation().energy())??;
        (self.unaudited, self.audited) = (0, Some(self.time()));
        self.imbalance = (!energy.closes()).then_some(energy.error);
        Some(energy)
    }

    /// Goes as near to a time as it can without working anything out anew.
    pub fn jump_toward(&mut self, t: f64) {
        let outcome = self.timeline.seek(t.clamp(0.0, self.watched));
        self.note(outcome);
    }

    /// Runs on toward a time, and says whether it has come as far as it can. It takes at least one step.
    pub fn run(&mut self, goal: f64, deadline: Deadline) -> bool {
        let (clock, from) = (Instant::now(), self.time());
        // Within the thread pool, a large scene's many short parallel loops start sooner.
        let outcome = match self.scene.model().is_crowded() {
            true => rayon::scope(|_| self.step_and_watch(goal, deadline)),
            false => self.step_and_watch(goal, deadline),
        };
        self.spent = [self.spent[0] + clock.elapsed().as_secs_f64(), self.spent[1] + (self.time() - from).max(0.0)];
        self.note(outcome);
        self.halt.is_some() || self.time() >= goal
    }

    fn step_and_watch(&mut self, goal: f64, deadline: Deadline) -> Result<(), RunError> {
        loop {
            let (now, due) = (self.time(), self.dues().fold(f64::INFINITY, f64::min));
            let simulation = self.timeline.simulation();
            while simulation.step_toward(due.min(goal).max(now))? {
                if deadline.has_passed() {
                    return Ok(());
                }
            }
            let has_stopped = simulation.has_stopped();
            if due <= self.time() {
                self.sample();
            }
            if has_stopped || self.time() >= goal || (self.time() > now && deadline.has_passed()) {
                return Ok(());
            }
        }
    }

    fn dues(&self) -> impl Iterator<Item = f64> {
        self.trails.iter().filter_map(Trails::due).chain(self.traces.iter().filter_map(Trace::due))
    }

    fn sample(&mut self) {
        let frame = self.timeline.frame();
        let is_due = |due: Option<f64>| due.is_some_and(|due| due <= frame.time());
        if let Some(trails) = self.trails.as_mut().filter(|trails| is_due(trails.due())) {
            trails.record(&self.stage, &frame);
        }
        for trace in self.traces.iter_mut().filter(|trace| is_due(trace.due())) {
            trace.record(&frame, self.timeline.simulation());
        }
    }

    fn note(&mut self, outcome: Result<(), RunError>) {
        let has_stopped = self.timeline.simulation().has_stopped();
        self.halt = outcome.err().map(Halt::Failed).or(has_stopped.then_some(Halt::Stopped));
        (self.reached, self.watched) = (self.reached.max(self.time()), self.watched.max(self.time()));
    }

    /// Does something at the present moment. Whatever had happened after it is forgotten.
    pub fn act(&mut self, mut gesture: Gesture) -> Result<(), RunError> {
        if self.halt.is_some() {
            return Ok(());
        }
        if self.is_replaying() {
            // The recorded hand lets go.
            let frame = self.frame();
            gesture.grab = gesture.grab.or(frame.view().grabbed().map(|_| None));
            gesture.mouse_down = gesture.mouse_down.or(frame.view().is_mouse_down().then_some(false));
        }
        let (now, simulation) = (self.timeline.time(), self.timeline.simulation());
        simulation.forget_later_gestures();
        let outcome = simulation.apply(gesture);
        if now < self.reached {
            self.trails.iter_mut().for_each(|trails| trails.forget_after(now));
            self.traces.iter_mut().for_each(|trace| trace.forget_after(now));
            (self.reached, self.watched) = (now, now);
        }
        match outcome {
            Err(refusal @ RunError::Request { .. }) => return Err(refusal),
            _ => self.note(outcome),
        }
        Ok(())
    }

    /// Follows these formulas, and the bodies' trails if asked. What is new is filled in for the recent past.
    pub fn watch(&mut self, formulas: &[String], trails: bool) {
        let (model, mut is_new) = (self.scene.model(), trails && self.trails.is_none());
        let fresh = || Trails::new(model, self.scene.duration().max(model.view.speed), !Self::has_trails(model));
        self.trails = trails.then(|| self.trails.take().unwrap_or_else(fresh));
        let mut old = std::mem::take(&mut self.traces);
        for formula in formulas {
            let kept = old.iter().position(|trace| trace.formula == *formula).map(|place| old.swap_remove(place));
            is_new |= kept.is_none();
            self.traces.push(kept.unwrap_or_else(|| Trace::new(&self.scene, formula)));
        }
        if is_new {
            let (now, halt, [seconds, made]) = (self.time(), self.halt.take(), self.spent);
            let affordable = (CATCHING_UP * made / seconds).min(2.0 * self.scene.duration());
            self.jump_toward(now - affordable);
            self.run(now, Deadline::never());
            (self.watched, self.halt) = (now, halt);
        }
    }
}
