//! From a checked tree to a model and its start state.

mod access;
mod advice;
mod bodies;
mod budget;
mod context;
mod declare;
mod drives;
mod fabric;
mod field;
mod forces;
mod gestures;
mod idle;
mod ignores;
mod joints;
mod links;
mod naming;
mod order;
mod outside;
mod paint;
mod params;
mod reeving;
mod rotation;
mod rules;
mod set;
mod view;

mod formula_builder;
mod scope;
mod staging;
mod surfaces;
mod terrain;
mod world;

use std::sync::Arc;

pub use context::{Baked, Context};
use field::Field;
pub use outside::{probe, setting};

use super::files::{BodyFile, Files};
use super::report::Report;
use super::tree::Node;
use crate::model::{Independence, Input, Model};
use crate::state::State;

type Graph = impel_formula::Graph<Input>;

/// A scene that is ready to run.
pub struct Output {
    pub model: Model,
    pub start: State,
    pub duration: f64,
    pub baked: Baked,
}

/// The model as it grows. A phase that meets a mistake reports it and leaves a stand-in, so that the rest go on.
struct Compiler<'a> {
    report: &'a Report,
    model: Model,
    start: State,
    baked: Baked,
}

/// The output means nothing unless the report is still clean.
pub fn compile(tree: &Node, report: &Report, files: &mut Files) -> Output {
    let root = Field::root(tree);
    let mut compiler = Compiler { report, model: Model::default(), start: State::default(), baked: Baked::default() };
    compiler.basics(root);
    compiler.params(root);
    let duration = compiler.world(root.key("world"));
    compiler.surfaces(root, files);
    let listed = compiler.declare(root, files);
    if compiler.budget(root) {
        compiler.define(root, &listed, files);
    }
    let Compiler { model, start, baked, .. } = compiler;
    Output { model, start, duration, baked }
}

impl Compiler<'_> {
    /// Makes all that has been declared. `listed` has each `[[body]]`'s file.
    fn define(&mut self, root: Field, listed: &[Option<Arc<BodyFile>>], files: &mut Files) {
        self.paint_surfaces(root);
        self.view(root.key("view"));
        let mut drafts = self.bodies(root, listed, files);
        let mut fabrics = self.fabrics(root, &mut drafts);
        let is_staged = self.stage(&drafts, &mut fabrics);
        self.links(root, is_staged);
        self.weave(&fabrics, is_staged);
        self.joints(root, is_staged);
        self.ignores(root);
        self.readouts(root.key("view"));
        self.forces(root);
        self.rules(root);
        self.gestures(root);
        if self.report.is_clean() {
            self.model.pins = crate::collide::find_pins(&self.model, &self.start);
            self.model.joined = crate::collide::find_joined(&self.start);
            self.model.has_off_centre_springs = self.start.links.iter().any(crate::forces::spring::is_off_centre);
            self.check_crowding(root);
            self.model.independence = Independence::of(&self.model, |group| self.model.template_nature(group).is_point);
            self.model.find_start_only_params(&self.baked.params.borrow());
            advice::give(self.context(), root, &self.start);
            idle::warn(self.context(), root, &self.start);
        }
    }

    fn context(&self) -> Context<'_> {
        Context { report: self.report, model: &self.model, params: &self.start.params, baked: &self.baked }
    }
}
