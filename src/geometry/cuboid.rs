//! Boxes whose faces are parallel to the axes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Vec3;
use crate::{Error, Result};

/// A box whose faces are parallel to the axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cuboid {
    /// The corner with the smallest coordinates.
    #[schemars(extend("unit" = "length"))]
    pub min: [f64; 3],
    /// The corner with the largest coordinates.
    #[schemars(extend("unit" = "length"))]
    pub max: [f64; 3],
}

impl Cuboid {
    pub fn new(min: Vec3, max: Vec3) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The cube that holds a ball.
    pub fn around(centre: Vec3, radius: f64) -> Self {
        Self::new(centre, centre).grown(Vec3::repeat(radius))
    }

    /// The smallest box that holds these points, or the origin if there are none.
    pub fn holding(points: impl IntoIterator<Item = Vec3>) -> Self {
        let boxes = points.into_iter().map(|point| Self::new(point, point));
        boxes.reduce(Self::union).unwrap_or(Self::around(Vec3::zeros(), 0.0))
    }

    pub fn low(&self) -> Vec3 {
        self.min.into()
    }

    pub fn high(&self) -> Vec3 {
        self.max.into()
    }

    pub fn size(&self) -> Vec3 {
        self.high() - self.low()
    }

    pub fn centre(&self) -> Vec3 {
        (self.low() + self.high()) / 2.0
    }

    /// The box with each face moved outwards by `margin`.
    pub fn grown(&self, margin: Vec3) -> Self {
        Self::new(self.low() - margin, self.high() + margin)
    }

    pub fn shifted(&self, offset: Vec3) -> Self {
        Self::new(self.low() + offset, self.high() + offset)
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self::new(self.low().inf(&other.low()), self.high().sup(&other.high()))
    }

    /// What both have in common, if they touch at all.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let common = Self::new(self.low().sup(&other.low()), self.high().inf(&other.high()));
        (common.size().min() >= 0.0).then_some(common)
    }

    /// What is left of it outside `other`, as up to six boxes.
    pub fn minus(mut self, other: &Self) -> Vec<Self> {
        let is_apart = |axis: usize| {
            self.size()[axis] > 0.0
                && (other.max[axis] <= self.min[axis] || other.min[axis] >= self.max[axis])
        };
        if (0..3).any(is_apart) {
            return vec![self];
        }
        let mut pieces = Vec::new();
        for axis in 0..3 {
            let (mut below, mut above) = (self, self);
            (below.max[axis], above.min[axis]) = (other.min[axis], other.max[axis]);
            pieces.extend([below, above].into_iter().filter(|piece| piece.size()[axis] > 0.0));
            self.min[axis] = self.min[axis].max(other.min[axis]);
            self.max[axis] = self.max[axis].min(other.max[axis]);
        }
        pieces
    }

    /// Its volume, or its area if it is flat.
    pub fn volume(&self) -> f64 {
        self.size().iter().filter(|&&side| side > 0.0).product()
    }

    pub fn contains(&self, point: Vec3) -> bool {
        (0..3).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    /// The box as a scene of this many dimensions sees it: in 2-D it lies in the plane y = 0.
    pub fn seen_in(mut self, dimensions: u32) -> Self {
        if dimensions == 2 {
            (self.min[1], self.max[1]) = (0.0, 0.0);
        }
        self
    }

    /// Refuses a box that is flat or inside out along an axis that the scene uses.
    pub fn require_volume(&self, dimensions: u32, key: &str) -> Result<()> {
        let Some(axis) = (0..3)
            .filter(|&axis| dimensions == 3 || axis != 1)
            .find(|&axis| self.min[axis] >= self.max[axis])
        else {
            return Ok(());
        };
        let hint = if axis == 1 { "; a scene in the x-z plane needs dimensions = 2" } else { "" };
        Err(Error::at_key(key, format!("max must be above min in {}{hint}", ["x", "y", "z"][axis])))
    }

    /// The twelve edges, each as its two ends.
    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> + use<> {
        let ends = [self.min, self.max];
        let corner = move |bits: usize| Vec3::from_fn(|axis, _| ends[bits >> axis & 1][axis]);
        (0..8).flat_map(move |bits| {
            [1, 2, 4]
                .into_iter()
                .filter(move |step| bits & step == 0)
                .map(move |step| [corner(bits), corner(bits | step)])
        })
    }
}
