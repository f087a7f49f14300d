//! Scenes whose kernels the user writes.

mod appearance;
mod binding;
mod built_ins;
mod coloring;
mod columns;
mod contents;
mod element;
mod files;
pub mod flame;
mod images;
mod launch;
mod parameters;
mod plan;
mod report;
mod rescale;
mod resolve;
mod rest;
mod sizes;
mod solver;
mod storage;
mod stream;
mod structs;
mod table;

pub use table::Custom;

use std::path::Path;

use serde_json::json;

use super::obstacles::{Obstacle, Obstacles, restore_meshes, save_meshes};
use crate::compute::Layout;
use crate::formats::built_in;
use crate::solver::{Dynamics, InputFiles, Reporting, Solver, SolverContext, Time};
use crate::{Error, Result};
use plan::{COMMON, sides};
use sizes::DEFAULT_COUNT;

impl Dynamics for Custom {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        self.scale_to(count)
    }

    fn resolve(&mut self, _seed: u64, time: &mut Time, _notes: &mut Vec<String>) -> Result<()> {
        if self.grid.as_ref().is_some_and(|grid| !(2..=3).contains(&grid.len())) {
            return Err(Error::at_key("custom.grid", "a grid has two or three axes"));
        }
        self.is_count_given = self.count.is_some();
        self.count = self.count.or(Some(if self.has_particles() { DEFAULT_COUNT } else { 0 }));
        self.screen = self.pixels().or(self.screen);
        let fastest = self.buffers.values().filter_map(|buffer| buffer.fps).reduce(f64::max);
        let dt = *time.dt.get_or_insert(fastest.map_or(0.01, f64::recip));
        for buffer in self.buffers.values_mut().filter(|buffer| buffer.located.is_some()) {
            buffer.fps.get_or_insert(dt.recip());
        }
        self.plan = self.make_plan()?;
        self.solids = Obstacles::new(&self.solid, "custom.solid")?;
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
        self.read_sources(notes)?;
        self.solid.iter_mut().try_for_each(|solid| solid.read_file(folder, notes))?;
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
            .chain(self.solid.iter().filter_map(Obstacle::file))
            .collect()
    }

    fn kernel_files(&self) -> Vec<&Path> {
        self.source_files.iter().map(AsRef::as_ref).collect()
    }

    fn input_summary(&self) -> serde_json::Value {
        json!({ "sources": self.sources, "meshes": save_meshes(&self.solid) })
    }

    fn restore_input_summary(
        &mut self,
        mut input_summary: serde_json::Value,
    ) -> serde_json::Result<()> {
        self.sources = serde_json::from_value(input_summary["sources"].take())?;
        restore_meshes(&mut self.solid, &input_summary["meshes"])
    }

    fn locate_files(&mut self, folder: &Path) {
        for buffer in self.buffers.values_mut().filter(|buffer| buffer.fps.is_some()) {
            buffer.located = buffer.file.as_ref().map(|file| built_in::locate(folder, file));
        }
    }
}

impl Reporting for Custom {
    fn count_noun(&self) -> &'static str {
        match (self.particles(), &self.grid) {
            (0, Some(_)) => "cells",
            (0, None) => "pixels",
            _ => "particles",
        }
    }

    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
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
