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
    /// Of each readout, and whether it was always whole, as a count is.
    pub readouts: Vec<(f64, bool)>,
    /// By `Quantity`; zero if none was seen.
    pub arrows: [f64; 3],
}

#[derive(Default)]
pub(super) struct Survey {
    pub tracks: BTreeMap<BodyId, Track>,
    /// The followed point at each glance.
    pub followed: Vec<Option<DVec3>>,
    pub peaks: Peaks,
    /// When a rule stopped the run, if one did.
    pub stop: Option<f64>,
    /// The longest arrow of each quantity at each glance.
    arrows: [Vec<f64>; 3],
}

impl Survey {
    /// A run that stops long before `until` is looked at again, more closely.
    pub(super) fn take(
        simulation: &Simulation,
        foresight: Foresight,
        must_frame: bool,
        go_on: &dyn Fn() -> bool,
    ) -> Self {
        let survey = Self::pass(&mut simulation.clone(), foresight, must_frame, go_on);
        match survey.stop.filter(|&stop| stop < 0.5 * foresight.until) {
            Some(until) => Self {
                stop: Some(until),
                ..Self::pass(&mut simulation.clone(), Foresight { until, ..foresight }, must_frame, &|| true)
            },
            None => survey,
        }
    }

    fn pass(simulation: &mut Simulation, foresight: Foresight, must_frame: bool, go_on: &dyn Fn() -> bool) -> Self {
        let mut survey = Self::default();
        let start = simulation.frame();
        survey.glance(&start, foresight.arrows);
        let model = start.model();
        let effort = if must_frame || foresight.arrows != Arrows::default() {
            foresight.effort
        } else if model.view.readouts.is_empty() && model.rules.is_empty() {
            0.0
        } else {
            // All that is at stake is a readout's decimals, or the number of bodies that rules add.
            0.02 * foresight.effort
        };
        let (mut goal, mut bodies) = (start.time(), start.view().len());
        let stride = (foresight.until - goal) / GLANCES as f64;
        let (mut spent, mut next_glance, mut under_way) = (0.0, 0.0, false);
        while spent < effort && !simulation.has_stopped() && (under_way || goal < foresight.until) && go_on() {
            if !under_way {
                // Uneven strides cannot fall in step with an oscillation.
                let uneven = 0.75 + 0.5 * (survey.followed.len() as f64 * 0.618_034).fract();
                goal = (goal + stride * uneven).max(goal.next_up()).min(foresight.until);
            }
            let Ok(further) = simulation.step_toward(goal) else { break };
            (under_way, spent) = (further, spent + bodies as f64 + STEP_OVERHEAD);
            // The effort may run out within one stride, so that too is spread among glances.
            if !under_way || spent >= next_glance {
                let frame = simulation.frame();
                (bodies, next_glance) = (frame.view().len(), spent + effort / GLANCES as f64);
                survey.glance(&frame, foresight.arrows);
            }
        }
        survey.stop = simulation.has_stopped().then(|| simulation.time());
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
        let (model, bodies) = (frame.model(), frame.view());
        let ranges = bodies.ranges();
        for index in ranges.iter().flat_map(|range| range.clone().step_by(bodies.len() / TRACKED + 1)) {
            let (id, place) = (bodies.ids()[index], bodies.vector(Column::POSITION, index));
            if place.is_finite() && (self.tracks.len() < 20 * TRACKED || self.tracks.contains_key(&id)) {
                let reach = bodies.extents(index);
                let track = self.tracks.entry(id).or_default();
                track.places.push((self.followed.len(), place));
                track.reach = track.reach.max(reach);
                track.fixed = bodies.mobilities()[index] == Mobility::Fixed;
            }
        }
        self.followed.push(model.view.follow.as_ref().and_then(|follow| vector(frame, follow)));

        self.peaks.members.resize(ranges.len(), 0);
        self.peaks.members.iter_mut().zip(ranges).for_each(|(peak, range)| *peak = range.len().max(*peak));
        self.peaks.readouts.resize(model.view.readouts.len(), (0.0, true));
        for (peak, (_, formula)) in self.peaks.readouts.iter_mut().zip(&model.view.readouts) {
            let value = vector(frame, formula).unwrap_or_default();
            *peak = (peak.0.max(value.abs().max_element()), peak.1 && value == value.round());
        }
        let all = arrows_on(frame, arrows);
        for quantity in Quantity::ALL {
            let lengths = all.iter().filter(|arrow| arrow.quantity == quantity).map(|arrow| arrow.vector.length());
            self.arrows[quantity as usize].extend(lengths.reduce(f64::max));
        }
    }
}
