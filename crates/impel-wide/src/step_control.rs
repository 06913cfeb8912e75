//! The step that the wide bodies call for.
//!
//! A contact's stiffness follows the substep, so a pile would breathe if that wobbled, and leap if it were suddenly cut. The
//! step changes only when it must, and contacts under a load firm up slowly.

use glam::{DVec3, Vec3A};

use crate::scene::{Motion, Outline, Properties, Roster, vector};
use crate::store::Contacts;
use crate::towers;

/// The step of bodies that rest on something, over √(size / acceleration).
const FALL: f64 = 0.12;

/// For that, a slender body's size counts as this share of its half length.
const SLENDER: f64 = 0.7;

/// The step of bodies that rest on nothing, over √(spacing / acceleration).
const FREE_FALL: f64 = 0.1;

/// The substeps of a step: while anything rests, and while nothing does. A ball bears its load on fewer points than a box,
/// and they cost less.
const RESTING_SUBSTEPS: usize = 4;
const BALL_SUBSTEPS: usize = 7;
const FREE_SUBSTEPS: usize = 2;

/// Bodies rest on nothing once no contact has touched for this many steps.
const UNTOUCHED: u32 = 8;

/// In a step, a typical body travels at most this share of the way to its neighbours, and rebounds by this share.
const TRAVEL: f64 = 0.7;
const REBOUND: f64 = 0.2;

/// In a step, a driven body goes at most this many times the size of the bodies that may rest on it.
const SHOVE: f64 = 1.2;

/// In a step, an outline of typical mass turns by at most this many radians.
const TURN: f64 = 0.25;

/// Among fewer bodies than this, errors do not average out and steps cost little, so that angle shrinks to a fifth.
const AVERAGING: f64 = 100.0;

/// Steps from one look at the bodies' sizes and spacing to the next.
const REVIEW: u32 = 16;

/// The step shrinks at once if it is this much too long, and grows by the last factor if it is this much too short.
const TOO_LONG: f64 = 1.1;
const TOO_SHORT: f64 = 1.2;
const GROWTH: f64 = 1.1;

/// Heavy loads call for shorter steps. The step is cut while the deeper overlaps are above the first of these shares, and
/// let out again below the second, but it is never cut by more than the factor.
const STRAINED: f32 = 0.2;
const EASED: f32 = 0.1;
const MOST_CUT: f64 = 8.0;

/// A pile of balls takes more substeps, up to twice as many, while its deeper overlaps are above the first of these shares,
/// and fewer again below the second. Their number changes by the last share in a step.
const DEEP: f32 = 0.013;
const SHALLOW: f32 = 0.006;
const DEEPENING: f64 = 0.02;

/// A pile's sag shrinks by at most this share in a substep of bodies at rest.
const FIRMING: f64 = 4e-3;

/// The most bodies that are looked at to tell what is typical.
const SAMPLE: usize = 64;

/// The rates of the bodies, and the step that follows from them.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepController {
    /// Zero before the first look.
    pub step: f64,
    /// The unit of length: about the bodies' median size.
    pub unit: f64,
    /// Root mean squares over the bodies, and over the candidate pairs.
    pub acceleration: f64,
    pub rebound: f64,
    /// The mean acceleration over its root mean square.
    pub down: Vec3A,
    /// The substep for which contacts are tuned. Zero before the first step.
    pub tuned: f64,
    /// The upper quartile of the sizes that the substep goes by.
    stoutness: f64,
    spacing: f64,
    /// Whether nearly all of the bodies are round.
    is_round: bool,
    /// How much heavy loads have cut the step, less one.
    cut: f64,
    /// How much the tallest tower cuts it, less one.
    tower_cut: f64,
    /// The share more substeps that a deep pile of balls takes.
    depth: f64,
    untouched: u32,
    /// Steps until the next look.
    wait: u32,
}

impl StepController {
    pub fn substeps(&self) -> usize {
        match self.untouched < UNTOUCHED {
            true if self.is_round => (BALL_SUBSTEPS as f64 * (1.0 + self.depth)) as usize,
            true => RESTING_SUBSTEPS,
            false => FREE_SUBSTEPS,
        }
    }

    /// The substep for which contacts are tuned in a step of some length, in which their own is given.
    pub fn firmed(&self, own: f64, length: f64) -> f64 {
        let substeps = if self.is_round { BALL_SUBSTEPS } else { RESTING_SUBSTEPS };
        let at_rest = FALL * (self.stoutness / self.acceleration).sqrt() / substeps as f64;
        let firmer = (self.tuned * self.tuned - FIRMING * at_rest * length).max(0.0).sqrt();
        if self.untouched < UNTOUCHED { firmer.min(at_rest / (self.cut + 1.0)).max(own) } else { own }
    }

    /// Takes in what a step found.
    pub fn note(&mut self, touches: bool, overlap: f32, rebound: f64) {
        self.untouched = if touches { 0 } else { self.untouched.saturating_add(1) };
        self.rebound = rebound.max(self.rebound / GROWTH);
        let deepening = f64::from(overlap > DEEP) - f64::from(overlap < SHALLOW);
        self.depth = (self.depth + DEEPENING * deepening).clamp(0.0, 1.0);
        if overlap > STRAINED {
            self.cut = ((self.cut + 1.0) * f64::from(overlap / EASED).sqrt()).min(MOST_CUT) - 1.0;
        } else if overlap < EASED {
            self.cut = ((self.cut + 1.0) / GROWTH.sqrt() - 1.0).max(0.0);
        }
    }

    /// Looks at the bodies before a step.
    pub fn review<const D: usize>(
        &mut self,
        roster: &Roster,
        motion: &Motion,
        contacts: Option<&Contacts>,
        is_new: bool,
    ) {
        if is_new || self.wait == 0 {
            self.measure_sizes::<D>(roster, motion);
        }
        match contacts {
            // Before the first step, nothing has yet been pressed into touching.
            Some(contacts) if self.tuned == 0.0 => {
                self.tower_cut = towers::cut(&contacts.layout, contacts.close()) - 1.0
            }
            Some(contacts) if self.wait == 0 => {
                self.tower_cut = towers::cut(&contacts.layout, contacts.touching()) - 1.0;
            }
            _ => {}
        }
        self.wait = self.wait.checked_sub(1).unwrap_or(REVIEW);
        let wanted = self.rate::<D>(roster, motion).recip();
        self.step = match self.step {
            step if step == 0.0 || wanted * TOO_LONG < step => wanted,
            step if wanted > step * TOO_SHORT => step * GROWTH,
            step => step,
        };
    }

    fn measure_sizes<const D: usize>(&mut self, roster: &Roster, motion: &Motion) {
        let members = &roster.members;
        // Steps of the golden ratio sample a lattice without falling into step with it.
        let pick = |k: usize| match members.len() {
            count if count <= SAMPLE => members[k],
            count => members[((k as f64 / std::f64::consts::GOLDEN_RATIO).fract() * count as f64) as usize],
        };
        let sample: Vec<_> = (0..members.len().min(SAMPLE)).map(pick).collect();
        let quartiles = |value: &dyn Fn(u32) -> f64| {
            let mut values: Vec<_> = sample.iter().map(|&index| value(index)).collect();
            values.sort_unstable_by(f64::total_cmp);
            [1, 2, 3].map(|quarters| values[values.len() * quarters / 4])
        };
        let [_, size, _] = quartiles(&|index| roster.of(index).size);
        if !(0.5..2.0).contains(&(size / self.unit)) {
            self.unit = size;
        }
        let stoutness = |body: &Properties| body.size.max(SLENDER * body.half.max_element());
        [.., self.stoutness] = quartiles(&|index| stoutness(roster.of(index)));

        self.is_round =
            8 * sample.iter().filter(|&&index| roster.of(index).outline == Outline::Round).count() > 7 * sample.len();

        // They may fill a volume, a sheet or a line.
        let mut extents = [0.0; 3];
        for (extent, places) in extents.iter_mut().zip(motion.position).take(D) {
            let [low, _, high] = quartiles(&|index| places[index as usize]);
            *extent = 2.0 * (high - low);
        }
        extents.sort_by(f64::total_cmp);
        let ([thin, middle, long], count) = (extents, members.len() as f64);
        let spacing = (long / count).max((long * middle / count).sqrt()).max(libm::cbrt(long * middle * thin / count));
        self.spacing = spacing.max(2.0 * self.stoutness);
    }

    /// The steps that a unit of time calls for.
    fn rate<const D: usize>(&mut self, roster: &Roster, motion: &Motion) -> f64 {
        let (mut accelerations, mut speeds, mut spins, mut energy, mut mass) = (0.0, 0.0, 0.0, 0.0, 0.0);
        let mut total = DVec3::ZERO;
        for &index in roster.members.iter() {
            let (body, speed) = (roster.of(index), vector::<D>(motion.velocity, index).length_squared());
            let acceleration = vector::<D>(motion.acceleration, index);
            (total, accelerations) = (total + acceleration, accelerations + acceleration.length_squared());
            let own = body.inverse_mass.recip();
            spins +=
                if body.outline == Outline::Round { 0.0 } else { own * motion.spin_of::<D>(index).length_squared() };
            (speeds, energy, mass) = (speeds + speed * speed, energy + own * speed, mass + own);
        }
        let mean = |sum: f64| (sum / roster.members.len() as f64).sqrt();
        let most =
            |columns| roster.driven.iter().map(|&index| vector::<D>(columns, index).length()).fold(0.0, f64::max);
        self.acceleration = mean(accelerations);
        self.down = (total / (roster.members.len() as f64 * self.acceleration).max(f64::MIN_POSITIVE)).as_vec3a();
        let (acceleration, driven_speed) = (self.acceleration.max(most(motion.acceleration)), most(motion.velocity));

        // Fourth powers let a fast minority count, and a few heavy bodies count for as much as their energy does.
        let speed = mean(speeds).sqrt().max((energy / mass).sqrt()).max(driven_speed);
        let moving = (speed / TRAVEL).max(self.rebound / REBOUND) / self.spacing;
        let resting = (self.cut.max(self.tower_cut) + 1.0) * (acceleration / self.stoutness).sqrt() / FALL;
        let falling = match self.untouched < UNTOUCHED {
            true => resting.max(driven_speed / (SHOVE * self.stoutness)),
            false => resting.min((acceleration / self.spacing).sqrt() / FREE_FALL),
        };
        let turn = TURN * (roster.members.len() as f64 / AVERAGING).clamp(0.2, 1.0);
        moving.max(falling).max((spins / mass).sqrt() / turn)
    }
}
