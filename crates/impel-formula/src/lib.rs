//! Parses, type-checks, differentiates and evaluates formulas. Internal to Impel.

/// Compiled formulas, which read inputs named by `I`.
#[derive(Clone, Debug)]
pub struct Program<I>(std::marker::PhantomData<I>);
