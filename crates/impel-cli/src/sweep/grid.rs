//! The values that a sweep goes through, and the runs that are this machine's share.

use crate::failure::{Failure, Result};
use crate::{flags, table};
use impel::internal::limits::RUNS;

/// One `--vary`.
pub struct Axis {
    pub name: String,
    /// The scene's param of this name, or else the seed.
    pub param: Option<usize>,
    values: Values,
}

enum Values {
    Even { from: f64, to: f64, count: u64 },
    Listed(Vec<f64>),
}

impl Axis {
    /// Reads `FROM:TO:COUNT` or a list, with `read` for each value.
    pub fn new(name: &str, param: Option<usize>, text: &str, read: &dyn Fn(&str) -> Result<f64>) -> Result<Self> {
        let refuse = |why: &str| Failure::BadInput(format!("--vary {name}={text}: {why}"));
        let values = match text.split(':').collect::<Vec<_>>()[..] {
            [list] => Values::Listed(flags::split(list).map(read).collect::<Result<_>>()?),
            [from, to, count] => {
                let (from, to) = (read(from)?, read(to)?);
                match flags::whole(count) {
                    Ok(count) if count > 1 || (count == 1 && from == to) => Values::Even { from, to, count },
                    _ => {
                        return Err(refuse(
                            "the last of FROM:TO:COUNT says how many values, so it is a whole number from 2",
                        ));
                    }
                }
            }
            _ => return Err(refuse("write FROM:TO:COUNT, as in 20:70:11, or a list, as in 0,0.1,0.2")),
        };
        let axis = Self { name: name.into(), param, values };
        if let (None, Values::Even { from, to, count: count @ 2.. }) = (param, &axis.values)
            && ((to - from) / (count - 1) as f64).fract() != 0.0
        {
            return Err(refuse("seeds are whole numbers, as in 0:99:100"));
        }
        Ok(axis)
    }

    pub fn count(&self) -> u64 {
        match &self.values {
            Values::Even { count, .. } => *count,
            Values::Listed(values) => values.len() as u64,
        }
    }

    pub fn value(&self, k: u64) -> f64 {
        match self.values {
            Values::Listed(ref values) => values[k as usize],
            Values::Even { from, .. } if k == 0 => from,
            Values::Even { to, count, .. } if k == count - 1 => to,
            Values::Even { from, to, count } => {
                let step = (to - from) / (count - 1) as f64;
                tidy(from + step * k as f64, from.abs().max(to.abs()))
            }
        }
    }
}

/// The short decimal that a value is but for round-off, if there is one: 0.2 and two steps of 0.2 make 0.6. `size` is
/// that of the range's ends.
fn tidy(value: f64, size: f64) -> f64 {
    // Powers of ten are exact up to 10²², and so is each product on the way there.
    let mut scales = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0)).take(23);
    let short = scales.find(|scale| size * scale >= 1e11).map(|scale| (value * scale).round() / scale + 0.0);
    short.filter(|short| (short - value).abs() <= 2.0 * f64::EPSILON * size).unwrap_or(value)
}

/// Every combination of the axes' values, the last varying fastest.
pub struct Grid {
    pub axes: Vec<Axis>,
    pub runs: u64,
}

impl Grid {
    pub fn new(axes: Vec<Axis>) -> Result<Self> {
        let runs = axes.iter().fold(1u64, |runs, axis| runs.saturating_mul(axis.count()));
        if runs > RUNS {
            return Err(Failure::BadInput(format!("this sweep is over the limit of {RUNS} runs; take fewer values")));
        }
        Ok(Self { axes, runs })
    }

    /// Each axis, with its value in one run.
    pub fn point(&self, run: u64) -> impl Iterator<Item = (&Axis, f64)> {
        self.axes.iter().scan(self.runs, move |stride, axis| {
            *stride /= axis.count();
            Some((axis, axis.value(run / *stride % axis.count())))
        })
    }

    /// Appends the cells that say which run a row is.
    pub fn push_label(&self, row: &mut Vec<u8>, run: u64) {
        table::push_whole(row, run);
        for (axis, value) in self.point(run) {
            match axis.param {
                Some(_) => table::push_number(row, value),
                None => table::push_whole(row, value as u64),
            }
        }
    }
}

/// The runs whose number is `index` modulo `count`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn parse(text: &str) -> Result<Self, String> {
        let (index, count) = text.split_once('/').ok_or("write K/N, as in 0/4")?;
        match (flags::whole(index)?, flags::whole(count)?) {
            (index, count) if index < count => Ok(Self { index, count }),
            _ => Err("K counts from 0, so it must be less than N".into()),
        }
    }

    /// How many of these runs are its own.
    pub fn share(self, runs: u64) -> u64 {
        runs.saturating_sub(self.index).div_ceil(self.count)
    }

    /// The number of its `k`th run.
    pub fn run(self, k: u64) -> u64 {
        self.index + k * self.count
    }
}
