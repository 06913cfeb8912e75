//! Keeps a browser's address and history up with what the window shows.

use eframe::egui::Context;
use impel::internal::EXAMPLES;

use super::{Dialog, Next, Opening, Studio, Work};
use crate::host::Visit;
use crate::link;

/// What an entry of the history stands for.
#[derive(Clone, Copy, Default, PartialEq)]
enum Entry {
    #[default]
    Gallery,
    /// The scene with this number among those that have been opened.
    Scene(u64),
    /// One that has been come to, but not opened.
    Unopened,
}

#[derive(Default)]
pub struct Address {
    /// The present one.
    entry: Entry,
    /// How many scenes have been opened.
    opened: u64,
    /// As the host last heard them: the document's revision, whether that was sound, and whether it was changed or a download.
    heard: Option<(u64, [bool; 3])>,
}

impl Address {
    /// Notes that a scene has been opened, which the present entry stands for if it was `visited`.
    pub fn note_opened(&mut self, visited: bool) {
        (self.opened, self.heard) = (self.opened + 1, None);
        self.entry = if visited { Entry::Scene(self.opened) } else { self.entry };
    }
}

impl Studio {
    /// The user has gone to another entry of the history, or has typed another address.
    pub(super) fn visit(&mut self, visit: Visit) {
        self.dialogs.retain(|dialog| matches!(dialog, Dialog::Job(_)));
        let is_open = self.scene_view().is_some_and(|scene_view| visit.draft == Some(scene_view.document.draft()));
        if is_open {
            (self.shows_gallery, self.address.entry) = (false, Entry::Scene(self.address.opened));
        } else if visit.draft.is_some() || link::is_link(&visit.address) {
            self.address.entry = Entry::Unopened;
            self.leave_for(Next::Open(Box::new(Opening::Visit(visit))));
        } else {
            (self.shows_gallery, self.address.entry) = (true, Entry::Gallery);
        }
    }

    pub(super) fn keep_address_up(&mut self, context: &Context) {
        // The entry may yet be opened, and a drag has many versions of which only the last matters.
        let is_asking = self.address.entry == Entry::Unopened && !self.dialogs.is_empty();
        if !self.host.has_history() || is_asking || context.input(|input| input.pointer.any_down()) {
            return;
        }
        let (Work::Scene(scene_view), false) = (&self.work, self.shows_gallery) else {
            if matches!(self.address.entry, Entry::Scene(_)) {
                self.host.locate(true, Some(""), None);
                self.address.entry = Entry::Gallery;
            }
            return;
        };
        let (document, entry) = (&scene_view.document, Entry::Scene(self.address.opened));
        let is_sound = scene_view.relay.checked == Some(document.revision()) && scene_view.relay.refusal.is_none();
        let news = Some((document.revision(), [is_sound, document.is_changed(), document.is_download()]));
        let is_new = std::mem::replace(&mut self.address.entry, entry) != entry;
        if is_new || std::mem::replace(&mut self.address.heard, news) != news {
            // While the text has a mistake, the address stays that of the last version that ran.
            let fragment = is_sound.then(|| fragment(&document.text()));
            self.host.locate(is_new, fragment.as_deref(), Some(&document.draft()));
        }
    }
}

/// That which opens a text; empty if it is too large for one.
fn fragment(text: &str) -> String {
    match EXAMPLES.iter().find(|example| example.text == text) {
        Some(example) => format!("#example={}", example.name),
        None => link::write(text).unwrap_or_default(),
    }
}
