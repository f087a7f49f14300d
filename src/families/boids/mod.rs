//! Flocks.

mod derived;
mod others;
pub mod reference;
mod solver;
mod table;

use std::collections::HashSet;
use std::f64::consts::PI;
use std::path::Path;
use std::sync::Arc;

use others::MOST_PREDATORS;
pub use table::Boids;
use table::{Boundary, Model, Noise};

use crate::compute::Layout;
use crate::families::colliders::Collider;
use crate::geometry::{Cuboid, Domain};
use crate::particles::{Particle, Table};
use crate::primitives::random::Draws;
use crate::solver::{
    Appearance, Dynamics, InputFiles, Look, Palette, Quantity, Reporting, Solver, SolverContext,
    Style, Time,
};
use crate::text::{brief, rounded};
use crate::{Error, Particles, Result, formats};

const DEFAULT_COUNT: usize = 10_000;

impl Boids {
    /// The mean number within `radius` of a boid, if they were spread uniformly.
    fn even_neighbours(&self) -> f64 {
        let ball = if self.dimensions == 2 { PI } else { 4.0 * PI / 3.0 };
        ball * self.radius.powi(self.dimensions as i32) * self.count() as f64 / self.domain.volume()
    }

    /// The id of the boid that has this many with lower ids.
    fn id_at_rank(&self, rank: u32) -> u32 {
        self.removed.iter().fold(rank, |id, &gap| id + u32::from(gap <= id))
    }

    fn check_rules(&self) -> Result<()> {
        let refuse = |key: &str, why: String| Err(Error::at_key(format!("boids.{key}"), why));
        let ([slowest, fastest], [repulsion, orientation]) = (self.speed_limits(), self.zones());
        if slowest > fastest {
            let key = if self.min_speed.is_some() { "min_speed" } else { "max_speed" };
            return refuse(
                key,
                format!("min_speed ({slowest}) cannot be above max_speed ({fastest})"),
            );
        }
        if repulsion > orientation || orientation > self.radius {
            let key = if self.orientation_radius.is_some() {
                "orientation_radius"
            } else {
                "repulsion_radius"
            };
            let radius = self.radius;
            return refuse(
                key,
                format!(
                    "the zones must nest, but repulsion_radius is {repulsion}, orientation_radius {orientation} and radius {radius}"
                ),
            );
        }
        if self.noise_kind == Noise::Vectorial && self.model != Model::Vicsek {
            return refuse("noise_kind", "only model = \"vicsek\" has vectorial noise".into());
        }
        if self.predator.len() > MOST_PREDATORS {
            return refuse("predator", format!("a scene has at most {MOST_PREDATORS} predators"));
        }
        if !self.columns.is_empty() && self.file.is_none() {
            return refuse("columns", "only a `file` has columns".into());
        }
        if self.file.is_none() && self.open_place(&mut Draws::new(0, 1, 0)).is_none() {
            return refuse(
                "obstacle",
                "the obstacles fill the domain, so boids have nowhere to start".into(),
            );
        }
        Ok(())
    }

    fn check_listed(&self, listed: &Particles, notes: &mut Vec<String>) -> Result<()> {
        let refuse = |why| Err(Error::at_key("boids.file", why));
        let mut boids = (0..listed.len()).map(|id| self.initial(0, id));
        // A run's own output may lie a rounding error outside.
        let domain = self.domain.grown(self.domain.size() * 1e-6);
        if self.count.is_some_and(|count| count != listed.len()) {
            return refuse(format!("the file has {} boids; remove `count`", listed.len()));
        }
        let spreads =
            |axis: usize| listed.position.iter().any(|p| p[axis] != listed.position[0][axis]);
        if self.dimensions == 2 && spreads(1) && !spreads(2) {
            return refuse(
                "a 2-D flock lives in x and z, and this file's lies in x and y; rename its columns"
                    .into(),
            );
        }
        if self.dimensions == 2 && spreads(1) {
            notes.push("a 2-D flock lives in x and z, so the file's y is passed over".into());
        }
        let is_off_speed = |boid: Particle| {
            boid.velocity.norm() > 0.0 && (boid.velocity.norm() / self.speed - 1.0).abs() > 1e-3
        };
        if self.model != Model::Reynolds && listed.iter().any(is_off_speed) {
            notes.push("this model's boids all fly at boids.speed, so only the directions of the file's velocities are used".into());
        }
        match boids.position(|boid| !domain.contains(boid.position)) {
            Some(id) if self.boundary == Boundary::Walls => {
                refuse(format!("boid {id} is outside the walls; enlarge `domain`"))
            }
            Some(id) if self.boundary == Boundary::Periodic => {
                notes.push(format!("boid {id} is outside the periodic domain, and is folded into it with any others; set `domain` to hold them"));
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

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
        self.stretch_others(stretch);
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

    /// Its random numbers follow from ids of 32 bits.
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

impl Appearance for Boids {
    fn look(&self) -> Look {
        let spacing =
            (self.domain.volume() / self.count() as f64).powf(1.0 / f64::from(self.dimensions));
        let crowd = 4.0 * self.even_neighbours().max(2.0);
        let quantities = vec![
            Quantity::new("heading", "degrees", [-180.0, 180.0], Palette::Wheel),
            Quantity::new("speed", "", [0.0, self.speed_limits()[1]], Palette::Viridis),
            Quantity::new("followed", "", [0.0, crowd], Palette::Plasma),
        ];
        let solids = self.colliders.iter().enumerate().filter_map(|(index, collider)| {
            let is_in_sight = || collider.solid.bounds()?.intersection(&self.domain);
            // The periodic images come after the obstacles themselves.
            collider
                .shown(&self.domain)
                .filter(|_| index < self.obstacle.len() || is_in_sight().is_some())
        });
        let shortest_side = Domain { periodic: [true; 3], ..self.space() }.shortest_period();
        Look {
            style: Style::Darts,
            radius: (0.3 * spacing).min(0.015 * self.domain.size().norm()),
            flat: self.dimensions == 2,
            outlines: if self.boundary == Boundary::Open { vec![] } else { vec![self.domain] },
            solids: solids.collect(),
            floor: self.colliders.iter().find_map(Collider::floor),
            leap: shortest_side / 2.0,
            ..Look::glowing(self.domain, self.count() + self.predator.len(), quantities)
        }
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        // Flocks end up a few times denser than they start.
        let cost = (30.0 + 2.5 * self.even_neighbours()) * f64::from(time.substeps);
        // Fewer than this make a poor flock.
        ((1.2e6 * cores as f64 / cost) as usize).max(5000)
    }
}

impl Reporting for Boids {
    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
        let sides = self.domain.size();
        let sides: Vec<_> = sides.iter().filter(|&&side| side > 0.0).map(|&s| brief(s)).collect();
        vec![
            ("domain", sides.join(" x ")),
            ("neighbours", format!("{} each when spread evenly", brief(self.even_neighbours()))),
        ]
    }

    fn gauging(&self) -> Option<Option<f64>> {
        (!self.predator.is_empty()).then_some(None)
    }
}
