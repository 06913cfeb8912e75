//! The top of a scene, and `[world]`.

use super::Compiler;
use super::field::Field;
use super::formula_builder::FormulaBuilder;
use crate::model::{Integrator, Quality};
use crate::scene::tree::Value as Written;

impl Compiler<'_> {
    /// What needs no formula.
    pub fn basics(&mut self, root: Field) {
        let integer = |key| if let Written::Integer(value) = root.key("world").key(key).node.value { value } else { 0 };
        self.model.title = root.word("title").to_owned();
        self.model.about = root.word("about").trim().to_owned();
        self.model.world.dimensions = if integer("dimensions") == 3 { 3 } else { 2 };
        self.model.world.seed = integer("seed").cast_unsigned();
        self.model.world.sleep = root.key("world").node.flag("sleep");
        self.model.world.quality = match root.key("world").word("quality") {
            "exact" => Quality::Exact,
            "realtime" => Quality::Realtime,
            _ => Quality::Auto,
        };
    }

    /// Returns the duration, which is no part of the model.
    pub fn world(&mut self, world: Field) -> f64 {
        let mut builder = FormulaBuilder::plain(self.context());
        let gravity = builder.vector_formula(world.key("gravity"));
        let [duration, step, tolerance] = ["duration", "step", "tolerance"].map(|key| builder.number(world.key(key)));
        let integrator = match world.word("integrator") {
            "adaptive" => Integrator::Adaptive,
            "verlet" => Integrator::Verlet,
            "euler" => Integrator::Euler,
            _ => Integrator::Auto,
        };
        if integrator == Integrator::Adaptive && step.is_some() {
            self.report.warn(world.key("step").span(), "`adaptive` chooses its own steps, so `step` has no effect");
        } else if tolerance.is_some()
            && (step.is_some() || matches!(integrator, Integrator::Verlet | Integrator::Euler))
        {
            self.report
                .warn(world.key("tolerance").span(), "`tolerance` is for `adaptive`, and has no effect on fixed steps");
        }
        self.model.gravity = gravity;
        (self.model.world.integrator, self.model.world.step, self.model.world.tolerance) =
            (integrator, step, tolerance);
        duration.unwrap_or_default()
    }
}
