//! The sizes and bounds that follow from a custom table.

use toml::Value;

use super::plan::{COMMON, lengths};
use super::table::{BufferDeclaration, Custom, Up};
use crate::geometry::Cuboid;
use crate::{Error, Result};

pub const DEFAULT_COUNT: usize = 100_000;
const DEFAULT_SCREEN: [u32; 2] = [1920, 1080];

impl Custom {
    /// Whether there will be any, which can be asked before `resolve`.
    pub(super) fn has_particles(&self) -> bool {
        self.count.map_or(self.grid.is_none() && self.pixels().is_none(), |count| count > 0)
    }

    /// The screen's width and height, if any buffer has that size.
    pub(super) fn pixels(&self) -> Option<[u32; 2]> {
        let mut sizes = self.buffers.values().filter_map(|buffer| buffer.size.as_ref()?.as_str());
        sizes.any(|size| size == "screen").then(|| self.screen.unwrap_or(DEFAULT_SCREEN))
    }

    pub(super) fn particles(&self) -> usize {
        self.count.unwrap_or(0)
    }

    /// The lengths that a buffer's or a pass's `size` stands for.
    pub(super) fn sized(&self, size: &Value, key: &str) -> Result<Vec<usize>> {
        let refuse = |why: &str| Error::at_key(key, why);
        match size.as_str() {
            Some("particles") => Ok(vec![self.particles()]),
            Some("grid") => self.grid.clone().ok_or_else(|| refuse("this scene has no grid; give one, such as custom.grid = [256, 256]")),
            Some("screen") => self.pixels().map(|sides| sides.map(|side| side as usize).into()).ok_or_else(|| refuse("this scene has no screen; give a buffer size = \"screen\"")),
            _ => lengths(size).ok_or_else(|| refuse("a size is \"particles\", \"grid\", \"screen\", a length, or a list of two or three, with at most 1,000,000,000 elements in all")),
        }
    }

    /// A buffer's `size`, given or not.
    pub(super) fn size_of(&self, name: &str, declared: &BufferDeclaration) -> Value {
        let usual =
            if self.has_particles() || COMMON.contains(&name) { "particles" } else { "grid" };
        declared.size.clone().unwrap_or(usual.into())
    }

    /// `bounds`, given or not, in the kernels' coordinates.
    pub(super) fn known_bounds(&self) -> Option<Cuboid> {
        let of_grid = |grid: &Vec<usize>| {
            let [width, height, depth] =
                [0, 1, 2].map(|axis| grid.get(axis).map_or(0.0, |&cells| cells as f64));
            Cuboid {
                min: [0.0; 3],
                max: if self.up == Up::Y { [width, height, depth] } else { [width, depth, height] },
            }
        };
        self.bounds.or(self.grid.as_ref().map(of_grid))
    }

    /// The place in `Plan::buffers` of the one that a key such as `image` names.
    pub(super) fn named(&self, key: &Option<String>) -> Option<usize> {
        self.plan.find(key.as_ref()?, "").ok()
    }

    /// The key and the elements of each buffer and pass whose size is a number.
    pub(super) fn fixed_sizes(&self) -> impl Iterator<Item = (String, usize)> {
        let buffers = self
            .buffers
            .iter()
            .map(|(name, buffer)| (format!("custom.buffers.{name}.size"), &buffer.size));
        let passes = self
            .pass
            .iter()
            .enumerate()
            .map(|(index, pass)| (format!("custom.pass.{index}.size"), &pass.size));
        buffers
            .chain(passes)
            .filter_map(|(key, size)| Some((key, lengths(size.as_ref()?)?.iter().product())))
    }

    /// The number of particles or, where there are none, of the grid's cells or the screen's pixels.
    pub(super) fn items(&self) -> usize {
        match (&self.grid, self.pixels(), self.particles()) {
            (Some(grid), _, 0) => grid.iter().product(),
            (None, Some([width, height]), 0) => width as usize * height as usize,
            (.., particles) => particles,
        }
    }
}
