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
use crate::text;

/// How much work may go into looking ahead to frame the motion, in steps times bodies.
const FORESIGHT: f64 = 2e6;

/// A scene's text, and where it lies.
pub struct Source {
    pub name: String,
    pub text: String,
    /// Its path, if it may read the files beside it.
    pub home: Option<(PathBuf, Disk)>,
}

/// How to frame a new run.
pub struct Framing {
    /// The stage of the version before, and how much of it to keep.
    pub earlier: Option<(Stage, Keep)>,
    /// How long looking ahead may take.
    pub patience: Duration,
}

/// A text that compiles and can start.
pub struct Checked {
    pub scene: Scene,
    pub tree: Node,
}

pub struct Launched {
    pub player: Player,
    /// Whether the earlier viewpoint still makes sense.
    pub keeps_view: bool,
    /// The least potential energy that was foreseen, in a small scene with `gravity`.
    pub lowest: Option<f64>,
}

pub enum Refusal {
    /// The text has mistakes.
    Text(Vec<Problem>),
    /// It cannot take its first step.
    Start(String),
}

impl Refusal {
    /// The first thing that is wrong.
    pub fn reason(&self) -> &str {
        match self {
            Self::Text(problems) => problems.first().map_or("the text is not TOML", Problem::message),
            Self::Start(why) => why,
        }
    }
}

impl Source {
    /// Checks the text, and with a `framing` starts a run of it. Lists the `files` that it names, read or not.
    pub fn launch(
        &self,
        framing: Option<Framing>,
        files: &mut Vec<PathBuf>,
    ) -> Result<(Checked, Option<Launched>), Refusal> {
        let scene = self.compile(files).map_err(|error| Refusal::Text(error.problems().into()))?;
        let tree = text::tree(&self.text).ok_or(Refusal::Text(Vec::new()))?;
        let launched = match framing {
            Some(framing) => framing.start(scene.clone()).map(Some),
            None => Simulation::new(&scene).map(|_| None),
        };
        Ok((Checked { scene, tree }, launched.map_err(|error| Refusal::Start(error.to_string()))?))
    }

    fn compile(&self, files: &mut Vec<PathBuf>) -> Result<Scene, SceneError> {
        match &self.home {
            Some((path, disk)) => (disk.compile)(path, self.text.as_bytes(), files),
            None => Scene::load(&self.name, self.text.as_bytes(), &NoFiles, &Overrides::new()),
        }
    }
}

impl Framing {
    fn start(self, scene: Scene) -> Result<Launched, impel::RunError> {
        // Any arrow may be switched on later, and needs its scale.
        let all = Arrows { velocity: true, acceleration: true, forces: true };
        let arrows = if scene.model().is_crowded() { scene.model().view.arrows } else { all };
        let (foresight, deadline) =
            (Foresight { until: scene.duration(), effort: FORESIGHT, arrows }, Deadline::after(self.patience));
        let mut player = Player::new(scene, |start| Stage::set_while(start, foresight, &|| !deadline.has_passed()))?;
        let keeps_view = self.earlier.is_some_and(|(earlier, keep)| player.stage.inherit(&earlier, keep));
        let lowest = lowest_potential(&player.scene, Deadline::after(self.patience / 2));
        Ok(Launched { player, keeps_view, lowest })
    }
}

/// Weight's potential energy is zero at the origin, which may lie anywhere. Its bar reads better from its lowest.
fn lowest_potential(scene: &Scene, deadline: Deadline) -> Option<f64> {
    const GLANCES: f64 = 500.0;
    let has_weight = scene.model().gravity.is_some() && !scene.model().is_crowded();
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
