//! Pictures, films and plots.

use std::fs;

use crate::support::{FADING, Folder, SPRING, THROW};

const BOUNCING: &str = r#"
title = "<b>Tom & \"Jerry\""
[world]
gravity = [0, -10]
duration = 4
[view]
speed = 2
size = [64, 36]
[[body]]
name = "ball"
position = [0, 5]
[[surface]]
type = "plane"
normal = [0, 1]
"#;

/// Each frame's delay, in hundredths of a second.
fn delays(folder: &Folder, name: &str) -> Vec<u16> {
    let frames = gif::DecodeOptions::new().read_info(fs::File::open(folder.path(name)).unwrap()).unwrap();
    frames.into_iter().map(|frame| frame.unwrap().delay).collect()
}

/// The points of the longest path in an SVG.
fn curve(svg: &str) -> Vec<[f64; 2]> {
    let path = svg.split(" d=\"").skip(1).map(|rest| &rest[1..rest.find('"').unwrap()]).max_by_key(|path| path.len());
    let point = |point: &str| point.split_once(' ').map(|(x, y)| [x, y].map(|number| number.parse().unwrap())).unwrap();
    path.unwrap().split('L').map(point).collect()
}

#[test]
fn one_run_writes_every_format_and_the_same_rows() {
    let folder = Folder::with(&[("ball.toml", BOUNCING)]);
    folder.ok("run ball.toml --size 33x21 -o a.png -o a.GIF -o a.mp4 -o a.csv");
    assert_eq!(folder.read("a.csv"), folder.ok("run ball.toml -o -"));
    assert_eq!(fs::read(folder.path("a.png")).unwrap()[16..26], [0, 0, 0, 33, 0, 0, 0, 21, 8, 2]);
    assert_eq!(&fs::read(folder.path("a.mp4")).unwrap()[4..8], b"ftyp");
    assert_eq!(delays(&folder, "a.GIF"), [2; 101]);
}

#[test]
fn a_film_keeps_time_at_any_samples() {
    let folder = Folder::with(&[("ball.toml", BOUNCING), ("throw.toml", THROW)]);
    folder.ok("run ball.toml --fps 30 --for 0.4 -o a.gif");
    assert_eq!(delays(&folder, "a.gif"), [3, 4, 3, 3, 4, 3, 3]);
    folder.ok("run ball.toml --at 1,2,4 -o a.gif");
    assert_eq!(delays(&folder, "a.gif"), [50, 100, 100]);
    folder.ok("run throw.toml --fps 2 --size 64x36 -o a.gif");
    assert_eq!(delays(&folder, "a.gif").len(), 4);
}

#[test]
fn a_picture_is_the_same_at_any_frame_rate_and_thread_count() {
    let folder = Folder::with(&[("ball.toml", &BOUNCING.replace("speed = 2", "trails = true"))]);
    folder.ok("run ball.toml --threads 1 -o a.png");
    folder.ok("run ball.toml --threads 3 --fps 7 -o b.png -o b.gif");
    assert_eq!(fs::read(folder.path("a.png")).unwrap(), fs::read(folder.path("b.png")).unwrap());
}

#[test]
fn bad_pictures_are_refused_before_the_run() {
    let folder = Folder::with(&[("ball.toml", BOUNCING)]);
    folder.refuses("run ball.toml -o a.jpg", &[".png"]);
    folder.refuses("run ball.toml --size 9000x10 -o a.png", &["limit of 8192"]);
    folder.refuses("run ball.toml --size 800 -o a.png", &["1280x720"]);
    folder.refuses("run ball.toml --size 8192x8192 -o a.mp4", &["limit"]);
    folder.refuses("run ball.toml --for '1 year' -o a.gif", &["limit of 86400 s", "speed ="]);
    folder.refuses("run ball.toml --step 1e-300 -o a.png", &["`step`", "limit"]);
    folder.refuses("plot ball.toml bal.y -o a.svg", &["ball"]);
    folder.refuses("plot ball.toml ball.y --against ball.pos -o a.svg", &["vector"]);
    folder.refuses("plot ball.toml ball.y -o a.gif", &[".svg"]);
    assert_eq!(folder.files(), ["ball.toml"]);
}

#[test]
fn a_failed_run_spares_the_older_film() {
    let folder = Folder::with(&[("fading.toml", FADING), ("a.mp4", "older"), ("a.svg", "older")]);
    folder.ends_with(1, "run fading.toml --size 64x36 -o a.mp4 -o a.gif -o a.png", &["fading"]);
    folder.ends_with(1, "plot fading.toml probe.x -o a.svg", &["fading"]);
    assert_eq!(folder.files(), ["a.mp4", "a.svg", "fading.toml"]);
    assert_eq!([folder.read("a.mp4"), folder.read("a.svg")], ["older"; 2]);
}

#[test]
fn a_plot_names_its_curves_as_text() {
    let folder = Folder::with(&[("ball.toml", BOUNCING), ("spring.toml", SPRING)]);
    folder.ok("plot ball.toml ball.vel 'ball.y < 1' -o a.svg");
    folder.ok("plot spring.toml energy -o b.svg");
    let svg = folder.read("a.svg") + &folder.read("b.svg");
    for words in ["&lt;b&gt;Tom &amp; &quot;Jerry&quot;", "ball.vel.y", "ball.y &lt; 1", "kinetic", "work by air"] {
        assert!(svg.contains(&format!(">{words}</text>")), "{words}");
    }
}

#[test]
fn every_bounce_of_a_long_plot_reaches_the_floor() {
    let folder = Folder::with(&[("ball.toml", BOUNCING)]);
    folder.ok("plot ball.toml ball.y --for 200 -o a.svg");
    let heights: Vec<f64> = curve(&folder.read("a.svg")).iter().map(|point| point[1]).collect();
    let floor = heights.iter().copied().fold(0.0, f64::max);
    assert_eq!(heights.iter().filter(|&&y| y == floor).count(), 100);
}

#[test]
fn a_fast_oscillation_is_not_mistaken_for_a_slow_one() {
    let folder = Folder::with(&[("empty.toml", "")]);
    folder.ok("plot empty.toml 'cos(600*pi*t)' -o a.svg");
    let (svg, mut columns) = (folder.read("a.svg"), std::collections::BTreeMap::new());
    for [x, y] in curve(&svg) {
        let (top, bottom) = columns.entry(x as i64 / 4).or_insert((y, y));
        (*top, *bottom) = (y.min(*top), y.max(*bottom));
    }
    assert!(columns.values().filter(|(top, bottom)| bottom - top > 330.0).count() > 190 && svg.len() < 120_000);
}

#[test]
fn a_run_that_stops_early_is_plotted_in_full() {
    let folder = Folder::with(&[("throw.toml", THROW)]);
    folder.ok("plot throw.toml ball.y --for 1e7 -o a.svg");
    assert!(curve(&folder.read("a.svg")).len() > 40);
}

#[test]
fn a_plot_goes_against_any_formula_on_shared_or_stacked_axes() {
    let folder = Folder::with(&[("spring.toml", SPRING)]);
    folder.ok("plot spring.toml cart.x --against 3*cart.x -o line.svg");
    let (svg, slope) = (folder.read("line.svg"), |[a, b]: [[f64; 2]; 2]| (b[1] - a[1]) / (b[0] - a[0]));
    let points = curve(&svg);
    let whole = slope([points[0], *points.iter().min_by(|a, b| a[0].total_cmp(&b[0])).unwrap()]);
    assert!(svg.contains(">3*cart.x<") && whole < 0.0);
    assert!(points.iter().all(|[x, y]| (y - points[0][1] - whole * (x - points[0][0])).abs() < 1.0));

    // Beside a far larger curve, a small one is flat unless it has axes of its own.
    let height = |flags: &str| {
        folder.ok(&format!("plot spring.toml cart.x 1e6*t {flags} -o a.svg"));
        let heights = curve(&folder.read("a.svg")).into_iter().map(|point| point[1]);
        heights.clone().fold(0.0, f64::max) - heights.fold(f64::MAX, f64::min)
    };
    assert!(height("--stacked") > 100.0);
    folder.ok("plot spring.toml cart.x -o a.png");
    assert!(fs::read(folder.path("a.png")).unwrap().starts_with(b"\x89PNG"));
}
