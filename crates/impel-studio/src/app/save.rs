//! Writing files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use impel::internal::{Compiled, limits};
use impel_render::Keep;

use super::ask::{Purpose, Question, beside};
use super::job::{Job, Progress};
use super::{Dialog, Next, Opening, Studio, Work};
use crate::play::{Export, Format, Framing, Refusal};
use crate::scene_view::source;
use crate::{link, look, screen};

impl Studio {
    /// The file that "Save" writes, if there is one yet.
    pub(super) fn own_path(&self) -> Option<&PathBuf> {
        match &self.work {
            Work::Nothing => None,
            Work::Scene(scene_view) => scene_view.document.path.as_ref(),
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) => preview.files.setup_path.as_ref(),
        }
    }

    /// The files that what is open was made from, but for its own.
    fn sources(&self) -> Vec<PathBuf> {
        match &self.work {
            Work::Nothing => Vec::new(),
            Work::Scene(scene_view) => scene_view.relay.files.clone(),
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
        output.fill(&self.contents())?;
        match &mut self.work {
            Work::Nothing => {}
            Work::Scene(scene_view) => {
                // In another folder, the names of files mean other files.
                let names_files = !scene_view.relay.files.is_empty() || scene_view.relay.refusal.is_some();
                let has_moved =
                    has_disk && scene_view.document.path.as_deref().is_none_or(|old| old.parent() != path.parent());
                (names_files && has_moved).then(|| scene_view.document.touch());
                scene_view.document.mark_saved(path.display().to_string(), has_disk.then(|| path.into()));
            }
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) => preview.mark_saved(path),
        }
        self.tell_written(path, None);
        Ok(())
    }

    /// What "Save" writes.
    fn contents(&self) -> Vec<u8> {
        match &self.work {
            Work::Nothing => Vec::new(),
            Work::Scene(scene_view) => scene_view.document.bytes(),
            #[cfg(not(target_arch = "wasm32"))]
            Work::Rig(preview) => preview.setup_text().into(),
        }
    }

    /// A page can only ask for a download, and never learns what became of it.
    pub(super) fn tell_written(&self, path: &Path, note: Option<String>) {
        let said = match self.host.disk() {
            Some(_) => format!("Saved {}", path.display()),
            None => format!("Asked your browser to download {}", path.display()),
        };
        look::tell(&self.crew.context, note.map_or(said.clone(), |note| format!("{said}. {note}")));
    }

    /// Writes unsaved work to a new file, when the system ends the studio with no chance to ask. Gives that file.
    pub(super) fn rescue(&mut self) -> Option<PathBuf> {
        (self.has_unsaved() && !self.may_close).then_some(())?;
        let name = self.standing()?.0;
        let own = self.own_path().cloned().or_else(|| Some(self.host.refuge()?.join(name)))?;
        let path = (1..).map(|k| beside(&own, &format!("-recovered-{k}.toml"))).find(|path| !path.exists())?;
        self.host.create(&path, &self.sources()).and_then(|output| output.fill(&self.contents())).ok()?;
        Some(path)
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
                // After a download, this asks whether it arrived.
                next.take().into_iter().for_each(|next| self.leave_for(next));
            }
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

    fn export(&mut self, path: &Path, inputs: &[PathBuf], end: Option<f64>) -> Result<(), String> {
        let format = Format::of(path).ok_or("End the name in .png, .csv, .mp4 or .gif, which picks the format.")?;
        let Work::Scene(scene_view) = &mut self.work else { return Ok(()) };
        let Some(run) = &mut scene_view.run else { return Ok(()) };
        // A picture is of what is shown. All else is run anew from the document, as `impel run` would run its file.
        let player = if format == Format::Png {
            run.remote.player().map_err(|crash| crash.to_string())?.fork()
        } else {
            let framing = Framing { earlier: Some((run.stage.clone(), Keep::Exactly)), patience: Duration::ZERO };
            let launched = source(&scene_view.document, self.host.disk()).launch(Some(framing), &mut Vec::new());
            let refusal = |refusal: Refusal| format!("The scene has a mistake: {}. Mend it first.", refusal.reason());
            let Some(launched) = launched.map_err(refusal)?.1 else { return Ok(()) };
            launched.player
        };
        let end = end.unwrap_or(player.scene.duration());
        if format != Format::Png && end > limits::FILM_SECONDS * player.scene.model().view.speed {
            return Err("That is past the limit of a day of playback. End it sooner.".into());
        }
        let output = self.host.create(path, inputs)?;
        let mut export =
            Export::new(player, format, end, run.look, screen::points(scene_view.controls.picture), output.sink);
        let work = move |deadline| match export.work(deadline).map_err(|error| error.to_string())? {
            true => Ok(Progress::Done(export.cut_short().map(|t| format!("It ends at t = {t}, where the run fails.")))),
            false => Ok(Progress::Share(export.progress())),
        };
        self.dialogs.push(Dialog::Job(Job::new(path.into(), Box::new(work), output.commit)));
        Ok(())
    }
}
