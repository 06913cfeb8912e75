//! Many bodies.

use impel::internal::glam::DVec3;

use super::{FLAT, FLOOR, G, Trial, WEIGHTLESS, pile};

#[test]
fn a_pile_comes_to_rest_on_its_bin() {
    for stepping in ["", "integrator = 'euler'", "[[rule]]; every = 0.0731; set = { vx = 'vx' }"] {
        let mut trial = Trial::new(&[FLAT, stepping, &pile(300, 20)]);
        assert!(trial.at(8.0).closest("ball") > 0.99 && trial.top_speed("ball") < 0.05, "{stepping}");
        let borne: f64 = (0..300).map(|i| trial.get(&format!("contact_force(ball[{i}], bin).y"))).sum();
        assert!((borne / (300.0 * G) - 1.0).abs() < 0.01, "{stepping}: the bin bears {borne}");
        let lost = -trial.work("contacts");
        trial.balances(0.02 * lost);
    }
}

#[test]
fn a_bouncy_pile_comes_to_rest_too() {
    let mut trial = Trial::new(&[FLAT, &pile(200, 20).replace("restitution = 0", "restitution = 0.5")]);
    assert!(trial.at(10.0).closest("ball") > 0.99 && trial.top_speed("ball") < 0.05);
    let lost = -trial.work("contacts");
    trial.balances(0.01 * lost);
}

#[test]
fn an_elastic_gas_keeps_its_heat() {
    let gas =
        "[[body]]; name = 'atom'; count = 1600; radius = 0.2; position = ['mod(i, 40) + 0.5', 'floor(i/40) + 0.5']
               velocity = 'polar(5, random(0, 2*pi))'; [[surface]]; type = 'walls'; min = [0, 0]; max = [40, 40]";
    let mut trial = Trial::new(&[WEIGHTLESS, gas]);
    trial.at(3.0).all("atom", |at| (at.x - 20.0).abs().max((at.y - 20.0).abs()) < 19.801);
    let heat = trial.simulation.summary().energy.unwrap().kinetic / (1600.0 * 12.5);
    assert!((heat - 1.0).abs() < 1e-4 && trial.closest("atom") > 0.399 && trial.top_speed("atom") > 8.0, "{heat}");
}

#[test]
fn a_heap_born_in_one_place_parts_without_speed() {
    for (shape, apart) in [("radius = 0.5", 0.99), ("size = [1, 1]", 0.98)] {
        for restitution in [0, 1] {
            let heap = format!("[[body]]; name = 'b'; count = 60; {shape}; restitution = {restitution}");
            let mut trial = Trial::new(&[WEIGHTLESS, "step = 0.01", &heap]);
            let closest = trial.at(3.0).closest("b");
            assert!(closest > apart && trial.top_speed("b") < 1e-3, "{heap}: {closest}, {}", trial.top_speed("b"));
        }
    }
}

#[test]
fn a_ball_born_deep_in_the_ground_is_lifted_out() {
    let ball = "[[body]]; name = 'b'; radius = 0.1; position = [0, -30]; restitution = 0";
    Trial::new(&[FLAT, ball, FLOOR]).at(0.1).near("b.y", 0.1, 1e-3).near("b.vy", 0.0, 1e-3);
}

#[test]
fn bodies_come_and_go_on_a_pile() {
    let rules = "[[body]]; name = 'drop'; count = 0; radius = 0.4; position = ['random(1, 10)', 3]; restitution = 0; friction = 0.3
                 [[rule]]; every = 0.1; spawn = 'drop'; where = 't < 3'
                 [[rule]]; on = 'ball'; when = 't > 1 + i/25 and mod(i, 2) < 1'; remove = true";
    let mut trial = Trial::new(&[FLAT, &pile(50, 10), rules]);
    for t in 1..=40 {
        let fastest = trial.at(f64::from(t) / 4.0).top_speed("drop");
        assert!(fastest < 9.0, "{fastest} after {t} quarters");
    }
    assert_eq!((trial.positions("ball").len(), trial.positions("drop").len()), (25, 29));
    assert!(trial.closest("ball") > 0.99 && trial.closest("drop") > 0.79 && trial.top_speed("ball") < 0.05);
}

#[test]
fn a_squeeze_throws_nothing_out_of_the_world() {
    let press = "[[body]]; size = [30, 2]; keys = [{ t = 0, position = [5, 9] }, { t = 2, position = [5, 2] }, { t = 3, position = [5, 30] }]";
    let mut trial = Trial::new(&[FLAT, &pile(50, 10), press]);
    for t in [1.5, 2.0, 2.5, 4.0] {
        trial.at(t).all("ball", |at| (-0.5..12.0).contains(&at.x) && (-0.5..500.0).contains(&at.y));
    }
}

#[test]
fn a_boulder_rests_on_grains() {
    let boulder =
        "[[body]]; name = 'boulder'; radius = 40; mass = 300; position = [55, 47]; restitution = 0; friction = 0.3";
    let mut trial = Trial::new(&[FLAT, &pile(500, 100), boulder]);
    let (centre, grains) = (trial.at(4.0).positions("boulder")[0], trial.positions("ball"));
    let nearest = grains.iter().map(|grain| grain.distance(centre)).fold(f64::INFINITY, f64::min);
    assert!((40.45..40.51).contains(&nearest) && centre.y > 41.0, "{nearest} from {centre}");
}

#[test]
fn a_rule_may_put_a_body_inside_a_pile() {
    let rule = "[[rule]]; on = 'ball[49]'; at = 3; set = { pos = '[5, 1]' }";
    let mut trial = Trial::new(&[FLAT, &pile(50, 10), rule]);
    assert!(trial.at(3.05).top_speed("ball") < 1.0 && trial.at(6.0).closest("ball") > 0.99);
}

#[test]
fn a_floor_bears_unlike_balls_among_like_ones() {
    let unlike = "[[body]]; name = 'odd'; count = 100; radius = '0.3 + mod(i, 3)/10'; mass = '0.5 + mod(i, 4)/2'
                  position = ['(mod(i, 20) + 0.6)*1.1', '7 + floor(i/20)*1.1']; inertia = 'disc'; friction = 0.3; restitution = 0";
    let mut trial = Trial::new(&[FLAT, &pile(100, 20), unlike]);
    assert!(trial.at(10.0).closest("ball") > 0.99 && trial.closest("odd") > 0.59);
    let mut borne =
        |group: &str| (0..100).map(|i| trial.get(&format!("contact_force({group}[{i}], bin).y"))).sum::<f64>();
    let borne = borne("ball") + borne("odd");
    assert!((borne / (225.0 * G) - 1.0).abs() < 0.01, "the bin bears {borne}");
}

#[test]
fn a_clump_that_squeezes_itself_keeps_its_momentum() {
    let clump = "step = 0.005; [[body]]; name = 'b'; count = 100; radius = 0.5; inertia = 'disc'; friction = 0.3; restitution = 0
                 position = ['1.1*mod(i, 10) + sin(i*i)/25', '1.1*floor(i/10)']; velocity = [3, 0]
                 [[force]]; type = 'pair'; force = '-0.02*r'";
    let mut trial = Trial::new(&[WEIGHTLESS, clump]);
    let centre = |trial: &mut Trial| trial.positions("b").into_iter().sum::<DVec3>() / 100.0;
    let start = centre(&mut trial);
    let drift = centre(trial.at(10.0)) - start - DVec3::X * 30.0;
    assert!(drift.length() < 1e-4 && (0.98..1.0).contains(&trial.closest("b")), "{drift}");
}

#[test]
fn tall_towers_stand() {
    let towers = "[[body]]; name = 'b'; count = 90; size = [1, 1]; friction = 0.6; restitution = 0
        position = ['10*floor(i/30) + 0.02*sin(i*i)', '0.5 + mod(i, 30)']";
    let mut trial = Trial::new(&[FLAT, FLOOR, towers]);
    trial.at(20.0).near("b[29].x", 0.0, 0.2).near("b[29].y", 29.5, 0.03).near("b[89].y", 29.5, 0.03);
}

#[test]
fn crates_come_to_rest_on_a_spring_scale() {
    let scale = "[[body]]; name = 'pan'; size = [10, 0.5]; mass = 50; restitution = 0
        [[link]]; type = 'spring'; count = 2; stiffness = 2000; damping = 300
        between = [{ body = 'pan', at = ['10*i - 5', 0] }, ['10*i - 5', 5]]
        [[body]]; name = 'b'; count = 60; size = [0.4, 0.4]; friction = 0.5
        position = ['0.45*(mod(i, 6) - 2.5)', '0.45 + 0.4*floor(i/6)']";
    let mut trial = Trial::new(&[FLAT, scale]);
    trial.at(8.0).near("pan.y", -110.0 * G / 4000.0, 1e-3).near("b[59].angle", 0.0, 0.02);
}

#[test]
fn a_pile_stays_at_rest_when_the_step_is_cut() {
    let scene = "[[body]]; name = 'b'; count = 465; size = [1, 1]; friction = 0.6; restitution = 0
        let = { row = 'floor((sqrt(8*i + 1) - 1)/2)' }; position = ['i - row*(row + 2)/2', '29.5 - row']
        [[body]]; name = 'far'; count = 100; size = [1, 1]; mass = 10; restitution = 0
        position = ['100 + mod(i, 10)', '0.5 + floor(i/10)']; [[rule]]; on = 'far'; at = 1; set = { vx = 100 }";
    let mut trial = Trial::new(&[FLAT, FLOOR, scene]);
    for tenth in 10..20 {
        trial.at(0.1 * f64::from(tenth)).below("b[0].y", 29.5).below("abs(b[0].vy)", 0.1);
    }
}
