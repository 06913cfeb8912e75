//! Who is near whom, and in what order the solver visits them.
//!
//! The free bodies are halved again and again, by place, into patches that fit a processor's cache. A pair belongs to
//! the smallest part of that tree that holds both: a patch, or the seam between two halves. So two halves can always be
//! solved at once, and since the tree depends on the bodies alone, the number of threads changes no bit.
//!
//! Each body has a skin, and the layout serves until some body leaves its skin.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::Other;
use super::balls::BallRows;
use super::cast::{Actor, Cast, mark, shares};
use super::colours::{Packer, unpack};
use super::lanes::WIDTH;
use super::manifold::Pair;
use super::pairs::{Bounds, Site, near_pairs};
use super::seats::Seats;
use super::tree::both;
use crate::contact::{self, Placed, Shape};
use crate::model::{Collisions, Model};
use crate::state::{Column, Mobility, State};

/// The most bodies in a patch. A box counts as several.
const PATCH: usize = 768;
const BOX_WEIGHT: usize = 4;

/// The skin of a body at rest, as a share of its size.
const THIN_SKIN: f64 = 0.2;

/// Skins are made to last about this many steps, at the cost of at most this share of a body's size more.
const SKIN_STEPS: f64 = 20.0;
const THICK_SKIN: f64 = 0.9;

/// However fast a body is, its skin lasts this many steps.
const LEAST_SKIN_STEPS: f64 = 2.5;

/// A body may soon be struck, so it counts as moving at least at this share of the top speed in its patch.
const CONTAGION: f64 = 0.3;

/// Pairs within this share of their size are batched apart from the rest, whose batches can mostly be skipped.
const CLOSE: f64 = 0.02;

/// A patch or a seam. Slots count from the start of the part of the tree below it.
#[derive(Debug, Default)]
pub struct Patch {
    /// How many slots that part has.
    pub slots: usize,
    /// From slot 1 on: a patch's free bodies, then its own copies of the immovable ones nearby. Slot 0 is the world.
    pub seats: Vec<Seats>,
    /// Pairs of balls.
    pub balls: Vec<BallRows>,
    /// Their rows, the lower first; [`NOBODY`] in empty lanes.
    pub ball_rows: Vec<[[u32; 2]; WIDTH]>,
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
    pub blocks: Vec<Seats>,
}

struct Builder<'a> {
    model: &'a Model,
    state: &'a State,
    cast: &'a Cast,
    unit: f64,
    blocks: Vec<Site>,
}

impl Layout {
    /// Lays out the bodies as they are, given how far each goes in a step.
    pub fn new(model: &Model, state: &State, cast: Arc<Cast>, unit: f64, travel: &dyn Fn(usize) -> f64) -> Self {
        let mut builder = Builder { model, state, cast: &cast, unit, blocks: Vec::new() };
        let (mut sites, mut weight) = (Vec::with_capacity(cast.actors.len()), 0);
        let [x, y, z] = Column::POSITION.map(|column| state.bodies.column(column));
        for (row, actor) in cast.actors.iter().enumerate() {
            let (position, core) = (DVec3::new(x[row], y[row], z[row]), (actor.size / unit) as f32);
            let site = Site { position, reach: travel(row), row: row as u32, slot: 0, core, marks: actor.marks };
            if actor.mobility == Mobility::Free {
                weight += if actor.is_box { BOX_WEIGHT } else { 1 };
                sites.push(site);
            } else if actor.solid {
                let skin = (THIN_SKIN * unit.min(actor.size)).max(unit * 1e-3) + 2.0 * LEAST_SKIN_STEPS * site.reach;
                builder.blocks.push(Site { reach: actor.radius + skin, ..site });
            }
        }
        let leaves = weight.div_ceil(PATCH).next_power_of_two();
        let mut patches: Vec<_> = std::iter::repeat_with(Patch::default).take(2 * leaves - 1).collect();
        builder.build(&mut sites, &mut patches);
        let mut slot_of = vec![0; cast.actors.len()];
        for site in &sites {
            slot_of[site.row as usize] = site.slot;
        }
        let blocks = builder.seat(&builder.blocks);
        Self { cast, unit, patches, slot_of, blocks }
    }

    pub fn slots(&self) -> usize {
        self.patches[self.patches.len() / 2].slots
    }
}

impl Builder<'_> {
    fn actor(&self, site: &Site) -> &Actor {
        &self.cast.actors[site.row as usize]
    }

    /// Each site arrives with its travel in place of its reach.
    fn build(&self, sites: &mut [Site], patches: &mut [Patch]) {
        let (before, rest) = patches.split_at_mut(patches.len() / 2);
        let Some((own, after)) = rest.split_first_mut() else { return };
        if before.is_empty() {
            *own = self.patch(sites);
            return;
        }
        let (axis, half) = (Bounds::of(sites, |_| 0.0).longest_axis(), sites.len() / 2);
        sites
            .select_nth_unstable_by(half, |a, b| a.position[axis].total_cmp(&b.position[axis]).then(a.row.cmp(&b.row)));
        let (low, high) = sites.split_at_mut(half);
        both(|| self.build(low, before), || self.build(high, after));
        let [low_slots, high_slots] = [before, after].map(|part| part[part.len() / 2].slots);
        for site in high.iter_mut() {
            site.slot += low_slots as u32;
        }
        let mut border = Vec::new();
        for (side, own, other) in [(mark::SIDES[0], &*low, &*high), (mark::SIDES[1], &*high, &*low)] {
            let bounds = Bounds::of(other, |site| site.reach);
            let near = own.iter().filter(|site| bounds.meets(site) && self.actor(site).solid);
            border.extend(near.map(|site| Site { marks: site.marks | side, ..*site }));
        }
        own.slots = low_slots + high_slots;
        self.join(&border, own);
    }

    fn patch(&self, sites: &mut [Site]) -> Patch {
        sites.sort_unstable_by_key(|site| site.row);
        let fastest = sites.iter().fold(0.0, |fastest, site| site.reach.max(fastest));
        for (site, slot) in sites.iter_mut().zip(1..) {
            let (actor, travel) = (self.actor(site), site.reach);
            let size = if actor.size > 0.0 { actor.size.min(4.0 * self.unit) } else { self.unit };
            let wanted = (SKIN_STEPS * travel.max(CONTAGION * fastest)).min(THICK_SKIN * size);
            site.reach = actor.radius + THIN_SKIN * size + wanted.max(LEAST_SKIN_STEPS * travel);
            site.slot = slot;
        }
        let bounds = Bounds::of(sites, |site| site.reach);
        let near = self.blocks.iter().filter(|block| bounds.meets(block)).zip(sites.len() as u32 + 1..);
        let mut all: Vec<_> = sites.iter().copied().chain(near.map(|(block, slot)| Site { slot, ..*block })).collect();
        let seats = self.seat(&all);
        let mut patch = Patch { slots: seats.len() * WIDTH, seats, ..Patch::default() };
        all.retain(|site| self.actor(site).solid);
        self.join(&all, &mut patch);
        for (surface, index) in self.model.surfaces.iter().zip(0..) {
            for site in &*sites {
                let dimensions = self.model.world.dimensions;
                let (shape, skin) = (Shape::Ball { radius: self.actor(site).radius }, self.skin(site));
                let ball = Placed { shape, position: site.position, rotation: glam::DQuat::IDENTITY };
                if contact::clearance(dimensions, &ball, &surface.shape, 2.0 * skin) <= skin {
                    patch.pairs.push(self.against(site, index));
                }
            }
        }
        patch
    }

    fn skin(&self, site: &Site) -> f64 {
        site.reach - self.actor(site).radius
    }

    fn seat(&self, sites: &[Site]) -> Vec<Seats> {
        Seats::of(sites, &self.cast.actors, self.unit, self.model.world.dimensions, &self.state.bodies)
    }

    /// Gives a patch or a seam the pairs among some sites.
    fn join(&self, sites: &[Site], patch: &mut Patch) {
        let actors: Vec<_> = sites.iter().map(|site| *self.actor(site)).collect();
        let ends = |pair: [u32; 2]| {
            let [a, b] = [pair[0] as usize, pair[1] as usize];
            [(&sites[a], &actors[a]), (&sites[b], &actors[b])]
        };
        let mut balls = near_pairs(sites, self.unit);
        balls.retain(|&pair| {
            let [(a, first), (b, second)] = ends(pair);
            let meeting = self.meeting(ends(pair));
            let round = |actor: &Actor| !actor.is_box && actor.mobility != Mobility::Driven;
            if meeting != Collisions::None && !(round(first) && round(second)) {
                patch.pairs.push(self.between(a, b, meeting));
                return false;
            }
            meeting != Collisions::None
        });
        let mut packer = Packer::default();
        let batches =
            packer.pack(patch.slots, balls.iter().map(|&[a, b]| self.tier(&sites[a as usize], &sites[b as usize])));
        patch.balls = vec![BallRows::EMPTY; batches];
        patch.ball_rows = vec![[[NOBODY; 2]; WIDTH]; batches];
        for (&pair, &place) in balls.iter().zip(&packer.places) {
            let (ends, (batch, lane)) = (ends(pair), unpack(place));
            patch.ball_rows[batch][lane] = [ends[0].0.row, ends[1].0.row];
            patch.balls[batch].fill(lane, ends, 1.0 / self.unit, self.meeting(ends) == Collisions::Merge);
        }
    }

    #[inline(always)]
    fn meeting(&self, [(a, first), (b, second)]: [(&Site, &Actor); 2]) -> Collisions {
        if first.plain && second.plain {
            Collisions::Bounce
        } else {
            contact::meeting(self.model, &self.state.bodies, a.row as usize, b.row as usize)
        }
    }

    /// Far pairs are swept first, then close ones, and last those with an immovable side.
    #[inline(always)]
    fn tier(&self, a: &Site, b: &Site) -> (usize, [u32; 2]) {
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
