//! The same motion in any units, facing any way, and anywhere.

use super::Trial;

const BODIES: usize = 6;

/// Balls and boxes in a ring, thrown inward, with lengths times `scale`, turned by `angle` and moved by `shift`.
fn crowd(seed: u64, [scale, angle, shift]: [f64; 3]) -> String {
    let bodies = [
        ("ball", "radius = 'scale*random(0.3, 0.6)'; inertia = 'disc'", 0),
        ("box", "size = ['scale*random(0.5, 1.2)', 'scale*0.6']", 1),
    ];
    let tables = bodies.map(|(name, shape, offset)| {
        format!(
            "[[body]]; name = '{name}'; count = {}; let = {{ way = '{angle:?} + (2*i + {offset})*2*pi/{BODIES}' }}; {shape}
            position = '[{shift:?}, 0] + polar(scale*random(2, 3), way)'; velocity = 'polar(-scale*random(1, 3), way + random(-0.3, 0.3))'
            angle = '{angle:?} + random(0, 6)'; spin = 'random(-2, 2)'; mass = 'exp(random(-2, 2))'
            restitution = 'clamp(random(-0.3, 1.3), 0, 1)'; friction = 'max(random(-0.3, 1), 0)'",
            BODIES / 2
        )
    });
    format!("[params]; scale = {scale:?}; [world]; seed = {seed}; {}", tables.join("; "))
}

fn names() -> impl Iterator<Item = String> {
    (0..BODIES).map(|k| format!("{}[{}]", ["ball", "box"][k % 2], k / 2))
}

#[test]
fn a_scaled_turned_and_shifted_scene_moves_the_same() {
    for seed in 0..12 {
        let mut plain = Trial::new(&[&crowd(seed, [1.0, 0.0, 0.0])]);
        // Far from the origin, places keep fewer digits, and a chattering contact soon magnifies that a millionfold.
        for [scale, angle, shift, t] in
            [[1.0, 2.0, 1e4, 0.8], [1e-6, 0.0, 0.0, 2.0], [1.5e11, 1.0, 0.0, 2.0], [1.0, 2.0, 10.0, 2.0]]
        {
            let mut other = Trial::new(&[&crowd(seed, [scale, angle, shift])]);
            for name in names() {
                let along = format!("dot({name}.pos - [{shift:?}, 0], polar(1, {angle:?})) / scale");
                other.at(t).near(&along, plain.at(t).get(&format!("{name}.x")), 1e-4);
            }
        }
    }
}
