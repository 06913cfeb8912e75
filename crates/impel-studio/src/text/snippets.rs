//! Ready-made tables, sized and placed to suit what is in view.

use glam::DVec3;

use super::values::tidy;

#[derive(Clone, Copy, Debug)]
pub enum Snippet {
    Body,
    Force,
    Surface,
    Rope,
}

impl Snippet {
    pub const ALL: [(Self, &str); 4] =
        [(Self::Body, "Body"), (Self::Force, "Force"), (Self::Surface, "Surface"), (Self::Rope, "Rope")];

    /// The table to add to `scene`. `outlook` is the camera's, and `speed` the simulated time in a second.
    pub fn table(self, scene: &str, dimensions: usize, [middle, right, up]: [DVec3; 3], speed: f64) -> String {
        let size = up.length();
        let vector = |vector: DVec3, size: f64| {
            let components = vector.to_array().map(|component| round(component, size));
            format!("[{}]", components[..dimensions].join(", "))
        };
        // Each new thing goes a little to the side of the last.
        let taken = |stem: &str| (1..).find(|&k| !scene.contains(&format!("\"{stem}{k}\""))).unwrap_or(1);
        let place =
            |k: usize, x: f64, y: f64| vector(middle + right * (x + 0.17 * ((k - 1) % 5) as f64) + up * y, size);
        match self {
            Self::Body => {
                let (k, radius) = (taken("ball"), round(0.07 * size, 0.1 * size));
                let position = place(k, -0.3, 0.6);
                format!(
                    "[[body]]\nname = \"ball{k}\"\nposition = {position}\nmass = 1\nradius = {radius}\nrestitution = 0.8\n"
                )
            }
            Self::Force => {
                let (k, strength) = (taken("gust"), 0.3 * size / (speed * speed));
                let (push, t) = (vector(right * strength / size, strength), round(speed, speed));
                let t = if speed == 1.0 { "t".into() } else { format!("t/{t}") };
                format!("[[force]]\nname = \"gust{k}\"\nforce = \"m*{push}*cos({t})\"\n")
            }
            Self::Surface if dimensions == 2 => {
                let k = taken("ramp");
                let points = [place(k, -0.7, -0.2), place(k, 0.4, -0.6)].join(", ");
                format!("[[surface]]\nname = \"ramp{k}\"\ntype = \"line\"\npoints = [{points}]\nfriction = 0.2\n")
            }
            Self::Surface => {
                let (k, normal) = (taken("ground"), vector(up / size, 1.0));
                let point = place(1, 0.0, -0.4);
                format!(
                    "[[surface]]\nname = \"ground{k}\"\ntype = \"plane\"\npoint = {point}\nnormal = {normal}\nfriction = 0.2\n"
                )
            }
            Self::Rope => {
                let (k, radius) = (taken("cord"), round(0.015 * size, 0.02 * size));
                let [from, to] = [place(k, 0.0, 0.8), place(k, 0.7, 0.6)];
                format!(
                    "[[rope]]\nname = \"cord{k}\"\nfrom = {from}\nto = {to}\nlinks = 12\nradius = {radius}\npin = [0]\n"
                )
            }
        }
    }
}

/// To the place of the second figure of `size`.
fn round(value: f64, size: f64) -> String {
    tidy(snapped(value, 0.1 * size))
}

/// The nearest multiple of the greatest power of ten within `resolution`.
pub fn snapped(value: f64, resolution: f64) -> f64 {
    let step = 10_f64.powf(resolution.log10().floor());
    if step.is_normal() { tidy((value / step).round() * step).parse().unwrap_or(value) } else { value }
}
