//! The same physics in scenes that are treated as large.

mod cloth;
mod crowds;
mod few;
mod joints;
mod sameness;

use impel::internal::glam::DVec3;

use super::{FLOOR, G, Trial};

const WEIGHTLESS: &str = "[world]; quality = 'realtime'";
const FLAT: &str = "[world]; quality = 'realtime'; gravity = [0, -9.81]";
const SOLID: &str = "[world]; quality = 'realtime'; dimensions = 3; gravity = [0, -9.81, 0]";
const GROUND: &str = "[[surface]]; name = 'floor'; type = 'plane'; normal = [0, 1, 0]";

/// Balls a unit across, dropped in loose layers into a bin.
fn pile(count: usize, across: usize) -> String {
    format!(
        "[[body]]; name = 'ball'; count = {count}; radius = 0.5; inertia = 'disc'; friction = 0.3; restitution = 0
         position = ['(mod(i, {across}) + 0.6)*1.1 + sin(i*i)/25', '1 + floor(i/{across})*1.1']
         [[surface]]; name = 'bin'; type = 'walls'; min = [0, 0]; max = ['1.1*{across} + 0.5', 500]"
    )
}

impl Trial {
    fn positions(&mut self, group: &str) -> Vec<DVec3> {
        self.simulation.frame().group(group).map(|body| body.position().into()).collect()
    }

    /// Kinetic and potential energy, beyond that at the start.
    fn gained(&mut self) -> f64 {
        let energy = self.simulation.summary().energy.unwrap();
        energy.kinetic + energy.potential - energy.start
    }

    fn top_speed(&mut self, group: &str) -> f64 {
        self.simulation.frame().group(group).map(|body| DVec3::from(body.velocity()).length()).fold(0.0, f64::max)
    }

    /// The least distance between two of a group's centres.
    fn closest(&mut self, group: &str) -> f64 {
        let centres = self.positions(group);
        let nearest =
            |k: usize| centres[..k].iter().map(|other| other.distance(centres[k])).fold(f64::INFINITY, f64::min);
        (0..centres.len()).map(nearest).fold(f64::INFINITY, f64::min)
    }

    #[track_caller]
    fn all(&mut self, group: &str, holds: impl Fn(DVec3) -> bool) -> &mut Self {
        let (stray, t) = (self.positions(group).into_iter().find(|&at| !holds(at)), self.simulation.time());
        assert!(stray.is_none(), "at {t}, one of {group} is at {stray:?}");
        self
    }
}
