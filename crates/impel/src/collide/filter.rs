//! The filter: what happens when two things meet. Every broad phase, kernel and warning asks here.

use impel_wide::Other;

use super::pins;
use crate::model::{Collisions, Members, Model, Surface, Target};
use crate::state::{Bodies, Column, Mobility, Nature, State};

/// What happens when two things meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Response {
    Pass,
    Collide,
    Merge,
}

/// How a pair that does not pass behaves where it touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interaction {
    pub response: Response,
    pub restitution: f64,
    pub friction: f64,
}

/// How a free body and a body or a surface interact. None if they pass through each other.
#[inline]
pub fn interaction(model: &Model, state: &State, body: usize, other: Other) -> Option<Interaction> {
    let (response, material) = match other {
        Other::Surface(_) if ignores(model, &state.bodies, body, other) => return None,
        Other::Surface(surface) => (Response::Collide, state.surface_materials[surface as usize]),
        Other::Body(other) => (response(model, state, body, other as usize), state.bodies.material(other as usize)),
    };
    (response != Response::Pass).then(|| {
        let (restitution, friction) = state.bodies.material(body).against(material);
        Interaction { response, restitution, friction }
    })
}

/// What happens when two bodies meet: what their classes say, unless this very pair is exempt.
#[inline]
pub fn response(model: &Model, state: &State, a: usize, b: usize) -> Response {
    let bodies = &state.bodies;
    let is_exempt = || {
        (!(model.ropes.is_empty() && model.cloths.is_empty()) && are_joined(model, bodies, a, b))
            || ignores(model, bodies, a, Other::Body(b as u32))
            || pins::exempt(model, state, [a, b].map(|body| bodies.roster.ids[body]))
    };
    let by_class = Class::of(model, bodies, a).against(Class::of(model, bodies, b));
    by_class.ok().filter(|_| !is_exempt()).unwrap_or(Response::Pass)
}

/// Whether either side lists the other under `ignores`.
#[inline]
fn ignores(model: &Model, bodies: &Bodies, body: usize, other: Other) -> bool {
    let member = |body: usize| Target::Bodies(bodies.member(body));
    !model.ignored.is_empty()
        && match other {
            Other::Body(other) => model.ignores(member(body), member(other as usize)),
            Other::Surface(surface) => model.ignores(member(body), Target::Surface(surface)),
        }
}

/// The surfaces that stop a body, each with its index.
pub fn blocking_surfaces<'a>(
    model: &'a Model,
    bodies: &'a Bodies,
    body: usize,
) -> impl Iterator<Item = (usize, &'a Surface)> {
    let blocks = move |&(index, _): &(usize, _)| !ignores(model, bodies, body, Other::Surface(index as u32));
    model.surfaces.iter().enumerate().filter(blocks)
}

/// Whether all members of a group pass through each other.
pub fn ignores_itself(model: &Model, group: u32) -> bool {
    let all = Target::Bodies(Members { group, index: None });
    model.ignores(all, all)
}

/// Whether a body can meet other bodies at all.
#[inline]
pub fn is_solid(model: &Model, bodies: &Bodies, body: usize) -> bool {
    model.groups[bodies.roster.group[body] as usize].collisions != Collisions::None
}

/// Whether any two bodies might meet. It may say yes where only exempt pairs could.
pub fn any_can_meet(model: &Model, bodies: &Bodies) -> bool {
    // Each class that has been seen. There are few, and bodies of one mostly come in a run.
    let mut seen: Vec<Class> = Vec::new();
    let mut has_met_itself = None;
    let groups = model.groups.iter().zip(&bodies.roster.ranges);
    let solid = groups.filter(|(group, indices)| group.collisions != Collisions::None && !indices.is_empty());
    if solid.clone().count() == 1 && solid.clone().all(|(_, own)| ignores_itself(model, bodies.roster.group[own.start]))
    {
        return false;
    }
    solid.flat_map(|(_, indices)| indices.clone()).any(|body| {
        let class = Class::of(model, bodies, body);
        if has_met_itself == Some(class) {
            return false;
        }
        let meets = seen.iter().any(|&other| class.against(other).is_ok());
        if seen.contains(&class) {
            has_met_itself = Some(class);
        } else {
            seen.push(class);
        }
        meets
    })
}

/// Why any two bodies of these natures pass through each other, if they do.
pub fn why_they_pass(a: Nature, b: Nature) -> Option<&'static str> {
    let class = |Nature { collisions, is_point, is_tracer, mobility, .. }| Class {
        collisions,
        is_point,
        is_tracer,
        is_free: mobility == Mobility::Free,
    };
    class(a).against(class(b)).err()
}

/// All that the filter knows of one body by itself.
#[derive(Clone, Copy, PartialEq)]
struct Class {
    collisions: Collisions,
    is_point: bool,
    is_tracer: bool,
    is_free: bool,
}

impl Class {
    #[inline]
    fn of(model: &Model, bodies: &Bodies, body: usize) -> Self {
        Self {
            collisions: model.groups[bodies.roster.group[body] as usize].collisions,
            is_point: bodies.shape(body).is_point(),
            is_tracer: bodies.column(Column::MASS)[body] == 0.0,
            is_free: bodies.roster.mobility[body] == Mobility::Free,
        }
    }

    /// The response between two classes, or why they pass.
    #[inline]
    fn against(self, other: Self) -> Result<Response, &'static str> {
        match self.collisions.max(other.collisions) {
            Collisions::None => Err("one of them has `collisions = \"none\"`"),
            _ if self.is_point && other.is_point => Err("two points never meet, so give one a `radius`"),
            _ if !self.is_free && !other.is_free => Err("bodies that are `fixed` or driven never meet each other"),
            Collisions::Merge => Ok(Response::Merge),
            Collisions::Bounce if self.is_tracer && other.is_tracer => Err("two bodies with `mass = 0` never meet"),
            Collisions::Bounce => Ok(Response::Collide),
        }
    }
}

/// Whether two bodies are neighbours in a rope or a cloth, or exempt for having started inside one another.
/// Neighbours are the particles next to each other, and any that are thick enough to touch at rest.
fn are_joined(model: &Model, bodies: &Bodies, a: usize, b: usize) -> bool {
    let roster = &bodies.roster;
    let ids = [roster.ids[a].min(roster.ids[b]), roster.ids[a].max(roster.ids[b])];
    let rope = |body: usize| model.ropes.binary_search_by_key(&roster.group[body], |rope| rope.group).ok();
    if roster.group[a] != roster.group[b] {
        let is_link = |pair: Option<&[_; 2]>| pair.is_some_and(|&[p, q]| [p, q] == ids || [q, p] == ids);
        let mut ropes = [a, b].into_iter().filter_map(rope).map(|rope| &model.ropes[rope].nodes);
        return ropes.any(|nodes| is_link(nodes.first_chunk()) || is_link(nodes.last_chunk()))
            || model.exempt.binary_search(&ids).is_ok();
    }
    let radii = bodies.column(Column::RADIUS)[a] + bodies.column(Column::RADIUS)[b];
    if let Ok(cloth) = model.cloths.binary_search_by_key(&roster.group[a], |cloth| cloth.group) {
        let cloth = &model.cloths[cloth];
        let [p, q] = ids.map(|id| i64::from(id.0) - i64::from(cloth.ids.start));
        let columns = cloth.columns as i64;
        let (across, down) = (q % columns - p % columns, q / columns - p / columns);
        let at_rest = cloth.across * across as f64 + cloth.down * down as f64;
        return across.abs().max(down.abs()) <= 1 || at_rest.length_squared() <= radii * radii;
    }
    let links = ids[1].0 - ids[0].0;
    rope(a).is_some_and(|rope| links == 1 || f64::from(links) * model.ropes[rope].spacing <= radii)
}
