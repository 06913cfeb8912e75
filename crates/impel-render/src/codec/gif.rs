//! Animated GIF. A frame holds only the pixels that changed, and the palette stays as it is for as long as it serves.

use std::io::{self, Write};
use std::ops::Range;

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::Film;
use super::palette::{Palette, UNCHANGED};
use crate::raster::Image;

/// Browsers stretch any shorter delay, in hundredths of a second, to a tenth of a second.
const SHORTEST_DELAY: u64 = 2;
/// A pixel is badly served if it is this many levels off, and a palette is stale once it serves this many badly.
const BADLY_OFF: u8 = 24;
const STALE: usize = 24;
/// A new palette that is stale from the start lasts this many frames, so that a film too colourful for any is still quick.
const PATIENCE: usize = 8;

/// Writes a GIF that loops.
pub struct Gif<W: Write> {
    encoder: Encoder<W>,
    /// The file's own palette, made for the poster, or a later one that each frame has to carry.
    palette: Palette,
    palette_is_local: bool,
    /// Frames to go before another palette may be made.
    patience: usize,
    /// The last frame, as it was given and as it is shown.
    given: Vec<[u8; 4]>,
    shown: Vec<u8>,
    /// The film's length so far, in hundredths of a second.
    length: u64,
}

impl<W: Write> Gif<W> {
    /// The most frames a second that browsers play at their true speed.
    pub const FASTEST: f64 = 100.0 / SHORTEST_DELAY as f64;

    /// Starts a film of the poster's size, in the poster's colours.
    pub fn new(out: W, poster: &Image) -> io::Result<Self> {
        let palette = Palette::of(&poster.pixels);
        let mut encoder =
            Encoder::new(out, poster.width as u16, poster.height as u16, &palette.table()).map_err(plain)?;
        encoder.set_repeat(Repeat::Infinite).map_err(plain)?;
        let (given, shown) = (vec![[0; 4]; poster.pixels.len()], vec![UNCHANGED; poster.pixels.len()]);
        Ok(Self { encoder, palette, palette_is_local: false, patience: 0, given, shown, length: 0 })
    }

    /// The columns and rows that hold every pixel which differs from the last frame's; one pixel if none does.
    fn changed(&self, image: &Image) -> [Range<usize>; 2] {
        let mut bounds: Option<[Range<usize>; 2]> = None;
        for (y, (new, old)) in image.pixels.chunks(image.width).zip(self.given.chunks(image.width)).enumerate() {
            if new != old {
                let pairs = || new.iter().zip(old);
                let left = pairs().position(|(new, old)| new != old).unwrap_or(0);
                let right = pairs().rposition(|(new, old)| new != old).unwrap_or(0) + 1;
                let [columns, rows] = bounds.unwrap_or([left..right, y..y]);
                bounds = Some([columns.start.min(left)..columns.end.max(right), rows.start..y + 1]);
            }
        }
        bounds.unwrap_or([0..1, 0..1])
    }

    /// Brings that part of the screen up to date. Gives its places in the palette, and how many are badly served.
    fn update(&mut self, image: &Image, [columns, rows]: &[Range<usize>; 2]) -> (Vec<u8>, usize) {
        let mut places = vec![UNCHANGED; columns.len() * rows.len()];
        let mut badly_served = 0;
        for (y, places) in rows.clone().zip(places.chunks_mut(columns.len())) {
            let span = y * image.width + columns.start..y * image.width + columns.end;
            let screen = self.given[span.clone()].iter_mut().zip(&mut self.shown[span.clone()]);
            for ((&new, (given, shown)), out) in image.pixels[span].iter().zip(screen).zip(places) {
                if new != *given {
                    let (place, distance) = self.palette.find(new);
                    badly_served += usize::from(distance > BADLY_OFF);
                    *out = if place == *shown { UNCHANGED } else { place };
                    (*given, *shown) = (new, place);
                }
            }
        }
        (places, badly_served)
    }
}

impl<W: Write> Film for Gif<W> {
    fn add(&mut self, image: &Image, until: f64) -> io::Result<()> {
        let area = self.changed(image);
        let (mut places, mut badly_served) = self.update(image, &area);
        self.patience = self.patience.saturating_sub(1);
        if badly_served > STALE && self.patience == 0 {
            (self.palette, self.palette_is_local) = (Palette::of(&image.pixels), true);
            self.shown.fill(UNCHANGED);
            area[1].clone().for_each(|y| self.given[y * image.width..][area[0].clone()].fill([0; 4]));
            (places, badly_served) = self.update(image, &area);
            self.patience = if badly_served > STALE { PATIENCE } else { 0 };
        }
        let delay = ((until * 100.0).round() as u64).saturating_sub(self.length).clamp(SHORTEST_DELAY, u16::MAX.into());
        self.length += delay;
        let [columns, rows] = area;
        let frame = Frame {
            delay: delay as u16,
            dispose: DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            left: columns.start as u16,
            top: rows.start as u16,
            width: columns.len() as u16,
            height: rows.len() as u16,
            palette: self.palette_is_local.then(|| self.palette.table()),
            buffer: places.into(),
            ..Frame::default()
        };
        self.encoder.write_frame(&frame).map_err(plain)
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        self.encoder.into_inner().map_err(plain)?.flush()
    }
}

fn plain(error: EncodingError) -> io::Error {
    match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
