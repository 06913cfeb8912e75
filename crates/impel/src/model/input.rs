//! The numbers that a formula can read.

use super::{BodyId, Column, Members, Target};

/// Compiled formulas with one or more scalar outputs. A vector is an output for each of the scene's axes, and a
/// condition is 0 or 1.
pub type Formula = impel_formula::Program<Input>;

/// One scalar that a formula reads. Axes count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Time,
    /// A slot of the state's params; a vector param has one for each component.
    Param(u32),
    Mouse(u8),
    MouseDown,
    /// Of the body that the formula is worked out for.
    Own(Column),
    /// `n`, the size of that body's group.
    GroupSize,
    /// How many members a group that the formula names has now.
    SizeOf(u32),
    /// Of the second body, in a pair force.
    Other(Column),
    /// `r`, in a pair force.
    Distance,
    /// Of a body that the formula names: the member of a group whose `i` is `index`.
    Named {
        group: u32,
        index: u32,
        column: Column,
    },
    /// The `k`th uniform random number of this birth or firing.
    Draw(u32),
    /// 1 while the body that the formula is worked out for touches the target, else 0.
    Touching(Target),
    /// With respect to time, of a value that follows `rates` or `keys`. Only the derivatives of paths read these, and
    /// each numbers such values for itself.
    Derivative {
        of: u32,
        order: u8,
    },
    /// The first or second derivative, with respect to time, of a slot of the params that follows `keys`.
    ParamRate {
        slot: u32,
        order: u8,
    },
    /// `u`, in a curve.
    Along,
    /// What a joint does to its last body, by its link's set and index: the force's three parts, then the torque's. For frames only.
    JointLoad {
        link: [u32; 2],
        part: u8,
    },
    /// Of a link, by its set and index. For frames only, as is a body's acceleration.
    Tension([u32; 2]),
    /// On some bodies from a target. For frames only.
    ContactForce {
        on: Members,
        from: Target,
        axis: u8,
    },
}

impl impel_formula::Variable for Input {
    fn is_uniform(&self) -> bool {
        use Input::*;
        matches!(self, Time | Param(_) | ParamRate { .. } | Mouse(_) | MouseDown | SizeOf(_) | Named { .. })
            || self.is_of_solver()
    }
}

impl Column {
    /// Whether it is part of where a body is, or of how it is turned.
    pub fn is_pose(self) -> bool {
        Self::POSITION.contains(&self) || self.is_turn()
    }

    /// Whether it is part of how a body is turned.
    pub fn is_turn(self) -> bool {
        self == Self::ANGLE || Self::ORIENTATION.contains(&self)
    }
}

impl Input {
    /// Whether it is a force that the solver finds.
    pub fn is_of_solver(self) -> bool {
        matches!(self, Self::Tension(_) | Self::ContactForce { .. } | Self::JointLoad { .. })
    }
}

/// Something that a body can touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ColliderId {
    Body(BodyId),
    /// An index into the model's surfaces.
    Surface(u32),
}

/// Whether a formula depends on which body it is worked out for.
pub fn reads_own(formula: &Formula) -> bool {
    formula.inputs().iter().any(|input| matches!(input, Input::Own(_) | Input::GroupSize | Input::Touching(_)))
}

impl ColliderId {
    pub fn body(self) -> Option<BodyId> {
        match self {
            Self::Body(id) => Some(id),
            Self::Surface(_) => None,
        }
    }
}
