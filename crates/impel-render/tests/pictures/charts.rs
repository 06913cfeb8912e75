use impel_render::{Chart, HeatMap, Mark, Panel, Series};

use crate::support::*;

fn chart(series: Vec<Series>) -> Chart {
    Chart { panels: vec![Panel { series, ..Panel::default() }], ..Chart::default() }
}

#[test]
fn words_stay_text() {
    let mut chart = chart(vec![Series::new("a < b & \"c\"\u{7}", Mark::Line, vec![[0.0, 1.0], [1.0, 2.0]])]);
    chart.title = "</text><script>".into();
    let svg = chart.svg();
    assert!(
        svg.contains(">a &lt; b &amp; &quot;c&quot; </text>") && svg.contains(">&lt;/text&gt;&lt;script&gt;</text>")
    );
    assert!(!svg.contains("<script"));
}

#[test]
fn a_peak_is_drawn_where_it_is() {
    let tent = (0..=1000).map(|k| [f64::from(k), -f64::from(k - 250).abs()]).collect();
    let line = patch(&chart(vec![Series::new("", Mark::Line, tent)]).image(), BLUE);
    let ([low, high], top) = (corners(&line), line[0]);
    assert!(((top.x - low.x) / (high.x - low.x) - 0.25).abs() < 0.003, "{top} in {low} {high}");
}

#[test]
fn a_long_record_makes_a_small_file() {
    let wave = (0..1_000_000).map(|k| [f64::from(k), (0.01 * f64::from(k)).sin()]).collect();
    assert!(chart(vec![Series::new("wave", Mark::Line, wave)]).svg().len() < 120_000);
}

#[test]
fn a_heat_map_puts_each_value_in_its_cell() {
    let map =
        HeatMap { label: "v".into(), xs: vec![2.0, 1.0], ys: vec![0.0, 1.0], values: vec![0.0, 0.0, 1.0, f64::NAN] };
    let image = Chart { panels: vec![Panel { heat_map: Some(map), ..Panel::default() }], ..Chart::default() }.image();
    let at = |x: f64, y: f64| pixel(&image, [x * image.width as f64, y * image.height as f64]);
    let (purple, yellow) = ([0x44, 0x01, 0x54, 255], [0xfd, 0xe7, 0x25, 255]);
    assert_eq!([at(0.3, 0.7), at(0.7, 0.7), at(0.7, 0.2), at(0.3, 0.2)], [purple, purple, yellow, [255; 4]]);
}

#[test]
fn nothing_and_nonsense_still_make_a_chart() {
    let nonsense = vec![[f64::NAN, 1.0], [1.0, f64::INFINITY], [1e308, -1e308], [3.0, 3.0]];
    for chart in [Chart::default(), chart(vec![]), chart(vec![Series::new("x", Mark::LineAndPoints, nonsense)])] {
        assert!(!chart.svg().contains("NaN") && chart.image().width > 0);
    }
}
