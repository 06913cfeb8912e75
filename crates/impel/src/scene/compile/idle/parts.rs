//! Keys of the world, the view, bodies, ropes, cloth, links and surfaces that other keys leave no use for.

use glam::DVec3;

use super::Census;
use crate::model::{Collisions, Integrator, Link, LinkKind, Members, Selection, SurfaceShape, Target, shown};
use crate::scene::compile::field::Field;
use crate::scene::tree::Value;
use crate::state::{Mobility, Nature, common_reason};

/// A body that is wider than its walls by no more than this share fits them, but for round-off.
const SNUG: f64 = 1e-9;

pub fn warn(census: &Census, root: Field) {
    let model = census.cx.model;
    settings(census, root);
    let groups = root.groups();
    for (group, table) in (0..).zip(groups) {
        materials(census, table, Members { group, index: None });
        fabric(census, table, group);
    }
    let sets = census.start.links.chunk_by(|a, b| a.set == b.set);
    let tables: Vec<_> = root.key("link").items().collect();
    sets.filter_map(|set| Some((*tables.get(set[0].set as usize)?, set)))
        .for_each(|(table, set)| links(census, table, set));
    for (table, surface) in root.key("surface").items().zip(&model.surfaces) {
        if let SurfaceShape::Walls { min, max, open } = &surface.shape {
            walls(census, table, (*max - *min).to_array(), &open[..model.world.dimensions]);
        }
    }
}

/// Whether the scene starts with a bulk of bodies that rules out the adaptive stepper.
fn takes_fixed_steps(model: &crate::model::Model) -> bool {
    let on_many = |force: &crate::model::Force| model.starts_with_many(&force.on);
    model.is_crowded() && (model.forces.is_empty() || model.forces.iter().any(on_many))
}

fn settings(census: &Census, root: Field) {
    let (world, view, model) = (root.key("world"), root.key("view"), census.cx.model);
    let is_open = model.world.integrator == Integrator::Auto && model.world.step.is_none();
    if world.has("tolerance") && is_open && takes_fixed_steps(model) {
        census.idle(world.key("tolerance"), "many bodies take fixed steps: ask for `quality = \"exact\"`");
    }
    if view.has("follow") && view.has("offset") && model.world.dimensions == 3 {
        for key in ["min", "max"].into_iter().filter(|key| view.has(key)) {
            census.idle(view.key(key), "`follow` and `offset` place the camera");
        }
    }
    let everyone = || census.members(&Selection::All).into_iter();
    if world.word("collisions") == "merge"
        && let Some(why) = common_reason(everyone().map(|members| aloofness(census, members)))
    {
        census.idle(world.key("collisions"), &why);
    }
}

/// Why some bodies meet no other body, if they do not.
fn aloofness(census: &Census, members: Members) -> Option<String> {
    census.never_touches(&Selection::All, Target::Bodies(members))
}

fn materials(census: &Census, table: Field, members: Members) {
    let (name, natures) = (table.word("name"), census.natures(members));
    let is_free = natures.iter().any(|nature| nature.mobility == Mobility::Free);
    for key in ["inertia", "upright"].into_iter().filter(|key| table.gives(key) && !is_free) {
        census.idle(table.key(key), &format!("`{name}` is `fixed` or driven, and no torque turns it"));
    }
    let aloofness = || aloofness(census, members);
    if table.gives("collisions") && table.word("collisions") == "merge" {
        aloofness().iter().for_each(|why| census.idle(table.key("collisions"), why));
    }
    if is_free && !census.cx.model.surfaces.is_empty() {
        return;
    }
    let merges = census.cx.model.groups[members.group as usize].collisions == Collisions::Merge;
    let tables = std::iter::once(table).chain(table.key("parts").items());
    let keys = tables.flat_map(|table| ["restitution", "friction"].map(|key| (table, key)));
    for (table, key) in keys.filter(|(table, key)| table.has(key)) {
        if merges || aloofness().is_some() {
            census
                .idle(table.key(key), &format!("there is no surface or body that `{name}` can bounce off or rest on"));
        }
    }
}

fn fabric(census: &Census, table: Field, group: u32) {
    let (model, indices) = (census.cx.model, &census.start.bodies.roster.ranges[group as usize]);
    let rope = model.ropes.binary_search_by_key(&group, |rope| rope.group).map(|place| &model.ropes[place]);
    let cloth = model.cloths.binary_search_by_key(&group, |cloth| cloth.group).map(|place| &model.cloths[place]);
    if rope.is_ok() && indices.is_empty() {
        for key in ["mass", "radius"].into_iter().filter(|key| table.gives(key)) {
            census.idle(table.key(key), "one link between two bodies has no particles: give it more `links`");
        }
    }
    if rope.is_ok_and(|rope| rope.bend > 0.0 && rope.nodes.len() < 3)
        || cloth.is_ok_and(|cloth| cloth.bend > 0.0 && cloth.columns.max(cloth.rows) < 3)
    {
        census.idle(table.key("bend"), "it takes three particles in a row to bend");
    }
    let pins_none = match &table.key("pin").node.value {
        Value::List(pins) => pins.is_empty(),
        value => matches!(value, Value::Bool(false)),
    };
    if pins_none && table.has("pin_to") {
        census.idle(table.key("pin_to"), "`pin` names no particle");
    }
}

fn links(census: &Census, table: Field, links: &[Link]) {
    let bodies = &census.start.bodies;
    let ends = || links.iter().flat_map(Link::bodies).filter_map(|id| bodies.index_of(id));
    let natures = || ends().map(|index| census.of_body(index));
    let is_free = |nature: Nature| nature.mobility == Mobility::Free;
    if matches!(links[0].kind, LinkKind::Spring { .. }) {
        if natures().any(is_free) && natures().all(|nature| !is_free(nature) || nature.is_tracer) {
            census.idle(table.key("stiffness"), "a force does not move a body with `mass = 0`");
        }
    } else if !natures().any(is_free) {
        // With neither key it may be there only to be drawn.
        for key in ["length", "breaks_at"].into_iter().filter(|key| table.has(key)) {
            census.idle(table.key(key), "both ends are `fixed` or driven, and a link cannot move them");
        }
    }
}

fn walls(census: &Census, table: Field, widths: [f64; 3], open: &[[bool; 2]]) {
    let (name, bodies) = (table.word("name"), &census.start.bodies);
    if open.iter().all(|&sides| sides == [true; 2]) {
        return census.cx.report.warn(table.key("open").span(), "every side is open, so these walls stop nothing");
    } else if open.iter().any(|&sides| sides != [false; 2]) {
        return;
    }
    let misfit = |index: usize| {
        let body = bodies.placed(open.len(), index);
        let mut across = (0..open.len())
            .map(|axis| (body.extent(DVec3::AXES[axis]) + body.extent(-DVec3::AXES[axis]), widths[axis]));
        across.find(|&(across, width)| across > (1.0 + SNUG) * width).map(|sizes| (index, sizes))
    };
    let mut free = (0..bodies.len()).filter(|&index| bodies.roster.mobility[index] == Mobility::Free);
    if let Some((index, (across, width))) = free.find_map(misfit) {
        let (body, across, width) = (census.cx.model.name_of(census.start, index), shown(across), shown(width));
        let message = format!(
            "`{body}` is {across} across and `{name}` only {width}, so it is stuck there: make one fit the other"
        );
        census.cx.report.warn(table.key("max").span(), message);
    }
}
