//! Reads a scene, and the files beside it, with the overrides of the command line.

use std::cell::RefCell;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Cursor, Read};
use std::num::NonZero;
use std::path::{Path, PathBuf};

use impel::internal::limits::THREADS;
use impel::internal::{Compiled, EXAMPLES, Example, Members, Model, limits};
use impel::{GreyImage, Loader, NoFiles, Overrides, Scene, SceneError};

use crate::failure::{Failure, Result, cause};
use crate::{console, flags, words};

/// The scene, and the flags that override it.
#[derive(clap::Args, Clone, Debug)]
pub struct SceneArgs {
    /// A scene file, or the name of a built-in example
    #[arg(value_name = "SCENE", help_heading = None)]
    pub scene: PathBuf,
    /// Give a param another value. Repeatable
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Scene")]
    pub set: Vec<String>,
    /// The seed of every random draw; `random` picks one and prints it
    #[arg(long, value_name = "N|random", value_parser = seed, help_heading = "Scene")]
    pub seed: Option<Seed>,
    /// The longest step of verlet and euler
    #[arg(long, value_name = "DT", allow_hyphen_values = true, help_heading = "Scene")]
    pub step: Option<String>,
    /// How time is stepped
    #[arg(long, value_name = "NAME", value_parser = ["auto", "adaptive", "verlet", "euler"], help_heading = "Scene")]
    pub integrator: Option<String>,
    /// How many threads to use; results do not depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads, help_heading = "Scene")]
    pub threads: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seed {
    Given(u64),
    Random,
}

fn seed(text: &str) -> Result<Seed, String> {
    match text {
        "random" => Ok(Seed::Random),
        _ => flags::whole(text).map(Seed::Given).map_err(|_| "give a whole number, 0 or more, or `random`".into()),
    }
}

fn threads(text: &str) -> Result<usize, String> {
    match flags::whole(text)? {
        count @ 1..=THREADS => Ok(count as usize),
        _ => Err(format!("give a number from 1 up to the limit of {THREADS}")),
    }
}

pub struct Loaded {
    pub scene: Scene,
    /// Every file that was read. No output may land on one.
    pub inputs: Vec<PathBuf>,
}

/// Takes what a message would call a file, and its bytes.
pub type Watch<'a> = &'a dyn Fn(&str, &[u8]);

impl SceneArgs {
    /// Loads the scene, prints its warnings, and sets the number of threads.
    pub fn load(&self) -> Result<Loaded> {
        self.load_watching(&|_, _| {})
    }

    /// The same, and shows `watch` the text of the scene and of each file that it reads.
    pub fn load_watching(&self, watch: Watch) -> Result<Loaded> {
        // With this thread in the pool, a step's many short parallel loops need not each wake another to begin.
        let threads = self.thread_count();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
        pool.map_err(|error| {
            Failure::Failed(format!("cannot start {threads} threads ({error}); try fewer --threads"))
        })?;
        let loaded = load(&self.scene, &self.overrides()?, watch)?;
        loaded.scene.warnings().iter().for_each(console::warning);
        if loaded.scene.model().groups.is_empty() {
            console::warning(format_args!("{} has no bodies; add a [[body]] table", self.scene.display()));
        }
        Ok(loaded)
    }

    pub fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get))
    }

    /// The names and values of `--set`.
    pub fn settings(&self) -> Result<Vec<(&str, &str)>> {
        self.set.iter().map(|text| flags::assignment(text, "--set wind=2")).collect()
    }

    fn overrides(&self) -> Result<Overrides> {
        let settings = self.settings()?.into_iter();
        let mut overrides = settings.fold(Overrides::new(), |overrides, (name, value)| overrides.set(name, value));
        if let Some(seed) = self.seed {
            overrides = overrides.seed(if let Seed::Given(seed) = seed { seed } else { random_seed() });
        }
        if let Some(step) = &self.step {
            overrides = overrides.world("step", step);
        }
        if let Some(integrator) = &self.integrator {
            overrides = overrides.world("integrator", integrator);
        }
        Ok(overrides)
    }
}

/// A seed that is short enough to type.
fn random_seed() -> u64 {
    let seed = RandomState::new().hash_one(()) % 1_000_000_000;
    console::note(format_args!("repeat this run with --seed {seed}"));
    seed
}

/// What SCENE names.
pub enum Found {
    Example(&'static Example),
    File(Vec<u8>),
}

/// Finds a file or, where there is none of that name, a built-in example.
pub fn find(scene: &Path) -> Result<Found> {
    match EXAMPLES.iter().find(|example| scene == Path::new(example.name) && !scene.is_file()) {
        Some(example) => Ok(Found::Example(example)),
        None => read(scene, limits::SCENE_BYTES).map(Found::File).map_err(|error| unreadable(scene, &error)),
    }
}

fn load(path: &Path, overrides: &Overrides, watch: Watch) -> Result<Loaded> {
    let mut inputs = Vec::new();
    let scene = match find(path)? {
        Found::Example(example) => {
            watch("the scene", example.text.as_bytes());
            Scene::load(example.name, example.text.as_bytes(), &NoFiles, overrides)?
        }
        Found::File(bytes) => {
            inputs.push(path.into());
            watch("the scene", &bytes);
            compile(path, &bytes, overrides, &mut inputs, watch)?
        }
    };
    Ok(Loaded { scene, inputs })
}

/// Compiles the text of the scene at `path`, and adds the files that it names to `inputs`.
#[cfg(feature = "studio")]
pub fn beside(
    path: &Path,
    bytes: &[u8],
    overrides: &Overrides,
    inputs: &mut Vec<PathBuf>,
) -> Result<Scene, SceneError> {
    compile(path, bytes, overrides, inputs, &|_, _| {})
}

fn compile(
    path: &Path,
    bytes: &[u8],
    overrides: &Overrides,
    inputs: &mut Vec<PathBuf>,
    watch: Watch,
) -> Result<Scene, SceneError> {
    let files = Beside { folder: path.parent().unwrap_or(path), read: RefCell::default(), watch };
    let scene = Scene::load(&path.display().to_string(), bytes, &files, overrides);
    inputs.extend(files.read.into_inner());
    scene
}

fn unreadable(scene: &Path, error: &io::Error) -> Failure {
    let name = scene.display().to_string();
    if error.kind() != io::ErrorKind::NotFound {
        return cannot_read(scene, error);
    }
    let beside =
        std::fs::read_dir(Path::new(".").join(scene.parent().unwrap_or(scene))).into_iter().flatten().flatten();
    let files = beside.map(|entry| scene.with_file_name(entry.file_name()).display().to_string());
    let files: Vec<_> = files.filter(|file| file.contains(".toml")).collect();
    let with_extension = files.iter().map(String::as_str).find(|file| file.starts_with(&format!("{name}.")));
    let known = files.iter().map(String::as_str).chain(EXAMPLES.iter().map(|example| example.name));
    let advice = match with_extension.or_else(|| impel_formula::nearest(&name, known)) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`impel examples` lists the examples".into(),
    };
    Failure::BadInput(format!("there is no file or example called `{name}`; {advice}"))
}

/// The body or group that a flag names.
pub fn find_bodies(model: &Model, name: &str, flag: &str) -> Result<Members> {
    model.find(name).ok_or_else(|| {
        let names: Vec<_> = model.body_names().collect();
        Failure::BadInput(format!("{flag}: there is no body called `{name}`; {}", words::suggestion(name, &names)))
    })
}

/// The index of the param that `--vary` names. It must be one number.
pub fn find_param(model: &Model, name: &str) -> Result<usize> {
    let refuse = |why: String| Err(Failure::BadInput(format!("--vary: {why}")));
    match model.param_index(name) {
        Some(index) if model.params[index].slots.len() == 1 => Ok(index),
        Some(_) => refuse(format!("`{name}` is a vector; make a param of each component that should vary")),
        None if model.params.is_empty() => refuse(format!("the scene has no params; add `{name}` under [params]")),
        None => {
            let names: Vec<_> = model.params.iter().map(|param| param.name.as_str()).collect();
            refuse(format!("there is no param called `{name}`; {}", words::suggestion(name, &names)))
        }
    }
}

/// A whole file that the command line names.
pub fn input(path: &Path, limit: usize) -> Result<Vec<u8>> {
    read(path, limit).map_err(|error| cannot_read(path, &error))
}

fn cannot_read(path: &Path, error: &io::Error) -> Failure {
    Failure::BadInput(format!("cannot read {}: {}", path.display(), cause(error)))
}

/// A whole file, unless it has more than `limit` bytes.
pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over the limit of {} MiB", limit >> 20));
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        Self::Diagnostics(error.to_string())
    }
}

/// Reads paths relative to the scene's folder, and remembers them.
struct Beside<'a> {
    folder: &'a Path,
    read: RefCell<Vec<PathBuf>>,
    watch: Watch<'a>,
}

impl Loader for Beside<'_> {
    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        // A scene written on Windows may part its folders with backslashes.
        let as_written = self.folder.join(name);
        let path = if as_written.exists() { as_written } else { self.folder.join(name.replace('\\', "/")) };
        let bytes = read(&path, limits::FILE_BYTES).map_err(|error| cause(&error));
        self.read.borrow_mut().push(path);
        bytes.inspect(|bytes| (self.watch)(name, bytes))
    }

    fn grey_image(&self, bytes: &[u8]) -> Result<GreyImage, String> {
        grey_png(bytes).map_err(|error| format!("it cannot be read as a grey PNG: {error}"))
    }

    fn gltf_triangles(&self, path: &str, gltf: Vec<u8>) -> Result<Vec<[[f32; 3]; 3]>, String> {
        // The files that it names lie beside it.
        let folder = &path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
        let beside = |name: &str| self.read(&format!("{folder}{name}")).map_err(io::Error::other);
        let model = impel_gltf::Model::read(gltf, &beside).map_err(|error| error.to_string())?;
        let pose: Vec<_> = model.nodes().iter().map(|node| node.world).collect();
        let mut triangles = Vec::new();
        for shape in model.shapes().map_err(|error| error.to_string())? {
            let vertices = shape.vertices(&pose);
            triangles.extend(shape.triangles.iter().map(|corners| corners.map(|k| vertices[k as usize].to_array())));
        }
        Ok(triangles)
    }
}

/// Reads any bit depth. Paint programs often save grey as RGB or with a palette, so those pass if they hold no colour.
fn grey_png(bytes: &[u8]) -> io::Result<GreyImage> {
    /// How far apart a pixel's channels may be, as a share of white, from dithering and colour profiles.
    const STILL_GREY: f64 = 0.02;
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let (width, height) = (reader.info().width as usize, reader.info().height as usize);
    if (width - 1).saturating_mul(height - 1) > limits::TERRAIN_TILES {
        return Err(io::Error::other(format!(
            "{width} × {height} is over the limit of {} tiles",
            limits::TERRAIN_TILES
        )));
    }
    let mut pixels = vec![0; reader.output_buffer_size().ok_or(io::ErrorKind::OutOfMemory)?];
    let layout = reader.next_frame(&mut pixels)?;
    let depth = layout.bit_depth as usize / 8;
    let colors = if layout.color_type.samples() >= 3 { 3 } else { 1 };
    let level = |sample: &[u8]| f64::from(u16::from_be_bytes([sample[0], sample[depth - 1]])) / f64::from(u16::MAX);
    let grey = |pixel: &[u8]| {
        let mut levels = pixel.chunks(depth).take(colors).map(level);
        let first = levels.next().unwrap_or_default();
        let is_grey = levels.all(|level| (level - first).abs() <= STILL_GREY);
        is_grey.then_some(first).ok_or_else(|| io::Error::other("it has colours; save it as greyscale"))
    };
    let pixels = pixels[..layout.buffer_size()].chunks(depth * layout.color_type.samples());
    Ok(GreyImage::new(layout.width as usize, pixels.map(grey).collect::<io::Result<_>>()?))
}
