//! PNG, GIF and MP4.

use std::io;
use std::iter::Peekable;

use impel::Frame;
use impel::internal::{Compiled, limits};
use impel_render::{Film, Foresight, Gif, Image, Mp4, Reel, Shoot, Stage, Trails};

use super::{Job, OutputFile, Sink};
use crate::failure::{Failure, Result};
use crate::schedule::{Schedule, Times};
use crate::{console, flags, words};

/// How much work may go into looking ahead to frame the motion, in steps times bodies.
const FORESIGHT: f64 = 1e7;
/// A GIF's default size, as a share of the others'. Its files are large.
const GIF_SHARE: f64 = 2.0 / 3.0;
/// The most frames a second in an MP4. No screen shows more.
const FASTEST_MP4: f64 = 240.0;
/// The most pixels in a frame of H.264: 139,264 macroblocks, at its highest level.
const LARGEST_MP4: u32 = 139_264 * 256;

/// Reads `--size`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×', ',']).ok_or("give a width and a height, as in 1280x720")?;
    let side = |text: &str| match u32::try_from(flags::whole(text.trim())?) {
        Ok(side @ 1..=limits::PICTURE_SIDE) => Ok(side),
        _ => Err(format!("each side goes from 1 up to the limit of {} pixels", limits::PICTURE_SIDE)),
    };
    Ok([side(width)?, side(height)?])
}

/// The size that the flag or the scene states, if either does.
fn stated_size(job: &Job) -> Option<[u32; 2]> {
    job.options.size.or(job.scene.model().view.size)
}

/// `share` scales the default size.
fn shoot(job: &Job, share: f64) -> Shoot {
    let model = job.scene.model();
    let foresight = Foresight { until: job.schedule.end, effort: FORESIGHT, arrows: model.view.arrows };
    let stage = job.stage.get_or_init(|| Stage::set(job.simulation, foresight));
    let size = stated_size(job).unwrap_or(stage.size().map(|side| (f64::from(side) * share).round() as u32));
    Shoot::new(stage.clone(), Trails::new(model, stage.duration(), false), size)
}

pub fn png(file: OutputFile, job: &Job) -> Result<Box<dyn Sink>> {
    Ok(Box::new(Still { shoot: shoot(job, 1.0), file }))
}

pub fn gif(file: OutputFile, job: &Job) -> Result<Box<dyn Sink>> {
    let schedule = film_schedule(job, Gif::<OutputFile>::FASTEST)?;
    Filming::start(shoot(job, GIF_SHARE), &schedule, move |first| Ok(Box::new(Gif::new(file, first)?)))
}

pub fn mp4(file: OutputFile, job: &Job) -> Result<Box<dyn Sink>> {
    let schedule = film_schedule(job, FASTEST_MP4)?;
    if let Some([width, height]) =
        stated_size(job).filter(|size| size.map(|side| side.next_multiple_of(16)).iter().product::<u32>() > LARGEST_MP4)
    {
        return Err(Failure::BadInput(format!(
            "{width}x{height} is over H.264's limit of 8192x4352 pixels; give a smaller --size"
        )));
    }
    let (rate, frames) = (schedule.speed / schedule.interval, schedule.times().count());
    let open = move |first: &Image| Mp4::new(file, [first.width, first.height], rate, frames);
    Filming::start(shoot(job, 1.0), &schedule, move |first| Ok(Box::new(open(first)?)))
}

/// The run's samples, but at most `fastest` a second.
fn film_schedule(job: &Job, fastest: f64) -> Result<Schedule> {
    let Schedule { end, speed, interval, .. } = *job.schedule;
    let advice = || format!("under [view], speed = {} would make it ten seconds", words::rounded(end / 10.0, 2));
    if end / speed > limits::FILM_SECONDS {
        let seconds = words::rounded(end / speed, 3);
        return Err(Failure::BadInput(format!(
            "the film would play for {seconds} s, over the limit of {} s; {}",
            limits::FILM_SECONDS,
            advice()
        )));
    }
    if end > 0.0 && end / speed < 1.0 / fastest {
        console::warning(format_args!("the whole run passes within one frame of the film; {}", advice()));
    }
    Ok(Schedule { interval: interval.max(speed / fastest), ..job.schedule.clone() })
}

/// A picture of the last moment.
struct Still {
    shoot: Shoot,
    file: OutputFile,
}

impl Sink for Still {
    fn due(&mut self) -> Option<f64> {
        self.shoot.due()
    }

    fn sample(&mut self, frame: &Frame) -> Result<()> {
        self.shoot.watch(frame);
        Ok(())
    }

    fn finish(&mut self, last: &Frame) -> Result<()> {
        let mut image = Image::default();
        self.shoot.paint(last, &mut image);
        Ok(image.write_png(&mut self.file)?)
    }
}

struct Filming {
    shoot: Shoot,
    reel: Reel,
    times: Peekable<Times>,
    schedule: Schedule,
    /// The times of the first frame and of the latest.
    filmed: Option<(f64, f64)>,
}

impl Filming {
    fn start(
        shoot: Shoot,
        schedule: &Schedule,
        open: impl FnOnce(&Image) -> io::Result<Box<dyn Film>> + Send + 'static,
    ) -> Result<Box<dyn Sink>> {
        let (reel, times) = (Reel::start(open)?, schedule.times().peekable());
        Ok(Box::new(Self { shoot, reel, times, schedule: schedule.clone(), filmed: None }))
    }

    /// Adds a frame that lasts until the next, or else as long as the one before it.
    fn film(&mut self, frame: &Frame, next: Option<f64>) -> Result<()> {
        let t = frame.time();
        let (first, latest) = self.filmed.unwrap_or((t, t));
        let until = next.unwrap_or(t + (t - latest).max(self.schedule.interval));
        let mut image = self.reel.blank();
        self.shoot.paint(frame, &mut image);
        self.filmed = Some((first, t));
        Ok(self.reel.add(image, (until - first) / self.schedule.speed)?)
    }
}

impl Sink for Filming {
    fn due(&mut self) -> Option<f64> {
        self.times.peek().copied().into_iter().chain(self.shoot.due()).reduce(f64::min)
    }

    fn sample(&mut self, frame: &Frame) -> Result<()> {
        self.shoot.watch(frame);
        if self.times.next_if(|&t| t <= frame.time()).is_some() {
            let next = self.times.peek().copied();
            self.film(frame, next)?;
        }
        Ok(())
    }

    fn finish(&mut self, last: &Frame) -> Result<()> {
        // A rule may have stopped the run between two frames.
        if self.filmed.is_none_or(|(_, latest)| latest < last.time()) {
            self.film(last, None)?;
        }
        Ok(self.reel.finish()?)
    }
}
