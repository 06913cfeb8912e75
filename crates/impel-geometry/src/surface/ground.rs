//! The triangles of terrain.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, I64Vec2, Vec2Swizzles, Vec3Swizzles};

use crate::Terrain;

/// A corner of the tiles, counted along x and z.
pub(crate) type Node = I64Vec2;

impl Terrain {
    /// The two triangles of tile (0, 0), by their corners' numbers along x and z. Seen from above, they run
    /// anticlockwise.
    pub const TRIANGLES: [[[usize; 2]; 3]; 2] = [[[0, 0], [1, 1], [1, 0]], [[0, 0], [0, 1], [1, 1]]];

    /// A corner of the tiles, by its numbers along x and z.
    pub fn vertex(&self, i: usize, j: usize) -> DVec3 {
        let ground = Ground::new(self);
        let vertex = ground.vertex(Node::new(i as i64, j as i64));
        if ground.is_strip() { vertex.with_z(0.0) } else { vertex }
    }

    /// The height of the triangles that bodies collide with. Beyond the rim it is that of the nearest place on it.
    pub fn height(&self, x: f64, z: f64) -> f64 {
        Ground::new(self).under(DVec3::new(x, 0.0, z)).1.y
    }

    /// The rates at which [`Self::height`] changes with x and with z.
    pub fn slope(&self, x: f64, z: f64) -> [f64; 2] {
        let (facet, top) = Ground::new(self).under(DVec3::new(x, 0.0, z));
        [if top.x == x { facet.slope.x } else { 0.0 }, if top.z == z { facet.slope.y } else { 0.0 }]
    }
}

/// Terrain, ready for many queries. 2D terrain is seen as a strip one tile wide, which the plane z = 0 runs along.
pub(crate) struct Ground<'a> {
    heights: &'a [f64],
    /// From one row of heights to the next.
    stride: i64,
    pub tiles: Node,
    /// The corners of the footprint, and the sides of a tile. Their y means nothing.
    pub min: DVec3,
    pub max: DVec3,
    pub tile: DVec3,
    /// Tiles to a unit of length, along x and z.
    density: DVec2,
}

/// One triangle of a tile, and its plane.
#[derive(Clone, Copy)]
pub(crate) struct Facet {
    tile: Node,
    /// Whether it is the one toward +z of the tile's diagonal.
    second: bool,
    /// The tile's first corner, which both of its triangles share.
    pub origin: DVec3,
    /// Along x and z.
    pub slope: DVec2,
}

impl Facet {
    #[inline]
    pub fn nodes(&self) -> [Node; 3] {
        let [a, b, c] = Terrain::TRIANGLES[usize::from(self.second)];
        let node = |[i, j]: [usize; 2]| self.tile + Node::new(i as i64, j as i64);
        [node(a), node(b), node(c)]
    }

    /// The height of the plane over or under a place.
    #[inline]
    pub fn level(&self, place: DVec3) -> f64 {
        self.origin.y + self.slope.x * (place.x - self.origin.x) + self.slope.y * (place.z - self.origin.z)
    }

    /// Square to the plane, with a y of one.
    #[inline]
    pub fn upward(&self) -> DVec3 {
        DVec3::new(0.0 - self.slope.x, 1.0, 0.0 - self.slope.y)
    }

    /// The upward unit normal, and how far a place is along it from the plane.
    #[inline]
    pub fn plane(&self, place: DVec3) -> (DVec3, f64) {
        let normal = self.upward() * self.upward().length_squared().sqrt().recip();
        (normal, (place.y - self.level(place)) * normal.y)
    }
}

impl<'a> Ground<'a> {
    #[inline]
    pub fn new(terrain: &'a Terrain) -> Self {
        let [columns, rows] = terrain.tiles.map(|count| count as i64);
        let width = (terrain.max[0] - terrain.min[0]) / columns as f64;
        let (stride, near, far) =
            if rows == 0 { (0, -0.5 * width, 0.5 * width) } else { (columns + 1, terrain.min[1], terrain.max[1]) };
        let depth = (far - near) / rows.max(1) as f64;
        Self {
            heights: &terrain.heights,
            stride,
            tiles: Node::new(columns, rows.max(1)),
            min: DVec3::new(terrain.min[0], 0.0, near),
            max: DVec3::new(terrain.max[0], 0.0, far),
            tile: DVec3::new(width, 0.0, depth),
            density: DVec2::new(width, depth).recip(),
        }
    }

    pub fn is_strip(&self) -> bool {
        self.stride == 0
    }

    /// The longer side of a tile.
    pub fn size(&self) -> f64 {
        self.tile.x.max(self.tile.z)
    }

    #[inline]
    pub fn has(&self, node: Node) -> bool {
        node.cmpge(Node::ZERO).all() && node.cmple(self.tiles).all()
    }

    #[inline]
    pub fn level(&self, node: Node) -> f64 {
        self.heights[(node.x + node.y * self.stride) as usize]
    }

    #[inline]
    pub fn vertex(&self, node: Node) -> DVec3 {
        DVec3::new(self.min.x + node.x as f64 * self.tile.x, self.level(node), self.min.z + node.y as f64 * self.tile.z)
    }

    /// The way from a node to one that is `step` further. Beyond the rim the surface leads straight down.
    #[inline]
    pub fn spoke(&self, node: Node, step: Node) -> DVec3 {
        if self.has(node + step) {
            let rise = self.level(node + step) - self.level(node);
            DVec3::new(step.x as f64 * self.tile.x, rise, step.y as f64 * self.tile.z)
        } else {
            DVec3::new(0.0, -self.size(), 0.0)
        }
    }

    /// How far the mean of one pair of nodes stands above that of another: infinite if the second leaves the terrain,
    /// and zero if the difference is round-off. The pairs share their midpoint, so this tells ridges from valleys.
    #[inline]
    pub fn bulge(&self, inner: [Node; 2], outer: [Node; 2]) -> f64 {
        if !(self.has(outer[0]) && self.has(outer[1])) {
            return f64::INFINITY;
        }
        let [a, b, c, d] = [self.level(inner[0]), self.level(inner[1]), self.level(outer[0]), self.level(outer[1])];
        let bulge = 0.5 * ((a + b) - (c + d));
        if bulge.abs() > crate::ROUND_OFF * (a.abs() + c.abs() + self.size()) { bulge } else { 0.0 }
    }

    /// The tile that holds a place, or the nearest.
    #[inline]
    fn tile_of(&self, place: DVec3) -> Node {
        ((place - self.min).xz() * self.density).as_i64vec2().max(Node::ZERO).min(self.tiles - 1)
    }

    /// The tiles under an upright box, or the nearest ones.
    #[inline]
    pub fn patch(&self, centre: DVec3, half: DVec3) -> Patch {
        Patch { first: self.tile_of(centre - half), last: self.tile_of(centre + half) }
    }

    /// The greatest height in a patch.
    #[inline]
    pub fn summit(&self, patch: Patch) -> f64 {
        let mut summit = f64::NEG_INFINITY;
        for row in patch.first.y..=patch.last.y + 1 {
            let start = (row * self.stride + patch.first.x) as usize;
            for &height in &self.heights[start..start + (patch.last.x - patch.first.x) as usize + 2] {
                summit = if height > summit { height } else { summit };
            }
        }
        summit
    }

    #[inline]
    pub fn facet(&self, tile: Node, second: bool) -> Facet {
        let origin = self.vertex(tile);
        let (side, far) = (self.level(tile + if second { Node::Y } else { Node::X }), self.level(tile + 1));
        let rises = DVec2::new(side - origin.y, far - side);
        Facet { tile, second, origin, slope: if second { rises.yx() } else { rises } * self.density }
    }

    /// The triangle with these corners.
    #[inline]
    pub fn facet_of(&self, [a, b, c]: [Node; 3]) -> Facet {
        let tile = a.min(b).min(c);
        let sum = a + b + c - 3 * tile;
        self.facet(tile, sum.y > sum.x)
    }

    /// The triangle over or under a place, and the point of it that is; beyond the rim, the nearest such.
    #[inline]
    pub fn under(&self, place: DVec3) -> (Facet, DVec3) {
        let place = place.max(self.min).min(self.max);
        let tile = self.tile_of(place);
        let within = (place - self.min).xz() * self.density - tile.as_dvec2();
        let facet = self.facet(tile, within.y > within.x);
        (facet, place.with_y(facet.level(place)))
    }

    /// Seen from above, a place is at least this far outside a triangle. It is negative inside.
    #[inline]
    pub fn outside(&self, facet: &Facet, place: DVec3) -> f64 {
        let within = (place - facet.origin).xz() * self.density;
        let within = if facet.second { within.yx() } else { within };
        let tiles = DVec3::new(within.x - 1.0, -within.y, (within.y - within.x) * FRAC_1_SQRT_2).max_element();
        tiles * self.tile.x.min(self.tile.z)
    }

    /// Tells nodes apart.
    pub fn number(&self, node: Node) -> u64 {
        (node.x + node.y * (self.tiles.x + 1)) as u64
    }
}

/// A rectangle of tiles, both ends included.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub first: Node,
    pub last: Node,
}

impl Patch {
    pub fn tiles(self) -> impl Iterator<Item = Node> {
        rectangle(self.first.x..=self.last.x, self.first.y..=self.last.y)
    }

    pub fn nodes(self) -> impl Iterator<Item = Node> {
        rectangle(self.first.x..=self.last.x + 1, self.first.y..=self.last.y + 1)
    }
}

fn rectangle(columns: RangeInclusive<i64>, rows: RangeInclusive<i64>) -> impl Iterator<Item = Node> {
    let mut next = Node::new(*columns.start(), *rows.start());
    std::iter::from_fn(move || {
        let node = next;
        next = if node.x < *columns.end() { node + Node::X } else { Node::new(*columns.start(), node.y + 1) };
        (node.y <= *rows.end()).then_some(node)
    })
}
