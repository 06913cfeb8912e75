//! Where bodies touch each other and the surfaces.
