//! How a family suggests that its scene be drawn. The scene's `[view]` table overrides it.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Palette;
use crate::geometry::{Cuboid, Solid};

/// How points are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    /// Soft points whose light adds up. Past two million, they are splatted.
    Glow,
    /// Lit balls that hide one another.
    Spheres,
    /// Arrowheads that point along the velocity.
    Darts,
    /// Glowing points that leave their paths behind them.
    Trails,
    /// A smooth surface that bends and reflects light.
    Water,
    /// Like glow, but added up by an OpenCL kernel, for tens of millions of points.
    Splat,
    /// Each point is joined to the next, or as `custom.lines` says.
    Lines,
    /// The particles themselves are not drawn.
    None,
}

impl Style {
    /// Whether it gives off light that adds up, and so hides nothing.
    pub fn is_luminous(self) -> bool {
        !matches!(self, Self::Spheres | Self::Darts | Self::Water)
    }
}

/// What lies behind the particles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Backdrop {
    /// Nearly black.
    Night,
    /// Soft grey-blue, with lamps overhead.
    Studio,
    /// An evening sky.
    Dusk,
}

/// Something that particles can be coloured by.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub name: String,
    pub unit: String,
    /// The values that suit the two ends of the palette, where they are known beforehand.
    pub range: Option<[f64; 2]>,
    /// None for colours that the scene gives outright.
    pub palette: Option<Palette>,
}

impl Quantity {
    pub fn new(name: &str, unit: &str, range: [f64; 2], palette: Palette) -> Self {
        Self { name: name.into(), unit: unit.into(), range: Some(range), palette: Some(palette) }
    }

    /// The scene's own colours.
    pub fn given() -> Self {
        Self { palette: None, ..Self::new("color", "", [0.0, 1.0], Palette::Spray) }
    }
}

/// A picture that a solver paints.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub pixels: [u32; 2],
    /// Where it stands in the x-z plane. Without this, it is fixed to the screen.
    pub bounds: Option<Cuboid>,
}

/// A grid whose cells give off and absorb light.
#[derive(Clone, Copy, Debug)]
pub struct Volume {
    /// Along x, z and y.
    pub cells: [u32; 3],
    pub bounds: Cuboid,
}

#[derive(Clone, Debug)]
pub struct Look {
    /// The region that the camera takes in at the start.
    pub bounds: Cuboid,
    /// Whether `bounds` is only a guess, to be replaced by where the points turn out to be.
    pub is_guessed: bool,
    pub style: Style,
    /// How many points are painted.
    pub points: usize,
    /// The radius with which an ordinary particle is drawn.
    pub radius: f64,
    /// What the particles can be coloured by. The first is the default, and kernels know each by its index
    /// here.
    pub quantities: Vec<Quantity>,
    /// Whether everything lies in the x-z plane.
    pub flat: bool,
    /// Boxes whose edges are drawn, such as a tank.
    pub outlines: Vec<Cuboid>,
    pub solids: Vec<Solid>,
    /// The z of the ground.
    pub floor: Option<f64>,
    pub backdrop: Backdrop,
    pub image: Option<Image>,
    pub volume: Option<Volume>,
    /// How many lines and triangles are painted between the points.
    pub lines: usize,
    pub triangles: usize,
    /// The points that lie in the discs of galaxies, where there can be dust.
    pub discs: Vec<Range<usize>>,
    /// Whether the solver can paint foam and spray.
    pub has_foam: bool,
    /// A particle that moves farther than this in a step has jumped, and leaves no trail.
    pub leap: f64,
}

impl Look {
    /// Glowing points in empty space. Their radius shrinks as they grow in number, so that together
    /// they cover as much.
    pub fn glowing(bounds: Cuboid, points: usize, quantities: Vec<Quantity>) -> Self {
        Self {
            bounds,
            is_guessed: false,
            style: Style::Glow,
            points,
            radius: bounds.size().norm() * 0.55 / (points as f64).sqrt().max(25.0),
            quantities,
            flat: false,
            outlines: Vec::new(),
            solids: Vec::new(),
            floor: None,
            backdrop: Backdrop::Night,
            image: None,
            volume: None,
            lines: 0,
            triangles: 0,
            discs: Vec::new(),
            has_foam: false,
            leap: f64::INFINITY,
        }
    }

    /// The pixels of an image that is fixed to the screen.
    pub fn screen(&self) -> Option<[u32; 2]> {
        self.image.filter(|image| image.bounds.is_none()).map(|image| image.pixels)
    }
}
