//! VRM avatars, 0.x and 1.0: their spring bones as chains and colliders, and clips from VRM animations.

mod retarget;
mod springs;

pub(crate) use springs::springs;
