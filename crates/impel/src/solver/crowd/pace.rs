//! The step that a large scene's rows call for.
//!
//! A row's stiffness follows the step, so a pile would breathe if the step wobbled. It changes only when it must.

use glam::DVec3;

use super::cast::Cast;
use super::columns::dot;
use crate::model::{Model, SurfaceShape};
use crate::state::{Bodies, Column};

/// The step, over √(size / acceleration): for contacts, and for cloth.
const FALL: f64 = 0.015;
const CLOTH_FALL: f64 = 0.029;

/// While nothing presses on anything, the step is this many times longer, and the size is half the bodies' spacing.
const FREE_FALL: f64 = 3.0;

/// A contact presses if it overlaps by this share of a h². A body's own weight gives several times as much.
const PRESSING: f64 = 0.005;

/// In a step, a typical body goes at most this share of the way to its neighbours, and a driven one this share of a
/// body's size.
const TRAVEL: f64 = 0.3;

/// A typical box turns by at most this many radians in a step.
const TURN: f64 = 0.05;

/// Steps from one look at the scene's rates to the next.
const REVIEW: u32 = 4;

/// The step shrinks at once if it is this much too long, and grows slowly if it is this much too short.
const TOO_LONG: f64 = 1.1;
const TOO_SHORT: f64 = 1.25;
const GROWTH: f64 = 1.03;

/// In a shorter step, the usual one shrinks by this share of that step, or by this share of itself if that is more.
const FORGETTING: [f64; 2] = [0.125, 0.02];

/// Heavy loads call for shorter steps. The step is cut while the worst overlap or stretch is above the first of these
/// shares, and let out again below the second, but it is never cut by more than the factor.
const STRAINED: f32 = 0.25;
const EASED: f32 = 0.1;
const MOST_CUT: f64 = 8.0;

/// Where no free body has a size, contacts resolve this share of the scene.
const GRAIN: f64 = 0.01;

/// The most bodies that are looked at to tell what is typical.
const SAMPLE: usize = 128;

/// The rates of a scene, and the step that follows from them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    /// What the rows ask for; none before the first look.
    step: Option<f64>,
    /// The length of the recent steps, odd short ones aside. It is the solver's unit of time.
    pub usual: f64,
    /// The root mean square of the bodies' accelerations.
    pub acceleration: f64,
    /// What stands in for a size among points.
    grain: Option<f64>,
    spacing: f64,
    /// How much heavy loads have cut the step, less one.
    cut: f64,
    /// Steps until the next look.
    wait: u32,
    /// Whether any contact pressed at the last look.
    pressed: bool,
}

/// What a step found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    pub pressed: bool,
    /// The worst overlap or stretch, as a share of the size.
    pub strain: f32,
}

impl Pace {
    pub fn step(&self) -> f64 {
        self.step.unwrap_or(f64::INFINITY)
    }

    /// How many times shorter heavy loads have made the step.
    pub fn cut(&self) -> f64 {
        self.cut + 1.0
    }

    /// The length that contacts are measured in.
    pub fn unit(&self, cast: &Cast) -> f64 {
        cast.size.or(self.grain).unwrap_or(1.0)
    }

    /// Whether an overlap, as a share of the size, shows that a contact bears a good part of a body's weight. Bodies
    /// that touch in orbit do not, and need no shorter step.
    pub fn is_pressing(&self, cast: &Cast, overlap: f32) -> bool {
        f64::from(overlap) * self.unit(cast) > PRESSING * self.acceleration * self.usual * self.usual
    }

    /// Notes the length of the step that begins. Returns whether it is too short to measure forces in.
    pub fn begin(&mut self, model: &Model, length: f64) -> bool {
        let shrunk = (self.usual - length * FORGETTING[0]).min(self.usual * (1.0 - FORGETTING[1]));
        self.usual = length.max(shrunk.min(model.world.step.unwrap_or(self.step())));
        length < 0.5 * self.usual
    }

    /// Takes in a new set of bodies.
    pub fn recast(&mut self, model: &Model, bodies: &Bodies, cast: &Cast) {
        if cast.touches && cast.size.is_none() && self.grain.is_none() {
            self.grain = Some(grain(model, bodies, cast)).filter(|&grain| grain > 0.0 && grain.is_finite());
        }
        self.wait = 0;
        self.review(model, bodies, cast, Load { pressed: self.pressed, strain: EASED });
    }

    /// Looks at the scene's rates, if it is time to.
    pub fn review(&mut self, model: &Model, bodies: &Bodies, cast: &Cast, load: Load) {
        if self.wait > 0 && self.step().is_finite() && load.pressed <= self.pressed {
            self.wait -= 1;
            return;
        }
        (self.wait, self.pressed) = (REVIEW - 1, load.pressed);
        let cut = self.cut;
        if load.strain > STRAINED {
            self.cut = (self.cut() * TOO_LONG).min(MOST_CUT) - 1.0;
        } else if load.strain < EASED {
            self.cut = (self.cut() / GROWTH - 1.0).max(0.0);
        }
        let wanted = 1.0 / self.rate(model, bodies, cast);
        self.step = Some(match self.step {
            Some(step) if wanted > step * TOO_SHORT || (wanted > step && self.cut < cut) => wanted.min(step * GROWTH),
            Some(step) if wanted * TOO_LONG > step && self.cut <= cut => step,
            Some(step) => wanted.min(step),
            None => wanted,
        });
    }

    /// The steps that a unit of time calls for.
    fn rate(&mut self, model: &Model, bodies: &Bodies, cast: &Cast) -> f64 {
        let root_mean_square = |columns: [Column; 3]| {
            let squares = columns.iter().take(model.world.dimensions).map(|&c| dot(bodies.column(c), bodies.column(c)));
            (squares.sum::<f64>() / bodies.len().max(1) as f64).sqrt()
        };
        let most = |columns| cast.driven.iter().map(|&row| bodies.vector(columns, row).length()).fold(0.0, f64::max);
        self.acceleration = root_mean_square(Column::ACCELERATION);
        let (speed, driven_speed) = (root_mean_square(Column::VELOCITY), most(Column::VELOCITY));
        let acceleration = self.acceleration.max(most(Column::ACCELERATION));
        // Only the first term is cut. Rows undo their errors at speeds that follow the step, and would chase it to zero.
        let cut = self.cut();
        let rate = |size: f64, spacing: f64, fall: f64| {
            (cut * (acceleration / size).sqrt() / fall).max(speed.max(driven_speed) / (TRAVEL * spacing))
        };
        let edges = model.cloths.iter().map(|cloth| cloth.across.length().min(cloth.down.length()));
        let mut fastest = edges.map(|edge| rate(edge, 2.0 * edge, CLOTH_FALL)).fold(0.0, f64::max);
        if let Some(size) = cast.size.or(self.grain).filter(|_| cast.touches) {
            // Looking is dear, so it waits until the speed could matter.
            if !self.pressed || speed.max(driven_speed) > TRAVEL * size * rate(size, f64::INFINITY, FALL) {
                self.spacing = spacing(bodies);
            }
            let spacing = self.spacing.max(2.0 * size);
            let firm = size * cast.firmness;
            let (reach, fall) = if self.pressed { (firm, FALL) } else { (0.5 * spacing, FREE_FALL * FALL) };
            fastest = fastest.max(rate(reach, spacing, fall));
            if self.pressed {
                fastest = fastest.max(driven_speed / (TRAVEL * size));
            }
        }
        let spins: f64 = cast.boxes.iter().map(|&row| bodies.vector(Column::SPIN, row).length_squared()).sum();
        fastest.max((spins / cast.boxes.len().max(1) as f64).sqrt() / TURN)
    }
}

/// Some of `count` rows. Steps of the golden ratio sample a lattice without falling into step with it.
pub fn sample(count: usize) -> impl ExactSizeIterator<Item = usize> {
    (0..count.min(SAMPLE)).map(move |k| ((k as f64 / std::f64::consts::GOLDEN_RATIO).fract() * count as f64) as usize)
}

/// How far a body typically is from its neighbours, whether they fill a volume, a sheet or a line.
fn spacing(bodies: &Bodies) -> f64 {
    let count = sample(bodies.len()).len();
    if count == 0 {
        return 0.0;
    }
    let mut extents = Column::POSITION.map(|column| {
        let mut values: Vec<_> = sample(bodies.len()).map(|row| bodies.column(column)[row]).collect();
        let low = *values.select_nth_unstable_by(count / 4, f64::total_cmp).1;
        2.0 * (*values.select_nth_unstable_by(count * 3 / 4, f64::total_cmp).1 - low)
    });
    extents.sort_by(f64::total_cmp);
    let ([thin, middle, long], bodies) = (extents, bodies.len() as f64);
    (long / bodies).max((long * middle / bodies).sqrt()).max(libm::cbrt(long * middle * thin / bodies))
}

/// The finest detail that points can meet: a tile, the smallest obstacle, or a small share of where they can go.
fn grain(model: &Model, bodies: &Bodies, cast: &Cast) -> f64 {
    let flight = |row: usize| {
        let pull = bodies.vector(Column::ACCELERATION, row).length();
        if pull > 0.0 { bodies.vector(Column::VELOCITY, row).length_squared() / pull } else { 0.0 }
    };
    let furthest = |from: DVec3| {
        let distance = |row| bodies.vector(Column::POSITION, row).distance(from) + flight(row);
        (0..bodies.len()).map(distance).fold(0.0, f64::max)
    };
    let surfaces = model.surfaces.iter().map(|surface| match &surface.shape {
        SurfaceShape::Plane { point, .. } => GRAIN * furthest(*point),
        SurfaceShape::Walls { min, max, .. } => GRAIN * min.distance(*max),
        SurfaceShape::Line { points } => {
            GRAIN * points.iter().map(|point| point.distance(points[0])).fold(0.0, f64::max)
        }
        SurfaceShape::Terrain(terrain) => (terrain.max[0] - terrain.min[0]) / terrain.tiles[0] as f64,
    });
    let obstacles = cast.actors.iter().filter(|actor| actor.solid).map(|actor| 0.25 * actor.size);
    surfaces.chain(obstacles).filter(|&size| size > 0.0).fold(f64::INFINITY, f64::min)
}
