//! GLB: the run as an animation.

use std::iter::Peekable;

use impel::Frame;
use impel::internal::{Arrows, Collisions, Compiled};
use impel_gltf::Export;
use impel_render::{Foresight, Stage};

use super::{Job, OutputFile, Sink};
use crate::failure::{Failure, Result};
use crate::schedule::Times;

/// How much work may go into looking ahead to choose colours, in steps times bodies.
const FORESIGHT: f64 = 1e5;

struct Recording {
    export: Export,
    stage: Stage,
    times: Peekable<Times>,
    file: OutputFile,
}

pub fn open(file: OutputFile, job: &Job) -> Result<Box<dyn Sink>> {
    job.schedule.check_size()?;
    check_size(job)?;
    let stage =
        Stage::set(job.simulation, Foresight { until: job.schedule.end, effort: FORESIGHT, arrows: Arrows::default() });
    Ok(Box::new(Recording { export: Export::default(), stage, times: job.schedule.times().peekable(), file }))
}

/// Refuses before the run what the export is sure to refuse during it.
fn check_size(job: &Job) -> Result<()> {
    let (model, bodies) = (job.scene.model(), job.scene.start_view().len());
    let merges = model.groups.iter().any(|group| group.collisions == Collisions::Merge);
    let may_shrink = merges || model.rules.iter().any(|rule| rule.stop || rule.remove);
    let frames = if may_shrink { 1.0 } else { job.schedule.samples() };
    Export::check_size(bodies, (frames * bodies as f64) as usize).map_err(Failure::bad_input)
}

impl Sink for Recording {
    fn due(&mut self) -> Option<f64> {
        self.times.peek().copied()
    }

    fn sample(&mut self, frame: &Frame) -> Result<()> {
        self.times.next();
        let colors = || self.stage.colors(frame).iter().map(|color| [color.0[0], color.0[1], color.0[2]]).collect();
        self.export.record(frame, colors).map_err(Failure::failed)
    }

    fn finish(&mut self, last: &Frame) -> Result<()> {
        Ok(std::mem::take(&mut self.export).write(last, &mut self.file)?)
    }
}
