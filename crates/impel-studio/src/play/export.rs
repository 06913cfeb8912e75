//! A picture, a table or a film of a run, made a little at a time.

use std::io::{self, Write};
use std::iter::Peekable;
use std::path::Path;

use impel::Frame;
use impel::internal::{Compiled, Period};
use impel_render::{Film, Gif, Mp4, cells};

use super::{FRAMES, Halt, Look, Painter, Player};
use crate::host::Sink;
use crate::task::Deadline;

/// A GIF's frames in a second. Its delays are whole hundredths, and its files are large.
const GIF_FRAMES: f64 = 25.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Csv,
    Gif,
    Mp4,
}

impl Format {
    pub fn extension(self) -> &'static str {
        ["png", "csv", "gif", "mp4"][self as usize]
    }

    pub fn of(path: &Path) -> Option<Self> {
        let is_it = |format: &Self| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(format.extension()));
        [Self::Png, Self::Csv, Self::Gif, Self::Mp4].into_iter().find(is_it)
    }

    /// The pixels along a picture's longer side.
    fn side(self) -> f64 {
        [1920.0, 0.0, 720.0, 1280.0][self as usize]
    }
}

enum Writer {
    Bytes(Box<dyn Sink>),
    Film(Box<dyn Film + Send>),
}

pub struct Export {
    player: Player,
    painter: Painter,
    format: Format,
    look: Look,
    /// The picture's points, and its pixels to a point.
    size: ([u32; 2], f64),
    times: Peekable<Box<dyn Iterator<Item = f64> + Send>>,
    end: f64,
    interval: f64,
    writer: Option<Writer>,
}

impl Export {
    /// Of a new run until `end`; or for a picture, of its present moment. `size` is the window's picture.
    pub fn new(mut player: Player, format: Format, end: f64, look: Look, size: [u32; 2], sink: Box<dyn Sink>) -> Self {
        let rate = if format == Format::Gif { GIF_FRAMES } else { FRAMES };
        let interval = player.scene.model().view.speed / rate;
        let times: Box<dyn Iterator<Item = f64> + Send> = if format == Format::Png {
            Box::new([player.time()].into_iter())
        } else {
            player.watch(&[], look.trails && format != Format::Csv);
            Box::new(Period::new(interval).through(end))
        };
        let size = (size, format.side() / f64::from(size[0].max(size[1])));
        let (writer, times) = (Some(Writer::Bytes(sink)), times.peekable());
        Self { player, painter: Painter::default(), format, look, size, times, end, interval, writer }
    }

    /// The share that is done.
    pub fn progress(&self) -> f32 {
        (self.player.time() / self.end).min(1.0) as f32
    }

    /// Goes on, and says whether the file is complete. A run that stops or fails is written as far as it got.
    pub fn work(&mut self, deadline: Deadline) -> io::Result<bool> {
        while let Some(&t) = self.times.peek() {
            if self.player.halt.is_none() && !self.player.run(t, deadline) {
                return Ok(false);
            }
            self.times.next();
            let frame = self.player.frame();
            self.write(&frame)?;
            if self.player.halt.is_some() {
                break;
            } else if deadline.has_passed() {
                return Ok(false);
            }
        }
        match self.writer.take() {
            Some(Writer::Film(film)) => film.finish()?,
            Some(Writer::Bytes(mut bytes)) => bytes.flush()?,
            None => {}
        }
        Ok(true)
    }

    /// The time of a failure that has cut the file short.
    pub fn cut_short(&self) -> Option<f64> {
        matches!(self.player.halt, Some(Halt::Failed(_)))
            .then(|| self.player.time())
            .filter(|_| self.format != Format::Png)
    }

    fn write(&mut self, frame: &Frame) -> io::Result<()> {
        let (speed, dimensions) = (self.player.scene.model().view.speed, self.player.scene.dimensions());
        if let (Format::Csv, Some(Writer::Bytes(out))) = (self.format, &mut self.writer) {
            return out.write_all(&rows(frame, dimensions));
        }
        let camera = self.look.camera(&self.player.stage, frame, self.size.0, self.size.1);
        let image = self.painter.paint(&self.player, frame, &camera, &self.look, true);
        let frames = (self.end / self.interval) as usize + 2;
        let mut film: Box<dyn Film + Send> = match (self.writer.take(), self.format) {
            (Some(Writer::Film(film)), _) => film,
            (Some(Writer::Bytes(out)), Format::Gif) => Box::new(Gif::new(out, image)?),
            (Some(Writer::Bytes(out)), Format::Mp4) => {
                Box::new(Mp4::new(out, [image.width, image.height], FRAMES, frames)?)
            }
            (Some(Writer::Bytes(mut out)), _) => return image.write_png(&mut out),
            (None, _) => return Ok(()),
        };
        film.add(image, (frame.time() + self.interval) / speed)?;
        self.writer = Some(Writer::Film(film));
        Ok(())
    }
}

/// The rows that `impel run` writes for a frame by default, under their header at the start.
fn rows(frame: &Frame, dimensions: usize) -> Vec<u8> {
    let columns = [["x", "y", "z"], ["vx", "vy", "vz"]].into_iter().flat_map(|axes| axes.into_iter().take(dimensions));
    let mut text =
        if frame.time() == 0.0 { cells::header(["t", "body"].into_iter().chain(columns)) } else { Vec::new() };
    for body in frame.bodies() {
        cells::push_number(&mut text, frame.time());
        cells::push_text(&mut text, &body.name());
        for vector in [body.position(), body.velocity()] {
            vector[..dimensions].iter().for_each(|&component| cells::push_number(&mut text, component));
        }
        cells::end_row(&mut text);
    }
    text
}
