//! What the scene reference and the library promise, key by key, through the public library alone.

mod accepted;
mod bodies;
mod forces;
mod inputs;
mod library;
mod links;
mod names;
mod rules;
mod streams;
mod surfaces;
mod world;

use impel::{Overrides, Scene, Simulation};

const FALL: &str = "world.gravity = [0, -10]";
const FLOOR: &str = "surface = [{ name = 'floor', type = 'plane', normal = [0, 1] }]";

/// A scene from its lines. Every file that it names holds `file`.
fn load(lines: &[&str], file: &str) -> Result<Scene, impel::SceneError> {
    let loader = |_: &str| Ok(file.as_bytes().to_vec());
    Scene::load("scene", lines.join("\n").as_bytes(), &loader, &Overrides::new())
}

#[track_caller]
fn scene(lines: &[&str]) -> Scene {
    load(lines, "").unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn refused(lines: &[&str], words: &str) {
    let said = load(lines, "").err().map(|error| error.to_string()).unwrap_or_default();
    assert!(said.contains(words), "{lines:?} should be refused with \"{words}\", but gives: {said}");
}

/// A simulation that is read through formulas.
struct Run {
    simulation: Simulation,
    tolerance: f64,
}

#[track_caller]
fn run(lines: &[&str]) -> Run {
    Run::of(&scene(lines))
}

impl Run {
    fn of(scene: &Scene) -> Self {
        Self { simulation: Simulation::new(scene).unwrap(), tolerance: 1e-9 }
    }

    #[track_caller]
    fn at(&mut self, t: f64) -> &mut Self {
        self.simulation.advance_to(t).unwrap_or_else(|error| panic!("{error}"));
        self
    }

    fn within(&mut self, tolerance: f64) -> &mut Self {
        self.tolerance = tolerance;
        self
    }

    #[track_caller]
    fn get(&mut self, formula: &str) -> Vec<f64> {
        let values = self.simulation.frame().measure(formula).unwrap_or_else(|error| panic!("{error}"));
        values.unwrap_or_else(|| panic!("{formula} names a body that is gone"))
    }

    #[track_caller]
    fn is<T: Into<f64>, const N: usize>(&mut self, formula: &str, wanted: [T; N]) -> &mut Self {
        let (got, wanted, t) = (self.get(formula), wanted.map(Into::into), self.simulation.time());
        let agrees = got.len() == N && got.iter().zip(wanted).all(|(got, want)| (got - want).abs() <= self.tolerance);
        assert!(agrees, "at {t}, {formula} is {got:?}, not {wanted:?} ± {:e}", self.tolerance);
        self
    }

    #[track_caller]
    fn holds(&mut self, condition: &str) -> &mut Self {
        assert_eq!(self.get(condition), [1.0], "at {}, not {condition}", self.simulation.time());
        self
    }

    fn names(&mut self) -> Vec<String> {
        self.simulation.frame().bodies().map(|body| body.name()).collect()
    }

    fn digest(&mut self) -> u64 {
        self.simulation.frame().digest()
    }

    fn work(&mut self, account: &str) -> f64 {
        let work = self.simulation.summary().energy.unwrap().work;
        work.iter().find(|(name, _)| name == account).map_or(0.0, |(_, done)| *done)
    }
}
