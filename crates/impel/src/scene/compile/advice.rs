//! Warnings about a scene that is valid, but probably not what was meant.

use glam::DVec3;

use super::Context;
use super::field::Field;
use crate::model::{Collisions, ForceKind, Integrator, Material, Method, Pair, Selection, shown};
use crate::state::{Column, State};

/// Summing this many pairs of masses takes about a second.
const MANY_PULLS: f64 = 1e9;
/// A formula is slower, and so is this many.
const MANY_PAIRS: f64 = 5e7;
/// Among more attracting points than this, some pair is always passing too closely for the step.
const CROWD_OF_POINTS: usize = 1000;

pub fn give(cx: Context, root: Field, start: &State) {
    materials(cx, root, start);
    all_pairs(cx, root, start);
    hard_points(cx, root, start);
}

/// One side of a possible contact.
struct Side<'a> {
    table: Field<'a>,
    material: Material,
    is_surface: bool,
    bounces: bool,
    has_size: bool,
}

impl Side<'_> {
    fn can_meet(&self, other: &Self) -> bool {
        match (self.is_surface, other.is_surface) {
            (false, false) => self.bounces && other.bounces && (self.has_size || other.has_size),
            (first, second) => first != second,
        }
    }
}

/// Points out a restitution or friction that a smaller one overrules.
fn materials(cx: Context, root: Field, start: &State) {
    /// Each side is compared with this many of the smallest.
    const RIVALS: usize = 16;
    let groups = root.groups();
    let groups =
        groups.zip(&cx.model.groups).zip(&start.bodies.roster.ranges).filter(|(_, indices)| !indices.is_empty());
    let bodies = groups.map(|((table, group), indices)| Side {
        table,
        material: start.bodies.material(indices.start),
        is_surface: false,
        bounces: group.collisions == Collisions::Bounce,
        has_size: !start.bodies.shape(indices.start).is_point(),
    });
    let surfaces = root.key("surface").items().zip(&start.surface_materials);
    let surfaces =
        surfaces.map(|(table, &material)| Side { table, material, is_surface: true, bounces: true, has_size: true });
    let sides: Vec<Side> = bodies.chain(surfaces).collect();
    for key in ["restitution", "friction"] {
        let value = |side: &Side| if key == "friction" { side.material.friction } else { side.material.restitution };
        let mut given: Vec<(f64, &Side)> =
            sides.iter().filter(|side| side.table.has(key)).filter_map(|side| Some((value(side)?, side))).collect();
        given.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (own, side) in &given {
            if let Some((least, other)) =
                given.iter().take(RIVALS).find(|(value, other)| value < own && side.can_meet(other))
            {
                let (name, least) = (other.table.word("name"), shown(*least));
                let message = format!("`{name}` gives a {key} too, and where the two touch the smaller holds: {least}");
                cx.report.warn(side.table.key(key).span(), message);
            }
        }
    }
}

/// The indices of a selection that have mass.
fn massive<'a>(start: &'a State, selection: &Selection) -> impl Iterator<Item = usize> + use<'a> {
    start
        .bodies
        .select(selection)
        .into_iter()
        .flatten()
        .filter(|&index| start.bodies.column(Column::MASS)[index] != 0.0)
}

/// Points out a crowd of attracting points whose author has not thought of softening.
fn hard_points(cx: Context, root: Field, start: &State) {
    let is_point = |&index: &usize| start.bodies.shape(index).is_point();
    for (table, force) in root.key("force").items().zip(&cx.model.forces) {
        if let ForceKind::Gravitation(law) = &force.kind
            && cx.model.starts_with_many(&law.sources)
            && !table.gives("softening")
            && massive(start, &law.sources).filter(is_point).count() > CROWD_OF_POINTS
        {
            let message = "among so many points, close passes will make the steps tiny and fling bodies away: give a \
                           `softening` near the spacing of the bodies, or `softening = 0` to accept that";
            cx.report.warn(table.key("type").span(), message);
        }
    }
}

fn all_pairs(cx: Context, root: Field, start: &State) {
    let count =
        |selection: &Selection| start.bodies.select(selection).iter().map(|indices| indices.len() as f64).sum::<f64>();
    for (table, force) in root.key("force").items().zip(&cx.model.forces) {
        let bodies = count(&force.on);
        let is_exact = !cx.model.starts_with_many(&force.on) || cx.model.world.integrator == Integrator::Adaptive;
        let (key, advice) = match &force.kind {
            ForceKind::Gravitation(law) if bodies * massive(start, &law.sources).count() as f64 > 2.0 * MANY_PULLS => {
                match law.method {
                    Method::Direct => ("method", "leave `method` out, or make it \"multipole\""),
                    Method::Auto if is_exact => {
                        ("type", "the world asks for exactness, so set `method = \"multipole\"`")
                    }
                    _ => continue,
                }
            }
            ForceKind::Pair(law) if law.cutoff.is_none() && bodies * bodies > 2.0 * MANY_PAIRS => {
                ("type", "give it a `cutoff`, or for an inverse square use `type = \"gravitation\"`")
            }
            ForceKind::Pair(Pair { cutoff: Some(cutoff), .. })
                if bodies * bodies > 2.0 * MANY_PAIRS && spread(start, &force.on) <= *cutoff =>
            {
                ("cutoff", "they all start within the `cutoff`, so make it shorter or spread them out")
            }
            _ => continue,
        };
        cx.report.warn(
            table.key(key).span(),
            format!("this sums every pair of {bodies} bodies at each step, which is slow: {advice}"),
        );
    }
}

/// The diagonal of the box round some bodies.
fn spread(start: &State, selection: &Selection) -> f64 {
    let places = || massive(start, selection).map(|index| start.bodies.vector(Column::POSITION, index));
    places().fold(DVec3::NEG_INFINITY, DVec3::max).distance(places().fold(DVec3::INFINITY, DVec3::min))
}
