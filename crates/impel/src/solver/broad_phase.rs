//! Pairs that may meet, and where they touch.

use glam::DVec3;
use impel_geometry::{self as geometry, ContactPoint, Placed};

use super::scale;
use super::{ContactEvent, Solver};
use crate::collide::{self, Bounds, Interaction, Neighbours, Pairings, Response, Second};
use crate::model::{ColliderId, Model, SurfaceShape};
use crate::state::{Column, Mobility, State};
use impel_wide::Other;

/// A point keeps this many times the touching distance from a thin line, so that round-off cannot take it across.
pub const SKIN: f64 = 100.0;
/// The golden angle, which spreads any number of directions evenly.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// A body, and a later body or a surface.
#[derive(Clone, Copy, Debug)]
pub struct CandidatePair {
    pub key: ContactEvent,
    pub body: usize,
    pub other: Other,
    /// Of the smaller side.
    pub size: f64,
    /// The least of its parts'.
    pub restitution: f64,
    pub friction: f64,
    pub merges: bool,
    /// Whether a side has several pieces, which may differ in material. See [`Self::at`].
    pub has_compound: bool,
}

impl CandidatePair {
    /// None if the two pass through each other.
    pub fn new(model: &Model, state: &State, index: usize, other: Other) -> Option<Self> {
        let (bodies, scale) = (&state.bodies, &state.solver.scale);
        let (ids, mut has_compound) = (&bodies.roster.ids, false);
        let mut size = |index| {
            let shape = bodies.shape(index);
            has_compound |= shape.is_compound();
            scale.size(shape)
        };
        let Interaction { response, restitution, friction } = collide::interaction(model, state, index, other)?;
        let (index, other, with, size) = match other {
            Other::Surface(surface) => (index, other, ColliderId::Surface(surface), size(index)),
            Other::Body(second) => {
                let second = second as usize;
                let (a, b) = if ids[index] < ids[second] { (index, second) } else { (second, index) };
                (a, Other::Body(b as u32), ColliderId::Body(ids[b]), size(a).min(size(b)))
            }
        };
        let restitution =
            if has_compound { Pairings::of(model, state, index, other).least_restitution() } else { restitution };
        let merges = response == Response::Merge;
        Some(Self {
            key: ContactEvent { body: ids[index], with },
            body: index,
            other,
            size,
            restitution,
            friction,
            merges,
            has_compound,
        })
    }

    /// The pair with the restitution and friction that it has at one of its contact points.
    #[inline]
    pub fn at(&self, model: &Model, state: &State, point: &ContactPoint) -> Self {
        if !self.has_compound {
            return *self;
        }
        let pairings = Pairings::of(model, state, self.body, self.other);
        let (restitution, friction) = pairings.get(pairings.at(point));
        Self { restitution, friction, ..*self }
    }

    pub fn second_body(&self) -> Option<usize> {
        match self.other {
            Other::Body(body) => Some(body as usize),
            Other::Surface(_) => None,
        }
    }

    pub fn surface<'a>(&self, model: &'a Model) -> Option<&'a SurfaceShape> {
        match self.other {
            Other::Body(_) => None,
            Other::Surface(surface) => Some(&model.surfaces[surface as usize].shape),
        }
    }

    /// Whether the second side is flat all over, or a box of such sides.
    pub fn is_flat(&self, model: &Model) -> bool {
        self.surface(model).is_some_and(|surface| !surface.is_faceted())
    }

    /// How deep the first body may sink before it is halfway through a thin line; endless against anything else.
    pub fn deepest(&self, model: &Model, first: &Placed) -> f64 {
        let can_cross = first.shape.is_round() && self.surface(model).is_some_and(SurfaceShape::is_thin);
        if can_cross { 0.5 * first.shape.inner_radius().max(self.skin(first)) } else { f64::INFINITY }
    }

    fn skin(&self, first: &Placed) -> f64 {
        SKIN * scale::touching(self.size, first.position)
    }

    /// Fills `out` with the contact points within `margin`. `hint` is a place on the first body's side of a thin line.
    pub fn contact_points(
        &self,
        (model, state): (&Model, &State),
        sides: (&Placed, Option<&Placed>),
        hint: DVec3,
        margin: f64,
        out: &mut Vec<ContactPoint>,
    ) {
        out.clear();
        let (first, second) = match (self.other, sides) {
            (Other::Body(index), (first, Some(second))) => (*first, Second::Body(index as usize, second)),
            (Other::Body(_), (_, None)) => return,
            (Other::Surface(index), (first, _)) => {
                let is_thin = model.surfaces[index as usize].shape.is_thin();
                (if is_thin { first.with_skin(self.skin(first)) } else { *first }, Second::Surface(index as usize))
            }
        };
        collide::contact_points(model, state, (self.body, &first), second, hint, margin, out);
        if let ([only], Some(second)) = (out.as_mut_slice(), sides.1)
            && first.position == second.position
            && geometry::has_sole_contact(first.shape, second.shape)
        {
            only.normal = self.parting(model.world.dimensions);
        }
    }

    /// The way that two balls with one centre part. It differs from pair to pair, so that many spread out all round.
    fn parting(&self, dimensions: usize) -> DVec3 {
        let k = (self.body + 2 * self.second_body().unwrap_or(0)) as f64;
        let (sin, cos) = libm::sincos(k * GOLDEN_ANGLE);
        let lift = if dimensions == 3 { libm::sin(k) } else { 0.0 };
        DVec3::new(cos, sin, lift).normalize()
    }
}

/// The broad phase of the exact kernel.
#[derive(Debug, Default)]
pub struct Pairs {
    pub list: Vec<CandidatePair>,
    /// Whether a search has found a sleeping body, since this was last cleared.
    pub has_met_sleeper: bool,
    neighbours: Neighbours,
    /// For each moving body; not a number for one that meets no other.
    reach: Vec<f64>,
}

impl Pairs {
    /// Lists, in the order of their keys, the pairs that may meet if each moving body goes no farther than `travel`
    /// says, given its index and its size.
    pub fn find(&mut self, model: &Model, state: &State, travel: impl Fn(usize, f64) -> f64) {
        self.find_among(model, state, true, travel);
    }

    /// The same, but unless `with_inert` without the pairs that have a fixed or a sleeping body.
    pub fn find_among(&mut self, model: &Model, state: &State, with_inert: bool, travel: impl Fn(usize, f64) -> f64) {
        self.list.clear();
        if !Solver::anything_meets(model, state) {
            return;
        }
        let (dimensions, bodies, memory) = (model.world.dimensions, &state.bodies, &state.solver);
        let (moving, bodies_meet, mut sizes) = (memory.modes().moving(), memory.modes().bodies_meet, 0.0);
        self.reach.clear();
        for body in moving.iter().map(|&body| body as usize) {
            let (shape, position) = (bodies.shape(body), bodies.vector(Column::POSITION, body));
            let size = memory.scale.size(shape);
            let range = travel(body, size) + SKIN * scale::touching(size, position);
            let radius = shape.bounding_radius();
            let is_solid = collide::is_solid(model, bodies, body);
            self.reach.push(if is_solid { radius + range } else { f64::NAN });
            sizes += size;
            if is_solid && bodies_meet && with_inert {
                for sleeper in memory.islands.sleepers_within(bodies, Bounds::around(position, radius + range)) {
                    let candidate = CandidatePair::new(model, state, body, Other::Body(sleeper as u32));
                    self.has_met_sleeper |= candidate.is_some();
                    self.list.extend(candidate);
                }
            }
            if bodies.roster.mobility[body] != Mobility::Free {
                continue;
            }
            let bound = Placed { shape, position, rotation: glam::DQuat::IDENTITY }.bounding_ball();
            for (k, surface) in model.surfaces.iter().enumerate() {
                if geometry::clearance(dimensions, &bound, &surface.shape, 2.0 * range) <= range {
                    self.list.extend(CandidatePair::new(model, state, body, Other::Surface(k as u32)));
                }
            }
            if is_solid && bodies_meet && with_inert {
                for fixed in memory.islands.scenery_within(bodies, Bounds::around(position, radius + range)) {
                    self.list.extend(CandidatePair::new(model, state, body, Other::Body(fixed as u32)));
                }
            }
        }
        if bodies_meet && moving.len() > 1 {
            self.neighbours.update(bodies, moving, &self.reach, sizes / moving.len() as f64);
            let [x, y, z] = Column::POSITION.map(|column| bodies.column(column));
            for places in self.neighbours.pairs().map(|pair| pair.map(|place| place as usize)) {
                let ([a, b], reach) =
                    (places.map(|k| moving[k] as usize), self.reach[places[0]] + self.reach[places[1]]);
                if DVec3::new(x[a] - x[b], y[a] - y[b], z[a] - z[b]).length_squared() <= reach * reach {
                    self.list.extend(CandidatePair::new(model, state, a, Other::Body(b as u32)));
                }
            }
        }
        self.list.sort_by_key(|candidate| candidate.key);
    }
}
