//! What must not change a result.

use impel::{Scene, Timeline};

use super::{FLAT, Trial, pile};

/// Enough balls for several patches, with boxes among them and a driven one.
fn mixture() -> String {
    let more = "[[body]]; count = 30; size = [1.5, 0.8]; position = ['2*i + 3', 19]; velocity = [0, -10]; restitution = 0; friction = 0.5
                [[body]]; radius = 2; path = '[80, 20 - 15*t]'";
    [FLAT, &pile(1600, 100), more].join("\n").replace("; ", "\n")
}

#[test]
fn threads_change_no_bit() {
    let digest = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Trial::new(&[&mixture()]).at(0.7).simulation.frame().digest())
    };
    assert_eq!(digest(1), digest(3));
}

#[test]
fn seeking_and_looking_change_no_bit() {
    let straight = Trial::new(&[&mixture()]).at(0.7).simulation.frame().digest();
    let mut timeline = Timeline::new(&Scene::parse(&mixture()).unwrap(), 1 << 26).unwrap();
    for t in [0.123, 0.9, 0.45, 0.7] {
        timeline.seek(t).unwrap();
        timeline.simulation().frame();
    }
    assert_eq!(timeline.simulation().frame().digest(), straight);
}

#[test]
fn any_units_and_any_place_give_the_same_motion() {
    let motion = |[length, time, mass, shift]: [f64; 4]| {
        let scene = format!(
            "[params]; L = {length:e}; T = {time:e}; S = {shift:e}
             [world]; quality = 'realtime'; gravity = [0, '-9.81*L/T^2']
             [[body]]; name = 'b'; count = 6; radius = '0.5*L'; mass = {mass:e}; inertia = 'disc'; friction = 0.3; restitution = 0
             position = ['(S + 1.2*mod(i, 3) + 0.4*floor(i/3))*L', '(0.6 + 1.2*floor(i/3))*L']
             [[surface]]; type = 'plane'; normal = [0, 1]"
        );
        let mut trial = Trial::new(&[&scene]);
        trial
            .at(time)
            .positions("b")
            .into_iter()
            .map(|at| at / length)
            .map(|at| at.with_x(at.x - shift))
            .collect::<Vec<_>>()
    };
    let plain = motion([1.0, 1.0, 1.0, 0.0]);
    for units in [[1e-10, 1e-12, 1e-26, 0.0], [1.5e11, 3e7, 2e40, 0.0], [1.0, 1.0, 1.0, 1e7]] {
        for (scaled, plain) in motion(units).into_iter().zip(&plain) {
            assert!(scaled.distance(*plain) < 2e-3, "{units:?}: {scaled} against {plain}");
        }
    }
}
