//! Who is near whom, and in what order the solver visits them.
//!
//! The free bodies are halved again and again, by place, into patches that fit a processor's cache. A pair belongs to
//! the smallest part of that tree that holds both: a patch, or the seam between two halves. So two halves can always be
//! solved at once, and since the tree depends on the bodies alone, the number of threads changes no bit.
//!
//! Each body has a skin, and the layout serves until some body leaves its skin.

use std::sync::Arc;

use glam::DVec3;

use super::Other;
use super::balls::BallRows;
use super::cast::{Actor, Cast, mark, shares};
use super::colours::{Packer, unpack};
use super::lanes::WIDTH;
use super::manifold::Pair;
use super::pairs::{Bounds, Site, near_pairs};
use super::tree::both;
use crate::constraint::rigid;
use crate::contact::{self, Placed, Shape};
use crate::model::{Collisions, Model};
use crate::state::{Bodies, Column, Mobility, State};

/// The most bodies in a patch. A box counts as several.
const PATCH: usize = 768;
const BOX_WEIGHT: usize = 4;

/// The skin of a body at rest, as a share of its size.
const THIN_SKIN: f64 = 0.15;

/// Skins are made to last about this many steps, at the cost of at most this share of a body's size more.
const SKIN_STEPS: f64 = 8.0;
const THICK_SKIN: f64 = 0.6;

/// However fast a body is, its skin lasts this many steps.
const LEAST_SKIN_STEPS: f64 = 2.5;

/// A body may soon be struck, so it counts as moving at least at this share of the top speed in its patch.
const CONTAGION: f64 = 0.5;

/// Pairs within this share of their size are batched apart from the rest, whose batches can mostly be skipped.
const CLOSE: f64 = 0.02;

/// A body's place in a patch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seat {
    /// Where it was when the layout was made.
    pub origin: DVec3,
    pub row: u32,
    /// This and the next are in the layout's unit.
    pub skin: f32,
    /// See [`Actor::rim`].
    pub rim: f32,
    /// I / (m rim²), or NaN if that depends on the axis.
    pub inertia: f32,
}

/// A patch or a seam. Slots count from the start of the part of the tree below it.
#[derive(Debug, Default)]
pub struct Patch {
    /// How many slots that part has.
    pub slots: usize,
    /// From slot 1 on: a patch's free bodies, then its own copies of the immovable ones nearby. Slot 0 is the world.
    pub seats: Vec<Seat>,
    pub free: usize,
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
    pub blocks: Vec<Seat>,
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
                let skin = (THIN_SKIN * unit.min(actor.size)).max(unit * 1e-3) + SKIN_STEPS * site.reach;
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
        let blocks = builder.blocks.iter().map(|site| builder.seat(site)).collect();
        Self { cast, unit, patches, slot_of, blocks }
    }

    /// Whether any body is outside its skin.
    pub fn is_left(&self, bodies: &Bodies) -> bool {
        let mut seats = self.patches.iter().flat_map(|patch| &patch.seats[..patch.free]).chain(&self.blocks);
        let [x, y, z] = Column::POSITION.map(|column| bodies.column(column));
        seats.any(|seat| {
            let (row, skin) = (seat.row as usize, f64::from(seat.skin) * self.unit);
            DVec3::new(x[row], y[row], z[row]).distance_squared(seat.origin) > skin * skin
        })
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
        let seats = all.iter().map(|site| self.seat(site)).collect();
        let mut patch = Patch { slots: all.len() + 1, seats, free: sites.len(), ..Patch::default() };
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

    fn seat(&self, site: &Site) -> Seat {
        let actor = self.actor(site);
        let inertia = if actor.is_box {
            let moments = rigid::moments(self.model.world.dimensions, &self.state.bodies, site.row as usize);
            if rigid::is_round(moments) { (moments.x / (actor.radius * actor.radius)) as f32 } else { f32::NAN }
        } else if actor.turn > 0.0 {
            1.0 / actor.turn
        } else {
            0.0
        };
        let (skin, rim) = ((self.skin(site) / self.unit) as f32, (actor.rim() / self.unit) as f32);
        Seat { origin: site.position, row: site.row, skin, rim, inertia }
    }

    /// Gives a patch or a seam the pairs among some sites.
    fn join(&self, sites: &[Site], patch: &mut Patch) {
        let bodies = &self.state.bodies;
        let mut balls = near_pairs(sites, self.unit);
        balls.retain_mut(|pair| {
            if sites[pair[0] as usize].row > sites[pair[1] as usize].row {
                pair.reverse();
            }
            let [a, b] = pair.map(|place| &sites[place as usize]);
            let meeting = contact::meeting(self.model, bodies, a.row as usize, b.row as usize);
            let round = |site| !self.actor(site).is_box && self.actor(site).mobility != Mobility::Driven;
            if meeting != Collisions::None && !(round(a) && round(b)) {
                patch.pairs.push(self.between(a, b, meeting));
                return false;
            }
            meeting != Collisions::None
        });
        let mut packer = Packer::default();
        let batches = packer.pack(patch.slots, balls.iter().map(|pair| self.tier(pair.map(|k| &sites[k as usize]))));
        patch.balls = vec![BallRows::EMPTY; batches];
        patch.ball_rows = vec![[[NOBODY; 2]; WIDTH]; batches];
        let merges = self.model.groups.iter().any(|group| group.collisions == Collisions::Merge);
        for (pair, &place) in balls.iter().zip(&packer.places) {
            let ([a, b], (batch, lane)) = (pair.map(|k| &sites[k as usize]), unpack(place));
            let rows = [a.row as usize, b.row as usize];
            let material = bodies.material(rows[0]).against(bodies.material(rows[1]));
            let merging = merges && contact::meeting(self.model, bodies, rows[0], rows[1]) == Collisions::Merge;
            patch.ball_rows[batch][lane] = [a.row, b.row];
            patch.balls[batch].fill(lane, [(a, self.actor(a)), (b, self.actor(b))], self.unit, material, merging);
        }
    }

    /// Far pairs are swept first, then close ones, and last those with an immovable side.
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
        let (first, second, bodies) = (self.actor(a), self.actor(b), &self.state.bodies);
        let (restitution, friction) = bodies.material(a.row as usize).against(bodies.material(b.row as usize));
        let size = [first.size, second.size].into_iter().filter(|&size| size > 0.0).fold(f64::INFINITY, f64::min);
        Pair {
            row: a.row,
            other: Other::Row(b.row),
            slots: [a.slot, b.slot],
            shares: shares([first.inverse_mass, second.inverse_mass]),
            size,
            skin: self.skin(a) + self.skin(b),
            friction: friction as f32,
            bouncy: restitution > 0.0,
            merging: meeting == Collisions::Merge,
        }
    }

    fn against(&self, site: &Site, surface: u32) -> Pair {
        let material = self.state.bodies.material(site.row as usize);
        let (restitution, friction) = material.against(self.state.surface_materials[surface as usize]);
        Pair {
            row: site.row,
            other: Other::Surface(surface),
            slots: [site.slot, 0],
            shares: [1.0, 0.0],
            size: Some(self.actor(site).size).filter(|&size| size > 0.0).unwrap_or(self.unit),
            skin: self.skin(site),
            friction: friction as f32,
            bouncy: restitution > 0.0,
            merging: false,
        }
    }
}
