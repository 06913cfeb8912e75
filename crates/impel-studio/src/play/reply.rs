//! One turn of the window's talk with a player: a request, and its response.

use std::sync::Arc;

use eframe::egui::ColorImage;
use glam::DVec3;
use impel::internal::{Control, Gesture, Inspect};
use impel::{Energy, Frame, RunError, Scene};
use impel_render::{Camera, Rgba};

use super::effect::comes_too_late;
use super::{Graph, Halt, Look, Painter, Player};
use crate::screen;
use crate::task::Deadline;
use crate::text::Recording;

/// Something that the user did.
#[derive(Clone, Debug)]
pub enum Order {
    /// It takes the place of whatever was recorded after the present moment.
    Act(Gesture),
    /// The mouse has only passed over, which does not interrupt a replay.
    Hover(DVec3),
    /// To act on a change of params, unless it would no longer show in a picture of this size.
    Try(Gesture, f64),
    Seek(f64),
    /// To be told of the run's inputs, against those of this scene.
    Record(Box<Scene>),
}

/// What the window wants of the next frame.
#[derive(Clone)]
pub struct Request {
    pub orders: Vec<Order>,
    /// The simulated time to play on for.
    pub passed: f64,
    pub look: Look,
    /// The picture's, in points.
    pub size: [u32; 2],
    /// Pixels to a point; none if no picture is wanted.
    pub density: Option<f64>,
    /// The frame that a following camera stays at, while a body is held.
    pub anchor: Option<Frame>,
    pub formulas: Vec<String>,
    pub energy: bool,
}

impl Request {
    /// To be told of the present moment, with no picture.
    pub fn plain(look: Look, size: [u32; 2]) -> Self {
        Self {
            orders: Vec::new(),
            passed: 0.0,
            look,
            size,
            density: None,
            anchor: None,
            formulas: Vec::new(),
            energy: false,
        }
    }
}

/// All that the window shows of a run.
pub struct Response {
    pub frame: Frame,
    /// In points.
    pub camera: Camera,
    /// The window takes it.
    pub picture: Option<Arc<ColorImage>>,
    /// Whether the picture has fewer pixels than the screen.
    pub is_coarse: bool,
    /// Seconds that the painting of this run has taken.
    pub painting: f64,
    pub reached: f64,
    /// The simulated time that has been played.
    pub played: f64,
    /// The time sought, if it is still some way off.
    pub seeking: Option<f64>,
    pub halt: Option<Halt>,
    pub refusal: Option<RunError>,
    /// The time of the last recorded input.
    pub last_input: Option<f64>,
    /// How many there are.
    pub inputs: usize,
    /// Whether a change that was tried came too late. The window takes it.
    pub is_too_late: bool,
    /// If it was ordered. The window takes it.
    pub recording: Option<Recording>,
    pub energy: Option<Energy>,
    /// The ledger's error, if it does not close.
    pub imbalance: Option<f64>,
    /// On the selected body.
    pub forces: Vec<(String, Rgba, DVec3)>,
    pub graphs: Vec<Graph>,
}

impl Player {
    pub fn reply(&mut self, painter: &mut Painter, request: Request, deadline: Deadline) -> Response {
        let Request { orders, passed, look, size, density, anchor, formulas, energy } = request;
        self.watch(&formulas, look.trails);
        let (mut goal, mut refusal, mut is_too_late, mut recording) = (None, None, false, None);
        for order in orders {
            let gesture = match order {
                Order::Seek(t) => {
                    self.jump_toward(t);
                    goal = Some(t);
                    continue;
                }
                Order::Record(written) => {
                    recording = Some(self.recording(&written));
                    continue;
                }
                Order::Try(change, size)
                    if comes_too_late(self.timeline.simulation(), &change, self.scene.duration(), size) =>
                {
                    is_too_late = true;
                    continue;
                }
                Order::Hover(_) if self.is_replaying() => continue,
                Order::Hover(mouse) => Gesture { mouse: Some(mouse), ..Gesture::default() },
                Order::Act(gesture) | Order::Try(gesture, _) => gesture,
            };
            refusal = refusal.or(self.act(gesture).err());
        }
        let from = self.time();
        let has_arrived = self.halt.is_some() || self.run(goal.unwrap_or(from + passed), deadline);

        let frame = self.frame();
        let camera = |density| look.camera(&self.stage, anchor.as_ref().unwrap_or(&frame), size, density);
        let painted = density.map(|density| if passed > 0.0 { painter.affordable(size, density) } else { density });
        let picture =
            painted.map(|density| screen::picture(painter.paint(self, &frame, &camera(density), &look, true)));
        let row = look.selected.and_then(|id| frame.view().index_of(id));
        let forces = row.map(|row| self.stage.free_body(&frame, row)).unwrap_or_default();
        Response {
            camera: camera(1.0),
            picture,
            is_coarse: painted < density,
            painting: painter.spent,
            reached: self.reached,
            played: frame.time() - from,
            seeking: goal.filter(|_| !has_arrived),
            halt: self.halt.clone(),
            refusal,
            last_input: self.last_input(),
            inputs: self.timeline.simulation().gestures().len(),
            is_too_late,
            recording,
            energy: self.audit(energy, passed > 0.0 || !has_arrived),
            imbalance: self.imbalance,
            forces: forces.into_iter().map(|(name, color, force)| (name.to_owned(), color, force)).collect(),
            graphs: self.traces.iter().map(|trace| trace.graph(frame.time())).collect(),
            frame,
        }
    }
}
