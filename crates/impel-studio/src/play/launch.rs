//! From text to a player.

use std::path::PathBuf;
use std::time::Duration;

use impel::internal::toml::Node;
use impel::internal::{Arrows, Compiled, Control};
use impel::{NoFiles, Overrides, Problem, Scene, SceneError, Simulation};
use impel_render::{Foresight, Keep, Stage};

use super::Player;
use crate::host::Disk;
use crate::task::Deadline;
use crate::text::{self, Tweaks};

/// How much work may go into looking ahead to frame the motion, in steps times bodies.
const FORESIGHT: f64 = 2e6;

pub struct Launch {
    pub name: String,
    pub text: String,
    /// Where the scene lies, if it may read the files beside it.
    pub home: Option<(PathBuf, Disk)>,
    pub tweaks: Tweaks,
    /// The stage of the version before, and how much of its framing to keep.
    pub earlier: Option<(Stage, Keep)>,
    /// How long looking ahead may take.
    pub patience: Duration,
}

pub struct Launched {
    pub player: Player,
    /// The scene as the text has it, with no tweak, and that text's tree.
    pub written: (Scene, Node),
    /// Those that still hold.
    pub tweaks: Tweaks,
    /// Whether the earlier viewpoint still makes sense.
    pub keeps_view: bool,
    /// The least potential energy that was foreseen, in a small scene with `gravity`.
    pub lowest: Option<f64>,
}

pub enum Refusal {
    /// The text has mistakes.
    Text(Vec<Problem>),
    /// The text is sound, but not with the tweaks.
    Tweaks(String),
    /// It cannot take its first step.
    Start(String),
}

/// With the files that the scene names, whether or not they could be read.
pub type Outcome = (Result<Launched, Refusal>, Vec<PathBuf>);

impl Launch {
    pub fn run(self) -> Outcome {
        let mut files = Vec::new();
        (self.attempt(&mut files), files)
    }

    fn attempt(mut self, files: &mut Vec<PathBuf>) -> Result<Launched, Refusal> {
        let written = self.compile(&self.text, files).map_err(|error| Refusal::Text(error.problems().into()))?;
        let tree = text::tree(&self.text).ok_or(Refusal::Text(Vec::new()))?;
        self.tweaks.retain_valid(&tree);
        let scene = match self.tweaks.is_empty() {
            true => written.clone(),
            false => self
                .compile(&self.tweaks.write(&self.text, &tree), &mut Vec::new())
                .map_err(|error| Refusal::Tweaks(error.problems()[0].message().into()))?,
        };
        // Any arrow may be switched on later, and needs its scale.
        let all = Arrows { velocity: true, acceleration: true, forces: true };
        let arrows = if scene.model().world.large { scene.model().view.arrows } else { all };
        let (foresight, deadline) =
            (Foresight { until: scene.duration(), effort: FORESIGHT, arrows }, Deadline::after(self.patience));
        let player = Player::new(scene, |start| Stage::set_while(start, foresight, &|| !deadline.has_passed()));
        let mut player = player.map_err(|error| match self.tweaks.is_empty() {
            true => Refusal::Start(error.to_string()),
            false => Refusal::Tweaks(error.to_string()),
        })?;
        let keeps_view = self.earlier.is_some_and(|(earlier, keep)| player.stage.inherit(&earlier, keep));
        let lowest = lowest_potential(&player.scene, Deadline::after(self.patience / 2));
        Ok(Launched { player, lowest, written: (written, tree), tweaks: self.tweaks, keeps_view })
    }

    fn compile(&self, text: &str, files: &mut Vec<PathBuf>) -> Result<Scene, SceneError> {
        match &self.home {
            Some((path, disk)) => (disk.compile)(path, text.as_bytes(), files),
            None => Scene::load(&self.name, text.as_bytes(), &NoFiles, &Overrides::new()),
        }
    }
}

/// Weight's potential energy is zero at the origin, which may lie anywhere. Its bar reads better from its lowest.
fn lowest_potential(scene: &Scene, deadline: Deadline) -> Option<f64> {
    const GLANCES: f64 = 500.0;
    let has_weight = scene.model().gravity.is_some() && !scene.model().world.large;
    let mut simulation = has_weight.then(|| Simulation::new(scene).ok())??;
    let mut lowest = simulation.energy()?.potential;
    for t in (1..=GLANCES as u32).map(|k| scene.duration() * f64::from(k) / GLANCES) {
        while !deadline.has_passed() && simulation.step_toward(t) == Ok(true) {}
        if simulation.time() < t {
            break;
        }
        lowest = lowest.min(simulation.energy()?.potential);
    }
    Some(lowest)
}
