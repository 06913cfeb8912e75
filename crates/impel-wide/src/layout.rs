//! The candidate pairs, and the order in which the solver visits them.
//!
//! The bodies are halved again and again, by place, into a tree whose leaves fit a processor's cache. A pair belongs to
//! the lowest node that holds both of its bodies. So two halves can always be solved at once, and since the tree depends
//! on the bodies alone, the number of threads changes no bit.
//!
//! Each body has a fat box, and the layout serves until some body would leave its box.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Simd;
use glam::{DVec3, Vec3A};

use crate::bodies::Kind;
use crate::broad::{Proxy, overlapping};
use crate::lanes::{Quad, quad};
use crate::scene::{Bounds, Material, Motion, Other, Outline, Properties, Roster, Scene, vector};
use crate::tree::both;

/// The most bodies in a leaf.
const LEAF: usize = 768;

/// How far a fat box reaches past a body at rest, as a share of its size. No body counts as larger than a few units.
const MARGIN: f64 = 0.2;
const LARGEST: f64 = 4.0;

/// A fat box reaches ahead by the travel of this many steps, if that is within so many times the body's size, and by
/// that of one step and a bit whatever it is.
const STEPS_AHEAD: f64 = 8.0;
const SIZES_AHEAD: f64 = 2.0;
const LEAST_AHEAD: f64 = 1.25;

/// In units: further than any body goes.
const BOUNDLESS: f64 = 1e15;

/// Two proxies that share one of these marks are never paired.
mod mark {
    pub const POINT: u8 = 1;
    pub const SCENERY: u8 = 2;
    pub const HALVES: [u8; 2] = [4, 8];
}

/// A body in its slot.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// Where it was when the layout was made.
    pub origin: DVec3,
    /// The corners of its fat box, from there, in units.
    pub reach: [Vec3A; 2],
    pub index: u32,
    pub kind: u32,
}

/// Two things that may touch. The first is a free body.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// From the second origin to the first, in units. For a half-space: its normal, and the first origin's height.
    pub offset: Quad,
    /// The second is 0 for a surface.
    pub slots: [u32; 2],
    pub constants: u32,
    pub body: u32,
    pub other: Other,
}

/// What a pair is made of. Impulses count for each unit of its reduced mass, so any ratio of masses stays in range.
#[derive(Clone, Copy, Debug, Default)]
pub struct Constants {
    /// The share of a change in their relative velocity that each body takes, the friction, and the restitution, which
    /// is −1 for a sensor.
    pub response: Quad,
    /// For two balls, the same shares for the speeds of their rims. Then the smaller size, and the sum of the radii.
    pub geometry: Quad,
    /// The reduced mass; zero with a tracer.
    pub mass: f64,
    pub is_scenery: bool,
    pub is_driven: bool,
}

impl Constants {
    #[inline(always)]
    fn new(first: &Kind, second: Option<&Kind>, material: Material) -> Self {
        let (a, b) = (first.inverse_mass, second.map_or(0.0, |second| second.inverse_mass));
        let mass = (a + b).recip();
        let [a, b] = if mass == 0.0 {
            [a, b].map(|inverse| f32::from(inverse.is_infinite()))
        } else {
            [(a * mass) as f32, (b * mass) as f32]
        };
        let restitution = if material.is_sensor { -1.0 } else { material.restitution as f32 };
        let (turn, size, reach) =
            second.map_or((0.0, f32::INFINITY, f32::INFINITY), |second| (second.turns.x, second.size, second.radius));
        Self {
            response: [a, b, material.friction as f32, restitution],
            geometry: [a * first.turns.x, b * turn, size.min(first.size), reach + first.radius],
            mass,
            is_scenery: second.is_none_or(|second| !second.is_free),
            is_driven: second.is_some_and(|second| second.moves && !second.is_free),
        }
    }

    #[inline(always)]
    pub fn restitution(&self) -> f32 {
        self.response[3]
    }

    #[inline(always)]
    pub fn size(&self) -> f32 {
        self.geometry[2]
    }

    #[inline(always)]
    pub fn reach(&self) -> f32 {
        self.geometry[3]
    }
}

/// Which entry of the narrow phase a pair goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Balls,
    BallAndRectangle,
    Rectangles,
    HalfSpace,
    General,
}

/// A leaf, or the pairs between two halves. Slots count from the first of the subtree.
#[derive(Debug, Default)]
pub struct Node {
    /// The subtree's slots among all.
    pub slots: Range<usize>,
    /// From slot 1 on: a leaf's bodies, then its own copies of the scenery that they may touch. Slot 0 is the world.
    pub members: Vec<Member>,
    /// In the order of their entries.
    pub pairs: Vec<Pair>,
    starts: [usize; 6],
    /// The first is that of no pair.
    pub constants: Vec<Constants>,
}

impl Node {
    pub fn pairs_of(&self, entry: Entry) -> Range<usize> {
        self.starts[entry as usize]..self.starts[entry as usize + 1]
    }
}

/// The whole tree.
#[derive(Debug)]
pub struct Layout {
    pub roster: Arc<Roster>,
    /// The unit of length.
    pub unit: f64,
    /// For each of the roster's properties.
    pub kinds: Arc<[Kind]>,
    /// In order: each node lies midway between the ends of its subtree.
    pub nodes: Vec<Node>,
    /// By index: the slot of a body that the kernel moves, and else 0.
    pub slot_of: Vec<u32>,
    pub driven: Vec<Member>,
    root: Branch,
}

/// What a layout is made from.
pub struct Builder<'a, S: Simd> {
    pub simd: S,
    pub scene: &'a dyn Scene,
    pub roster: &'a Arc<Roster>,
    pub kinds: Arc<[Kind]>,
    pub motion: &'a Motion<'a>,
    pub unit: f64,
    /// The length of a step.
    pub step: f64,
    /// How far bounces may take a body in a step, whichever way.
    pub scatter: &'a (dyn Fn(u32) -> f64 + Sync),
    pub is_parallel: bool,
}

/// The fat boxes of a subtree.
#[derive(Debug)]
struct Branch {
    bounds: Bounds,
    slots: usize,
    /// A leaf has proxies, and any other node has halves.
    proxies: Vec<Proxy>,
    halves: Vec<Branch>,
}

impl Branch {
    /// Visits the proxies that reach into some bounds, with their slots counted from `first`.
    fn each_within(&self, bounds: &Bounds, mut first: u32, visit: &mut impl FnMut(Proxy)) {
        if !bounds.overlaps(&self.bounds) {
            return;
        }
        for proxy in self.proxies.iter().filter(|proxy| bounds.overlaps(&proxy.bounds)) {
            visit(Proxy { slot: first + proxy.slot, ..*proxy });
        }
        for half in &self.halves {
            half.each_within(bounds, first, visit);
            first += half.slots as u32;
        }
    }
}

impl Layout {
    pub fn slots(&self) -> usize {
        self.root.slots
    }

    /// Where a body that the kernel moves was when the layout was made.
    pub fn origin(&self, index: u32) -> DVec3 {
        let slot = self.slot_of[index as usize] as usize;
        let leaf = self.nodes.iter().step_by(2).find(|leaf| leaf.slots.contains(&slot));
        leaf.map_or(DVec3::ZERO, |leaf| leaf.members[slot - leaf.slots.start - 1].origin)
    }

    /// Visits the indices of the bodies whose fat boxes reach into some bounds.
    pub fn each_within(&self, bounds: &Bounds, mut visit: impl FnMut(u32)) {
        self.root.each_within(bounds, 0, &mut |proxy| visit(proxy.index));
    }

    pub fn bytes(&self) -> usize {
        let of_node = |node: &Node| {
            node.members.len() * (size_of::<Member>() + size_of::<Proxy>())
                + size_of_val(&*node.pairs)
                + size_of_val(&*node.constants)
        };
        self.nodes.iter().map(of_node).sum::<usize>() + 12 * self.slot_of.len()
    }
}

impl<S: Simd> Builder<'_, S> {
    pub fn build<const D: usize>(&self) -> Layout {
        let seed = |&index: &u32| (vector::<D>(self.motion.position, index), index);
        let mut seeds: Vec<_> = self.roster.members.iter().map(seed).collect();
        let driven: Vec<_> = self.roster.driven.iter().map(|&index| self.proxy::<D>(index, 0)).collect();
        let leaves = seeds.len().div_ceil(LEAF).next_power_of_two();
        let mut nodes: Vec<_> = std::iter::repeat_with(Node::default).take(2 * leaves - 1).collect();
        let root = self.branch::<D>(&mut seeds, &driven, &mut nodes);
        number_slots(&mut nodes, 0);
        let mut slot_of = vec![0; self.roster.ids.len()];
        for node in &nodes {
            let members = node.members.iter().zip(node.slots.start as u32 + 1..);
            for (member, slot) in members.filter(|(member, _)| self.kinds[member.kind as usize].is_free) {
                slot_of[member.index as usize] = slot;
            }
        }
        let driven = driven.iter().map(|proxy| self.member(proxy)).collect();
        Layout {
            roster: Arc::clone(self.roster),
            unit: self.unit,
            kinds: Arc::clone(&self.kinds),
            nodes,
            slot_of,
            driven,
            root,
        }
    }

    #[inline(always)]
    fn proxy<const D: usize>(&self, index: u32, slot: u32) -> Proxy {
        let (body, centre) = (self.roster.of(index), vector::<D>(self.motion.position, index));
        let size = body.size.min(LARGEST * self.unit);
        let (mut travel, mut margin, mut angle) = (DVec3::ZERO, f64::from(f32::EPSILON) * 4.0 * body.radius, 0.0);
        if body.is_free() || body.is_driven {
            let fall = vector::<D>(self.motion.acceleration, index) * (0.5 * self.step * self.step);
            travel = vector::<D>(self.motion.velocity, index) * self.step;
            let steps = (SIZES_AHEAD * size / travel.abs().max_element()).clamp(LEAST_AHEAD, STEPS_AHEAD);
            travel *= steps;
            margin += MARGIN * size + LEAST_AHEAD * fall.abs().max_element() + (self.scatter)(index);
            angle = self.motion.spin_of::<D>(index).abs().element_sum() * self.step * steps;
        }
        if !body.is_solid && self.scene.surfaces() == 0 {
            // It can touch nothing, so it need never end the layout.
            margin = BOUNDLESS * self.unit;
        }
        let kind = &self.kinds[self.roster.kinds[index as usize] as usize];
        let mut half =
            kind.extent::<D>(&kind.axes::<D>(self.motion, index), angle as f32).as_dvec3() * self.unit + margin;
        if D == 2 {
            half.z = 0.0;
        }
        let bounds =
            Bounds { min: centre - half + travel.min(DVec3::ZERO), max: centre + half + travel.max(DVec3::ZERO) };
        let marks = (u8::from(body.radius == 0.0) * mark::POINT) | (u8::from(!body.is_free()) * mark::SCENERY);
        Proxy { centre, bounds, core: body.size.min(body.radius), index, slot, marks }
    }

    #[inline(always)]
    fn member(&self, &Proxy { centre, bounds, index, .. }: &Proxy) -> Member {
        let from_centre = |corner: DVec3| ((corner - centre) * self.unit.recip()).as_vec3a();
        let reach = [from_centre(bounds.min), from_centre(bounds.max)];
        Member { origin: centre, reach, index, kind: self.roster.kinds[index as usize] }
    }

    /// Fills in a subtree.
    fn branch<const D: usize>(&self, seeds: &mut [(DVec3, u32)], driven: &[Proxy], nodes: &mut [Node]) -> Branch {
        let (before, rest) = nodes.split_at_mut(nodes.len() / 2);
        let (own, after) = rest.split_first_mut().expect("a subtree has an odd number of nodes");
        if before.is_empty() {
            return self.leaf::<D>(seeds, driven, own);
        }
        let all = seeds.iter().fold(Bounds::EMPTY, |all, seed| all.union(Bounds { min: seed.0, max: seed.0 }));
        let half = seeds.len() / 2;
        match (all.max - all.min).max_position() {
            0 => seeds.select_nth_unstable_by_key(half, |seed| rank(seed.0.x, seed.1)),
            1 => seeds.select_nth_unstable_by_key(half, |seed| rank(seed.0.y, seed.1)),
            _ => seeds.select_nth_unstable_by_key(half, |seed| rank(seed.0.z, seed.1)),
        };
        let (low, high) = seeds.split_at_mut(half);
        let (low, high) =
            both(self.is_parallel, || self.branch::<D>(low, driven, before), || self.branch::<D>(high, driven, after));

        let mut border = Vec::new();
        for (half, own, first, other) in [(mark::HALVES[0], &low, 0, &high), (mark::HALVES[1], &high, low.slots, &low)]
        {
            own.each_within(&other.bounds, first as u32, &mut |proxy| {
                border.extend(
                    self.roster.of(proxy.index).is_solid.then_some(Proxy { marks: proxy.marks | half, ..proxy }),
                );
            });
        }
        own.slots = 0..low.slots + high.slots;
        let pairs = overlapping(self.simd, &border, self.unit);
        self.list_pairs(own, &border, &pairs, &[]);
        Branch {
            bounds: low.bounds.union(high.bounds),
            slots: own.slots.end,
            proxies: Vec::new(),
            halves: vec![low, high],
        }
    }

    fn leaf<const D: usize>(&self, seeds: &[(DVec3, u32)], driven: &[Proxy], node: &mut Node) -> Branch {
        let mut indices: Vec<_> = seeds.iter().map(|seed| seed.1).collect();
        indices.sort_unstable();
        let proxies: Vec<_> = indices.into_iter().zip(1..).map(|(index, slot)| self.proxy::<D>(index, slot)).collect();
        let bounds = proxies.iter().fold(Bounds::EMPTY, |all, proxy| all.union(proxy.bounds));
        node.members = proxies.iter().map(|proxy| self.member(proxy)).collect();

        let mut solids = Vec::with_capacity(proxies.len());
        solids.extend(proxies.iter().filter(|proxy| self.roster.of(proxy.index).is_solid));
        if !solids.is_empty() {
            solids.extend(driven.iter().filter(|proxy| proxy.bounds.overlaps(&bounds)));
            self.scene.fixed_within(&bounds, &mut |index| solids.push(self.proxy::<D>(index, 0)));
        }
        let pairs = overlapping(self.simd, &solids, self.unit);
        if solids.last().is_some_and(|proxy| proxy.slot == 0) {
            for &place in pairs.as_flattened() {
                if solids[place as usize].slot == 0 {
                    node.members.push(self.member(&solids[place as usize]));
                    solids[place as usize].slot = node.members.len() as u32;
                }
            }
        }
        node.slots = 0..node.members.len() + 1;

        // No closed form has a general outline on a half-space.
        let radius_of = |body: &Properties| if body.outline >= Outline::General { f64::INFINITY } else { body.radius };
        let radius = proxies.iter().fold(0.0, |most, proxy| radius_of(self.roster.of(proxy.index)).max(most));
        let mut on_surfaces = Vec::new();
        for surface in (0..self.scene.surfaces()).filter(|&surface| self.scene.surface_within(surface, &bounds)) {
            let is_flat = self.scene.half_spaces(surface, radius, &mut |normal, point| {
                let is_near = |bounds: &Bounds| {
                    (DVec3::select(normal.cmpge(DVec3::ZERO), bounds.min, bounds.max) - point).dot(normal) <= 0.0
                };
                for proxy in proxies.iter().take_while(|_| is_near(&bounds)).filter(|proxy| is_near(&proxy.bounds)) {
                    let height = (proxy.centre - point).dot(normal) / self.unit;
                    on_surfaces.push((proxy, surface, Some(quad(normal.as_vec3a(), height as f32))));
                }
            });
            if !is_flat {
                let near = proxies.iter().filter(|proxy| self.scene.surface_within(surface, &proxy.bounds));
                on_surfaces.extend(near.map(|proxy| (proxy, surface, None)));
            }
        }
        self.list_pairs(node, &solids, &pairs, &on_surfaces);
        Branch { bounds, slots: node.slots.end, proxies, halves: Vec::new() }
    }

    /// Filters some pairs, and gives the node the rest.
    fn list_pairs(
        &self,
        node: &mut Node,
        proxies: &[Proxy],
        pairs: &[[u32; 2]],
        on_surfaces: &[(&Proxy, u32, Option<Quad>)],
    ) {
        let Roster { kinds, properties, .. } = &**self.roster;
        let mut entries: [Vec<Pair>; 5] = Default::default();
        node.constants.push(Constants::default());

        // For the last few pairs of classes, by a hash of the two: their material, and the last constants made of it.
        let mut known = [(None, None, [u32::MAX; 2], None); 16];
        let mut add = |first: &Proxy, second: Option<&Proxy>, other: Other, half_space: Option<Quad>| {
            let a = &properties[kinds[first.index as usize] as usize];
            let (b, other_kind, other_class) = match other {
                Other::Body(index) => (Some(self.roster.of(index)), kinds[index as usize], self.roster.of(index).class),
                Other::Surface(surface) => (None, !surface, Some(!surface)),
            };
            let (classes, both_kinds) = (a.class.zip(other_class), [kinds[first.index as usize], other_kind]);
            let hash = classes.map_or(0, |(a, b)| a.wrapping_mul(5).wrapping_add(b));
            let (known_classes, material, known_kinds, constants) = &mut known[hash as usize % known.len()];
            let mut is_same = *known_kinds == both_kinds;
            if classes.is_none() || *known_classes != classes {
                let found = self.scene.material(first.index, other);
                is_same &= *material == found;
                (*known_classes, *material) = (classes, found);
            }
            if !is_same {
                *known_kinds = both_kinds;
                *constants = material.map(|material| {
                    let second = b.map(|_| &self.kinds[other_kind as usize]);
                    let (own, start) = (&self.kinds[both_kinds[0] as usize], node.constants.len() as u32);
                    let mut add = |material| node.constants.push(Constants::new(own, second, material));
                    if a.has_parts || b.is_some_and(|b| b.has_parts) {
                        self.scene.part_materials((first.index, other), material, &mut add);
                    } else {
                        add(material);
                    }
                    (start, b.map_or(Entry::General, |b| entry(self.motion.dimensions, a, b)))
                });
            }
            if let Some((constants, entry)) = *constants {
                let offset = second.map_or(DVec3::ZERO, |second| first.centre - second.centre) * self.unit.recip();
                let slots = [first.slot, second.map_or(0, |second| second.slot)];
                let list = &mut entries[half_space.map_or(entry, |_| Entry::HalfSpace) as usize];
                if list.capacity() == 0 {
                    list.reserve(on_surfaces.len() + second.map_or(0, |_| pairs.len()));
                }
                let offset = half_space.unwrap_or(quad(offset.as_vec3a(), 0.0));
                list.push(Pair { offset, slots, constants, body: first.index, other });
            }
        };
        for &[a, b] in pairs {
            let (a, b) = (&proxies[a as usize], &proxies[b as usize]);
            let rank = |proxy: &Proxy| {
                let outline = self.roster.of(proxy.index).outline as u64;
                u64::from(proxy.marks & mark::SCENERY) << 40 | outline << 32 | u64::from(proxy.index)
            };
            let (first, second) = std::hint::select_unpredictable(rank(a) < rank(b), (a, b), (b, a));
            add(first, Some(second), Other::Body(second.index), None);
        }
        on_surfaces
            .iter()
            .for_each(|&(proxy, surface, half_space)| add(proxy, None, Other::Surface(surface), half_space));

        for (entry, pairs) in entries.into_iter().enumerate() {
            if node.pairs.is_empty() {
                node.pairs = pairs;
            } else {
                node.pairs.extend_from_slice(&pairs);
            }
            node.starts[entry + 1] = node.pairs.len();
        }
    }
}

/// Scenery has seams and does work, which only the general entry knows of. A fixed ball does neither.
fn entry(dimensions: usize, first: &Properties, second: &Properties) -> Entry {
    match (first.outline, second.outline) {
        (Outline::Round, Outline::Round) if !second.is_driven => Entry::Balls,
        (Outline::Round, Outline::Cuboid) if dimensions == 2 && second.is_free() => Entry::BallAndRectangle,
        (Outline::Cuboid, Outline::Cuboid) if dimensions == 2 && second.is_free() => Entry::Rectangles,
        _ => Entry::General,
    }
}

fn number_slots(nodes: &mut [Node], first: usize) {
    let (before, rest) = nodes.split_at_mut(nodes.len() / 2);
    let Some((own, after)) = rest.split_first_mut() else { return };
    own.slots = first..first + own.slots.len();
    number_slots(before, first);
    number_slots(after, before.get(before.len() / 2).map_or(first, |low| low.slots.end));
}

/// Orders bodies by a coordinate, and then by index, with no branch.
#[inline(always)]
fn rank(coordinate: f64, index: u32) -> i128 {
    let bits = coordinate.to_bits() as i64;
    i128::from(bits ^ ((bits >> 63) as u64 >> 1) as i64) << 64 | i128::from(index)
}
