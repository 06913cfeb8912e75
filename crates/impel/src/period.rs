//! Multiples of a length of time, rounded as people expect.

/// A length of time that repeats.
///
/// Three times the `f64` nearest 0.1 is 0.30000000000000004. Read as the fraction 1/10, it gives 0.3, so that samples,
/// repeating rules and times typed by hand meet on the same bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    numerator: f64,
    denominator: f64,
}

/// Keeps k × numerator exact for every k that a run is likely to reach.
const LARGEST_TERM: f64 = 1e9;

impl Period {
    /// The simplest fraction that rounds to `length`, from the convergents of its continued fraction.
    pub fn new(length: f64) -> Self {
        let (mut before, mut fraction, mut rest) = ((0.0, 1.0), (1.0, 0.0), length);
        while fraction.0 <= LARGEST_TERM && fraction.1 <= LARGEST_TERM {
            let (numerator, denominator) = fraction;
            if numerator / denominator == length {
                return Self { numerator, denominator };
            }
            let whole = rest.floor();
            (before, fraction) = (fraction, (whole * numerator + before.0, whole * denominator + before.1));
            rest = 1.0 / (rest - whole);
        }
        Self { numerator: length, denominator: 1.0 }
    }

    /// The moment at which the `k`th period ends.
    pub fn times(self, k: u64) -> f64 {
        k as f64 * self.numerator / self.denominator
    }

    /// 0, each multiple before `end`, and `end`.
    pub fn through(self, end: f64) -> impl Iterator<Item = f64> + Send {
        /// A multiple this close to the end, relative to it, is the end but for round-off.
        const SAME_TIME: f64 = 1e-12;
        (0..).map(move |k| self.times(k)).take_while(move |&t| t < end * (1.0 - SAME_TIME)).chain([end])
    }
}

#[cfg(test)]
mod tests {
    use super::Period;

    #[test]
    fn multiples_are_the_numbers_that_one_would_type() {
        for thousandths in 1..2000u64 {
            let period = Period::new(thousandths as f64 / 1000.0);
            for k in [0, 1, 3, 7, 49, 1001] {
                assert_eq!(period.times(k), (k * thousandths) as f64 / 1000.0);
            }
        }
        assert_eq!(Period::new(1.0 / 49.0).times(49), 1.0);
    }

    #[test]
    fn one_period_is_the_length_itself() {
        for length in [std::f64::consts::PI, 1e-30, 3.15576e17, f64::MIN_POSITIVE] {
            assert_eq!(Period::new(length).times(1), length);
        }
    }
}
