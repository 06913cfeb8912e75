//! Tails and hair: strands of bones that swing about a moving pose.
//!
//! A particle sits at each bone's tail, in the slot after the bone's number, and slot 0 is the anchor. A bone is a rod.
//! Soft rows pull it toward its direction in the pose (`springs`), and one-sided rows keep it within its angle limit and
//! out of the colliders (`stops`). A step is SHAKE's: every row starts from its last impulse, the soft rows are solved,
//! then the hard ones, and the particles drift.

mod collider;
mod follow;
mod springs;
mod stops;

pub use collider::Collider;
use glam::{DQuat, DVec3};

use super::rows::{Block, Goal, Kind, Mover, Row, Source, System, Twist};

/// Radians that a bone may turn in one step. Past the first, steps are divided; the second binds only once they can be
/// divided no further, so that no bone snaps round.
const TURN: [f64; 2] = [0.2, 0.5];
/// The share of its modelled length that a bone keeps when the pose scales it to nothing.
const SHORTEST: f64 = 1e-4;
/// The residual speed that ends a solve, in strand lengths a second, and the most sweeps.
const TOLERANCE: f64 = 1e-4;
const SWEEPS: usize = 40;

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
}

/// A place, and a rotation away from the modelled one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mount {
    pub position: DVec3,
    pub turn: DQuat,
}

/// Where the animation puts a strand and its surroundings at one moment.
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// The first bone's head.
    pub anchor: Mount,
    /// From each bone's head to its tail.
    pub spans: Vec<DVec3>,
    /// The same ones, in the same order, at every moment.
    pub colliders: Vec<Collider>,
    /// Strand lengths a second.
    pub wind: DVec3,
    /// What the strand rides in without feeling it move.
    pub vehicle: Option<Mount>,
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
    /// Its first block is the rods. The movers' places are not kept up, since the rods hold them.
    system: System,
    course: follow::Course,
    /// The last step's length, which its impulses go with.
    last_step: f64,
    /// Radians a second, of the bone that turned fastest in it.
    turning: f64,
}

impl Strand {
    fn new(traits: Traits, pose: &Pose) -> Self {
        let springs = springs::tune(&traits.bones);
        let mut system = System::default();
        system.clear(springs.len());
        let mut rods = Vec::new();
        for (k, (bone, span)) in traits.bones.iter().zip(&pose.spans).enumerate() {
            let slot = system.movers.insert(Mover::particle(k, springs[k].mass), Twist::default());
            let (direction, length) = (span.normalize_or(traits.down), span.length().max(SHORTEST * bone.length));
            let along = [-direction, direction];
            system.rows.push(Row::new(&system.movers, Source::Link, [slot, slot - 1], along, [DVec3::ZERO; 2]));
            rods.push(Rod { direction, length, next_length: length });
        }
        system.blocks.push(Block { rows: 0..rods.len(), kind: Kind::Chain });
        let (stops, course) = Default::default();
        Self { traits, pose: pose.clone(), rods, springs, stops, system, course, last_step: 1.0, turning: 0.0 }
    }

    /// A unit vector along each bone, from head to tail.
    #[inline]
    pub fn directions(&self) -> impl Iterator<Item = DVec3> {
        self.rods.iter().map(|rod| rod.direction)
    }

    fn length(&self) -> f64 {
        self.rods.iter().map(|rod| rod.length).sum()
    }

    /// One step of `time`, from the last pose to this one. The caller then keeps `to` as the last pose.
    fn step(&mut self, to: &Pose, time: f64) {
        let size = self.length();
        self.system.movers.twists[0].linear = (to.anchor.position - self.pose.anchor.position) / time;
        self.lay_rods(to, time);
        self.lay_stops(to, time, size);
        self.pull_toward(to, time, size);
        self.aim_rods(time);
        self.system
            .solve(&self.stops.blocks, Goal { tolerance: TOLERANCE, speed: size, sweeps: SWEEPS, newton: false });
        self.drift(time);
        self.last_step = time;
    }

    /// Lays the rods' rows along the bones, and starts them off with their last tensions.
    fn lay_rods(&mut self, to: &Pose, time: f64) {
        let (System { rows, movers, .. }, ratio) = (&mut self.system, time / self.last_step);
        for (((rod, row), span), bone) in self.rods.iter_mut().zip(rows).zip(&to.spans).zip(&self.traits.bones) {
            rod.next_length = span.length().max(SHORTEST * bone.length);
            (row.sides[0].along, row.sides[1].along) = (-rod.direction, rod.direction);
            let impulse = std::mem::take(&mut row.impulse);
            row.push(&mut movers.twists, impulse * ratio);
        }
    }

    /// Sets the speed along each rod that gives it its next length, as it turns.
    fn aim_rods(&mut self, time: f64) {
        let (System { rows, movers, .. }, rate) = (&mut self.system, time.recip());
        for ((rod, row), ends) in self.rods.iter().zip(rows).zip(movers.twists.windows(2)) {
            let across_squared = (ends[1].linear - ends[0].linear).cross(rod.direction).length_squared();
            let inward = (0.5 * time * across_squared / rod.length).min(0.5 * TURN[1] * TURN[1] * rod.length * rate);
            row.bias = (rod.next_length - rod.length) * rate - inward;
        }
    }

    /// Moves the particles. Each bone takes its direction from them and its length from the pose.
    fn drift(&mut self, time: f64) {
        let twists = &mut self.system.movers.twists;
        let (mut head, mut excess, mut fastest) = (twists[0].linear, DVec3::ZERO, 0.0_f64);
        for (rod, twist) in self.rods.iter_mut().zip(&mut twists[1..]) {
            let mut shift = (twist.linear - head) * time;
            head = twist.linear;
            let most = TURN[1] * rod.next_length + (rod.next_length - rod.length).abs();
            if shift.length_squared() > most * most {
                let allowed = shift.clamp_length_max(most);
                excess += (shift - allowed) / time;
                shift = allowed;
            }
            twist.linear -= excess;
            let direction = (rod.direction * rod.length + shift).normalize_or(rod.direction);
            fastest = fastest.max(direction.distance_squared(rod.direction));
            (rod.direction, rod.length) = (direction, rod.next_length);
        }
        self.turning = fastest.sqrt() / time;
    }
}
