use crate::support::{FADING, Folder, THROW, assert_near, cells, numbers};

const SWEEP: &str = "sweep throw.toml --vary 'speed=5,36 km/h' --vary angle=0.2:1.2:6 --measure range=ball.x";

fn folder() -> Folder {
    Folder::with(&[("fading.toml", FADING), ("throw.toml", THROW)])
}

#[test]
fn rows_follow_the_grid_and_the_closed_form() {
    let table = folder().ok(SWEEP);
    assert!(table.starts_with("run,speed,angle,range,error\n0,5.0,0.2,"), "{table}");
    let [run, speed, angle, range] = ["run", "speed", "angle", "range"].map(|name| numbers(&table, name));
    assert_eq!(angle, [0.2, 0.4, 0.6, 0.8, 1.0, 1.2].repeat(2));
    for k in 0..12 {
        assert_eq!((run[k], speed[k]), (k as f64, if k < 6 { 5.0 } else { 10.0 }));
        assert_near(range[k], speed[k].powi(2) * (2.0 * angle[k]).sin() / 10.0, 1e-11);
    }
}

#[test]
fn angles_keep_every_digit_and_degrees_without_a_unit_get_a_warning() {
    let here = Folder::with(&[("a.toml", &THROW.replace("\"45 deg\"", "{ value = '45 deg', max = '90 deg' }"))]);
    let said = here.impel("sweep a.toml --vary 'angle=0:90 deg:3' --measure t");
    assert_eq!((numbers(&said.out, "angle")[1], said.err.as_str()), (std::f64::consts::FRAC_PI_4, ""));
    here.ends_with(0, "sweep a.toml --vary angle=20:70:2 --measure t", &["radians"]);
}

#[test]
fn each_row_is_what_a_run_gives_on_any_number_of_threads() {
    let here = folder();
    here.write("dice.toml", "[params]\nc = 0\n[[body]]\nname = 'die'\nvelocity = ['random(1, 2)', 0]\n[[force]]\ntype = 'drag'\nquadratic = 'c'\n");
    let sweep = |threads| {
        here.ok(&format!(
            "sweep dice.toml --vary c=0:1:50 --vary seed=0:9:10 --measure die.pos --for 2 --threads {threads}"
        ))
    };
    let table = sweep(1);
    assert_eq!(table, sweep(4));
    assert_eq!(cells(&table, "seed")[497], "7");
    assert_eq!(
        cells(&table, "die.pos.x")[497..498],
        cells(&here.ok("run dice.toml --set c=1 --seed 7 --at 2 -o -"), "x")
    );
}

#[test]
fn shards_join_into_the_whole() {
    let here = folder();
    let whole = here.ok(SWEEP);
    for (k, n) in [(0, 5), (4, 5), (13, 20)] {
        let own = whole.lines().skip(1 + k).step_by(n);
        let shard = here.ok(&format!("{SWEEP} --shard {k}/{n}"));
        assert!(shard.lines().eq(whole.lines().take(1).chain(own)), "{shard}");
    }
}

#[test]
fn a_failed_run_fills_its_error_cell_and_the_rest_go_on() {
    let said =
        folder().ends_with(0, "sweep fading.toml --vary limit=20,1,20 --measure v=probe.vx", &["1 of 3 runs failed"]);
    let (values, errors) = (cells(&said.out, "v"), cells(&said.out, "error"));
    assert!(values[1].is_empty() && errors[1].contains("fading") && errors[2].is_empty(), "{}", said.out);
    assert_near(values[2].parse::<f64>().unwrap(), (20f64.powf(1.5) - 10f64.powf(1.5)) * 2.0 / 3.0, 1e-9);
    assert_eq!(values[0], values[2]);
}

#[test]
fn a_measure_of_a_removed_body_is_empty() {
    let here = Folder::with(&[("a.toml", &THROW.replace("stop = true", "remove = true"))]);
    assert!(here.ok("sweep a.toml --vary speed=1 --measure x=ball.x --measure late=t>=1").ends_with("0,1.0,,1.0,\n"));
}

/// Leaves `out.partial.csv` as a sweep does that runs out of room. Gives its text.
#[cfg(unix)]
fn cut_short(here: &Folder, sweep: &str) -> String {
    let said = here.after("ulimit -f 2", &format!("{sweep} -o out.csv"));
    assert!(said.status == Some(1) && said.err.contains("out.partial.csv"), "{said:?}");
    here.read("out.partial.csv")
}

#[cfg(unix)]
#[test]
fn resume_keeps_finished_runs_and_drops_half_a_row() {
    let (here, sweep) = (folder(), "sweep throw.toml --vary angle=0.2:1.2:200 --measure range=ball.x --shard 1/2");
    let whole = here.ok(sweep);
    cut_short(&here, sweep);
    // A value that no run gives shows that this one was not done again.
    let marked = whole.replace(&cells(&whole, "range")[0], "777.0");
    let three_lines: usize = marked.split_inclusive('\n').take(3).map(str::len).sum();
    here.write("out.partial.csv", &marked[..three_lines + 14]);
    here.refuses(&format!("{} --resume -o out.csv", sweep.replace("1/2", "0/2")), &["line 2 is from another sweep"]);
    here.ends_with(0, &format!("{sweep} --resume --threads 1 -o out.csv"), &["after 2 runs"]);
    assert_eq!(here.read("out.csv"), marked);
    assert_eq!(here.files(), ["fading.toml", "out.csv", "throw.toml"]);
    here.ends_with(0, &format!("{sweep} --resume -o out.csv"), &["first run"]);
    assert_eq!(here.read("out.csv"), whole);
}

#[test]
fn plots_show_one_or_two_varied_names() {
    let here = folder();
    here.ok("sweep throw.toml --vary angle=0.2:1.2:6 --measure range=ball.x --measure flight=t -o curves.svg");
    assert!(["angle", "range", "flight"].iter().all(|word| here.read("curves.svg").contains(&format!(">{word}<"))));
    here.ok(&format!("{SWEEP} -o map.svg -o map.png"));
    assert!(["speed", "angle", "range"].iter().all(|word| here.read("map.svg").contains(&format!(">{word}<"))));
    assert!(std::fs::read(here.path("map.png")).unwrap().starts_with(b"\x89PNG"));
    here.refuses(&format!("{SWEEP} --vary seed=1,2 -o three.svg"), &["one or two"]);
}

#[test]
fn bad_sweeps_are_refused() {
    let here = folder();
    for (flags, phrase) in [
        ("--vary angel=1,2", "`angle`"),
        ("--vary angle=1:2", "FROM:TO:COUNT"),
        ("--vary angle=1:2:0.1", "how many"),
        ("--vary 'angle=1 kg'", "kg"),
        ("--vary angle=1 --vary angle=2", "twice"),
        ("--vary angle=1 --set angle=2", "both set and varied"),
        ("--vary seed=0:1:3", "whole"),
        ("--vary angle=0:1:1e6 --vary speed=0:1:1e6", "limit"),
        ("--vary angle=1 --shard 2/2", "less than N"),
        ("--vary angle=1 --measure y=bal.y", "ball"),
        ("--vary angle=1 --shard 0/2 --seed random", "same seed"),
        ("--vary angle=1 --resume", "FILE.csv"),
    ] {
        here.refuses(&format!("sweep throw.toml --measure x=ball.x {flags}"), &[phrase]);
    }
}

#[cfg(unix)]
#[test]
fn resume_refuses_any_change_even_one_that_the_last_row_does_not_show() {
    let (here, sweep) = (folder(), "sweep throw.toml --vary angle=0:1:200 --measure range=ball.x");
    let scene = format!("{THROW}[[body]]\nfile = 'far.csv'\n");
    let restore =
        || [("throw.toml", scene.as_str()), ("far.csv", "x,y\n1,1e6")].map(|(name, text)| here.write(name, text));
    restore();
    let partial = cut_short(&here, sweep);
    let refuses = |sweep: &str, phrase: &str| {
        here.refuses(&format!("{sweep} --resume -o out.csv"), &[phrase, "--restart"]);
        assert_eq!(here.read("out.partial.csv"), partial);
        restore();
    };
    for flag in ["--set speed=10", "--for 100", "--step 0.1", "--integrator adaptive"] {
        refuses(&format!("{sweep} {flag}"), &format!("{} has changed", flag.split(' ').next().unwrap()));
    }
    refuses(&format!("{sweep} --seed 5"), "the seed has changed");
    refuses(&format!("{sweep}+0"), "--measure has changed");
    here.write("throw.toml", format!("{scene}mass = 2"));
    refuses(sweep, "the scene has changed");
    here.write("far.csv", "x,y\n2,1e6");
    refuses(sweep, "far.csv has changed");
    let record = here.read("out.partial.sweep");
    std::fs::remove_file(here.path("out.partial.sweep")).unwrap();
    refuses(sweep, "out.partial.sweep");
    here.write("out.partial.sweep", record);
    here.ends_with(0, &format!("{sweep} --resume -o out.csv"), &["going on"]);
    assert_eq!(here.read("out.csv"), here.ok(sweep));
}

#[cfg(unix)]
#[test]
fn no_other_job_destroys_a_partial_file_unasked() {
    let (here, sweep) = (folder(), "sweep throw.toml --vary angle=0:1:200 --measure range=ball.x");
    let partial = cut_short(&here, sweep);
    here.refuses(&format!("{sweep} -o out.csv"), &["--resume", "--restart"]);
    here.ok("run throw.toml -o out.csv");
    here.ends_with(1, "run fading.toml -o out.csv", &["out.partial-2.csv"]);
    assert_eq!(here.read("out.partial.csv"), partial);
    here.ok(&format!("{sweep} --restart -o out.csv"));
    assert_eq!(here.files(), ["fading.toml", "out.csv", "out.partial-2.csv", "throw.toml"]);
}

#[test]
fn headings_stay_text_in_a_spreadsheet() {
    let table = folder().ok("sweep throw.toml --vary speed=1 --measure=-ball.x --measure=@a=t --measure=＋b=t");
    assert!(table.starts_with("run,speed,'-ball.x,'@a,'＋b,error\n"), "{table}");
}
