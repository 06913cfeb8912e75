//! Shades where a force's `where` holds: marching squares, with each crossing found by bisection.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, dvec2};
use impel::internal::{Column, Formula, Input};
use impel_formula::{BLOCK, Source};
use vello_cpu::kurbo::BezPath;

use crate::draw::Sight;
use crate::list::{DrawList, Pen, add_polygon};

/// The side of a square, in units of lettering.
const CELL: f64 = 4.0;
const BISECTIONS: usize = 6;
/// The grid reaches this many squares past the picture. Its outermost nodes count as outside, so every outline closes,
/// and does so out of sight.
const BORDER: usize = 2;

pub(super) fn draw(sight: &Sight, list: &mut DrawList) {
    for force in &sight.model.forces {
        if let (Some(region), Some(color)) = (&force.region, sight.color(&force.color)) {
            // What else it reads of a body, such as its radius, is that of the force's first.
            let row = sight.bodies.select(&force.on).first().map(|rows| rows.start);
            let outline = outline(sight, &|pixels| holds(sight, region, row, pixels));
            list.fill(outline.clone(), color.with_opacity(0.3));
            list.stroke(outline, Pen::new(color.with_opacity(0.8), 1.5 * sight.camera.unit));
        }
    }
}

/// Whether the condition holds at each pixel.
fn holds(sight: &Sight, condition: &Formula, row: Option<usize>, pixels: &[DVec2]) -> Vec<bool> {
    let (moment, camera) = (sight.bodies.moment(), sight.camera);
    let mut evaluator = condition.evaluator();
    evaluator.set_uniforms(|input| moment.read(input, 0));
    let mut answers = Vec::with_capacity(pixels.len());
    for block in pixels.chunks(BLOCK) {
        let mut places = [[0.0; BLOCK]; 2];
        for (k, &pixel) in block.iter().enumerate() {
            DVec3 { x: places[0][k], y: places[1][k], .. } = camera.target + camera.across(pixel - 0.5 * camera.size);
        }
        evaluator.eval(block.len(), |input| match input {
            Input::Own(Column(axis @ 0..2)) => Source::Column(&places[usize::from(axis)][..block.len()]),
            _ => Source::Uniform(row.map_or(0.0, |row| moment.read(input, row))),
        });
        answers.extend(evaluator.output(0)[..block.len()].iter().map(|&answer| answer == 1.0));
    }
    answers
}

fn outline(sight: &Sight, holds: &dyn Fn(&[DVec2]) -> Vec<bool>) -> BezPath {
    let cell = (CELL * sight.camera.unit).max(3.0);
    let [columns, rows] = (sight.camera.size / cell).to_array().map(|cells| cells as usize + 2 + 2 * BORDER);
    let at = |column: usize, row: usize| (dvec2(column as f64, row as f64) - BORDER as f64) * cell;
    let mut inside = vec![false; columns * rows];
    for (row, inside) in inside.chunks_mut(columns).enumerate().take(rows - 1).skip(1) {
        inside[1..columns - 1]
            .copy_from_slice(&holds(&(1..columns - 1).map(|column| at(column, row)).collect::<Vec<_>>()));
    }

    // A crossing is a node inside and its neighbour outside. Going clockwise round a square, the outline runs from where
    // the square's edge leaves the region to where it comes back.
    let mut next: BTreeMap<[usize; 2], [usize; 2]> = BTreeMap::new();
    for first in (0..rows - 1).flat_map(|row| row * columns..(row + 1) * columns - 1) {
        let nodes = [first, first + 1, first + 1 + columns, first + columns];
        let node = |k: usize| nodes[k % 4];
        for k in (0..4).filter(|&k| inside[node(k)] && !inside[node(k + 1)]) {
            let back = (k + 2..).find(|&back| inside[node(back)]).unwrap_or(k);
            next.insert([node(k), node(k + 1)], [node(back), node(back - 1)]);
        }
    }
    let mut crossings: Vec<[DVec2; 2]> = Vec::with_capacity(next.len());
    let mut loops = Vec::new();
    while let Some((mut crossing, _)) = next.first_key_value().map(|(&from, &to)| (from, to)) {
        let start = crossings.len();
        while let Some(following) = next.remove(&crossing) {
            crossings.push(crossing.map(|node| at(node % columns, node / columns)));
            crossing = following;
        }
        loops.push(start..crossings.len());
    }

    let middles = |crossings: &[[DVec2; 2]]| crossings.iter().map(|[a, b]| a.midpoint(*b)).collect::<Vec<_>>();
    for _ in 0..BISECTIONS {
        let middles = middles(&crossings);
        for ((ends, holds), middle) in crossings.iter_mut().zip(holds(&middles)).zip(middles) {
            ends[usize::from(!holds)] = middle;
        }
    }
    let mut path = BezPath::new();
    loops.into_iter().for_each(|span| add_polygon(&mut path, middles(&crossings[span])));
    path
}
