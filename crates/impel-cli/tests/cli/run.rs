use serde_json::json;

use crate::support::{Folder, SPRING, THROW, assert_near, cells, numbers, spring_motion};

const CROWD: &str = r#"
[world]
dimensions = 3
gravity = [0, -2, 0]
[[body]]
name = "dust"
count = 3
position = ["i", "random(0, 1)", 0]
velocity = [3, 0, 4]
vars = { charge = "-i" }
[[body]]
name = "rock"
mass = 7
"#;

fn folder() -> Folder {
    Folder::with(&[("throw.toml", THROW), ("spring.toml", SPRING), ("crowd.toml", CROWD)])
}

#[test]
fn samples_run_from_zero_up_to_and_including_the_end() {
    let here = folder();
    let times = |flags: &str| numbers(&here.ok(&format!("run spring.toml {flags} -o -")), "t");
    assert_eq!(times("--for 0.4 --every 0.1"), [0.0, 0.1, 0.2, 0.3, 0.4]);
    assert_eq!(times("--for 1 --every 0.4"), [0.0, 0.4, 0.8, 1.0]);
    assert_eq!(times("--for '500 ms' --fps 4"), [0.0, 0.25, 0.5]);
    assert_eq!(times("--for 0"), [0.0]);
    assert_eq!(times("").len(), 601);
    assert_eq!(times("--at '1 min,max(1, 2),1/4' --at 2"), [0.25, 2.0, 60.0]);
    here.write("fast.toml", format!("{SPRING}[view]\nspeed = 60\n"));
    assert_eq!(numbers(&here.ok("run fast.toml --for 3 -o -"), "t"), [0.0, 1.0, 2.0, 3.0]);
}

#[test]
fn a_stop_has_one_last_sample() {
    let here = folder();
    let table = here.ok("run throw.toml --every 1 -o -");
    assert!(table.starts_with("t,body,x,y,vx,vy\n0.0,ball,0.0,0.0,"), "{table}");
    assert_eq!(numbers(&table, "t").len(), 3);
    assert_near(numbers(&table, "t")[2], 2f64.sqrt(), 1e-12);
    assert_near(numbers(&table, "x")[2], 10.0, 1e-11);

    here.write("timed.toml", "[[body]]\n[[rule]]\nat = 2\nstop = true\n");
    assert_eq!(numbers(&here.ok("run timed.toml --every 1 -o -"), "t"), [0.0, 1.0, 2.0]);
}

#[test]
fn a_sample_at_a_repeating_rule_shows_the_state_after_it() {
    let here = Folder::with(&[("kicks.toml", "[[body]]\n[[rule]]\nevery = 0.1\nimpulse = [1, 0]\n")]);
    let kicks = numbers(&here.ok("run kicks.toml --for 3 --every 0.3 -o -"), "vx");
    assert_eq!(kicks, (0..=10).map(|k| f64::from(3 * k)).collect::<Vec<_>>());
}

#[test]
fn numbers_read_back_to_the_same_bits() {
    let values = [0.1 + 0.2, 1e-300, -123456789.12345679, 6.02214076e23];
    let scene: String = values.iter().map(|x| format!("[[body]]\nposition = [{x:e}, 0]\n")).collect();
    assert_eq!(numbers(&Folder::with(&[("a.toml", &scene)]).ok("run a.toml --at 0 -o -"), "x"), values);
}

#[test]
fn bodies_and_columns_can_be_chosen() {
    let here = folder();
    assert!(here.ok("run crowd.toml --at 0 -o -").starts_with("t,body,x,y,z,vx,vy,vz\n"));
    let table = here.ok("run crowd.toml --at 0 --bodies 'rock,dust[2]' --columns speed,ay,m,charge,qw,wx,radius -o -");
    assert_eq!(table.lines().take(2).last(), Some("0.0,dust[2],5.0,-2.0,1.0,-2.0,1.0,0.0,0.0"));
    assert_eq!(cells(&table, "body"), ["dust[2]", "rock"]);
    assert_eq!(cells(&here.ok("run crowd.toml --at 0 --bodies dust -o -"), "body").len(), 3);
    here.refuses("run crowd.toml --bodies rok -o -", &["rok", "`rock`"]);
    here.refuses("run throw.toml --columns z -o -", &["2D", "`z`", "spin"]);
    here.refuses("run throw.toml --columns x", &["-o"]);
}

#[test]
fn a_large_frame_keeps_its_order_on_any_number_of_threads() {
    let here = Folder::with(&[("many.toml", "[[body]]\ncount = 10000\nposition = ['i', 0]\n")]);
    let table = here.ok("run many.toml --at 0 --threads 3 -o -");
    assert_eq!(numbers(&table, "x"), (0..10000).map(f64::from).collect::<Vec<_>>());
    assert_eq!(table, here.ok("run many.toml --at 0 --threads 1 -o -"));
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let bodies = "name,x\n=1+1,0\n+a,0\n-b,0\n@c,0\n\"a,\"\"b\"\"\",1\n";
    let here = Folder::with(&[("bodies.csv", bodies), ("a.toml", "[[body]]\nfile = 'bodies.csv'\n")]);
    assert_eq!(cells(&here.ok("run a.toml --at 0 -o -"), "body"), ["'=1+1", "'+a", "'-b", "'@c", "a,\"b\""]);
}

#[test]
fn the_summary_accounts_for_the_energy() {
    let here = folder();
    let (summary, (x, v)) = (here.json("run spring.toml"), spring_motion(10.0));
    assert_eq!(
        (&summary["t"], &summary["bodies"], &summary["integrator"]),
        (&json!(10.0), &json!(1), &json!("adaptive"))
    );
    assert_near(summary["momentum"][0].clone(), 2.0 * v, 1e-10);
    assert_near(summary["energy"]["potential"].clone(), 4.0 * x * x, 1e-10);
    assert_near(summary["energy"]["work"]["air"].clone(), v * v + 4.0 * x * x - 0.25, 1e-9);
    assert!(summary.get("verify").is_none());
    assert_eq!(here.json("run throw.toml")["events"][0]["rule"], "landed");
    assert!(here.ok("run throw.toml").contains("t = 1.41421: landed (ball)"));
}

#[test]
fn only_results_reach_standard_output_and_no_terminal_means_no_colour() {
    let here = folder();
    let quiet = here.impel("run spring.toml --quiet");
    assert_eq!((quiet.out.as_str(), quiet.err.as_str()), ("", ""));
    let both = here.impel("run spring.toml --at 1 --json -o -");
    assert!(both.out.lines().count() == 2 && both.err.starts_with('{'), "{both:?}");
    assert!(!here.impel("run nothing.toml").err.contains('\x1b'));
}

#[test]
fn flags_override_the_scene() {
    let here = folder();
    assert_near(here.json("run throw.toml --set 'angle=30 deg' --set speed=20")["t"].clone(), 2.0, 1e-12);
    let coarse = here.json("run spring.toml --integrator euler --step 1/8 --for 1");
    assert_eq!(coarse["integrator"], "euler");
    assert_near(coarse["steps"].clone(), 8.0, 1.0);

    let random = here.impel("run crowd.toml --at 0 --seed random -o -");
    let seed = random.err.split_whitespace().last().unwrap();
    assert_eq!(here.ok(&format!("run crowd.toml --at 0 --seed {seed} -o -")), random.out);
    assert_ne!(here.ok(&format!("run crowd.toml --at 0 --seed 1{seed} -o -")), random.out);
}

#[test]
fn bad_flags_are_refused_before_the_run() {
    let here = folder();
    for (flags, phrase) in [
        ("--set sped=2", "speed"),
        ("--set speed", "="),
        ("--for -1", "negative"),
        ("--for '2 kg'", "time"),
        ("--every 0", "more than 0"),
        ("--every 1e-30 -o a.csv", "limit"),
        ("--fps 1/0", "finite"),
        ("--at 1,,2", "--at"),
        ("--at 1 --every 1", "--every"),
        ("--step 0", "step"),
        ("--integrator verlt", "verlet"),
        ("--threads 0", "limit"),
        ("--seed 1.5", "whole"),
        ("-o a.txt", ".csv"),
    ] {
        here.refuses(&format!("run throw.toml {flags}"), &[phrase]);
    }
    assert_eq!(here.files(), ["crowd.toml", "spring.toml", "throw.toml"]);
}

#[test]
fn verify_trusts_a_smooth_run_and_times_a_drift() {
    let here = folder();
    assert_eq!(here.json("run spring.toml --verify")["verify"]["agrees_until"], 10.0);
    assert_near(here.json("run throw.toml --verify")["verify"]["agrees_until"].clone(), 2f64.sqrt(), 1e-12);
    assert!(here.ok("run spring.toml --verify").contains("to the end"));

    // Euler falls too far by g·t·step/2, which is a thousandth of the whole fall of g·50 at t = 5. The twin is finer but
    // not exact, so the two part somewhat later.
    here.write("fall.toml", "[world]\ngravity = [0, -1]\nintegrator = 'euler'\nstep = 0.02\n[[body]]\n");
    assert_near(here.json("run fall.toml --verify")["verify"]["agrees_until"].clone(), 7.0, 2.0);
}

#[test]
fn verify_finds_a_hill_that_a_named_step_passes_over() {
    let here = folder();
    here.write("hill.toml", "world = { step = 1, duration = 40 }\nbody = [{ position = [-20.1, 0], velocity = [1, 0] }]\n[[force]]\npotential = 'exp(-(1000*x)^2)'");
    let summary = here.json("run hill.toml --verify");
    assert_eq!(summary["momentum"][0], 1.0);
    assert_near(summary["verify"]["agrees_until"].clone(), 20.1, 0.1);
}

#[test]
fn a_ledger_that_does_not_close_is_reported_unasked() {
    let here = folder();
    here.write(
        "comet.toml",
        "body = [{ position = [1, 0], velocity = [0, 0.2] }]\nforce = [{ potential = '-1/len(pos)' }]",
    );
    for command in ["run comet.toml", "run comet.toml --json", "run comet.toml -o -", "plot comet.toml x -o x.svg"] {
        assert!(!here.impel(command).err.contains("warning"), "{command}");
        here.ends_with(0, &format!("{command} --step 0.05"), &["ledger does not close"]);
    }
    // Back at rest after a whole swing, there is no energy left to weigh the error against but what it has had.
    here.write("swing.toml", "world = { step = 0.01, duration = '2*pi' }\nbody = [{ position = [1, 0] }]\nforce = [{ potential = '(x^2 - 1)/2' }]");
    assert_eq!(here.json("run swing.toml")["energy"]["closes"], true);
}

#[test]
fn turning_has_its_columns() {
    let flat = "[[body]]\nsize = [1, 1]\nspin = 0.5\n[[force]]\nforce = [3, 0]";
    let solid = "world.dimensions = 3\n[[body]]\nsize = [1, 1, 1]\nspin = [0, 0.5, 0]\n[[force]]\nforce = [0, 0, 3]";
    let here = Folder::with(&[("flat.toml", flat), ("solid.toml", solid)]);
    let (sin, cos) = 0.5f64.sin_cos();
    for (scene, columns, values) in [
        ("flat", "angle,spin,ax", &[1.0, 0.5, 3.0][..]),
        ("solid", "qx,qy,qz,qw,wx,wy,wz,az,z,vz", &[0.0, sin, 0.0, cos, 0.0, 0.5, 0.0, 3.0, 6.0, 6.0]),
    ] {
        let table = here.ok(&format!("run {scene}.toml --at 2 --columns {columns} -o -"));
        assert!(table.starts_with(&format!("t,body,{columns}\n")), "{table}");
        columns.split(',').zip(values).for_each(|(name, &value)| assert_near(numbers(&table, name)[0], value, 1e-6));
    }
}

#[test]
fn each_source_of_work_has_its_entry() {
    let ball = "[[body]]\nname = 'a'\nradius = 0.5\nvelocity = [2, 0]\n";
    let other = "[[body]]\nposition = [2, 0]\nradius = 0.5\n";
    for (rest, source, work) in [
        ("[[force]]\nforce = '[if(t < 1, 1, 0), 0]'", "force1", 2.5),
        (&format!("restitution = 0\n{other}restitution = 0"), "contacts", -1.0),
        (&format!("collisions = 'merge'\n{other}"), "merges", -1.0),
        ("[[link]]\ntype = 'spring'\nbetween = ['a', [-1, 0]]\nstiffness = 4\ndamping = 4", "links", -2.0),
        ("[[rule]]\nat = 1\nimpulse = [1, 0]", "rules", 2.5),
        ("[[body]]\nradius = 0.5\npath = '[3 - t, 0]'", "drives", 6.0),
        ("rates = { m = 0.1 }", "rates", 2.0),
    ] {
        let energy = &Folder::with(&[("a.toml", &format!("{ball}{rest}"))]).json("run a.toml")["energy"];
        assert!(energy["work"][source].as_f64().is_some_and(|got| (got - work).abs() < 1e-3), "{source}: {energy}");
    }
}

#[test]
fn the_summary_lists_the_first_ten_thousand_events() {
    let here = Folder::with(&[("a.toml", "[[body]]\n[[rule]]\nname = 'tick'\nevery = 1\nimpulse = [1, 0]\n")]);
    let events = here.json("run a.toml --for 10500")["events"].take();
    assert_eq!((events.as_array().unwrap().len(), &events[9999]["t"]), (10_000, &json!(10_000.0)));
}

#[test]
fn a_flag_that_does_nothing_is_pointed_out() {
    folder().ends_with(
        0,
        "run spring.toml --for 5 --at 1 --size 64x36",
        &["--for has no effect", "--size has no effect"],
    );
}
