//! A frame's bodies in an experiment's own units, with geometry that owes nothing to the engine's narrow phase.

use impel::Frame;
use impel::internal::glam::{DMat3, DQuat, DVec3};
use impel::internal::{Inspect, Placed, Shape};

use super::generator::Experiment;

/// A point, a ball, a box, or any shape by its pieces.
pub struct Solid {
    pub name: String,
    pub is_free: bool,
    pub centre: DVec3,
    pub axes: DMat3,
    pub radius: f64,
    pub half_size: DVec3,
    shape: Shape,
    pub mass: f64,
    pub velocity: DVec3,
    /// About its own centre.
    pub angular_momentum: DVec3,
}

impl Solid {
    /// All but the far company.
    pub fn all(frame: &Frame, experiment: &Experiment) -> Vec<Solid> {
        let [length, time, mass] = experiment.units;
        let bodies = frame.bodies().enumerate().filter(|(_, body)| !body.group().starts_with("far_"));
        let solid = |(index, body): (usize, impel::Body)| {
            let shape = frame.view().shape(index).scaled(length.recip());
            let (axes, half_size) = (DMat3::from_quat(DQuat::from_array(body.orientation())), DVec3::from(body.size()));
            let half_size =
                half_size.with_z(if experiment.dimensions == 2 { 0.0 } else { half_size.z }) / (2.0 * length);
            let radius = if shape.is_round() { body.radius() / length } else { 0.0 };
            let of_box = (half_size.length_squared() - half_size * half_size) / 3.0;
            let moments = body.mass() / mass * (of_box + body.var("gyration").unwrap_or(0.0) * radius * radius);
            let (moments, principal) = match shape {
                Shape::Ball { .. } | Shape::Cuboid { .. } => (moments, axes),
                _ => (
                    body.mass() / mass * shape.uniform_moments(experiment.dimensions),
                    DMat3::from_quat(shape.principal_axes().of(DQuat::from_array(body.orientation()))),
                ),
            };
            Solid {
                name: body.name(),
                is_free: !["partition", "peg", "tile", "paddle"].iter().any(|name| body.group().starts_with(name)),
                centre: DVec3::from(body.position()) / length,
                axes,
                radius,
                half_size,
                shape,
                mass: body.mass() / mass,
                velocity: DVec3::from(body.velocity()) * time / length,
                angular_momentum: principal * (moments * (principal.transpose() * DVec3::from(body.spin()) * time)),
            }
        };
        bodies.map(solid).collect()
    }

    pub fn is_box(&self) -> bool {
        self.half_size != DVec3::ZERO
    }

    /// Whether it is neither a ball nor a box.
    fn is_general(&self) -> bool {
        !matches!(self.shape, Shape::Ball { .. } | Shape::Cuboid { .. })
    }

    fn placed(&self) -> Placed {
        Placed { shape: self.shape, position: self.centre, rotation: DQuat::from_mat3(&self.axes) }
    }

    /// Its radius, half its shortest side, or the like for its stoutest piece.
    pub fn inradius(&self) -> f64 {
        if self.is_general() {
            return self.placed().pieces().map(|piece| piece.shape.inner_radius()).fold(0.0, f64::max);
        }
        self.half_size.to_array().into_iter().filter(|&half| half > 0.0).reduce(f64::min).unwrap_or(self.radius)
    }

    /// How far it stands out from its centre along a unit vector.
    pub fn reach(&self, direction: DVec3) -> f64 {
        if self.is_general() {
            return self.placed().extent(direction);
        }
        self.radius + (self.axes.transpose() * direction).abs().dot(self.half_size)
    }

    /// How far the two must move to part, which is 0 or less if they are apart.
    pub fn overlap(&self, other: &Solid, dimensions: usize) -> f64 {
        if self.is_general() || other.is_general() {
            let pairs = self.placed().pieces().flat_map(|a| other.placed().pieces().map(move |b| (a, b)));
            return pairs.map(|(a, b)| depth(dimensions, &a, &b)).fold(0.0, f64::max);
        }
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

/// How far two convex shapes overlap at most: the least over directions, by a search on their support functions alone.
fn depth(dimensions: usize, a: &Placed, b: &Placed) -> f64 {
    let apart = b.position - a.position;
    if apart.length() > a.shape.bounding_radius() + b.shape.bounding_radius() {
        return 0.0;
    }
    let along = |way: DVec3| (a.extent(way) + b.extent(-way) - apart.dot(way), way);
    let scattered = |k: u32| {
        let [x, y, z] =
            [0.819_172_5, 0.671_043_6, 0.549_700_5].map(|stride: f64| (stride * f64::from(k)).fract() - 0.5);
        DVec3::new(x, y, if dimensions == 2 { 0.0 } else { z })
    };
    let least = |a: (f64, DVec3), b: (f64, DVec3)| if b.0 < a.0 { b } else { a };
    let mut best = (1..400).map(|k| along(scattered(k).normalize())).fold(along(apart.normalize_or(DVec3::X)), least);
    for k in 1..600 {
        if best.0 <= 0.0 {
            break;
        }
        best = least(best, along((best.1 + scattered(k) * 0.99_f64.powi(k as i32)).normalize()));
    }
    best.0
}
