//! Made-up measurements, in the layouts that instruments, spreadsheets and JPL Horizons export.

use std::io::{Cursor, Write};

use crate::support::{Folder, assert_near, cells, numbers};

const FALL: &str = "params = { y0 = 1, w = 0, g = -1, c = 0 }\nworld.gravity = [0, 'g']\n\
                    body = [{ position = [0, 'y0'], velocity = [0, 'w'] }]\nforce = [{ type = 'drag', quadratic = 'c' }]";
const BODIES: &str = "world.dimensions = 3\nbody = [{ file = 'data' }]";

fn export(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/cli/exports/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn text(name: &str) -> String {
    String::from_utf8(export(name)).unwrap()
}

fn folder(scene: &str, data: impl AsRef<[u8]>) -> Folder {
    let here = Folder::with(&[("a.toml", scene)]);
    here.write("data", data);
    here
}

#[track_caller]
fn assert_fits(here: &Folder, flags: &str, truths: &[(&str, f64, f64)]) {
    let fit = here.json(&format!("fit a.toml data {flags}"));
    truths.iter().for_each(|&(name, truth, within)| assert_near(fit["params"][name]["value"].clone(), truth, within));
}

#[test]
fn horizons_tables_are_read_in_each_layout_with_their_units() {
    let (default, csv) = (text("horizons-default.txt"), text("horizons-csv.txt"));
    let unlabelled =
        ["VX=", "VY=", "VZ=", "X =", "Y =", "Z ="].iter().fold(default.clone(), |text, label| text.replace(label, " "));
    let json = serde_json::json!({ "signature": { "version": "1.2" }, "result": default }).to_string();
    for (data, length, time) in [
        (csv.clone(), 1e3, 1.0),
        (csv.replace('\n', ",,\r\n"), 1e3, 1.0),
        (default.clone(), 1e3, 1.0),
        (unlabelled, 1e3, 1.0),
        (json, 1e3, 1.0),
        (default.replace("KM-S", "KM-D"), 1e3, 86_400.0),
        (csv.replace("KM-S", "AU-D"), 149_597_870_700.0, 86_400.0),
    ] {
        let said = folder(BODIES, &data).impel("run a.toml --at 0 -o -");
        assert_eq!((numbers(&said.out, "x").len(), said.err.as_str()), (4, ""), "{data}");
        assert_near(numbers(&said.out, "x")[0] / length, 2e8, 1e-6);
        assert_near(numbers(&said.out, "vx")[3] * time / length, -8.440909046014694, 1e-12);
    }
    for (data, phrase) in [
        (csv.replace("Output units", "Units"), "`Output units`"),
        (csv.replace("$$EOE", ""), "cut short"),
        (csv.replace(" X,", " EC,").replace(" VX,", " QR,"), "Vector Table"),
        (default.replacen(" Z = 0.000000000000000E+00", "", 1), "data:16:1: this record has 6 values"),
        (csv.clone() + &csv.replace("Sun (10)", "Earth (399)"), "centre"),
    ] {
        folder(BODIES, data).refuses("check a.toml", &[phrase]);
    }
}

#[test]
fn horizons_tables_of_one_row_each_are_named_bodies() {
    let csv = text("horizons-csv.txt");
    let one: String =
        csv.split_inclusive('\n').filter(|line| !line.contains("A.D.") || line.contains("Jan-01")).collect();
    let both = one.clone() + &one.replace("Example (999)", "433 Eros (A898 PA)   {source: JPL}");
    assert_eq!(cells(&folder(BODIES, both).ok("run a.toml --at 0 -o -"), "body"), ["Example", "433 Eros"]);
    folder(BODIES, one.clone() + &one.replace("2462502.5", "2462503.5")).refuses("check a.toml", &["in its time"]);
}

#[test]
fn an_orbit_is_fitted_to_a_horizons_table() {
    let scene = "params.gm = 1e20\nworld.dimensions = 3\n\
                 body = [{ position = [2e11, 0, 0], velocity = [0, 25759.70108696916, 0] }]\n\
                 force = [{ acceleration = '-gm*pos/len(pos)^3' }]";
    // The table is of a circle, so GM = v²·r.
    let truth = 25759.70108696916f64.powi(2) * 2e11;
    assert_fits(&folder(scene, export("horizons-default.txt")), "--vary gm", &[("gm", truth, 1e-6 * truth)]);
}

#[test]
fn each_quantity_goes_by_its_own_clock() {
    // Made from y = 0.2·t². By the first clock, the velocity would start at 0.2.
    let data = text("phyphox-two-clocks.csv");
    for (data, flags) in
        [(data.clone(), ""), (data.clone(), "--map t=1"), (data.replace("Time (velocity)", "Velocity time"), "")]
    {
        assert_fits(&folder(FALL, data), &format!("--vary w,g,y0 {flags}"), &[("w", 0.0, 0.02), ("g", 0.4, 0.01)]);
    }
    folder(FALL, "Time (s),System time (s),y\n0,9,1\n1,10,2\n2,11,3")
        .refuses("fit a.toml data --vary w", &["which column is t"]);
}

#[test]
fn accelerations_are_fitted() {
    let scene = "params = { k = 30, c = 0.1, x0 = 0.1 }\nbody = [{ position = ['x0', 0] }]\nforce = [{ force = '[-k*x - c*vx, 0]' }]";
    let data = text("phyphox-accelerometer.csv");
    assert_fits(
        &folder(scene, &data),
        "--vary k,c,x0 -o fit.svg",
        &[("k", 40.0, 1e-5), ("c", 0.3, 1e-5), ("x0", 0.05, 1e-6)],
    );
    assert_fits(&folder(scene, data.replace("(m/s^2)", "(g)")), "--vary k,c,x0", &[("x0", 0.05 * 9.80665, 1e-5)]);
    // Beside positions they count only when asked for.
    let here = folder(FALL, "t,y,ay\n0,1,-2.1\n1,0,-1.9\n2,-3,-2.1\n3,-8.01,-1.9");
    assert!(here.json("fit a.toml data --vary g")["columns"]["ay"].is_null());
    assert_near(here.json("fit a.toml data --vary g --map ay=ay")["columns"]["ay"]["rms"].clone(), 0.1, 1e-3);
}

#[test]
fn end_leaves_out_what_follows_the_landing() {
    let here = folder(FALL, export("capstone-tail.csv"));
    let flags = "--vary c,y0 --set g=-9.81 --set c=5 --map y=2 --end '900 ms'";
    assert_fits(&here, flags, &[("c", 6.0, 0.1), ("y0", 1.2, 0.01)]);
    assert_eq!(here.json(&format!("fit a.toml data {flags}"))["rows"], 19);
    here.refuses("fit a.toml data --vary c --start 1 --end 0.5", &["later than --start"]);
    here.refuses("fit a.toml data --vary c --end 0.01", &["1 row of values up to --end"]);
}

#[test]
fn a_flag_or_a_chosen_column_chooses_the_run() {
    let data = text("capstone-two-runs.csv");
    let rows = data.split_once('\n').unwrap().1;
    for headings in [
        data.lines().next().unwrap(),
        "Run 1: Time (s),Run 1: Position (m),Latest: Time (s),Latest: Position (m)",
        "Time,Position,Time,Position",
    ] {
        let here = folder(FALL, format!("{headings}\n{rows}"));
        for (flags, height) in [
            ("--run 2 --map y=Position", 1.4),
            ("--map y=4", 1.4),
            ("--map t=3 --map y=Position", 1.4),
            ("--map y=2", 1.2),
        ] {
            assert_fits(&here, &format!("--vary c,y0 --set g=-9.81 --set c=5 {flags}"), &[("y0", height, 0.01)]);
        }
        here.refuses("fit a.toml data --vary c", &["several runs", "--run 2"]);
        here.refuses("fit a.toml data --vary c --run 3", &["no run 3"]);
        here.refuses("fit a.toml data --vary c --run 2 --map y=2", &["not in the run"]);
    }
    // A run goes by the number in its name, and runs may share their times.
    let here = folder(FALL, "Time (s),y (m) Run #4,y (m) Run #7\n0,1,1\n1,0,-1\n2,-3,-7");
    assert_fits(&here, "--vary g --run 7", &[("g", -4.0, 1e-6)]);
}

#[test]
fn a_lone_position_is_the_distance_along_the_motion() {
    let ramp = "params.mu = { value = 0.1, min = 0, max = 1 }\nworld.gravity = [0, -9.81]\nbody = [{}]\n\
                surface = [{ type = 'plane', normal = '[0.5, sqrt(3)/2]', friction = 'mu' }]";
    let a = 9.81 * (0.5 - 0.23 * 0.75f64.sqrt());
    let table = |head: &str, row: &dyn Fn(f64) -> String| {
        (0..20).map(|k| f64::from(k) / 20.0).fold(head.to_owned(), |text, t| format!("{text}\n{t},{}", row(t)))
    };
    // A sensor at the top of the ramp, one at its foot, and one that gives only the velocity.
    for (data, flags) in [
        (table("Time,Position", &|t| format!("{}", a * t * t / 2.0)), ""),
        (table("Time,Position", &|t| format!("{}", a * t * t / 2.0)), "--set mu=0.7"),
        (table("Time,Position,Velocity", &|t| format!("{},{}", 1.8 - a * t * t / 2.0, -a * t)), ""),
        (table("Time,Velocity", &|t| format!("{}", a * t)), ""),
    ] {
        assert_fits(&folder(ramp, data), &format!("--vary mu {flags} -o fit.svg"), &[("mu", 0.23, 1e-6)]);
    }
}

#[test]
fn workbooks_are_read_and_a_sheet_can_be_chosen() {
    assert_fits(&folder(FALL, export("drop.xlsx")), "--vary y0,g", &[("y0", 2.0, 1e-2), ("g", -9.81, 1e-2)]);
    let here = folder(FALL, export("drops.xls"));
    assert_fits(&here, "--vary y0,g", &[("g", -9.81, 1e-4)]);
    here.ends_with(0, "fit a.toml data --vary y0,g", &["`Earth` is read, and not `Moon`"]);
    assert_fits(&here, "--vary y0,g --sheet moon", &[("g", -1.62, 1e-4)]);
    here.refuses("fit a.toml data --vary g --sheet Mars", &["`Metadata`, `Earth` or `Moon`"]);
}

/// The sample workbook, with other cells. Each is its place and its text; one that reads as a number is stored as one.
fn workbook<'a>(cells: impl IntoIterator<Item = (String, &'a str)>) -> Vec<u8> {
    let cell = |(place, text): (String, &str)| match text.parse::<f64>() {
        Ok(_) => format!("<row><c r='{place}'><v>{text}</v></c></row>"),
        Err(_) => format!("<row><c r='{place}' t='inlineStr'><is><t>{text}</t></is></c></row>"),
    };
    let sheet =
        format!("<worksheet><sheetData>{}</sheetData></worksheet>", cells.into_iter().map(cell).collect::<String>());
    let mut sample = zip::ZipArchive::new(Cursor::new(export("drop.xlsx"))).unwrap();
    let mut book = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in ["xl/workbook.xml", "xl/_rels/workbook.xml.rels", "_rels/.rels"] {
        book.raw_copy_file(sample.by_name(name).unwrap()).unwrap();
    }
    let packed = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::DEFLATE);
    book.start_file("xl/worksheets/sheet1.xml", packed).unwrap();
    book.write_all(sheet.as_bytes()).unwrap();
    book.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_keeps_its_numbers_and_places_its_mistakes() {
    let book = |last| {
        let cells = [("B3", "name"), ("C3", "x"), ("B4", "433"), ("C4", "1.234"), ("B5", "\"a\", b"), ("C5", last)];
        workbook(cells.map(|(place, text)| (place.to_owned(), text)))
    };
    let table = folder(BODIES, book("0,5")).ok("run a.toml --at 0 -o -");
    assert_eq!(
        (cells(&table, "body"), numbers(&table, "x")),
        (vec!["433".into(), "\"a\", b".into()], vec![1.234, 0.5])
    );
    folder(BODIES, book("1,234")).refuses("check a.toml", &["data:5:", "may mean 1.234 or 1234"]);
}

#[test]
fn hostile_and_damaged_workbooks_are_refused() {
    let bomb = workbook([("A1".to_owned(), "x".repeat(20 << 20).as_str())]);
    let sparse = workbook((1..=2000).map(|row| (format!("XFD{row}"), "1")));
    for data in [bomb, sparse] {
        folder(BODIES, data).refuses("check a.toml", &["past the limit of 512 MiB, or of 100 times"]);
    }
    folder(BODIES, workbook([("A4000000000".to_owned(), "1")])).refuses("check a.toml", &["Excel workbook"]);
    for name in ["drop.xlsx", "drops.xls"] {
        let whole = export(name);
        folder(BODIES, &whole[..whole.len() / 2]).refuses("check a.toml", &["Excel workbook"]);
    }
}
