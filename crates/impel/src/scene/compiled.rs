//! What the engine and its front ends need of a scene.

use std::ops::Range;
use std::sync::Arc;

use impel_formula::Dimension;

use super::report::Report;
use super::{Outside, Overrides, Scene, syntax};
use crate::model::{Formula, Model};
use crate::source::SceneError;
use crate::state::State;
use crate::view::StateView;

/// The methods of a [`Scene`] that are outside the public library.
#[doc(hidden)]
pub trait Compiled {
    /// What stays constant during a run.
    fn model(&self) -> &Arc<Model>;

    /// The state at time 0, before any force is worked out. It shares its columns with the scene.
    fn start(&self) -> State;

    /// The same, as front ends read it.
    fn start_view(&self) -> StateView<'_>;

    /// The start value of a param, by its place in the model.
    fn value(&self, param: usize) -> &[f64];

    /// The scene with other numbers for some params, by their places in the model, and perhaps another seed.
    fn vary(&self, values: &[(usize, f64)], seed: Option<u64>) -> Result<Scene, SceneError>;

    /// A copy for a thread that restarts it often. A clone would share its reference counts, which the cores then fight over.
    fn unshared(&self) -> Scene;

    /// Compiles a formula for a plot or a measure. Messages call it `label`.
    fn formula(&self, label: &str, text: &str) -> Result<Formula, SceneError>;

    /// Works out a number, a quantity of that kind, or a formula of the params.
    fn number(&self, label: &str, text: &str, kind: Option<Dimension>) -> Result<f64, SceneError>;

    /// Where a value stands in the scene's text, by its path: `["params", "wind", "value"]` or `["body", "0", "position"]`.
    fn span_of(&self, path: &[&str]) -> Option<Range<usize>>;
}

impl Compiled for Scene {
    fn model(&self) -> &Arc<Model> {
        &self.model
    }

    fn start(&self) -> State {
        self.start.clone()
    }

    fn start_view(&self) -> StateView<'_> {
        StateView::new(&self.model, &self.start)
    }

    fn value(&self, param: usize) -> &[f64] {
        &self.start.params[self.model.params[param].slots.clone()]
    }

    fn vary(&self, values: &[(usize, f64)], seed: Option<u64>) -> Result<Scene, SceneError> {
        self.restarted(values, seed.unwrap_or(self.seed()))
            .map_or_else(|| self.rebuild(&self.overrides(values, seed)), Ok)
    }

    fn unshared(&self) -> Scene {
        self.rebuild(&Overrides::new()).unwrap_or_else(|_| self.clone())
    }

    fn formula(&self, label: &str, text: &str) -> Result<Formula, SceneError> {
        Outside { model: &self.model, params: &self.start.params }.formula(label, text)
    }

    fn number(&self, label: &str, text: &str, kind: Option<Dimension>) -> Result<f64, SceneError> {
        Outside { model: &self.model, params: &self.start.params }.number(label, text, kind)
    }

    fn span_of(&self, path: &[&str]) -> Option<Range<usize>> {
        // An override has taken the place of the written value in the scene's own tree.
        let tree = syntax::parse(&Report::new(self.origin.texts.clone()))?;
        let node = path
            .iter()
            .try_fold(&tree, |node, step| node.get(step).or_else(|| node.items().get(step.parse::<usize>().ok()?)));
        node.map(|node| node.span.clone())
    }
}
