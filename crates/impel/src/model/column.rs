//! The names by which a model refers to bodies and their numbers.

/// Names one body for a whole run. Ids are handed out in order and never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub u32);

/// One number that every body has. In 2D, z, the quaternion and the spins about x and y stay as they began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Column(pub u16);

impl Column {
    pub const POSITION: [Self; 3] = [Self(0), Self(1), Self(2)];
    pub const VELOCITY: [Self; 3] = [Self(3), Self(4), Self(5)];
    /// From the scene's forces, weight included, but not from contacts, rods or strings. A driven body's is its path's.
    pub const ACCELERATION: [Self; 3] = [Self(6), Self(7), Self(8)];
    pub const MASS: Self = Self(9);
    pub const RADIUS: Self = Self(10);
    /// 2D only: radians from +x toward +y, not wrapped.
    pub const ANGLE: Self = Self(11);
    /// 3D only: a unit quaternion, as x, y, z, w.
    pub const ORIENTATION: [Self; 4] = [Self(12), Self(13), Self(14), Self(15)];
    /// Angular velocity in world axes. A 2D body's spin is the last.
    pub const SPIN: [Self; 3] = [Self(16), Self(17), Self(18)];
    /// Half of a box's sides; zero for a ball or a point. Any other shape has a negative code and its own sizes here, which
    /// `state/collider.rs` reads.
    pub const HALF_SIZE: [Self; 3] = [Self(19), Self(20), Self(21)];
    /// The moments of inertia that the scene gives, for each unit of mass; zero if it gives none. A ball has only the first,
    /// as I / (m r²).
    pub const MOMENTS: [Self; 3] = [Self(22), Self(23), Self(24)];
    /// NaN where the scene gives none.
    pub const RESTITUTION: Self = Self(25);
    /// NaN where the scene gives none.
    pub const FRICTION: Self = Self(26);
    /// The body's `i` within its group, kept for life.
    pub const INDEX: Self = Self(27);
    pub const BUILT_IN: usize = 28;

    /// Whether it is part of where a body is, how it is turned, or how fast either changes.
    pub fn is_motion(self) -> bool {
        self < Self::MASS || (Self::ANGLE..=Self::SPIN[2]).contains(&self)
    }

    /// The column of the scene's `k`th var.
    pub fn var(k: usize) -> Self {
        Self((Self::BUILT_IN + k) as u16)
    }
}

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mobility {
    /// Forces, contacts and links.
    #[default]
    Free,
    /// Nothing.
    Fixed,
    /// A `path`, `keys`, or a driven body that it is pinned to.
    Driven,
}
