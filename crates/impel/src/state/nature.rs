//! What kind of body one is, and so what can be done to it.

use super::{Bodies, Collider, Column, Mobility};
use crate::model::{Collisions, Model};

/// Something that a scene or a program may ask of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Position,
    /// Another velocity, or an acceleration.
    Velocity,
    Angle,
    Spin,
    Radius,
    /// A force or an impulse.
    Momentum,
}

impl Effect {
    /// That of setting a column. None for the mass and the vars, which any body may change.
    pub fn of(column: Column) -> Option<Self> {
        Some(match column {
            _ if Column::POSITION.contains(&column) => Self::Position,
            _ if Column::VELOCITY.contains(&column) => Self::Velocity,
            _ if Column::SPIN.contains(&column) => Self::Spin,
            _ if column.is_motion() => Self::Angle,
            Column::RADIUS => Self::Radius,
            _ => return None,
        })
    }
}

/// The facts about a body that decide what can be done to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nature {
    pub mobility: Mobility,
    /// Whether its position, and whether its angle, is prescribed.
    pub prescribed: [bool; 2],
    pub collisions: Collisions,
    /// Whether turning leaves its outline as it is, and so its one size is a radius.
    pub is_round: bool,
    pub is_point: bool,
    pub is_tracer: bool,
    /// Whether it has a moment of inertia, which a ball has only if it is given one.
    pub can_turn: bool,
}

impl Nature {
    /// Of the body at an index.
    pub fn of(model: &Model, bodies: &Bodies, body: usize) -> Self {
        Self::with(model, bodies.roster.group[body], bodies.roster.mobility[body], |column| bodies.column(column)[body])
    }

    /// Of a member of a group that has these values.
    pub fn with(model: &Model, group: u32, mobility: Mobility, value: impl Fn(Column) -> f64) -> Self {
        let (group, shape) = (&model.groups[group as usize], Collider::shape_of(&value));
        let rides = mobility == Mobility::Driven && group.mobility != Mobility::Driven;
        Self {
            mobility,
            prescribed: group.prescribed.map(|prescribed| prescribed || rides),
            collisions: group.collisions,
            is_round: shape.is_round(),
            is_point: shape.is_point(),
            is_tracer: value(Column::MASS) == 0.0,
            can_turn: value(Column::MOMENTS[0]) != if shape.is_round() { 0.0 } else { Collider::UPRIGHT },
        }
    }

    /// Why an effect is lost on it, if it is. The words follow the body's name.
    pub fn immunity(self, effect: Effect) -> Option<&'static str> {
        use Effect::{Angle, Momentum, Position, Radius, Spin, Velocity};
        Some(match (effect, self.mobility) {
            (Velocity | Momentum | Spin, Mobility::Fixed) => "is `fixed` or pinned, and never moves",
            (Velocity | Momentum, Mobility::Driven) => "is driven by a `path` or `keys`, and nothing else moves it",
            (Position, Mobility::Driven) if self.prescribed[0] => "is driven, and stays on its `path` or `keys`",
            (Angle | Spin, Mobility::Driven) if self.prescribed[1] => "is driven, and turns as its `keys` say",
            (Spin, Mobility::Free) if !self.can_turn && !self.is_round => "is `upright`, and never turns",
            (Spin, Mobility::Free) if !self.can_turn => {
                "never turns without a `radius` and an `inertia`, such as \"solid-sphere\""
            }
            (Momentum, _) if self.is_tracer => "has `mass = 0`, so only a velocity or an `acceleration` moves it",
            (Radius, _) if !self.is_round => "is a box or another rigid shape, and only a ball's radius can change",
            _ => return None,
        })
    }
}

/// The first of some reasons why a thing cannot be done, unless there is a case without one.
pub fn common_reason<T>(mut reasons: impl Iterator<Item = Option<T>>) -> Option<T> {
    let first = reasons.next()??;
    reasons.all(|reason| reason.is_some()).then_some(first)
}

impl Model {
    /// The most that a new member of a group may be capable of.
    pub(crate) fn template_nature(&self, group: u32) -> Nature {
        let template = &self.groups[group as usize];
        let outputs = || template.stages.iter().flat_map(|&stage| &self.stages[stage].outputs);
        let value = |column: Column| match outputs().any(|output| output.column == column) {
            true => f64::NAN,
            false => template.constant(usize::from(column.0)),
        };
        Nature::with(self, group, template.mobility, value)
    }
}
