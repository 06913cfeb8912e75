//! From samples to colours.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::cover::gradient;
use super::{FULL_LIGHT, GROUND, LIGHT_BITS, LINES, Samples};
use crate::color::Rgba;
use crate::raster::{Image, at_least, blur, pack, saturate};
use crate::solids::{Gauge, Ground, Lamp, Piece, Solids};

/// How much lighter and darker than its colour a ground's tiles are.
const CHEQUER: f32 = 0.035;
/// The share of the light that a full shadow takes.
const SHADOW: f32 = 0.34;

/// How much sky is hidden, over a patch of the ground.
pub(crate) struct ShadowMap {
    cells: Vec<f32>,
    width: usize,
    /// The last place that has cells on all sides.
    limit: Vec2,
    place: [Gauge; 2],
}

impl ShadowMap {
    pub(crate) fn new(map: &Image, place: [Gauge; 2]) -> Self {
        let mut cells: Vec<f32> = map.pixels.iter().map(|pixel| f32::from(pixel[0]) * (SHADOW / 255.0)).collect();
        blur(&mut cells, map.width, 1);
        Self { cells, width: map.width, limit: Vec2::new(map.width as f32, map.height as f32) - 1.0, place }
    }

    #[inline]
    fn locate(&self, pixel: Vec2, nearness: f32) -> Vec2 {
        let distance = 1.0 / nearness;
        Vec2::new(self.place[0].at(pixel, distance), self.place[1].at(pixel, distance)) - 0.5
    }

    /// The share of the light that gets through.
    #[inline]
    fn light_at(&self, at: Vec2) -> f32 {
        if !(at.x >= 0.0 && at.x < self.limit.x && at.y >= 0.0 && at.y < self.limit.y) {
            return 1.0;
        }
        let cell = at.as_ivec2();
        let (share, first) = (at - cell.as_vec2(), cell.y as usize * self.width + cell.x as usize);
        let along = |first: usize| self.cells[first] + (self.cells[first + 1] - self.cells[first]) * share.x;
        1.0 - (along(first) + (along(first + self.width) - along(first)) * share.y)
    }
}

pub(super) struct Shader<'a> {
    solids: &'a Solids,
    shadow: Option<&'a ShadowMap>,
    /// For each pixel of a row: `EMPTY`, `MIXED`, or the top byte of the tag of the one ground that covers it.
    kinds: Vec<u8>,
    places: Vec<Vec2>,
    lights: Vec<f32>,
}

const EMPTY: u8 = 0;
const MIXED: u8 = 1;

impl<'a> Shader<'a> {
    pub(super) fn new(solids: &'a Solids, shadow: Option<&'a ShadowMap>) -> Self {
        Self { solids, shadow, kinds: Vec::new(), places: Vec::new(), lights: Vec::new() }
    }

    pub(super) fn row(&mut self, samples: &Samples, row: usize, pixels: &mut [[u8; 4]]) {
        let [a, b, c, d] = samples.tags;
        self.kinds.clear();
        self.kinds.extend(a.iter().zip(b).zip(c.iter().zip(d)).map(|((a, b), (c, d))| {
            let (any, all) = (a | b | c | d, a & b & c & d);
            let one_ground = all >= GROUND && (any ^ all) >> LIGHT_BITS == 0;
            if one_ground { (all >> LIGHT_BITS) as u8 } else { u8::from(any != 0) }
        }));
        let (y, mut start) = (row as f32 + 0.5, 0);
        while let Some(&kind) = self.kinds.get(start) {
            let end = start + self.kinds[start..].iter().take_while(|&&other| other == kind).count();
            match kind {
                EMPTY => {}
                MIXED => (start..end).for_each(|x| pixels[x] = self.mixed(samples, x, y, pixels[x])),
                _ => self.ground_run(samples, start..end, y, &mut pixels[start..end]),
            }
            start = end;
        }
    }

    fn ground(&self, tag: u32) -> (&'a Ground, Option<&'a ShadowMap>) {
        let ground = &self.solids.grounds[((tag - GROUND) >> LIGHT_BITS) as usize];
        (ground, self.shadow.filter(|_| ground.shadowed))
    }

    /// Pixels that are all ground. Only the look-up of shadows is left out of the vectorised loops.
    fn ground_run(&mut self, samples: &Samples, run: Range<usize>, y: f32, pixels: &mut [[u8; 4]]) {
        let (ground, shadow) = self.ground(samples.tags[0][run.start]);
        let [a, b, c, d] = samples.nearness.map(|line| &line[run.clone()][..pixels.len()]);
        let pixel = |k: usize| Vec2::new((run.start + k) as i32 as f32 + 0.5, y);
        self.lights.clear();
        let tags = samples.tags[0][run.clone()].iter().zip(&samples.tags[3][run.clone()]);
        self.lights.extend(tags.map(|(&above, &below)| 0.5 * (light_of(above) + light_of(below))));
        if let Some(shadow) = shadow {
            self.places.clear();
            self.places.extend(b.iter().zip(c).enumerate().map(|(k, (b, c))| shadow.locate(pixel(k), 0.5 * (b + c))));
            self.lights.iter_mut().zip(&self.places).for_each(|(light, &place)| *light *= shadow.light_at(place));
        }
        let (ground, color, lights) = (*ground, ground.color.to_unit(), &self.lights[..pixels.len()]);
        for k in 0..pixels.len() {
            // The plane through the four samples.
            let (down, across) = (d[k] - a[k], b[k] - c[k]);
            let slope = 0.4 * Vec2::new(down + 3.0 * across, 3.0 * down - across);
            let (tone, presence) = chequer(&ground, pixel(k), 0.5 * (b[k] + c[k]), slope);
            pixels[k] = pack(Rgba(pixels[k]).to_unit().lerp(color * (tone * lights[k]), presence));
        }
    }

    fn mixed(&self, samples: &Samples, x: usize, y: f32, behind: [u8; 4]) -> [u8; 4] {
        let (pixel, behind) = (Vec2::new(x as f32 + 0.5, y), Rgba(behind).to_unit());
        let (mut sum, mut last) = (Vec3::ZERO, (0, behind));
        for line in 0..LINES {
            let (tag, nearness) = (samples.tags[line][x], samples.nearness[line][x]);
            if tag >= GROUND && (tag ^ last.0) >> LIGHT_BITS != 0 {
                let (ground, shadow) = self.ground(tag);
                let (tone, presence) = chequer(ground, pixel, nearness, Vec2::ZERO);
                let light = light_of(tag) * shadow.map_or(1.0, |map| map.light_at(map.locate(pixel, nearness)));
                last = (tag, behind.lerp(ground.color.to_unit() * (tone * light), presence));
            } else if tag < GROUND && tag != last.0 {
                let piece = self.solids.pieces.get((tag as usize).wrapping_sub(1));
                last = (tag, piece.map_or(behind, |piece| color_of(piece, pixel, &self.solids.lamp)));
            }
            sum += last.1;
        }
        pack(sum / LINES as f32)
    }
}

#[inline]
fn light_of(tag: u32) -> f32 {
    (tag & ((1 << LIGHT_BITS) - 1)) as i32 as f32 / FULL_LIGHT
}

/// A ground's brightness at a pixel, and how much of it has not faded. Each coordinate's square wave is averaged over
/// the pixel exactly, as the difference of its integral, so that far tiles blur and do not flicker.
#[inline]
fn chequer(ground: &Ground, pixel: Vec2, nearness: f32, slope: Vec2) -> (f32, f32) {
    // Adding and taking away 1.5 × 2²³ rounds to an integer.
    let zigzag = |x: f32| (x - ((x + 12_582_912.0) - 12_582_912.0)).abs();
    let distance = 1.0 / nearness;
    let wave = |gauge: &Gauge| {
        let (at, change) = (gauge.at(pixel, distance), gauge.along_ray.xy() - slope * (gauge.rate(pixel) * distance));
        let width = (change.x.abs() + change.y.abs()) * distance + 1e-3;
        (at, zigzag(0.5 * at + 0.25 * width) - zigzag(0.5 * at - 0.25 * width), width)
    };
    let ((u, u_wave, u_width), (v, v_wave, v_width)) = (wave(&ground.tiles[0]), wave(&ground.tiles[1]));
    let within =
        saturate(1.0 - Vec2::new(u, v).distance_squared(ground.middle) * (1.0 / (ground.reach * ground.reach)));
    (1.0 + 4.0 * CHEQUER * u_wave * v_wave / (u_width * v_width), within * within)
}

fn color_of(piece: &Piece, pixel: Vec2, lamp: &Lamp) -> Vec3 {
    match *piece {
        Piece::Ball { centre, radius, color, quarters } => {
            let normal = bulging((pixel - centre.xy()) / radius);
            let side = |plane: Vec3| (2.0 * radius * plane.dot(normal)).clamp(-1.0, 1.0);
            let paler = quarters.map_or(0.0, |[a, b]| 0.25 + 0.25 * side(a) * side(b));
            glossy(color.to_unit().lerp(Vec3::ONE, paler), normal, lamp)
        }
        Piece::Rod { color, lit: false, .. } => color.to_unit(),
        Piece::Rod { ends: [a, b], radii, color, .. } => {
            let (from_end, axis) = (pixel - a.xy(), (b - a).xy());
            let along = saturate(from_end.dot(axis) / axis.length_squared());
            glossy(
                color.to_unit(),
                bulging((from_end - along * axis) / (radii[0] + along * (radii[1] - radii[0]))),
                lamp,
            )
        }
        Piece::Face { colors: [a, b, c], .. } if a == b && b == c => a.to_unit(),
        Piece::Face { corners, colors } => {
            let share = |corner| saturate(gradient(corners, corner).dot(pixel - corners[0].xy()));
            let [a, b, c] = colors.map(Rgba::to_unit);
            a + (b - a) * share([0.0, 1.0, 0.0]) + (c - a) * share([0.0, 0.0, 1.0])
        }
        Piece::Patch { .. } => unreachable!("a patch's samples are tagged with its ground"),
    }
}

/// The normal of a unit ball, at this offset from its centre.
#[inline]
fn bulging(offset: Vec2) -> Vec3 {
    let squared = offset.length_squared();
    if squared < 1.0 { offset.extend((1.0 - squared).sqrt()) } else { (offset / squared.sqrt()).extend(0.0) }
}

#[inline]
fn glossy(color: Vec3, normal: Vec3, lamp: &Lamp) -> Vec3 {
    let glint = (0..5).fold(at_least(normal.dot(lamp.glint), 0.0), |power, _| at_least(power * power, 1e-9));
    // A darker edge sets a ball off from others of its colour.
    let edge = 0.84 + 0.16 * normal.z.sqrt();
    (color * (1.06 * edge * lamp.brightness(normal))).lerp(Vec3::ONE, 0.3 * glint)
}
