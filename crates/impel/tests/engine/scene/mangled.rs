//! No damaged scene or table panics, and every refusal gives a place or a reason.

use impel::internal::{Compiled, Grid, Stream, uniform};
use impel::{NoFiles, Overrides, Scene};

use super::{EVERYTHING, parsed, start_of, with_file};

const SCRAPS: [&str; 34] = [
    "\"",
    "'",
    "[",
    "]",
    "{",
    "}",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "=",
    "#",
    "\\",
    "−",
    "“",
    "é",
    "\u{feff}",
    "\0",
    "0",
    "-1",
    "0.5",
    "1e308",
    "nan",
    "true",
    "[]",
    "{}",
    "\"\"",
    "\"i\"",
    "\"t\"",
    "\"cart\"",
    "\"bead\"",
    "[1, 2, 3]",
    "\"rope1[1]\"",
];

/// Makes a few random edits: to letters, to whole lines, and to whole values.
fn mangled(text: &str, case: u64) -> String {
    let mut draws = 0;
    let mut below = |count: usize| {
        draws += 1;
        (uniform(1, Stream::Other, case, draws) * count as f64) as usize
    };
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    for _ in 0..=below(3) {
        let (place, other) = (below(lines.len()), lines[below(lines.len())].clone());
        let (line, scrap) = (&mut lines[place], SCRAPS[below(SCRAPS.len())]);
        let at = line.floor_char_boundary(below(line.len() + 1));
        let value = line.find("= ").map_or(0, |sign| sign + 2);
        match below(7) {
            0 => line.insert_str(at, scrap),
            1 => line.replace_range(at..line.ceil_char_boundary(at + 1), ""),
            2 => line.clear(),
            3 => *line += &format!("\n{other}"),
            4 => line.replace_range(value.., other.split_once("= ").map_or("1", |(_, value)| value)),
            _ => line.replace_range(value.., scrap),
        }
    }
    lines.join("\n")
}

#[test]
fn mangled_scenes_are_read_or_refused_with_a_place() {
    let mut read = 0;
    for case in 0..3000 {
        let text = mangled(EVERYTHING, case);
        match Scene::parse(&text) {
            Ok(scene) => {
                read += 1;
                assert!(start_of(&parsed(&scene.resolved())) == start_of(&scene), "{text}");
            }
            Err(error) => {
                assert!(text.contains('\0') || error.problems().iter().all(|p| p.place().is_some()), "{error}\n{text}")
            }
        }
    }
    assert!((100..2900).contains(&read), "{read}");
}

#[test]
fn mangled_tables_are_read_or_refused() {
    let tables = ["Title;;\nname;m (g);x\n;kg;m\n\"a \"\"b\"\"\";1,5;1 000\nc;2;3×10²\n", "# x y\n1.5 2\n3 4 \n"];
    let mut read = 0;
    for case in 0..4000 {
        let text = mangled(tables[case as usize % 2], case);
        read += usize::from(with_file("[[body]]\nfile = 'a'", text.as_bytes()).is_ok());
        if let Ok(grid) = Grid::read("a", text.as_bytes()) {
            assert!(
                grid.values.len() % grid.columns == 0 && grid.values.iter().all(|value| value.is_finite()),
                "{text}"
            );
        }
    }
    assert!((100..3900).contains(&read), "{read}");
}

#[test]
fn a_scene_reads_the_same_however_it_is_saved() {
    let clean = "[[body]]\nname = 'Söl'\nmass = '6e24 kg'\nposition = [-1e-3, '-2*3']\n";
    let wide = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    for bytes in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n")).into_bytes(),
        wide(&clean.replace('-', "−").replace("6e24", "6 × 10²⁴")),
        clean.replace('*', "×").chars().map(|letter| letter as u8).collect(),
    ] {
        let scene = Scene::load("scene", &bytes, &NoFiles, &Overrides::new()).unwrap();
        assert_eq!((start_of(&scene), &*scene.model().body_name(0, 0)), (start_of(&parsed(clean)), "Söl"));
    }
    for (text, cause) in
        [("My scene\n[[body]]", "`#` before a title"), ("[[body]]\nposition = [1,5; 2]", "take a point")]
    {
        assert!(Scene::parse(text).unwrap_err().to_string().contains(cause), "{text}");
    }
}

#[test]
fn any_table_may_have_the_wrong_shape() {
    let headings = EVERYTHING.lines().filter(|line| line.starts_with('['));
    for heading in headings.collect::<std::collections::BTreeSet<_>>() {
        let name = heading.trim_matches(['[', ']']);
        let other = if heading.starts_with("[[") { format!("[{name}]") } else { format!("[[{name}]]") };
        let said = Scene::parse(&EVERYTHING.replacen(heading, &other, 1)).unwrap_err();
        assert!(said.problems().iter().all(|problem| problem.place().is_some()), "{said}");
    }
    assert!(Scene::parse("world = 1\n[[body]]\nposition = [1, 2]").is_err());
}
