//! What a joint's formula reads, carried on from one moment into the step that follows it.

use crate::model::{Formula, Input};
use crate::state::Moment;

/// Each of a formula's inputs at some moment, with its first two derivatives with respect to time.
#[derive(Clone, Debug, Default)]
pub struct Readings(Vec<[f64; 3]>);

impl Readings {
    pub fn new(at: &Moment, formula: &Formula) -> Self {
        let rate = |slot, order| at.read(Input::ParamRate { slot, order }, 0);
        let read = |&input: &Input| match input {
            Input::Time => [at.t, 1.0, 0.0],
            Input::Param(slot) => [at.read(input, 0), rate(slot, 1), rate(slot, 2)],
            Input::ParamRate { slot, order: 1 } => [rate(slot, 1), rate(slot, 2), 0.0],
            _ => [at.read(input, 0), 0.0, 0.0],
        };
        Self(formula.inputs().iter().map(read).collect())
    }

    /// Works the formula out this long after that moment. `given` may supply an input, from its place among them.
    #[inline]
    pub fn eval(&self, formula: &Formula, elapsed: f64, given: impl Fn(usize, Input) -> Option<f64>, out: &mut [f64]) {
        // A formula asks for its inputs in their order.
        let mut places = 0..;
        let read = |input| {
            let place = places.next().unwrap_or_default();
            let [value, rate, acceleration] = self.0[place];
            given(place, input).unwrap_or(value + (rate + 0.5 * acceleration * elapsed) * elapsed)
        };
        formula.eval(read, out);
    }
}
