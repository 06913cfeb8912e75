//! A look ahead: where the bodies go, and how large things get.

use std::collections::BTreeMap;

use glam::DVec3;
use impel::internal::{Arrows, BodyId, Column, Control, Inspect, Mobility};
use impel::{Frame, Simulation};

use super::{Foresight, vector};
use crate::draw::{Quantity, arrows_on};

const GLANCES: usize = 240;
/// About this many bodies stand for a crowd.
const TRACKED: usize = 1000;
/// A step costs as much as this many bodies do, before it has any.
const STEP_OVERHEAD: f64 = 20.0;
/// An arrow's scale ignores this share of the glances, so that one close pass or hard blow does not set it.
const OUTLIERS: f64 = 0.04;

/// Where one body was at each glance that it lived through.
#[derive(Clone, Debug, Default)]
pub(super) struct Track {
    /// The glance's number, and the body's centre.
    pub places: Vec<(usize, DVec3)>,
    /// Its greatest extent from its centre, along each axis.
    pub reach: DVec3,
    pub fixed: bool,
}

/// The greatest sizes seen.
#[derive(Clone, Debug, Default)]
pub(crate) struct Peaks {
    /// Of each group.
    pub members: Vec<usize>,
    pub readouts: Vec<f64>,
    /// By `Quantity`; zero if none was seen.
    pub arrows: [f64; 3],
}

#[derive(Default)]
pub(super) struct Survey {
    pub tracks: BTreeMap<BodyId, Track>,
    /// The followed point at each glance.
    pub followed: Vec<Option<DVec3>>,
    pub peaks: Peaks,
    /// The longest arrow of each quantity at each glance.
    arrows: [Vec<f64>; 3],
}

impl Survey {
    pub(super) fn take(simulation: &mut Simulation, foresight: Foresight, must_frame: bool) -> Self {
        let mut survey = Self::default();
        let start = simulation.frame();
        survey.glance(&start, foresight.arrows);
        let needed = must_frame || foresight.arrows != Arrows::default();
        let effort = if needed { foresight.effort } else { 0.05 * foresight.effort };
        let (mut t, mut bodies) = (start.time(), start.state().bodies.len());
        let stride = (foresight.until - t) / GLANCES as f64;
        let mut spent = 0.0;
        while t < foresight.until && t + stride > t && spent < effort && !simulation.has_stopped() {
            // Uneven strides cannot fall in step with an oscillation.
            let uneven = 0.75 + 0.5 * (survey.followed.len() as f64 * 0.618_034).fract();
            t = (t + stride * uneven).min(foresight.until);
            loop {
                // A glance costs about as much as a step.
                spent += bodies as f64 + STEP_OVERHEAD;
                match simulation.step_toward(t) {
                    Ok(true) if spent < effort => {}
                    Ok(_) => break,
                    Err(_) => return survey.conclude(),
                }
            }
            let frame = simulation.frame();
            bodies = frame.state().bodies.len();
            survey.glance(&frame, foresight.arrows);
        }
        survey.conclude()
    }

    fn conclude(mut self) -> Self {
        for (peak, seen) in self.peaks.arrows.iter_mut().zip(&mut self.arrows) {
            seen.sort_by(|a, b| b.total_cmp(a));
            *peak = seen.get((OUTLIERS * seen.len() as f64) as usize).copied().unwrap_or(0.0);
        }
        self
    }

    fn glance(&mut self, frame: &Frame, arrows: Arrows) {
        let (model, bodies) = (frame.model(), &frame.state().bodies);
        let ranges = &bodies.roster.ranges;
        for row in ranges.iter().flat_map(|range| range.clone().step_by(bodies.len() / TRACKED + 1)) {
            let (id, place) = (bodies.roster.ids[row], bodies.vector(Column::POSITION, row));
            if place.is_finite() && (self.tracks.len() < 20 * TRACKED || self.tracks.contains_key(&id)) {
                let turned = glam::DMat3::from_quat(bodies.orientation(model.world.dimensions, row));
                let half = bodies.vector(Column::HALF_SIZE, row);
                let reach = if half == DVec3::ZERO {
                    DVec3::splat(bodies.column(Column::RADIUS)[row])
                } else {
                    turned.abs() * half
                };
                let track = self.tracks.entry(id).or_default();
                track.places.push((self.followed.len(), place));
                track.reach = track.reach.max(reach);
                track.fixed = bodies.roster.mobility[row] == Mobility::Fixed;
            }
        }
        self.followed.push(model.view.follow.as_ref().and_then(|follow| vector(frame, follow)));

        self.peaks.members.resize(ranges.len(), 0);
        self.peaks.members.iter_mut().zip(ranges).for_each(|(peak, range)| *peak = range.len().max(*peak));
        self.peaks.readouts.resize(model.view.readouts.len(), 0.0);
        for (peak, (_, formula)) in self.peaks.readouts.iter_mut().zip(&model.view.readouts) {
            *peak = peak.max(vector(frame, formula).map_or(0.0, |value| value.abs().max_element()));
        }
        let all = arrows_on(frame, arrows);
        for quantity in Quantity::ALL {
            let lengths = all.iter().filter(|arrow| arrow.quantity == quantity).map(|arrow| arrow.vector.length());
            self.arrows[quantity as usize].extend(lengths.reduce(f64::max));
        }
    }
}
