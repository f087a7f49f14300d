//! The keys of the paddle that makes waves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Makes the wall at the tank's lowest x a paddle that sends waves along it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paddle {
    /// How it moves.
    #[serde(default)]
    pub kind: PaddleKind,
    /// What it makes.
    #[serde(default)]
    pub waves: Waves,
    /// From trough to crest. It is an irregular sea's significant height, twice the height of a focused
    /// crest by linear theory, and a solitary wave's whole height.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m"))]
    pub wave_height: f64,
    /// The time from crest to crest, or that of a spectrum's peak. A solitary wave has none.
    #[schemars(range(min = 1e-3), extend("unit" = "s"))]
    pub period: Option<f64>,
    /// JONSWAP's γ. The default is 3.3, and 1 gives Pierson and Moskowitz's spectrum.
    #[schemars(range(min = 1, max = 20))]
    pub peakedness: Option<f64>,
    /// Where and when focused waves meet.
    pub focus: Option<Focus>,
    /// Whether it also absorbs the waves that come back to it.
    #[serde(default)]
    pub absorption: bool,
    /// The length at the far end that absorbs the waves. The default is a wavelength, or half the
    /// tank if that is less. For a solitary wave it is 0.
    #[schemars(range(min = 0), extend("unit" = "m"))]
    pub damping: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PaddleKind {
    /// It slides along x.
    #[default]
    Piston,
    /// It is hinged on the bed.
    Flap,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Waves {
    /// Regular waves, from a sinusoidal stroke.
    #[default]
    Regular,
    /// Stokes waves, without the free second harmonic that a sinusoidal stroke adds.
    SecondOrder,
    /// An irregular sea, whose phases follow the scene's seed.
    Jonswap,
    /// One solitary wave.
    Solitary,
    /// A group with JONSWAP's spectrum, whose crests all meet at `focus`.
    Focused,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Focus {
    /// How far from the paddle.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m"))]
    pub distance: f64,
    /// When.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "s"))]
    pub time: f64,
}
