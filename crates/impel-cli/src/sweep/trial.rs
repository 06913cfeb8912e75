//! The runs of a sweep, and their rows.

use std::ops::Range;

use impel::internal::{Compiled, Formula, Inspect};
use impel::{Scene, Simulation};

use super::grid::{Grid, Shard};
use crate::failure::{Failure, Result};
use crate::{flags, playback, table};

/// One `--measure`. A vector has a column for each component.
pub struct Measure {
    columns: Vec<String>,
    formula: Formula,
}

impl Measure {
    /// Reads `NAME=FORMULA`, or a formula that is its own name.
    pub fn new(scene: &Scene, text: &str) -> Result<Self> {
        let is_named = |(name, rest): &(&str, &str)| !name.ends_with(['<', '>', '!']) && !rest.starts_with('=');
        let (name, text) = text.split_once('=').filter(is_named).unwrap_or((text, text));
        let name = name.trim();
        if name.is_empty() || name.contains(['\n', '\r']) {
            return Err(Failure::bad_input("a measure needs a name on one line, as in --measure range=ball.x"));
        }
        let formula = scene.formula("--measure", text)?;
        let columns = match formula.outputs() {
            1 => vec![name.into()],
            size => ["x", "y", "z"][..size].iter().map(|axis| format!("{name}.{axis}")).collect(),
        };
        Ok(Self { columns, formula })
    }
}

/// Everything that decides the rows.
pub struct Trials<'a> {
    pub scene: &'a Scene,
    pub grid: Grid,
    pub shard: Shard,
    pub measures: Vec<Measure>,
    pub duration: Option<f64>,
}

/// Some runs in a row.
#[derive(Default)]
pub struct Batch {
    pub runs: u64,
    pub rows: Vec<u8>,
    /// Each run's measured columns; NaN where a cell is empty.
    pub values: Vec<f64>,
    pub failures: Vec<(u64, String)>,
}

impl Trials<'_> {
    pub fn columns(&self) -> impl Iterator<Item = &str> + Clone {
        self.measures.iter().flat_map(|measure| &measure.columns).map(String::as_str)
    }

    pub fn header(&self) -> Result<Vec<u8>> {
        let varied = self.grid.axes.iter().map(|axis| axis.name.as_str());
        let names = ["run"].into_iter().chain(varied).chain(self.columns()).chain(["error"]);
        flags::each_once(names.clone(), "the columns: run, the varied names, the measures and error")?;
        Ok(table::header(names))
    }

    /// Does ranges of this shard's runs, all on one simulation, whose memory they reuse.
    pub fn worker(&self) -> impl FnMut(Range<u64>) -> Batch {
        let (scene, mut simulation) = (self.scene.unshared(), None);
        let mut values = vec![0.0; self.columns().count()];
        move |places| {
            let mut batch = Batch { runs: places.end - places.start, ..Batch::default() };
            for run in places.map(|place| self.shard.run(place)) {
                values.fill(f64::NAN);
                let failure = self.measure(run, &scene, &mut simulation, &mut values).err();
                self.grid.push_label(&mut batch.rows, run);
                for &value in &values {
                    if value.is_finite() { table::push_number(&mut batch.rows, value) } else { batch.rows.push(b',') }
                }
                table::push_text(&mut batch.rows, failure.as_deref().unwrap_or_default());
                table::end_row(&mut batch.rows);
                batch.values.extend(&values);
                batch.failures.extend(failure.map(|why| (run, why)));
            }
            batch
        }
    }

    fn measure(
        &self,
        run: u64,
        scene: &Scene,
        reused: &mut Option<Simulation>,
        mut values: &mut [f64],
    ) -> Result<(), String> {
        let params: Vec<_> = self.grid.point(run).filter_map(|(axis, value)| Some((axis.param?, value))).collect();
        let seed = self.grid.point(run).find(|(axis, _)| axis.param.is_none()).map(|(_, seed)| seed as u64);
        let (simulation, duration) = playback::restart(reused, scene, &params, seed)?;
        simulation.advance_to(self.duration.unwrap_or(duration)).map_err(playback::one_line)?;
        let frame = simulation.frame();
        let mut outcome = Ok(());
        for measure in &self.measures {
            let cells = values.split_off_mut(..measure.columns.len()).unwrap_or_default();
            if !frame.evaluate(&measure.formula, None, cells) {
                cells.fill(f64::NAN);
            } else if !cells.iter().all(|value| value.is_finite()) {
                outcome = Err(format!("the measure {} is not a finite number", measure.columns[0]));
            }
        }
        outcome
    }
}
