//! Contacts and links, against closed forms and conservation laws.

mod hand;
mod hardship;
mod ignores;
mod impacts;
mod islands;
mod joints;
mod large;
mod links;
mod mechanisms;
mod moments;
mod rest;
mod ropes;
mod seams;
mod shapes;
mod shapes_input;
mod shapes_mass;
mod sleep;
mod symmetry;
mod textbook;
mod walls;

use impel::internal::{Compiled, Inspect};
use impel::{Counters, Scene, Simulation};

const G: f64 = 9.81;
const GRAVITY: &str = "[world]; gravity = [0, -9.81]";
const FLOOR: &str = "[[surface]]; name = 'floor'; type = 'plane'; normal = [0, 1]";

/// A simulation that is read through formulas.
struct Trial {
    scene: Scene,
    simulation: Simulation,
}

impl Trial {
    /// From a scene's tables, in which "; " stands for a new line.
    fn new(tables: &[&str]) -> Self {
        let scene = Scene::parse(&tables.join("\n").replace("; ", "\n")).unwrap_or_else(|error| panic!("{error}"));
        Self { simulation: Simulation::new(&scene).unwrap(), scene }
    }

    fn at(&mut self, t: f64) -> &mut Self {
        self.simulation.advance_to(t).unwrap_or_else(|error| panic!("{error}"));
        self
    }

    fn get(&mut self, formula: &str) -> f64 {
        let (compiled, mut value) =
            (self.scene.formula("test", formula).unwrap_or_else(|error| panic!("{error}")), [0.0]);
        assert!(self.simulation.frame().evaluate(&compiled, None, &mut value), "{formula} names a body that is gone");
        value[0]
    }

    #[track_caller]
    fn near(&mut self, formula: &str, expected: f64, tolerance: f64) -> &mut Self {
        let (value, t) = (self.get(formula), self.simulation.time());
        assert!((value - expected).abs() <= tolerance, "at {t}, {formula} is {value}, not {expected} ± {tolerance}");
        self
    }

    #[track_caller]
    fn below(&mut self, formula: &str, most: f64) -> &mut Self {
        let (value, t) = (self.get(formula), self.simulation.time());
        assert!(value <= most, "at {t}, {formula} is {value}, above {most}");
        self
    }

    /// When each named rule has fired so far.
    #[track_caller]
    fn fired(&mut self, expected: &[f64]) {
        let times: Vec<f64> = self.simulation.summary().events.iter().map(|event| event.t).collect();
        let agree = times.len() == expected.len() && times.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-8);
        assert!(agree, "fired at {times:?}, not at {expected:?}");
    }

    #[track_caller]
    fn takes_at_most(&mut self, most: u64) -> &mut Self {
        let steps = self.simulation.summary().steps;
        assert!(steps <= most, "it took {steps} steps, more than {most}");
        self
    }

    fn counters(&mut self) -> Counters {
        self.simulation.summary().counters
    }

    /// How many bodies are exact, wide and asleep.
    #[track_caller]
    fn has_modes(&mut self, expected: [usize; 3]) -> &mut Self {
        let (counters, t) = (self.counters(), self.simulation.time());
        assert_eq!([counters.exact, counters.wide, counters.asleep], expected, "at {t}");
        self
    }

    fn work(&mut self, account: &str) -> f64 {
        let energy = self.simulation.summary().energy.unwrap();
        energy.work.iter().find(|(name, _)| name == account).map_or(0.0, |(_, work)| *work)
    }

    #[track_caller]
    fn balances(&mut self, tolerance: f64) -> &mut Self {
        let energy = self.simulation.summary().energy.unwrap();
        assert!(energy.error.abs() <= tolerance, "the ledger is out by more than {tolerance}: {energy:?}");
        self
    }
}
