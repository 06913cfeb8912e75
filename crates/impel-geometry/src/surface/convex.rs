//! How any convex shape touches a surface of flat pieces: its vertices on their faces, and itself on their edges and
//! vertices. As for a box, a contact counts only if both sides can push along its normal.

use glam::DVec3;

use crate::contact_point::{Part, Probe, is_same_way, mix, retain_from};
use crate::pairs::convex::Pair;
use crate::pairs::core::{Core, Kind};
use crate::pairs::patch::Source;
use crate::shape::frame::{CORNER_LEAN, can_push};
use crate::{ContactPoint, Placed};

/// The sine of the angle by which a normal may lean out of a surface's range, where it is free to follow the body.
const STRICT: f64 = 1e-6;

/// A convex body at a surface.
pub(super) struct Visitor<'a> {
    pub body: &'a Placed,
    pub core: Core,
    margin: f64,
}

impl<'a> Visitor<'a> {
    pub fn new(dimensions: usize, body: &'a Placed, margin: f64) -> Self {
        Self { body, core: Core::of(dimensions, body), margin }
    }

    /// Appends the flat parts that `search` finds for each vertex, given its number.
    ///
    /// A cylinder's vertices depend on the face that they meet, so it is asked once for each `normal` nearby.
    pub fn vertex_touches(
        &self,
        normal: Option<DVec3>,
        out: &mut Vec<ContactPoint>,
        mut search: impl FnMut(u64, &mut Probe),
    ) {
        self.body.vertices(self.core.dimensions, -normal.unwrap_or(DVec3::Y), |vertex, arm| {
            let start = out.len();
            let mut probe = Probe::new(self.body.position + arm, self.core.rounding, self.margin, 0, out);
            search(vertex, &mut probe);
            let is_asked = |found: DVec3| normal.is_none_or(|normal| is_same_way(normal, found));
            probe.retain(|found, is_flat| is_flat && is_asked(found) && self.leads(vertex, found));
            out[start..].iter_mut().for_each(|contact| contact.feature = mix(contact.feature, vertex));
        });
    }

    /// Whether no edge falls steeply from a vertex toward a face with this normal.
    fn leads(&self, vertex: u64, normal: DVec3) -> bool {
        self.edges(vertex).all(|edge| edge.dot(normal) >= -CORNER_LEAN)
    }

    /// Unit vectors along the edges that leave a vertex of a polytope.
    pub fn edges(&self, vertex: u64) -> impl Iterator<Item = DVec3> {
        let polytope = if let Kind::Polytope(mesh, scale) = self.core.kind { Some((mesh, scale)) } else { None };
        polytope.into_iter().flat_map(move |(mesh, scale)| {
            let from = mesh.vertices[vertex as usize];
            let ends = mesh.edges[vertex as usize].iter().map(|edge| mesh.vertices[edge.to]);
            ends.map(move |to| self.core.axes * ((to - from) * scale).normalize())
        })
    }

    /// The contact point with a vertex of a surface in 2D, from which `spokes` lead along it.
    pub fn peak_touch(&self, peak: DVec3, spokes: &[DVec3], part: Part) -> Option<ContactPoint> {
        if peak.distance(self.core.centre) > self.core.radius + self.margin {
            return None;
        }
        let contact = Pair::new(&self.core, &Core::segment(2, [peak; 2])).nearest();
        let mut is_on_face = false;
        self.core.planes(|normal, _| is_on_face |= normal.distance(-contact.normal) <= STRICT);
        let pushes = if is_on_face { can_push(contact.normal, spokes) } else { supports(contact.normal, spokes) };
        (contact.gap <= self.margin && pushes).then(|| ContactPoint { feature: part.feature(8), ..contact })
    }

    /// Appends the contact points with a ridge between `ends`, from which `wings` lead down its two sides. `end` gives
    /// the part at either end, and the ways in which the surface leads on from there. A feature that
    /// `out` has from `first` on is not added again.
    pub fn ridge_touches(
        &self,
        (ends, wings, part): ([DVec3; 2], [DVec3; 2], Part),
        end: impl Fn(usize) -> (Part, [DVec3; 6]),
        out: &mut Vec<ContactPoint>,
        first: usize,
    ) {
        let (start, along) = (out.len(), ends[1] - ends[0]);
        Pair::new(&self.core, &Core::segment(3, ends)).contacts(self.margin, out);
        let wings = wings.map(|wing| wing.reject_from(along));
        let mut kept = Vec::new();
        for index in start..out.len() {
            let ContactPoint { normal, feature, .. } = out[index];
            let (source, number) = Source::of(feature);
            let pushes = if matches!(source, Source::SecondVertex | Source::Crossing) { can_push } else { supports };
            // A normal that is not square to the ridge comes from the end that it leans toward.
            let slant = normal.dot(along) / along.length();
            let is_at_end = source == Source::SecondVertex || (source == Source::Witness && slant.abs() > STRICT);
            let (name, is_sound) = if is_at_end {
                let is_far = if source == Source::Witness { slant > 0.0 } else { number == 1 };
                let (part, spokes) = end(usize::from(is_far));
                (part.feature(8), pushes(normal, &spokes))
            } else {
                (mix(part.feature(16), feature), pushes(normal, &wings))
            };
            kept.push(is_sound && out[first..index].iter().all(|other| other.feature != name));
            out[index].feature = name;
        }
        retain_from(out, start, |index, _| kept[index]);
    }
}

/// Whether a surface leads on from a place in no way that rises along a normal.
fn supports(normal: DVec3, spokes: &[DVec3]) -> bool {
    spokes.iter().all(|spoke| spoke.dot(normal) <= STRICT * spoke.length())
}
