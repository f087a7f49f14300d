//! Scenes whose kernels the user writes.

mod binding;
mod columns;
mod element;
mod files;
mod plan;
mod report;
mod solver;
mod table;

use std::collections::HashSet;
use std::path::Path;

use plan::{COMMON, Planned};
use serde_json::json;
pub use table::Custom;
use table::Up;

use crate::compute::Layout;
use crate::formats::built_in;
use crate::geometry::{Cuboid, Vec3};
use crate::solver::{Family, Image, Look, Palette, Quantity, Solver, SolverContext, Time};
use crate::text::grouped;
use crate::{Error, Result};

const DEFAULT_COUNT: usize = 100_000;

impl Up {
    /// From the kernels' axes to those that are drawn.
    fn drawn(self, v: Vec3) -> Vec3 {
        if self == Self::Y { Vec3::new(v.x, -v.z, v.y) } else { v }
    }

    /// And back.
    fn own(self, v: Vec3) -> Vec3 {
        if self == Self::Y { Vec3::new(v.x, v.z, -v.y) } else { v }
    }
}

/// What a quantity's colours come from.
#[derive(Clone, Copy)]
enum Shade {
    Own,
    Speed,
    /// A place in `Plan::buffers`.
    Buffer(usize),
}

impl Custom {
    /// `bounds`, given or not, in the kernels' coordinates.
    fn known_bounds(&self) -> Option<Cuboid> {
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

    fn shown_image(&self) -> Option<usize> {
        self.plan.find(self.image.as_ref()?, "").ok()
    }

    /// What the scene can be coloured by. An image takes the palette, where there is one.
    fn shades(&self) -> Vec<Shade> {
        let buffers = &self.plan.buffers;
        let scalars = |like: &Planned| {
            let size = like.size.clone();
            (0..buffers.len())
                .filter(move |&index| buffers[index].is_scalar() && buffers[index].size == size)
        };
        if let Some(image) = self.shown_image() {
            return [image]
                .into_iter()
                .chain(scalars(&buffers[image]).filter(|&other| other != image))
                .map(Shade::Buffer)
                .collect();
        }
        [Shade::Own, Shade::Speed]
            .into_iter()
            .chain(scalars(&buffers[0]).map(Shade::Buffer))
            .collect()
    }

    /// The key and the elements of each buffer and pass whose size is a number.
    fn fixed_sizes(&self) -> impl Iterator<Item = (String, usize)> {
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
            .filter_map(|(key, size)| Some((key, plan::lengths(size.as_ref()?)?.iter().product())))
    }

    fn check_uses(&self) -> Result<()> {
        if let Some(name) = &self.image {
            let buffer = &self.plan.buffers[self.plan.find(name, "custom.image")?];
            if buffer.size.len() < 2
                || ![("float", 1), ("float", 4), ("uchar", 4)]
                    .contains(&(buffer.element.scalar, buffer.element.lanes))
            {
                return Err(Error::at_key(
                    "custom.image",
                    format!("an image is a grid of float, float4 or uchar4, and `{name}` is not"),
                ));
            }
        }
        for (index, name) in self.sums.iter().enumerate() {
            let key = format!("custom.sums.{index}");
            if self.sums[..index].contains(name) {
                return Err(Error::at_key(key, format!("`{name}` is listed twice")));
            }
            if self.plan.buffers[self.plan.find(name, &key)?].element.scalar != "float" {
                return Err(Error::at_key(
                    key,
                    format!("only buffers of floats can be summed, and `{name}` is not one"),
                ));
            }
        }
        let mut columns: HashSet<_> = ["step", "mean_speed"].map(String::from).into();
        columns.extend(self.image.iter().map(|name| format!("mean_{name}")));
        for Planned { name, element, .. } in &self.plan.buffers {
            if let Some(column) =
                element.columns(name).into_iter().find(|column| columns.contains(column))
            {
                return Err(Error::at_key(
                    format!("custom.buffers.{name}"),
                    format!("output files already have a column `{column}`; rename this buffer"),
                ));
            }
            columns.extend(element.columns(name));
        }
        if self.bounds.is_some_and(|bounds| bounds.size().min() < 0.0 || bounds.size().max() == 0.0)
        {
            return Err(Error::at_key("custom.bounds", "max must be above min"));
        }
        if self.neighbours.is_some() && (self.particles() == 0 || self.known_bounds().is_none()) {
            return Err(Error::at_key(
                "custom.neighbours",
                "a search needs particles, and `bounds` to say where most of them are",
            ));
        }
        Ok(())
    }
}

impl Family for Custom {
    fn name(&self) -> &'static str {
        "custom"
    }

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

    fn restore(&mut self, mut input_summary: serde_json::Value) -> serde_json::Result<()> {
        self.sources = serde_json::from_value(input_summary["sources"].take())?;
        Ok(())
    }

    /// A user's kernels may rely on a count that the scene gives, or on how it compares with a size.
    fn rescales_unasked(&self) -> bool {
        built_in::name(&self.source).is_some()
            || !self.is_count_given && self.fixed_sizes().next().is_none()
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        let has_particles = self.count.map_or(self.grid.is_none(), |count| count > 0);
        let scaled = if has_particles { "particles" } else { "grid" };
        let is_listed = |(name, buffer): (&String, &table::Declared)| {
            buffer.file.as_deref().is_some_and(|file| !files::is_png(file))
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
        match (&self.grid, self.particles()) {
            (Some(grid), 0) => grid.iter().product(),
            (_, particles) => particles,
        }
    }

    fn counted(&self) -> &'static str {
        if self.particles() == 0 { "cells" } else { "particles" }
    }

    fn has_arrays(&self) -> bool {
        self.plan.buffers.iter().any(|buffer| !buffer.is_per_particle)
    }

    fn declared(&self) -> Option<serde_json::Value> {
        let parameters: serde_json::Map<_, _> =
            self.plan.parameters.iter().map(|p| (p.name.clone(), p.schema.clone())).collect();
        Some(
            json!({ "properties": { "parameters": { "type": "object", "properties": parameters } } }),
        )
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
        let quantities = self.shades().into_iter().map(|shade| match shade {
            Shade::Own => Quantity::given(),
            Shade::Speed => field("speed", Palette::Spray),
            Shade::Buffer(index) => match &self.plan.buffers[index] {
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

    fn blow_up_advice(&self) -> &'static str {
        "look in the kernels for a division by zero, or shorten the sub-interval with --dt"
    }

    fn solver(&self, setting: &SolverContext, layout: &mut Layout) -> Box<dyn Solver> {
        Box::new(solver::CustomSolver::declare(self, setting, layout))
    }
}
