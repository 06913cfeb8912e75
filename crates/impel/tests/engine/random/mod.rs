//! Every contract, on seeded random scenes: at both qualities, with sleep off, and in far company.
//!
//! `IMPEL_SEEDS=1000..2000` tries those seeds in each test. Seeds from 1000000 on have every shape, and from
//! 2000000 on joints too. The first scene that fails is printed whole.

mod contracts;
mod generator;
mod shapes;

use std::panic::catch_unwind;

use contracts::{EXACT, Run, Sample, Tolerances, Verdict, WIDE, ensure};
use generator::{Experiment, JOINTED, SHAPED};

const REALTIME: &str = "quality = 'realtime'";

/// A share of gravity, and a speed. It is well above the error of a step, so a scene that a nudge leaves alone is one that another
/// step leaves alone.
const NUDGE: f64 = 1e-3;
/// In units of length. Once a nudge has moved a body this far, the scene is chaotic, and is compared no further.
const CHAOS: f64 = 0.05;

/// Judges the scene of each seed, as `write` puts it.
fn for_seeds(
    usual: impl Iterator<Item = u64>,
    write: fn(&Experiment) -> String,
    judge: fn(&Experiment, &Run) -> Verdict,
) {
    let chosen = std::env::var("IMPEL_SEEDS").ok().map(|range| {
        let ends = range.split_once("..").and_then(|(first, end)| first.parse().ok().zip(end.parse().ok()));
        let (first, end) = ends.expect("IMPEL_SEEDS is a range, such as 1000..2000");
        (first..end).collect::<Vec<u64>>()
    });
    let failure = |seed| {
        // With `--nocapture`, this tells which scene is slow or never ends.
        eprintln!("trying seed {seed}");
        let experiment = Experiment::new(seed);
        let text = write(&experiment);
        let verdict = catch_unwind(|| judge(&experiment, &Run::new(&experiment, &text)?));
        verdict.unwrap_or(Err("it panics".into())).err().map(|fault| (format!("seed {seed}: {fault}"), text))
    };
    let (faults, scenes): (Vec<_>, Vec<_>) =
        chosen.unwrap_or_else(|| usual.collect()).into_iter().filter_map(failure).unzip();
    assert!(faults.is_empty(), "{}\n\nThe first of these:\n\n{}", faults.join("\n"), scenes[0]);
}

fn by_default(experiment: &Experiment) -> &'static Tolerances {
    if experiment.has_heap { &WIDE } else { &EXACT }
}

/// The farthest that a body is from its namesake, which is endless if it has none.
fn difference(a: &Sample, b: &Sample) -> f64 {
    let apart = a.free().map(|body| b.body(&body.name).map_or(f64::INFINITY, |same| same.centre.distance(body.centre)));
    if a.bodies.len() == b.bodies.len() { apart.fold(0.0, f64::max) } else { f64::INFINITY }
}

/// The run keeps the contracts, and differs from the plain scene by no more than a nudge makes that differ.
fn matches_the_plain_scene(experiment: &Experiment, run: &Run) -> Verdict {
    run.keeps_every_contract(by_default(experiment))?;
    if experiment.has_heap {
        return Ok(());
    }
    let [plain, faster, slower] = [0.0, NUDGE, -NUDGE].map(|nudge| Run::new(experiment, &experiment.text("", nudge)));
    let (plain, nudged) = (plain?, [faster?, slower?]);
    let mut spread = 0.0_f64;
    for (index, (sample, expected)) in run.samples.iter().zip(&plain.samples).enumerate() {
        spread = nudged.iter().map(|other| difference(&other.samples[index], expected)).fold(spread, f64::max);
        if spread > CHAOS {
            break;
        }
        let (off, t) = (difference(sample, expected), sample.t);
        ensure!(
            off <= spread + 1e-9,
            "it is {off:.1e} L off the plain scene, and a nudge {spread:.1e} L, at t = {t} T"
        );
    }
    Ok(())
}

#[test]
fn at_the_default_quality() {
    for_seeds(0..40, |it| it.text("", 0.0), |it, run| run.keeps_every_contract(by_default(it)));
}

#[test]
fn at_realtime_quality() {
    // The last two have a step that must be taken again, and a sheared cloth that becomes wide.
    for_seeds((0..100).chain([1162, 1164]), |it| it.text(REALTIME, 0.0), |_, run| run.keeps_every_contract(&WIDE));
}

#[test]
fn with_every_shape() {
    for_seeds(SHAPED..SHAPED + 20, |it| it.text("", 0.0), |it, run| run.keeps_every_contract(by_default(it)));
}

#[test]
fn with_every_shape_at_realtime_quality() {
    for_seeds(SHAPED..SHAPED + 60, |it| it.text(REALTIME, 0.0), |_, run| run.keeps_every_contract(&WIDE));
}

#[test]
fn with_joints() {
    for_seeds(JOINTED..JOINTED + 20, |it| it.text("", 0.0), |it, run| run.keeps_every_contract(by_default(it)));
}

#[test]
fn with_joints_at_realtime_quality() {
    for_seeds(JOINTED..JOINTED + 40, |it| it.text(REALTIME, 0.0), |_, run| run.keeps_every_contract(&WIDE));
}

#[test]
fn with_sleep_off() {
    let may_sleep =
        |&seed: &u64| matches!(Experiment::new(seed), it if it.has_stack || (it.has_heap && it.has_gravity));
    for_seeds((200..).filter(may_sleep).take(12), |it| it.text("sleep = false", 0.0), matches_the_plain_scene);
}

#[test]
fn in_far_company() {
    for_seeds(300..312, |it| it.text("", 0.0) + &it.company(), matches_the_plain_scene);
}

#[test]
fn in_far_company_at_realtime_quality() {
    for_seeds(400..412, |it| it.text(REALTIME, 0.0) + &it.company(), |_, run| run.keeps_every_contract(&WIDE));
}
