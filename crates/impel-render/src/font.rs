//! The embedded font: Inter Medium, under the SIL Open Font License (see `fonts/`).

use std::sync::LazyLock;

use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use vello_cpu::kurbo::{Affine, BezPath, Point};

use crate::list::{Align, Text};

/// The font file, for front ends that set text of their own.
pub const FONT: &[u8] = include_bytes!("../fonts/Inter-Medium.otf");

/// From the middle of a capital letter down to the baseline, in ems.
pub(crate) const BASELINE: f64 = 0.364;

static FACE: LazyLock<FontRef<'static>> = LazyLock::new(|| FontRef::new(FONT).expect("the embedded font is sound"));

/// The size at which glyphs are read, so that an em is 1.
const EM: f32 = 1024.0;

/// Each character's glyph and advance, in ems. A character that the font lacks gets its box.
fn glyphs(words: &str) -> impl Iterator<Item = (GlyphId, f64)> {
    let (map, metrics) = (FACE.charmap(), FACE.glyph_metrics(Size::new(EM), LocationRef::default()));
    words.chars().map(move |letter| {
        let glyph = map.map(if letter.is_whitespace() { ' ' } else { letter }).unwrap_or_default();
        (glyph, f64::from(metrics.advance_width(glyph).unwrap_or(0.0) / EM))
    })
}

/// How wide the words are at this size.
pub(crate) fn width(words: &str, size: f64) -> f64 {
    size * glyphs(words).map(|(_, advance)| advance).sum::<f64>()
}

/// The words, cut short with an ellipsis if they are wider than `room`.
pub(crate) fn fit(words: &str, size: f64, room: f64) -> String {
    if width(words, size) <= room {
        return words.to_owned();
    }
    let mut left = room - width("…", size);
    let kept = words.chars().zip(glyphs(words)).take_while(|(_, (_, advance))| {
        left -= advance * size;
        left >= 0.0
    });
    kept.map(|(letter, _)| letter).chain(['…']).collect()
}

/// The outline of a text, in place.
pub(crate) fn outline(text: &Text) -> BezPath {
    let before = match text.align {
        Align::Start => 0.0,
        Align::Middle => 0.5 * width(&text.words, 1.0),
        Align::End => width(&text.words, 1.0),
    };
    let mut tracer = Tracer { path: BezPath::new(), x: -before };
    let outlines = FACE.outline_glyphs();
    for (glyph, advance) in glyphs(&text.words) {
        if let Some(outline) = outlines.get(glyph) {
            let settings = DrawSettings::unhinted(Size::new(EM), LocationRef::default());
            outline.draw(settings, &mut tracer).expect("the embedded font is sound");
        }
        tracer.x += advance;
    }
    // A baseline on a pixel's edge keeps letters crisp.
    let (at, drop, size) = (text.at, BASELINE * text.size, text.size);
    tracer.path.apply_affine(Affine::new(if text.upright {
        [0.0, -size, -size, 0.0, (at.x + drop).round(), at.y]
    } else {
        [size, 0.0, 0.0, -size, at.x, (at.y + drop).round()]
    }));
    tracer.path
}

/// Collects glyphs along a line, in ems.
struct Tracer {
    path: BezPath,
    x: f64,
}

impl Tracer {
    fn place(&self, x: f32, y: f32) -> Point {
        Point::new(self.x + f64::from(x / EM), f64::from(y / EM))
    }
}

impl OutlinePen for Tracer {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.place(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.place(x, y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.path.quad_to(self.place(cx, cy), self.place(x, y));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.path.curve_to(self.place(cx0, cy0), self.place(cx1, cy1), self.place(x, y));
    }

    fn close(&mut self) {
        self.path.close_path();
    }
}
