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
fn measurements_read_the_same_from_every_instrument() {
    for text in [
        "t,x\n0.5,1.25\n1,\n2,-3",
        "mass_A\t\r\nt\tx\t\r\n5,000000E-1\t1,250000E0\t\r\n1,000000E0\t\t\r\n2,000000E0\t-3,000000E0\t\r\n",
        "\"Time (s)\";\"Position (m)\"\n5,0E-1;1,25E0\n1,0E0;NaN\n2,0E0;-3,0E0\n",
        "\"Latest: Time (ms)\",\"Latest: Position (cm)\"\n500,125\n1000,\n2000,-300\n",
        "Vernier Format 2\nfall.cmbl 5/5/2019 9:37:43 .\nLatest\nTime\tPosition\nt\tx\ns\tcm\n\n0.5\t125\n1\t\n2\t-300\n",
        "Time (s) Run #1;Position (m) Run #1\n0,5;1,25\n1;\n2;-3\n;\n",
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
