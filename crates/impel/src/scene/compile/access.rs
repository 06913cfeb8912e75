//! What each kind of key may read.

use crate::model::Input;
use crate::state::Column;

/// A set of kinds of input. Every formula may read the params.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access(u16);

impl Access {
    pub const PARAMS: Self = Self(0);
    /// `t` and the mouse.
    pub const TIME: Self = Self(1);
    /// Bodies by name.
    pub const NAMED: Self = Self(1 << 1);
    /// `i` and `n`.
    pub const INDEX: Self = Self(1 << 2);
    /// `x` and `z`.
    pub const GROUND: Self = Self(1 << 3);
    /// All of the body's own values.
    pub const OWN: Self = Self(1 << 4).and(Self::INDEX).and(Self::GROUND);
    /// `r` and `other`.
    pub const PAIR: Self = Self(1 << 5);
    pub const DRAWS: Self = Self(1 << 6);
    pub const TOUCHING: Self = Self(1 << 7);
    /// Accelerations, tensions and contact forces.
    pub const RESULTS: Self = Self(1 << 8);

    /// Of a live key that is about no body.
    pub const WORLD: Self = Self::TIME.and(Self::NAMED);
    /// Of a live key that is worked out for each body.
    pub const BODY: Self = Self::WORLD.and(Self::OWN).and(Self::TOUCHING);
    /// Of plots, measures and readouts.
    pub const FRAME: Self = Self::WORLD.and(Self::RESULTS);
    pub const ALL: Self = Self(u16::MAX);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// What it takes to read an input.
    pub fn to_read(input: Input) -> Self {
        let is_result = |column| Column::ACCELERATION.contains(&column);
        match input {
            Input::Param(_) | Input::Along => Self::PARAMS,
            Input::Time | Input::ParamRate { .. } | Input::Mouse(_) | Input::MouseDown => Self::TIME,
            Input::Own(column) | Input::Other(column) | Input::Named { column, .. } if is_result(column) => {
                Self::RESULTS
            }
            Input::Own(Column::INDEX) | Input::GroupSize => Self::INDEX,
            Input::Own(column) if column == Column::POSITION[0] || column == Column::POSITION[2] => Self::GROUND,
            Input::Own(_) => Self::OWN,
            Input::Other(_) | Input::Distance => Self::PAIR,
            Input::Named { .. } | Input::SizeOf(_) => Self::NAMED,
            Input::Draw(_) => Self::DRAWS,
            Input::Touching(_) => Self::TOUCHING,
            Input::Tension(_) | Input::JointLoad { .. } | Input::ContactForce { .. } | Input::Derivative { .. } => {
                Self::RESULTS
            }
        }
    }

    /// Why a key that lacks this access cannot have it, and what to do instead. `held` is the access that it has.
    pub fn excuse(self, key: &str, held: Self) -> (String, &'static str) {
        let once = format!("`{key}` is worked out once, at the start");
        match self {
            Self::TIME if held.has(Self::OWN) && key != "position" && key != "velocity" => {
                (once, "a mass or a var can change by `rates`, such as `rates = { m = -2 }`, or at a stroke by a rule")
            }
            Self::TIME if held.has(Self::OWN) => (once, "to steer a body give it a `path`, or a force"),
            Self::TIME if key == "gravity" => (once, "use a `[[force]]` with `acceleration`, or a param with `keys`"),
            Self::TIME => (once, "forces, rules, `path`, `rates`, `color` and a param's `keys` can change with time"),
            Self::NAMED => (
                format!("`{key}` is worked out before the bodies are made"),
                "put the value in a param, and use that in both places",
            ),
            Self::PAIR => (
                "only a pair force has `r` and `other`".into(),
                "for a distance write `len(pos)` or `len(pos - NAME.pos)`",
            ),
            Self::DRAWS => (
                "random numbers can be drawn only in start values, and in what a rule does".into(),
                "for smooth randomness use `noise`, as in `noise(t, i)`, or keep a draw in the body's `vars`",
            ),
            Self::RESULTS => ("it is a result of the forces".into(), "it is for plots, readouts and measures"),
            Self::TOUCHING => (
                format!("`{key}` cannot tell what touches what"),
                "forces and rules can; in a plot use `contact_force(BODY, NAME)`",
            ),
            _ if held.has(Self::GROUND) => (format!("`{key}` is about the ground"), "write it in `x` and `z`"),
            _ if held.has(Self::NAMED) => {
                (format!("`{key}` is about no one body here"), "name the body, as in `ball.x`")
            }
            _ => (format!("`{key}` is about no one body here"), "use numbers and params"),
        }
    }
}
