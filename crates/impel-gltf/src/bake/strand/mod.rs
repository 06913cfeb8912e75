//! Tails and hair: strands of bones that swing about a moving pose.
//!
//! A particle sits at each bone's tail, in the slot after the bone's number, and slot 0 is the anchor. A bone is a rod.
//! Soft rows pull it toward its direction in the pose (`springs`), and one-sided rows keep it within its angle limit and
//! out of the colliders (`stops`). A step is SHAKE's: every row starts from its last impulse, the soft rows are solved,
//! then the hard ones, and the particles drift.

mod follow;
mod rows;
mod springs;
mod stops;

use glam::DVec3;
use rows::{Particle, Row, Rows};

use super::pose::Pose;
use super::teleport::Course;

/// Steps a second.
pub const STEP_RATE: f64 = 240.0;
/// Radians that a bone may turn in one step. Past the first, steps are divided; the second binds only once they can be
/// divided no further, so that no bone snaps round.
const TURN: [f64; 2] = [0.2, 0.5];
/// The share of its modelled length that a bone keeps when the pose scales it to nothing.
const SHORTEST: f64 = 1e-4;

/// How one bone behaves. Lengths are in lengths of the whole strand.
#[derive(Clone, Debug, Default)]
pub struct Bone {
    /// As modelled, in the pose's own units. More than 0.
    pub length: f64,
    /// Hertz: the slowest swing of a weightless strand whose bones were all this stiff.
    pub stiffness: f64,
    /// As a share of critical damping for that swing.
    pub damping: f64,
    /// Per second: how fast the bone takes on the speed of the air.
    pub drag: f64,
    /// Lengths per second squared.
    pub gravity: f64,
    /// Radians from its direction in the pose, below π.
    pub limit: f64,
    pub radius: f64,
}

/// What stays the same about a strand.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    /// From the anchor outward. There is at least one.
    pub bones: Vec<Bone>,
    /// Gravity's direction, as a unit vector.
    pub down: DVec3,
    /// The share of its weight that the modelled pose does not already bear.
    pub sag: f64,
    /// A sudden change in the anchor's velocity above this, in the pose's units, is a teleport.
    pub jump: f64,
    /// Whether only the bones' tails collide.
    pub joints_only: bool,
}

/// One bone's state.
#[derive(Clone, Copy, Debug)]
struct Rod {
    /// A unit vector from head to tail.
    direction: DVec3,
    length: f64,
    /// The length that the step ends with.
    next_length: f64,
}

/// A chain of bones in motion.
#[derive(Debug)]
pub struct Strand {
    traits: Traits,
    /// Where the last step ended.
    pose: Pose,
    rods: Vec<Rod>,
    springs: Vec<springs::Spring>,
    stops: stops::Stops,
    rows: Rows,
    course: Course,
    /// The last step's length, which its impulses go with.
    last_step: f64,
    /// Radians a second, of the bone that turned fastest in it.
    turning: f64,
}

impl Strand {
    fn new(traits: Traits, pose: &Pose) -> Self {
        let springs = springs::tune(&traits.bones);
        let (mut rods, mut rows) = (Vec::new(), Rows::default());
        rows.particles.push(Particle::default());
        for (k, (bone, span)) in traits.bones.iter().zip(&pose.spans).enumerate() {
            let (direction, length) = (span.normalize_or(traits.down), span.length().max(SHORTEST * bone.length));
            rows.particles.push(Particle { velocity: DVec3::ZERO, inverse_mass: springs[k].mass.recip() });
            rows.rods.push(Row::new(&rows.particles, [k + 1, k], [-direction, direction]));
            rods.push(Rod { direction, length, next_length: length });
        }
        let (stops, course) = (stops::Stops::new(&traits.bones), Course::UNKNOWN);
        Self { traits, pose: pose.clone(), rods, springs, stops, rows, course, last_step: 1.0, turning: 0.0 }
    }

    /// A unit vector along a bone, from head to tail.
    #[inline]
    pub fn direction(&self, bone: usize) -> DVec3 {
        self.rods[bone].direction
    }

    fn length(&self) -> f64 {
        self.rods.iter().map(|rod| rod.length).sum()
    }

    /// One step of `time`, from the last pose to this one. The caller then keeps `to` as the last pose.
    fn step(&mut self, to: &Pose, time: f64) {
        let size = self.length();
        self.rows.particles[0].velocity = (to.anchor.position - self.pose.anchor.position) / time;
        self.lay_rods(to, time);
        self.lay_stops(to, time, size);
        self.pull_toward(to, time, size);
        self.aim_rods(time);
        self.rows.solve(size);
        self.drift(time);
        self.keep_limits(to);
        self.last_step = time;
    }

    /// Lays the rods' rows along the bones, and starts them off with their last tensions.
    fn lay_rods(&mut self, to: &Pose, time: f64) {
        let (Rows { rods: rows, particles, .. }, ratio) = (&mut self.rows, time / self.last_step);
        for (((rod, row), span), bone) in self.rods.iter_mut().zip(rows).zip(&to.spans).zip(&self.traits.bones) {
            rod.next_length = span.length().max(SHORTEST * bone.length);
            row.jacobian = [-rod.direction, rod.direction];
            let impulse = std::mem::take(&mut row.impulse);
            row.apply(particles, impulse * ratio);
        }
    }

    /// Sets the speed along each rod that gives it its next length, as it turns.
    fn aim_rods(&mut self, time: f64) {
        let (Rows { rods: rows, particles, .. }, rate) = (&mut self.rows, time.recip());
        for ((rod, row), ends) in self.rods.iter().zip(rows).zip(particles.windows(2)) {
            let across_squared = (ends[1].velocity - ends[0].velocity).cross(rod.direction).length_squared();
            let inward = (0.5 * time * across_squared / rod.length).min(0.5 * TURN[1] * TURN[1] * rod.length * rate);
            row.bias = (rod.next_length - rod.length) * rate - inward;
        }
    }

    /// Moves the particles. Each bone takes its direction from them and its length from the pose.
    fn drift(&mut self, time: f64) {
        let particles = &mut self.rows.particles;
        let (mut head, mut excess, mut fastest) = (particles[0].velocity, DVec3::ZERO, 0.0_f64);
        for (rod, particle) in self.rods.iter_mut().zip(&mut particles[1..]) {
            let mut shift = (particle.velocity - head) * time;
            head = particle.velocity;
            let most = TURN[1] * rod.next_length + (rod.next_length - rod.length).abs();
            if shift.length_squared() > most * most {
                let allowed = shift.clamp_length_max(most);
                excess += (shift - allowed) / time;
                shift = allowed;
            }
            particle.velocity -= excess;
            let direction = (rod.direction * rod.length + shift).normalize_or(rod.direction);
            fastest = fastest.max(direction.distance_squared(rod.direction));
            (rod.direction, rod.length) = (direction, rod.next_length);
        }
        self.turning = fastest.sqrt() / time;
    }
}
