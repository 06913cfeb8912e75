//! Keeps the running scene up with the document: a valid version takes over, and an invalid one leaves the last running.

use std::path::PathBuf;
use std::time::Duration;

use eframe::egui::Context;
use impel::Problem;
use impel_render::Keep;

use super::Run;
use crate::host::Disk;
use crate::look;
use crate::play::{Checked, Framing, Launched, Refusal, Source};
use crate::task::{Crew, Task, collect};
use crate::text::{Document, Version};

/// Seconds after the last keystroke at which a text is compiled.
const TYPING: f64 = 0.15;
/// How long looking ahead may take, for a new text and for a slider that is on the move.
const PATIENCE: [Duration; 2] = [Duration::from_millis(400), Duration::from_millis(30)];
/// Seconds after which a launch that is still going is abandoned for a newer text.
const ABANDONED: f64 = 3.0;
const WAIT: Duration = Duration::from_millis(30);

/// What becomes of the run when the document has changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Plan {
    /// It goes on, once the text is known to be sound.
    Continue,
    /// With this much of its framing.
    Restart(Keep),
}

/// The scene, with a new run of it if one was planned.
pub type Update = (Checked, Option<Launched>);

/// With the files that the text names.
type Outcome = (Result<Update, Refusal>, Vec<PathBuf>);

/// A version that has gone to be compiled.
struct Sent {
    version: Version,
    revision: u64,
    plan: Plan,
    /// The window's clock.
    at: f64,
}

#[derive(Default)]
pub struct Relay {
    /// The files that the text names.
    pub files: Vec<PathBuf>,
    /// What is wrong with the last text compiled. It runs if these are only warnings.
    pub problems: Vec<Problem>,
    /// What they call the scene itself.
    pub source: String,
    /// Why that text does not run, if it does not.
    pub refusal: Option<String>,
    /// The document's revision that they belong to.
    pub checked: Option<u64>,
    /// The last version that was sound.
    sound: Option<Version>,
    /// The latest revision, if controls alone have made it from that version. It is taken back if it is refused.
    on_trial: Option<u64>,
    /// The latest revision, and when it is due to be compiled.
    due: Option<(u64, f64)>,
    wanted: Option<Plan>,
    task: Option<Task<Outcome>>,
    sent: Option<Sent>,
}

/// The document as a source. One with no file may read none.
pub fn source(document: &Document, disk: Option<Disk>) -> Source {
    let name = document.path.as_ref().map_or_else(|| document.name(), |path| path.display().to_string());
    Source { name, text: document.text(), home: document.path.clone().zip(disk) }
}

impl Relay {
    /// Follows the document at once. A restart that is still to come stays one.
    pub fn request(&mut self, document: &Document, plan: Plan) {
        self.due = Some((document.revision(), f64::NEG_INFINITY));
        self.wanted = self.wanted.filter(|_| plan == Plan::Continue).or(Some(plan));
    }

    /// Makes an edit for a control. The scene's own checks have the last word on it.
    pub fn propose(&mut self, document: &mut Document, edit: impl FnOnce(&mut Document), plan: Plan) {
        let is_sound = self.is_sound(document);
        edit(document);
        self.on_trial = is_sound.then(|| document.revision());
        self.request(document, if is_sound { plan } else { Plan::Restart(Keep::IfApt) });
    }

    /// Whether the run is of the document as it stands, but for what controls have just done.
    pub fn is_sound(&self, document: &Document) -> bool {
        self.refusal.is_none() && [self.checked, self.on_trial].contains(&Some(document.revision()))
    }

    pub fn is_busy(&self) -> bool {
        self.task.is_some() || self.wanted.is_some()
    }

    pub fn is_restarting(&self) -> bool {
        let under_way = self.task.as_ref().and(self.sent.as_ref()).map(|sent| sent.plan);
        [self.wanted, under_way].iter().any(|plan| matches!(plan, Some(Plan::Restart(_))))
    }

    /// Starts what is due, and gives a scene that is ready to take over.
    pub fn poll(
        &mut self,
        crew: &Crew,
        document: &mut Document,
        disk: Option<Disk>,
        run: Option<&Run>,
    ) -> Option<Update> {
        let (now, revision) = (crew.context.input(|input| input.time), document.revision());
        if self.due.is_none_or(|(seen, _)| seen != revision) {
            self.due = Some((revision, if self.due.is_some() { now + TYPING } else { now }));
            self.wanted = Some(Plan::Restart(Keep::IfApt));
        }
        let mut wait = Duration::ZERO;
        if let Some(plan) = self.wanted {
            let under_way = self.task.as_ref().and(self.sent.as_ref());
            let due = self.due.map_or(now, |(_, due)| due).max(under_way.map_or(now, |sent| sent.at + ABANDONED));
            if due - now > 1e-6 {
                crew.context.request_repaint_after_secs((due - now) as f32);
            } else if under_way.is_none() || matches!(plan, Plan::Restart(_)) {
                self.send(crew, document, disk, run, plan, now);
                wait = WAIT;
            }
        }
        let (outcome, files) =
            collect(&mut self.task, wait)?.unwrap_or_else(|crash| (Err(Refusal::Start(crash.to_string())), Vec::new()));
        // A newer text may have been waiting for it.
        crew.context.request_repaint();
        self.conclude(&crew.context, document, outcome, files)
    }

    fn send(&mut self, crew: &Crew, document: &Document, disk: Option<Disk>, run: Option<&Run>, plan: Plan, at: f64) {
        // While the text has mistakes, a restart is of the last good one.
        let is_known_bad = self.checked == Some(document.revision()) && self.refusal.is_some();
        let version = self.sound.as_ref().filter(|_| is_known_bad).unwrap_or(document.version()).clone();
        let source = Source { text: version.text(), ..source(document, disk) };
        let framing = match plan {
            Plan::Continue => None,
            Plan::Restart(keep) => {
                // A camera that the user has moved stays just where it is.
                let keep_of = |run: &Run| if run.look.viewpoint == Default::default() { keep } else { Keep::Exactly };
                let earlier = run.map(|run| (run.stage.clone(), keep_of(run)));
                Some(Framing { earlier, patience: PATIENCE[usize::from(keep != Keep::IfApt)] })
            }
        };
        (self.source, self.wanted) = (source.name.clone(), None);
        self.sent = Some(Sent { version, revision: document.revision(), plan, at });
        self.task = Some(crew.start(move || {
            let mut files = Vec::new();
            (source.launch(framing, &mut files), files)
        }));
    }

    fn conclude(
        &mut self,
        context: &Context,
        document: &mut Document,
        outcome: Result<Update, Refusal>,
        files: Vec<PathBuf>,
    ) -> Option<Update> {
        let Sent { version, revision, plan, .. } = self.sent.take()?;
        let (problems, refusal) = match &outcome {
            Ok((checked, _)) => (checked.scene.warnings().into(), None),
            // A newer version is waiting, and will be judged for itself.
            Err(_) if revision != document.revision() => {
                self.wanted = Some(plan).filter(|&plan| plan != Plan::Continue).or(self.wanted);
                return None;
            }
            Err(refusal) if self.mend(context, document, refusal) => return None,
            Err(Refusal::Text(problems)) => (problems.clone(), Some("The text has a mistake".into())),
            Err(Refusal::Start(why)) => (Vec::new(), Some(why.clone())),
        };
        if self.checked != Some(revision) {
            (self.problems, self.refusal, self.checked, self.files) = (problems, refusal, Some(revision), files);
        }
        outcome.inspect(|_| self.sound = Some(version)).ok()
    }

    /// Takes back what the studio itself wrote, if that is what the scene refuses. Says whether it did.
    fn mend(&mut self, context: &Context, document: &mut Document, refusal: &Refusal) -> bool {
        let is_on_trial = self.on_trial == Some(document.revision());
        let is_in_take = |problem: &Problem| {
            let place = problem.place().filter(|_| problem.file() == self.source);
            place.zip(document.version().take_start()).is_some_and(|(place, take)| place.span().start >= take)
        };
        if matches!(refusal, Refusal::Text(problems) if problems.first().is_some_and(is_in_take)) {
            document.amend(document.version().without_take());
            self.on_trial = is_on_trial.then(|| document.revision());
            self.request(document, Plan::Restart(Keep::IfApt));
            look::tell(
                context,
                "What you did no longer fits the scene, so it is left out. Undo brings it back.".into(),
            );
        } else if let Some(sound) = self.sound.clone().filter(|_| is_on_trial) {
            document.amend(sound);
            (self.checked, self.due) = (Some(document.revision()), Some((document.revision(), 0.0)));
            look::tell(context, look::sentence(refusal.reason()));
        } else {
            return false;
        }
        true
    }
}
