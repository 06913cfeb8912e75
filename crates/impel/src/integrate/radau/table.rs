//! The constants of Gauss–Radau collocation on eight nodes.
//!
//! Over a step, with s from 0 to 1, the acceleration is a = Σ gⱼ·Nⱼ(s) = Σ bₖ·sᵏ, where Nⱼ(s) = Π (s − sᵢ) over i < j.

pub const ORDER: usize = 8;

type Table<const ROWS: usize> = [[f64; ORDER]; ROWS];

/// The nodes sᵢ, and the step's end.
pub const NODES: [f64; ORDER + 1] = [
    0.0,
    0.056_262_560_536_922_15,
    0.180_240_691_736_892_36,
    0.352_624_717_113_169_6,
    0.547_153_626_330_555_4,
    0.734_210_177_215_410_5,
    0.885_320_946_839_095_8,
    0.977_520_613_561_287_5,
    1.0,
];

/// `POWERS[j][k]` is the coefficient of sᵏ in Nⱼ.
pub const POWERS: Table<ORDER> = {
    let mut table = [[0.0; ORDER]; ORDER];
    table[0][0] = 1.0;
    let mut place = ORDER;
    while place < ORDER * ORDER {
        let (j, k) = (place / ORDER, place % ORDER);
        table[j][k] = if k == 0 { 0.0 } else { table[j - 1][k - 1] - NODES[j - 1] * table[j - 1][k] };
        place += 1;
    }
    table
};

/// Nⱼ(sᵢ), by i and then j.
pub const BASIS: Table<ORDER> = {
    let mut table = [[1.0; ORDER]; ORDER];
    let mut place = 0;
    while place < ORDER * ORDER {
        let (i, j) = (place / ORDER, place % ORDER);
        if j > 0 {
            table[i][j] = table[i][j - 1] * (NODES[i] - NODES[j - 1]);
        }
        place += 1;
    }
    table
};

/// The integral of Nⱼ from 0 to sᵢ.
pub const ONCE: Table<{ ORDER + 1 }> = integrals(false);
/// Its second integral.
pub const TWICE: Table<{ ORDER + 1 }> = integrals(true);

const fn integrals(twice: bool) -> Table<{ ORDER + 1 }> {
    let mut table = [[0.0; ORDER]; ORDER + 1];
    let mut place = 0;
    while place < (ORDER + 1) * ORDER {
        let (i, j) = (place / ORDER, place % ORDER);
        let (mut sum, mut k) = (0.0, ORDER);
        while k > 0 {
            let divisor = if twice { k * (k + 1) } else { k };
            sum = (sum + POWERS[j][k - 1] / divisor as f64) * NODES[i];
            k -= 1;
        }
        table[i][j] = if twice { sum * NODES[i] } else { sum };
        place += 1;
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Radau's nodes are those whose quadrature is exact up to degree 14.
    #[test]
    fn the_nodes_integrate_every_power_up_to_the_fourteenth() {
        for degree in 0..=14 {
            let mut g = [0.0; ORDER];
            for i in 0..ORDER {
                let known: f64 = (0..i).map(|j| BASIS[i][j] * g[j]).sum();
                g[i] = (NODES[i].powi(degree) - known) / BASIS[i][i];
            }
            let integral: f64 = g.iter().zip(ONCE[ORDER]).map(|(g, weight)| g * weight).sum();
            assert!((integral - 1.0 / f64::from(degree + 1)).abs() < 1e-14, "degree {degree}: {integral}");
        }
    }
}
