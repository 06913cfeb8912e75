//! What must hold at every moment of every experiment.

use impel::internal::glam::DVec3;
use impel::{Energy, Scene, Simulation};

use super::generator::{Anchor, DURATION, Experiment};
use super::shapes::Solid;

const SAMPLES: u32 = 40;

/// Nothing, or what is wrong.
pub type Verdict = Result<(), String>;

macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}
pub(super) use ensure;

/// How closely a kind of island keeps the contracts.
pub struct Tolerances {
    /// Of a body's inradius, or of the sum of two.
    overlap: f64,
    /// Of a link's length.
    stretch: f64,
    /// Of the most energy that is in play.
    energy: f64,
    /// These two are of the sum of the bodies' own magnitudes.
    momentum: f64,
    angular_momentum: f64,
}

/// The overlap is the 3% of its width that a body may have where impacts come faster than anything moves.
pub const EXACT: Tolerances =
    Tolerances { overlap: 0.06, stretch: 2e-3, energy: 2e-3, momentum: 1e-9, angular_momentum: 1e-3 };
/// Impulses are in single precision, and contacts are soft.
pub const WIDE: Tolerances =
    Tolerances { overlap: 0.5, stretch: 0.03, energy: 0.03, momentum: 1e-4, angular_momentum: 0.03 };

/// The overlap that any pair may have besides, as a share of the tolerance, since a point has no size.
const LEAST_SIZE: f64 = 0.03;

/// How the names of the accounts begin that can only take energy.
const PASSIVE: [&str; 5] = ["contacts", "links", "merges", "drag", "stop"];

pub struct Sample {
    pub t: f64,
    pub bodies: Vec<Solid>,
    energy: Energy,
}

impl Sample {
    pub fn body(&self, name: &str) -> Option<&Solid> {
        self.bodies.iter().find(|body| body.name == name)
    }

    pub fn free(&self) -> impl Iterator<Item = &Solid> {
        self.bodies.iter().filter(|body| body.is_free)
    }

    /// Between two anchors, if their bodies are still there.
    fn distance(&self, ends: &[Anchor; 2]) -> Option<f64> {
        let place = |anchor: &Anchor| match &anchor.body {
            Some(name) => self.body(name).map(|body| body.centre + body.axes * anchor.at),
            None => Some(anchor.at),
        };
        Some(place(&ends[0])?.distance(place(&ends[1])?))
    }
}

/// One play of an experiment.
pub struct Run<'a> {
    experiment: &'a Experiment,
    scene: Scene,
    pub samples: Vec<Sample>,
    digest: u64,
}

impl<'a> Run<'a> {
    pub fn new(experiment: &'a Experiment, text: &str) -> Result<Self, String> {
        let scene = Scene::parse(text).map_err(|error| format!("refused: {error}"))?;
        let mut simulation = Simulation::new(&scene).map_err(failed)?;
        let mut samples = Vec::new();
        for share in (0..=SAMPLES).map(|sample| f64::from(sample) / f64::from(SAMPLES)) {
            simulation.advance_to(share * scene.duration()).map_err(failed)?;
            let (bodies, energy) = (Solid::all(&simulation.frame(), experiment), simulation.summary().energy.unwrap());
            samples.push(Sample { t: share * DURATION, bodies, energy });
        }
        Ok(Run { experiment, scene, samples, digest: simulation.frame().digest() })
    }

    pub fn keeps_every_contract(&self, tolerances: &Tolerances) -> Verdict {
        for sample in &self.samples {
            let at = |fault| format!("{fault}, at t = {} T", sample.t);
            self.bodies_stay_out_of_solids(sample, tolerances).map_err(at)?;
            self.bodies_stay_apart(sample, tolerances).map_err(at)?;
            self.links_keep_their_length(sample, tolerances).map_err(at)?;
            self.rules_act_at_their_moment(sample).map_err(at)?;
            self.momentum_is_kept(sample, tolerances).map_err(at)?;
        }
        self.energy_is_accounted_for(tolerances)?;
        self.looking_changes_no_bit()
    }

    fn bodies_stay_out_of_solids(&self, sample: &Sample, tolerances: &Tolerances) -> Verdict {
        for body in sample.free() {
            ensure!(body.centre.is_finite() && body.velocity.is_finite(), "{} is not finite", body.name);
            for solid in &self.experiment.solids {
                let depth = solid.offset + body.reach(-solid.normal) - solid.normal.dot(body.centre);
                let most = tolerances.overlap * (body.inradius() + LEAST_SIZE);
                ensure!(depth <= most, "{} is {depth:.3} L into the side that faces {:.2}", body.name, solid.normal);
            }
        }
        Ok(())
    }

    fn bodies_stay_apart(&self, sample: &Sample, tolerances: &Tolerances) -> Verdict {
        // The particles of one rope or cloth may overlap where it folds.
        let same_fabric = |a: &Solid, b: &Solid| {
            ["rope", "cloth"].iter().any(|fabric| a.name.starts_with(fabric) && b.name.starts_with(fabric))
        };
        let joined = |a: &Solid, b: &Solid| {
            self.experiment.joined.iter().any(|pair| pair.contains(&a.name) && pair.contains(&b.name))
        };
        for (index, a) in sample.bodies.iter().enumerate() {
            for b in sample.bodies[..index]
                .iter()
                .filter(|b| (a.is_free || b.is_free) && !same_fabric(a, b) && !joined(a, b))
            {
                let sizes: f64 = [a, b].iter().filter(|body| body.is_free).map(|body| body.inradius()).sum();
                let depth = a.overlap(b, self.experiment.dimensions);
                ensure!(
                    depth <= tolerances.overlap * (sizes + LEAST_SIZE),
                    "{} is {depth:.3} L into {}",
                    a.name,
                    b.name
                );
            }
        }
        Ok(())
    }

    fn links_keep_their_length(&self, sample: &Sample, tolerances: &Tolerances) -> Verdict {
        for span in &self.experiment.spans {
            if let (Some(now), Some(start)) = (sample.distance(&span.ends), self.samples[0].distance(&span.ends)) {
                let (stretch, body) = (now / start - 1.0, span.ends[0].body.as_deref().unwrap_or_default());
                let error = if span.may_slacken { stretch } else { stretch.abs() };
                ensure!(error <= tolerances.stretch, "a link of {body} is stretched by {:.2}%", 100.0 * stretch);
            }
        }
        Ok(())
    }

    fn rules_act_at_their_moment(&self, sample: &Sample) -> Verdict {
        let Some((group, height)) = &self.experiment.drain else { return Ok(()) };
        for body in sample.free().filter(|body| body.name.starts_with(group)) {
            ensure!(body.centre.y > height - 1e-9, "{} is below {height} L, and not yet removed", body.name);
        }
        Ok(())
    }

    fn momentum_is_kept(&self, sample: &Sample, tolerances: &Tolerances) -> Verdict {
        if !self.experiment.is_isolated {
            return Ok(());
        }
        let middle =
            self.samples[0].free().map(|body| body.centre).sum::<DVec3>() / self.samples[0].free().count() as f64;
        let linear = |body: &Solid| body.mass * body.velocity;
        let angular = |body: &Solid| (body.centre - middle).cross(linear(body)) + body.angular_momentum;
        let change = |of: &dyn Fn(&Solid) -> DVec3| {
            let [before, after] = [&self.samples[0], sample].map(|sample| sample.free().map(of).sum::<DVec3>());
            let magnitudes: f64 = self.samples[0].free().chain(sample.free()).map(|body| of(body).length()).sum();
            before.distance(after) / (1.0 + magnitudes / 2.0)
        };
        let (linear, angular) = (change(&linear), change(&angular));
        ensure!(linear <= tolerances.momentum, "the momentum has changed by {linear:.1e}");
        // Friction's torque on a ball that cannot turn is lost, and so is the spin of a merged pair.
        let all_turn = self.samples[0].free().all(|body| body.angular_momentum != DVec3::ZERO || body.radius == 0.0);
        let is_kept = all_turn && !self.experiment.merges;
        ensure!(
            !is_kept || angular <= tolerances.angular_momentum,
            "the angular momentum has changed by {angular:.1e}"
        );
        Ok(())
    }

    fn energy_is_accounted_for(&self, tolerances: &Tolerances) -> Verdict {
        let (experiment, [length, time, mass]) = (self.experiment, self.experiment.units);
        let last = &self.samples[self.samples.len() - 1].energy;
        // The second term is for a scene in which next to nothing moves.
        let scale =
            last.turnover + self.samples[0].free().map(|body| body.mass).sum::<f64>() * mass * (length / time).powi(2);
        // A wide island drops the bounces of bodies that bear a load, but not those of a gas.
        let may_lose = tolerances.energy > EXACT.energy && (experiment.has_gravity || !experiment.is_gas);
        let mut least = f64::INFINITY;
        for Sample { t, energy, .. } in &self.samples {
            let active =
                energy.work.iter().filter(|(account, _)| !PASSIVE.iter().any(|passive| account.starts_with(passive)));
            let own = energy.kinetic + energy.potential - active.map(|(_, work)| work).sum::<f64>();
            least = least.min(own);
            let lost = if experiment.is_conservative && !may_lose { energy.start - own } else { 0.0 };
            let faults =
                [("the ledger is out by", energy.error.abs()), ("it has gained", own - least), ("it has lost", lost)];
            for (fault, amount) in faults {
                let share = amount / scale;
                ensure!(share <= tolerances.energy, "{fault} {:.2}% of the energy, at t = {t} T", 100.0 * share);
            }
        }
        Ok(())
    }

    /// Nor does the ledger, the number of threads, or going on from a checkpoint.
    fn looking_changes_no_bit(&self) -> Verdict {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let digest = pool.install(|| {
            let mut first = Simulation::without_ledger(&self.scene)?;
            first.advance_to(0.37 * self.scene.duration())?;
            let mut second = first.clone();
            second.advance_to(self.scene.duration())?;
            Ok(second.frame().digest())
        });
        ensure!(digest.map_err(failed)? == self.digest, "it ends with other bits when it is not looked at");
        Ok(())
    }
}

fn failed(error: impel::RunError) -> String {
    format!("the run failed: {error}")
}
