//! The simulation and the timeline, as a program uses them.

use impel::Timeline;
use impel::internal::{Control, Options};

use super::orbits::{point_masses, published};
use super::*;

/// Chaotic, and with something of everything that carries over from step to step.
const BUSY: &str = "params.wind = 0
    world.gravity = [0, -1]
    body = [
        { name = 'star', count = 3, mass = 'i + 1', position = 'polar(i + 1, 2*i)' },
        { name = 'spark', count = 0, mass = 0, velocity = '[random(-1, 1), 2]' },
    ]
    force = [
        { type = 'gravitation', G = 1, softening = 1 },
        { force = '[wind + 0.1*mouse.x, 0]' },
        { type = 'drag', where = 'y < -1', quadratic = 0.5 },
    ]
    rule = [{ every = 0.7, spawn = 'spark' }, { name = 'up', when = 'y < -3', set = { vy = 'random(1, 3)' } }]";
const STEPPERS: [&str; 4] = [ADAPTIVE, VERLET, "step = 0.013", "quality = 'realtime'"];

fn played(mut simulation: Simulation, dt: f64, t: f64) -> u64 {
    while simulation.time() + dt < t {
        simulation.advance(dt).unwrap();
        simulation.frame();
        simulation.summary();
    }
    simulation.advance_to(t).unwrap();
    simulation.frame().digest()
}

#[test]
fn looking_changes_nothing() {
    let chaos = point_masses(&published("pythagorean_t10"));
    for text in STEPPERS.map(|world| with(BUSY, world)).into_iter().chain([chaos]) {
        let (scene, once) = (scene(&text), at(&text, 8.0).digest());
        assert_eq!(played(Simulation::new(&scene).unwrap(), 1.0 / 61.0, 8.0), once);
        let mut quiet = Simulation::with_options(&scene, Options { ledger: false, finer: false }).unwrap();
        quiet.advance_watching(3.21, &mut |_| {}).unwrap();
        assert_eq!(played(quiet.clone(), 9.0, 8.0), once);
        quiet.restart(&scene).unwrap();
        assert_eq!(played(quiet, 0.9, 8.0), once);
    }
}

#[test]
fn the_ledger_leaves_a_drag_that_varies_with_speed_as_it_is() {
    let text = "world.step = 0.1
        body = [{ velocity = [3, 1] }]
        force = [{ type = 'drag', linear = 'sqrt(len(vel))' }]";
    let quiet = Simulation::with_options(&scene(text), Options { ledger: false, finer: false }).unwrap();
    assert_eq!(played(quiet, 9.0, 2.0), at(text, 2.0).digest());
}

#[test]
fn a_crowd_is_the_same_at_any_frame_rate_and_thread_count() {
    let crowd = |more: &str| {
        let bodies = "world.step = 0.01\nbody = [{ count = 20000, position = '[sin(i), cos(i)]' }]";
        format!("{bodies}\nforce = [{{ force = '-pos*len(pos) - vel' }}, {more}]")
    };
    for text in [crowd(""), with(&crowd(""), "integrator = 'euler'"), crowd("{ type = 'drag', linear = 1 }")] {
        let digests = [(1, 1.0), (3, 0.023)].map(|(threads, dt)| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| played(run(&text, 0.0), dt, 0.1))
        });
        assert_eq!(digests[0], digests[1]);
    }
}

#[test]
fn what_was_done_live_replays_exactly() {
    for text in STEPPERS.map(|world| with(BUSY, world)) {
        let mut live = run(&text, 0.0);
        live.set_param("wind", &[0.3]).unwrap();
        for frame in 1..200 {
            live.advance(1.0 / 59.0).unwrap();
            match frame {
                20 => live.push("star[1]", [0.1, 1.0 / 3.0, 0.0]).unwrap(),
                50 => live.grab(Some("star[0]")).unwrap(),
                70 => live.grab(None).unwrap(),
                _ if frame % 7 == 0 => live.set_mouse([f64::from(frame).sin(), 1e-7, 0.0]).unwrap(),
                _ => {}
            }
        }
        let replayed = at(&format!("{text}\n{}", live.recorded_inputs()), live.time());
        assert_eq!(replayed.digest(), live.frame().digest());
        assert_ne!(replayed.digest(), at(&text, live.time()).digest());
    }
}

#[test]
fn a_closure_is_a_force_with_its_own_line_in_the_ledger() {
    let mut simulation = run("body = [{ name = 'a', mass = 2, velocity = [1, 0] }, { name = 'b' }]", 1.0);
    simulation.add_force_on("tether", "a", |body| body.position().map(|x| -2.0 * x)).unwrap();
    simulation.advance(2.0).unwrap();
    close(position(&simulation.frame(), "a"), [2_f64.cos() + 2_f64.sin()], 1e-12);
    let energy = simulation.summary().energy.unwrap();
    near(work(&energy, "tether"), energy.kinetic - 1.0, 1e-10);
}

#[test]
fn a_bad_request_is_refused_and_the_run_goes_on() {
    let mut simulation = run(BUSY, 1.0);
    assert!(simulation.push("stra", [1.0, 0.0, 0.0]).unwrap_err().to_string().contains("`star`"));
    assert!(simulation.set_param("wnd", &[1.0]).unwrap_err().to_string().contains("`wind`"));
    let refusals = [
        simulation.set_param("wind", &[1.0, 2.0]),
        simulation.set_param("wind", &[f64::NAN]),
        simulation.set_mouse([0.0, 0.0, 1.0]),
        simulation.advance(-1.0),
        simulation.advance(f64::INFINITY),
    ];
    assert!(refusals.iter().all(|refusal| matches!(refusal, Err(RunError::Request { .. }))));
    assert_eq!(played(simulation, 1.0, 3.0), at(BUSY, 3.0).digest());
}

#[test]
fn seeking_gives_the_bits_of_playing_straight_through_within_any_budget() {
    for text in STEPPERS.map(|world| with(BUSY, world)) {
        let times = [5.0, 2.5, 4.123, 0.0, 4.124, 6.0, 0.7];
        let wanted = times.map(|t| at(&text, t).digest());
        for budget in [1 << 24, 20_000] {
            let mut timeline = Timeline::new(&scene(&text), budget).unwrap();
            for (t, want) in times.into_iter().zip(wanted) {
                timeline.seek(t).unwrap();
                assert_eq!(timeline.frame().digest(), want, "at {t}");
                assert!(timeline.bytes() <= budget);
            }
        }
    }
}

#[test]
fn a_changed_input_drops_only_the_checkpoints_after_it() {
    let text = with(BUSY, "step = 0.001");
    let mut timeline = Timeline::new(&scene(&text), 1 << 24).unwrap();
    timeline.seek(8.0).unwrap();
    let whole = timeline.bytes();
    timeline.seek(4.0005).unwrap();
    timeline.simulation().set_param("wind", &[1.0]).unwrap();
    assert!((whole / 4..whole * 3 / 4).contains(&timeline.bytes()));
    let changed = format!("{text}\n{}", timeline.simulation().recorded_inputs());
    for t in [8.0, 1.0, 6.0] {
        timeline.seek(t).unwrap();
        assert_eq!(timeline.frame().digest(), at(&changed, t).digest());
    }
}

#[test]
fn a_failed_run_can_be_rewound() {
    let mut timeline = Timeline::new(&scene("body = [{}]\nforce = [{ force = '[sqrt(1 - t), 0]' }]"), 1 << 20).unwrap();
    assert!(timeline.seek(2.0).is_err());
    timeline.seek(0.5).unwrap();
    assert_eq!(timeline.time(), 0.5);
}

#[test]
fn a_watcher_sees_both_sides_of_each_jump() {
    let mut simulation =
        run("body = [{ name = 'p', velocity = [1, 0] }]\nrule = [{ when = 'abs(x) > 1', set = { vx = '-vx' } }]", 0.0);
    let mut seen = Vec::new();
    simulation.advance_watching(4.0, &mut |frame| seen.push((frame.time().round(), velocity(frame, "p").x))).unwrap();
    assert_eq!(seen, [(1.0, 1.0), (1.0, -1.0), (3.0, -1.0), (3.0, 1.0)]);
}

#[test]
fn a_finer_run_takes_more_steps() {
    for text in STEPPERS.map(|world| with(&point_masses(&published("figure_eight")), world)) {
        let [usual, finer] = [false, true].map(|finer| {
            let mut simulation = Simulation::with_options(&scene(&text), Options { ledger: false, finer }).unwrap();
            simulation.advance_to(6.0).unwrap();
            simulation.steps()
        });
        assert!(2 * finer > 3 * usual, "{usual} then {finer}");
    }
}
