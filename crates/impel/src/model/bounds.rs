//! Which numbers a key allows.

/// A range of finite numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bounds {
    Any,
    AtLeast(f64),
    Positive,
    Between(f64, f64),
    /// The whole numbers between two.
    Whole(f64, f64),
}

impl Bounds {
    #[inline]
    pub fn hold(self, value: f64) -> bool {
        value.is_finite()
            && match self {
                Self::Any => true,
                Self::AtLeast(least) => value >= least,
                Self::Positive => value > 0.0,
                Self::Between(least, most) => (least..=most).contains(&value),
                Self::Whole(least, most) => (least..=most).contains(&value) && value.fract() == 0.0,
            }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Any => "finite".into(),
            Self::AtLeast(least) => format!("{} or more", shown(least)),
            Self::Positive => "more than 0".into(),
            Self::Between(least, most) => format!("from {} to {}", shown(least), shown(most)),
            Self::Whole(least, most) => format!("a whole number from {} to {}", shown(least), shown(most)),
        }
    }

    /// The value, or why the key of this name may not have it.
    #[inline]
    pub fn check(self, name: &str, value: f64) -> Result<f64, String> {
        if self.hold(value) { Ok(value) } else { Err(self.refusal(name, value)) }
    }

    #[cold]
    fn refusal(self, name: &str, value: f64) -> String {
        let wanted = if value.is_finite() { self } else { Self::Any };
        format!("`{name}` must be {}, but it is {}", wanted.describe(), shown(value))
    }
}

/// A number in a message.
pub(crate) fn shown(value: f64) -> String {
    match value.abs() {
        size if size.is_nan() => "not a number".into(),
        size if size.is_infinite() => "infinite".into(),
        size if size == 0.0 || (1e-3..1e15).contains(&size) => value.to_string(),
        _ => format!("{value:e}"),
    }
}
