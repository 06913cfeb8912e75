//! Links among wide bodies, solved together with their contacts.

use super::{FLAT, FLOOR, G, Trial, WEIGHTLESS};

/// Planks a unit long, hinged end to end from the origin along x.
fn planks(count: usize, more: &str) -> String {
    format!(
        "[[body]]; name = 'p'; count = {count}; size = [1, 0.1]; position = ['i + 0.5', 0]; {more}
         [[link]]; name = 'root'; type = 'rod'; between = [[0, 0], {{ body = 'p[0]', at = [-0.5, 0] }}]
         [[link]]; type = 'rod'; count = {}
         between = [{{ body = 'p[i]', at = [0.5, 0] }}, {{ body = 'p[i+1]', at = [-0.5, 0] }}]",
        count - 1
    )
}

/// A weight that hangs from the origin by sixty links, which weigh 0.6 and are six long between them.
fn hanging(mass: f64, top: &str) -> String {
    format!(
        "[[body]]; name = 'w'; mass = {mass}; position = [0, -6.1]
         [[body]]; name = 'k'; count = 60; mass = 0.01; position = [0, '-0.1*(i + 1)']
         [[link]]; name = 'top'; type = 'string'; between = [[0, 0], 'k[0]']; {top}
         [[link]]; type = 'rod'; count = 59; between = ['k[i]', 'k[i+1]']
         [[link]]; type = 'rod'; between = ['k[59]', 'w']"
    )
}

#[test]
fn a_long_hinged_chain_keeps_its_energy() {
    for last in [1.0, 100.0] {
        let chain = planks(60, &format!("collisions = 'none'; mass = 'if(i == 59, {last}, 1)'"));
        let (mut trial, fall) = (Trial::new(&[FLAT, &chain]), G * (1740.5 + 59.5 * last));
        for t in [2.0, 4.0, 6.0] {
            let gained = trial.at(t).has_modes([0, 60, 0]).below("len(p[59].pos)", 59.501).gained();
            assert!((-0.01 * fall..1e-4 * fall).contains(&gained), "{gained} of {fall} at {t}");
        }
    }
}

#[test]
fn a_heavy_load_does_not_stretch_a_light_chain() {
    let mut trial = Trial::new(&[FLAT, "sleep = false", &hanging(100.0, "")]);
    trial.at(1.0).has_modes([0, 61, 0]).near("w.y", -6.1, 1e-3).near("top.tension", 100.6 * G, 1.0);
}

#[test]
fn a_chain_that_sleeps_keeps_its_tension() {
    Trial::new(&[FLAT, &hanging(1.0, "")]).at(20.0).has_modes([0, 0, 61]).near("top.tension", 1.6 * G, 0.01);
}

#[test]
fn a_link_breaks_under_a_load_or_a_jerk_that_it_cannot_bear() {
    for (speed, breaks_at, holds) in [(0.0, 20.0, true), (0.0, 12.0, false), (3.0, 1e5, true), (3.0, 1e3, false)] {
        let chain = hanging(1.0, &format!("breaks_at = {breaks_at}; length = {}", 0.1 + speed * speed / (2.0 * G)));
        let y = Trial::new(&[FLAT, &chain]).at(2.0).get("w.y");
        assert_eq!(y > -7.0, holds, "at {y}, after a fall to {speed} on a string that bears {breaks_at}");
    }
}

#[test]
fn a_bridge_bears_its_load() {
    let deck = planks(12, "friction = 0.5; restitution = 0");
    let rest =
        "[[link]]; name = 'end'; type = 'string'; between = [[12, 0], { body = 'p[11]', at = [0.5, 0] }]; length = 0.4
        [[body]]; name = 'b'; count = 120; radius = 0.15; friction = 0.4; restitution = 0.2
        position = ['3 + 0.35*mod(i, 18) + 0.03*sin(i)', '0.5 + 0.35*floor(i/18)']
        [[force]]; type = 'drag'; linear = 2";
    let mut trial = Trial::new(&[FLAT, &deck, rest]);
    trial.at(10.0).all("b", |at| at.y > -2.0).balances(1.0);
    // The string pulls along itself, and the root pulls as hard sideways.
    let (tension, sine) = (trial.get("end.tension"), -trial.get("p[11].y + 0.5*sin(p[11].angle)") / 0.4);
    let ends = tension * sine + (trial.get("root.tension").powi(2) - tension * tension * (1.0 - sine * sine)).sqrt();
    assert!((ends / (132.0 * G) - 1.0).abs() < 0.01 && trial.top_speed("p") < 0.02, "the ends bear {ends}");
}

#[test]
fn a_wrecking_ball_brings_a_wall_down_and_gains_nothing() {
    let scene = "[[body]]; name = 'w'; radius = 0.8; mass = 500; position = [-7, 6]; restitution = 0.1
        [[body]]; name = 'b'; count = 100; size = [0.5, 0.5]; friction = 0.6; restitution = 0
        position = ['0.5*mod(i, 10)', '0.25 + 0.5*floor(i/10)']
        [[rope]]; from = [-2, 6]; to = 'w'; links = 10; mass = 10; radius = 0.1; pin = [0]";
    let (mut trial, mut furthest) = (Trial::new(&[FLAT, scene, FLOOR]), f64::MIN);
    for tenth in 1..=30 {
        assert!(trial.at(0.1 * f64::from(tenth)).below("len(w.pos - [-2, 6])", 5.005).gained() < 25.0);
        furthest = furthest.max(trial.get("w.x"));
    }
    assert!(furthest > 1.0 && trial.work("links").abs() < 0.1 * trial.work("contacts").abs());
}

#[test]
fn a_hinged_plank_bounces_with_its_energy() {
    // The row of balls makes the island wide. Only the first one hits the plank.
    let plank = "[[body]]; name = 'p'; size = [2, 0.1]; position = [1, 0]; restitution = 1
        [[link]]; type = 'rod'; between = [[0, 0], { body = 'p', at = [-1, 0] }]
        [[body]]; name = 'b'; count = 60; radius = 0.1; position = ['1.95 + 0.205*i', 0.5]; velocity = [0, -3]; restitution = 1";
    let mut trial = Trial::new(&[WEIGHTLESS, plank]);
    let spin = -2.0 * 3.0 * 1.95 / (1.0 + 4.01 / 12.0 + 1.95 * 1.95);
    trial.at(0.15).has_modes([0, 61, 0]).near("p.spin", spin, 0.01);
    assert!(trial.gained().abs() < 0.01);
}

#[test]
fn a_handle_that_lifts_a_chain_does_the_work() {
    let chain = "[[body]]; name = 'h'; keys = [{ t = 0, position = [0, 0] }, { t = 2, position = [0, 3] }]
        [[rope]]; from = 'h'; to = [0, -6]; links = 60; mass = 2";
    let mut trial = Trial::new(&[FLAT, chain]);
    let work = trial.at(2.1).balances(0.01).work("drives");
    assert!((work - 6.0 * G).abs() < 0.1 && trial.work("links").abs() < 0.1, "{work}");
}

/// A rope seven long, from a handle that follows a path along x to a point six from where that starts.
fn led(path: &str, pin: &str) -> Trial {
    let scene = format!(
        "[[body]]; name = 'h'; path = '[{path}, 0]'
         [[rope]]; name = 'c'; from = 'h'; to = [6, 0]; links = 60; length = 7; pin = [{pin}]
         [[force]]; type = 'drag'; linear = 0.05"
    );
    Trial::new(&[FLAT, &scene])
}

#[test]
fn a_chain_is_dragged_after_a_handle_that_jumps() {
    let mut trial = led("if(t < 0.5, 0, -5)", "");
    assert!(trial.at(0.6).has_modes([0, 60, 0]).top_speed("c") < 10.0);
    trial.at(1.0).near("len(c[30].pos - c[31].pos)", 7.0 / 60.0, 1e-4).below("len(c[30].pos - h.pos)", 3.51);
}

#[test]
fn a_chain_gives_way_to_an_impossible_pull_and_comes_to_rest() {
    let mut trial = led("-2*sin(pi*min(t, 1))", "60");
    let stretched =
        trial.at(2.0).has_modes([0, 59, 0]).below("len(c[30].pos - h.pos)", 4.0).get("len(c[30].pos - c[31].pos)");
    assert!(trial.at(5.0).below("len(c[30].pos - c[31].pos)", 0.99 * stretched).top_speed("c") < 0.1);
}

#[test]
fn a_gas_of_dumbbells_goes_wide_and_keeps_its_energy() {
    let atoms = |name: &str, x: f64| {
        format!(
            "[[body]]; name = '{name}'; count = 64; radius = 0.15; velocity = [0, 'normal(0, 2)']
             position = ['mod(i, 8) + {x}', 'floor(i/8) + 0.5']"
        )
    };
    let rest = "[[link]]; type = 'rod'; count = 64; between = ['a[i]', 'c[i]']
        [[surface]]; type = 'walls'; min = [0, 0]; max = [8, 8]";
    let mut trial = Trial::new(&[&atoms("a", 0.3), &atoms("c", 0.7), rest]);
    let start = trial.at(0.0).simulation.summary().energy.unwrap().start;
    assert!(trial.at(10.0).has_modes([0, 128, 0]).gained().abs() < 0.01 * start);
}
