//! The desktop as the studio's host: real files, the system's dialogs, and a watch on the scene's folder.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use std::{env, fs};

use eframe::egui::Context;
use impel::Overrides;
use impel::internal::limits;
use impel_studio::{Arrival, Disk, Host, Output, Pace};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::failure::cause;
use crate::load;
use crate::output::OutputFile;

pub struct Desktop {
    context: Context,
    /// None where the system will not watch. Saving still notices a change.
    watch: Option<Watch>,
    reports: Option<PathBuf>,
}

struct Watch {
    _watcher: RecommendedWatcher,
    changes: Receiver<PathBuf>,
}

impl Desktop {
    pub fn new(context: &Context) -> Self {
        Self { context: context.clone(), watch: None, reports: env::var_os("IMPEL_STUDIO_REPORT").map(PathBuf::from) }
    }
}

impl Host for Desktop {
    fn pace(&self) -> Pace {
        Pace { threads: true, slice: Duration::from_millis(30) }
    }

    fn disk(&self) -> Option<Disk> {
        Some(Disk {
            read: |path| load::read(path, limits::SCENE_BYTES).map_err(|error| cause(&error)),
            compile: |path, bytes, files| load::beside(path, bytes, &Overrides::new(), files),
        })
    }

    fn create(&mut self, path: &Path, inputs: &[PathBuf]) -> Result<Output, String> {
        let file = OutputFile::create(path, inputs).map_err(|failure| failure.into_message())?;
        let draft = Unfinished(file.clone());
        Ok(Output { sink: Box::new(file), commit: Box::new(move || draft.commit()) })
    }

    fn browse(&mut self, save_as: Option<&Path>) -> Option<PathBuf> {
        let folder = save_as.and_then(|path| std::path::absolute(path).ok()?.parent().map(Path::to_owned));
        let dialog =
            rfd::FileDialog::new().set_directory(folder.or_else(|| env::current_dir().ok()).unwrap_or_default());
        match save_as {
            Some(path) => dialog.set_file_name(path.file_name().unwrap_or_default().to_string_lossy()).save_file(),
            None => dialog.add_filter("Scenes and models", &["toml", "glb", "gltf", "vrm"]).pick_file(),
        }
    }

    fn watch(&mut self, files: &[PathBuf]) {
        // Editors save by replacing a file, so it is the folders that are watched.
        let real =
            |file: &Path| fs::canonicalize(file).or_else(|_| std::path::absolute(file)).unwrap_or_else(|_| file.into());
        let files: Vec<_> = files.iter().map(|file| (real(file), file.clone())).collect();
        let folders: Vec<_> = files.iter().filter_map(|(real, _)| Some(real.parent()?.to_owned())).collect();
        let ((sender, changes), context) = (channel(), self.context.clone());
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let paths = event.ok().filter(|event| !event.kind.is_access()).map(|event| event.paths).unwrap_or_default();
            for (_, file) in files.iter().filter(|(real, _)| paths.contains(real)) {
                _ = sender.send(file.clone());
                context.request_repaint();
            }
        });
        self.watch = watcher.ok().map(|mut watcher| {
            folders.iter().for_each(|folder| _ = watcher.watch(folder, RecursiveMode::NonRecursive));
            Watch { _watcher: watcher, changes }
        });
    }

    fn arrivals(&mut self) -> Vec<Arrival> {
        let mut changed: Vec<_> = self.watch.iter().flat_map(|watch| watch.changes.try_iter()).collect();
        changed.dedup();
        changed.into_iter().map(Arrival::Changed).collect()
    }

    fn site(&self) -> Option<String> {
        env::var("IMPEL_SITE").ok()
    }

    fn refuge(&self) -> Option<PathBuf> {
        env::home_dir()
    }

    fn wants_reports(&self) -> bool {
        self.reports.is_some()
    }

    fn report(&mut self, json: &str) {
        if let Some(path) = &self.reports {
            let draft = path.with_extension("draft");
            _ = fs::write(&draft, json).and_then(|()| fs::rename(&draft, path));
        }
    }
}

/// An output whose draft goes unless it is committed.
struct Unfinished(OutputFile);

impl Unfinished {
    fn commit(self) -> Result<(), String> {
        self.0.clone().commit().map_err(|failure| failure.into_message())
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        self.0.abandon();
    }
}
