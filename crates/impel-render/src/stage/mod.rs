//! What stays the same in all of a scene's pictures: its framing, its colours and the scales of its arrows.

mod bounds;
mod survey;
mod tints;

use glam::{DMat3, DVec2, DVec3, dvec2};
use impel::internal::{Arrows, Formula, Inspect, Model};
use impel::{Frame, Simulation};

use crate::camera::{Camera, FOCAL, Viewpoint, bearings};
use crate::color::{Rgba, Theme};
use bounds::Bounds;
pub(crate) use survey::Peaks;
use survey::Survey;
pub(crate) use tints::Tints;

/// A picture's size if nothing says otherwise. Lettering is laid out for it, and scales with the picture.
const STANDARD: [u32; 2] = [1280, 720];
/// Where a 3D camera stands if the scene gives no `offset`: radians about the vertical, and upward.
const STANDPOINT: DVec2 = dvec2(0.45, 0.36);
/// The same over motion that is nearly flat and has no floor, such as orbits.
const OVER_A_PLANE: DVec2 = dvec2(0.0, 0.75);

/// How far ahead to look when setting a stage.
#[derive(Clone, Copy, Debug)]
pub struct Foresight {
    pub until: f64,
    /// It looks no further once it has taken about this many steps, times the bodies.
    pub effort: f64,
    /// The arrows that may be drawn.
    pub arrows: Arrows,
}

/// How much of its framing a stage hands on, when its scene changes a little.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// All of it, unless the new motion would leave the picture or look tiny in it.
    IfApt,
    /// All of it, grown to hold the new motion.
    AtLeast,
    Exactly,
}

/// What a scene's `[view]` says of the framing.
#[derive(Clone, Debug, PartialEq)]
struct Asked {
    corners: [Option<DVec3>; 2],
    offset: Option<DVec3>,
    follows: bool,
    y_down: bool,
    dimensions: usize,
}

/// A scene's fixed setting. Make one when the scene starts, and draw every frame with it.
#[derive(Clone, Debug)]
pub struct Stage {
    pub(crate) theme: Theme,
    pub(crate) tints: Tints,
    pub(crate) peaks: Peaks,
    /// For each link set's pulleys: the way into the bend, as long as a unit wheel's centre is far from the corner.
    pub(crate) wheels: Vec<Vec<DVec3>>,
    /// The way things fall; down the picture if nothing does.
    pub(crate) downhill: DVec3,
    /// What to show: in the world, or about the followed point.
    bounds: Bounds,
    /// Room to spare, in units of lettering.
    margin: f64,
    /// Where the followed point was last seen.
    last_followed: DVec3,
    /// The world's right, up and front.
    upright: DMat3,
    turn: DVec2,
    size: [u32; 2],
    duration: f64,
    asked: Asked,
}

impl Stage {
    /// Runs a copy of the simulation ahead, to see where things go. A run that fails is framed as far as it got.
    pub fn set(simulation: &Simulation, foresight: Foresight) -> Self {
        Self::set_while(simulation, foresight, &|| true)
    }

    /// The same, but it looks no further once `go_on` says no.
    pub fn set_while(simulation: &Simulation, foresight: Foresight, go_on: &dyn Fn() -> bool) -> Self {
        let start = simulation.clone().frame();
        let (model, view) = (start.model(), &start.model().view);
        let flat = model.world.dimensions == 2;
        let given = view.min.zip(view.max).filter(|_| view.follow.is_none() || flat || view.offset.is_none());
        let framed = given.is_some() || !flat && view.follow.is_some() && view.offset.is_some();
        let survey = Survey::take(simulation, foresight, !framed, go_on);
        let bounds = bounds::choose(&start, &survey.tracks, &survey.followed);
        let gravity = model.gravity.as_ref().and_then(|gravity| vector(&start, gravity)).and_then(DVec3::try_normalize);
        let (upright, turn) = standpoint(model, gravity, &bounds);
        let margin = match given {
            None if view.arrows != Arrows::default() => 170.0,
            None => 56.0,
            // Scenery at the very edge would not show. A stated size keeps the scale exact instead.
            Some(_) if view.size.is_none() && !model.surfaces.is_empty() => 32.0,
            Some(_) => 0.0,
        };
        Self {
            theme: Theme::on(view.background.map_or(Theme::PAPER, Rgba::from)),
            tints: Tints::choose(&start, &survey.peaks.members),
            wheels: crate::draw::wheels(&start),
            downhill: gravity.unwrap_or(-upright.y_axis),
            margin,
            last_followed: survey.followed.iter().flatten().next_back().copied().unwrap_or_default(),
            size: view
                .size
                .unwrap_or_else(|| given.filter(|_| flat).map_or(STANDARD, |_| shaped_like(&bounds, margin))),
            duration: survey.stop.unwrap_or(foresight.until),
            peaks: survey.peaks,
            asked: Asked {
                corners: [view.min, view.max],
                offset: view.offset,
                follows: view.follow.is_some(),
                y_down: view.y_down,
                dimensions: model.world.dimensions,
            },
            bounds,
            upright,
            turn,
        }
    }

    /// Takes over the framing of an earlier version of its scene. False if the two ask for different views.
    pub fn inherit(&mut self, earlier: &Self, keep: Keep) -> bool {
        /// Motion that spans less than this share of a view looks tiny in it.
        const TINY: f64 = 0.3;
        if self.asked != earlier.asked {
            return false;
        }
        let both = earlier.bounds.union(self.bounds);
        let is_apt = both == earlier.bounds && self.bounds.half().max_element() > TINY * both.half().max_element();
        if keep != Keep::IfApt || is_apt {
            self.bounds = if keep == Keep::AtLeast { both } else { earlier.bounds };
            (self.upright, self.turn) = (earlier.upright, earlier.turn);
        }
        if keep != Keep::IfApt {
            // An arrow that keeps its scale shows what the change did.
            for (peak, earlier) in self.peaks.arrows.iter_mut().zip(earlier.peaks.arrows) {
                *peak = if earlier > 0.0 { earlier } else { *peak };
            }
        }
        true
    }

    /// The scene's own size of picture.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The colour of every body, by row.
    pub fn colors(&self, frame: &Frame) -> Vec<Rgba> {
        self.tints.paint(frame, &self.theme)
    }

    /// How long the run lasts: as long as was foreseen, unless a rule was seen to stop it.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    pub fn theme(&self) -> Theme {
        self.theme
    }

    /// Pixels to a unit of lettering that suit a picture of this size.
    pub fn lettering(size: [u32; 2]) -> f64 {
        let share = (f64::from(size[0]) / f64::from(STANDARD[1])).min(f64::from(size[1]) / f64::from(STANDARD[1]));
        // Small pictures keep their words legible.
        if share < 1.0 { share.sqrt() } else { share }
    }

    /// The view of a frame, in a picture of this size with `lettering` pixels to a unit of lettering and line width.
    pub fn camera(&self, frame: &Frame, size: [u32; 2], lettering: f64, viewpoint: &Viewpoint) -> Camera {
        let view = &frame.model().view;
        let size = DVec2::from(size.map(|side| f64::from(side.max(1))));
        let room = 0.5 * size - (self.margin * lettering).min(0.28 * size.min_element());
        let followed = view.follow.as_ref().map(|follow| vector(frame, follow).unwrap_or(self.last_followed));
        let mut target = followed.unwrap_or(self.bounds.middle()) + viewpoint.shift;
        let (scale, distance, [right, down, back]) = if frame.model().world.dimensions == 2 {
            target += view.offset.unwrap_or_default().with_z(0.0);
            let scale = (room / self.bounds.half().truncate()).min_element() * viewpoint.zoom.exp();
            (scale, f64::INFINITY, bearings(self.upright, DVec2::ZERO))
        } else {
            let focal = FOCAL * size.y;
            let own = view.offset.map(DVec3::length).filter(|&length| length > 0.0);
            let distance = own.unwrap_or_else(|| self.distance_to_fit(room / focal)) / viewpoint.zoom.exp();
            (focal / distance, distance, bearings(self.upright, self.turn + viewpoint.turn))
        };
        Camera { size, unit: lettering, target, scale, distance, right, down, back, zenith: self.upright.y_axis }
    }

    /// How far back the camera must stand for the bounds to lie within these slopes to either side.
    fn distance_to_fit(&self, slopes: DVec2) -> f64 {
        let [right, down, back] = bearings(self.upright, self.turn);
        let needed = |arm: DVec3| arm.dot(back) + (dvec2(arm.dot(right), arm.dot(down)).abs() / slopes).max_element();
        self.bounds.corners().map(|corner| needed(corner - self.bounds.middle())).fold(0.0, f64::max)
    }
}

/// A formula's value as a vector; none if it names a removed body or is not finite.
pub(crate) fn vector(frame: &Frame, formula: &Formula) -> Option<DVec3> {
    let mut value = [0.0; 3];
    let known = frame.evaluate(formula, None, &mut value[..formula.outputs()]);
    Some(DVec3::from(value)).filter(|value| known && value.is_finite())
}

/// Which way is up, and from where a 3D camera looks. Up is y, unless things fall along z, or move in the plane of x and
/// y with nothing to fall to.
fn standpoint(model: &Model, gravity: Option<DVec3>, bounds: &Bounds) -> (DMat3, DVec2) {
    let (view, half) = (&model.view, bounds.half());
    let adrift = gravity.is_none() && model.surfaces.is_empty() && view.offset.is_none();
    let thin = |axis: usize| adrift && half[axis] < 0.3 * half[0].min(half[3 - axis]);
    let y_up = DMat3::from_diagonal(DVec3::new(1.0, if view.y_down { -1.0 } else { 1.0 }, 1.0));
    let z_up = model.world.dimensions == 3 && (thin(2) || gravity.is_some_and(|gravity| gravity.z < -0.9));
    let upright = if z_up { y_up * DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y) } else { y_up };
    let turn = match view.offset.and_then(DVec3::try_normalize).map(|offset| upright.transpose() * offset) {
        Some(offset) => dvec2(offset.x.atan2(offset.z), offset.y.clamp(-1.0, 1.0).asin()),
        None if thin(1) || thin(2) => OVER_A_PLANE,
        None => STANDPOINT,
    };
    (upright, turn)
}

/// The largest picture that fits the standard one and has the shape of the bounds and their margin, but no sliver.
fn shaped_like(bounds: &Bounds, margin: f64) -> [u32; 2] {
    let shape = dvec2((bounds.half().x / bounds.half().y).clamp(0.5, 4.0), 1.0);
    let room = DVec2::from(STANDARD.map(f64::from)) - 2.0 * margin;
    (shape * (room / shape).min_element() + 2.0 * margin).to_array().map(|side| 2 * (0.5 * side).round() as u32)
}
