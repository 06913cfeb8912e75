//! The library, as a game uses it.

use impel::{Frame, RunError, SceneError, Timeline};

use super::*;

const ARENA: &str = "body = [
        { name = 'ship', position = [0, 1], radius = 1, restitution = 0 },
        { name = 'shot', count = 0, radius = 0.25, restitution = 0.5, friction = 0.3, inertia = 'disc' },
    ]
    rule = [{ name = 'landed', on = 'shot', touches = 'floor' }]";

#[test]
fn what_may_cross_threads_does() {
    fn shared<T: Send + Sync + 'static>() {}
    fn sent<T: Send + 'static>() {}
    let _ = (shared::<(Scene, Frame, SceneError, RunError)>, sent::<(Simulation, Timeline)>);
}

#[test]
fn a_program_spawns_moves_and_removes_bodies_and_the_record_replays_it() {
    for quality in ["world.quality = 'exact'", "world.quality = 'realtime'"] {
        let world = [quality, FALL, FLOOR, ARENA];
        let mut live = run(&world);
        let shot = live.at(0.1).simulation.spawn("shot", [5.0, 1.0, 0.0], [1.0 / 3.0, 2.0, 0.0]).unwrap();
        live.at(0.3)
            .is("shot[0].pos", [5.0 + 0.2 / 3.0, 1.2])
            .simulation
            .set_position("ship", [-9.0, 6.0, 0.0])
            .unwrap();
        live.simulation.set_velocity("ship", [2.0, 0.0, 0.0]).unwrap();
        let second =
            live.at(0.8).is("ship.pos", [-8.0, 4.75]).simulation.spawn("shot", [-7.0, 9.0, 0.0], [0.0; 3]).unwrap();
        live.at(1.9).simulation.remove(&shot).unwrap();
        live.simulation.push(&shot, [1.0, 0.0, 0.0]).unwrap();
        live.at(3.0).within(0.02).is("ship.y", [1]);
        assert_eq!(live.names(), ["ship", &second]);
        assert_eq!(live.simulation.frame().body(&second).unwrap().group(), "shot");
        assert_eq!(run(&[&world.join("\n"), &live.simulation.recorded_inputs()]).at(3.0).digest(), live.digest());
    }
}

#[test]
fn a_request_that_could_not_be_replayed_or_accounted_for_is_refused() {
    let mut run = run(&[
        "body = [{ name = 'one' }, { name = 'many', count = 2 }]",
        "force = [{ name = 'wind', force = [1, 0] }]",
    ]);
    let simulation = &mut run.simulation;
    for (refusal, words) in [
        (simulation.grab(Some("many")), "`many[0]`"),
        (simulation.spawn("one", [0.0; 3], [0.0; 3]).map(drop), "`count = 0`"),
        (simulation.set_position("one", [f64::NAN; 3]), "not finite"),
        (simulation.add_force("wind", |_| [0.0; 3]), "another name"),
        (simulation.add_force("contacts", |_| [0.0; 3]), "another name"),
    ] {
        assert!(matches!(&refusal, Err(RunError::Request { problem, .. }) if problem.contains(words)), "{refusal:?}");
    }
    assert_eq!(simulation.recorded_inputs(), "");
    assert!(simulation.frame().measure("on.x").unwrap_err().to_string().contains("`one`"));
}

#[test]
fn a_program_clicks_where_its_mouse_is() {
    let mut run = run(&["body = [{ name = 'p' }]", "rule = [{ click = true, set = { pos = 'mouse' } }]"]);
    run.simulation.set_mouse([2.0, 3.0, 0.0]).and_then(|()| run.simulation.set_mouse_down(true)).unwrap();
    run.is("p.pos", [2, 3]).holds("mouse_down");
}

#[test]
fn events_that_are_taken_make_room_for_more() {
    let mut run = run(&["rule = [{ name = 'tick', every = 1 }]"]);
    assert_eq!(run.at(12_000.5).simulation.take_events().len(), 10_000);
    let later: Vec<_> = run.at(12_002.5).simulation.take_events().iter().map(|event| event.t).collect();
    assert_eq!(later, [12_001.0, 12_002.0]);
    assert_eq!(run.simulation.take_events(), []);
}

#[test]
fn a_run_without_a_ledger_moves_the_same() {
    let scene = scene(&[FALL, "body = [{ mass = 2, velocity = [3, 0] }]", "force = [{ type = 'drag', linear = 1 }]"]);
    let mut quiet = Simulation::without_ledger(&scene).unwrap();
    quiet.advance(2.0).unwrap();
    let summary = quiet.summary();
    assert!(summary.energy.is_none() && (summary.momentum[0] - 6.0 / 1_f64.exp()).abs() < 1e-12);
    assert_eq!(quiet.frame().digest(), Run::of(&scene).at(2.0).digest());
}
