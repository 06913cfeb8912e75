//! Joints that cannot be, each with a message that says where and why.

use impel::Scene;

use super::*;

/// The mistake is on the last line.
#[track_caller]
fn refused(tables: &[&str], words: &str) {
    let text = tables.join("\n").replace("; ", "\n");
    let error = Scene::parse(&text).map(drop).expect_err("it was accepted").to_string();
    assert!(error.contains(words) && error.contains(&format!(":{}:", text.lines().count())), "{error}");
}

const POINT: &str = "[[body]]; name = 'p'";
const FORMULA: &str = "[[joint]]; type = 'formula'";

#[test]
fn a_joint_says_what_it_needs() {
    refused(&[ROD, PIVOT, "limits = [0.5, 1]"], "with the start, which is 0, between them");
    refused(&[ROD, PIVOT, "axis = [0, 1]"], "has no `axis`");
    refused(&[ROD, "[[joint]]; type = 'slider'; between = ['rod']; axis = [0, 0]"], "no direction");
    refused(&[ROD, "[[joint]]; between = ['rod']; type = 'socket'"], "needs 3 dimensions");
    refused(&[ROD, "[[joint]]; type = 'weld'; between = ['rod', 'rod']"], "joined to itself");
    refused(&[ROD, "[[joint]]; type = 'weld'; between = ['road']"], "rod");
    refused(&[ROD, "[[joint]]; type = 'weld'; between = ['rod', 'world']"], "name that body alone");
    refused(&[ROD, "[[joint]]; type = 'weld'; between = []"], "takes two bodies");
    refused(
        &[POINT, "count = 2", "[[joint]]; type = 'hinge'; count = 2; between = ['p[i]', 'p[i + 1]']"],
        "(where i = 1)",
    );
    refused(&["[world]; collisions = 'merge'", ROD, "[[joint]]; type = 'weld'; between = ['rod']"], "could merge");
    refused(&[ROD, PIVOT, "[[force]]; torque = 1; name = 'pivot'"], "a joint is named");
}

#[test]
fn a_body_that_cannot_turn_is_not_asked_to() {
    refused(&[POINT, "[[joint]]; type = 'hinge'; between = ['p']; at = [0, 1]"], "only by its centre");
    refused(&[POINT, "[[joint]]; type = 'hinge'; between = ['p']; motor = { speed = 1 }"], "never turns");
    refused(&[POINT, FORMULA, "keep = 'p.angle == t'"], "never turns");
    refused(&[POINT, "radius = 1", FORMULA, "keep = 'p.y == 0.1*p.angle'"], "never turns");
}

#[test]
fn a_gear_needs_two_hinges_or_sliders() {
    let gear = "[[joint]]; type = 'gear'; ratio = 2";
    refused(&[DISC, ROD, AXLE, &PIVOT.replace("hinge", "weld"), gear, "between = ['axle', 'pivot']"], "is neither");
    refused(&[DISC, ROD, AXLE, gear, "between = ['axle', 'rod']"], "is a body");
    refused(&[DISC, AXLE, gear, "between = ['axle', 'axle']"], "to itself");
}

#[test]
fn a_formula_must_be_one_comparison_of_places_that_holds() {
    refused(&[POINT, FORMULA, "keep = 'p.vx == 0'"], "`p.vx`");
    refused(&[POINT, FORMULA, "keep = 'p.x == 1'"], "differ by 1");
    refused(&[POINT, FORMULA, "keep = 'p.x >= 1'"], "must hold at the start");
    refused(&[POINT, FORMULA, "keep = 'p.x^2 == 0'"], "no gradient");
    refused(&[POINT, FORMULA, "keep = 'p.x == 0 and p.y == 0'"], "one comparison");
    refused(&[POINT, FORMULA, "keep = 't >= 0'"], "must name");
    refused(&[POINT, FORMULA, "keep = 'p.x == mouse.x'"], "mouse");
}

#[test]
fn a_track_must_pass_through_its_body() {
    let track = "[[joint]]; type = 'track'; between = ['p']; range = [-1, 1]";
    refused(&[POINT, track, "curve = '[u, 1 + u^2]'"], "nearest point is [0, 1]");
    refused(&[POINT, track, "curve = '[u, sqrt(u)]'"], "no value at u = -1");
    refused(&[POINT, track, "curve = '[0, 0]'"], "one point");
}

#[test]
fn a_string_needs_a_way_round_each_pulley() {
    let string = "[[link]]; type = 'string'; between = [[-3, 0], 'p']";
    refused(&[DISC, POINT, "position = [3, 0]", string, "via = ['disc']"], "does not bend to either side");
    refused(&[ROD, POINT, "position = [3, -3]", string, "via = ['rod']"], "only round balls");
    refused(
        &[DISC, POINT, "position = [0, -0.5]", "[[link]]; type = 'string'; via = ['disc']; between = [[-3, 0], 'p']"],
        "inside one another",
    );
}

#[test]
fn a_formula_reads_only_what_a_joint_has() {
    refused(&[ROD, PIVOT, "[[force]]; torque = 'pivot.travel'"], "`pivot.angle`");
    refused(&[ROD, PIVOT, "[[force]]; torque = 'pivot.torque'"], "result of the forces");
}
