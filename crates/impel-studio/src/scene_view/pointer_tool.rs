//! What the pointer does in the picture: it selects, grabs, moves a start, works the scene's mouse, or steers the camera.

use eframe::egui::{CursorIcon, Response};
use glam::{DVec2, DVec3};
use impel::Frame;
use impel::internal::{BodyId, Column, Compiled, Gesture, Inspect, Mobility, Naming};

use super::placing::Placing;
use super::{Controls, Run};
use crate::play::Order;
use crate::screen::{self, FirstButton};
use crate::text::{Version, snapped};

/// A press on a body becomes a grab once it has moved this many points, or lasted this many seconds.
const SLOP: f64 = 4.0;
const HOLD: f64 = 0.25;
/// A dragged start is rounded to about this many points.
const PLACING: f64 = 2.0;
/// With more bodies than this, the pointer does not look for one until it is pressed.
const HOVERED: usize = 20_000;

#[derive(Default)]
pub struct PointerTool {
    drag: Drag,
    /// Where the scene last heard that the mouse was.
    told: Option<DVec3>,
}

/// What the pointer has done that belongs in the document.
pub enum Deed {
    /// It has moved a start, which makes this version.
    Placed(Version),
    /// It has let go of a body, or of the scene's own button.
    Acted,
}

/// What the first button is doing.
#[derive(Default)]
enum Drag {
    #[default]
    Empty,
    /// It is not yet a click or a drag. The time is the window's.
    Pressing { body: BodyId, catch: Catch, at: DVec2, since: f64 },
    /// With the frame at which it took hold.
    Holding(Catch, Box<Frame>),
    /// The body is getting a new start.
    Placing(Catch, Box<Frame>, Box<Placing>),
    /// The scene's own mouse button.
    Button,
    /// With the body that it began on, which cannot be moved.
    Camera(Option<BodyId>),
}

/// Where a body was caught.
#[derive(Clone, Copy)]
struct Catch {
    centre: DVec3,
    /// From the pointer to the centre.
    offset: DVec3,
}

/// The point under the pointer, rounded to about this many `pixels`, which keeps the text short.
fn point(run: &Run, at: DVec2, catch: Option<Catch>, pixels: f64) -> DVec3 {
    let camera = &run.remote.shown.camera;
    let point = camera.unproject(at, catch.map(|catch| catch.centre)) + catch.map_or(DVec3::ZERO, |catch| catch.offset);
    let tidy = point.map(|component| snapped(component, pixels / camera.scale_at(point)));
    if run.scene.dimensions() == 2 { tidy.with_z(0.0) } else { tidy }
}

impl PointerTool {
    pub fn is_empty(&self) -> bool {
        matches!(self.drag, Drag::Empty)
    }

    /// A new run knows nothing of the mouse.
    pub fn restart(&mut self) {
        self.told = None;
        if !matches!(self.drag, Drag::Placing(..) | Drag::Camera(_)) {
            self.drag = Drag::Empty;
        }
    }

    /// A camera that followed a held body would run away with it.
    pub fn anchor(&self) -> Option<Frame> {
        if let Drag::Holding(_, frame) | Drag::Placing(_, frame, _) = &self.drag {
            Some(Frame::clone(frame))
        } else {
            None
        }
    }

    /// `version` is the document's, if that is what runs. Otherwise no start can be moved.
    pub fn follow(
        &mut self,
        picture: &Response,
        run: &mut Run,
        version: Option<&Version>,
        controls: &mut Controls,
    ) -> Option<Deed> {
        let mut deed = None;
        let (pointer, fingers, now) =
            picture.ctx.input(|input| (input.pointer.clone(), input.multi_touch().is_some(), input.time));
        let model = run.scene.model().clone();
        let is_scenes = model.reads_mouse() || model.reads_mouse_button();
        let place = |at| screen::within(picture.rect, at);
        if pointer.primary_pressed() && (picture.is_pointer_button_down_on() || picture.clicked()) && self.is_empty() {
            let at = pointer.press_origin().or(pointer.interact_pos()).map(place).unwrap_or_default();
            self.press(run, controls, at, now, is_scenes);
        }
        // A click is no drag, wherever the pointer has gone since.
        if matches!(self.drag, Drag::Pressing { .. }) && !pointer.primary_down() {
            self.release(run, true);
        }
        if let Some(at) =
            pointer.latest_pos().map(place).filter(|_| !fingers && (picture.hovered() || !self.is_empty()))
        {
            deed = self.drag(run, version, controls, at, now).map(Deed::Placed);
            picture.ctx.set_cursor_icon(self.cursor(run, at));
        }
        if !pointer.primary_down() || fingers {
            deed = self.release(run, picture.clicked()).or(deed);
        }
        if matches!(self.drag, Drag::Pressing { .. }) && controls.is_playing {
            picture.ctx.request_repaint();
        }
        let steers = matches!(self.drag, Drag::Camera(_)) || self.is_empty() && !is_scenes;
        let first = if steers { FirstButton::Steers } else { FirstButton::IsTaken };
        screen::steer(picture, &run.remote.shown.camera, &mut run.look.viewpoint, model.world.dimensions == 3, first);
        deed
    }

    fn press(&mut self, run: &mut Run, controls: &Controls, at: DVec2, now: f64, is_scenes: bool) {
        let (frame, camera) = (&run.remote.shown.frame, &run.remote.shown.camera);
        let bodies = frame.view();
        let picked = camera.pick(frame, at).and_then(|id| Some((id, bodies.index_of(id)?)));
        let is_movable =
            |index| bodies.mobilities()[index] == Mobility::Free || start_of(run, controls, index).is_some();
        self.drag = match picked {
            Some((body, index)) if is_movable(index) => {
                let centre = bodies.vector(Column::POSITION, index);
                let catch = Catch { centre, offset: centre - camera.unproject(at, Some(centre)) };
                Drag::Pressing { body, catch, at, since: now }
            }
            _ if is_scenes => Drag::Button,
            _ => Drag::Camera(picked.map(|(body, _)| body)),
        };

        if matches!(self.drag, Drag::Button) {
            let (mouse, is_heard) = (Some(point(run, at, None, 0.1)), run.scene.model().reads_mouse_button());
            run.remote.order(Order::Act(Gesture { mouse, mouse_down: is_heard.then_some(true), ..Gesture::default() }));
            self.told = mouse;
        }
    }

    fn drag(
        &mut self,
        run: &mut Run,
        version: Option<&Version>,
        controls: &mut Controls,
        at: DVec2,
        now: f64,
    ) -> Option<Version> {
        if let Drag::Pressing { body, catch, at: pressed, since } = self.drag
            && (at.distance(pressed) > SLOP || controls.is_playing && now - since > HOLD)
        {
            self.take_hold(run, version, controls, body, catch, at);
        }
        let (mouse, order): (_, fn(DVec3) -> Order) = match &mut self.drag {
            Drag::Placing(catch, _, placing) => {
                let start = point(run, at, Some(*catch), PLACING);
                return placing.moved_to(start, PLACING / run.remote.shown.camera.scale_at(start));
            }
            Drag::Holding(catch, _) => (point(run, at, Some(*catch), 0.1), |mouse| {
                Order::Act(Gesture { mouse: Some(mouse), ..Gesture::default() })
            }),
            _ if run.scene.model().reads_mouse() => (point(run, at, None, 0.1), Order::Hover),
            _ => return None,
        };
        if controls.is_playing && run.remote.shown.halt.is_none() && self.told.replace(mouse) != Some(mouse) {
            run.remote.order(order(mouse));
        }
        None
    }

    fn take_hold(
        &mut self,
        run: &mut Run,
        version: Option<&Version>,
        controls: &mut Controls,
        body: BodyId,
        catch: Catch,
        at: DVec2,
    ) {
        let frame = run.remote.shown.frame.clone();
        let Some(index) = frame.view().index_of(body).filter(|_| run.remote.shown.halt.is_none()) else { return };
        if let Some(name) = start_of(run, controls, index) {
            let placing = version.and_then(|version| Placing::new(version, &run.written, &name, run.reach()));
            self.drag =
                placing.map_or(Drag::Camera(None), |placing| Drag::Placing(catch, frame.into(), placing.into()));
            return;
        }
        self.told = Some(point(run, at, Some(catch), 0.1));
        let grab = Some(Some(frame.view().member(index)));
        // A hand is as quick at any speed of playback. In slow motion, that would take ever shorter steps.
        let grab_lag = Some(Gesture::GRAB_LAG * run.scene.model().view.speed * controls.speed.max(0.5));
        run.remote.order(Order::Act(Gesture { mouse: self.told, grab, grab_lag, ..Gesture::default() }));
        (self.drag, controls.is_playing) = (Drag::Holding(catch, Box::new(frame)), true);
    }

    fn release(&mut self, run: &mut Run, was_click: bool) -> Option<Deed> {
        let drag = std::mem::take(&mut self.drag);
        match drag {
            Drag::Pressing { body, .. } => run.look.selected = Some(body),
            Drag::Holding(..) => run.remote.order(Order::Act(Gesture { grab: Some(None), ..Gesture::default() })),
            Drag::Button if run.scene.model().reads_mouse_button() => {
                run.remote.order(Order::Act(Gesture { mouse_down: Some(false), ..Gesture::default() }));
            }
            Drag::Camera(body) if was_click => run.look.selected = body,
            _ => {}
        }
        // To a scene that reads no button, a click is a mouse that passes.
        let is_heard = matches!(drag, Drag::Button) && run.scene.model().reads_mouse_button();
        (is_heard || matches!(drag, Drag::Holding(..))).then_some(Deed::Acted)
    }

    fn cursor(&self, run: &Run, at: DVec2) -> CursorIcon {
        let (frame, camera) = (&run.remote.shown.frame, &run.remote.shown.camera);
        match self.drag {
            Drag::Empty if frame.bodies().len() <= HOVERED && camera.pick(frame, at).is_some() => CursorIcon::Grab,
            Drag::Pressing { .. } | Drag::Holding(..) | Drag::Placing(..) => CursorIcon::Grabbing,
            _ => CursorIcon::Default,
        }
    }
}

/// The name of a body whose start can be dragged now: time stands at 0, and it has a table to itself.
fn start_of(run: &Run, controls: &Controls, index: usize) -> Option<String> {
    let (frame, bodies) = (&run.remote.shown.frame, run.remote.shown.frame.view());
    let group = &frame.model().groups[bodies.groups()[index] as usize];
    let is_own = matches!(group.naming, Naming::Single) && bodies.mobilities()[index] != Mobility::Driven;
    (is_own && frame.time() == 0.0 && !controls.is_playing).then(|| group.name.clone())
}
