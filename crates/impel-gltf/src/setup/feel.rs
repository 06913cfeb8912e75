//! The settings that can vary along a chain, and the presets.

use std::ops::{Index, IndexMut, RangeInclusive};

use impel_formula::Dimension;

/// One setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dial {
    /// Hertz: how fast the chain swings back to its keys.
    Stiffness,
    /// A ratio: 1 just stops it from overshooting.
    Damping,
    /// Per second: how fast it takes on the speed of the air.
    Drag,
    /// Chain lengths per second squared.
    Gravity,
    /// Radians that a bone may point away from where its keys point it.
    Limit,
    /// Chain lengths: how thick it is to colliders.
    Radius,
}

impl Dial {
    /// Every one.
    pub const ALL: [Self; 6] = [Self::Stiffness, Self::Damping, Self::Drag, Self::Gravity, Self::Limit, Self::Radius];

    /// Its name in a set-up file.
    pub fn key(self) -> &'static str {
        ["stiffness", "damping", "drag", "gravity", "limit", "radius"][self as usize]
    }

    /// The values that it can have.
    pub fn range(self) -> RangeInclusive<f64> {
        0.0..=[60.0, 10.0, 1000.0, 10_000.0, 160_f64.to_radians(), 10.0][self as usize]
    }

    /// The kind of unit that it can be written with.
    pub(super) fn dimension(self) -> Dimension {
        match self {
            Self::Stiffness | Self::Drag => Dimension::FREQUENCY,
            Self::Limit => Dimension::ANGLE,
            Self::Damping | Self::Gravity | Self::Radius => Dimension::NONE,
        }
    }
}

/// For each [`Dial`], one value or more, spread evenly from a chain's first bone to its last.
#[derive(Clone, Debug, PartialEq)]
pub struct Feel([Vec<f64>; 6]);

impl Feel {
    /// A setting's value this `share` of the way along the chain.
    pub(crate) fn at(&self, dial: Dial, share: f64) -> f64 {
        let values = &self[dial];
        let place = share * (values.len() - 1) as f64;
        let (from, to) = (values[place as usize], values[place.ceil() as usize]);
        from + (to - from) * place.fract()
    }
}

impl Index<Dial> for Feel {
    type Output = Vec<f64>;

    fn index(&self, dial: Dial) -> &Vec<f64> {
        &self.0[dial as usize]
    }
}

impl IndexMut<Dial> for Feel {
    fn index_mut(&mut self, dial: Dial) -> &mut Vec<f64> {
        &mut self.0[dial as usize]
    }
}

/// A ready [`Feel`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preset {
    /// Muscled: it trails its keys, and overshoots once.
    #[default]
    Tail,
    /// Light: it hangs, and the air holds it back.
    Hair,
    /// Springy: it quivers.
    Antenna,
    /// Slack: it swings under its weight for a long time.
    Rope,
    /// Heavy cloth: it sways, and soon stops.
    Skirt,
}

impl Preset {
    /// Every one.
    pub const ALL: [Self; 5] = [Self::Tail, Self::Hair, Self::Antenna, Self::Rope, Self::Skirt];

    /// Its name in flags and set-up files.
    pub fn name(self) -> &'static str {
        ["tail", "hair", "antenna", "rope", "skirt"][self as usize]
    }

    /// The one with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|preset| preset.name().eq_ignore_ascii_case(name.trim()))
    }

    /// Its settings.
    pub fn feel(self) -> Feel {
        let [stiffness, damping, drag, gravity, degrees, radius]: [f64; 6] = match self {
            Self::Tail => [2.0, 0.5, 0.5, 8.0, 70.0, 0.04],
            Self::Hair => [1.0, 0.35, 2.0, 30.0, 100.0, 0.03],
            Self::Antenna => [4.0, 0.12, 0.3, 5.0, 60.0, 0.01],
            Self::Rope => [0.3, 0.1, 0.8, 12.0, 160.0, 0.02],
            Self::Skirt => [1.4, 0.5, 2.5, 20.0, 60.0, 0.04],
        };
        Feel([stiffness, damping, drag, gravity, degrees.to_radians(), radius].map(|value| vec![value]))
    }
}
