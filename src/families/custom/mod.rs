//! Scenes whose kernels the user writes.

mod binding;
mod built_ins;
mod coloring;
mod columns;
mod contents;
mod element;
mod files;
mod plan;
mod report;
mod resolve;
mod sizes;
mod solver;
mod storage;
mod table;

use std::path::Path;

use coloring::ColorSource;
use plan::COMMON;
use serde_json::json;
pub use table::Custom;

use crate::compute::Layout;
use crate::formats::built_in;
use crate::geometry::{Cuboid, Vec3};
use crate::solver::{
    Appearance, Dynamics, Image, InputFiles, Look, Palette, Quantity, Reporting, Solver,
    SolverContext, Time,
};
use crate::text::grouped;
use crate::{Error, Result};

const DEFAULT_COUNT: usize = 100_000;

impl Dynamics for Custom {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        let has_particles = self.count.map_or(self.grid.is_none(), |count| count > 0);
        let scaled = if has_particles { "particles" } else { "grid" };
        let is_listed = |(name, buffer): (&String, &table::BufferDeclaration)| {
            buffer.file.as_deref().is_some_and(|file| !contents::is_png(file))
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

    fn resolve(&mut self, _seed: u64, time: &mut Time, _notes: &mut Vec<String>) -> Result<()> {
        if self.grid.as_ref().is_some_and(|grid| !(2..=3).contains(&grid.len())) {
            return Err(Error::at_key("custom.grid", "a grid has two or three axes"));
        }
        self.is_count_given = self.count.is_some();
        self.count.get_or_insert(if self.grid.is_some() { 0 } else { DEFAULT_COUNT });
        self.plan = self.make_plan()?;
        time.dt.get_or_insert(0.01);
        self.check_uses()
    }

    fn count(&self) -> usize {
        self.items()
    }

    fn solver(&self, context: &SolverContext, layout: &mut Layout) -> Box<dyn Solver> {
        Box::new(solver::CustomSolver::declare(self, context, layout))
    }
}

impl InputFiles for Custom {
    fn read_files(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        self.source = built_in::locate(folder, &self.source);
        self.read_sources()?;
        self.buffers
            .iter_mut()
            .try_for_each(|(name, buffer)| buffer.read_file(name, folder, notes))?;
        self.learn_sizes();
        Ok(())
    }

    fn files(&self) -> Vec<&Path> {
        self.kernel_files()
            .into_iter()
            .chain(self.buffers.values().filter_map(|buffer| buffer.file.as_deref()))
            .collect()
    }

    fn kernel_files(&self) -> Vec<&Path> {
        self.source_files.iter().map(AsRef::as_ref).collect()
    }

    fn input_summary(&self) -> serde_json::Value {
        json!({ "sources": self.sources })
    }

    fn restore_input_summary(
        &mut self,
        mut input_summary: serde_json::Value,
    ) -> serde_json::Result<()> {
        self.sources = serde_json::from_value(input_summary["sources"].take())?;
        Ok(())
    }
}

impl Appearance for Custom {
    fn look(&self) -> Look {
        let known = self.known_bounds().map(|own| {
            let [a, b] = [own.low(), own.high()].map(|corner| self.up.drawn(corner));
            Cuboid::new(a.inf(&b), a.sup(&b))
        });
        let image = self.shown_image().map(|image| {
            let pixels = [0, 1].map(|axis| self.plan.buffers[image].size[axis] as u32);
            let bounds = known.unwrap_or(Cuboid {
                min: [0.0; 3],
                max: [pixels[0].into(), 0.0, pixels[1].into()],
            });
            Image { pixels, bounds: bounds.grown(-Vec3::y() * bounds.size().y / 2.0) }
        });
        let field = |name: &str, palette| Quantity {
            range: None,
            ..Quantity::new(name, "", [0.0; 2], palette)
        };
        let quantities = self.color_sources().into_iter().map(|color_source| match color_source {
            ColorSource::Own => Quantity::given(),
            ColorSource::Speed => field("speed", Palette::Spray),
            ColorSource::Buffer(index) => match &self.plan.buffers[index] {
                buffer if buffer.is_scalar() => field(&buffer.name, Palette::Viridis),
                buffer => Quantity { name: buffer.name.clone(), ..Quantity::given() },
            },
        });
        let bounds = known.or(image.map(|image| image.bounds));
        let whole = bounds.unwrap_or(Cuboid::around(Vec3::zeros(), 1.0));
        Look {
            is_guessed: bounds.is_none(),
            flat: image.is_some() || whole.size().y == 0.0,
            image,
            outlines: known.filter(|_| self.neighbours.is_some()).into_iter().collect(),
            leap: whole.size().norm() / 4.0,
            ..Look::glowing(whole, self.particles(), quantities.collect())
        }
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        // What the kernels cost is unknown. A grid is left alone, since its cells may be its unit of length.
        match (self.particles(), self.neighbours) {
            (0, _) => usize::MAX,
            (_, Some(_)) => (30_000 * cores / time.substeps as usize).max(5000),
            (_, None) if self.image.is_some() => 5000 * cores,
            (_, None) => 15_000 * cores,
        }
    }

    /// A user's kernels may rely on a count that the scene gives, or on how it compares with a size.
    fn rescales_unasked(&self) -> bool {
        built_in::name(&self.source).is_some()
            || !self.is_count_given && self.fixed_sizes().next().is_none()
    }

    fn declared(&self) -> Option<serde_json::Value> {
        let parameters: serde_json::Map<_, _> =
            self.plan.parameters.iter().map(|p| (p.name.clone(), p.schema.clone())).collect();
        Some(
            json!({ "properties": { "parameters": { "type": "object", "properties": parameters } } }),
        )
    }
}

impl Reporting for Custom {
    fn counted(&self) -> &'static str {
        if self.particles() == 0 { "cells" } else { "particles" }
    }

    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
        let sides = |size: &[usize]| {
            size.iter().map(|&cells| grouped(cells as u64)).collect::<Vec<_>>().join(" x ")
        };
        let own = self.plan.buffers.iter().skip(COMMON.len());
        let buffers = own.map(|buffer| {
            (
                "buffer",
                format!(
                    "{}: {} {}",
                    buffer.name,
                    sides(&buffer.size),
                    self.buffers[&buffer.name].element
                ),
            )
        });
        self.grid.iter().map(|grid| ("grid", sides(grid))).chain(buffers).collect()
    }

    fn has_arrays(&self) -> bool {
        self.plan.buffers.iter().any(|buffer| !buffer.is_per_particle)
    }

    fn blow_up_advice(&self) -> &'static str {
        "look in the kernels for a division by zero, or shorten the sub-interval with --dt"
    }
}
