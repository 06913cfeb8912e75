//! A chart's draw list as an SVG document.

use vello_cpu::kurbo::{BezPath, PathEl, Point};

use crate::color::Rgba;
use crate::font::BASELINE;
use crate::list::{Align, DrawList, Item, Text};

/// Writes the list's paths and text. A chart has nothing else.
pub(super) fn write(list: &DrawList, title: &str) -> String {
    let [width, height] = list.size;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"Inter, Helvetica, Arial, sans-serif\" \
         stroke-linecap=\"round\" stroke-linejoin=\"round\">\n"
    );
    if !title.is_empty() {
        svg += &format!("<title>{}</title>\n", escape(title));
    }
    svg += &format!("<rect width=\"{width}\" height=\"{height}\"{}/>\n", paint("fill", list.background));
    for item in &list.items {
        svg += &match item {
            Item::Fill(path, color) => format!("<path{} d=\"{}\"/>\n", paint("fill", *color), outline(path)),
            Item::Stroke(path, pen) => {
                let [dash, gap] = pen.dashes();
                let dashes = if pen.dashed { format!(" stroke-dasharray=\"{dash} {gap}\"") } else { String::new() };
                let (color, width) = (paint("stroke", pen.color), pen.width);
                format!("<path fill=\"none\"{color} stroke-width=\"{width}\"{dashes} d=\"{}\"/>\n", outline(path))
            }
            Item::Text(text) => words(text),
            _ => continue,
        };
    }
    svg + "</svg>\n"
}

fn paint(attribute: &str, Rgba([r, g, b, a]): Rgba) -> String {
    let opacity = if a < 255 { format!(" {attribute}-opacity=\"{}\"", short(f64::from(a) / 255.0)) } else { "".into() };
    format!(" {attribute}=\"#{r:02x}{g:02x}{b:02x}\"{opacity}")
}

/// To a hundredth.
fn short(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

fn outline(path: &BezPath) -> String {
    let at = |point: Point| format!("{} {}", short(point.x), short(point.y));
    let step = |element| match element {
        PathEl::MoveTo(to) => format!("M{}", at(to)),
        PathEl::LineTo(to) => format!("L{}", at(to)),
        PathEl::QuadTo(a, to) => format!("Q{} {}", at(a), at(to)),
        PathEl::CurveTo(a, b, to) => format!("C{} {} {}", at(a), at(b), at(to)),
        PathEl::ClosePath => "Z".into(),
    };
    path.iter().map(step).collect()
}

fn words(text: &Text) -> String {
    let (x, y, drop) = (short(text.at.x), short(text.at.y), BASELINE * text.size);
    let anchor = match text.align {
        Align::Start => "start",
        Align::Middle => "middle",
        Align::End => "end",
    };
    let turn = if text.upright { format!(" transform=\"rotate(-90 {x} {y})\"") } else { String::new() };
    let (size, color, words) = (text.size, paint("fill", text.color), escape(&text.words));
    let y = short(y + drop);
    format!("<text x=\"{x}\" y=\"{y}\" font-size=\"{size}\" text-anchor=\"{anchor}\"{color}{turn}>{words}</text>\n")
}

/// Words as XML character data. XML 1.0 has no way to hold most control characters, so they become spaces.
fn escape(words: &str) -> String {
    let mut escaped = String::new();
    for letter in words.chars() {
        match letter {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&apos;",
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(' '),
            _ => escaped.push(letter),
        }
    }
    escaped
}
