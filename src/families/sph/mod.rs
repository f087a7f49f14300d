//! Water in a tank, by weakly compressible smoothed particle hydrodynamics.

mod appearance;
mod cut_cells;
mod derived;
mod filling;
mod fitting;
mod gauges;
mod inflow;
mod lattice;
mod motion;
mod openings;
mod paddle;
mod particle_file;
mod parts;
mod plan;
mod rays;
pub mod reference;
mod resolution;
mod resolved;
mod rigid;
mod saved_shapes;
mod solver;
mod summary;
mod surface;
mod table;
mod thin;
mod track;
mod validation;
mod walls;

use std::path::Path;

pub use table::{Sph, Walls};

use crate::compute::Layout;
use crate::formats::Physics;
use crate::geometry::{Domain, Triangle};
use crate::particles::units::System;
use crate::particles::{PARTICLES, State, Table};
use crate::solver::{
    Dynamics, InputFiles, Measures, MeshKind, Reporting, Solver, SolverContext, Time, measure,
};
use crate::text::{brief, grouped};
use crate::{Error, Result};
use paddle::PaddleKind;
use parts::Geometry;
use resolved::Plan;
use saved_shapes::SavedShapes;

const DEFAULT_COUNT: usize = 20_000;

impl Sph {
    fn shapes(&self) -> impl Iterator<Item = &Geometry> {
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
            self.inlet.iter_mut().for_each(|inlet| inlet.velocity[1] = 0.0);
            self.obstacle.iter_mut().for_each(|obstacle| obstacle.rigid.flatten());
            self.lid_velocity[1] = 0.0;
            self.shake.iter_mut().for_each(|shake| shake.amplitude[1] = 0.0);
        }
        Ok(())
    }

    /// Checks and places the shapes.
    fn prepare_shapes(&mut self) -> Result<()> {
        self.flatten()?;
        self.check_parts()?;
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

    fn resolve(&mut self, seed: u64, _time: &mut Time, notes: &mut Vec<String>) -> Result<()> {
        if self.summary.fluid > 0 {
            return self.flatten();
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
        warnings.extend(self.shape_warnings.iter().cloned().chain(self.sheltered_by_damping()));
        warnings.extend(self.friction_warning());
        self.validate_speeds(time, warnings)
    }

    fn count(&self) -> usize {
        self.summary.fluid
    }

    fn usual_value(&self, column: &str) -> f64 {
        if column == "density" { self.density } else { 0.0 }
    }

    /// Without inlets every id keeps a place, since points are painted by id.
    fn adopt(&mut self, fluid: &Table, _time: Time, _now: f64) -> Result<()> {
        let places = if self.inlet.is_empty() { fluid.next_id as usize } else { fluid.len() };
        self.summary.fluid = self.summary.fluid.max(places);
        Ok(())
    }

    /// The sample stands for the same water at a wider spacing.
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

    /// The scene's own, or else the stable one for still water.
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

impl Reporting for Sph {
    fn facts(&self, time: &Time) -> Vec<(&'static str, String)> {
        let mut facts = vec![
            ("wall particles", grouped(self.summary.walls as u64)),
            ("spacing", format!("{} m", brief(self.spacing()))),
            ("smoothing length", format!("{} m", brief(self.h()))),
            ("sound speed", format!("{} m/s", brief(self.sound_speed()))),
        ];
        facts.extend((!self.inlet.is_empty()).then(|| {
            ("at the start", format!("{} particles", grouped(self.summary.at_start as u64)))
        }));
        facts.extend(self.wavemaker().map(|it| {
            let stroke = match it.paddle.kind {
                PaddleKind::Piston => format!("{} m", brief(it.stroke())),
                PaddleKind::Flap => format!("{}°", brief(it.stroke().to_degrees())),
            };
            ("paddle", format!("a stroke of {stroke}, in {} m of water", brief(it.depth)))
        }));
        facts.extend((0..self.obstacle.len()).filter_map(|index| {
            let (body, unit) =
                (self.rigid_body(index)?, if self.dimensions == 2 { "kg/m" } else { "kg" });
            let centre =
                body.centre.data.0[0].map(|at| brief((at * 1e6).round() / 1e6 + 0.0)).join(", ");
            Some((
                "free body",
                format!("sph.obstacle.{index}, of {} {unit} about ({centre})", brief(body.mass)),
            ))
        }));
        let stages = self.viscous_stages(self.longest_dt(time));
        facts.extend(
            (stages > 1)
                .then(|| ("viscosity", format!("takes {stages} stages in each sub-interval"))),
        );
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

    fn count_measure(&self) -> Option<&'static str> {
        Some("count")
    }

    fn gauge_period(&self) -> Option<Option<f64>> {
        (!self.gauge.is_empty()).then_some(self.gauge_interval)
    }

    fn solids(&self) -> Vec<Triangle> {
        let obstacles =
            self.movable_solids().into_iter().filter(|(tag, _)| *tag != Self::PADDLE_TAG);
        self.surfaces_with(obstacles.map(|(_, solid)| solid))
    }

    fn meshes(&self) -> Vec<MeshKind> {
        let solids = self.obstacle.iter().any(|it| it.moves())
            || self.export_surface && self.paddle.is_some();
        let kinds = [(MeshKind::Solids, solids), (MeshKind::Surface, self.export_surface)];
        kinds.into_iter().filter_map(|(kind, is_written)| is_written.then_some(kind)).collect()
    }

    fn review(&self, _first: &Measures, last: &Measures, warnings: &mut Vec<String>) -> Measures {
        let leaked = measure(last, "leaked");
        if leaked > 0.0 {
            warnings
                .push(format!("{leaked} particles passed through a wall; raise sph.sound_speed"));
        }
        let count = if self.inlet.is_empty() {
            self.count() as f64
        } else {
            measure(last, "count").max(1.0)
        };
        let speed = (2.0 * measure(last, "kinetic") / (self.mass() * count)).sqrt();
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
