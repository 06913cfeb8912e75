//! The scene's text, with its colours and its mistakes.

use std::ops::Range;

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob, TextFormat};
use eframe::egui::{
    Align, Align2, Button, Frame, Id, Key, Label, Margin, Modifiers, Panel, RichText, ScrollArea, Sense, Stroke,
    TextBuffer, TextEdit, TextStyle, Ui, pos2,
};
use impel::internal::Compiled;

use super::SceneView;
use crate::look::{self, named};
use crate::text::{self, Cause, Snippet, Token};

/// Laying out more bytes than this would make typing lag.
const LONGEST_EDITED: usize = 400_000;
const GUTTER: i8 = 34;

fn id() -> Id {
    Id::unique("scene text")
}

impl SceneView {
    pub(super) fn editor(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| self.tools(ui));
        let is_troubled = !self.relay.problems.is_empty() || self.relay.refusal.is_some();
        if is_troubled || self.document.hidden_inputs() > 0 {
            Panel::bottom("notes").resizable(false).frame(look::panel(ui, 2, 6)).show(ui, |ui| self.notes(ui));
        }
        if self.document.version().head().len() > LONGEST_EDITED {
            ui.label("This text is too long to edit here. Edit its file in another editor, and it will reload.");
            return ui.take_available_space();
        }
        let paper = Frame::new().fill(ui.visuals().text_edit_bg_color()).corner_radius(6);
        paper.show(ui, |ui| {
            ScrollArea::vertical().id_salt("text").auto_shrink(false).show(ui, |ui| self.text_field(ui))
        });
    }

    fn tools(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.x = 6.0;
        for (snippet, name) in Snippet::ALL {
            let button = ui.add_enabled(self.run.is_some(), Button::new(format!("+ {name}")));
            if let Some(run) = self.run.as_ref().filter(|_| button.clicked()) {
                let (outlook, speed) = (run.remote.shown.camera.outlook(), run.scene.model().view.speed);
                let table = snippet.table(self.document.version().head(), run.scene.dimensions(), outlook, speed);
                self.command(self.document.version().with_table(&table));
                self.controls.jump = Some(self.document.version().head().chars().count());
            }
        }
        self.undo_buttons(ui);
    }

    pub(super) fn undo_buttons(&mut self, ui: &mut Ui) {
        for (redo, name) in [(false, "Undo"), (true, "Redo")] {
            if ui.add_enabled(self.document.can_undo()[usize::from(redo)], Button::new(name)).clicked() {
                self.undo(redo);
            }
        }
    }

    /// The document has the undo keys, unless some other field is being typed in.
    pub(super) fn read_undo_keys(&mut self, ui: &Ui, is_typing: bool) {
        if is_typing && !ui.memory(|memory| memory.has_focus(id())) {
            return;
        }
        let (command, shifted) = (Modifiers::COMMAND, Modifiers::COMMAND | Modifiers::SHIFT);
        for (modifiers, key, redo) in [(shifted, Key::Z, true), (command, Key::Y, true), (command, Key::Z, false)] {
            if ui.input_mut(|input| input.consume_key(modifiers, key)) {
                self.undo(redo);
            }
        }
    }

    /// The places of the mistakes in the text as it stands, with their messages.
    fn marks(&self) -> Vec<(Range<usize>, &str)> {
        let (head, name) = (self.document.version().head(), self.relay.source.as_str());
        let problems = self.relay.problems.iter().filter(|_| self.relay.checked == Some(self.document.revision()));
        let placed = problems
            .filter(|problem| problem.file() == name)
            .filter_map(|problem| Some((problem.place()?.span(), problem.message())));
        // A mistake between two characters marks the one before it.
        let widened = |span: Range<usize>| match head.get(span.clone())?.trim().is_empty() {
            true => Some(head.floor_char_boundary(span.start.saturating_sub(1))..span.end),
            false => Some(span),
        };
        placed.filter_map(|(span, message)| Some((widened(span)?, message))).collect()
    }

    fn text_field(&mut self, ui: &mut Ui) {
        let ink = if self.relay.refusal.is_some() { ui.visuals().error_fg_color } else { ui.visuals().warn_fg_color };
        let marks: Vec<_> = self.marks().into_iter().map(|(span, message)| (span, message.to_owned())).collect();
        let mut head = self.document.version().head().to_owned();
        let length = head.len();
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            let marks = if text.as_str().len() == length { &marks[..] } else { &[] };
            let mut job = colored(ui, text.as_str(), marks, ink);
            job.wrap.max_width = width;
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let jump = self.controls.jump.take().map(CCursor::new);
        if let Some(cursor) = jump {
            let mut state = TextEdit::load_state(ui.ctx(), id()).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
            state.store(ui.ctx(), id());
        }
        let frame = Frame::new().inner_margin(Margin { left: GUTTER, ..Margin::same(6) });
        let field = TextEdit::multiline(&mut head).id(id()).code_editor().frame(frame);
        let output = field.desired_width(f32::INFINITY).min_size(ui.available_size()).layouter(&mut layouter).show(ui);
        let (galley, origin) = (&output.galley, output.galley_pos);
        let response = named(output.response.response.clone(), "Scene text");
        if response.changed() {
            self.document.edit(self.document.version().with_head(&head), Cause::Typing(ui.input(|input| input.time)));
            self.controls.anchors = Default::default();
        }
        jump.inspect(|&cursor| {
            ui.scroll_to_rect(galley.pos_from_cursor(cursor).translate(origin.to_vec2()), Some(Align::Center))
        });

        let (mut line, mut starts_line) = (0, true);
        for row in &galley.rows {
            let at = pos2(origin.x - 8.0, origin.y + row.rect().center().y);
            line += usize::from(starts_line);
            if starts_line && ui.clip_rect().y_range().expand(10.0).contains(at.y) {
                let font = TextStyle::Small.resolve(ui.style());
                ui.painter().text(
                    at,
                    Align2::RIGHT_CENTER,
                    line,
                    font,
                    ui.visuals().weak_text_color().gamma_multiply(0.7),
                );
            }
            starts_line = row.ends_with_newline;
        }
        let hovered =
            response.hover_pos().map(|at| head.byte_index_from_char_index(galley.cursor_from_pos(at - origin).index));
        if let Some((_, message)) = marks.iter().find(|(span, _)| hovered.is_some_and(|at| span.contains(&at.into()))) {
            response.on_hover_text_at_pointer(look::sentence(message));
        }
    }

    /// The list of mistakes, and what is kept out of the editor.
    fn notes(&mut self, ui: &mut Ui) {
        let ink = if self.relay.refusal.is_some() { ui.visuals().error_fg_color } else { ui.visuals().warn_fg_color };
        ScrollArea::vertical()
            .id_salt("notes")
            .max_height(130.0)
            .min_scrolled_height(130.0)
            .auto_shrink([false, true])
            .show(ui, |ui| {
                for problem in &self.relay.problems {
                    let is_here = problem.file() == self.relay.source;
                    let place = match (problem.place(), is_here) {
                        (Some(place), true) => format!("Line {}: ", place.line()),
                        (Some(place), false) => format!("{}, line {}: ", problem.file(), place.line()),
                        (None, _) => format!("{}: ", problem.file()),
                    };
                    let label =
                        Label::new(RichText::new(place + problem.message()).color(ink)).wrap().sense(Sense::click());
                    if let (true, Some(place)) = (ui.add(label).clicked() && is_here, problem.place()) {
                        let before = self.document.version().head().get(..place.span().start);
                        self.controls.jump = before.map(|before| before.chars().count());
                        ui.memory_mut(|memory| memory.request_focus(id()));
                    }
                }
                if let Some(why) = self.relay.refusal.as_ref().filter(|_| self.relay.problems.is_empty()) {
                    ui.colored_label(ink, look::sentence(why));
                }
            });
        if self.document.hidden_inputs() > 0 {
            ui.horizontal_wrapped(|ui| {
                ui.weak(format!("{} recorded inputs follow.", self.document.hidden_inputs()));
                if self.document.version().size() <= LONGEST_EDITED && ui.button("Show them").clicked() {
                    self.command(self.document.version().unfolded());
                }
                if ui.button("Remove them").clicked() {
                    self.command(self.document.version().without_hidden_inputs());
                }
            });
        }
    }
}

fn colored(ui: &Ui, source: &str, marks: &[(Range<usize>, String)], ink: eframe::egui::Color32) -> LayoutJob {
    let (mut job, font, text) =
        (LayoutJob::default(), TextStyle::Monospace.resolve(ui.style()), ui.visuals().text_color());
    let hue = |k| look::series(ui, k).lerp_to_gamma(text, 0.2);
    for (span, token) in text::tokens(source) {
        let color = match token {
            Token::Plain | Token::Key => text,
            Token::Comment => ui.visuals().weak_text_color(),
            Token::Header => hue(6),
            Token::Text => hue(2),
            Token::Number => hue(0),
        };
        let edges = marks.iter().flat_map(|(mark, _)| [mark.start, mark.end]);
        let mut edges: Vec<_> = edges.filter(|&edge| span.contains(&edge) && source.is_char_boundary(edge)).collect();
        edges.extend([span.start, span.end]);
        edges.sort_unstable();
        for piece in edges.windows(2).filter(|piece| piece[0] < piece[1]) {
            let mut format = TextFormat::simple(font.clone(), color);
            if marks.iter().any(|(mark, _)| mark.contains(&piece[0])) {
                (format.underline, format.background) = (Stroke::new(1.5, ink), ink.gamma_multiply(0.15));
            }
            job.append(&source[piece[0]..piece[1]], 0.0, format);
        }
    }
    if job.sections.is_empty() {
        job.append("", 0.0, TextFormat::simple(font, text));
    }
    job
}
