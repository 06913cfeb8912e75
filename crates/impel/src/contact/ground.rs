//! The triangles of terrain.

use std::ops::RangeInclusive;

use glam::{DVec3, I64Vec2};

use crate::model::Terrain;

/// A corner of the tiles, counted along x and z.
pub(super) type Node = I64Vec2;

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
        Ground::new(self).under(DVec3::new(x, 0.0, z)).top.y
    }

    /// The rates at which [`Self::height`] changes with x and with z.
    pub fn slope(&self, x: f64, z: f64) -> [f64; 2] {
        let spot = Ground::new(self).under(DVec3::new(x, 0.0, z));
        [if spot.top.x == x { spot.slope[0] } else { 0.0 }, if spot.top.z == z { spot.slope[1] } else { 0.0 }]
    }
}

/// Terrain, ready for many queries. 2D terrain is seen as a strip one tile wide, which the plane z = 0 runs along.
pub(super) struct Ground<'a> {
    heights: &'a [f64],
    /// From one row of heights to the next.
    stride: i64,
    pub tiles: Node,
    /// The corners of the footprint, and the sides of a tile. Their y means nothing.
    pub min: DVec3,
    pub max: DVec3,
    pub tile: DVec3,
}

/// The place on the terrain that is over or under another.
pub(super) struct Spot {
    pub top: DVec3,
    pub slope: [f64; 2],
    pub facet: [Node; 3],
}

impl<'a> Ground<'a> {
    #[inline]
    pub fn new(terrain: &'a Terrain) -> Self {
        let [columns, rows] = terrain.tiles.map(|count| count as i64);
        let width = (terrain.max[0] - terrain.min[0]) / columns as f64;
        let (stride, near, far) =
            if rows == 0 { (0, -0.5 * width, 0.5 * width) } else { (columns + 1, terrain.min[1], terrain.max[1]) };
        Self {
            heights: &terrain.heights,
            stride,
            tiles: Node::new(columns, rows.max(1)),
            min: DVec3::new(terrain.min[0], 0.0, near),
            max: DVec3::new(terrain.max[0], 0.0, far),
            tile: DVec3::new(width, 0.0, (far - near) / rows.max(1) as f64),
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
        let [a, b, c, d] = [inner[0], inner[1], outer[0], outer[1]].map(|node| self.level(node));
        let bulge = 0.5 * ((a + b) - (c + d));
        if bulge.abs() > super::ROUND_OFF * (a.abs() + c.abs() + self.size()) { bulge } else { 0.0 }
    }

    /// The tile that holds a place, or the nearest.
    #[inline]
    fn tile_of(&self, place: DVec3) -> Node {
        let (x, z) = ((place.x - self.min.x) / self.tile.x, (place.z - self.min.z) / self.tile.z);
        Node::new(x as i64, z as i64).clamp(Node::ZERO, self.tiles - 1)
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
    pub fn under(&self, place: DVec3) -> Spot {
        let place = place.max(self.min).min(self.max);
        let tile = self.tile_of(place);
        let origin = self.vertex(tile);
        let (x, z) = (place.x - origin.x, place.z - origin.z);
        let far = self.level(tile + 1);
        let beyond_diagonal = z * self.tile.x > x * self.tile.z;
        let rises = if beyond_diagonal {
            let side = self.level(tile + Node::Y);
            [far - side, side - origin.y]
        } else {
            let side = self.level(tile + Node::X);
            [side - origin.y, far - side]
        };
        let slope = [rises[0] / self.tile.x, rises[1] / self.tile.z];
        let top = place.with_y(origin.y + slope[0] * x + slope[1] * z);
        Spot { top, slope, facet: facets(tile)[usize::from(beyond_diagonal)] }
    }

    /// The upward unit normal of a triangle.
    #[inline]
    pub fn normal(&self, [a, b, c]: [Node; 3]) -> DVec3 {
        let normal = self.spoke(a, b - a).cross(self.spoke(a, c - a));
        normal / normal.length_squared().sqrt().copysign(normal.y) + 0.0
    }

    /// Tells nodes apart.
    pub fn number(&self, node: Node) -> u64 {
        (node.x + node.y * (self.tiles.x + 1)) as u64
    }
}

/// A rectangle of tiles, both ends included.
#[derive(Clone, Copy)]
pub(super) struct Patch {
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

/// The two triangles of a tile.
#[inline]
pub(super) fn facets(tile: Node) -> [[Node; 3]; 2] {
    Terrain::TRIANGLES.map(|corners| corners.map(|[i, j]| tile + Node::new(i as i64, j as i64)))
}
