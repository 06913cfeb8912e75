//! A file that takes a while to write.

use std::path::PathBuf;
use std::time::Duration;

use eframe::egui::{ProgressBar, Ui};

use crate::task::{Crew, Deadline, Task, collect};

/// How long it works between two looks at the window.
const STINT: Duration = Duration::from_millis(100);

pub enum Progress {
    Share(f32),
    /// With anything that the user should know.
    Done(Option<String>),
}

type Work = Box<dyn FnMut(Deadline) -> Result<Progress, String> + Send>;
type Commit = Box<dyn FnOnce() -> Result<(), String>>;

/// Dropping it leaves no file.
pub struct Job {
    pub path: PathBuf,
    work: Option<Work>,
    away: Option<Task<(Work, Result<Progress, String>)>>,
    commit: Option<Commit>,
    share: f32,
}

impl Job {
    pub fn new(path: PathBuf, work: Work, commit: Commit) -> Self {
        Self { path, work: Some(work), away: None, commit: Some(commit), share: 0.0 }
    }

    /// Goes on, and at the end gives anything that the user should know.
    pub fn show(&mut self, ui: &mut Ui, crew: &Crew) -> Option<Result<Option<String>, String>> {
        ui.heading("Writing");
        ui.label(self.path.display().to_string());
        ui.add(ProgressBar::new(self.share));
        match collect(&mut self.away, Duration::ZERO) {
            Some(Ok((work, Ok(Progress::Share(share))))) => (self.work, self.share) = (Some(work), share),
            Some(Ok((_, Ok(Progress::Done(note))))) => {
                return self.commit.take().map(|commit| commit().map(|()| note));
            }
            Some(Ok((_, Err(why)))) => return Some(Err(why)),
            Some(Err(crash)) => return Some(Err(crash.to_string())),
            None => {}
        }
        if let Some(mut work) = self.work.take() {
            self.away = Some(crew.start(move || {
                let progress = work(Deadline::after(STINT));
                (work, progress)
            }));
        }
        None
    }
}
