//! The dialog that makes a link.

use eframe::egui::{Context, Label, RichText, TextEdit, Ui};

use super::dialogs::{Answer, buttons};
use super::{Studio, Work};
use crate::link;
use crate::look::{self, named};
use crate::scene_view::{SceneView, source};

/// The link's fragment or why there is none, with the revision of the document that it is of.
#[derive(Default)]
pub struct Sharing(Option<(u64, Result<String, String>)>);

/// The fragment that holds the document, if whoever opens it will see it run.
fn fragment(scene_view: &SceneView) -> Result<String, String> {
    let source = source(&scene_view.document, None);
    match source.launch(None, &mut Vec::new()) {
        Ok(_) => link::write(&source.text).map_err(|error| error.to_string()),
        Err(_) if scene_view.relay.refusal.is_none() && !scene_view.relay.files.is_empty() => {
            Err("This scene reads other files, which a link cannot hold. Share it and them as files".into())
        }
        Err(refusal) => Err(format!("A link would not run, since {}. Mend that first, or undo it", refusal.reason())),
    }
}

pub fn tell_copied(context: &Context, is_done: bool) {
    let refusal = "Your browser did not let this page copy. The address bar has the same link: copy it from there.";
    look::tell(context, if is_done { "Copied a link." } else { refusal }.into());
}

impl Studio {
    pub(super) fn share_dialog(&mut self, ui: &mut Ui, Sharing(made): &mut Sharing) -> Option<Answer> {
        let Work::Scene(scene_view) = &mut self.work else { return Some(Answer::Cancel) };
        ui.heading("Share");
        ui.label("The link holds the whole scene, with your sliders, starts and throws. Nothing is uploaded.");
        scene_view.offer_to_record(ui);
        let revision = scene_view.document.revision();
        made.take_if(|(of, _)| *of != revision);
        let fragment = match &made.get_or_insert_with(|| (revision, fragment(scene_view))).1 {
            Ok(fragment) => fragment,
            Err(why) => {
                ui.colored_label(ui.visuals().error_fg_color, look::sentence(why));
                return buttons(ui, [None, None, Some("Close")]);
            }
        };
        if self.host.disk().is_some() {
            ui.label("The address of your studio on the web. With none, the link opens under `impel studio`.");
            named(ui.add(TextEdit::singleline(&mut self.site).desired_width(f32::INFINITY)), "Address");
        }
        let link = format!("{}{fragment}", self.site.split('#').next().unwrap_or_default().trim());
        let preview = Label::new(RichText::new(format!("{link:.200}")).monospace().weak());
        ui.add(preview.truncate().show_tooltip_when_elided(false));
        let answer = buttons(ui, [Some("Copy link"), None, Some("Close")]);
        if answer == Some(Answer::Yes) && !self.host.copy(&link) {
            ui.ctx().copy_text(link);
            tell_copied(ui.ctx(), true);
        }
        answer
    }
}
