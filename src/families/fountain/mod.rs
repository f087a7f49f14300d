//! Emitters, moving air and obstacles.

mod emitter;
pub mod reference;
mod solver;
mod table;

use std::path::Path;

pub use table::Fountain;
use table::Turbulence;

use super::colliders::Collider;
use super::obstacles::{Obstacle, Obstacles, restore_meshes, save_meshes};
use super::shapes::direction;
use crate::compute::Layout;
use crate::formats::Physics;
use crate::geometry::{Cuboid, Vec3};
use crate::numeric::apportion;
use crate::numeric::quantile;
use crate::particles::State;
use crate::particles::units::System;
use crate::solver::{
    Appearance, Dynamics, InputFiles, Look, Palette, Quantity, Reporting, Solver, SolverContext,
    Time,
};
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
            let better = crate::text::brief(crate::text::rounded(0.2 * shortest, 2));
            warnings.push(format!("the air crosses a whole eddy or vortex in one sub-interval, so particles cannot follow it; try --dt {better}"));
        }
        Ok(())
    }

    /// Its random numbers follow from ids of 32 bits.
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

impl Appearance for Fountain {
    fn look(&self) -> Look {
        // Fly a few hundred particles on the host, to see where they go.
        let mut sample = Self { turbulence: Turbulence::default(), ..self.clone() };
        for emitter in &mut sample.emitter {
            emitter.count = (600 / self.emitter.len()).max(20);
            (emitter.prewarm, emitter.burst_interval) = (true, None);
        }
        let drops = reference::simulate(&sample, 0, 1.0, 0);
        let corner = |fraction| {
            Vec3::from_fn(|axis, _| quantile(drops.position.iter().map(|p| p[axis]), fraction))
        };
        let sources = self.emitter.iter().map(|e| Cuboid::around(e.position.into(), 1e-3));
        let bounds = sources.fold(Cuboid::new(corner(0.02), corner(0.98)), Cuboid::union);
        let fastest = quantile(drops.iter().map(|drop| drop.velocity.norm()), 0.99).max(1e-3);
        let quantities = self.has_colors().then(Quantity::given).into_iter().chain([
            Quantity::new("age", "lifetimes", [0.0, 1.0], Palette::Spray),
            Quantity::new("speed", "m/s", [0.0, fastest], Palette::Ember),
        ]);
        let colliders = &self.obstacles.colliders;
        Look {
            solids: colliders.iter().filter_map(|solid| solid.shown(&bounds)).collect(),
            floor: colliders.iter().find_map(Collider::floor),
            ..Look::glowing(bounds, self.count(), quantities.collect())
        }
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        // Drawing costs most, since a machine without a GPU also draws in software.
        let eddies = if self.has_eddies() { time.substeps as usize } else { 0 };
        60_000 * cores / (4 + eddies)
    }
}

impl Reporting for Fountain {
    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
        let rate: f64 = self.emitter.iter().map(|e| e.count as f64 / e.cycle()).sum();
        vec![
            ("emitters", self.emitter.len().to_string()),
            ("births", format!("{} a second", crate::text::brief(rate))),
        ]
    }
}
