//! What a sensor reads that names no axis: the signed distance from where the body started, and its rates.
//!
//! Which way the sensor counts, and where its zero is, are not in the scene. Both are taken to suit the data.

use impel::internal::glam::DVec3;

use super::columns::Role;
use super::heading::Kind;
use super::measurements::Measurements;

/// A body moves along x if it strays from it by less than this share of its way, which changes a distance by 5·10⁻⁵.
const ASKEW: f64 = 0.01;
/// Nearer to the start than this share of the way, a displacement is too much round-off to have a direction.
const AT_THE_START: f64 = 1e-6;

/// The position, the velocity and the acceleration at one time.
pub type Motion = [DVec3; 3];

#[derive(Clone, Copy)]
pub struct Line {
    start: DVec3,
    /// From the start to the farthest point, or the reverse: the way that counts as positive.
    way: DVec3,
    /// What the sensor reads at the start.
    zero: f64,
}

impl Line {
    pub fn through(start: DVec3, motions: &[Motion]) -> Self {
        let moves = motions.iter().map(|motion| motion[0] - start);
        let way = moves.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
        Self { start, way, zero: 0.0 }
    }

    /// None if the body stays where it is.
    pub fn is_along_x(&self, motions: &[Motion]) -> Option<bool> {
        let is_near = |motion: &Motion| (motion[0] - self.start).with_x(0.0).length() <= ASKEW * self.way.length();
        (self.way.length() > AT_THE_START.powi(2) * self.start.length()).then(|| motions.iter().all(is_near))
    }

    /// With the sign and the zero that bring the first channel along the motion closest to its first rows.
    pub fn suited_to(self, data: &Measurements, motions: &[Motion]) -> Self {
        let Some(column) = data.channels.iter().position(|channel| channel.role.axis.is_none()) else { return self };
        let (role, measured) = (data.channels[column].role, data.values[column..].iter().step_by(data.channels.len()));
        let pairs = measured.zip(motions).filter(|(measured, _)| !measured.is_nan());
        let pairs: Vec<_> = pairs.map(|(&measured, motion)| [measured, self.read(role, motion)]).collect();
        let mean = |side: usize| match role.kind {
            Kind::Position => pairs.iter().map(|pair| pair[side]).sum::<f64>() / pairs.len().max(1) as f64,
            _ => 0.0,
        };
        let (measured, model) = (mean(0), mean(1));
        let agreement: f64 = pairs.iter().map(|pair| (pair[0] - measured) * (pair[1] - model)).sum();
        let sign = if agreement < 0.0 { -1.0 } else { 1.0 };
        Self { way: sign * self.way, zero: measured - sign * model, ..self }
    }

    pub fn read(&self, role: Role, motion: &Motion) -> f64 {
        let vector = motion[role.kind as usize];
        if let Some(axis) = role.axis {
            return vector[axis];
        }
        let moved = motion[0] - self.start;
        let has_left = moved.length() > AT_THE_START * self.way.length();
        let forward = if has_left { moved * moved.dot(self.way).signum() } else { self.way }.normalize_or_zero();
        if role.kind == Kind::Position { self.zero + moved.dot(forward) } else { vector.dot(forward) }
    }
}
