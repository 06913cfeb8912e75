//! Closed forms, and seeded comparisons with brute force.

mod bodies;
mod convex;
mod lines;
mod seams;
mod terrain;

use glam::{DQuat, DVec3};

use super::{ContactPoint, Placed, Shape, against, between};
use crate::SurfaceShape;

/// Knuth's MMIX generator.
struct Dice(u64);

impl Dice {
    fn range(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (high - low) * (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    fn vector(&mut self, dimensions: usize, low: f64, high: f64) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| if axis < dimensions { self.range(low, high) } else { 0.0 }))
    }

    /// By up to about `most` radians.
    fn turn(&mut self, dimensions: usize, most: f64) -> DQuat {
        let axis = self.vector(3, -most, most);
        DQuat::from_scaled_axis(if dimensions == 2 { axis * DVec3::Z } else { axis })
    }

    fn cuboid(&mut self, dimensions: usize, spread: f64) -> Placed {
        let shape = Shape::Cuboid { half: self.vector(dimensions, 0.1, 1.0) };
        Placed { shape, position: self.vector(dimensions, -spread, spread), rotation: self.turn(dimensions, 3.0) }
    }
}

fn ball(radius: f64, position: [f64; 3]) -> Placed {
    Placed { shape: Shape::Ball { radius }, position: position.into(), rotation: DQuat::IDENTITY }
}

fn cuboid(half: [f64; 3], position: [f64; 3]) -> Placed {
    Placed { shape: Shape::Cuboid { half: half.into() }, ..ball(0.0, position) }
}

fn scaled(body: &Placed, scale: f64) -> Placed {
    Placed { shape: body.shape.scaled(scale), position: body.position * scale, ..*body }
}

/// Runs a query, and checks what holds of every answer.
fn checked(dimensions: usize, margin: f64, query: impl FnOnce(&mut Vec<ContactPoint>)) -> Vec<ContactPoint> {
    let earlier = ContactPoint { point: DVec3::ZERO, normal: DVec3::Y, gap: 1e99, feature: 0 };
    let mut contacts = vec![earlier];
    query(&mut contacts);
    assert_eq!(contacts.remove(0), earlier);
    for (index, contact) in contacts.iter().enumerate() {
        assert!(contact.gap <= margin && (contact.normal.length() - 1.0).abs() < 1e-14, "{contact:?}");
        assert!(dimensions == 3 || (contact.point.z == 0.0 && contact.normal.z == 0.0), "{contact:?}");
        assert!(contacts[..index].iter().all(|other| other.feature != contact.feature), "{contacts:#?}");
    }
    contacts
}

fn pair(dimensions: usize, a: &Placed, b: &Placed, margin: f64) -> Vec<ContactPoint> {
    checked(dimensions, margin, |out| between(dimensions, a, b, margin, out))
}

fn on(dimensions: usize, body: &Placed, surface: &SurfaceShape, margin: f64) -> Vec<ContactPoint> {
    checked(dimensions, margin, |out| against(dimensions, body, surface, margin, out))
}

fn least_gap(contacts: &[ContactPoint]) -> f64 {
    contacts.iter().map(|contact| contact.gap).fold(f64::INFINITY, f64::min)
}

fn features(contacts: &[ContactPoint]) -> Vec<u64> {
    let mut features: Vec<_> = contacts.iter().map(|contact| contact.feature).collect();
    features.sort_unstable();
    features
}

/// Moves a body along a unit vector by conservative advancement. Returns whether it came to touch the surface.
/// On the way no touch may claim an overlap, nor a deep one when the body is pushed a little further.
fn advance(dimensions: usize, body: &mut Placed, direction: DVec3, surface: &SurfaceShape) -> bool {
    for _ in 0..300 {
        let clear = super::clearance(dimensions, body, surface, 5.0);
        let contacts = on(dimensions, body, surface, 0.3);
        assert!(least_gap(&contacts) > -1e-11, "a ghost: {body:?} {contacts:?}");
        if clear < 1e-11 {
            assert!(clear > -1e-11 && least_gap(&contacts) < 1e-8, "a miss: {clear} {body:?} {contacts:?}");
            for depth in [1e-6, 0.01] {
                let sunk = Placed { position: body.position + direction * depth, ..*body };
                let contacts = on(dimensions, &sunk, surface, 0.3);
                assert!(least_gap(&contacts) > -3.0 * depth, "too deep: {depth} {sunk:?} {contacts:?}");
            }
            return true;
        }
        body.position += direction * clear;
    }
    false
}
