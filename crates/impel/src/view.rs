//! A state as the front ends may read it: columns, colliders, joints, contacts and inputs.

use std::ops::Range;

use glam::{DQuat, DVec3};
use impel_geometry::Shape;

use crate::collide::{self, Second};
use crate::joints::{Reeved, Sketch};
use crate::model::{Anchor, BodyId, ColliderId, Column, Link, Members, Mobility, Model, Selection};
use crate::state::{Collider, Moment, State};

/// Contact points this near, as a share of the body's size, count toward a contact's direction.
const NEAR: f64 = 1e-2;
/// The cosine of the angle within which their normals are one direction.
const PARALLEL: f64 = 0.999;

/// A read-only view of a state. A body's `index` is its place in the columns, which a birth or a removal may change.
#[derive(Clone, Copy)]
pub struct StateView<'a> {
    model: &'a Model,
    state: &'a State,
}

/// Columns.
impl<'a> StateView<'a> {
    pub(crate) fn new(model: &'a Model, state: &'a State) -> Self {
        Self { model, state }
    }

    /// The number of bodies.
    pub fn len(self) -> usize {
        self.state.bodies.len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn ids(self) -> &'a [BodyId] {
        &self.state.bodies.roster.ids
    }

    pub fn mobilities(self) -> &'a [Mobility] {
        &self.state.bodies.roster.mobility
    }

    /// Each body's group, as an index into the model's groups.
    pub fn groups(self) -> &'a [u32] {
        &self.state.bodies.roster.group
    }

    /// Each group's indices.
    pub fn ranges(self) -> &'a [Range<usize>] {
        &self.state.bodies.roster.ranges
    }

    /// Changes whenever the indices do.
    pub fn epoch(self) -> u64 {
        self.state.bodies.roster.epoch
    }

    /// Where a body is in the columns, while it lives.
    pub fn index_of(self, id: BodyId) -> Option<usize> {
        self.state.bodies.index_of(id)
    }

    /// The indices of those of the members that live.
    pub fn indices_of(self, members: Members) -> Range<usize> {
        self.state.bodies.indices_of(members)
    }

    /// The indices of a selection, in order.
    pub fn select(self, selection: &Selection) -> Vec<Range<usize>> {
        self.state.bodies.select(selection)
    }

    /// The index of the body that a name now means: that body, or the one that it merged into.
    pub fn bearer(self, name: Members) -> Option<usize> {
        self.state.bearer(name)
    }

    /// A body's group and index.
    pub fn member(self, index: usize) -> Members {
        self.state.bodies.member(index)
    }

    pub fn name(self, index: usize) -> String {
        self.model.name_of(self.state, index)
    }

    /// One number of every body. The accelerations are the stepper's own, without contacts and links.
    #[inline]
    pub fn column(self, column: Column) -> &'a [f64] {
        self.state.bodies.column(column)
    }

    #[inline]
    pub fn vector(self, columns: [Column; 3], index: usize) -> DVec3 {
        self.state.bodies.vector(columns, index)
    }

    pub fn orientation(self, index: usize) -> DQuat {
        self.state.bodies.orientation(self.model.world.dimensions, index)
    }

    /// The bodies as formulas read them.
    pub fn moment(self) -> Moment<'a> {
        Moment::of(self.model, self.state)
    }
}

/// Colliders.
impl<'a> StateView<'a> {
    /// A body's parts where they are now, or else its one shape.
    #[inline]
    pub fn colliders(self, index: usize) -> impl Iterator<Item = Collider> + use<'a> {
        let whole = self.state.bodies.placed(self.model.world.dimensions, index);
        let has_parts = whole.shape.is_compound();
        let colors = if has_parts { &self.model.groups[self.groups()[index] as usize].part_colors[..] } else { &[] };
        whole.parts().enumerate().map(|(part, placed)| Collider { placed, color: colors.get(part).copied().flatten() })
    }

    /// A body's whole shape, in its own axes.
    pub fn shape(self, index: usize) -> Shape {
        self.state.bodies.shape(index)
    }

    /// How far a body reaches from its centre.
    pub fn bounding_radius(self, index: usize) -> f64 {
        self.state.bodies.shape(index).bounding_radius()
    }

    /// The radius of the largest ball about a body's centre that fits in it.
    pub fn inner_radius(self, index: usize) -> f64 {
        self.state.bodies.shape(index).inner_radius()
    }

    /// How far a body now reaches from its centre along each axis of the world.
    pub fn extents(self, index: usize) -> DVec3 {
        let placed = self.state.bodies.placed(self.model.world.dimensions, index);
        DVec3::from_array(DVec3::AXES.map(|axis| placed.extent(axis).max(placed.extent(-axis))))
    }

    /// Whether another view has as many bodies, of the same shapes and sizes.
    pub fn has_the_shapes_of(self, other: StateView) -> bool {
        let (ours, theirs) = (&self.state.bodies, &other.state.bodies);
        ours.len() == theirs.len() && (0..ours.len()).all(|index| ours.shape(index) == theirs.shape(index))
    }

    /// Whether a body has a moment of inertia.
    pub fn can_turn(self, index: usize) -> bool {
        self.state.bodies.moments(self.model.world.dimensions, index) != DVec3::ZERO
    }
}

/// Joints, contacts and inputs.
impl<'a> StateView<'a> {
    /// The links that still hold, in order of set and index.
    pub fn links(self) -> &'a [Link] {
        &self.state.links
    }

    /// A link's ends in the world, with its pulleys between them, or its arcs round them. None if a body at an end is gone.
    pub fn course(self, link: &Link) -> Option<Vec<DVec3>> {
        if let Some(reeving) = &link.reeving {
            return Some(Reeved::new(&self.moment(), link, reeving).points());
        }
        let locate = |end: Anchor| {
            let Some(id) = end.body else { return Some(end.at) };
            self.index_of(id).map(|index| self.vector(Column::POSITION, index) + self.orientation(index) * end.at)
        };
        let ([from, to], via) = (link.ends.map(locate), &self.model.link_sets[link.set as usize].via);
        Some([from?].into_iter().chain(via.iter().copied()).chain([to?]).collect())
    }

    /// A link's length at rest.
    pub fn length_of(self, link: &Link) -> f64 {
        self.moment().length_of(link)
    }

    /// What there is to draw of a link that is a joint.
    pub fn sketch(self, link: &Link) -> Option<Sketch> {
        Some(Sketch::of(&self.moment(), link, link.joint.as_ref()?))
    }

    /// The direction in which a body is pressed by what it rests against, if there is just one.
    pub fn contact_normal(self, index: usize, collider: ColliderId) -> Option<DVec3> {
        let placed = |index: usize| self.state.bodies.placed(self.model.world.dimensions, index);
        let (body, other) = (placed(index), &mut None);
        let second = match collider {
            ColliderId::Body(id) => self.index_of(id).map(|index| Second::Body(index, other.insert(placed(index))))?,
            ColliderId::Surface(surface) => Second::Surface(surface as usize),
        };
        let (margin, mut points) = (NEAR * self.state.size_of(body.shape), Vec::new());
        collide::contact_points(self.model, self.state, (index, &body), second, body.position, margin, &mut points);
        let normal = points.first()?.normal;
        points.iter().all(|point| point.normal.dot(normal) > PARALLEL).then_some(normal)
    }

    /// Every param's components, by their slots.
    pub fn params(self) -> &'a [f64] {
        &self.state.params
    }

    pub fn mouse(self) -> DVec3 {
        self.state.mouse
    }

    pub fn is_mouse_down(self) -> bool {
        self.state.mouse_down
    }

    /// The body that the mouse holds.
    pub fn grabbed(self) -> Option<BodyId> {
        self.state.grabbed
    }
}
