//! Keeps the running scene up with its text: a valid version takes over, and an invalid one leaves the last running.

use std::path::PathBuf;
use std::time::Duration;

use impel::Problem;
use impel_render::Keep;

use super::Run;
use crate::host::Disk;
use crate::look;
use crate::play::{Launch, Launched, Outcome, Refusal};
use crate::task::{Crew, Task, collect};
use crate::text::{Document, Tweaks};

/// Seconds after the last keystroke at which a text is compiled.
const TYPING: f64 = 0.15;
/// How long looking ahead may take, for a new text and for a slider that is on the move.
const PATIENCE: [Duration; 2] = [Duration::from_millis(400), Duration::from_millis(30)];
/// Seconds after which a launch that is still going is abandoned for a newer text.
const ABANDONED: f64 = 3.0;
const WAIT: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Relay {
    pub tweaks: Tweaks,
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
    /// The latest revision, and when it was first seen.
    seen: Option<(u64, f64)>,
    wanted: Option<Keep>,
    task: Option<Task<Outcome>>,
    /// The revision and the tweaks that the task was given.
    sent: Option<(u64, Tweaks)>,
    /// When it began.
    sent_at: f64,
}

impl Relay {
    /// Starts the scene again, with the tweaks as they are now.
    pub fn restart(&mut self, keep: Keep) {
        self.wanted = Some(keep);
    }

    pub fn is_busy(&self) -> bool {
        self.task.is_some() || self.wanted.is_some()
    }

    /// Starts what is due, and gives a scene that is ready to take over.
    pub fn poll(
        &mut self,
        crew: &Crew,
        document: &Document,
        disk: Option<Disk>,
        run: Option<&Run>,
    ) -> Option<Launched> {
        let (now, revision) = (crew.context.input(|input| input.time), document.revision);
        if self.seen.is_none_or(|(seen, _)| seen != revision) {
            self.seen = Some((revision, if self.seen.is_some() { now } else { now - TYPING }));
        }
        let is_new = self.sent.as_ref().is_none_or(|(sent, _)| *sent != revision);
        let rest = self.seen.map_or(0.0, |(_, since)| since + TYPING - now);
        let rest = if self.task.is_some() { rest.max(self.sent_at + ABANDONED - now) } else { rest };
        let mut wait = Duration::ZERO;
        if is_new && rest > 1e-6 {
            crew.context.request_repaint_after_secs(rest as f32);
        } else if is_new || (self.wanted.is_some() && self.task.is_none()) {
            let keep = self.wanted.take().filter(|_| !is_new).unwrap_or(Keep::IfApt);
            // A camera that the user has moved stays just where it is.
            let keep_of = |run: &Run| if run.look.viewpoint == Default::default() { keep } else { Keep::Exactly };
            self.source = document.path.as_ref().map_or_else(|| document.name(), |path| path.display().to_string());
            let launch = Launch {
                name: self.source.clone(),
                // While the text has mistakes, sliders and restarts still work on the last good one.
                text: run
                    .filter(|_| !is_new && self.refusal.is_some())
                    .map_or_else(|| document.text(), Run::written_text),
                home: document.path.clone().zip(disk),
                tweaks: self.tweaks.clone(),
                earlier: run.map(|run| (run.stage.clone(), keep_of(run))),
                patience: PATIENCE[usize::from(keep != Keep::IfApt)],
            };

            self.sent_at = now;
            (self.task, self.sent, wait) =
                (Some(crew.start(|| launch.run())), Some((revision, self.tweaks.clone())), WAIT);
        }
        let (outcome, files) =
            collect(&mut self.task, wait)?.unwrap_or_else(|crash| (Err(Refusal::Start(crash.to_string())), Vec::new()));
        // A newer text may have been waiting for it.
        crew.context.request_repaint();
        self.conclude(crew, outcome, files, run)
    }

    fn conclude(
        &mut self,
        crew: &Crew,
        outcome: Result<Launched, Refusal>,
        files: Vec<PathBuf>,
        run: Option<&Run>,
    ) -> Option<Launched> {
        let (revision, sent) = self.sent.clone()?;
        let (problems, refusal) = match &outcome {
            Ok(launched) => (launched.written.0.warnings().into(), None),
            Err(Refusal::Text(problems)) => (problems.clone(), Some("The text has a mistake".into())),
            Err(Refusal::Start(why)) => (Vec::new(), Some(why.clone())),
            Err(Refusal::Tweaks(why)) => {
                look::tell(&crew.context, look::sentence(why));
                let running = run.map(|run| run.tweaks.clone()).unwrap_or_default();
                self.tweaks = if running == sent { Tweaks::default() } else { running };
                // A new text must still get its turn.
                self.sent = self.sent.take().filter(|_| self.checked == Some(revision));
                return None;
            }
        };
        if self.checked != Some(revision) {
            (self.problems, self.refusal, self.checked, self.files) = (problems, refusal, Some(revision), files);
        }
        let launched = outcome.ok()?;
        if self.tweaks == sent {
            self.tweaks = launched.tweaks.clone();
        }
        Some(launched)
    }
}
