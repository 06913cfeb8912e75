//! The dialogs.

use eframe::egui::{Align, Context, Frame, Id, Label, Layout, Modal, RichText, ScrollArea, Ui};

use super::ask::Question;
use super::job::Job;
use super::share::Sharing;
use super::{Next, Studio};
use crate::look::main_button;

const HELP: [(&str, &str); 9] = [
    ("Space", "Pause or play"),
    ("← and →", "Step a frame"),
    ("R, and Home", "Restart afresh, and rewind"),
    ("Click a body", "See its numbers and its forces. Click a number's name to plot it"),
    ("Drag a body", "Grab and throw it. Paused at the start, move where it begins"),
    ("Drag elsewhere", "Pan, or orbit in 3D. In a scene that uses the mouse, take the right button"),
    ("Middle button, Shift", "Pan in 3D"),
    ("Wheel, two fingers", "Zoom and pan. F resets the view"),
    ("Ctrl+S, Ctrl+Z", "Save, and undo: text, sliders, dragged starts and throws alike"),
];

pub enum Dialog {
    Message(String),
    Unsaved(Next),
    /// What another program has saved over the open file.
    Conflict(Vec<u8>),
    Name(Question),
    Share(Sharing),
    Job(Job),
    Help,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Cancel,
}

/// A row of buttons, for the answers that have words.
pub fn buttons(ui: &mut Ui, [yes, no, cancel]: [Option<&str>; 3]) -> Option<Answer> {
    ui.add_space(6.0);
    let row =
        ui.allocate_ui_with_layout([ui.available_width(), 26.0].into(), Layout::right_to_left(Align::Center), |ui| {
            let yes = yes.is_some_and(|words| ui.add(main_button(words)).clicked()).then_some(Answer::Yes);
            let others = [(no, Answer::No), (cancel, Answer::Cancel)];
            others
                .map(|(words, answer)| words.is_some_and(|words| ui.button(words).clicked()).then_some(answer))
                .into_iter()
                .fold(yes, Option::or)
        });
    row.inner
}

impl Studio {
    pub(super) fn show_dialog(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialogs.pop() else { return };
        let (place, id) = (self.dialogs.len(), Id::unique("dialog").with(std::mem::discriminant(&dialog)));
        let frame = Frame::popup(&context.global_style()).inner_margin(18);
        let modal = Modal::new(id).frame(frame).show(context, |ui| {
            ui.set_width((context.content_rect().width() - 60.0).clamp(100.0, 460.0));
            self.dialog_body(ui, &mut dialog)
        });
        // A stray click must not throw away a long export.
        let is_dismissed = modal.should_close() && !matches!(dialog, Dialog::Job(_));
        let kept = match modal.inner.or(is_dismissed.then_some(Answer::Cancel)) {
            Some(answer) => {
                context.request_repaint();
                self.conclude(dialog, answer)
            }
            None => Some(dialog),
        };
        kept.into_iter().for_each(|dialog| self.dialogs.insert(place.min(self.dialogs.len()), dialog));
    }

    fn dialog_body(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> Option<Answer> {
        let name = self.standing().unwrap_or_default().0;
        match dialog {
            Dialog::Message(message) => {
                ui.label(format!("{}.", message.trim_end_matches('.')));
                buttons(ui, [Some("OK"), None, None])
            }
            Dialog::Unsaved(_) if self.is_download() => {
                ui.heading("Did the download arrive?");
                ui.label(format!("{name} was sent to your browser's downloads, which this page cannot see."));
                buttons(ui, [Some("Download again"), Some("Yes, go on"), Some("Cancel")])
            }
            Dialog::Unsaved(_) => {
                ui.heading("Save your changes?");
                ui.label(format!("What you see of {name} is not saved."));
                buttons(ui, [Some("Save"), Some("Discard them"), Some("Cancel")])
            }
            Dialog::Conflict(_) => {
                ui.heading("The file has changed");
                ui.label(format!("Another program has saved {name}, and you have changes here that are not saved."));
                buttons(ui, [Some("Keep mine"), Some("Load the file"), None])
            }
            Dialog::Name(question) => self.name_dialog(ui, question),
            Dialog::Share(sharing) => self.share_dialog(ui, sharing),
            Dialog::Job(job) => match job.show(ui, &self.crew) {
                None => buttons(ui, [None, None, Some("Cancel")]),
                Some(outcome) => {
                    match outcome {
                        Ok(note) => self.tell_written(&job.path, note),
                        Err(why) => self.complain(why),
                    }
                    Some(Answer::Yes)
                }
            },
            Dialog::Help => help(ui),
        }
    }

    /// Acts on an answer. Gives the dialog back if it has to stay.
    fn conclude(&mut self, dialog: Dialog, answer: Answer) -> Option<Dialog> {
        match (dialog, answer) {
            (Dialog::Unsaved(next), Answer::Yes) => self.save(Some(next)),
            (Dialog::Unsaved(next), Answer::No) => self.proceed(next),
            (Dialog::Conflict(bytes), Answer::Yes | Answer::No) => _ = self.take_file(&bytes, answer == Answer::Yes),
            (Dialog::Name(mut question), Answer::Yes) => {
                question.trouble = Some(self.answer(&mut question).err()?);
                return Some(Dialog::Name(question));
            }
            _ => {}
        }
        None
    }
}

fn help(ui: &mut Ui) -> Option<Answer> {
    ui.heading("Help");
    ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 160.0).show(ui, |ui| {
        for (input, effect) in HELP {
            ui.horizontal_top(|ui| {
                ui.allocate_ui([0.33 * ui.available_width(), 0.0].into(), |ui| {
                    ui.take_available_width();
                    ui.add(Label::new(RichText::new(input).weak()).wrap());
                });
                ui.add(Label::new(effect).wrap());
            });
        }
    });
    buttons(ui, [Some("OK"), None, None])
}
