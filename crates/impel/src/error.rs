//! Why a run cannot go on, or a request cannot be met.

/// Why a run cannot go on, or a request to it cannot be met.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message tells what its fields are")]
pub enum RunError {
    /// A force, a path or a rate stopped being a finite number.
    #[error(
        "at t = {t}, {cause} on `{body}` is not a finite number. Look for a division by zero or the root of a negative \
         number, and guard it with `if` or `where`"
    )]
    NotFinite { t: f64, cause: String, body: String },

    /// A force grew too fast for any step to follow.
    #[error("at t = {t}, {cause} on `{body}` grows without bound. Limit it, or end the run before then")]
    Unbounded { t: f64, cause: String, body: String },

    /// A body's speed or distance grew past the largest number.
    #[error(
        "at t = {t}, the motion of `{body}` overflows under {cause}. Check its sign, and if the scene has a `step`, make \
         that shorter or leave it out"
    )]
    Unstable { t: f64, cause: String, body: String },

    /// Two points that attract each other met.
    #[error(
        "at t = {t}, `{body}` and `{other}` fall straight into each other, where {cause} is infinite. Give them a \
         `radius`, so that they bounce or merge, or give the force some `softening`"
    )]
    Collision { t: f64, cause: String, body: String, other: String },

    /// `rates` took more mass than there was.
    #[error("by t = {t}, its `rates` have taken all the mass of `{body}`. Stop them in time, as in `if(m > 1, -2, 0)`")]
    MassUsedUp { t: f64, body: String },

    /// Rules fired again and again at one moment.
    #[error(
        "at t = {t}, {rules} firing with no time passing. Make each take its body out of the condition that fires it"
    )]
    EndlessRules { t: f64, rules: String },

    /// A rule's action was impossible.
    #[error("at t = {t}, the rule `{rule}` cannot fire: {problem}")]
    Rule { t: f64, rule: String, problem: String },

    /// A param was given an impossible value.
    #[error("at t = {t}, {problem}")]
    Param { t: f64, problem: String },

    /// The scene asks for the adaptive stepper, and for something that it cannot do.
    #[error(
        "at t = {t}, bodies are linked, resting or tumbling, which `integrator = \"adaptive\"` cannot follow. Use \
         \"auto\" or \"verlet\""
    )]
    NeedsVerlet { t: f64 },

    /// A request named nothing in the scene, or held an impossible number. The run can go on.
    #[error("{0}")]
    Request(String),
}
