//! How a family's particles become points, without the family knowing who draws them.

use bytemuck::{Pod, Zeroable};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::compute::{Buffer, Value};
use crate::particles::{Cuboid, Float4, Frame, float4};

/// How points are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    /// Soft points whose light adds up.
    Glow,
    /// Lit balls that hide one another.
    Spheres,
}

/// Something that particles can be coloured by.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub name: &'static str,
    /// The values that suit the two ends of the palette.
    pub range: [f64; 2],
    pub palette: &'static str,
}

/// What a family suggests for whatever its scene's `[view]` leaves open.
#[derive(Clone, Debug)]
pub struct Look {
    /// Where the action is.
    pub bounds: Cuboid,
    /// Tanks, domains and floors.
    pub outlines: Vec<Cuboid>,
    pub style: Style,
    /// Of one particle as drawn.
    pub radius: f64,
    /// Whether everything lies in the x-z plane.
    pub flat: bool,
    /// The first is the default. Kernels know them by their place here.
    pub quantities: Vec<Quantity>,
}

/// Where a solver writes its points, in one layout for all families.
pub struct Canvas<'a> {
    /// Position in `frame`, then the size relative to the usual one. Size 0 hides the point.
    pub points: &'a Buffer<Float4>,
    /// sRGB, then brightness.
    pub colors: &'a Buffer<[u8; 4]>,
    /// 256 colours.
    pub palette: &'a Buffer<[u8; 4]>,
    pub frame: Frame,
    /// An index into `Look::quantities`.
    pub quantity: usize,
    pub range: [f64; 2],
}

/// `Brush` in `cl/lib/canvas.cl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Brush {
    placement: Float4,
    gain: f32,
    bias: f32,
    quantity: u32,
    count: u32,
}

impl Canvas<'_> {
    /// The brush for a kernel whose positions are in `frame`, and whose values of the chosen
    /// quantity are in multiples of `unit`.
    pub fn brush(&self, frame: Frame, unit: f64) -> Value<Brush> {
        let [low, high] = self.range;
        let scale = frame.length / self.frame.length;
        Value(Brush {
            placement: float4(self.frame.enter(frame.origin), scale as f32),
            gain: (unit / (high - low)) as f32,
            bias: (-low / (high - low)) as f32,
            quantity: self.quantity as u32,
            count: self.points.len() as u32,
        })
    }
}
