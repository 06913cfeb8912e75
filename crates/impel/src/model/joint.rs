//! What `[[joint]]` tables compile into.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::{BodyId, Column, Formula, Members, Model};

/// The joints of one `[[joint]]`. Each is also a link, of the set `link_set`, for as long as it holds.
#[derive(Clone, Debug, Default)]
pub struct JointSet {
    pub link_set: u32,
    /// By `i`. None for one that has a mistake.
    pub joints: Vec<Option<Arc<Joint>>>,
}

/// One joint.
#[derive(Clone, Debug)]
pub struct Joint {
    pub form: Form,
    /// At least two, and all different. None is the world.
    pub bodies: Vec<Option<BodyId>>,
    /// The first two of them, by name.
    pub names: [Option<Members>; 2],
    /// The length that its errors are measured against. An angle counts as the arc at this radius.
    pub lever: f64,
    /// Whether its two ends still collide.
    pub collides: bool,
    /// Its table's place among the model's joint sets, and so among the ledger's named accounts.
    pub account: usize,
    /// The rest act on its coordinate.
    pub limits: Option<[f64; 2]>,
    pub motor: Option<Motor>,
    /// One output, from the params.
    pub friction: Option<Formula>,
    /// The stiffness and the damping, from the params.
    pub spring: Option<Formula>,
}

/// A joint's `type`, with what that type needs.
#[derive(Clone, Debug)]
pub enum Form {
    Hinge(Hinge),
    Slider(Slider),
    Weld(Weld),
    Socket(Socket),
    Gear(Gear),
    Track(Track),
    Formula(Keep),
}

/// A frame of axes in each of two bodies. The two coincide at the start.
#[derive(Clone, Copy, Debug)]
pub struct Frames {
    /// From each body's centre, in its own axes.
    pub origins: [DVec3; 2],
    /// From each frame's axes to its body's.
    pub rotations: [DQuat; 2],
    /// In 2D: the last body's angle less the first's, at the start.
    pub angle: f64,
    pub dimensions: usize,
}

/// It turns about its frames' z axis.
#[derive(Clone, Copy, Debug)]
pub struct Hinge {
    pub frames: Frames,
    /// In 3D: the last body's column that holds the angle, since two orientations cannot count whole turns.
    pub angle: Option<Column>,
}

/// It slides along its frames' x axis.
#[derive(Clone, Copy, Debug)]
pub struct Slider {
    pub frames: Frames,
    /// False where a body has no inertia, and so no turning to stop.
    pub locks_turning: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Weld {
    pub frames: Frames,
    /// As for a slider.
    pub locks_turning: bool,
}

/// Its limits are about its frames' z axis.
#[derive(Clone, Copy, Debug)]
pub struct Socket {
    pub frames: Frames,
    pub swing: Option<f64>,
    pub twist: Option<[f64; 2]>,
}

#[derive(Clone, Debug)]
pub struct Gear {
    pub sides: [Geared; 2],
    pub ratio: f64,
    /// What makes a length of the second coordinate: the lever for an angle, and otherwise 1.
    pub unit: f64,
}

/// One of a gear's two joints.
#[derive(Clone, Debug)]
pub struct Geared {
    /// A hinge or a slider.
    pub joint: Arc<Joint>,
    /// Its link's set and index.
    pub link: [u32; 2],
    /// Where its two bodies are among the gear's.
    pub places: [usize; 2],
}

/// A curve c(u, t), in the first frame's axes.
#[derive(Clone, Debug)]
pub struct Track {
    pub frames: Frames,
    /// Three outputs each of c, ∂c/∂u, ∂²c/∂u² and ∂c/∂t, and then the rate at which time changes its course.
    pub curve: Formula,
    pub range: [f64; 2],
    pub is_closed: bool,
    /// A direction that the curve never runs along, which its normals are taken from.
    pub across: DVec3,
    /// The radius of its sharpest bend, other than a cusp.
    pub bend: f64,
    /// The last body's columns that hold its u, and its travel.
    pub columns: [Column; 2],
}

/// C = 0 or C ≥ 0.
#[derive(Clone, Debug)]
pub struct Keep {
    /// The outputs are C, ∂C/∂t, the curvature of C = 0, the rate at which time changes its course, and then the linear and
    /// angular gradients for each body.
    pub formula: Formula,
    /// For each of the formula's inputs, the place of the body that it reads, if it reads one.
    pub places: Vec<Option<usize>>,
    pub is_one_sided: bool,
}

#[derive(Clone, Debug)]
pub struct Motor {
    /// The speed, and its first two derivatives with respect to time.
    pub speed: Formula,
    /// The greatest torque or force, and its derivative.
    pub most: Option<Formula>,
}

impl Joint {
    /// The formulas whose values its rows follow.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let own = match &self.form {
            Form::Track(track) => Some(&track.curve),
            Form::Formula(keep) => Some(&keep.formula),
            _ => None,
        };
        let motor = self.motor.iter().flat_map(|motor| [&motor.speed].into_iter().chain(&motor.most));
        own.into_iter().chain(motor).chain(&self.friction)
    }

    /// Whether its coordinate is an angle.
    pub fn is_angular(&self) -> bool {
        matches!(self.form, Form::Hinge(_))
    }

    /// Whether it has a coordinate.
    pub fn has_coordinate(&self) -> bool {
        matches!(self.form, Form::Hinge(_) | Form::Slider(_) | Form::Track(_))
    }
}

impl Model {
    /// Every joint that the scene starts with.
    pub(crate) fn joints(&self) -> impl Iterator<Item = &Joint> {
        self.joint_sets.iter().flat_map(|set| set.joints.iter().flatten().map(|joint| &**joint))
    }

    /// Whether any formula may read [`Input::ParamRate`](super::Input::ParamRate).
    pub(crate) fn reads_param_rates(&self) -> bool {
        !(self.animations.is_empty() || (self.joint_sets.is_empty() && self.live_lengths.is_empty()))
    }

    /// The joints of a link set, if it is a `[[joint]]`'s.
    pub(crate) fn joint_set(&self, link_set: u32) -> Option<&JointSet> {
        self.joint_sets.get(link_set.checked_sub(self.joint_sets.first()?.link_set)? as usize)
    }

    /// The names of the `[[joint]]` tables, in order.
    pub(crate) fn joint_names(&self) -> impl Iterator<Item = &str> {
        self.joint_sets.iter().map(|set| self.link_sets[set.link_set as usize].name.as_str())
    }
}
