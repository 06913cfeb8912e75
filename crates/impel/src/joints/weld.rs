//! A weld: two points coincide, and neither body turns against the other. Its rows are those of a pin and of a lock.

use super::frames::{Posed, Sink};
use crate::model::Weld;

pub(super) fn emit(weld: &Weld, frames: &Posed, sink: &mut Sink) {
    frames.pin(sink);
    if weld.locks_turning {
        frames.lock(sink);
    }
}
