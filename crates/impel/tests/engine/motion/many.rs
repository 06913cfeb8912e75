//! Each of many bodies meets a `where`, a `when`, a `touches` or a cliff as one alone would.

use super::*;

fn column(frame: &Frame, group: &str, formula: &str) -> Vec<f64> {
    let of_member = |body: impel::Body| frame.measure(&format!("{}.{formula}", body.name())).unwrap().unwrap()[0];
    frame.group(group).step_by(97).map(of_member).collect()
}

/// Runs a scene whose group `drop` has COUNT members, as a few and as many, and compares the first at each of some times.
fn as_alone(text: &str, count: &str, times: &[f64], vars: &[&str], tolerance: f64) {
    let [mut few, mut many] = ["3", count].map(|count| run(&text.replace("COUNT", count), 0.0));
    for &t in times {
        let [few, many] =
            [&mut few, &mut many].map(|simulation| simulation.advance_to(t).map(|()| simulation.frame()).unwrap());
        for name in ["drop[0]", "drop[2]"] {
            close(position(&many, name), position(&few, name).to_array(), tolerance);
            close(velocity(&many, name), velocity(&few, name).to_array(), tolerance);
            for var in vars {
                let [few, many] =
                    [&few, &many].map(|frame| frame.measure(&format!("{name}.{var}")).unwrap().unwrap()[0]);
                near(many, few, tolerance);
            }
        }
    }
    let energy = many.summary().energy.unwrap();
    assert!(energy.error.abs() <= 10.0 * tolerance * energy.turnover, "{energy:?}");
}

#[test]
fn a_thin_region_gives_each_its_work() {
    let text = r#"body = [{ name = "ion", count = 2000, position = ["-1 - i/1000", "i"], velocity = [1, 0] }]
        force = [{ name = "gap", where = "0 < x < 0.1", force = [15, 0] }]"#;
    let mut simulation = run(text, 4.0);
    column(&simulation.frame(), "ion", "vx").into_iter().for_each(|speed| near(speed, 2.0, 1e-9));
    let energy = simulation.summary().energy.unwrap();
    near(work(&energy, "gap"), 3000.0, 1e-6);
    near(energy.error, 0.0, 1e-6);
}

#[test]
fn no_drop_is_seen_below_the_floor_or_misses_a_band() {
    let text = r#"world.gravity = [0, -10]
        body = [{ name = "drop", count = 2000, position = ["i", "5 + i/1000"], vars = { seen = 0 } }]
        rule = [{ when = "y < 0", set = { vy = "-vy" } }, { when = "abs(y - 3) < 1e-6", set = { seen = "self.seen + 1" } }]"#;
    let mut simulation = run(text, 0.0);
    for frame in 1..=120 {
        simulation.advance_to(f64::from(frame) / 60.0).unwrap();
        assert!(simulation.frame().bodies().all(|drop| drop.position()[1] > -1e-12), "in frame {frame}");
    }
    near(position(&simulation.frame(), "drop[0]").y, 5.0, 1e-9);
    assert!(column(&simulation.frame(), "drop", "seen").iter().all(|&seen| seen == 2.0));
    assert_eq!(simulation.frame().digest(), at(text, 2.0).digest());
}

#[test]
fn conditions_of_every_kind_turn_at_their_own_moments() {
    let body = r#"world.gravity = [0, -2]
        body = [
            { name = "drop", count = COUNT, position = [-1, "i/5000"], velocity = [3, 1], vars = { hits = 0, at = 0, q = 0 }, rates = { q = 1 } },
            { name = "probe", position = [2, 1], velocity = [-1, 0] },
        ]"#;
    for more in [
        r#"force = [{ where = "len(pos) < 0.5", acceleration = [1, 7] }, { where = "mod(x, 0.3) < 0.01", acceleration = [-9, 0] }]"#,
        r#"force = [{ on = "drop", where = "vy < 0 and t < 0.9 + i/7000", acceleration = [2, 1] }]"#,
        r#"rule = [{ on = "drop", when = "sin(40*x) > 0.9999", set = { hits = "self.hits + 1", at = "t" } }]"#,
        r#"rule = [{ on = "drop", when = "self.q > 0.31 + i/9000", set = { q = 0, at = "t" }, impulse = [0, 1] }]"#,
        r#"rule = [{ on = "drop", when = "x > probe.x", set = { at = "probe.x", pos = [-2, 0] } }]"#,
        r#"force = [{ on = "drop", potential = "if(0 < x < 0.001, 2, 0) + if(x > 1.5, 9, 0)" }]"#,
    ] {
        as_alone(&format!("{body}\n{more}"), "1100", &[0.37, 0.81, 1.43], &["hits", "at", "q"], 1e-8);
    }
}

#[test]
fn drag_and_springy_regions_are_followed_from_their_edges() {
    let body = r#"world.gravity = [0, -10]
        body = [{ name = "drop", count = COUNT, position = ["i", "1 + i/5000"] }]"#;
    for force in [
        r#"{ type = "drag", where = "y < 0", quadratic = 2 }"#,
        r#"{ type = "drag", where = "y < 0", linear = 1e4 }"#,
        r#"{ where = "y < 0", force = [0, "-400*y"] }"#,
        r#"{ where = "y < 0", force = [0, "90*sqrt(-y)"] }"#,
    ] {
        as_alone(&format!("{body}\nforce = [{force}]"), "3100", &[0.5, 0.9], &[], 1e-2);
    }
}

const SPLASH: &str = r#"world.gravity = [0, -10]
    body = [
        { name = "drop", count = 2000, position = ["i", "5 + i/1000"] },
        { name = "spray", count = 0 },
        { name = "mist", count = 3000, position = ["i", 99] },
    ]
    rule = [
        { name = "splash", on = "drop", when = "y < 0", remove = true, spawn = "spray", set = { pos = ["x", 0.001], vy = 0.2 } },
        { name = "dry", on = "spray", when = "y < 0", remove = true },
    ]"#;

#[test]
fn rules_remove_and_spawn_within_a_step() {
    let (landing, flight) = (|drop: usize| (1.0 + drop as f64 / 5000.0).sqrt(), 0.02 + 0.0006f64.sqrt());
    let (mut simulation, mut events) = (run(SPLASH, 0.0), Vec::new());
    for t in [1.00003, 1.05, 1.1003, 1.3] {
        simulation.advance_to(t).unwrap();
        let (frame, landed) = (simulation.frame(), |t: f64| (0..2000).filter(|&drop| landing(drop) < t).count());
        assert_eq!(frame.group("drop").len(), 2000 - landed(t));
        assert_eq!(frame.group("spray").len(), landed(t) - landed(t - flight));
        for spray in frame.group("spray") {
            let age = t - landing(spray.position()[0] as usize);
            near(spray.position()[1], 0.001 + 0.2 * age - 5.0 * age * age, 1e-9);
        }
        events.extend(simulation.take_events());
        assert_eq!(events.len(), landed(t) + landed(t - flight));
    }
    assert!(events.is_sorted_by(|a, b| a.t <= b.t));
    events
        .iter()
        .filter(|event| event.rule == "splash")
        .zip(0..)
        .for_each(|(event, drop)| near(event.t, landing(drop), 1e-12));
    let summary = simulation.summary();
    assert!(summary.steps < 500 && summary.energy.unwrap().error.abs() < 1e-6, "{} steps", summary.steps);
}

#[test]
fn the_first_of_many_stops_the_run_or_makes_it_fail() {
    let drops = r#"world.gravity = [0, -10]
        body = [{ name = "drop", count = 2000, position = ["i", "5 + abs(i - 700)/1000"] }]"#;
    let simulation = run(&format!("{drops}\nrule = [{{ when = 'y < 0', stop = true }}]"), 3.0);
    assert!(simulation.has_stopped());
    near(simulation.time(), 1.0, 1e-12);
    let error = failure(&format!("{drops}\nrule = [{{ when = 'y < 0', set = {{ m = '-1 - x' }} }}]"), 3.0);
    assert!(matches!(error, RunError::Rule { t, .. } if (t - 1.0).abs() < 1e-12), "{error}");
}

#[test]
fn touches_fire_at_each_bounce() {
    let text = r#"body = [{ name = "ball", count = 2000, radius = 0.1, position = ["2 - i/4000", "1 + i"], velocity = [2, 0], vars = { at = 0 } }]
        surface = [{ name = "room", type = "walls", min = [0, 0], max = [4, 3000] }]
        rule = [{ touches = "room", set = { at = "t" } }]"#;
    let times = column(&at(text, 1.1), "ball", "at");
    for (time, ball) in times.into_iter().zip((0..).step_by(97)) {
        near(time, Some(0.95 + f64::from(ball) / 8000.0).filter(|&t| t < 1.1).unwrap_or(0.0), 1e-5);
    }
}

#[test]
fn an_emitter_beside_many_bodies_ends_no_steps() {
    let text = r#"world.gravity = [0, -10]
        body = [{ name = "dust", count = 2000, position = ["i", 9] }, { name = "spark", count = 0 }]
        rule = [{ every = 1e-4, where = "spark.n < 7000", spawn = "spark", set = { vx = "t" } }]"#;
    let mut simulation = run(text, 0.25);
    simulation.push("dust", [1.0, 0.0, 0.0]).unwrap();
    simulation.advance_to(1.0).unwrap();
    let frame = simulation.frame();
    assert_eq!(frame.group("spark").len(), 7000);
    for (spark, birth) in frame.group("spark").zip((1..).map(|k| f64::from(k) * 1e-4)) {
        close(spark.position().into(), [birth * (1.0 - birth), -5.0 * (1.0 - birth).powi(2)], 1e-9);
    }
    assert!(simulation.summary().steps < 500);
}

#[test]
fn looking_between_the_inputs_of_one_instant_changes_nothing() {
    let text = r#"world.quality = "exact"
        body = [{ name = "ball", count = 100, radius = 0.5, position = ["i", 0] }]
        rule = [{ name = "fast", when = "vx > 0.5" }]"#;
    let play = |looks: bool| {
        let (mut simulation, mut events) = (run(text, 0.5), Vec::new());
        for (ball, impulse) in
            [("ball[0]", [1.0, 0.0, 0.0]), ("ball[7]", [0.0, 1.0, 0.0]), ("ball[50]", [0.0, -1.0, 0.0])]
        {
            simulation.push(ball, impulse).unwrap();
            if looks {
                events.extend(simulation.take_events());
                assert_eq!(velocity(&simulation.frame(), "ball[0]").x, 0.0);
            }
        }
        simulation.advance(0.1).unwrap();
        events.extend(simulation.take_events());
        (simulation.frame().digest(), events, simulation.recorded_inputs())
    };
    let (digest, events, recorded) = play(false);
    assert_eq!(events.len(), 1);
    assert_eq!(play(true), (digest, events, recorded.clone()));
    assert_eq!(at(&format!("{text}\n{recorded}"), 0.6).digest(), digest);
}
