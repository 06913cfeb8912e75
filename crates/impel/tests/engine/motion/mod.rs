//! Forces, steppers, rules and the library.

mod company;
mod drives;
mod forces;
mod gravitation;
mod hard_cases;
mod kinks;
mod library;
mod many;
mod merging;
mod narrow;
mod orbits;
mod rules;
mod steering;
mod stiff;

use glam::DVec3;
use impel::{Energy, Frame, RunError, Scene, Simulation};

const ADAPTIVE: &str = "integrator = 'adaptive'";
const VERLET: &str = "integrator = 'verlet'";

fn scene(text: &str) -> Scene {
    Scene::parse(text).unwrap_or_else(|error| panic!("{error}"))
}

/// A scene's text, with more keys in its `[world]`.
fn with(text: &str, world: &str) -> String {
    world.split("; ").fold(text.to_owned(), |text, key| format!("world.{key}\n{text}"))
}

fn run(text: &str, t: f64) -> Simulation {
    let mut simulation = Simulation::new(&scene(text)).unwrap();
    simulation.advance_to(t).unwrap();
    simulation
}

fn at(text: &str, t: f64) -> Frame {
    run(text, t).frame()
}

fn failure(text: &str, t: f64) -> RunError {
    Simulation::new(&scene(text)).and_then(|mut simulation| simulation.advance_to(t)).unwrap_err()
}

fn energy(text: &str, t: f64) -> Energy {
    run(text, t).summary().energy.unwrap()
}

fn work(energy: &Energy, name: &str) -> f64 {
    energy.work.iter().find(|(known, _)| known == name).unwrap_or_else(|| panic!("no {name} in {energy:?}")).1
}

fn position(frame: &Frame, name: &str) -> DVec3 {
    frame.body(name).unwrap().position().into()
}

fn velocity(frame: &Frame, name: &str) -> DVec3 {
    frame.body(name).unwrap().velocity().into()
}

#[track_caller]
fn near(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance, "got {got}, want {want} within {tolerance:e}: off by {:e}", got - want);
}

#[track_caller]
fn close<const N: usize>(got: DVec3, want: [f64; N], tolerance: f64) {
    let miss = got.distance(DVec3::from_array(std::array::from_fn(|axis| want.get(axis).copied().unwrap_or(0.0))));
    assert!(miss <= tolerance, "got {got}, want {want:?} within {tolerance:e}: off by {miss:e}");
}
