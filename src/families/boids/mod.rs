//! Flocks.

mod appearance;
mod derived;
mod influences;
pub mod reference;
mod solver;
mod table;
mod validation;

pub use table::Boids;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crate::compute::Layout;
use crate::families::colliders::Collider;
use crate::geometry::{Cuboid, Domain};
use crate::particles::Table;
use crate::solver::{Dynamics, InputFiles, Reporting, Solver, SolverContext, Time};
use crate::text::{brief, rounded};
use crate::{Error, Result, formats};
use table::Model;

const DEFAULT_COUNT: usize = 10_000;

impl Dynamics for Boids {
    fn name(&self) -> &'static str {
        "boids"
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        if self.file.is_some() {
            return Err(Error::input("-n has nothing to scale: this flock is listed in a file"));
        }
        let growth = count as f64 / self.count.unwrap_or(DEFAULT_COUNT) as f64;
        let stretch = growth.powf(1.0 / f64::from(self.dimensions));
        self.domain =
            Cuboid::new(self.domain.low(), self.domain.low() + self.domain.size() * stretch);
        self.stretch_surroundings(stretch);
        self.count = Some(count);
        Ok(())
    }

    fn resolve(&mut self, _seed: u64, time: &mut Time, notes: &mut Vec<String>) -> Result<()> {
        self.domain.require_volume(self.dimensions, "boids.domain")?;
        self.domain = self.domain.seen_in(self.dimensions);
        if let Some(listed) = &self.listed {
            self.check_listed(listed, notes)?;
            self.count = Some(listed.len());
        }
        self.count.get_or_insert(DEFAULT_COUNT);
        let solids = self.obstacle.iter().enumerate();
        let solids = solids
            .map(|(k, barrier)| barrier.solid(self.dimensions, &format!("boids.obstacle.{k}")));
        let mut solids: Vec<_> = solids.collect::<Result<_>>()?;
        // Boids on one side of a periodic face must meet what is just across it.
        let images = solids
            .iter()
            .flat_map(|solid| solid.periodic_images(&self.space(), self.wall_margin()));
        solids.extend(images.collect::<Vec<_>>());
        self.colliders = solids.into_iter().map(Collider::new).collect();
        self.check_rules()?;
        time.dt.get_or_insert(match self.model {
            Model::Vicsek => 1.0,
            Model::Reynolds => rounded(0.05 * self.radius / self.speed, 2),
            Model::Couzin => rounded(0.3 * self.zones()[0] / self.speed, 2),
        });
        Ok(())
    }

    fn validate(&self, time: &Time, warnings: &mut Vec<String>) -> Result<()> {
        // Vicsek's model is defined in whole steps, however long.
        let longest = self.radius / self.speed_limits()[1];
        if self.model != Model::Vicsek && time.fixed_dt() > longest {
            let better = brief(rounded(0.1 * longest, 2));
            warnings.push(format!("a boid flies farther than it sees in one sub-interval, so it passes others unseen; try --dt {better}"));
        }
        Ok(())
    }

    /// A boid's random numbers are drawn from its id, of which they take 32 bits.
    fn indivisible_part(&self, _time: &Time) -> Option<String> {
        (self.count() > u32::MAX as usize).then(|| "a flock of over 2³² boids".into())
    }

    fn count(&self) -> usize {
        self.count.unwrap_or(DEFAULT_COUNT)
    }

    fn adopt(&mut self, flock: &Table, _time: Time, _now: f64) -> Result<()> {
        (self.count, self.listed) = (Some(flock.len()), None);
        let present: HashSet<_> = flock.ids().into_iter().collect();
        self.removed = (0..flock.next_id).filter(|id| !present.contains(id)).collect();
        Ok(())
    }

    fn domain(&self) -> Option<Domain> {
        Some(self.space())
    }

    fn solver(&self, context: &SolverContext, layout: &mut Layout) -> Box<dyn Solver> {
        Box::new(solver::BoidsSolver::declare(self, context, layout))
    }
}

impl InputFiles for Boids {
    fn read_files(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        if let Some(file) = &mut self.file {
            *file = folder.join(&file);
            let request = formats::Request { columns: &self.columns, ..Default::default() };
            self.listed = Some(Arc::new(formats::read(file, request, notes)?.particles));
        }
        Ok(())
    }

    fn input_summary(&self) -> serde_json::Value {
        serde_json::json!(Some(&self.removed).filter(|removed| !removed.is_empty()))
    }

    fn restore_input_summary(&mut self, summary: serde_json::Value) -> serde_json::Result<()> {
        self.removed = serde_json::from_value::<Option<_>>(summary)?.unwrap_or_default();
        Ok(())
    }

    fn files(&self) -> Vec<&Path> {
        self.file.as_deref().into_iter().collect()
    }
}

impl Reporting for Boids {
    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
        let sides = self.domain.size();
        let sides: Vec<_> = sides.iter().filter(|&&side| side > 0.0).map(|&s| brief(s)).collect();
        vec![
            ("domain", sides.join(" x ")),
            ("neighbours", format!("{} each when spread evenly", brief(self.uniform_neighbours()))),
        ]
    }

    fn gauge_period(&self) -> Option<Option<f64>> {
        (!self.predator.is_empty()).then_some(None)
    }
}
