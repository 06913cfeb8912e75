//! Pairs with a compound, piece by piece. Where pieces meet flush, the seam between them is smoothed as scenery's is.

use glam::DVec3;

use super::{Manifold, apart, between};
use crate::{ContactPoint, Placed, Seams, Solid};

/// The size that a point is taken to have, as a share of that of the piece which it touches.
const SPECK: f64 = 1e-2;

pub(super) struct Compounds;

impl Manifold for Compounds {
    #[inline(never)]
    fn contacts(dimensions: usize, a: &Placed, b: &Placed, margin: f64, out: &mut Vec<ContactPoint>) {
        let near = |whole: &Placed, other: &Placed| {
            let pieces = whole.pieces().enumerate();
            pieces.filter(|(_, piece)| least_gap(piece, other) <= margin).collect::<Vec<_>>()
        };
        let others = near(b, a);
        for (first, piece) in near(a, b) {
            for (second, other) in &others {
                let start = out.len();
                between(dimensions, &piece, other, margin, out);
                if out.len() > start {
                    smooth(dimensions, &piece, (b, *second), out, start);
                    flip(&mut out[start..]);
                    smooth(dimensions, other, (a, first), out, start);
                    flip(&mut out[start..]);
                    out[start..].iter_mut().for_each(|contact| contact.set_pieces([first, *second]));
                }
            }
        }
    }

    /// In overlap it is the way out for the two pieces that overlap most.
    #[inline(never)]
    fn nearest(dimensions: usize, a: &Placed, b: &Placed) -> ContactPoint {
        let mut nearest = ContactPoint { point: a.position, normal: DVec3::X, gap: f64::INFINITY, feature: 0 };
        for piece in a.pieces() {
            if least_gap(&piece, b) >= nearest.gap {
                continue;
            }
            for other in b.pieces() {
                if least_gap(&piece, &other) < nearest.gap {
                    nearest =
                        std::cmp::min_by(nearest, apart(dimensions, &piece, &other), |a, b| a.gap.total_cmp(&b.gap));
                }
            }
        }
        nearest
    }
}

/// That of their bounding balls.
fn least_gap(a: &Placed, b: &Placed) -> f64 {
    a.position.distance(b.position) - a.shape.bounding_radius() - b.shape.bounding_radius()
}

fn flip(contacts: &mut [ContactPoint]) {
    contacts.iter_mut().for_each(|contact| *contact = contact.flipped());
}

/// Corrects the contacts from `start` on, whose normals point from one piece of a shape to a convex body.
fn smooth(dimensions: usize, body: &Placed, (whole, own): (&Placed, usize), out: &mut Vec<ContactPoint>, start: usize) {
    let piece = whole.piece(own);
    if !whole.shape.is_compound() || piece.shape.is_round() {
        return;
    }
    let neighbours = |place: DVec3, distance: f64, visit: &mut dyn FnMut(Solid)| {
        let others = whole.pieces().enumerate().filter(|&(number, _)| number != own).map(|(_, other)| other);
        let near = others.filter(|other| other.position.distance(place) <= other.shape.bounding_radius() + distance);
        near.for_each(|other| visit(Solid::Body(other)));
    };
    let size =
        if body.shape.is_point() { SPECK * piece.shape.size() } else { body.shape.size().min(piece.shape.size()) };
    Seams { dimensions, body, size, viewpoint: body.position, piece: Solid::Body(piece), neighbours }
        .smooth(out, start);
}
