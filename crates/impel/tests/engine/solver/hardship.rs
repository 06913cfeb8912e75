//! Scenes that rigid bodies have no answer to. They must end, and end tamely.

use super::{GRAVITY, Trial};

const CHAIN: &str = "[[rope]]; name = 'chain'; from = 'handle'; to = [0, -2]; links = 20";

fn is_whole(trial: &mut Trial, fastest: f64) {
    for k in 1..20 {
        trial
            .near(&format!("len(chain[{k}].pos - chain[{}].pos)", k + 1), 0.1, 1e-4)
            .below(&format!("chain[{k}].speed"), fastest);
    }
}

#[test]
fn a_handle_that_jumps_drags_its_chain_along() {
    let keys = |ease: &str| {
        format!("ease = '{ease}'; keys = [{{ t = 0.2, position = [0, 0] }}, {{ t = 0.200001, position = [5, 0] }}]")
    };
    for motion in ["path = '[if(t < 0.2, 0, 5), 0]'".to_owned(), keys("smooth"), keys("linear")] {
        let mut trial = Trial::new(&[GRAVITY, &format!("[[body]]; name = 'handle'; {motion}"), CHAIN]);
        is_whole(trial.at(0.6).below("len(chain[20].pos - handle.pos)", 2.001), 50.0);
    }
}

#[test]
fn a_chain_pulled_past_its_length_stretches_and_recovers() {
    let handle = "[[body]]; name = 'handle'; keys = [{ t = 0, position = [1, -2] }, { t = 1, position = [3, -2] }, { t = 1.3, position = [3, -2] }, { t = 2, position = [1, -2] }]";
    let mut trial = Trial::new(&[GRAVITY, handle, CHAIN, "length = 2; pin = [20]"]);
    trial.at(1.2).near("chain[10].x", 1.5, 0.2).near("chain[10].y", -2.0, 0.2);
    is_whole(trial.at(2.5), 50.0);
}

#[test]
fn a_straight_rope_between_two_pins_sags_by_a_trace() {
    let mut trial =
        Trial::new(&[GRAVITY, "[[rope]]; name = 'rope'; from = [0, 0]; to = [2, 0]; links = 10; pin = [0, 10]"]);
    trial.at(1.0).near("rope[5].y", 0.0, 0.01).near("len(rope[5].pos - rope[6].pos)", 0.2, 1e-5);
}

#[test]
fn a_rod_of_the_wrong_length_is_put_right_without_speed() {
    let mut trial = Trial::new(&[
        "[[body]]; name = 'bob'; position = [3, 0]",
        "[[link]]; type = 'rod'; between = [[0, 0], 'bob']; length = 1",
    ]);
    trial.near("bob.x", 1.0, 1e-9).at(1.0).near("bob.speed", 0.0, 1e-9);
}

#[test]
fn a_crushed_ball_stays_in_the_world() {
    for (shape, restitution) in [("size = [1, 3]", 0.0), ("size = [1, 3]", 1.0), ("radius = 0.5", 0.5)] {
        let mut trial = Trial::new(&[
            GRAVITY,
            &format!("[[body]]; path = '[2 - 1.6*sin(t), 0.3]'; {shape}"),
            &format!("[[body]]; name = 'ball'; position = [0.8, 0.3]; radius = 0.3; restitution = {restitution}"),
            "[[surface]]; type = 'walls'; min = [0, 0]; max = [3, 3]",
        ]);
        for frame in 1..30 {
            trial.at(0.1 * f64::from(frame)).below("max(abs(ball.x - 1.5), abs(ball.y - 1.5))", 1.25);
        }
    }
}

#[test]
fn a_ball_wider_than_its_box_stays_put() {
    let mut trial = Trial::new(&[
        GRAVITY,
        "[[body]]; name = 'ball'; radius = 1",
        "[[surface]]; type = 'walls'; min = [-0.8, -5]; max = [0.8, 5]",
    ]);
    trial.at(0.5).below("abs(ball.x)", 0.21).below("abs(ball.vx)", 1e-3);
}
