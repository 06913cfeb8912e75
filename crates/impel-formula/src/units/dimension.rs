//! The kinds of quantity.

use std::fmt;

/// A kind of quantity: its powers of mass, length, time, angle, current and temperature.
///
/// Angle counts as a dimension, so that hertz are never taken for radians a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dimension([i32; 6]);

const SYMBOLS: [&str; 6] = ["kg", "m", "s", "rad", "A", "K"];

macro_rules! kinds {
    ($($kind:ident = $value:expr, $name:literal, $unit:literal;)+) => {
        impl Dimension {
            $(#[doc = concat!("That of ", $name, ".")] pub const $kind: Self = $value;)+
        }
        /// Each kind, its name in a sentence, and its SI unit.
        const KINDS: &[(Dimension, &str, &str)] = &[$((Dimension::$kind, $name, $unit)),+];
    };
}

kinds! {
    NONE = Self([0; 6]), "a plain number", "";
    MASS = Self([1, 0, 0, 0, 0, 0]), "a mass", "kg";
    LENGTH = Self([0, 1, 0, 0, 0, 0]), "a length", "m";
    TIME = Self([0, 0, 1, 0, 0, 0]), "a time", "s";
    ANGLE = Self([0, 0, 0, 1, 0, 0]), "an angle", "rad";
    CURRENT = Self([0, 0, 0, 0, 1, 0]), "a current", "A";
    TEMPERATURE = Self([0, 0, 0, 0, 0, 1]), "a temperature", "K";
    AREA = Self::LENGTH.pow(2), "an area", "m^2";
    VOLUME = Self::LENGTH.pow(3), "a volume", "m^3";
    FREQUENCY = Self::TIME.pow(-1), "a frequency", "Hz";
    SPEED = Self::LENGTH.per(Self::TIME), "a speed", "m/s";
    ACCELERATION = Self::SPEED.per(Self::TIME), "an acceleration", "m/s^2";
    ANGULAR_SPEED = Self::ANGLE.per(Self::TIME), "an angular speed", "rad/s";
    MOMENTUM = Self::MASS.times(Self::SPEED), "a momentum or impulse", "N s";
    FORCE = Self::MASS.times(Self::ACCELERATION), "a force", "N";
    ENERGY = Self::FORCE.times(Self::LENGTH), "an energy", "J";
    POWER = Self::ENERGY.per(Self::TIME), "a power", "W";
    PRESSURE = Self::FORCE.per(Self::AREA), "a pressure", "Pa";
    DENSITY = Self::MASS.per(Self::VOLUME), "a density", "kg/m^3";
    STIFFNESS = Self::FORCE.per(Self::LENGTH), "a stiffness", "N/m";
    DAMPING = Self::MASS.per(Self::TIME), "a mass per time", "kg/s";
    QUADRATIC_DRAG = Self::MASS.per(Self::LENGTH), "a mass per length", "kg/m";
    INERTIA = Self::MASS.times(Self::AREA), "a moment of inertia", "kg m^2";
    GRAVITATION = Self::ACCELERATION.times(Self::AREA).per(Self::MASS), "a gravitational constant", "N m^2/kg^2";
    CHARGE = Self::CURRENT.times(Self::TIME), "a charge", "C";
    VOLTAGE = Self::ENERGY.per(Self::CHARGE), "a voltage", "V";
    MAGNETIC_FIELD = Self::FORCE.per(Self::CHARGE).per(Self::SPEED), "a magnetic field", "T";
}

impl Dimension {
    /// That of a product.
    pub const fn times(self, other: Self) -> Self {
        self.times_power(other, 1)
    }

    /// That of a quotient.
    pub const fn per(self, other: Self) -> Self {
        self.times_power(other, -1)
    }

    /// That of a power.
    pub const fn pow(self, exponent: i32) -> Self {
        Self::NONE.times_power(self, exponent)
    }

    /// Its SI unit, as one would type it; empty for a plain number.
    pub fn si_unit(self) -> String {
        if let Some((.., unit)) = KINDS.iter().find(|(kind, ..)| *kind == self) {
            return (*unit).to_owned();
        }
        let factors = SYMBOLS.iter().zip(self.0).filter(|&(_, power)| power != 0);
        let written =
            factors.map(|(symbol, power)| if power == 1 { (*symbol).to_owned() } else { format!("{symbol}^{power}") });
        written.collect::<Vec<_>>().join(" ")
    }

    const fn times_power(mut self, other: Self, exponent: i32) -> Self {
        let mut k = 0;
        while k < SYMBOLS.len() {
            self.0[k] = self.0[k].saturating_add(other.0[k].saturating_mul(exponent));
            k += 1;
        }
        self
    }
}

/// With its article, for use in a sentence: "a length".
impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match KINDS.iter().find(|(kind, ..)| kind == self) {
            Some((_, name, _)) => f.write_str(name),
            None => write!(f, "a quantity in {}", self.si_unit()),
        }
    }
}
