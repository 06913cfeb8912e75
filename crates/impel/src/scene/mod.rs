//! Scenes: from text, through one definition of the format, to a model and its start state.

mod body_file;
mod builder;
mod compile;
mod compiled;
mod definition;
mod examples;
mod files;
mod mesh_file;
mod outside;
mod overrides;
#[allow(missing_docs, reason = "internal")]
mod report;
mod syntax;
pub mod toml;
#[allow(missing_docs, reason = "internal")]
mod tree;
mod vary;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use builder::{KeyValue, Part, SceneBuilder};
pub use compiled::Compiled;
pub use definition::{reference, schema};
pub use examples::{EXAMPLES, Example, STARTER};
use files::{Cache, Files};
pub use files::{GreyImage, Loader, NoFiles};
pub use outside::Outside;
pub use overrides::Overrides;
use report::{Report, Texts};
use tree::Node;

use crate::limits;
use crate::model::Model;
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
    ///
    /// ```no_run
    /// use impel::{Overrides, Scene};
    ///
    /// let beside = |path: &str| std::fs::read(std::path::Path::new("scenes").join(path));
    /// let scene = Scene::load("orbit.toml", &beside("orbit.toml")?, &beside, &Overrides::new())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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

    /// One of the built-in examples, by the name that `impel examples` lists. Their contents may change from release to
    /// release.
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

    /// The names under `[params]`, in the scene's order.
    pub fn param_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.model.params.iter().map(|param| param.name.as_str())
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
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene")
            .field("name", &self.origin.texts.name())
            .field("title", &self.title())
            .finish_non_exhaustive()
    }
}
