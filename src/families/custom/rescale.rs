//! What `-n` does to a custom scene: it scales the particles or, if there are none, the grid or the screen.

use super::contents::holds_pixels;
use super::sizes::DEFAULT_COUNT;
use super::table::{BufferDeclaration, Custom};
use crate::geometry::Cuboid;
use crate::{Error, Result};

impl Custom {
    pub(super) fn scale_to(&mut self, count: usize) -> Result<()> {
        let has_particles = self.has_particles();
        if let Some([width, height]) =
            self.pixels().filter(|_| !has_particles && self.grid.is_none())
        {
            let stretch = (count as f64 / f64::from(width * height)).sqrt();
            let stretched =
                |side: u32| ((f64::from(side) * stretch).round() as u32).clamp(1, 16_384);
            self.screen = Some([width, height].map(stretched));
            return Ok(());
        }
        let scaled = if has_particles { "particles" } else { "grid" };
        let is_listed = |(name, buffer): (&String, &BufferDeclaration)| {
            buffer.file.as_deref().is_some_and(|file| !holds_pixels(file))
                && self.size_of(name, buffer).as_str() == Some(scaled)
        };
        if self.buffers.iter().any(is_listed) {
            return Err(Error::input(format!(
                "-n has nothing to scale: a file fixes this scene's {scaled}"
            )));
        }
        let before = match &self.grid {
            Some(grid) if !has_particles => {
                grid.iter().fold(1, |cells: usize, &side| cells.saturating_mul(side))
            }
            _ => self.count.unwrap_or(DEFAULT_COUNT),
        };
        if let Some((key, _)) =
            self.fixed_sizes().find(|&(_, size)| size == before && count != before)
        {
            let why = format!(
                "`{key}` matches the scene's {scaled}, and -n would leave it as it is, so kernels could run past the end of a buffer; write size = \"{scaled}\""
            );
            return Err(Error::at_key(key, why));
        }
        match self.grid.as_mut().filter(|_| !has_particles) {
            None => {
                // As with a flock, a search's box grows to keep the density.
                if let Some(bounds) = self.bounds.as_mut().filter(|_| self.neighbours.is_some()) {
                    let axes = bounds.size().iter().filter(|&&side| side > 0.0).count().max(1);
                    let growth = count as f64 / self.count.unwrap_or(DEFAULT_COUNT) as f64;
                    *bounds = Cuboid::new(
                        bounds.low(),
                        bounds.low() + bounds.size() * growth.powf(1.0 / axes as f64),
                    );
                }
                self.count = Some(count);
            }
            Some(grid) => {
                let stretch = (count as f64
                    / grid.iter().map(|&cells| cells as f64).product::<f64>())
                .powf(1.0 / grid.len() as f64);
                grid.iter_mut().for_each(|cells| {
                    *cells = ((*cells as f64 * stretch).round() as usize).clamp(1, 65_536)
                });
            }
        }
        Ok(())
    }
}
