//! Water in a tank, by weakly compressible smoothed particle hydrodynamics.
//!
//! `table` and `keys` declare a scene, and `derived` computes what follows from its keys. `setup` checks the scene
//! and turns its shapes into particles, with the geometry in `sampling`. The `solver` then moves them on a device.

mod appearance;
mod derived;
mod keys;
pub mod reference;
mod reporting;
mod resolved;
mod sampling;
mod saved_shapes;
mod setup;
mod solver;
mod table;
mod track;
mod wavemaker;

pub use table::{Sph, Walls};

use std::path::Path;

use crate::compute::Layout;
use crate::formats::Physics;
use crate::geometry::Domain;
use crate::particles::units::System;
use crate::particles::{PARTICLES, State, Table};
use crate::solver::{Dynamics, InputFiles, Solver, SolverContext, Time};
use crate::text::brief;
use crate::{Error, Result};
use saved_shapes::SavedShapes;

const DEFAULT_COUNT: usize = 20_000;

impl Dynamics for Sph {
    fn name(&self) -> &'static str {
        "sph"
    }

    fn physics(&self) -> Physics {
        Physics { system: Some(System::SI), ..Physics::default() }
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        self.prepare_shapes()?;
        self.spacing = Some(setup::spacing_for(self, count)?);
        Ok(())
    }

    fn resolve(&mut self, seed: u64, _time: &mut Time, notes: &mut Vec<String>) -> Result<()> {
        if self.summary.fluid > 0 {
            let missing = ("spacing", self.spacing.is_none(), "a checkpoint must give `spacing`");
            Error::at_first("sph", &[missing])?;
            return self.flatten().and_then(|()| self.check_gauges());
        }
        if self.spacing.is_none() {
            self.rescale(DEFAULT_COUNT)?;
        }
        self.summary.seed = seed;
        self.prepare_shapes()?;
        self.check_gauges()?;
        self.require_fitting_spacing()?;
        let mut warnings = Vec::new();
        self.fit_obstacles(notes)?;
        self.describe_obstacles(notes, &mut warnings);
        self.count_particles(notes)?;
        self.check_clearances(notes, &mut warnings);
        self.shape_warnings = warnings;
        self.sound_speed = Some(self.sound_speed());
        notes.extend(
            [self.acceleration_note(), self.ripple_note(), self.wetting_note()]
                .into_iter()
                .flatten(),
        );
        Ok(())
    }

    fn validate(&self, time: &Time, warnings: &mut Vec<String>) -> Result<()> {
        self.validate_paddle()?;
        warnings.extend(self.shape_warnings.iter().cloned().chain(self.damping_warning()));
        warnings.extend(self.friction_warning());
        self.validate_speeds(time, warnings)
    }

    fn count(&self) -> usize {
        self.summary.fluid
    }

    fn usual_value(&self, column: &str) -> f64 {
        if column == "density" { self.density } else { 0.0 }
    }

    /// Points are painted by id, so a scene without inlets needs room for every id that has been given out.
    fn adopt(&mut self, fluid: &Table, _time: Time, _now: f64) -> Result<()> {
        let places = if self.inlet.is_empty() { fluid.next_id as usize } else { fluid.len() };
        self.summary.fluid = self.summary.fluid.max(places);
        Ok(())
    }

    /// Widens the spacing, so that a sample of the particles fills the same volume as all of them.
    fn thin(&mut self, state: &mut State, _time: Time, _now: f64) -> Result<()> {
        let (fluid, walls) = (state.table(PARTICLES)?.len(), state.table(solver::WALLS)?.len());
        let sparseness = self.summary.walls as f64 / walls.max(1) as f64;
        self.spacing =
            Some(self.spacing() * sparseness.max(1.0).powf(f64::from(self.dimensions).recip()));
        (self.summary.fluid, self.summary.walls) = (fluid.max(1), walls);
        self.summary.volume *= sparseness.max(1.0);
        Ok(())
    }

    fn indivisible_part(&self, time: &Time) -> Option<String> {
        let is_thick = self.viscous_stages(self.longest_dt(time)) > 1;
        let longest = brief(0.99 * self.viscous_dt());
        is_thick.then(|| format!("a liquid so thick that sph.viscosity takes several stages in a sub-interval (a --dt under {longest} takes one)"))
    }

    /// `time.dt` if the scene fixes it, and otherwise the longest sub-interval that is stable in still water.
    fn longest_dt(&self, time: &Time) -> f64 {
        time.dt.unwrap_or_else(|| self.stable_dt())
    }

    fn domain(&self) -> Option<Domain> {
        Some(self.space())
    }

    fn solver(&self, context: &SolverContext, layout: &mut Layout) -> Box<dyn Solver> {
        Box::new(solver::SphSolver::declare(self, context, layout))
    }
}

impl InputFiles for Sph {
    fn read_files(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        self.fluid.iter_mut().try_for_each(|fluid| fluid.read_files(folder, notes))?;
        self.obstacle
            .iter_mut()
            .try_for_each(|solid| solid.read_files(folder, self.tank, notes))?;
        self.inlet.iter_mut().try_for_each(|inlet| inlet.read_file(folder, notes))?;
        self.motion.iter_mut().try_for_each(|motion| motion.read_file(folder, notes))
    }

    fn files(&self) -> Vec<&Path> {
        let motions = self.obstacle.iter().flat_map(|solid| &solid.motion).chain(&self.motion);
        let paths = (self.shapes().map(|shape| &shape.mesh))
            .chain(self.fluid.iter().map(|fluid| &fluid.file))
            .chain(self.obstacle.iter().map(|solid| &solid.bed))
            .chain(self.inlet.iter().map(|inlet| &inlet.file))
            .chain(motions.map(|motion| &motion.file));
        paths.filter_map(Option::as_deref).collect()
    }

    fn input_summary(&self) -> serde_json::Value {
        serde_json::json!(SavedShapes::of(self))
    }

    fn restore_input_summary(&mut self, summary: serde_json::Value) -> serde_json::Result<()> {
        serde_json::from_value::<SavedShapes>(summary)?.restore(self)
    }
}
