use serde_json::Value;

use crate::support::{Folder, SPRING, assert_near, spring_motion};

/// Repeatable noise with a standard deviation of 1, from a linear congruential generator with Knuth's constants.
fn noise(mut state: u64) -> impl FnMut() -> f64 {
    let mut uniform = move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };
    move || (0..12).map(|_| uniform()).sum::<f64>() - 6.0
}

/// 300 rows of time, position and velocity, at uneven times, with 2 mm and 5 cm/s of noise.
fn track() -> Vec<[f64; 3]> {
    let mut noise = noise(1);
    let times = (0..300).map(|k| f64::from(k) / 15.0 + 0.01 * f64::from(k % 3));
    times.map(|t| [t, spring_motion(t).0 + 0.002 * noise(), spring_motion(t).1 + 0.05 * noise()]).collect()
}

fn table(head: &str, row: impl Fn([f64; 3]) -> String) -> String {
    format!("{head}\n{}", track().into_iter().map(|values| row(values) + "\n").collect::<String>())
}

fn folder() -> Folder {
    Folder::with(&[("spring.toml", SPRING), ("plain.csv", &table("t,x", |[t, x, _]| format!("{t:.6},{x:.6}")))])
}

/// The truth must lie within four standard errors, and those must be under 1% of it.
#[track_caller]
fn assert_finds(fit: &Value, truths: &[(&str, f64)]) {
    for &(name, truth) in truths {
        let error = fit["params"][name]["error"].as_f64().unwrap_or_else(|| panic!("{fit}"));
        assert!(error < 0.01 * truth.abs(), "{fit}");
        assert_near(fit["params"][name]["value"].clone(), truth, 4.0 * error);
    }
}

#[test]
fn a_straight_line_has_the_textbook_errors() {
    let here = Folder::with(&[
        ("line.toml", "[params]\nx0 = 0\nv = 0\n[[body]]\nposition = ['x0', 0]\nvelocity = ['v', 0]\n"),
        ("line.csv", "t,x,y\n0,1.1,0\n1,2.8,0\n2,5.2,0\n3,6.8,0\n4,9.1,0\n"),
    ]);
    // The residuals about 1 + 2t are 0.1, −0.2, 0.2, −0.2, 0.1, and Σ(t − 2)² = 10. The empty y must not dilute them.
    let (params, variance) = (&here.json("fit line.toml line.csv --vary x0,v")["params"], 0.14f64 / 3.0);
    assert_near(params["x0"]["value"].clone(), 1.0, 1e-7);
    assert_near(params["v"]["value"].clone(), 2.0, 1e-7);
    assert_near(params["v"]["error"].clone(), (variance / 10.0).sqrt(), 1e-7);
    assert_near(params["x0"]["error"].clone(), (variance * (1.0 / 5.0 + 4.0 / 10.0)).sqrt(), 1e-7);
}

#[test]
fn a_poor_first_guess_finds_the_same_minimum() {
    let here = folder();
    for guess in ["k=7", "k=2", "k=18 --set b=0", "k=32 --set x0=1", "k=200 --set b=10", "k=0.5 --set x0=-0.1"] {
        let fit = here.json(&format!("fit spring.toml plain.csv --body cart --vary k,b,x0 --set {guess}"));
        assert_finds(&fit, &[("k", 8.0), ("b", 0.4), ("x0", 0.25)]);
        assert_near(fit["rms"].clone(), 0.002, 2e-4);
        assert_eq!(fit["warnings"], serde_json::json!([]), "{guess}");
    }
}

#[test]
fn exports_of_lab_programs_give_the_same_answer() {
    let here = folder();
    let comma = |text: String| text.replace('.', ",");
    let utf16 = |text: String| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let exports = [
        table("mass_A\t\t\r\nt\tx\tv\t\r", |[t, x, v]| comma(format!("{t:.6E}\t{x:.6E}\t{:.3E}\t\r", v.abs())))
            .into_bytes(),
        table("\"Latest: Time (s)\",\"Latest: Position (cm)\"", |[t, x, _]| format!("{:.6},{:.4}", t + 3.0, 100.0 * x))
            .into(),
        table("Vernier Format 2\ncart.cmbl\nLatest\nTime\tPosition\nt\tx\nms\tmm\n", |[t, x, _]| {
            format!("{:.4}\t{:.4}", 1e3 * t, 1e3 * x)
        })
        .into(),
        table("\"Time (s)\";\"Distance (cm)\"", |[t, x, _]| comma(format!("{t:E};{:E}", 100.0 * x))).into(),
        table("time_s;Cart position, mm", |[t, x, _]| format!("{t:.6};{:.4}", 1e3 * x)).into(),
        table("t,pos_x_cm", |[t, x, _]| format!("{t:.6},{:.4}", 100.0 * x)).into(),
        table("Time（s）,Position（cm）", |[t, x, _]| format!("{t:.6},{:.4}", 100.0 * x)).into(),
        utf16(table("Zeit / s\tx / m", |[t, x, _]| format!("{t:.6}\t{x:.6}\n\t").replace('-', "−"))),
    ];
    let want = here.json("fit spring.toml plain.csv --vary k,b")["params"]["b"]["value"].as_f64().unwrap();
    for export in exports {
        here.write("export.txt", export);
        let fit = here.json("fit spring.toml export.txt --vary k,b --set k=6");
        assert_eq!(fit["rows"], 300);
        assert_near(fit["params"]["b"]["value"].clone(), want, 1e-5);
    }
}

#[test]
fn gaps_are_skipped_and_noisy_velocities_do_not_spoil_good_positions() {
    let here = folder();
    let gappy = |[t, x, v]: [f64; 3]| match t {
        1.0..2.0 => format!("{t},,"),
        2.0..3.0 => format!("{t},{x},NaN"),
        _ => format!("{t},{x},{v}"),
    };
    here.write("both.csv", table("Time,Position,Velocity", gappy));
    let fit = here.json("fit spring.toml both.csv --vary k,b --set k=5");
    assert_finds(&fit, &[("k", 8.0), ("b", 0.4)]);
    assert_eq!(fit["rows"], 285);
    assert_near(fit["rms"].clone(), 0.002, 2e-4);
    assert_near(fit["columns"]["vx"]["rms"].clone(), 0.05, 5e-3);
}

#[test]
fn start_and_map_settle_the_clock_and_the_columns() {
    let here = folder();
    let rows = table("t,x,x\n4,9,9", |[t, x, _]| format!("{},7,{x}", t + 5.0));
    here.write("two.csv", rows.replace("\n5,", "\n4.5,"));
    here.refuses("fit spring.toml two.csv --vary k", &["ambiguous", "--map x=", "3: x"]);
    let fit = here.json("fit spring.toml two.csv --vary k,b --map x=3 --start '5000 ms'");
    assert_finds(&fit, &[("k", 8.0), ("b", 0.4)]);
    assert_eq!(fit["rows"], 299);
}

#[test]
fn bounces_are_fitted() {
    let scene = "[params]\ng = 6\ne = { value = 0.5, min = 0, max = 1 }\n[world]\ngravity = [0, '-g']\n\
                 [[body]]\nposition = [0, 2]\nrestitution = 'e'\n[[surface]]\ntype = 'plane'\nnormal = [0, 1]\n";
    let height = |t: f64| {
        let mut speed = (2.0f64 * 9.81 * 2.0).sqrt();
        let mut since_bounce = t + speed / 9.81;
        while since_bounce > 2.0 * speed / 9.81 {
            (since_bounce, speed) = (since_bounce - 2.0 * speed / 9.81, 0.85 * speed);
        }
        speed * since_bounce - 9.81 * since_bounce.powi(2) / 2.0
    };
    let mut noise = noise(2);
    let rows: String =
        (0..180).map(|k| f64::from(k) / 30.0).map(|t| format!("{t},{}\n", height(t) + 0.005 * noise())).collect();
    let here = Folder::with(&[("drop.toml", scene), ("drop.csv", &format!("Time (s),Height (m)\n{rows}"))]);
    assert_finds(&here.json("fit drop.toml drop.csv --vary g,e"), &[("g", 9.81), ("e", 0.85)]);
}

#[test]
fn params_that_the_data_cannot_settle_get_no_error_bar() {
    let here = folder();
    let command = "fit spring.toml plain.csv --vary k,b,mass,x0,unused --set k=6";
    let said = here.ends_with(0, command, &["cannot tell k, b and mass apart", "unused has no effect"]);
    assert!(said.out.contains("k is not determined"), "{}", said.out);
    let fit = here.json(command);
    assert!(fit["params"]["mass"]["error"].is_null());
    assert_finds(&fit, &[("x0", 0.25)]);
}

#[test]
fn bounds_hold_and_are_pointed_out() {
    let here = folder();
    here.write("bounded.toml", SPRING.replace("b = 0.4", "b = { value = 0.1, min = 0, max = 0.3 }"));
    here.ends_with(0, "fit bounded.toml plain.csv --vary k,b", &["b stopped at its max of 0.3", "pattern"]);
    assert_eq!(here.json("fit bounded.toml plain.csv --vary k,b")["params"]["b"]["value"], 0.3);
}

#[test]
fn a_fit_that_finds_nothing_prints_no_result() {
    let here = folder();
    here.write("ramp.csv", table("t,x", |[t, ..]| format!("{t},{}", 5.0 + t)));
    for arguments in ["ramp.csv --vary x0", "plain.csv --vary unused", "plain.csv --vary k --map y=x"] {
        assert_eq!(
            here.ends_with(1, &format!("fit spring.toml {arguments} -o fit.svg"), &["did not converge"]).out,
            ""
        );
    }
    assert_eq!(here.files(), ["plain.csv", "ramp.csv", "spring.toml"]);
}

#[test]
fn a_minimum_that_the_scene_cannot_reach_is_no_result() {
    let scene = "[params]\nv = 4\n[[body]]\nvelocity = ['1 + sqrt(v - 1)', 0]\n";
    let here = Folder::with(&[("a.toml", scene), ("slow.csv", "t,x\n0,0\n1,0.9\n2,1.8\n3,2.7\n")]);
    here.ends_with(1, "fit a.toml slow.csv --vary v", &["did not converge", "a min or a max"]);
}

#[test]
fn the_plot_shows_data_model_and_residuals() {
    let here = folder();
    here.ok("fit spring.toml plain.csv --vary k -o fit.svg");
    assert!(["x, data", "x, model", "residual", "k = "].iter().all(|words| here.read("fit.svg").contains(words)));
}

#[test]
fn bad_fits_name_their_cause() {
    let here = folder();
    for (data, phrase) in [
        ("t,x\n0,1\n1,2\n", "too few rows"),
        ("t,x\n", "too few rows"),
        ("a,x\n0,1\n1,2\n2,3\n", "--map t="),
        ("t,force\n0,1\n1,2\n2,3\n", "2: force"),
        ("t,x\n0,1\n1,two\n2,3\n", "bad.csv:3"),
        ("t,x (kg)\n0,1\n1,2\n2,3\n", "kg"),
    ] {
        here.write("bad.csv", data);
        here.refuses("fit spring.toml bad.csv --vary k,b", &[phrase]);
    }
    here.refuses("fit spring.toml plain.csv --vary mas", &["`mass`"]);
    here.refuses("fit spring.toml plain.csv --vary k --body car", &["`cart`"]);
    here.refuses("fit spring.toml plain.csv --vary k --map x=place", &["`place`"]);
    here.refuses("fit spring.toml missing.csv --vary k", &["missing.csv"]);
}

#[test]
fn a_loggers_times_and_units_are_understood() {
    let here = Folder::with(&[("line.toml", "[params]\nv = 1\n[[body]]\nvelocity = ['v', 0]\n")]);
    let write = |head: &str, times: [&str; 4]| {
        let rows: String = times.iter().zip([0, 1001, 1998, 3001]).map(|(t, x)| format!("{t},{x}\n")).collect();
        here.write("log.csv", format!("{head}\n{rows}"));
    };
    let (seconds, millis) = (["0", "0.5", "1", "1.5"], ["100", "600", "1100", "1600"]);
    let clock = ["23:59:59.050", "23:59:59.550", "00:00:00.050", "00:00:00.550"];
    for (head, times, flags) in [
        ("millis,x_mm", millis, ""),
        ("timestamp_ms,x_mm", millis, ""),
        ("Elapsed (msec),x_mm", millis, ""),
        ("time_millis,POSITION_MM", millis, ""),
        ("timestamp,x_mm", clock, "--end 1.5"),
        ("timestamp,x_mm", seconds, "--map t=timestamp"),
        ("millis,x_mm", millis, "--map t=millis --map x=x_mm"),
        ("t (ms),d (mm)", millis, "--map 't=t (ms)' --map 'x=d (mm)'"),
        ("t,range_mm", seconds, "--map x=2"),
    ] {
        write(head, times);
        let fit = here.json(&format!("fit line.toml log.csv --vary v {flags}"));
        assert_eq!(fit["rows"], 4, "{head}");
        assert_near(fit["params"]["v"]["value"].clone(), 2.0, 1e-6);
    }
    write("timestamp,x_mm", millis);
    here.refuses("fit line.toml log.csv --vary v", &["no heading is known as the time", "--map t=1", "1: timestamp"]);
}
