//! Emitters, moving air and obstacles.

mod appearance;
mod emitter;
pub mod reference;
mod solver;
mod table;

pub use table::Fountain;

use std::path::Path;

use super::colliders::Collider;
use super::obstacles::{Obstacle, Obstacles, restore_meshes, save_meshes};
use super::shapes::direction;
use crate::compute::Layout;
use crate::formats::Physics;
use crate::numeric::apportion;
use crate::particles::State;
use crate::particles::units::System;
use crate::solver::{Dynamics, InputFiles, Reporting, Solver, SolverContext, Time};
use crate::text::{brief, rounded};
use crate::{Error, Result};

impl Dynamics for Fountain {
    fn name(&self) -> &'static str {
        "fountain"
    }

    fn physics(&self) -> Physics {
        Physics { system: Some(System::SI), ..Physics::default() }
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        // Each emitter needs a slot.
        self.emitter.truncate(count);
        let weights: Vec<_> = self.emitter.iter().map(|emitter| emitter.count).collect();
        let shares = apportion(count, &weights).unwrap_or_default();
        self.emitter.iter_mut().zip(shares).for_each(|(emitter, share)| emitter.count = share);
        Ok(())
    }

    fn resolve(&mut self, _seed: u64, time: &mut Time, notes: &mut Vec<String>) -> Result<()> {
        let lifetimes = self.emitter.iter().map(|emitter| emitter.lifetimes()[0]);
        let Some(shortest) = lifetimes.reduce(f64::min) else {
            return Err(Error::at_key("fountain.emitter", "a fountain needs an emitter"));
        };
        let dt = *time.dt.get_or_insert(f64::min(1.0 / 60.0, shortest / 10.0));
        self.obstacles = Obstacles::new(&self.obstacle, "fountain.obstacle")?;
        for (k, vortex) in self.vortex.iter().enumerate() {
            direction(vortex.axis, format!("fountain.vortex.{k}.axis"))?;
        }
        for (k, emitter) in self.emitter.iter().enumerate() {
            emitter.check(&format!("fountain.emitter.{k}"), dt)?;
            let is_inside = |solid: &Collider| {
                !solid.is_mesh() && solid.surface(emitter.position.into()).1 < -1e-9
            };
            if let Some(obstacle) = self.obstacles.colliders.iter().position(is_inside) {
                let why = format!("this emitter is inside obstacle {obstacle}");
                return Err(Error::at_key(format!("fountain.emitter.{k}.position"), why));
            }
        }
        if self.drag == 0.0 && (self.has_eddies() || self.wind != [0.0; 3]) {
            notes.push("the air moves nothing, because fountain.drag is 0".into());
        }
        Ok(())
    }

    fn validate(&self, time: &Time, warnings: &mut Vec<String>) -> Result<()> {
        // The air is sampled once a sub-interval, so the time that it takes to cross an eddy counts.
        let whirls =
            self.vortex.iter().map(|vortex| vortex.radius / vortex.speed.hypot(vortex.inflow));
        let shortest = whirls.fold(self.turbulence.size / self.turbulence.speed, f64::min);
        if self.drag > 0.0 && time.fixed_dt() > shortest {
            let better = brief(rounded(0.2 * shortest, 2));
            warnings.push(format!("the air crosses a whole eddy or vortex in one sub-interval, so particles cannot follow it; try --dt {better}"));
        }
        Ok(())
    }

    /// A particle's random numbers are drawn from its slot's number, of which they take 32 bits.
    fn indivisible_part(&self, _time: &Time) -> Option<String> {
        (self.count() > u32::MAX as usize).then(|| "a fountain of over 2³² particles".into())
    }

    fn thin(&mut self, _state: &mut State, _time: Time, _now: f64) -> Result<()> {
        Err(Error::input(
            "a fountain's checkpoint cannot be thinned; open its scene with a lower -n",
        ))
    }

    fn count(&self) -> usize {
        self.emitter.iter().map(|emitter| emitter.count).sum()
    }

    fn solver(&self, context: &SolverContext, layout: &mut Layout) -> Box<dyn Solver> {
        Box::new(solver::FountainSolver::declare(self, context, layout))
    }
}

impl InputFiles for Fountain {
    fn read_files(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        self.obstacle.iter_mut().try_for_each(|obstacle| obstacle.read_file(folder, notes))
    }

    fn files(&self) -> Vec<&Path> {
        self.obstacle.iter().filter_map(Obstacle::file).collect()
    }

    fn input_summary(&self) -> serde_json::Value {
        save_meshes(&self.obstacle)
    }

    fn restore_input_summary(&mut self, summary: serde_json::Value) -> serde_json::Result<()> {
        restore_meshes(&mut self.obstacle, &summary)
    }
}

impl Reporting for Fountain {
    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
        let rate: f64 = self.emitter.iter().map(|e| e.count as f64 / e.cycle()).sum();
        vec![
            ("emitters", self.emitter.len().to_string()),
            ("births", format!("{} a second", brief(rate))),
        ]
    }
}
