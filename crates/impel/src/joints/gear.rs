//! A gear: one joint's coordinate is a multiple k of another's.
//!
//! C = q₂ − k·q₁
//! Ċ = J₂·v − k·J₁·v
//! J = J₂ − k·J₁, over all the bodies of both

use super::frames::{Coordinate, Sink};
use super::{Bound, Jacobian};
use crate::model::Gear;

pub(super) fn emit(gear: &Gear, bodies: usize, coordinates: [Coordinate; 2], sink: &mut Sink) {
    let (mut error, mut jacobians) = (0.0, [Jacobian::default(); 4]);
    for ((side, coordinate), factor) in gear.sides.iter().zip(coordinates).zip([-gear.ratio, 1.0]) {
        let part = coordinate.from(0.0, factor * gear.unit);
        error += part.value;
        for (&place, more) in side.places.iter().zip(part.jacobians) {
            let sum = &mut jacobians[place];
            *sum = Jacobian {
                linear: sum.linear + more.linear,
                angular: sum.angular + more.angular,
                arm: sum.arm + more.arm,
            };
        }
    }
    sink.emit(error, 0.0, &jacobians[..bodies], Bound::Equal);
}
