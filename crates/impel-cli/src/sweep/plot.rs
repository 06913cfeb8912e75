//! A sweep as a picture: for each measure, a curve over one varied param, or a heat map over two.

use impel::internal::limits::PLOTTED_RUNS;
use impel_render::{Chart, HeatMap, Mark, Panel, Series};

use super::grid::{Axis, Grid};
use super::trial::Trials;
use crate::failure::{Failure, Result};

/// Refuses, before any run, what cannot be drawn.
pub fn check(grid: &Grid, is_shard: bool) -> Result<()> {
    let why = match grid.axes.len() {
        _ if is_shard => "a shard is only a part of the sweep".into(),
        _ if grid.runs > PLOTTED_RUNS => format!("this sweep is over the limit of {PLOTTED_RUNS} runs in a plot"),
        1 | 2 => return Ok(()),
        varied => format!("a plot shows one or two varied names, not {varied}"),
    };
    Err(Failure::BadInput(format!("{why}; write a .csv instead")))
}

/// `values` has each run's measured columns in turn.
pub fn chart(trials: &Trials, values: &[f64]) -> Chart {
    let ticks = |axis: &Axis| (0..axis.count()).map(|k| axis.value(k)).collect::<Vec<_>>();
    let (across, columns) = (&trials.grid.axes[0], trials.columns().count());
    let panel = |(column, name): (usize, &str)| {
        let value = |run: usize| values[run * columns + column];
        let xs = ticks(across);
        let Some(up) = trials.grid.axes.get(1) else {
            let mut points: Vec<_> = xs.iter().enumerate().map(|(run, &x)| [x, value(run)]).collect();
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
            // One seed does not lead to the next.
            let mark = if across.param.is_some() { Mark::LineAndPoints } else { Mark::Points };
            return Panel { y_label: name.into(), series: vec![Series::new("", mark, points)], ..Panel::default() };
        };
        let ys = ticks(up);
        let values = (0..xs.len() * ys.len()).map(|cell| value(cell % xs.len() * ys.len() + cell / xs.len())).collect();
        Panel {
            y_label: up.name.clone(),
            heat_map: Some(HeatMap { label: name.into(), xs, ys, values }),
            ..Panel::default()
        }
    };
    let panels = trials.columns().enumerate().map(panel).collect();
    Chart { title: trials.scene.title().into(), x_label: across.name.clone(), panels }
}
