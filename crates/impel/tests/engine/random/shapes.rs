//! A frame's bodies in an experiment's own units, with geometry that owes nothing to the engine's.

use impel::Frame;
use impel::internal::glam::{DMat3, DQuat, DVec3};

use super::generator::Experiment;

/// A point, a ball or a box.
pub struct Solid {
    pub name: String,
    pub is_free: bool,
    pub centre: DVec3,
    pub axes: DMat3,
    pub radius: f64,
    pub half_size: DVec3,
    pub mass: f64,
    pub velocity: DVec3,
    /// About its own centre.
    pub angular_momentum: DVec3,
}

impl Solid {
    /// All but the far company.
    pub fn all(frame: &Frame, experiment: &Experiment) -> Vec<Solid> {
        let [length, time, mass] = experiment.units;
        let bodies = frame.bodies().filter(|body| !body.group().starts_with("far_"));
        let solid = |body: impel::Body| {
            let (axes, half_size) = (DMat3::from_quat(DQuat::from_array(body.orientation())), DVec3::from(body.size()));
            let half_size =
                half_size.with_z(if experiment.dimensions == 2 { 0.0 } else { half_size.z }) / (2.0 * length);
            let radius = if half_size == DVec3::ZERO { body.radius() / length } else { 0.0 };
            let of_box = (half_size.length_squared() - half_size * half_size) / 3.0;
            let moments = body.mass() / mass * (of_box + body.var("gyration").unwrap_or(0.0) * radius * radius);
            Solid {
                name: body.name(),
                is_free: !["partition", "peg", "tile", "paddle"].iter().any(|name| body.group().starts_with(name)),
                centre: DVec3::from(body.position()) / length,
                axes,
                radius,
                half_size,
                mass: body.mass() / mass,
                velocity: DVec3::from(body.velocity()) * time / length,
                angular_momentum: axes * (moments * (axes.transpose() * DVec3::from(body.spin()) * time)),
            }
        };
        bodies.map(solid).collect()
    }

    pub fn is_box(&self) -> bool {
        self.half_size != DVec3::ZERO
    }

    /// Its radius, or half its shortest side.
    pub fn inradius(&self) -> f64 {
        self.half_size.to_array().into_iter().filter(|&half| half > 0.0).reduce(f64::min).unwrap_or(self.radius)
    }

    /// How far it stands out from its centre along a unit vector.
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.radius + (self.axes.transpose() * direction).abs().dot(self.half_size)
    }

    /// How far the two must move to part, which is 0 or less if they are apart.
    pub fn overlap(&self, other: &Solid, dimensions: usize) -> f64 {
        let apart = other.centre - self.centre;
        if apart.length() > self.radius + other.radius + self.half_size.length() + other.half_size.length() {
            return 0.0;
        }
        match (self.is_box(), other.is_box()) {
            (true, true) => {
                // The separating axis test. A cross product of edges in a plane is normal to it, and separates nothing.
                let own = |solid: &Solid| (0..dimensions).map(|axis| solid.axes.col(axis)).collect::<Vec<_>>();
                let (mine, theirs) = (own(self), own(other));
                let edges = mine.iter().flat_map(|a| theirs.iter().map(|b| a.cross(*b)));
                let edges = edges.filter(|axis| dimensions == 3 && axis.length() > 1e-6).map(DVec3::normalize);
                let along = |axis: DVec3| self.reach(axis) + other.reach(axis) - apart.dot(axis).abs();
                mine.iter().chain(&theirs).copied().chain(edges).map(along).fold(f64::INFINITY, f64::min)
            }
            (false, true) => other.overlap(self, dimensions),
            (_, false) => {
                let beyond = (self.axes.transpose() * apart).abs() - self.half_size;
                let inside = (0..dimensions).map(|axis| beyond[axis]).fold(f64::MIN, f64::max).min(0.0);
                self.radius + other.radius - beyond.max(DVec3::ZERO).length() - inside
            }
        }
    }
}
