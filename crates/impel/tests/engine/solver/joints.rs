//! Chains, trees and loops of joints, and the energy of whatever they join.

use super::{FLOOR, G, GRAVITY, Trial};

const QUALITIES: [&str; 2] = ["quality = 'exact'", "quality = 'realtime'"];

/// Follows a scene's energy for some time. It may fall by `loss` of `scale`, and rise by only a ten-thousandth.
#[track_caller]
fn keeps_energy(trial: &mut Trial, duration: f64, scale: f64, loss: f64) {
    for frame in 1..=20 {
        let energy = trial.at(duration * f64::from(frame) / 20.0).simulation.summary().energy.unwrap();
        let change = (energy.kinetic + energy.potential - energy.start) / scale;
        assert!((-loss..=1e-4).contains(&change), "in frame {frame}, the energy has changed by {change} of {scale}");
    }
}

fn planks(count: usize, last_mass: f64) -> String {
    format!(
        "[[body]]; name = 'p'; count = {count}; size = [1, 0.1]; position = ['i + 0.5', 0]; mass = 'if(i == {0}, {last_mass:?}, 1)'
        [[link]]; type = 'rod'; between = [[0, 0], {{ body = 'p[0]', at = [-0.5, 0] }}]
        [[link]]; type = 'rod'; count = {0}; between = [{{ body = 'p[i]', at = [0.5, 0] }}, {{ body = 'p[i+1]', at = [-0.5, 0] }}]",
        count - 1
    )
}

#[test]
fn pinned_planks_keep_their_energy_and_their_pins() {
    for (quality, last_mass) in QUALITIES.into_iter().flat_map(|quality| [(quality, 1.0), (quality, 100.0)]) {
        let mut trial = Trial::new(&[GRAVITY, "collisions = 'none'", quality, &planks(6, last_mass)]);
        keeps_energy(&mut trial, 4.0, G * (12.5 + 5.5 * last_mass), 1e-4);
        // Real-time frames are interpolated between the steps.
        if quality == QUALITIES[0] {
            trial.near("len(p[4].pos + polar(0.5, p[4].angle) - p[5].pos + polar(0.5, p[5].angle))", 0.0, 1e-8);
        }
    }
}

#[test]
fn a_whipping_rope_keeps_its_energy_at_a_coarse_step() {
    let rope = "[[rope]]; from = [0, 0]; to = [2, 0]; links = 12; mass = 1; pin = [0]";
    keeps_energy(&mut Trial::new(&[GRAVITY, QUALITIES[1], rope]), 5.0, G, 1e-4);
}

#[test]
fn a_free_chain_keeps_its_momenta_while_it_keeps_its_energy() {
    let mut trial = Trial::new(&[
        "[world]; collisions = 'none'; step = 0.005",
        "[[body]]; name = 'b'; count = 4; position = ['i', 0]; velocity = [1, 'if(i == 3, 8, 0)']",
        "[[link]]; type = 'rod'; count = 3; between = ['b[i]', 'b[i+1]']",
    ]);
    keeps_energy(&mut trial, 10.0, 34.0, 1e-4);
    let sum = |term: &str| (0..4).map(|k| term.replace('#', &format!("b[{k}]"))).collect::<Vec<_>>().join(" + ");
    trial.near(&sum("#.vx"), 4.0, 1e-9).near(&sum("#.vy"), 8.0, 1e-9).near(&sum("#.x*#.vy - #.y*#.vx"), 24.0, 1e-8);
}

#[test]
fn linked_bodies_bounce_with_their_energy() {
    let wall = "[[surface]]; type = 'plane'; point = [-0.6, 0]; normal = [1, 0]";
    let pendulum =
        "[[body]]; name = 'bob'; position = [1, 0]; radius = 0.1; [[link]]; type = 'rod'; between = ['bob', [0, 0]]";
    let second =
        "[[body]]; name = 'tip'; position = [2, 0]; radius = 0.1; [[link]]; type = 'rod'; between = ['bob', 'tip']";
    let dumbbell = "[[body]]; name = 'end'; count = 2; position = ['i', '1 + 0.4*i']; radius = 0.1
        [[link]]; type = 'rod'; between = ['end[0]', 'end[1]']";
    let cradle =
        "[[body]]; name = 'ball'; count = 3; radius = 0.1; position = '[0.2*i, 0] + if(i == 0, [-1, 0], [0, -1])'
        [[link]]; type = 'string'; count = 3; between = [['0.2*i', 0], 'ball[i]']";
    for quality in QUALITIES {
        for scene in [[wall, pendulum, ""], [wall, pendulum, second], [FLOOR, dumbbell, ""], [cradle, "", ""]] {
            keeps_energy(&mut Trial::new(&[GRAVITY, quality, &scene.join("; ")]), 6.0, G, 1e-3);
        }
    }
}

#[test]
fn a_mobile_carries_any_ratio_of_masses() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'hub'; position = [0, -1]; mass = 1e-3",
        "[[body]]; name = 'load'; count = 3; position = [0, '-2 - i']; mass = '1000*(i + 1)'",
        "[[link]]; type = 'rod'; count = 3; between = ['load[i]', 'hub']",
        "[[link]]; name = 'top'; type = 'rod'; between = [[0, 0], 'hub']",
    ]);
    trial.at(0.05).near("top.tension", 6000.001 * G, 1e-4).near("load[2].y", -4.0, 1e-9);
}

#[test]
fn rods_too_many_share_their_load() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'shelf'; size = [2, 0.1]; position = [0, -1]; mass = 3",
        "[[link]]; name = 'rod'; type = 'rod'; count = 3; between = [['i - 1', 0], { body = 'shelf', at = ['i - 1', 0] }]",
    ]);
    trial.at(0.5).near("rod[0].tension", G, 1e-3).near("rod[1].tension", G, 1e-3);
}

#[test]
fn a_drawbridge_bears_a_heavy_load() {
    for quality in QUALITIES {
        let mut trial = Trial::new(&[
            GRAVITY,
            quality,
            "[[body]]; name = 'plank'; size = [2, 0.2]; position = [1, 0]",
            "[[body]]; name = 'load'; size = [0.5, 0.5]; position = [1.2, 0.35]; mass = 100; restitution = 0; friction = 0.5",
            "[[link]]; type = 'rod'; between = [[0, 0], { body = 'plank', at = [-1, 0] }]",
            "[[link]]; name = 'chain'; type = 'string'; between = [[2, 2], { body = 'plank', at = [1, 0] }]",
        ]);
        trial.at(3.0).near("len(load.pos - [1.2, 0.35])", 0.0, 1e-6).near("chain.tension", 60.5 * G, 1e-3);
    }
}

#[test]
fn a_four_bar_linkage_gains_no_energy_at_a_games_step() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "collisions = 'none'; step = 0.02",
        "[[body]]; name = 'a'; position = [0.1, 1]; [[body]]; name = 'b'; position = [2.5, 1.5]",
        "[[link]]; type = 'rod'; between = [[0, 0], 'a']; [[link]]; type = 'rod'; between = ['a', 'b']",
        "[[link]]; type = 'rod'; between = ['b', [2, 0]]",
    ]);
    keeps_energy(&mut trial, 20.0, 5.0 * G, 0.01);
    assert_eq!(trial.work("links"), 0.0);
}

#[test]
fn a_rope_that_is_pulled_straight_books_its_ringing() {
    let scene = "[[body]]; name = 'b'; count = 2; position = ['i + 1', 0]; velocity = [0, '1 - 3*i']
        [[link]]; type = 'rod'; between = [[0, 0], 'b[0]']; [[link]]; type = 'rod'; between = ['b[0]', 'b[1]']
        [[link]]; type = 'rod'; between = ['b[1]', [3, 0]]";
    Trial::new(&[scene]).at(0.2).balances(0.01);
}
