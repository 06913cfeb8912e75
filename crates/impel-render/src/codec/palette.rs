//! A GIF's palette, by Heckbert's median cut with boxes split where that removes the most error.

use glam::Vec3;

/// The palette's last place is kept for "unchanged".
pub(super) const UNCHANGED: u8 = 255;
/// Colours are told apart by this many bits of each channel.
const BITS: u32 = 6;
const BINS: usize = 1 << (3 * BITS);

#[inline]
fn bin([r, g, b, _]: [u8; 4]) -> usize {
    let high = |channel: u8| usize::from(channel >> (8 - BITS));
    high(r) << (2 * BITS) | high(g) << BITS | high(b)
}

fn vector([r, g, b, _]: [u8; 4]) -> Vec3 {
    Vec3::new(r.into(), g.into(), b.into())
}

/// Up to 255 colours, and the nearest of them to any other.
pub(super) struct Palette {
    colors: Vec<Vec3>,
    /// By bin: a place in the palette, or `UNCHANGED` until it is looked up; and how far off that colour is.
    nearest: Vec<(u8, u8)>,
}

/// A colour of the image, and how much it matters.
type Swatch = (Vec3, f32);

impl Palette {
    pub fn of(pixels: &[[u8; 4]]) -> Self {
        let mut bins = vec![(Vec3::ZERO, 0.0_f32); BINS];
        for run in pixels.chunk_by(|a, b| a == b) {
            let (sum, count) = &mut bins[bin(run[0])];
            *sum += vector(run[0]) * run.len() as f32;
            *count += run.len() as f32;
        }
        // The root keeps a vast background from taking the colours that a small body needs.
        let mut swatches: Vec<Swatch> =
            bins.iter().filter(|bin| bin.1 > 0.0).map(|&(sum, count)| (sum / count, count.sqrt())).collect();
        let mut boxes = vec![(spread(&swatches), &mut swatches[..])];
        while boxes.len() < usize::from(UNCHANGED) {
            let worst = (0..boxes.len()).max_by(|&a, &b| boxes[a].0.element_sum().total_cmp(&boxes[b].0.element_sum()));
            let Some(worst) = worst.filter(|&worst| boxes[worst].1.len() > 1) else { break };
            let (errors, members) = boxes.swap_remove(worst);
            let axis = errors.max_position();
            let middle = mean(members)[axis];
            members.sort_unstable_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
            let cut = members.partition_point(|member| member.0[axis] <= middle).clamp(1, members.len() - 1);
            let (low, high) = members.split_at_mut(cut);
            boxes.extend([(spread(low), low), (spread(high), high)]);
        }
        let colors = boxes.iter().map(|(_, members)| mean(members).round()).collect();
        Self { colors, nearest: vec![(UNCHANGED, 0); BINS] }
    }

    /// All 256 places, as red, green and blue.
    pub fn table(&self) -> Vec<u8> {
        let mut table: Vec<u8> =
            self.colors.iter().flat_map(|color| color.to_array().map(|level| level as u8)).collect();
        table.resize(3 * 256, 0);
        table
    }

    /// The place of the nearest colour, and its distance in levels.
    #[inline]
    pub fn find(&mut self, pixel: [u8; 4]) -> (u8, u8) {
        let known = &mut self.nearest[bin(pixel)];
        if known.0 == UNCHANGED {
            let distances = self.colors.iter().map(|color| color.distance_squared(vector(pixel)));
            let (place, squared) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 0.0));
            *known = (place as u8, squared.sqrt() as u8);
        }
        *known
    }
}

fn mean(members: &[Swatch]) -> Vec3 {
    let weight: f32 = members.iter().map(|member| member.1).sum();
    members.iter().map(|&(color, weight)| color * weight).sum::<Vec3>() / weight
}

/// The squared error, by channel, of giving all the members their mean.
fn spread(members: &[Swatch]) -> Vec3 {
    let mean = mean(members);
    members.iter().map(|&(color, weight)| (color - mean) * (color - mean) * weight).sum()
}
