//! Every kind of mistake is refused, at its place, with what to do about it.

use impel::internal::Compiled;
use impel::{Overrides, Problem, Scene};

use super::{EVERYTHING, parsed};

/// Lines are separated by `;;`, and `@` stands before the place that the one problem must point at.
#[track_caller]
fn assert_found(case: &str, words: &str, problems: impl Fn(&str) -> Vec<Problem>) {
    let marked = case.replace("BALL", "[[body]];;name = 'ball'").replace(";;", "\n");
    let (at, text) = (marked.find('@').unwrap(), marked.replace('@', ""));
    let found = problems(&text);
    let said: Vec<String> = found.iter().map(Problem::to_string).collect();
    let is_right =
        found.len() == 1 && found[0].place().unwrap().span().start == at && found[0].message().contains(words);
    assert!(is_right, "{case}\nwants \"{words}\", but gives\n{}", said.join("\n"));
}

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    let problems = |text: &str| Scene::parse(text).err().map(|error| error.problems().to_vec()).unwrap_or_default();
    cases.iter().for_each(|(case, words)| assert_found(case, words, problems));
}

#[test]
fn slips_in_the_toml() {
    assert_refused(&[
        ("[[body]];;name = @“ball”", "curly quotes"),
        ("BALL;;mass = @1,5", "write 1.5"),
        ("BALL;;mass = @.5", "0.5"),
        ("BALL;;mass = @10 kg # heavy", "write \"10 kg\""),
        ("BALL;;position = @(1, 2)", "[1, 2]"),
        ("BALL;;position = @[2*3, 0]", "in quotes"),
        ("BALL;;fixed = @True", "`true`"),
        ("BALL;;mass = 1;;@mass = 2", "twice"),
        ("@[body];;name = 'ball'", "[[body]]"),
        ("[body];;[@body]", "[[body]]"),
        ("[[@world]]", "[world]"),
        ("format = @99;;nonsense = 1", "99"),
    ]);
}

#[test]
fn unknown_and_misplaced_keys() {
    assert_refused(&[
        ("[world];;@gravty = [0, -9.81]", "`gravity`"),
        ("[[@bodies]]", "`body`"),
        ("BALL;;@vx = 1", "`velocity`"),
        ("BALL;;@gravity = [0, -1]", "belongs in `[world]`"),
        ("[[force]];;type = @'darg';;linear = 1", "`drag`"),
        ("[[force]];;@linear = 1", "type = \"drag\""),
        ("[[surface]];;type = 'plane';;@norml = [0, 1]", "`normal`"),
        ("@[[surface]];;type = 'plane'", "needs `normal`"),
        ("@[[force]]", "`potential`"),
        ("[[force]];;force = [1, 0];;@potential = 'x'", "not both"),
        ("BALL;;radius = 1;;@size = [1, 1]", "not both"),
        ("BALL;;@ease = 'linear'", "without `keys`"),
        ("[params];;k = { value = 1, @mni = 0 }", "`min`"),
        ("[view];;arrows = [@'velocty']", "`velocity`"),
        ("[view];;arrows = @'velocity'", "[\"velocity\"]"),
    ]);
}

#[test]
fn wrong_values() {
    assert_refused(&[
        ("BALL;;mass = @-1", "0 or more"),
        ("BALL;;mass = @nan", "not a number"),
        ("BALL;;mass = @true", "takes a number"),
        ("BALL;;count = 3;;radius = @'1 - i'", "-1 for `ball[2]`"),
        ("BALL;;count = @2.5", "whole number"),
        ("BALL;;radius = '3 @kg'", "length"),
        ("BALL;;mass = '@1,5 kg'", "1.5"),
        ("BALL;;position = @[1, 2, 3]", "dimensions"),
        ("BALL;;position = @'[1, 2, x + 3]'", "dimensions"),
        ("BALL;;size = [1, @0]", "more than 0"),
        ("BALL;;radius = 1;;inertia = @'disk'", "`disc`"),
        ("BALL;;inertia = @'disc'", "`radius`"),
        ("BALL;;color = @'organge'", "`orange`"),
        ("BALL;;color = @'#12345'", "#rrggbb"),
        ("BALL;;color = @'rgb(255, 0, 0)'", "from 0 to 1"),
        ("[world];;gravity = @-9.81", "[0, -9.81]"),
        ("[world];;dimensions = @4", "2 or 3"),
        ("[world];;step = @0", "more than 0"),
        ("[params];;k = { value = 1, min = 2, max = @1 }", "more than `min`"),
        ("[params];;k = { choices = ['a', 'b'], value = @2 }", "from 0 to 1"),
        ("[[force]];;type = 'gravitation';;accuracy = @1e-12", "from 1e-6 to 0.1"),
        ("[[force]];;type = 'pair';;force = 1;;cutoff = @-1", "more than 0"),
        ("[[surface]];;type = 'plane';;normal = @[0, 0]", "zero"),
        ("[[surface]];;type = 'walls';;min = [0, 0];;max = @[1, -1]", "inside out"),
        ("[[surface]];;type = 'line';;points = @[[0, 0], [0, 0]]", "two different points"),
        ("[[surface]];;type = 'terrain';;min = 0;;max = 1;;height = @'ln(x)'", "at x = 0"),
        ("BALL;;keys = [{ t = 1, angle = 0 }, { t = @1, angle = 1 }]", "order"),
        ("[[input]];;t = 2;;mouse_down = true;;[[input]];;t = @1;;mouse_down = false", "order"),
        ("BALL;;file = @'nowhere.csv'", "nowhere.csv"),
    ]);
}

#[test]
fn mistakes_in_formulas() {
    assert_refused(&[
        ("[params];;delay = 1;;[[force]];;force = '[@dealy, 0]'", "`delay`"),
        ("[params];;g = 1;;[[force]];;force = '[0, -@mg]'", "m*g"),
        ("[[force]];;force = \"[\\u0031,\\t@nope]\"", "unknown name"),
        ("[[force]];;force = \"\"\";;[1, \\;;   @nope]\"\"\"", "unknown name"),
        ("[[force]];;force = @'-x'", "vector"),
        ("[[force]];;force = [1, 0];;where = @'x'", "condition"),
        ("[[force]];;force = '[@random(0, 1), 0]'", "noise"),
        ("[[force]];;let = { kick = 'random(0, 1)' };;force = '[@kick, 0]'", "noise"),
        ("[[force]];;force = '[@r, 0]'", "pair force"),
        ("BALL;;[[force]];;force = '@ball.acc'", "plots"),
        ("BALL;;mass = '100 - 2*@t'", "rates"),
        ("BALL;;let = { age = 't' };;mass = '@age'", "rates"),
        ("BALL;;path = @'pos + [t, 0]'", "write it in `t`"),
        ("[world];;gravity = '[0, -@y]'", "no one body"),
        ("BALL;;count = 2;;[[force]];;force = '@ball.pos'", "`ball[0]`"),
        ("BALL;;count = 2;;[[force]];;force = '@ball[2].pos'", "to `ball[1]`"),
        ("BALL;;vars = { q = 1 };;[[body]];;[[force]];;force = '[@self.q, 0]'", "`body2` has no var"),
        ("[[force]];;type = 'pair';;potential = @'other.x - x'", "only through `r`"),
        ("[params];;@first = 'second';;second = 'first'", "`first` uses `second`, which uses `first`"),
        ("[[force]];;let = { @a = 'a' };;force = '[a, 0]'", "cycle"),
        ("BALL;;mass = @'self.radius';;radius = 'm'", "`ball.mass` uses `ball.radius`"),
    ]);
}

#[test]
fn wrong_names() {
    assert_refused(&[
        ("BALL;;[[body]];;name = @'ball'", "`ball` already"),
        ("[[body]];;name = @'pos'", "another name"),
        ("[params];;@t = 1", "another name"),
        ("[params];;@my-param = 1", "letters"),
        ("BALL;;vars = { @speed = 1 }", "another name"),
        ("BALL;;rates = { @mass = 1 }", "`m`"),
        ("[[force]];;name = @'contacts';;force = [1, 0]", "ledger"),
        ("BALL;;[[force]];;on = '@bal';;force = [1, 0]", "`ball`"),
        ("BALL;;[[rule]];;touches = @'bll';;stop = true", "`ball`"),
        ("BALL;;[[rule]];;at = 1;;set = { @velocity = [0, 0] }", "`vel`"),
        ("BALL;;[[rule]];;at = 1;;set = { x = 1, @pos = [0, 0] }", "twice"),
        ("BALL;;[[rule]];;at = 1;;spawn = 'ball';;set = { x = '@x' }", "no one body"),
        ("BALL;;[[rule]];;at = 1;;@every = 2;;stop = true", "not both"),
        ("[params];;wind = 1;;[[input]];;t = 0;;params = { @wnd = 1 }", "`wind`"),
    ]);
}

#[test]
fn wrong_links_and_ropes() {
    assert_refused(&[
        ("BALL;;[[link]];;type = 'rod';;between = ['ball', '@bal']", "`ball`"),
        ("BALL;;[[link]];;type = 'rod';;between = ['ball', @'ball']", "itself"),
        ("BALL;;[[link]];;type = 'rod';;between = @['ball']", "two ends"),
        ("BALL;;count = 2;;[[link]];;type = 'rod';;count = 2;;between = ['ball[i]', @'ball[i+1]']", "i = 1"),
        ("[[rope]];;from = [0, 0];;to = [1, 0];;links = 4;;pin = [@5]", "to `rope1[4]`"),
        ("[[rope]];;from = [0, 0];;to = [1, 0];;links = 4;;pin = [0, 4];;length = @0.5", "too short"),
        ("[[rope]];;from = [0, 0];;to = [1, 0];;pin = 'y == 0';;length = @0.5", "too short"),
        ("[[cloth]];;across = [1, 0];;down = @[2, 0]", "different directions"),
    ]);
}

#[test]
fn input_past_a_limit() {
    assert_refused(&[
        ("BALL;;count = @1000000000000", "limit"),
        ("BALL;;count = 9e6;;[[body]];;count = @9e6", "limit"),
        ("[[cloth]];;across = [1, 0];;down = [0, 1];;grid = @[1e6, 1e6]", "limit"),
        ("[view];;size = @[1000000, 1000000]", "limit"),
        (
            "[world];;dimensions = 3;;[[surface]];;type = 'terrain';;min = [0, 0];;max = [1, 1];;height = 0;;tiles = @1e5",
            "limit",
        ),
    ]);
    let helpers: String = (0..30_000).map(|k| format!("h{k} = 'h{} + x'\n", k + 1)).collect();
    assert!(
        Scene::parse(&format!("[[body]]\n[body.let]\n{helpers}")).unwrap_err().to_string().contains("1000 helpers")
    );
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(100_000), close.repeat(100_000));
    for value in
        [format!("'{}'", nested("(", ")")), format!("'{}'", nested("1+", "")), nested("[", "]"), " ".repeat(17 << 20)]
    {
        let said = Scene::parse(&format!("[[body]]\nmass = {value}")).unwrap_err().to_string();
        assert!(said.contains("limit") && said.len() < 1000, "{said}");
    }
}

#[test]
fn all_mistakes_come_together_in_the_order_of_the_text() {
    let error =
        Scene::parse("[[force]]\nforce = '[a, b]'\n[[body]]\nmas = 1\nradius = 1,5\nfriction = -1\n").unwrap_err();
    let places = error.problems().iter().filter_map(Problem::place);
    assert_eq!(
        places.map(|at| (at.line(), at.column())).collect::<Vec<_>>(),
        [(2, 11), (2, 14), (4, 1), (5, 10), (6, 12)]
    );
    let shown = "scene:4:1: unknown key `mas`: did you mean `mass`?\n  4 | mas = 1\n    | ^^^";
    assert_eq!(error.problems()[2].to_string(), shown);
    let many = Scene::parse(&"[[body]]\nmas = 1\n".repeat(500)).unwrap_err();
    assert!(many.to_string().ends_with("400 more, past the limit of 100 shown"));
}

#[test]
fn what_has_no_effect_gets_a_warning() {
    for (case, words) in [
        ("BALL;;restitution = @0.9;;[[surface]];;type = 'plane';;normal = [0, 1];;restitution = 0.5", "smaller"),
        ("[params];;load = '3 kg';;BALL;;radius = @'load'", "`load` is a mass"),
        ("BALL;;fixed = true;;velocity = @[1, 0]", "never moves"),
        ("BALL;;path = '[t, 0]';;position = @[1, 0]", "no effect"),
        ("BALL;;radius = 1;;spin = @1", "`inertia`"),
        ("[world];;integrator = 'adaptive';;step = @1", "no effect"),
        ("BALL;;count = 1e5;;[[force]];;type = 'gravitation';;softening = 1;;method = @'direct'", "multipole"),
        ("BALL;;count = 2000;;[[force]];;type = @'gravitation'", "`softening`"),
        ("BALL;;count = 1e5;;[[force]];;type = @'pair';;force = 1", "`cutoff`"),
        ("BALL;;[[link]];;type = 'rod';;between = [[0, 1], 'ball'];;length = @2", "1 apart"),
    ] {
        assert_found(case, words, |text| parsed(text).warnings().to_vec());
    }
}

#[test]
fn a_key_that_other_keys_leave_no_use_for_gets_a_warning() {
    for (case, words) in [
        ("BALL;;radius = 1;;[[rule]];;at = 1;;set = { spin = @1 }", "`inertia`"),
        ("BALL;;fixed = true;;[[rule]];;at = 1;;set = { x = 1, vx = @1 }", "never moves"),
        ("BALL;;path = '[t, 0]';;[[rule]];;at = 1;;set = { spin = 1, y = @1 }", "stays on its `path`"),
        ("BALL;;keys = [{ t = 0, angle = 1 }];;[[rule]];;at = 1;;set = { x = 1, angle = @1 }", "`keys`"),
        ("BALL;;keys = [{ t = 0, angle = 1 }];;spin = @1", "no effect"),
        ("BALL;;size = [1, 1];;[[rule]];;at = 1;;set = { radius = @1 }", "a box"),
        ("BALL;;count = 0;;mass = 0;;[[rule]];;at = 1;;spawn = 'ball';;impulse = @[1, 0]", "`mass = 0`"),
        ("BALL;;[[rule]];;at = 1;;remove = true;;set = @{ x = 1 }", "`remove`"),
        ("BALL;;count = 2;;fixed = 'i == 0';;[[input]];;t = 1;;on = 'ball[0]';;impulse = @[1, 0]", "never moves"),
        ("BALL;;fixed = true;;[[input]];;t = 1;;grab = @'ball'", "never moves"),
        ("params.h = 1;;BALL;;position = [0, 'h'];;[[input]];;t = 1;;params = { h = @2 }", "start values"),
        ("BALL;;radius = 1;;collisions = 'none';;[[body]];;[[rule]];;touches = @'ball';;stop = true", "`collisions"),
        ("BALL;;count = 2;;[[rule]];;touches = @'ball';;stop = true", "two points"),
        ("BALL;;radius = 1;;[[rule]];;touches = @'ball';;stop = true", "itself"),
        ("BALL;;path = '[0, -t]';;FLOOR;;[[rule]];;touches = @'floor';;stop = true", "through surfaces"),
        ("BALL;;count = 2;;[[force]];;where = @'touching(ball)';;force = [1, 0]", "two points"),
        ("BALL;;fixed = true;;[[body]];;[[force]];;on = @'ball';;force = [1, 0]", "never moves"),
        ("BALL;;mass = 0;;[[force]];;type = 'drag';;linear = @1", "`mass = 0`"),
        ("BALL;;[[body]];;[[force]];;type = 'gravitation';;on = @'ball'", "only one"),
        ("BALL;;count = 2;;mass = 0;;[[force]];;type = @'gravitation'", "pull and push nothing"),
        ("BALL;;count = 2;;[[force]];;type = 'gravitation';;method = 'direct';;accuracy = @1e-4", "exactly"),
        ("BALL;;radius = 1;;[[force]];;potential = @'x + self.angle^2'", "no torque"),
        ("BALL;;size = [1, 1];;[[force]];;potential = @'if(self.angle > 1, 1, 0) + x'", "none from a jump"),
        ("BALL;;[[force]];;torque = @1", "never turns"),
        ("BALL;;[[force]];;force = [1, 0];;at = @[0, 1]", "never turns"),
        ("BALL;;fixed = true;;[[joint]];;type = 'weld';;between = @['ball']", "no effect"),
        ("BALL;;[[force]];;potential = @'x*vx'", "speed"),
        ("BALL;;[[force]];;potential = @'t'", "no force"),
        ("RAMP;;BALL;;[[link]];;type = 'rod';;between = [[0, 1], 'ball'];;breaks_at = @'k'", "does not follow"),
        ("RAMP;;params.twice = '2*k';;BALL;;radius = @'twice';;[[force]];;force = '[k, 0]'", "`twice`"),
        ("RAMP;;BALL;;position = [0, @'k']", "does not follow"),
        ("world.dimensions = 3;;BALL;;radius = 1;;inertia = @'disc'", "still a sphere"),
        ("BALL;;radius = 1;;fixed = true;;inertia = @'disc'", "no torque"),
        ("BALL;;count = 2;;restitution = @0.5", "bounce off"),
        ("world.collisions = @'merge';;BALL;;count = 2", "two points"),
        ("world.quality = 'realtime';;world.tolerance = @1e-9", "fixed steps"),
        ("BALL;;fixed = true;;[[link]];;type = 'rod';;between = [[0, 1], 'ball'];;breaks_at = @1", "both ends"),
        ("BALL;;mass = 0;;[[link]];;type = 'spring';;between = [[0, 1], 'ball'];;stiffness = @1", "`mass = 0`"),
        ("BALL;;position = ['1/3', 0];;[[link]];;type = 'rod';;between = @[[0.33333333, 0], 'ball']", "`length = 0`"),
        ("[[rope]];;from = [0, 0];;to = [1, 0];;links = 1;;bend = @1", "three particles"),
        ("BALL;;[[rope]];;from = [0, 0];;to = [1, 0];;pin = [];;pin_to = @'ball'", "no particle"),
        ("BALL;;radius = 3;;[[surface]];;type = 'walls';;min = [0, 0];;max = @[4, 9]", "6 across"),
        ("[[surface]];;type = 'walls';;min = [0, 0];;max = [1, 1];;open = @['-x', '+x', '-y', '+y']", "nothing"),
        ("BALL;;count = 2e4;;[[force]];;type = 'pair';;force = 1;;cutoff = @1", "within the `cutoff`"),
    ] {
        assert_found(&spelt_out(case), words, |text| parsed(text).warnings().to_vec());
    }
}

fn spelt_out(case: &str) -> String {
    case.replace("FLOOR", "[[surface]];;name = 'floor';;type = 'plane';;normal = [0, 1]")
        .replace("RAMP", "params.k.keys = [{ t = 0, value = 1 }, { t = 1, value = 2 }]")
}

#[test]
fn a_key_that_may_yet_take_effect_gets_no_warning() {
    for case in [
        "BALL;;fixed = true;;[[body]];;[[force]];;force = [1, 0];;[[rule]];;at = 1;;impulse = [1, 0]",
        "BALL;;mass = 0;;[[force]];;force = [1, 0];;[[rule]];;at = 1;;set = { m = 1 }",
        "BALL;;count = 2;;restitution = 0;;[[rule]];;at = 1;;set = { radius = 1 };;[[rule]];;touches = 'ball';;stop = true",
        "BALL;;count = 0;;radius = 'random(1, 2)';;[[rule]];;touches = 'ball';;stop = true",
        "BALL;;fixed = true;;radius = 1;;friction = 1;;[[body]];;[[rule]];;on = 'ball';;touches = 'body2';;stop = true",
        "RAMP;;BALL;;position = [0, 'k'];;restitution = 'k';;FLOOR;;[[force]];;force = '[0, k - y]'",
        "RAMP;;BALL;;count = 0;;radius = 'k'",
        "world.dimensions = 3;;BALL;;radius = 1;;inertia = '0.5*m*self.radius^2'",
    ] {
        let text = spelt_out(case).replace("BALL", "[[body]];;name = 'ball'").replace(";;", "\n");
        assert_eq!(parsed(&text).warnings(), [], "{case}");
    }
}

#[test]
fn too_many_bodies_on_one_spot() {
    assert_refused(&[
        ("BALL;;count = @5000;;radius = 0.1", "`position`"),
        ("[[body]];;position = [9, 9];;BALL;;count = 5000;;size = [1, 1];;position = @[1, 2]", "`ball["),
        ("BALL;;count = 1e5;;radius = 1;;position = @'[random(0, 9), random(0, 9)]'", "limit"),
    ]);
    for harmless in ["radius = 1, collisions = 'none'", "radius = 1, mass = 0", "radius = 1, fixed = true", "mass = 1"]
    {
        parsed(&format!("body = [{{ count = 5000, {harmless} }}, {{ radius = 1 }}]"));
    }
}

#[test]
fn settings_and_plotted_formulas_are_checked_like_the_file() {
    let scene = parsed(EVERYTHING);
    for (overrides, words) in [
        (Overrides::new().set("lfit", "2"), "did you mean `lift`?"),
        (Overrides::new().set("stiffness", "3 kg"), "a stiffness"),
        (Overrides::new().set("field", "1"), "vector of 3"),
        (Overrides::new().set("law", "1/r"), "`1/d`"),
        (Overrides::new().set_number("lift", f64::NAN), "not a number"),
        (Overrides::new().set_number("stiffness", -1.0), "0 or more"),
        (Overrides::new().world("integrator", "verlt"), "`verlet`"),
        (Overrides::new().world("duration", "2 m"), "a time"),
        (Overrides::new().world("qualty", "exact"), "`quality`"),
    ] {
        let said = scene.with(&overrides).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
    assert!(scene.formula("plot", "1 + crat.y").unwrap_err().to_string().starts_with("plot:1:5: unknown name `crat`"));
    assert!(scene.formula("plot", "y").unwrap_err().to_string().contains("name the body"));
    assert_eq!(scene.formula("plot", "bead[beads - 1].acc").unwrap().outputs(), 2);
    assert_eq!(scene.number("flag", "lift/4", None), Ok(0.5));
}
