//! Who is near whom, and in what order the solver visits them.
//!
//! The free bodies are halved again and again, by place, into patches that fit a processor's cache. A pair belongs to
//! the smallest part of that tree that holds both: a patch, or the seam between two halves. So two halves can always be
//! solved at once, and since the tree depends on the bodies alone, the number of threads changes no bit.
//!
//! Each body has a skin, and the layout serves until some body leaves its skin.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use impel_geometry::{self as geometry, Placed, Shape};

use super::Other;
use super::balls::Balls;
use super::cast::{Actor, Cast, mark, shares};
use super::colours::Packer;
use super::lanes::WIDTH;
use super::manifold::Pair;
use super::pairs::{Bounds, Site, near_pairs};
use super::seats::Seats;
use super::skins::Skins;
use super::tree::both;
use crate::collide;
use crate::model::{Collisions, Model};
use crate::state::{Column, Mobility, State};

/// The most bodies in a patch. A box counts as several.
const PATCH: usize = 768;
const BOX_WEIGHT: usize = 4;

/// Pairs within this share of their size are batched apart from the rest, whose batches can mostly be skipped.
const CLOSE: f64 = 0.02;

/// A patch or a seam. Slots count from the start of the part of the tree below it.
#[derive(Debug, Default)]
pub struct Patch {
    /// How many slots that part has.
    pub slots: usize,
    /// From slot 1 on: a patch's free bodies, then its own copies of the immovable ones nearby. Slot 0 is the world.
    pub seats: Seats,
    /// Pairs of balls.
    pub balls: Balls,
    /// All other pairs.
    pub pairs: Vec<Pair>,
}

/// The row of no body.
pub const NOBODY: u32 = u32::MAX;

/// The whole tree.
#[derive(Debug)]
pub struct Layout {
    pub cast: Arc<Cast>,
    /// The unit of length.
    pub unit: f64,
    /// In order: each seam lies midway between the ends of its part.
    pub patches: Vec<Patch>,
    /// The slot of each free body, and 0 for the others.
    pub slot_of: Vec<u32>,
    /// Every immovable body that others can meet.
    pub blocks: Seats,
}

struct Builder<'a> {
    model: &'a Model,
    state: &'a State,
    cast: &'a Cast,
    unit: f64,
    skins: Skins,
    travel: &'a (dyn Fn(usize) -> f64 + Sync),
    blocks: Vec<Site>,
}

/// A free body on its way to a patch.
#[derive(Clone, Copy)]
struct Seed {
    position: DVec3,
    row: u32,
}

/// The free bodies of a part of the tree that has been built.
struct Branch {
    bounds: Bounds,
    slots: usize,
    /// A patch has sites, and a seam has halves.
    sites: Vec<Site>,
    halves: Vec<Branch>,
}

impl Branch {
    /// Visits the sites that reach into some bounds, with their slots counted from `first`.
    fn each_within(&self, bounds: Option<Bounds>, mut first: u32, visit: &mut impl FnMut(Site)) {
        let meets = |other| bounds.is_none_or(|bounds| bounds.meets(other));
        for site in self.sites.iter().filter(|site| meets(site.bounds())) {
            visit(Site { slot: first + site.slot, ..*site });
        }
        for half in &self.halves {
            if meets(half.bounds) {
                half.each_within(bounds, first, visit);
            }
            first += half.slots as u32;
        }
    }
}

impl Layout {
    /// Lays out the bodies as they are, given how far each goes in a step.
    pub fn new(
        model: &Model,
        state: &State,
        cast: Arc<Cast>,
        unit: f64,
        travel: &(dyn Fn(usize) -> f64 + Sync),
    ) -> Self {
        let skins = Skins::new(unit, cast.actors.len(), travel);
        let mut builder = Builder { model, state, cast: &cast, unit, skins, travel, blocks: Vec::new() };
        let mut seeds = Vec::with_capacity(cast.actors.len());
        let [x, y, z] = Column::POSITION.map(|column| state.bodies.column(column));
        for (row, &free) in cast.free.iter().enumerate() {
            let seed = Seed { position: DVec3::new(x[row], y[row], z[row]), row: row as u32 };
            if free {
                seeds.push(seed);
            } else if cast.actors[row].solid {
                builder.blocks.push(builder.site(seed, 0, |actor| skins.immovable(actor, travel(row))));
            }
        }
        let weight = seeds.len() + (BOX_WEIGHT - 1) * cast.boxes.iter().filter(|&&row| cast.free[row]).count();
        let leaves = weight.div_ceil(PATCH).next_power_of_two();
        let mut patches: Vec<_> = std::iter::repeat_with(Patch::default).take(2 * leaves - 1).collect();
        let mut slot_of = vec![0; cast.actors.len()];
        builder
            .build(&mut seeds, &mut patches)
            .each_within(None, 0, &mut |site| slot_of[site.row as usize] = site.slot);
        let blocks = builder.seat(&builder.blocks);
        Self { cast, unit, patches, slot_of, blocks }
    }

    pub fn slots(&self) -> usize {
        self.patches[self.patches.len() / 2].slots
    }
}

impl Builder<'_> {
    fn actor(&self, site: &Site) -> &Actor {
        &self.cast.actors[site.like as usize]
    }

    fn site(&self, Seed { position, row }: Seed, slot: u32, skin: impl Fn(&Actor) -> f64) -> Site {
        let like = self.cast.likes[row as usize];
        let actor = &self.cast.actors[like as usize];
        let (reach, core) = (actor.radius + skin(actor), (actor.size / self.unit) as f32);
        Site { position, reach, row, like, slot, core, marks: actor.marks }
    }

    /// Fills in a part of the tree.
    fn build(&self, seeds: &mut [Seed], patches: &mut [Patch]) -> Branch {
        let (before, rest) = patches.split_at_mut(patches.len() / 2);
        let (own, after) = rest.split_first_mut().expect("a part has an odd number of patches and seams");
        if before.is_empty() {
            return self.patch(seeds, own);
        }
        let (axis, half) = (Bounds::of_points(seeds.iter().map(|seed| seed.position)).longest_axis(), seeds.len() / 2);
        match axis {
            0 => seeds.select_nth_unstable_by_key(half, |seed| rank(seed.position.x, seed.row)),
            1 => seeds.select_nth_unstable_by_key(half, |seed| rank(seed.position.y, seed.row)),
            _ => seeds.select_nth_unstable_by_key(half, |seed| rank(seed.position.z, seed.row)),
        };
        let (low, high) = seeds.split_at_mut(half);
        let (low, high) = both(|| self.build(low, before), || self.build(high, after));
        let mut border = Vec::new();
        for (side, own, first, other) in [(mark::SIDES[0], &low, 0, &high), (mark::SIDES[1], &high, low.slots, &low)] {
            own.each_within(Some(other.bounds), first as u32, &mut |site| {
                border.extend(self.actor(&site).solid.then_some(Site { marks: site.marks | side, ..site }));
            });
        }
        own.slots = low.slots + high.slots;
        self.join(&border, own);
        Branch { bounds: low.bounds.with(high.bounds), slots: own.slots, sites: Vec::new(), halves: vec![low, high] }
    }

    fn patch(&self, seeds: &mut [Seed], patch: &mut Patch) -> Branch {
        let mut order: Vec<_> = seeds.iter().zip(0..).map(|(seed, place)| u64::from(seed.row) << 32 | place).collect();
        order.sort_unstable();
        let seeds = order.iter().map(|&key| seeds[key as u32 as usize]);
        let travels: Vec<_> = seeds.clone().map(|seed| (self.travel)(seed.row as usize)).collect();
        let fastest = travels.iter().copied().fold(0.0, f64::max);
        let sites: Vec<_> = (seeds.zip(travels).zip(1..))
            .map(|((seed, travel), slot)| self.site(seed, slot, |actor| self.skins.free(actor, travel, fastest)))
            .collect();
        let bounds = Bounds::of(&sites);
        let near = self.blocks.iter().filter(|block| bounds.meets(block.bounds())).zip(sites.len() as u32 + 1..);
        let mut all: Vec<_> = sites.iter().copied().chain(near.map(|(block, slot)| Site { slot, ..*block })).collect();
        patch.seats = self.seat(&all);
        patch.slots = patch.seats.slots();
        all.retain(|site| self.actor(site).solid);
        self.join(&all, patch);
        for (surface, index) in self.model.surfaces.iter().zip(0..) {
            for site in &sites {
                let dimensions = self.model.world.dimensions;
                let (shape, skin) = (Shape::Ball { radius: self.actor(site).radius }, self.skin(site));
                let ball = Placed { shape, position: site.position, rotation: glam::DQuat::IDENTITY };
                if geometry::clearance(dimensions, &ball, &surface.shape, 2.0 * skin) <= skin {
                    patch.pairs.push(self.against(site, index));
                }
            }
        }
        Branch { bounds, slots: patch.slots, sites, halves: Vec::new() }
    }

    fn skin(&self, site: &Site) -> f64 {
        site.reach - self.actor(site).radius
    }

    fn seat(&self, sites: &[Site]) -> Seats {
        Seats::new(sites, &self.cast.actors, self.unit, self.model.world.dimensions, &self.state.bodies)
    }

    /// Gives a patch or a seam the pairs among some sites.
    fn join(&self, sites: &[Site], patch: &mut Patch) {
        let ends = |[a, b]: [u32; 2]| [&sites[a as usize], &sites[b as usize]];
        let is_round = |site: &Site| !self.actor(site).is_box && self.actor(site).mobility != Mobility::Driven;
        let mut balls = near_pairs(sites, self.unit);
        if !sites.iter().all(|site| self.actor(site).plain && is_round(site)) {
            balls.retain(|&pair| {
                let [a, b] = ends(pair);
                let (meeting, round) = (self.meeting(a, b), is_round(a) && is_round(b));
                if meeting != Collisions::None && !round {
                    patch.pairs.push(self.between(a, b, meeting));
                }
                meeting != Collisions::None && round
            });
        }
        let mut packer = Packer::default();
        let batches = packer.pack(patch.slots, balls.iter().map(|&pair| self.tier(ends(pair))));
        let mut lanes = vec![[[NOBODY; 2]; WIDTH]; batches];
        for (&pair, &place) in balls.iter().zip(&packer.places) {
            lanes.as_flattened_mut()[place as usize] = pair;
        }
        patch.balls = Balls::new(&lanes, sites, &self.cast.actors, self.unit, self.model.world.dimensions);
    }

    #[inline(always)]
    fn meeting(&self, a: &Site, b: &Site) -> Collisions {
        if self.actor(a).plain && self.actor(b).plain {
            Collisions::Bounce
        } else {
            collide::meeting(self.model, &self.state.bodies, a.row as usize, b.row as usize)
        }
    }

    /// Far pairs are swept first, then close ones, and last those with an immovable side.
    #[inline(always)]
    fn tier(&self, [a, b]: [&Site; 2]) -> (usize, [u32; 2]) {
        let slot = |site: &Site| if site.marks & mark::IMMOVABLE == 0 { site.slot } else { 0 };
        let close = f64::from(a.core + b.core) * self.unit * (1.0 + CLOSE);
        let tier = match (a.marks | b.marks) & mark::IMMOVABLE {
            0 => usize::from(a.position.distance_squared(b.position) < close * close),
            _ => 2,
        };
        (tier, [slot(a), slot(b)])
    }

    fn between(&self, a: &Site, b: &Site, meeting: Collisions) -> Pair {
        let (a, b) = if self.actor(a).is_box && !self.actor(b).is_box { (b, a) } else { (a, b) };
        let (first, second) = (self.actor(a), self.actor(b));
        let (restitution, friction) = first.material.against(second.material);
        let size = [first.size, second.size].into_iter().filter(|&size| size > 0.0).fold(f64::INFINITY, f64::min);
        Pair {
            row: a.row,
            other: Other::Row(b.row),
            slots: [a.slot, b.slot],
            shares: shares([first.inverse_mass, second.inverse_mass]),
            offset: ((a.position - b.position) / self.unit).as_vec3(),
            reach: ((first.radius + second.radius) / self.unit) as f32,
            boxes: [first.is_box, second.is_box],
            free: [first, second].map(|actor| actor.mobility == Mobility::Free),
            size: (size / self.unit) as f32,
            skin: ((self.skin(a) + self.skin(b)) / self.unit) as f32,
            friction: friction as f32,
            bouncy: restitution > 0.0,
            merging: meeting == Collisions::Merge,
        }
    }

    fn against(&self, site: &Site, surface: u32) -> Pair {
        let material = self.actor(site).material;
        let (restitution, friction) = material.against(self.state.surface_materials[surface as usize]);
        Pair {
            row: site.row,
            other: Other::Surface(surface),
            slots: [site.slot, 0],
            shares: [1.0, 0.0],
            offset: Vec3::ZERO,
            reach: f32::INFINITY,
            boxes: [self.actor(site).is_box, false],
            free: [true, false],
            size: if site.core > 0.0 { site.core } else { 1.0 },
            skin: (self.skin(site) / self.unit) as f32,
            friction: friction as f32,
            bouncy: restitution > 0.0,
            merging: false,
        }
    }
}

/// Orders bodies by a coordinate, and then by row, with no branch.
#[inline(always)]
fn rank(coordinate: f64, row: u32) -> i128 {
    let bits = coordinate.to_bits() as i64;
    i128::from(bits ^ ((bits >> 63) as u64 >> 1) as i64) << 64 | i128::from(row)
}
