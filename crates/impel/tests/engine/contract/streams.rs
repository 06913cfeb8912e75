//! Thousands of births, one by one or all at once.

use impel::Timeline;

use super::*;

const DROPS: &str =
    "body = [{ name = 'post', fixed = true }, { name = 'drop', count = 0, velocity = [1, 0], vars.born = 't' }]";
const DRIP: &str = "[[rule]]\nevery = '1/1024'\nspawn = 'drop'";

/// Checks each drop's height and fall against its age.
#[track_caller]
fn each_drop(run: &mut Run, count: usize, motion: impl Fn(f64) -> [f64; 2]) {
    let frame = run.simulation.frame();
    assert_eq!(frame.group("drop").len(), count);
    assert!(frame.group("drop").map(|drop| drop.index()).is_sorted());
    for drop in frame.group("drop") {
        let [y, vy] = motion(frame.time() - drop.var("born").unwrap());
        let miss = (drop.position()[1] - y).abs().max((drop.velocity()[1] - vy).abs());
        assert!(
            miss < run.tolerance && frame.body(&drop.name()).unwrap().id() == drop.id(),
            "{drop:?} misses {y}, {vy}"
        );
    }
    let energy = run.simulation.summary().energy.unwrap();
    assert!(energy.error.abs() < run.tolerance * count as f64, "{energy:?}");
}

#[test]
fn every_drop_of_a_stream_moves_as_it_would_alone() {
    for (world, tolerance) in
        [("", 1e-9), ("world.step = 2e-3", 1e-4), ("world.step = 2e-3\nworld.quality = 'realtime'", 1e-4)]
    {
        let mut run = run(&[world, FALL, DROPS, "force = [{ type = 'drag', linear = 1 }]", DRIP]);
        let motion = |age: f64| [10.0 * (1.0 - age - (-age).exp()), 10.0 * ((-age).exp() - 1.0)];
        each_drop(run.within(tolerance).at(1.7), 1740, motion);
    }
}

#[test]
fn the_drops_of_a_stream_bounce_and_fire_their_rules_in_order_of_time() {
    let floor = "surface = [{ name = 'floor', type = 'plane', point = [0, -5], normal = [0, 1] }]";
    let rules = "[[rule]]\nname = 'hit'\ntouches = 'floor'\n[[rule]]\nwhen = 'x > 1.4999'\nremove = true";
    let mut run = run(&[FALL, DROPS, floor, DRIP, rules]);
    let motion = |age: f64| {
        if age < 1.0 { [-5.0 * age * age, -10.0 * age] } else { [-5.0 * (2.0 - age).powi(2), 10.0 * (2.0 - age)] }
    };
    each_drop(run.within(1e-6).at(3.2).is("drop.n", [1536]), 1536, motion);
    let events = run.simulation.take_events();
    assert_eq!(events.len(), 2252);
    for (index, event) in events.iter().enumerate() {
        assert!((event.t - 1.0 - (index + 1) as f64 / 1024.0).abs() < 1e-8, "{event:?}");
        assert_eq!(event.body, Some(format!("drop[{index}]")));
    }
}

#[test]
fn timed_rules_inputs_and_a_stop_reach_the_oldest_drops() {
    let mut run = run(&[DROPS, DRIP, "[[rule]]\nat = 1.5\nset.vy = 1\n[[rule]]\nwhen = 'x > 3'\nstop = true"]);
    run.at(1.9).simulation.push("drop[0]", [1.0, 0.0, 0.0]).unwrap();
    let end = 1.9 + (3.0 - 1.9 + 1.0 / 1024.0) / 2.0;
    run.at(9.0).is("t", [end]).is("drop[0].pos", [3.0, end - 1.5]).is("drop[2000].y", [0]);
    assert!(run.simulation.summary().energy.unwrap().error.abs() < 1e-9);
}

#[test]
fn a_failure_among_old_drops_leaves_every_drop_at_that_moment() {
    let mut run = run(&[DROPS, DRIP, "[[rule]]\nwhen = 'x > 1.9995'\nset.m = '-x'"]);
    assert!(run.simulation.advance(9.0).unwrap_err().to_string().contains("`drop[0]`"));
    run.is("t", [1.9995 + 1.0 / 1024.0]).is("drop[1024].x", [0.9995]).is("drop[2047].x", [1.9995 - 2047.0 / 1024.0]);
}

#[test]
fn drops_that_feel_each_other_stay_together() {
    let pull = "force = [{ on = 'drop', where = 'drop.n > 1300', acceleration = [0, 2] }]";
    let since = 1.5 - 1301.0 / 1024.0;
    run(&[DROPS, pull, DRIP]).at(1.5).is("drop[0].y", [since * since]);
}

#[test]
fn looking_at_a_stream_and_seeking_in_it_change_nothing() {
    let scene = scene(&[FALL, DROPS, DRIP, "[[rule]]\nwhen = 'y < -9'\nset.vy = 'random(1, 2)'"]);
    let straight = Run::of(&scene).at(2.0).digest();
    let mut watched = Run::of(&scene);
    (1..40).for_each(|frame| _ = watched.at(f64::from(frame) / 20.1).digest());
    watched.simulation = watched.simulation.clone();
    assert_eq!(watched.at(2.0).digest(), straight);
    let mut timeline = Timeline::new(&scene, 1 << 26).unwrap();
    [2.2, 1.6, 2.0].into_iter().for_each(|t| timeline.seek(t).unwrap());
    assert_eq!(timeline.frame().digest(), straight);
}

#[test]
fn a_burst_of_inputs_is_seen_at_once_and_replays_whether_looked_at_or_not() {
    let lines = [FALL, DROPS, "rule = [{ when = 'x > 250', set.y = 5 }]"];
    let [mut quiet, mut watched] = [false, true].map(|looks| {
        let mut run = run(&lines);
        for k in 0..300 {
            let name = run.at(0.5).simulation.spawn("drop", [f64::from(k), 0.0, 0.0], [0.0; 3]).unwrap();
            if k % 3 == 0 { run.simulation.remove(&name) } else { run.simulation.push(&name, [0.0, 1.0, 0.0]) }
                .unwrap();
            if looks {
                run.is("drop.n", [k - k / 3]);
            }
        }
        run.is("drop[299].y", [5]).at(1.5).is("[drop[299].y, drop[200].y, drop.n]", [1, -4, 200]);
        run
    });
    let replayed = run(&[&lines.join("\n"), &quiet.simulation.recorded_inputs()]).at(1.5).digest();
    assert_eq!([quiet.digest(), watched.digest()], [replayed; 2]);
    assert!(
        (quiet.work("drives") - 100.0).abs() < 1e-9 && quiet.simulation.summary().energy.unwrap().error.abs() < 1e-8
    );
}
