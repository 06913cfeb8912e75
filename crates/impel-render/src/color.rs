//! Colours, and the set of them that suits a background.

use glam::Vec3;

/// An sRGB colour with straight (not premultiplied) opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgba(pub [u8; 4]);

impl Rgba {
    pub const WHITE: Self = Self::hex(0xffffff);
    pub const BLACK: Self = Self::hex(0x000000);

    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8, 255])
    }

    /// From red, green and blue between 0 and 1. Values outside are clamped, and NaN is 0.
    #[inline]
    pub fn from_unit(rgb: Vec3) -> Self {
        let [r, g, b] = (rgb * 255.0 + 0.5).to_array();
        Self([r as u8, g as u8, b as u8, 255])
    }

    #[inline]
    pub fn to_unit(self) -> Vec3 {
        Vec3::new(self.0[0].into(), self.0[1].into(), self.0[2].into()) * (1.0 / 255.0)
    }

    /// The opaque colour this `share` of the way to `other`.
    pub fn mix(self, other: Self, share: f32) -> Self {
        Self::from_unit(self.to_unit().lerp(other.to_unit(), share))
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        let [r, g, b, _] = self.0;
        Self([r, g, b, (opacity * 255.0 + 0.5) as u8])
    }

    /// Whether light ink reads better on it than dark ink.
    pub fn is_dark(self) -> bool {
        self.to_unit().dot(Vec3::new(0.2126, 0.7152, 0.0722)) < 0.45
    }
}

impl From<[f64; 3]> for Rgba {
    #[inline]
    fn from(rgb: [f64; 3]) -> Self {
        Self::from_unit(Vec3::from_array(rgb.map(|channel| channel as f32)))
    }
}

/// Okabe and Ito's colours for colour-blind viewers ("Color Universal Design"), with an indigo for their yellow and a
/// grey for their black, which vanish on one background or the other.
const ON_LIGHT: [u32; 8] = [0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0xcc79a7, 0x56b4e9, 0x5b4ba8, 0x7b8794];
/// The same hues in the same order, lighter.
const ON_DARK: [u32; 8] = [0x4aa8f0, 0xffb938, 0x2fd0a0, 0xff7f45, 0xeb9ac8, 0xa5dcff, 0xa394f5, 0xc3ccd6];

/// The colours of everything that a scene leaves uncoloured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Theme {
    pub background: Rgba,
    /// Text and outlines.
    pub ink: Rgba,
    pub dark: bool,
}

impl Theme {
    pub const PAPER: Rgba = Rgba::hex(0xf8f7f4);

    pub fn on(background: Rgba) -> Self {
        let dark = background.is_dark();
        Self { background, ink: Rgba::hex(if dark { 0xe9edf3 } else { 0x262e3a }), dark }
    }

    /// A tone between the background (0) and the ink (1).
    pub fn tone(&self, strength: f32) -> Rgba {
        self.background.mix(self.ink, strength)
    }

    /// The same toward a slate blue, for floors and walls.
    pub fn stone(&self, strength: f32) -> Rgba {
        self.background.mix(Rgba::hex(if self.dark { 0x9db4d6 } else { 0x2f4f7f }), strength)
    }

    /// The `k`th of the colours that tell things apart. They repeat.
    pub fn series(&self, k: usize) -> Rgba {
        let colors = if self.dark { ON_DARK } else { ON_LIGHT };
        Rgba::hex(colors[k % colors.len()])
    }

    /// How many colours `series` has before it repeats.
    pub const SERIES: usize = ON_LIGHT.len();
}

/// The colour at `share` (0 to 1) along viridis, Smith and van der Walt's perceptually even map.
pub(crate) fn ramp(share: f64) -> Rgba {
    const STOPS: [u32; 9] = [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725];
    let place = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f64;
    let stop = (place as usize).min(STOPS.len() - 2);
    Rgba::hex(STOPS[stop]).mix(Rgba::hex(STOPS[stop + 1]), (place - stop as f64) as f32)
}
