//! From a checked tree to a model and its start state.

mod access;
mod advice;
mod bodies;
mod context;
mod declare;
mod drives;
mod fabric;
mod field;
mod forces;
mod gestures;
mod idle;
mod links;
mod naming;
mod order;
mod outside;
mod paint;
mod params;
mod rotation;
mod rules;
mod set;
mod view;

mod scope;
mod staging;
mod surfaces;
mod terrain;
mod workshop;
mod world;

pub use context::{Baked, Context};
use field::Field;
pub use outside::{probe, setting};

use super::files::Files;
use super::report::Report;
use super::tree::Node;
use crate::model::{Input, Model};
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
    compiler.paint_surfaces(root);
    compiler.view(root.key("view"));
    let mut drafts = compiler.bodies(root, &listed);
    let mut fabrics = compiler.fabrics(root, &mut drafts);
    let is_staged = compiler.stage(&drafts, &mut fabrics);
    compiler.links(root, is_staged);
    compiler.weave(&fabrics, is_staged);
    compiler.forces(root);
    compiler.rules(root);
    compiler.gestures(root);
    if report.is_clean() {
        compiler.model.find_start_only_params(&compiler.baked.params.borrow());
        advice::give(compiler.context(), root, &compiler.start);
        idle::warn(compiler.context(), root, &compiler.start);
    }
    let Compiler { model, start, baked, .. } = compiler;
    Output { model, start, duration, baked }
}

impl Compiler<'_> {
    fn context(&self) -> Context<'_> {
        Context { report: self.report, model: &self.model, params: &self.start.params, baked: &self.baked }
    }
}
