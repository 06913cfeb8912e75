//! Formulas from outside a scene, such as a plot's or a flag's, read against its names.

use impel_formula::Dimension;

use super::compile::{self, Baked, Context};
use super::report::{Report, Texts};
use super::tree::{Node, Value};
use crate::model::{Formula, Model};
use crate::source::SceneError;

/// Messages call each text by its `label`.
pub struct Outside<'a> {
    pub model: &'a Model,
    pub params: &'a [f64],
}

impl Outside<'_> {
    /// A formula for a plot or a measure.
    pub fn formula(&self, label: &str, text: &str) -> Result<Formula, SceneError> {
        self.read(label, text, |cx, node| compile::probe(cx, label, node))
    }

    /// A number, a quantity of that kind, or a formula of the params.
    pub fn number(&self, label: &str, text: &str, kind: Option<Dimension>) -> Result<f64, SceneError> {
        self.read(label, text, |cx, node| compile::setting(cx, label, node, kind))
    }

    fn read<T>(
        &self,
        label: &str,
        text: &str,
        read: impl FnOnce(Context, &Node) -> Option<T>,
    ) -> Result<T, SceneError> {
        let (report, baked) = (Report::new(Texts::new(label, text)), Baked::default());
        let cx = Context { report: &report, model: self.model, params: self.params, baked: &baked };
        let result = read(cx, &Node { value: Value::Text(text.to_owned()), span: 0..text.len() });
        report.finish(result).map(|(result, _)| result)
    }
}
