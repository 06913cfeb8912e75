//! What a column of measurements holds, judged by its heading.
//!
//! | program | headings |
//! |---|---|
//! | Tracker | `t`, `x`, `v_{x}`, and `v` for the speed |
//! | Logger Pro | `Latest: Position (m)`, `VideoAnalysis: X Velocity (m/s)` |
//! | Capstone | `Time (s) Run #1` |
//! | phyphox | `Time (s)`, `Distance (cm)`, `Acceleration x (m/s^2)` |

use impel::internal::Header;
use impel_formula::Dimension;

/// The position, or one of its rates of change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Position,
    Velocity,
    Acceleration,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Position, Self::Velocity, Self::Acceleration];
}

/// What a heading means. An axis is missing where the heading names none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Time,
    Motion(Kind, Option<usize>),
}

const TIME: &[&str] = &["time", "zeit", "temps", "tiempo", "tempo", "tijd", "seconds"];
/// Words for a logger's clock, which may count in any unit.
const STAMP: &[&str] = &["timestamp", "stamp", "ts", "elapsed", "uptime", "clock", "datetime", "epoch"];
/// Units that can head nothing but a column of times.
const TICKS: &[&str] =
    &["sec", "secs", "ms", "msec", "millis", "milliseconds", "micros", "microseconds", "nanos", "nanoseconds"];
const POSITION: &[&str] = &[
    "position",
    "pos",
    "distance",
    "displacement",
    "coordinate",
    "ort",
    "abstand",
    "posición",
    "posizione",
    "positie",
];
const HEIGHT: &[&str] = &["height", "altitude", "höhe", "hauteur", "altura", "altezza", "hoogte"];
const VELOCITY: &[&str] = &["velocity", "vel", "geschwindigkeit", "vitesse", "velocidad", "velocità", "snelheid"];
const ACCELERATION: &[&str] =
    &["acceleration", "acc", "accel", "beschleunigung", "accélération", "aceleración", "accelerazione", "versnelling"];
/// Words that make a column something else: `Position error`, `Angular velocity`.
const OTHER: &[&str] = &[
    "error",
    "err",
    "uncertainty",
    "sd",
    "std",
    "sigma",
    "delta",
    "angular",
    "date",
    "step",
    "squared",
    "fit",
    "model",
];
/// Words that make an acceleration its length, which has no sign.
const MAGNITUDE: &[&str] = &["absolute", "betrag", "magnitude", "total", "resultant"];
/// Words that say nothing about the quantity.
const FILLER: &[&str] = &["run", "trial", "ch", "component", "in"];

/// Whole headings that mark the row of headings among any titles.
pub fn common() -> Vec<&'static str> {
    [&["t", "x", "y", "z", "vx", "vy", "vz", "ax", "ay", "az"], TIME, POSITION, HEIGHT, VELOCITY, ACCELERATION].concat()
}

/// The words of a heading, in lower case, without the data set's name, the unit in brackets, numbers and fillers.
fn words(heading: &str) -> Vec<String> {
    let mut depth = 0i64;
    let outside_brackets = |letter: char| {
        depth += i64::from(matches!(letter, '(' | '[')) - i64::from(matches!(letter, ')' | ']'));
        if depth > 0 { ' ' } else { letter }
    };
    let plain = heading.chars().map(outside_brackets).collect::<String>().to_lowercase();
    let name =
        plain.trim_end_matches([':', ' ']).rsplit(':').next().unwrap_or_default().replace(['^', '²'], " squared ");
    let words = name.split(|letter: char| !letter.is_alphabetic());
    words.filter(|word| !word.is_empty() && !FILLER.contains(word)).map(String::from).collect()
}

/// With a unit of time, a heading such as `Velocity time (s)` is a clock whatever else it says.
pub fn meaning_of(header: &Header) -> Option<Meaning> {
    let is_clock = header.dimension() == Some(Dimension::TIME)
        && words(&header.name).iter().any(|word| word == "t" || TIME.contains(&word.as_str()));
    meaning(&header.name).map(|meaning| if is_clock { Meaning::Time } else { meaning })
}

/// Whether a column is a logger's clock whose unit is certain: `millis`, `timestamp_us`, or `timestamp` over `14:03:10`.
pub fn is_stamp(header: &Header, holds_clock_times: bool) -> bool {
    let words = words(&header.name);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let is_named = (has(STAMP) && !has(OTHER)) || (words.len() == 1 && has(TICKS));
    is_named && (holds_clock_times || header.has_unit_of(Dimension::TIME))
}

fn meaning(heading: &str) -> Option<Meaning> {
    let words = words(heading);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let axis_of = |word: &str| ["x", "y", "z"].iter().position(|axis| *axis == word);
    let axis = words.iter().find_map(|word| axis_of(word)).or(has(&["vertical"]).then_some(1));
    let motion = |kind, axis| Some(Meaning::Motion(kind, axis));
    match words.concat().as_str() {
        _ if has(OTHER) => None,
        "t" => Some(Meaning::Time),
        letter @ ("x" | "y" | "z") => motion(Kind::Position, axis_of(letter)),
        letters @ ("vx" | "vy" | "vz") => motion(Kind::Velocity, axis_of(&letters[1..])),
        letters @ ("ax" | "ay" | "az") => motion(Kind::Acceleration, axis_of(&letters[1..])),
        _ if has(ACCELERATION) => motion(Kind::Acceleration, axis).filter(|_| !has(MAGNITUDE)),
        _ if has(VELOCITY) => motion(Kind::Velocity, axis),
        _ if has(POSITION) => motion(Kind::Position, axis),
        _ if has(HEIGHT) => motion(Kind::Position, Some(1)),
        _ if has(TIME) => Some(Meaning::Time),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{Kind::*, Meaning::*, meaning};

    #[test]
    fn headings_of_lab_programs_are_understood() {
        let known = [
            ("T", Time),
            ("Time (s) Run #1", Time),
            ("Run 2: Time (s)", Time),
            ("Latest: Position (cm)", Motion(Position, None)),
            ("Distance (cm)", Motion(Position, None)),
            ("VideoAnalysis: Y (m)", Motion(Position, Some(1))),
            ("x-position", Motion(Position, Some(0))),
            ("Height [m]", Motion(Position, Some(1))),
            ("v_{y}", Motion(Velocity, Some(1))),
            ("VideoAnalysis: X Velocity (m/s)", Motion(Velocity, Some(0))),
            ("Velocity (m/s)", Motion(Velocity, None)),
            ("a_{x}", Motion(Acceleration, Some(0))),
            ("Linear Acceleration z (m/s^2)", Motion(Acceleration, Some(2))),
        ];
        for (heading, want) in known {
            assert_eq!(meaning(heading), Some(want), "{heading}");
        }
        for heading in
            ["v", "a", "Absolute acceleration (m/s^2)", "pixelx", "Angular Velocity", "x error", "t^2", "Δx", ""]
        {
            assert_eq!(meaning(heading), None, "{heading}");
        }
    }
}
