//! Scenes: from text, through one definition of the format, to a model and its start state.

mod builder;
mod compile;
mod definition;
mod examples;
mod files;
mod overrides;
#[allow(missing_docs)]
mod report;
mod syntax;
pub mod toml;
#[allow(missing_docs)]
mod tree;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

pub use builder::{KeyValue, Part, SceneBuilder};
use compile::{Baked, Context};
pub use definition::{reference, schema};
pub use examples::{EXAMPLES, Example};
use files::{Cache, Files};
pub use files::{GreyImage, Loader, NoFiles};
use impel_formula::Dimension;
pub use overrides::Overrides;
use overrides::Setting;
use report::{Report, Texts};
use tree::{Node, Value};

use crate::limits;
use crate::model::{Formula, Model};
use crate::source::{Problem, SceneError, decode};
use crate::state::State;

/// A checked and compiled scene, from which any number of simulations can start. A clone is cheap.
///
/// ```
/// use impel::{Overrides, Scene};
///
/// let scene = Scene::parse("[params]\nheight = 2\n[[body]]\nposition = [0, 'height']")?;
/// let higher = scene.with(&Overrides::new().set("height", "10 ft"))?;
/// assert_eq!(higher.param("height"), Some([3.048].as_slice()));
/// # Ok::<(), impel::SceneError>(())
/// ```
#[derive(Clone)]
pub struct Scene {
    origin: Arc<Origin>,
    model: Arc<Model>,
    start: State,
    /// The params that have been given other numbers since the scene was compiled.
    varied: Vec<(usize, f64)>,
}

/// What one compilation read and found.
struct Origin {
    texts: Texts,
    /// With the overrides written in, but not the defaults.
    tree: Node,
    files: Cache,
    duration: f64,
    warnings: Vec<Problem>,
    /// The slots of the params that have shaped the model.
    baked_params: BTreeSet<u32>,
    baked_seed: bool,
    baked_start: bool,
}

impl Scene {
    /// Reads a scene that names no files.
    pub fn parse(text: &str) -> Result<Self, SceneError> {
        Self::load("scene", text.as_bytes(), &NoFiles, &Overrides::new())
    }

    /// Reads a scene in UTF-8, UTF-16 or Windows-1252. Messages call it `name`, and its files come from `loader`.
    pub fn load(name: &str, bytes: &[u8], loader: &dyn Loader, overrides: &Overrides) -> Result<Self, SceneError> {
        if bytes.len() > limits::SCENE_BYTES {
            let message = format!(
                "the scene is past the limit of {} MiB: put long lists of bodies in a `file`",
                limits::SCENE_BYTES >> 20
            );
            return Err(Problem::of(name, message).into());
        }
        let report = Report::new(Texts::new(name, &decode(bytes).map_err(|why| Problem::of(name, why))?));
        match syntax::parse(&report) {
            Some(tree) => Self::build(tree, report, Files { loader, cache: Cache::default() }, overrides),
            None => report.finish(None).map(|(scene, _)| scene),
        }
    }

    /// One of the built-in examples, by the name that `impel examples` lists.
    pub fn example(name: &str) -> Result<Self, SceneError> {
        let Some(example) = EXAMPLES.iter().find(|example| example.name == name) else {
            return Err(Problem::of(
                name,
                report::unknown("example", name, EXAMPLES.iter().map(|example| example.name)),
            )
            .into());
        };
        Self::load(name, example.text.as_bytes(), &NoFiles, &Overrides::new())
    }

    fn build(mut tree: Node, mut report: Report, mut files: Files, overrides: &Overrides) -> Result<Self, SceneError> {
        overrides.apply(&mut tree, &mut report);
        let mut resolved = tree.clone();
        let output =
            definition::conform(&mut resolved, &report).then(|| compile::compile(&resolved, &report, &mut files));
        let texts = report.texts.clone();
        let (compile::Output { model, start, duration, baked }, warnings) = report.finish(output)?;
        let (baked_params, baked_seed, baked_start) = (baked.params.into_inner(), baked.seed.get(), baked.start.get());
        let origin =
            Origin { texts, tree, files: files.cache, duration, warnings, baked_params, baked_seed, baked_start };
        Ok(Self { origin: Arc::new(origin), model: Arc::new(model), start, varied: Vec::new() })
    }

    /// The same scene with some values changed. Changing only numbers and the seed takes microseconds, unless they
    /// shape the scene, as a `count` or a surface does.
    pub fn with(&self, overrides: &Overrides) -> Result<Self, SceneError> {
        let number = |(name, setting): &(String, Setting)| match setting {
            Setting::Number(value) => Some((self.model.param_index(name)?, *value)),
            Setting::Text(_) => None,
        };
        match overrides.params.iter().map(number).collect::<Option<Vec<_>>>() {
            Some(values) if overrides.world.is_empty() => self.vary(&values, overrides.seed),
            _ => self.rebuild(overrides),
        }
    }

    fn rebuild(&self, overrides: &Overrides) -> Result<Self, SceneError> {
        let (tree, report) = self.current();
        Self::build(tree, report, Files { loader: &NoFiles, cache: self.origin.files.clone() }, overrides)
    }

    /// The tree with every change written in.
    fn current(&self) -> (Node, Report) {
        let (mut tree, mut report) = (self.origin.tree.clone(), Report::new(self.origin.texts.clone()));
        self.overrides(&self.varied, Some(self.seed())).apply(&mut tree, &mut report);
        (tree, report)
    }

    fn overrides(&self, values: &[(usize, f64)], seed: Option<u64>) -> Overrides {
        let params =
            values.iter().map(|&(param, value)| (self.model.params[param].name.clone(), Setting::Number(value)));
        Overrides { params: params.collect(), seed, world: Vec::new() }
    }

    /// Other numbers in the same compiled model. None if that is not enough, or if any of them is wrong.
    fn restarted(&self, values: &[(usize, f64)], seed: u64) -> Option<Self> {
        let (origin, before, reseeded) = (&self.origin, &self.start.params, seed != self.seed());
        let mut scene = self.clone();
        if reseeded {
            Arc::make_mut(&mut scene.model).world.seed = Some(seed).filter(|_| !origin.baked_seed)?;
        }
        let Self { model, start, varied, .. } = &mut scene;
        for &(param, value) in values {
            model.animations.iter().all(|animation| animation.param != param).then_some(())?;
            model.hold_param(&mut start.params, param, &[value]).ok()?;
            varied.retain(|&(other, _)| other != param);
            varied.push((param, value));
        }
        model.follow_params(before, &mut start.params).ok()?;
        let is_kept = |&slot: &u32| before[slot as usize].to_bits() == start.params[slot as usize].to_bits();
        origin.baked_params.iter().all(is_kept).then_some(())?;
        model.restage(start, before, reseeded).ok()?;
        (!origin.baked_start || start.bodies.same_but_for_materials(&self.start.bodies)).then_some(())?;
        model.follow(start, before).ok()?;
        Some(scene)
    }

    /// Its `title`; empty if it has none.
    pub fn title(&self) -> &str {
        &self.model.title
    }

    /// Its `about`; empty if it has none.
    pub fn about(&self) -> &str {
        &self.model.about
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.model.world.dimensions
    }

    /// How long a run of it goes on, unless told otherwise.
    pub fn duration(&self) -> f64 {
        self.origin.duration
    }

    /// What decides its random draws.
    pub fn seed(&self) -> u64 {
        self.model.world.seed
    }

    /// A param's value at the start: one number, or a vector's components.
    pub fn param(&self, name: &str) -> Option<&[f64]> {
        self.model.param_index(name).map(|param| self.value(param))
    }

    /// What is allowed, but probably not meant.
    pub fn warnings(&self) -> &[Problem] {
        &self.origin.warnings
    }

    /// The text that it was read from.
    pub fn text(&self) -> &str {
        self.origin.texts.scene()
    }

    /// The scene as a file, with every override and default written out. It gives the same motion, bit for bit.
    pub fn resolved(&self) -> String {
        let (mut tree, report) = self.current();
        definition::conform(&mut tree, &report);
        tree.document()
    }

    /// Reads a text from outside the scene, against the scene's names.
    fn read<T>(
        &self,
        label: &str,
        text: &str,
        read: impl FnOnce(Context, &Node) -> Option<T>,
    ) -> Result<T, SceneError> {
        let (report, baked) = (Report::new(Texts::new(label, text)), Baked::default());
        let cx = Context { report: &report, model: &self.model, params: &self.start.params, baked: &baked };
        let result = read(cx, &Node { value: Value::Text(text.to_owned()), span: 0..text.len() });
        report.finish(result).map(|(result, _)| result)
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene")
            .field("name", &self.origin.texts.name())
            .field("title", &self.title())
            .finish_non_exhaustive()
    }
}

/// What the engine and its front ends need of a [`Scene`].
pub trait Compiled {
    /// What stays constant during a run.
    fn model(&self) -> &Arc<Model>;

    /// The state at time 0, before any force is worked out. It shares its columns with the scene.
    fn start(&self) -> State;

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
        self.read(label, text, |cx, node| compile::probe(cx, label, node))
    }

    fn number(&self, label: &str, text: &str, kind: Option<Dimension>) -> Result<f64, SceneError> {
        self.read(label, text, |cx, node| compile::setting(cx, label, node, kind))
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
