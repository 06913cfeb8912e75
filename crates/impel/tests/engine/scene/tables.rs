//! Tables as people and programs save them.

use impel::internal::{Column, Compiled, Grid, Table};
use impel_formula::Dimension;

use super::{column, start_of, with_file};

const SCENE: &str = "[[body]]\nfile = 'bodies.csv'\nmass = 7\nradius = 'm/10'\nvars = { charge = 0 }";
const CLEAN: &str = "name,mass,x,y,charge\nSöl,2.5,1000.5,-2,0.25\nMother Terra,1,3,4,0\n";

#[test]
fn a_file_of_bodies_reads_the_same_however_it_is_saved() {
    let want = with_file(SCENE, CLEAN.as_bytes()).unwrap();
    assert_eq!(
        [Column::POSITION[0], Column::RADIUS, Column::var(0)].map(|c| column(&want, c)),
        [[1000.5, 3.0], [0.25, 0.1], [0.25, 0.0]]
    );
    let rows = CLEAN.split_once('\n').unwrap().1;
    for text in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace("1000.5", "1.0005×10^5 cm").replace("0.25", "2.5 × 10⁻¹"),
        CLEAN.replace(',', "\t").replace('-', "−"),
        CLEAN.replace(',', ";").replace("1000.5", "1 000.5").replace('.', ","),
        CLEAN.replace("1000.5", "\"1,000.5\"").replace('\n', ",,\n"),
        format!("sep=|\n{}", CLEAN.replace(',', "|")),
        format!(
            "My planets,,,,\nMade in,2024\n\n Name , MASS,X,Y,Charge\n,,,,\n{rows}\nTotal,3.5,,,0.25\nSource: a book\n"
        ),
        format!("# name,m,x,y,charge\n# a remark\n{rows}"),
        "name,mass (g),x [cm],y_mm,charge\nSöl,2500,100050,-2000,0.25\nMother Terra,1000,300,4000,0".to_owned(),
        format!("name,mass,x,y,charge\n-,kg,-,-,-\n{rows}"),
        "name,mass,x,y,charge\n,g,m,m,\nSöl,2500,1.0005 km,-2,0.25\nMother Terra,1000,3,4,0".to_owned(),
        "name  mass  x  y  charge\nSöl  2.5  1000.5  -2  0.25\n\"Mother Terra\"  1  3  4  0 \n".to_owned(),
    ] {
        let scene = with_file(SCENE, text.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(start_of(&scene), start_of(&want), "{text}");
        assert_eq!([0, 1].map(|index| scene.model().body_name(0, index)), ["Söl", "Mother Terra"]);
    }
}

#[test]
fn mistakes_in_a_file_of_bodies_are_placed_in_it() {
    for (text, words) in [
        (CLEAN.replace("3,4", "3,four"), "bodies.csv:3:18: `four` is not a number"),
        (CLEAN.replace("2.5", "-2.5"), "bodies.csv:2:5: `mass` must be 0 or more"),
        (CLEAN.replace("Mother Terra", "Söl"), "line 2 has this name already"),
        (CLEAN.replace('.', ","), "semicolons or tabs"),
        (CLEAN.replace("x,", "x (kg),"), "a length"),
        (CLEAN.replace("x,", "m,"), "gives `m` already"),
        ("x\ty\n1,234\t5".to_owned(), "may mean 1.234 or 1234"),
        ("1,2\n3,4".to_owned(), "no column has a known heading"),
        ("x,y".to_owned(), "no rows"),
        ("name,x\n“a, b”,1".to_owned(), "curly quotes"),
        ("“name”,“x”\n“a”,“1”".to_owned(), "curly quotes"),
        (" \n".to_owned(), "empty"),
    ] {
        let said = with_file(SCENE, text.as_bytes()).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn unused_columns_and_empty_cells_get_warnings() {
    let scene = with_file(SCENE, b"mass,z,radus\n1,2,3\n,5,6").unwrap();
    let said: Vec<_> = scene.warnings().iter().map(|warning| warning.message()).collect();
    assert!(
        matches!(said[..], [z, radius, gap] if z.contains("2 dimensions") && radius.contains("`radius`") && gap.contains("missing")),
        "{said:?}"
    );
    assert_eq!(column(&scene, Column::MASS), [1.0, 7.0]);
    assert!(with_file(SCENE, "name,x\n“a”,1".as_bytes()).unwrap().warnings()[0].message().contains("curly quotes"));
}

#[test]
fn no_gap_or_heading_leaves_a_default_in_place_of_a_value() {
    let bare = "[[body]]\nfile = 'bodies.csv'\n";
    for (text, words, key) in [
        ("name,mass,x\nearth,6e24,1\nmars,,2", "bodies.csv:3:6: this row has no `mass`", "mass = 7"),
        ("name,mass\nearth,6e24\nmars,", "no `mass`", "mass = 7"),
        ("name,mass\nmars,N/A\nearth,6e24", "no `mass`", "mass = 7"),
        ("name,mass\nA,\nB,2", "no `mass`", "mass = 7"),
        ("x,y\n1,2\n3", "no `y`", "position = [0, 0]"),
        ("x,vx\n1,-\n3,4", "no `vx`", "velocity = [0, 0]"),
        ("x,radius\n1,\n3,4", "no `radius`", "radius = 1"),
        ("x,weight (N)\n1,2", "default mass", "mass = 7"),
        ("x,weight\n1,2", "default mass", "mass = 7"),
        ("x,Masse\n1,2", "default mass", "mass = 7"),
        ("x,Hmotnost (g)\n1,2", "default mass", "mass = 7"),
        ("x,radus\n1,2", "default radius", "radius = 1"),
        ("x,Diameter (km)\n1,2", "default radius", "radius = 1"),
        ("mass,Abstand (au)\n1,2", "default position", "position = [0, 0]"),
        ("x,Orbital speed\n1,2", "default velocity", "velocity = [0, 0]"),
    ] {
        let said = with_file(bare, text.as_bytes()).err().unwrap_or_else(|| panic!("{text}")).to_string();
        assert!(said.contains(words), "{said}");
        assert_eq!(with_file(&format!("{bare}{key}"), text.as_bytes()).unwrap().warnings().len(), 1, "{text}");
    }
    // Columns that stand in for no default only get a warning.
    assert!(with_file(bare, b"t,id,x,vx,ax,speed,year (d),perihelion (au)\n0,1,2,3,4,5,6,7").is_ok());
}

#[test]
fn other_spellings_of_headings_are_understood() {
    let want = start_of(&with_file(SCENE, b"mass,x,y,vx,vy\n2000,2,3,4,5").unwrap());
    for text in [
        "weight (kg),pos_x,Y position,v_{x},vel y\n2000,2,3,4,5",
        "Mass (10^3 kg),x0,y0,vx0,vy0\n2,2,3,4,5",
        "Mass (×10³ kg),weight (N),x (1000 mm),y,vx,vy\n2,9,2,3,4,5",
    ] {
        assert_eq!(start_of(&with_file(SCENE, text.as_bytes()).unwrap()), want, "{text}");
    }
}

#[test]
fn a_line_of_prose_is_never_a_body() {
    let scene = "[[body]]\nfile = 'bodies.csv'\nmass = 7\nposition = [0, 0]";
    let table = |separator: &str, line: &str| {
        let row = |row: &str| row.replace(',', separator) + "\n";
        let rows = [row("name,mass,x"), row("a,1,2"), row("b,3,4")];
        (1..=3).map(move |place| rows[..place].concat() + line + "\n" + &rows[place..].concat()).collect::<Vec<_>>()
    };
    for (separator, line) in [
        (",", "All values are rounded,,"),
        (",", "Outer planets"),
        (",", "Planets"),
        (",", "Source: NASA, 2024"),
        (",", "Some Group, Some System"),
        (",", "Subtotal,1,2"),
        (";", "Notes:;;"),
        (",", "********"),
        (" ", "Measured on 3 May by us"),
    ] {
        for text in table(separator, line) {
            let read = with_file(scene, text.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(column(&read, Column::MASS), [1.0, 3.0], "{text}");
        }
    }
    for (line, words) in [("Outer planets,,", "if it is a remark"), ("c,heavy,far", "`heavy` is not a number")] {
        for text in table(",", line) {
            assert!(with_file(scene, text.as_bytes()).unwrap_err().to_string().contains(words), "{text}");
        }
    }
    assert_eq!(column(&with_file(scene, b"name,mass,x\na,1,2\nb,,").unwrap(), Column::MASS), [1.0, 7.0]);
}

#[test]
fn measurements_read_the_same_from_every_instrument() {
    for text in [
        "t,x\n0.5,1.25\n1,\n2,-3",
        "mass_A\t\r\nt\tx\t\r\n5,000000E-1\t1,250000E0\t\r\n1,000000E0\t\t\r\n2,000000E0\t-3,000000E0\t\r\n",
        "\"Time (s)\";\"Position (m)\"\n5,0E-1;1,25E0\n1,0E0;NaN\n2,0E0;-3,0E0\n",
        "\"Latest: Time (ms)\",\"Latest: Position (cm)\"\n500,125\n1000,\n2000,-300\n",
        "Vernier Format 2\nfall.cmbl 5/5/2019 9:37:43 .\nLatest\nTime\tPosition\nt\tx\ns\tcm\n\n0.5\t125\n1\t\n2\t-300\n",
        "Time (s) Run #1;Position (m) Run #1\n0,5;1,25\n1;\n2;-3\n;\n",
        "Cart (red): Time (clock) (s),Cart (red): Position (cm) (raw)\n0.5,125\n1,\n2,-300",
        "Rate,50\nZeit / s,Ort\n0.5,1.25\n1,-\n2,-3",
        "0.5 1.25\n1 nan\n2 -3",
    ] {
        let table = Table::read("data", text.as_bytes(), &["t", "time", "x", "position"])
            .unwrap_or_else(|error| panic!("{error}"));
        let [t, x] =
            [(0, Dimension::TIME), (1, Dimension::LENGTH)].map(|(place, kind)| table.numbers(place, Some(kind)));
        assert_eq!(format!("{t:?} {x:?}"), "Ok([0.5, 1.0, 2.0]) Ok([1.25, NaN, -3.0])", "{text}");
    }
}

#[test]
fn a_grid_is_a_full_rectangle() {
    for (text, words) in
        [("1,2\n3", "g:2:2: this row has 1"), ("1,2,3\n4,,6", "no gaps"), ("1,2\n3,x", "`x`"), ("words", "no numbers")]
    {
        let said = Grid::read("g", text.as_bytes()).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_grid_reads_the_same_however_it_is_saved() {
    let (clean, want) = ("0.5,-2\n1500,4\n", Grid { columns: 2, values: vec![0.5, -2.0, 1500.0, 4.0] });
    for text in [
        format!("\u{feff}Heights, in metres\r\n\r\n{}", clean.replace('\n', ",\r\n")),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace('-', "−").replace("1500", "1.5×10³"),
        clean.replace(',', "  ").replace('\n', "\n\n"),
    ] {
        assert_eq!(Grid::read("g", text.as_bytes()).as_ref(), Ok(&want), "{text}");
        let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(Grid::read("g", &wide).as_ref(), Ok(&want), "{text}");
    }
}

const BARE: &str = "[[body]]\nfile = 'bodies.csv'";

#[test]
fn an_unknown_unit_is_named_whole_and_no_other_kind_is_suggested() {
    let said = |unit: &str| with_file(BARE, format!("mass ({unit}),x\n1,2").as_bytes()).unwrap_err().to_string();
    for unit in ["M_sun", "M☉", "M sun", "Msun", "M_E", "M_{earth}", "solar masses", "M"] {
        let said = said(unit);
        assert!(said.contains(&format!("`{unit}`")) && !said.contains("did you mean"), "{said}");
    }
    assert!(said("M_sun").contains("unknown unit `M_sun`; give its size"));
    assert!(said("kgs").contains("did you mean `kg`?"));
    assert_eq!(column(&with_file(BARE, b"mass (1.989e30 kg),x\n2,0").unwrap(), Column::MASS), [2.0 * 1.989e30]);
}

#[test]
fn unused_columns_get_advice_that_suits_what_they_hold() {
    for (text, want) in [
        ("Planet,x\nMars,1\nVenus,2", Some("head it `name`")),
        (",x\nMars,1\nVenus,2", Some("with no heading is not used: if it names")),
        ("name,Kind,x\nMars,rock,1", Some("it holds text")),
        ("spin,x\n0,1\n1,2", Some("`vars`")),
        (",x\n0,1\n1,2", None),
        (",Unnamed: 0,x\n0,3,1\n1,7,2", None),
    ] {
        let scene = with_file(BARE, text.as_bytes()).unwrap();
        let said: Vec<_> = scene.warnings().iter().map(|warning| warning.message()).collect();
        assert_eq!(said.len(), usize::from(want.is_some()), "{said:?}");
        assert!(want.is_none_or(|want| said[0].contains(want)), "{said:?}");
    }
}

#[test]
fn a_column_called_r_seems_to_hold_the_radius() {
    for heading in ["r", "R", "r (km)", "r_km"] {
        let text = format!("x,{heading}\n1,2");
        let said = with_file(BARE, text.as_bytes()).unwrap_err().to_string();
        assert!(said.contains("default radius"), "{said}");
        assert_eq!(with_file(&format!("{BARE}\nradius = 1"), text.as_bytes()).unwrap().warnings().len(), 1);
    }
    assert_eq!(with_file(BARE, b"x,r,g,b\n1,255,0,0").unwrap().warnings().len(), 3);
}

#[test]
fn clock_times_are_read_or_refused_once() {
    let times = |heading: &str, [a, b]: [&str; 2]| {
        let text = format!("{heading};x\n{a};1\n{b};2");
        Table::read("data", text.as_bytes(), &["t", "x"]).unwrap().numbers(0, Some(Dimension::TIME))
    };
    for (heading, cells, want) in [
        ("t", ["14:03:10.25", "14:03:11,5"], [50_590.25, 50_591.5]),
        ("t (hh:mm:ss)", ["23:59:59", "00:00:01"], [86_399.0, 86_401.0]),
        ("t", ["11:59:59 AM", "12:00:01 PM"], [43_199.0, 43_201.0]),
        ("t", ["00:59.5", "01:00.0"], [59.5, 60.0]),
        ("t (mm:ss)", ["3:10", "3:11"], [190.0, 191.0]),
        ("t (hh:mm)", ["3:10", "3:11"], [11_400.0, 11_460.0]),
    ] {
        assert_eq!(times(heading, cells).unwrap(), want, "{cells:?}");
    }
    for cell in ["3:10", "2024-05-03 14:03:10", "3/5/2024", "14:63:10"] {
        let said = times("t", [cell; 2]).unwrap_err().to_string();
        assert_eq!(said.matches("clock times or dates").count(), 1, "{said}");
    }
}
