//! Numbers as people read them.

/// The least of 1, 2, 5, 10, 20, … times a power of ten that is at least `step`.
pub fn round_step(step: f64) -> f64 {
    let decade = 10_f64.powf(step.log10().floor());
    // The slack keeps a step that is round already, whatever its last bit.
    [1.0, 2.0, 5.0].into_iter().map(|k| k * decade).find(|&round| round >= step * (1.0 - 1e-9)).unwrap_or(10.0 * decade)
}

/// The power of ten of a positive number's first digit.
pub(crate) fn decade(value: f64) -> i32 {
    (value.log10() + 1e-9).floor() as i32
}

/// With this many decimals, a true minus, and no sign on zero.
pub(crate) fn fixed(value: f64, decimals: i32) -> String {
    let digits = format!("{:.*}", decimals.max(0) as usize, value.abs());
    if value < 0.0 && digits.bytes().any(|digit| digit > b'0') { format!("−{digits}") } else { digits }
}

/// "×10⁻³"
pub(crate) fn times_ten(power: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raised = |digit: char| digit.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    "×10".chars().chain(power.to_string().chars().map(raised)).collect()
}

/// A value, to the last digit that `figures` significant figures of `scale` would show. A steady scale keeps the
/// decimal point of a changing value still.
pub fn show(value: f64, scale: f64, figures: i32) -> String {
    if !value.is_finite() {
        return "–".into();
    }
    let scale = scale.abs().max(value.abs());
    let power = if scale > 0.0 && scale.is_finite() { decade(scale) } else { 0 };
    if (-3..6).contains(&power) {
        fixed(value, figures - 1 - power)
    } else {
        fixed(value / 10_f64.powi(power), figures - 1) + &times_ten(power)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_round() {
        assert_eq!([0.7, 1.0, 1.1, 30.0, 200.0].map(round_step), [1.0, 1.0, 2.0, 50.0, 200.0]);
    }

    #[test]
    fn values_read_well() {
        assert_eq!(show(-1.23456, 50.0, 4), "−1.23");
        assert_eq!(show(-1e-9, 50.0, 4), "0.00");
        assert_eq!(show(1.496e11, 0.0, 3), "1.50×10¹¹");
        assert_eq!(show(2e-7, 0.0, 1), "2×10⁻⁷");
        assert_eq!(show(f64::NAN, 1.0, 3), "–");
    }
}
