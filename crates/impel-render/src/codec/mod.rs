//! Picture and film files.

mod gif;
mod level;
mod mp4;
mod palette;
mod reel;

use std::io::{self, Write};

pub use self::gif::Gif;
pub use self::mp4::Mp4;
pub use self::reel::Reel;
use crate::raster::Image;

/// A film that is written as its frames come.
pub trait Film {
    /// Adds a frame, to be shown until this many seconds into the film. Every frame has the film's size.
    fn add(&mut self, image: &Image, until: f64) -> io::Result<()>;

    /// Completes the file.
    fn finish(self: Box<Self>) -> io::Result<()>;
}

impl Image {
    /// Writes the image as an 8-bit RGB PNG.
    pub fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let rgb: Vec<u8> = self.pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&rgb)?;
        Ok(writer.finish()?)
    }
}
