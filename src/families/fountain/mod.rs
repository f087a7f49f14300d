//! Emitters, gravity, drag and a floor.

pub mod reference;
mod solver;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::compute::Layout;
use crate::formats::Physics;
use crate::numeric::quantile;
use crate::particles::units::System;
use crate::particles::{Cuboid, Vec3};
use crate::solver::{Family, Look, Quantity, Setting, Solver, Style, Time, apportion};
use crate::{Error, Result};

/// Particles that leave emitters, fly under gravity and drag, and are born again. SI units.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fountain {
    /// The acceleration of every particle.
    #[schemars(extend("unit" = "m/s^2"))]
    pub gravity: [f64; 3],
    /// Linear drag: the deceleration for each unit of speed.
    #[schemars(range(min = 0), extend("unit" = "1/s"))]
    pub drag: f64,
    /// A level plane that particles bounce on. There is none unless this is given.
    pub floor: Option<Floor>,
    /// The sources of particles.
    pub emitter: Vec<Emitter>,
}

impl Default for Fountain {
    fn default() -> Self {
        Self {
            gravity: [0.0, 0.0, -9.81],
            drag: 0.0,
            floor: None,
            emitter: vec![Emitter::default()],
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Floor {
    /// Its z.
    #[schemars(extend("unit" = "m"))]
    pub height: f64,
    /// The part of the downward speed that a bounce gives back.
    #[schemars(range(min = 0, max = 1))]
    pub restitution: f64,
    /// Coulomb's coefficient of friction.
    #[schemars(range(min = 0))]
    pub friction: f64,
}

impl Default for Floor {
    fn default() -> Self {
        Self { height: 0.0, restitution: 0.4, friction: 0.1 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Emitter {
    /// Where particles are born.
    #[schemars(extend("unit" = "m"))]
    pub position: [f64; 3],
    /// The axis of the cone that they leave in. Its length does not matter.
    pub direction: [f64; 3],
    /// Their mean speed at birth.
    #[schemars(range(min = 0), extend("unit" = "m/s"))]
    pub speed: f64,
    /// Speeds are drawn uniformly within this fraction of the mean.
    #[schemars(range(min = 0, max = 1))]
    pub speed_variation: f64,
    /// The cone's half-angle.
    #[schemars(range(min = 0, max = 180), extend("unit" = "degrees"))]
    pub spread: f64,
    /// How long a particle lives before its slot is born again.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "s"))]
    pub lifetime: f64,
    /// How many are alive at once. The rate of births is count / lifetime.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub count: usize,
    /// Whether it starts full, as if it had been running for a lifetime.
    pub prewarm: bool,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            position: [0.0; 3],
            direction: [0.0, 0.0, 1.0],
            speed: 10.0,
            speed_variation: 0.0,
            spread: 8.0,
            lifetime: 2.0,
            count: 100_000,
            prewarm: true,
        }
    }
}

impl Emitter {
    /// The sub-interval `dt` as the solver ages particles by it: in 2⁻³² of the lifetime.
    fn ageing(&self, dt: f64) -> u32 {
        (dt / self.lifetime * PHASES).round() as u32
    }

    /// In how many steps a prewarmed particle is flown to its starting age. Flight is exact in one;
    /// only bounces need more.
    fn warm_steps(&self, fountain: &Fountain) -> u32 {
        match (self.prewarm, fountain.floor) {
            (false, _) => 0,
            (true, None) => 1,
            (true, Some(_)) => 128,
        }
    }
}

/// The steps in which a lifetime is counted.
const PHASES: f64 = (1u64 << 32) as f64;

impl Fountain {
    /// Each emitter, with its first slot.
    fn slots(&self) -> impl Iterator<Item = (usize, &Emitter)> {
        self.emitter.iter().scan(0, |next, emitter| {
            *next += emitter.count;
            Some((*next - emitter.count, emitter))
        })
    }
}

impl Family for Fountain {
    fn name(&self) -> &'static str {
        "fountain"
    }

    fn physics(&self) -> Physics {
        Physics { system: Some(System::SI), ..Physics::default() }
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        let weights: Vec<_> = self.emitter.iter().map(|emitter| emitter.count).collect();
        let shares = apportion(count, &weights).ok_or_else(|| {
            Error::input(format!("-n must be at least {}: one for each emitter", weights.len()))
        })?;
        self.emitter.iter_mut().zip(shares).for_each(|(emitter, share)| emitter.count = share);
        Ok(())
    }

    fn resolve(&mut self, _seed: u64, time: &mut Time, _notes: &mut Vec<String>) -> Result<()> {
        let lifetimes = self.emitter.iter().map(|emitter| emitter.lifetime);
        let Some(shortest) = lifetimes.reduce(f64::min) else {
            return Err(Error::at_key("fountain.emitter", "a fountain needs an emitter"));
        };
        let dt = *time.dt.get_or_insert(f64::min(1.0 / 60.0, shortest / 10.0));
        for (index, emitter) in self.emitter.iter().enumerate() {
            let refuse =
                |key, why| Err(Error::at_key(format!("fountain.emitter.{index}.{key}"), why));
            if Vec3::from(emitter.direction).norm() == 0.0 {
                return refuse("direction", "a direction cannot be zero".into());
            }
            if !(1.0..=1e8).contains(&(emitter.lifetime / dt)) {
                let why = format!("a lifetime must be 1 to 1e8 sub-intervals, and time.dt is {dt}");
                return refuse("lifetime", why);
            }
            if self.floor.is_some_and(|floor| emitter.position[2] < floor.height) {
                return refuse("position", "this emitter is below the floor".into());
            }
        }
        Ok(())
    }

    fn count(&self) -> usize {
        self.emitter.iter().map(|emitter| emitter.count).sum()
    }

    fn interactive_count(&self, cores: usize, _time: &Time) -> usize {
        // Drawing is the limit here, since a machine without a GPU also draws in software.
        20_000 * cores
    }

    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
        let rate: f64 = self.emitter.iter().map(|e| e.count as f64 / e.lifetime).sum();
        vec![
            ("emitters", self.emitter.len().to_string()),
            ("births", format!("{} a second", crate::text::brief(rate))),
        ]
    }

    fn look(&self) -> Look {
        // Fly a few hundred particles on the host, to see where the stream goes.
        let mut sample = self.clone();
        for emitter in &mut sample.emitter {
            (emitter.count, emitter.prewarm) = (400, true);
        }
        let drops = reference::simulate(&sample, 0, 1.0, 0);
        let corner = |fraction| {
            Vec3::from_fn(|axis, _| quantile(drops.position.iter().map(|p| p[axis]), fraction))
        };
        let sources = self.emitter.iter().map(|e| Cuboid::around(e.position.into(), 1e-3));
        let bounds = sources.fold(Cuboid::new(corner(0.02), corner(0.98)), Cuboid::union);
        let fastest = quantile(drops.motes().map(|drop| drop.velocity.norm()), 0.99);
        Look {
            bounds,
            outlines: Vec::new(),
            style: Style::Glow,
            radius: bounds.size().norm() * 0.6 / (self.count() as f64).sqrt().max(50.0),
            flat: false,
            quantities: vec![
                Quantity { name: "age", range: [0.0, 1.0], palette: "spray" },
                Quantity { name: "speed", range: [0.0, fastest], palette: "ember" },
            ],
        }
    }

    fn solver(&self, setting: &Setting, layout: &mut Layout) -> Box<dyn Solver> {
        Box::new(solver::FountainSolver::declare(self, setting, layout))
    }
}
