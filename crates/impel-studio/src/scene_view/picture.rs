//! The middle of the window: the scene's picture, and what is said over it.

use eframe::egui::{Color32, Rect, Role, Sense, Stroke, Ui, WidgetInfo};
use impel::internal::{Column, Compiled, Inspect};
use impel_render::Keep;

use super::pointer_tool::Deed;
use super::relay::Plan;
use super::{Run, SceneView};
use crate::look::{self, ACCENT};
use crate::play::{Halt, Request};
use crate::screen;
use crate::task::{Crash, Crew};

impl SceneView {
    pub(super) fn picture(&mut self, ui: &mut Ui, crew: &Crew) -> Result<(), Crash> {
        let (size, rect) = screen::fitted(ui, ui.max_rect());
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Picture"));
        let paper =
            self.run.as_ref().map_or(ui.visuals().faint_bg_color, |run| look::color(run.stage.theme().background));
        ui.painter().rect_filled(ui.max_rect(), 0.0, paper);
        self.controls.picture = rect;
        let version = self.relay.is_sound(&self.document).then(|| self.document.version());
        match self.run.as_mut().and_then(|run| self.pointer_tool.follow(&response, run, version, &mut self.controls)) {
            Some(Deed::Placed(version)) => self.propose(version, Plan::Restart(Keep::Exactly)),
            Some(Deed::Acted) => self.record(),
            None => {}
        }
        if let Some(run) = &mut self.run {
            let (shown, controls) = (&run.remote.shown, &self.controls);
            let is_over = run.remote.time() >= run.duration() || matches!(shown.halt, Some(Halt::Stopped));
            let is_free = self.pointer_tool.is_empty() && self.unrecorded.is_none() && !self.relay.is_busy();
            if controls.repeats && controls.is_playing && is_over && run.remote.time() > 0.0 && is_free {
                self.relay.request(&self.document, Plan::Restart(Keep::AtLeast));
            }
            let request = Request {
                density: Some(ui.pixels_per_point().into()),
                anchor: self.pointer_tool.anchor(),
                formulas: controls.formulas.clone(),
                energy: controls.shows_energy,
                ..Request::plain(run.look, size)
            };
            let rate = if controls.is_playing { controls.speed * run.scene.model().view.speed } else { 0.0 };
            let turn = run.remote.turn(crew, request, rate, ui.input(|input| input.time));
            let shown = &mut run.remote.shown;
            shown.picture.take().into_iter().for_each(|picture| self.screen.set(ui, picture));
            shown.refusal.take().into_iter().for_each(|refusal| look::tell(ui.ctx(), look::sentence(refusal)));
            self.screen.paint(ui, rect);
            mark_bodies(ui, rect, run);
            turn.inspect_err(|crash| (self.run, self.relay.refusal) = (None, Some(crash.to_string())))?;
        }
        let mut room = rect.with_max_y(rect.bottom() - 34.0);
        for (text, ink) in self.remarks(ui) {
            room.max.y -= look::badge(ui, room, &text, ink) + 8.0;
        }
        Ok(())
    }

    /// What the user should know of the run, from the bottom up.
    fn remarks(&self, ui: &Ui) -> Vec<(String, Color32)> {
        let (plain, warning, error) =
            (ui.visuals().text_color(), ui.visuals().warn_fg_color, ui.visuals().error_fg_color);
        let refusal = self.relay.refusal.as_ref().map(look::sentence);
        let Some(run) = &self.run else {
            return vec![refusal.map_or(("Starting…".into(), plain), |why| (why, error))];
        };
        let shown = &run.remote.shown;
        let state = match (&shown.halt, run.remote.slowness()) {
            (Some(Halt::Failed(why)), _) => Some((format!("{}\nYou can still rewind.", look::sentence(why)), error)),
            (Some(Halt::Stopped), _) => Some(("A rule has ended the run. Play it again, or rewind.".into(), plain)),
            _ if shown.seeking.is_some() => Some(("Working toward that time…".into(), plain)),
            (_, Some(share)) => {
                let percent = impel_render::show(100.0 * share, 0.0, 1);
                Some((format!("Too slow for real time: playing at {percent}%"), warning))
            }
            _ if has_lost_sight(run, self.controls.picture) => {
                Some(("No body is in view. Zoom out, restart, or switch on Loop.".into(), plain))
            }
            _ if run.is_replaying() => {
                let or_else =
                    if self.document.version().take_start().is_some() { ", or restart to forget it" } else { "" };
                Some((format!("Replaying what was done. Drag a body to take over{or_else}."), plain))
            }
            _ if shown.frame.time() == 0.0 && !self.controls.is_playing && self.pointer_tool.is_empty() => {
                Some(("At the start. Drag a body to move where it begins.".into(), plain))
            }
            _ => None,
        };
        let imbalance = shown.imbalance.map(|error| {
            let (way, size) = (if error > 0.0 { "added" } else { "lost" }, impel_render::show(error.abs(), 0.0, 2));
            let advice = "Do not trust this run. Shorten `step` or leave it out, or set `quality = \"exact\"`";
            (format!("The energy does not add up: the stepping has {way} {size}. {advice}."), warning)
        });
        state
            .into_iter()
            .chain(imbalance)
            .chain(refusal.map(|why| (format!("{why} This is the last version that ran."), error)))
            .collect()
    }
}

/// Whether a run has gone on past its duration, and its bodies have all left the picture.
pub fn has_lost_sight(run: &Run, picture: Rect) -> bool {
    let (frame, camera) = (&run.remote.shown.frame, &run.remote.shown.camera);
    let is_seen = |body: impel::Body| {
        camera.project(body.position().into()).is_some_and(|at| picture.contains(screen::in_window(picture, at)))
    };
    frame.time() > run.duration() && frame.bodies().len() > 0 && !frame.bodies().any(is_seen)
}

/// Rings the selected body, and ties the one that is held to the mouse.
fn mark_bodies(ui: &Ui, rect: Rect, run: &Run) {
    let (painter, shown) = (ui.painter_at(rect), &run.remote.shown);
    let (bodies, camera) = (shown.frame.view(), &shown.camera);
    let ink = if run.stage.theme().dark { Color32::WHITE } else { ACCENT };
    let seen = |point| camera.project(point).map(|at| screen::in_window(rect, at));
    let centre = |index| bodies.vector(Column::POSITION, index);
    if let Some(index) = run.look.selected.and_then(|id| bodies.index_of(id)) {
        let reach = bodies.bounding_radius(index);
        let radius = ((reach * camera.scale_at(centre(index))) as f32).max(5.0) + 4.0;
        seen(centre(index)).map(|at| painter.circle_stroke(at, radius, Stroke::new(1.5, ink)));
    }
    let held = bodies.grabbed().and_then(|id| bodies.index_of(id));
    if let Some((body, mouse)) = held.and_then(|index| seen(centre(index))).zip(seen(bodies.mouse())) {
        painter.line_segment([body, mouse], Stroke::new(1.5, ink));
        painter.circle(mouse, 3.5, ink, Stroke::new(1.0, look::color(run.stage.theme().background)));
    }
}
