//! Writing files.

use std::path::{Path, PathBuf};

use impel::internal::{Inspect, limits};

use super::ask::{Purpose, Question};
use super::job::{Job, Progress};
use super::{Dialog, Next, Opening, Studio, Work};
use crate::play::{Export, Format};
use crate::task::Crash;
use crate::{link, look, screen};

impl Studio {
    /// The file that "Save" writes, if there is one yet.
    pub(super) fn own_path(&self) -> Option<&PathBuf> {
        match &self.work {
            Work::Nothing => None,
            Work::Scene(desk) => desk.document.path.as_ref(),
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) => preview.files.setup_path.as_ref(),
        }
    }

    /// The files that what is open was made from, but for its own.
    fn sources(&self) -> Vec<PathBuf> {
        match &self.work {
            Work::Nothing => Vec::new(),
            Work::Scene(desk) => desk.relay.files.clone(),
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) => preview.files.inputs.clone(),
        }
    }

    pub(super) fn save(&mut self, next: Option<Next>) {
        match self.own_path().cloned() {
            _ if matches!(self.work, Work::Nothing) || self.check_file(true) => {}
            Some(path) => match self.save_as(&path) {
                Ok(()) => next.into_iter().for_each(|next| self.proceed(next)),
                Err(why) => self.complain(why),
            },
            None => self.ask(Purpose::Save(next)),
        }
    }

    fn save_as(&mut self, path: &Path) -> Result<(), String> {
        let (output, has_disk) = (self.host.create(path, &self.sources())?, self.host.disk().is_some());
        match &mut self.work {
            Work::Nothing => {}
            Work::Scene(desk) => {
                output.fill(&desk.document.encode(&desk.document.text()))?;
                // In another folder, the names of files mean other files.
                let names_files = !desk.relay.files.is_empty() || desk.relay.refusal.is_some();
                let has_moved =
                    has_disk && desk.document.path.as_deref().is_none_or(|old| old.parent() != path.parent());
                desk.document.revision += u64::from(names_files && has_moved);
                desk.document.mark_saved(path.display().to_string(), has_disk.then(|| path.into()));
            }
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) => {
                output.fill(preview.setup_text().as_bytes())?;
                preview.mark_saved(path);
            }
        }
        look::tell(&self.crew.context, format!("Saved {}", path.display()));
        Ok(())
    }

    /// Does what a name was asked for.
    pub(super) fn answer(&mut self, question: &mut Question) -> Result<(), String> {
        let path = question.path(question.extension());
        let inputs: Vec<_> = self.sources().into_iter().chain(self.own_path().cloned()).collect();
        match &mut question.purpose {
            _ if path.as_os_str().is_empty() => return Err("Give the file a name.".into()),
            Purpose::Open => {
                let name = path.to_string_lossy().into_owned();
                self.leave_for(Next::Open(Box::new(if link::is_link(&name) {
                    Opening::Link(name)
                } else {
                    Opening::File(path)
                })));
            }
            Purpose::Save(next) if self.own_path() == Some(&path) => self.save(next.take()),
            Purpose::Save(next) => {
                self.save_as(&path)?;
                next.take().into_iter().for_each(|next| self.proceed(next));
            }
            Purpose::Recording => self.save_recording(&path, &inputs)?,
            Purpose::Export(_) => self.export(&path, &inputs, question.end)?,
            #[cfg(not(target_arch = "wasm32"))]
            Purpose::Bake
                if !path
                    .extension()
                    .is_some_and(|end| end.eq_ignore_ascii_case("glb") || end.eq_ignore_ascii_case("vrm")) =>
            {
                return Err("End the name in .glb or .vrm.".into());
            }
            #[cfg(not(target_arch = "wasm32"))]
            Purpose::Bake => {
                let (Work::Rig(preview), output) = (&self.work, self.host.create(&path, &inputs)?) else {
                    return Ok(());
                };
                let mut bake = Some((preview.baking(), output.sink));
                let work = move |_| {
                    bake.take().map_or(Ok(()), |(bake, mut sink)| bake(&mut sink)).map(|()| Progress::Done(None))
                };
                self.dialogs.push(Dialog::Job(Job::new(path, Box::new(work), output.commit)));
            }
        }
        Ok(())
    }

    fn save_recording(&mut self, path: &Path, inputs: &[PathBuf]) -> Result<(), String> {
        let Work::Scene(desk) = &mut self.work else { return Ok(()) };
        let text = desk.run.as_mut().ok_or(Crash).and_then(|run| run.recording()).map_err(|crash| crash.to_string())?;
        // It must open again, with the files that it names.
        if text.len() > limits::SCENE_BYTES {
            return Err(format!(
                "It is past the limit of {} MiB for a scene. Rewind, and take over from there.",
                limits::SCENE_BYTES >> 20
            ));
        }
        if let Some(disk) = self.host.disk() {
            let refusal = |error: impel::SceneError| {
                format!("Saved there, it would not open: {}.", error.problems()[0].message())
            };
            (disk.compile)(path, text.as_bytes(), &mut Vec::new()).map_err(refusal)?;
        }
        self.host.create(path, inputs)?.fill(&desk.document.encode(&text))?;
        look::tell(&self.crew.context, format!("Saved {}", path.display()));
        Ok(())
    }

    fn export(&mut self, path: &Path, inputs: &[PathBuf], end: f64) -> Result<(), String> {
        let format = Format::of(path).ok_or("End the name in .png, .csv, .mp4 or .gif, which picks the format.")?;
        let Work::Scene(desk) = &mut self.work else { return Ok(()) };
        let Some(run) = &mut desk.run else { return Ok(()) };
        if format != Format::Png && end > limits::FILM_SECONDS * run.remote.shown.frame.model().view.speed {
            return Err("That is past the limit of a day of playback. End it sooner.".into());
        }
        let output = self.host.create(path, inputs)?;
        let (look, size) = (run.look, screen::points(desk.controls.picture));
        let player = run.remote.player().map_err(|crash| crash.to_string())?;
        let mut export = Export::new(player, format, end, look, size, output.sink);
        let work = move |deadline| match export.work(deadline).map_err(|error| error.to_string())? {
            true => Ok(Progress::Done(export.cut_short().map(|t| format!("It ends at t = {t}, where the run fails.")))),
            false => Ok(Progress::Share(export.progress())),
        };
        self.dialogs.push(Dialog::Job(Job::new(path.into(), Box::new(work), output.commit)));
        Ok(())
    }
}
