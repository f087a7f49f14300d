//! Water in a tank, by weakly compressible smoothed particle hydrodynamics.

mod appearance;
mod derived;
mod filling;
mod lattice;
mod parts;
mod plan;
mod rays;
pub mod reference;
mod resolution;
mod resolved;
mod saved_shapes;
mod solver;
mod summary;
mod table;
mod validation;
mod walls;

use std::path::Path;

pub use table::{Sph, Walls};

use crate::compute::Layout;
use crate::formats::Physics;
use crate::geometry::{Domain, Mesh, Triangle};
use crate::particles::Table;
use crate::particles::units::System;
use crate::solver::{
    Dynamics, InputFiles, Measures, Reporting, Solver, SolverContext, Time, measure,
};
use crate::text::{brief, grouped};
use crate::{Error, Result};
use parts::Body;
use resolved::Plan;
use saved_shapes::SavedShapes;

const DEFAULT_COUNT: usize = 20_000;

impl Sph {
    fn shapes(&self) -> impl Iterator<Item = &Body> {
        self.fluid
            .iter()
            .map(|fluid| &fluid.shape)
            .chain(self.obstacle.iter().map(|solid| &solid.shape))
    }

    /// Lays the scene in its plane, if it is 2-D.
    fn flatten(&mut self) -> Result<()> {
        self.tank.require_volume(self.dimensions, "sph.tank")?;
        self.tank = self.tank.seen_in(self.dimensions);
        if self.dimensions == 2 && self.gravity[1] != 0.0 && self.gravity[2] == 0.0 {
            return Err(Error::at_key(
                "sph.gravity",
                "a 2-D scene lives in x and z, and z is up; move gravity from y to z",
            ));
        }
        if self.dimensions == 2 {
            (self.gravity[1], self.periodic[1]) = (0.0, false);
            self.fluid.iter_mut().for_each(|fluid| fluid.velocity[1] = 0.0);
            self.shake.iter_mut().for_each(|shake| shake.amplitude[1] = 0.0);
        }
        Ok(())
    }

    /// Checks and places the shapes.
    fn prepare_shapes(&mut self) -> Result<()> {
        self.flatten()?;
        self.plan = Plan::of(self)?;
        let bounds = |regions: &[parts::Region]| {
            regions.iter().flat_map(|region| self.within_tank(&region.bounds)).collect()
        };
        (self.summary.fluids, self.summary.solids) =
            (bounds(&self.plan.fluids), bounds(&self.plan.solids));
        let obstacles = self.obstacle.iter().zip(&self.plan.solids);
        self.solids = obstacles
            .map(|(obstacle, region)| plan::drawn(self, &obstacle.shape, region))
            .collect::<Result<_>>()?;
        Ok(())
    }
}

impl Dynamics for Sph {
    fn name(&self) -> &'static str {
        "sph"
    }

    fn physics(&self) -> Physics {
        Physics { system: Some(System::SI), ..Physics::default() }
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        self.prepare_shapes()?;
        self.spacing = Some(filling::spacing_for(self, count)?);
        Ok(())
    }

    fn resolve(&mut self, _seed: u64, _time: &mut Time, notes: &mut Vec<String>) -> Result<()> {
        if self.summary.fluid > 0 {
            return self.flatten();
        }
        self.prepare_shapes()?;
        plan::check_gauges(self)?;
        if self.spacing.is_none() {
            self.rescale(DEFAULT_COUNT)?;
        }
        self.require_fitting_spacing()?;
        let mut warnings = Vec::new();
        self.check_obstacles(notes, &mut warnings)?;
        self.count_particles()?;
        self.check_clearances(notes, &mut warnings);
        self.shape_warnings = warnings;
        self.sound_speed = Some(self.sound_speed());
        notes.extend(self.acceleration_note());
        Ok(())
    }

    fn validate(&self, time: &Time, warnings: &mut Vec<String>) -> Result<()> {
        self.validate_paddle()?;
        warnings.extend(self.shape_warnings.iter().cloned().chain(self.sheltered_by_damping()));
        self.validate_speeds(time, warnings)
    }

    fn count(&self) -> usize {
        self.summary.fluid
    }

    fn usual_value(&self, column: &str) -> f64 {
        if column == "density" { self.density } else { 0.0 }
    }

    /// Every id keeps a place, since points are painted by id.
    fn adopt(&mut self, fluid: &Table, _time: Time, _now: f64) -> Result<()> {
        self.summary.fluid = self.summary.fluid.max(fluid.next_id as usize);
        Ok(())
    }

    /// The scene's own, or else the stable one for still water.
    fn longest_dt(&self, time: &Time) -> f64 {
        let h = self.h();
        // Artificial viscosity acts like a kinematic one of alpha h c / 8 at most.
        let viscosity = self.viscosity + self.artificial_viscosity() * h * self.sound_speed() / 8.0;
        time.dt.unwrap_or((self.cfl * h / self.sound_speed()).min(0.08 * h * h / viscosity))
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
        let fluids = self.fluid.iter_mut().map(|fluid| &mut fluid.shape);
        fluids
            .chain(self.obstacle.iter_mut().map(|solid| &mut solid.shape))
            .try_for_each(|shape| shape.read_file(folder, notes))
    }

    fn files(&self) -> Vec<&Path> {
        let paths = self.shapes().filter_map(|shape| shape.mesh.as_deref());
        paths.collect()
    }

    fn input_summary(&self) -> serde_json::Value {
        serde_json::json!(SavedShapes::of(self))
    }

    fn restore_input_summary(&mut self, summary: serde_json::Value) -> serde_json::Result<()> {
        serde_json::from_value::<SavedShapes>(summary)?.restore(self)
    }
}

impl Reporting for Sph {
    fn facts(&self, time: &Time) -> Vec<(&'static str, String)> {
        let mut facts = vec![
            ("wall particles", grouped(self.summary.walls as u64)),
            ("spacing", format!("{} m", brief(self.spacing()))),
            ("smoothing length", format!("{} m", brief(self.h()))),
            ("sound speed", format!("{} m/s", brief(self.sound_speed()))),
        ];
        facts.extend(self.paddle.map(|_| {
            let (depth, stroke) = (brief(self.depth()), brief(2.0 * self.paddle_amplitude()));
            ("paddle", format!("a stroke of {stroke} m, in {depth} m of water"))
        }));
        let regions = self.plan.fluids.iter().chain(&self.plan.solids);
        let meshes = self
            .shapes()
            .zip(regions)
            .filter_map(|(shape, region)| Some((shape.mesh.as_ref()?, region.mesh.as_ref()?)));
        facts.extend(meshes.map(|(path, mesh)| {
            (
                "mesh",
                format!(
                    "{} spans {}",
                    path.file_name().unwrap_or_default().display(),
                    plan::describe(&mesh.bounds())
                ),
            )
        }));
        if time.dt.is_none() {
            facts.insert(
                0,
                ("time step", format!("adapts, up to {} s", brief(self.longest_dt(time)))),
            );
        }
        facts
    }

    fn gauging(&self) -> Option<Option<f64>> {
        (!self.gauge.is_empty()).then_some(self.gauge_interval)
    }

    fn solids(&self) -> Vec<Triangle> {
        let mut triangles = Mesh::cuboid(&self.tank).triangles;
        triangles.truncate(triangles.len() - if self.lid { 0 } else { 8 });
        triangles.extend(self.shown_solids().iter().flat_map(|solid| solid.surface().triangles));
        triangles
    }

    fn review(&self, _first: &Measures, last: &Measures, warnings: &mut Vec<String>) -> Measures {
        let leaked = measure(last, "leaked");
        if leaked > 0.0 {
            warnings
                .push(format!("{leaked} particles passed through a wall; raise sph.sound_speed"));
        }
        let speed = (2.0 * measure(last, "kinetic") / (self.mass() * self.count() as f64)).sqrt();
        if speed > 0.2 * self.sound_speed() {
            let speed = brief(speed);
            warnings.push(format!("the water has reached {speed} m/s, which is too fast for it to stay incompressible; set sph.sound_speed to ten times that"));
        }
        Vec::new()
    }

    fn blow_up_advice(&self) -> &'static str {
        "leave time.dt unset so that it adapts, or raise sph.sound_speed"
    }
}
