//! Flocks.

pub mod reference;
mod solver;

use std::f64::consts::PI;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::compute::Layout;
use crate::particles::{Cuboid, Mote, Vec3};
use crate::primitives::random::Draws;
use crate::solver::{Family, Look, Quantity, Setting, Solver, Style, Time};
use crate::text::{brief, rounded};
use crate::{Error, Particles, Result, formats};

/// Agents that steer by their neighbours. Any consistent units will do.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Boids {
    /// The rules that they follow.
    pub model: Model,
    /// A 2-D flock lives in the x-z plane.
    #[schemars(range(min = 2, max = 3))]
    pub dimensions: u32,
    /// How many start, spread uniformly and heading anywhere. The default is 10,000.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub count: Option<usize>,
    /// A particle file to start from instead.
    pub file: Option<PathBuf>,
    /// Where they start, and unless the boundary is open, where they stay.
    pub domain: Cuboid,
    /// What happens at the domain's faces.
    pub boundary: Boundary,
    /// How far a boid sees.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub radius: f64,
    /// The speed at the start.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "speed"))]
    pub speed: f64,
    /// No boid flies slower. The default is half of `speed`.
    #[schemars(range(min = 0), extend("unit" = "speed"))]
    pub min_speed: Option<f64>,
    /// No boid flies faster. The default is one and a half times `speed`.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "speed"))]
    pub max_speed: Option<f64>,
    /// The whole angle within which a boid sees, centred on its heading.
    #[schemars(range(min = 0, max = 360), extend("unit" = "degrees"))]
    pub field_of_view: f64,
    /// How strongly a boid avoids those that are too near.
    #[schemars(range(min = 0))]
    pub separation: f64,
    /// The part of `radius` that is too near.
    #[schemars(range(max = 1), extend("exclusiveMinimum" = 0))]
    pub personal_space: f64,
    /// How strongly a boid matches its neighbours' mean velocity.
    #[schemars(range(min = 0))]
    pub alignment: f64,
    /// How strongly a boid makes for its neighbours' mean position.
    #[schemars(range(min = 0))]
    pub cohesion: f64,
    /// The limit on the three urges together, in units of speed² / radius.
    #[schemars(range(min = 0))]
    pub agility: f64,
    /// Vicsek's eta: in each sub-interval, a turn drawn uniformly from within eta / 2.
    #[schemars(range(min = 0, max = 6.3), extend("unit" = "radians"))]
    pub noise: f64,
    #[serde(skip)]
    listed: Option<Arc<Particles>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// Separation, alignment and cohesion.
    Reynolds,
    /// Each takes the mean heading of all within `radius`, with `noise`, at a constant `speed`.
    Vicsek,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Boundary {
    /// Leaving by one face is entering by the opposite one.
    Periodic,
    /// Boids turn away from the faces, and bounce if they reach one.
    Walls,
    /// There are no faces.
    Open,
}

impl Default for Boids {
    fn default() -> Self {
        Self {
            model: Model::Reynolds,
            dimensions: 3,
            count: None,
            file: None,
            domain: Cuboid { min: [0.0; 3], max: [20.0; 3] },
            boundary: Boundary::Periodic,
            radius: 1.0,
            speed: 1.0,
            min_speed: None,
            max_speed: None,
            field_of_view: 270.0,
            separation: 0.5,
            personal_space: 0.4,
            alignment: 1.5,
            cohesion: 1.0,
            agility: 3.0,
            noise: 0.0,
            listed: None,
        }
    }
}

const DEFAULT_COUNT: usize = 10_000;

/// The strengths as accelerations. Scenes give them in units of `speed` and `radius`, so that a
/// flock behaves alike at any scale.
struct Urges {
    separation: f64,
    alignment: f64,
    cohesion: f64,
    limit: f64,
}

impl Boids {
    fn urges(&self) -> Urges {
        let rate = self.speed / self.radius;
        Urges {
            separation: self.separation * self.speed * self.speed,
            alignment: self.alignment * rate,
            cohesion: self.cohesion * rate * rate,
            limit: self.agility * self.speed * rate,
        }
    }

    fn speed_limits(&self) -> [f64; 2] {
        if self.model == Model::Vicsek {
            return [self.speed; 2];
        }
        [self.min_speed.unwrap_or(0.5 * self.speed), self.max_speed.unwrap_or(1.5 * self.speed)]
    }

    /// The distance at which walls begin to repel.
    fn wall_margin(&self) -> f64 {
        2.0 * self.radius
    }

    /// The shortest vector that is `offset` but for whole periods of the domain.
    fn nearest_image(&self, offset: Vec3) -> Vec3 {
        offset.zip_map(&self.domain.size(), |d, period| match self.boundary {
            Boundary::Periodic if period > 0.0 => d - period * (d / period).round_ties_even(),
            _ => d,
        })
    }

    /// The domain's volume, or its area in 2-D.
    fn volume(&self) -> f64 {
        self.domain.size().iter().filter(|&&side| side > 0.0).product()
    }

    /// The mean number within `radius` of a boid, if they were spread uniformly.
    fn even_neighbours(&self) -> f64 {
        let ball = if self.dimensions == 2 { PI } else { 4.0 * PI / 3.0 };
        ball * self.radius.powi(self.dimensions as i32) * self.count() as f64 / self.volume()
    }

    fn initial(&self, seed: u64, id: usize) -> Mote {
        let mut boid = self.listed.as_ref().map(|listed| listed.mote(id)).unwrap_or_else(|| {
            let mut draws = Draws::new(seed, 0, id);
            let along = Vec3::from_fn(|_, _| draws.uniform());
            let position = self.domain.low() + self.domain.size().component_mul(&along);
            Mote { position, velocity: draws.direction(), mass: 1.0 }
        });
        if self.dimensions == 2 {
            (boid.position.y, boid.velocity.y) = (0.0, 0.0);
        }
        if self.listed.is_none() {
            boid.velocity.set_magnitude(self.speed);
        }
        boid
    }

    fn check_listed(&self, listed: &Particles) -> Result<()> {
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
        match boids.position(|boid| !domain.contains(boid.position)) {
            Some(id) if self.boundary == Boundary::Walls => {
                refuse(format!("boid {id} is outside the walls; enlarge `domain`"))
            }
            _ => Ok(()),
        }
    }
}

impl Family for Boids {
    fn name(&self) -> &'static str {
        "boids"
    }

    fn read_files(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        if let Some(file) = &mut self.file {
            *file = folder.join(&file);
            self.listed = Some(Arc::new(formats::read(file, Default::default(), notes)?));
        }
        Ok(())
    }

    fn files(&self) -> Vec<&Path> {
        self.file.as_deref().into_iter().collect()
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        if self.file.is_some() {
            return Err(Error::input("-n has nothing to scale: this flock is listed in a file"));
        }
        let growth = count as f64 / self.count.unwrap_or(DEFAULT_COUNT) as f64;
        let stretch = growth.powf(1.0 / f64::from(self.dimensions));
        self.domain =
            Cuboid::new(self.domain.low(), self.domain.low() + self.domain.size() * stretch);
        self.count = Some(count);
        Ok(())
    }

    fn resolve(&mut self, _seed: u64, time: &mut Time, _notes: &mut Vec<String>) -> Result<()> {
        self.domain.require_volume(self.dimensions, "boids.domain")?;
        self.domain = self.domain.seen_in(self.dimensions);
        if let Some(listed) = &self.listed {
            self.check_listed(listed)?;
            self.count = Some(listed.len());
        }
        self.count.get_or_insert(DEFAULT_COUNT);
        let [slowest, fastest] = self.speed_limits();
        if slowest > fastest {
            let key = if self.min_speed.is_some() { "boids.min_speed" } else { "boids.max_speed" };
            let why = format!("min_speed ({slowest}) cannot be above max_speed ({fastest})");
            return Err(Error::at_key(key, why));
        }
        let is_vicsek = self.model == Model::Vicsek;
        if self.noise > 0.0 && !is_vicsek {
            return Err(Error::at_key("boids.noise", "only model = \"vicsek\" has noise"));
        }
        time.dt.get_or_insert(if is_vicsek {
            1.0
        } else {
            rounded(0.05 * self.radius / self.speed, 2)
        });
        Ok(())
    }

    fn count(&self) -> usize {
        self.count.unwrap_or(DEFAULT_COUNT)
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        // Flocks end up a few times denser than they start.
        let cost = (20.0 + 3.0 * self.even_neighbours()) * f64::from(time.substeps);
        (1.2e6 * cores as f64 / cost) as usize
    }

    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
        let sides = self.domain.size();
        let sides: Vec<_> = sides.iter().filter(|&&side| side > 0.0).map(|&s| brief(s)).collect();
        vec![
            ("domain", sides.join(" x ")),
            ("neighbours", format!("{} each when spread evenly", brief(self.even_neighbours()))),
        ]
    }

    fn look(&self) -> Look {
        let spacing = (self.volume() / self.count() as f64).powf(1.0 / f64::from(self.dimensions));
        let crowd = 4.0 * self.even_neighbours().max(2.0);
        Look {
            bounds: self.domain,
            outlines: if self.boundary == Boundary::Open { vec![] } else { vec![self.domain] },
            style: Style::Spheres,
            radius: (0.13 * spacing).min(0.01 * self.domain.size().norm()),
            flat: self.dimensions == 2,
            quantities: vec![
                Quantity { name: "heading", range: [-180.0, 180.0], palette: "rainbow" },
                Quantity {
                    name: "speed",
                    range: [0.0, self.speed_limits()[1]],
                    palette: "viridis",
                },
                Quantity { name: "neighbours", range: [0.0, crowd], palette: "plasma" },
            ],
        }
    }

    fn solver(&self, setting: &Setting, layout: &mut Layout) -> Box<dyn Solver> {
        Box::new(solver::BoidsSolver::declare(self, setting, layout))
    }
}
