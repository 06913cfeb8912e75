//! Which islands are exact, and which wide.
//!
//! Islands are judged by *families*. Those that hold members of one `[[body]]` table are one family, since scattered debris
//! or falling grains cost as much as the heap that they will be. A mechanism is a family by itself, so a thousand pendulums
//! stay exact, unless many of one table collide, as the molecules of a gas do.

use glam::DVec3;

use super::partition::Partition;
use super::{LATEST_IMPACTS, Mode, holds, independent_bodies};
use crate::collide::{self, Bounds, Neighbours, Response};
use crate::forest::Forest;
use crate::model::{Integrator, Model, Quality};
use crate::solver::broad_phase::CandidatePair;
use crate::state::{BodyId, Column, State};

/// A family of up to this many bodies is always exact, unless a wide body may reach it.
pub const FEW: usize = 12;
/// A larger one is wide once more than this many of its bodies are close to another…
const MOST_PAIRED: usize = 150;
/// …or if it has more bodies than this, and more than `HEAP_PAIRS` pairs that rest or soon will…
const HEAP: usize = 48;
const HEAP_PAIRS: usize = 32;
/// …or if the impact budget is spent, it has more bodies than this, and it has had this share of the latest impacts.
const BUSY: usize = 32;
const BLAME: f64 = 0.25;
/// With less restitution than this, bodies that a load keeps close soon come to rest.
const SETTLING: f64 = 0.9;
/// A mesh of more bodies than this is wide if there is anything for it to meet. So is a rope once it lies in a heap.
pub const FABRIC: usize = 150;
/// With more families than this, a program has written a table for each body, so families count together by place…
const MANY_FAMILIES: usize = 24;
/// …if their gap is less than this many times their radii.
const NEARBY: f64 = 3.0;

/// What a family is made of.
#[derive(Clone, Copy, Default)]
struct Family {
    bodies: usize,
    paired: usize,
    resting: usize,
    /// Its candidate pairs that are under a load and lose energy when they meet.
    settling: usize,
    impacts: usize,
    /// The most members that one of its tables has in wide islands, awake or asleep.
    wide_kin: usize,
}

/// Whether any island may be wide.
pub fn allows_wide(model: &Model) -> bool {
    model.world.quality != Quality::Exact && model.world.integrator != Integrator::Adaptive
}

/// The exact islands that should be wide.
pub fn promoted(model: &Model, state: &State, partition: &Partition, pairs: &[CandidatePair]) -> Vec<usize> {
    let (memory, mut forest) = (&state.solver, families(state, partition));
    join_nearby(state, partition, &mut forest);
    let mut families = vec![Family::default(); partition.islands.len()];
    for (k, island) in partition.islands.iter().enumerate() {
        let family = &mut families[forest.root(k as u32) as usize];
        (family.bodies, family.paired) = (family.bodies + island.size(), family.paired + island.paired);
        family.wide_kin = family.wide_kin.max(wide_kin(state, partition.bodies(k)));
    }
    let mut family_of = |id: BodyId| {
        let body = state.bodies.index_of(id).filter(|&body| memory.modes().of(body) == Some(Mode::Exact))?;
        Some(forest.root(partition.island_of(body) as u32) as usize)
    };
    for pair in memory.resting_pairs() {
        let family = family_of(pair.body).or_else(|| family_of(pair.with.body()?));
        family.into_iter().for_each(|family| families[family].resting += 1);
    }
    let is_loaded = |body: usize| state.bodies.vector(Column::ACCELERATION, body) != DVec3::ZERO;
    for pair in pairs.iter().filter(|pair| pair.restitution < SETTLING && !pair.merges) {
        if is_loaded(pair.body) || pair.second_body().is_some_and(is_loaded) {
            let family = family_of(pair.key.body).or_else(|| family_of(pair.key.with.body()?));
            family.into_iter().for_each(|family| families[family].settling += 1);
        }
    }
    let impacts = if memory.budget.is_busy() { memory.islands.latest_impacts.as_slice() } else { &[] };
    impacts.iter().filter_map(|&id| family_of(id)).for_each(|family| families[family].impacts += 1);

    // A stream of bodies that never meet each other is stepped in cohorts, which costs less still.
    let streamed = independent_bodies(model, state);
    let colliding = colliding_mechanisms(state, partition);
    let is_wide = |&k: &usize| {
        let (island, family) = (&partition.islands[k], families[forest.root(k as u32) as usize]);
        let (size, is_blamed) = (family.bodies, family.impacts as f64 > BLAME * impacts.len() as f64);
        match (model.world.quality, island.is_mechanism()) {
            (_, true) if colliding.contains(&state.bodies.roster.group[partition.bodies(k)[0]]) => true,
            (Quality::Realtime, is_mechanism) => !is_mechanism || size > HEAP,
            _ if holds(&streamed, partition.bodies(k)[0]) => false,
            (_, true) if island.is_mesh() && size > FABRIC => {
                model.world.is_many(size) || island.pairs > 0 || has_company(model, state, partition.bodies(k))
            }
            (_, true) => (size > FABRIC && family.resting > HEAP_PAIRS) || (size > HEAP && is_blamed),
            (_, false) => {
                model.world.is_many(size)
                    || family.wide_kin > FEW
                    || family.paired > MOST_PAIRED
                    || (size > HEAP && family.resting.max(family.settling) > HEAP_PAIRS)
                    || (size > BUSY && is_blamed)
            }
        }
    };
    (0..partition.islands.len()).filter(is_wide).collect()
}

/// The tables with many mechanisms that have had their share of the latest impacts. Each goes by that of its first body.
fn colliding_mechanisms(state: &State, partition: &Partition) -> Vec<u32> {
    let table = |island: usize| {
        partition.islands[island].is_mechanism().then(|| state.bodies.roster.group[partition.bodies(island)[0]])
    };
    let struck = state.solver.islands.latest_impacts.iter().filter_map(|&id| state.bodies.index_of(id));
    let struck = struck.filter(|&body| state.solver.modes().of(body) == Some(Mode::Exact));
    let mut tables: Vec<_> = struck.filter_map(|body| table(partition.island_of(body))).collect();
    tables.sort_unstable();
    let blamed = tables.chunk_by(u32::eq).filter(|impacts| impacts.len() as f64 > BLAME * LATEST_IMPACTS as f64);
    let is_many = |&own: &u32| (0..partition.islands.len()).filter(|&k| table(k) == Some(own)).count() > HEAP;
    blamed.map(|impacts| impacts[0]).filter(is_many).collect()
}

/// Whether there is a surface, or a body of another table that some bodies might meet.
fn has_company(model: &Model, state: &State, bodies: &[usize]) -> bool {
    let (roster, own) = (&state.bodies.roster, state.bodies.roster.group[bodies[0]] as usize);
    let others = roster.ranges.iter().enumerate().filter(|(group, indices)| *group != own && !indices.is_empty());
    let mut firsts = others.map(|(_, indices)| indices.start);
    !model.surfaces.is_empty()
        || firsts.any(|other| collide::response(model, state, bodies[bodies.len() / 2], other) != Response::Pass)
}

/// The wide islands that would be far too small to become so.
pub fn demotable(model: &Model, state: &State, partition: &Partition) -> Vec<usize> {
    let mut forest = families(state, partition);
    join_nearby(state, partition, &mut forest);
    let mut sizes = vec![0; partition.islands.len()];
    partition.islands.iter().enumerate().for_each(|(k, island)| sizes[forest.root(k as u32) as usize] += island.size());
    let is_small = |&k: &usize| match partition.islands[k].is_mechanism() {
        true => partition.islands[k].size() <= HEAP / 2,
        false => {
            model.world.quality != Quality::Realtime
                && sizes[forest.root(k as u32) as usize] <= FEW
                && wide_kin(state, partition.bodies(k)) <= FEW
        }
    };
    (0..partition.islands.len()).filter(is_small).collect()
}

/// Whether any wide island might be small enough, which spares a heap the search.
pub fn may_demote(model: &Model, state: &State) -> bool {
    let is_small = |group: usize| (1..=FEW).contains(&wide_members(state, group as u32));
    !state.links.is_empty() || (model.world.quality != Quality::Realtime && (0..model.groups.len()).any(is_small))
}

fn wide_members(state: &State, group: u32) -> usize {
    let (wide, range) = (state.solver.modes().bodies(Mode::Wide), &state.bodies.roster.ranges[group as usize]);
    let [start, end] = [range.start, range.end].map(|edge| wide.partition_point(|&body| (body as usize) < edge));
    end - start + state.solver.islands.sleepers.wide_members(group)
}

fn wide_kin(state: &State, bodies: &[usize]) -> usize {
    let group = &state.bodies.roster.group;
    let tables = bodies.chunk_by(|&a, &b| group[a] == group[b]);
    tables.map(|kin| wide_members(state, group[kin[0]])).max().unwrap_or(0)
}

/// Joins the islands that share a table.
fn families(state: &State, partition: &Partition) -> Forest {
    let (roster, mut forest) = (&state.bodies.roster, Forest::of(partition.islands.len()));
    let mut firsts = std::collections::BTreeMap::new();
    for k in (0..partition.islands.len()).filter(|&k| !partition.islands[k].is_mechanism()) {
        for kin in partition.bodies(k).chunk_by(|&a, &b| roster.group[a] == roster.group[b]) {
            forest.join(k as u32, *firsts.entry(roster.group[kin[0]]).or_insert(k as u32));
        }
    }
    forest
}

/// Where there are many families, joins the islands that are not far apart for their size.
fn join_nearby(state: &State, partition: &Partition, forest: &mut Forest) {
    let loose: Vec<_> = (0..partition.islands.len()).filter(|&k| !partition.islands[k].is_mechanism()).collect();
    if loose.iter().filter(|&&k| forest.root(k as u32) as usize == k).count() <= MANY_FAMILIES {
        return;
    }
    let bodies = &state.bodies;
    let sphere = |&k: &usize| -> (DVec3, f64) {
        let own = |&body| Bounds::around(bodies.vector(Column::POSITION, body), bodies.shape(body).bounding_radius());
        let Bounds { min, max } = partition.bodies(k).iter().map(own).fold(Bounds::EMPTY, Bounds::union);
        (min.midpoint(max), (1.0 + NEARBY) * 0.5 * (max - min).max_element())
    };
    for [a, b] in Neighbours::of_spheres(&loose.iter().map(sphere).collect::<Vec<_>>()) {
        forest.join(loose[a as usize] as u32, loose[b as usize] as u32);
    }
}
