//! Why a run cannot go on, or a request cannot be met.

use crate::source::listed;

/// Why a run cannot go on, or a request to it cannot be met.
///
/// Each displays as a sentence that says what to do. Those words, and the fields that hold words, may improve from
/// release to release.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// A force, a path or a rate stopped being a finite number.
    #[error(
        "at t = {t}, {cause} on `{body}` is not a finite number. Look for a division by zero, the root of a negative \
         number or an overflow, and guard it with `if` or `where`"
    )]
    #[non_exhaustive]
    NotFinite {
        /// When.
        t: f64,
        /// The force, path or rate, in words.
        cause: String,
        /// The name of the body that it acts on.
        body: String,
    },

    /// A force grew too fast for any step to follow.
    #[error("at t = {t}, {cause} on `{body}` grows without bound. Limit it, or end the run before then")]
    #[non_exhaustive]
    Unbounded {
        /// When.
        t: f64,
        /// The force, in words.
        cause: String,
        /// The name of the body that it acts on.
        body: String,
    },

    /// A body's speed or distance grew past the largest number.
    #[error(
        "at t = {t}, the motion of `{body}` overflows under {cause}. Check its sign, and if the scene has a `step`, make \
         that shorter or leave it out"
    )]
    #[non_exhaustive]
    Unstable {
        /// When.
        t: f64,
        /// The strongest force, in words.
        cause: String,
        /// The body's name.
        body: String,
    },

    /// Two points that attract each other met.
    #[error(
        "at t = {t}, `{body}` and `{other}` fall straight into each other, where {cause} is infinite. Give them a \
         `radius`, so that they bounce or merge, or give the force some `softening`"
    )]
    #[non_exhaustive]
    Collision {
        /// When.
        t: f64,
        /// The force between them, in words.
        cause: String,
        /// The name of the one that comes first in the scene.
        body: String,
        /// The other's name.
        other: String,
    },

    /// `rates` took more mass than there was.
    #[error("by t = {t}, its `rates` have taken all the mass of `{body}`. Stop them in time, as in `if(m > 1, -2, 0)`")]
    #[non_exhaustive]
    MassUsedUp {
        /// When that was noticed.
        t: f64,
        /// The body's name.
        body: String,
    },

    /// Rules fired again and again at one moment.
    #[error(
        "at t = {t}, {} firing with no time passing. Make each take its body out of the condition that fires it",
        keep(.rules)
    )]
    #[non_exhaustive]
    EndlessRules {
        /// When.
        t: f64,
        /// Their names: `rule1`, … for those that have none.
        rules: Vec<String>,
    },

    /// A rule's action was impossible.
    #[error("at t = {t}, the rule `{rule}` cannot fire: {problem}")]
    #[non_exhaustive]
    Rule {
        /// When.
        t: f64,
        /// The rule's name.
        rule: String,
        /// What is wrong, in words.
        problem: String,
    },

    /// An input, or a param's `keys`, gave something a value that it cannot have.
    #[error("at t = {t}, {problem}")]
    #[non_exhaustive]
    BadValue {
        /// When.
        t: f64,
        /// What is wrong, in words.
        problem: String,
    },

    /// The scene asks for the adaptive stepper, and for something that it cannot do.
    #[error(
        "at t = {t}, bodies are linked, resting, tumbling or under a torque, which `integrator = \"adaptive\"` cannot follow. Use \
         \"auto\" or \"verlet\""
    )]
    #[non_exhaustive]
    NeedsVerlet {
        /// When.
        t: f64,
    },

    /// A request named nothing in the scene, or held an impossible number. The run is as it was, and can go on.
    #[error("{problem}")]
    #[non_exhaustive]
    Request {
        /// What is wrong, in words.
        problem: String,
    },
}

impl RunError {
    pub(crate) fn request(problem: String) -> Self {
        Self::Request { problem }
    }
}

/// "the rule `a` keeps", or "the rules `a` and `b` keep".
fn keep(rules: &[String]) -> String {
    let names = listed(rules.iter().map(String::as_str), "and");
    if rules.len() == 1 { format!("the rule {names} keeps") } else { format!("the rules {names} keep") }
}
