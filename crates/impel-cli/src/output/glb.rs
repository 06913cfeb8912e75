//! GLB: the run as an animation.

use std::iter::Peekable;

use impel::Frame;
use impel::internal::Arrows;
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
    let stage =
        Stage::set(job.simulation, Foresight { until: job.schedule.end, effort: FORESIGHT, arrows: Arrows::default() });
    Ok(Box::new(Recording { export: Export::default(), stage, times: job.schedule.times().peekable(), file }))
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
