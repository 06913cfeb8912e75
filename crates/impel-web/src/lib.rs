//! The browser as the studio's host. `site/page.js` does what needs the page itself.
#![cfg(target_arch = "wasm32")]

use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use eframe::egui::Context;
use impel_studio::{Arrival, Disk, Host, Opening, Output, Pace, Studio, Visit};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The page about the studio.
    #[derive(Clone)]
    pub type Page;

    #[wasm_bindgen(method)]
    fn address(this: &Page) -> String;
    #[wasm_bindgen(method)]
    fn draft(this: &Page) -> Option<String>;
    #[wasm_bindgen(method)]
    fn locate(this: &Page, is_new: bool, fragment: Option<&str>, draft: Option<&str>);
    #[wasm_bindgen(method)]
    fn copy(this: &Page, text: &str);
    #[wasm_bindgen(method)]
    fn download(this: &Page, name: &str, bytes: &[u8]);
    #[wasm_bindgen(method)]
    fn browse(this: &Page);
    #[wasm_bindgen(method)]
    fn announce(this: &Page, title: &str, unsaved: Option<&str>);
    #[wasm_bindgen(method, js_name = wantsReports)]
    fn wants_reports(this: &Page) -> bool;
    #[wasm_bindgen(method)]
    fn report(this: &Page, report: &str);
}

/// The page's way to the running studio.
#[wasm_bindgen]
pub struct Inbox {
    sender: Sender<Arrival>,
    context: Context,
}

#[wasm_bindgen]
impl Inbox {
    /// The user has gone to another entry of the history, which may have a draft.
    pub fn visit(&self, address: String, draft: Option<String>) {
        self.post(Arrival::Visit(Visit { address, draft }));
    }

    /// The browser has copied a text, or has refused to.
    pub fn copied(&self, is_done: bool) {
        self.post(Arrival::Copied(is_done));
    }

    /// The user has chosen or dropped a file.
    pub fn file(&self, name: String, bytes: Vec<u8>) {
        self.post(Arrival::File(name, bytes));
    }

    fn post(&self, arrival: Arrival) {
        _ = self.sender.send(arrival);
        self.context.request_repaint();
    }
}

/// Runs the studio on a canvas.
#[wasm_bindgen]
pub async fn start(canvas: web_sys::HtmlCanvasElement, page: Page) -> Result<Inbox, JsValue> {
    let ((sender, arrivals), (tell, told)) = (channel(), channel());
    let opening = Opening::Visit(Visit { address: page.address(), draft: page.draft() });

    let create: eframe::AppCreator = Box::new(move |creation| {
        _ = tell.send(creation.egui_ctx.clone());
        Ok(Box::new(Studio::new(&creation.egui_ctx, Box::new(Browser { page, arrivals }), opening)))
    });
    eframe::WebRunner::new()
        .start(canvas, eframe::WebOptions { dithering: false, ..Default::default() }, create)
        .await?;
    Ok(Inbox { sender, context: told.try_recv().map_err(JsError::from)? })
}

struct Browser {
    page: Page,
    arrivals: Receiver<Arrival>,
}

impl Host for Browser {
    fn pace(&self) -> Pace {
        Pace { threads: false, slice: Duration::from_millis(14) }
    }

    fn disk(&self) -> Option<Disk> {
        None
    }

    fn create(&mut self, path: &Path, _inputs: &[PathBuf]) -> Result<Output, String> {
        let (page, name, download) = (self.page.clone(), path.display().to_string(), Download::default());
        let sink = Box::new(download.clone());
        let commit = move || {
            page.download(&name, download.bytes().get_ref());
            Ok(())
        };
        Ok(Output { sink, commit: Box::new(commit) })
    }

    fn browse(&mut self, _save_as: Option<&Path>) -> Option<PathBuf> {
        self.page.browse();
        None
    }

    fn arrivals(&mut self) -> Vec<Arrival> {
        self.arrivals.try_iter().collect()
    }

    fn site(&self) -> Option<String> {
        self.page.address().split(['?', '#']).next().map(str::to_owned)
    }

    fn announce(&mut self, title: &str, unsaved: Option<&str>) {
        self.page.announce(title, unsaved);
    }

    fn has_history(&self) -> bool {
        true
    }

    fn locate(&mut self, is_new: bool, fragment: Option<&str>, draft: Option<&str>) {
        self.page.locate(is_new, fragment, draft);
    }

    fn copy(&mut self, text: &str) -> bool {
        self.page.copy(text);
        true
    }

    fn wants_reports(&self) -> bool {
        self.page.wants_reports()
    }

    fn report(&mut self, json: &str) {
        self.page.report(json);
    }
}

/// A file in memory.
#[derive(Clone, Default)]
struct Download(Arc<Mutex<Cursor<Vec<u8>>>>);

impl Download {
    /// A browser gives a program 4 GiB at most, and running out would end it.
    const LARGEST: usize = 500 << 20;

    fn bytes(&self) -> MutexGuard<'_, Cursor<Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes().get_ref().len() + bytes.len() > Self::LARGEST {
            let limit = Self::LARGEST >> 20;
            return Err(io::Error::other(format!("That is past the limit of {limit} MiB for a download. Export less")));
        }
        self.bytes().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Download {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes().seek(to)
    }
}
