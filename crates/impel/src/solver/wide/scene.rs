//! The engine's side of what the wide kernel asks: the bodies' properties and columns, the filter and the narrow phase.

use std::sync::Arc;

use glam::DVec3;
use impel_geometry::{self as geometry, ContactPoint, Placed};
use impel_wide::{Bounds, Columns, Material, Motion, Other, Properties, Roster, Scene};

use crate::collide::{self, Interaction, Pairings, Response, Second};
use crate::model::{Link, Members, Model, Target};
use crate::solver::islands::Mode;
use crate::state::{Bodies, Column, Mobility, State};

/// A point keeps this share of its size from a thin line. It sinks by less, and so is still on the same side of the next line.
const POINT_SKIN: f64 = 0.05;

/// The columns that a body's properties and materials come from.
pub fn property_columns() -> impl Iterator<Item = Column> + Clone {
    (0..Column::INDEX.0).map(Column).filter(|column| !column.is_motion())
}

pub fn roster(model: &Model, state: &State) -> Roster {
    let (bodies, own) = (&state.bodies, &*state.bodies.roster);
    let columns: Vec<_> = property_columns().map(|column| bodies.column(column)).collect();
    let mut is_singled_out = vec![false; if model.ignored.is_empty() { 0 } else { bodies.len() }];
    for [target, _] in &model.ignored {
        if let Target::Bodies(member @ Members { index: Some(_), .. }) = *target {
            is_singled_out[bodies.indices_of(member)].fill(true);
        }
    }
    let singled_out = |body: usize| (is_singled_out.get(body) == Some(&true)).then_some(body);
    let is_like_the_last = |body: usize| {
        singled_out(body) == singled_out(body - 1)
            && (own.group[body], own.mobility[body]) == (own.group[body - 1], own.mobility[body - 1])
            && columns.iter().all(|column| column[body].to_bits() == column[body - 1].to_bits())
    };
    let mut roster = Roster {
        ids: own.ids.iter().map(|id| id.0).collect(),
        members: Arc::clone(state.solver.modes().bodies(Mode::Wide)),
        ..Roster::default()
    };
    let mut is_linked = vec![false; model.groups.len()];
    let ends = state.links.iter().flat_map(Link::bodies).filter_map(|id| bodies.index_of(id));
    ends.for_each(|body| is_linked[own.group[body] as usize] = true);
    let traits = |body: usize| {
        let is_tracer = bodies.column(Column::MASS)[body] == 0.0;
        let kind = (own.group[body], singled_out(body), own.mobility[body]);
        (kind, bodies.material(body), bodies.shape(body).is_point(), is_tracer)
    };
    let mut class = 0;
    for body in 0..bodies.len() {
        if body == 0 || !is_like_the_last(body) {
            class += u32::from(body > 0 && traits(body) != traits(body - 1));
            roster.properties.push(properties(
                model,
                state,
                body,
                (!is_linked[own.group[body] as usize]).then_some(class),
            ));
        }
        roster.kinds.push(roster.properties.len() as u32 - 1);
        if roster.of(body as u32).is_driven && roster.of(body as u32).is_solid {
            roster.driven.push(body as u32);
        }
    }
    roster
}

fn properties(model: &Model, state: &State, body: usize, class: Option<u32>) -> Properties {
    let (dimensions, bodies) = (model.world.dimensions, &state.bodies);
    let (shape, mobility) = (bodies.shape(body), bodies.roster.mobility[body]);
    let is_free = mobility == Mobility::Free;
    Properties {
        outline: collide::closed_form(shape),
        half: shape.half_bounds(),
        radius: shape.bounding_radius(),
        size: state.solver.scale.size(shape),
        inverse_mass: if is_free { bodies.column(Column::MASS)[body].recip() } else { 0.0 },
        moments: if is_free { bodies.moments(dimensions, body) } else { DVec3::ZERO },
        axes: bodies.principal_axes(body),
        has_parts: !model.groups[bodies.roster.group[body] as usize].materials.is_empty(),
        is_driven: mobility == Mobility::Driven,
        is_solid: state.solver.modes().bodies_meet && collide::is_solid(model, bodies, body),
        class,
    }
}

pub fn motion<'a>(model: &Model, bodies: &'a Bodies) -> Motion<'a> {
    let column = |column| bodies.column(column);
    Motion {
        dimensions: model.world.dimensions,
        position: Column::POSITION.map(column),
        velocity: Column::VELOCITY.map(column),
        acceleration: Column::ACCELERATION.map(column),
        spin: Column::SPIN.map(column),
        spin_up: &[],
        angle: column(Column::ANGLE),
        orientation: Column::ORIENTATION.map(column),
    }
}

/// The columns that a drift changes. The others stay shared.
pub fn columns_mut<'a>(dimensions: usize, turns: bool, bodies: &'a mut Bodies) -> Columns<'a> {
    let order =
        [&Column::POSITION[..], &Column::VELOCITY, &Column::SPIN, &[Column::ANGLE], &Column::ORIENTATION].concat();
    let mut columns = Columns::default();
    for (column, values) in (0..).map(Column).zip(&mut bodies.columns) {
        let is_written = match column {
            _ if column == Column::POSITION[2] || column == Column::VELOCITY[2] => dimensions == 3,
            _ if column < Column::MASS => true,
            _ if column == Column::SPIN[2] => turns,
            _ => turns && (column == Column::ANGLE) == (dimensions == 2),
        };
        if let Some(place) = order.iter().position(|&listed| listed == column).filter(|_| is_written) {
            columns[place] = Arc::make_mut(values).as_mut_slice();
        }
    }
    columns
}

/// A state, as the kernel sees it.
pub struct View<'a> {
    pub model: &'a Model,
    pub state: &'a State,
}

impl Scene for View<'_> {
    fn material(&self, body: u32, other: Other) -> Option<Material> {
        let Interaction { response, restitution, friction } =
            collide::interaction(self.model, self.state, body as usize, other)?;
        Some(Material { friction, restitution, is_sensor: response == Response::Merge })
    }

    fn part_materials(&self, (body, other): (u32, Other), whole: Material, visit: &mut dyn FnMut(Material)) {
        let pairings = Pairings::of(self.model, self.state, body as usize, other);
        for (restitution, friction) in (0..pairings.count()).map(|number| pairings.get(number)) {
            visit(Material { friction, restitution, ..whole });
        }
    }

    fn material_at(&self, (body, other): (u32, Other), point: &ContactPoint) -> u32 {
        Pairings::of(self.model, self.state, body as usize, other).at(point) as u32
    }

    fn fixed_within(&self, bounds: &Bounds, visit: &mut dyn FnMut(u32)) {
        let within = self.state.solver.islands.scenery_within(&self.state.bodies, *bounds);
        within.for_each(|body| visit(body as u32));
    }

    fn surfaces(&self) -> u32 {
        self.model.surfaces.len() as u32
    }

    fn half_spaces(&self, surface: u32, radius: f64, visit: &mut dyn FnMut(DVec3, DVec3)) -> bool {
        geometry::half_spaces(self.model.world.dimensions, &self.model.surfaces[surface as usize].shape, radius, visit)
    }

    fn surface_within(&self, surface: u32, &Bounds { min, max }: &Bounds) -> bool {
        geometry::may_reach(self.model.world.dimensions, &self.model.surfaces[surface as usize].shape, min, max)
    }

    fn contact_points(
        &self,
        (body, other): (u32, Other),
        centre: DVec3,
        hint: DVec3,
        margin: f64,
        out: &mut Vec<ContactPoint>,
    ) {
        let placed = |body: u32| self.state.bodies.placed(self.model.world.dimensions, body as usize);
        let (first, second) = (Placed { position: centre, ..placed(body) }, other.body().map(placed));
        let second = match (other, &second) {
            (Other::Body(index), Some(placed)) => Second::Body(index as usize, placed),
            (Other::Body(index) | Other::Surface(index), _) => Second::Surface(index as usize),
        };
        let is_thin = matches!(second, Second::Surface(index) if self.model.surfaces[index].shape.is_thin());
        let first = if is_thin { first.with_skin(POINT_SKIN * self.state.size_of(first.shape)) } else { first };
        collide::contact_points(self.model, self.state, (body as usize, &first), second, hint, margin, out);
    }
}
