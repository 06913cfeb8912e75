use crate::support::{Folder, assert_near};

#[test]
fn units_are_converted_however_the_shell_splits_them() {
    let here = Folder::with(&[]);
    for givens in ["u=0 'v=100 km/h' t=5s m=1200kg", "u = 0, v=100 km/h t =5 s m= 1200 kg"] {
        assert_near(
            here.json(&format!("solve {givens}"))["solutions"][0]["F"].clone(),
            1200.0 * 100.0 / 3.6 / 5.0,
            1e-9,
        );
    }
}

#[test]
fn both_roots_come_earliest_first_with_their_working() {
    let here = Folder::with(&[]);
    let solutions = &here.json("solve u=20 a=-10 s=15")["solutions"];
    assert_eq!(
        [&solutions[0]["t"], &solutions[0]["v"], &solutions[1]["t"], &solutions[1]["v"]],
        [1.0, 10.0, 3.0, -10.0]
    );
    assert!(solutions[0].get("m").is_none() && solutions.get(2).is_none());
    assert!(here.ok("solve u=20 a=-10 s=15").contains("v = -√(u² + 2·a·s) = -√(20² + 2·(-10)·15) = -10 m/s"));
}

#[test]
fn bad_givens_name_their_cause() {
    let here = Folder::with(&[]);
    here.refuses("solve u=20 a=-10 s=25", &["no solution", "never gets that far"]);
    here.refuses("solve u=0 a=2 t=3 v=7", &["contradict", "7 to equal 6"]);
    here.refuses("solve u=3", &["determine nothing"]);
    here.refuses("solve u=0 'a=2 kg' t=3", &["a=2 kg", "mass"]);
    here.refuses("solve x=1 t=2", &["`x`", "displacement"]);
    here.refuses("solve 5", &["u=3"]);
}
