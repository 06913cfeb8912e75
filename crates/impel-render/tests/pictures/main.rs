//! Where things are drawn, and what the files hold.

mod charts;
#[cfg(feature = "codecs")]
mod films;
mod flat;
mod framing;
mod space;
mod support;
mod trails;
