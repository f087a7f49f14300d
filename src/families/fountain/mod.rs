//! Emitters, moving air and obstacles.

mod emitter;
pub mod reference;
mod solver;

use emitter::Emitter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::colliders::{Barrier, Collider};
use super::shapes::direction;
use crate::compute::Layout;
use crate::formats::Physics;
use crate::geometry::{Cuboid, Frame, Vec3};
use crate::numeric::apportion;
use crate::numeric::quantile;
use crate::particles::units::System;
use crate::solver::{
    Appearance, Dynamics, InputFiles, Look, Palette, Quantity, Reporting, Solver, SolverContext,
    Time,
};
use crate::{Error, Result};

/// Particles that leave emitters, fly through gravity and air, and are born again. SI units.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fountain {
    /// The acceleration of every particle.
    #[schemars(extend("unit" = "m/s^2", "live" = true))]
    pub gravity: [f64; 3],
    /// Linear drag: the deceleration for each unit of speed through the air.
    #[schemars(range(min = 0), extend("unit" = "1/s", "live" = true))]
    pub drag: f64,
    /// The air's velocity. Like vortices and turbulence, it acts through `drag`.
    #[schemars(extend("unit" = "m/s", "live" = true))]
    pub wind: [f64; 3],
    /// Eddies in the air.
    pub turbulence: Turbulence,
    /// The sources of particles.
    pub emitter: Vec<Emitter>,
    /// Whirls in the air.
    pub vortex: Vec<Vortex>,
    /// What particles bounce off. `plane = {}` is a floor at z = 0.
    pub obstacle: Vec<Obstacle>,
    #[serde(skip)]
    colliders: Vec<Collider>,
}

impl Default for Fountain {
    fn default() -> Self {
        Self {
            gravity: [0.0, 0.0, -9.81],
            drag: 0.0,
            wind: [0.0; 3],
            turbulence: Turbulence::default(),
            emitter: vec![Emitter::default()],
            vortex: Vec::new(),
            obstacle: Vec::new(),
            colliders: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Turbulence {
    /// The eddies' typical speed.
    #[schemars(range(min = 0), extend("unit" = "m/s", "live" = true))]
    pub speed: f64,
    /// How large they are.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m", "live" = true))]
    pub size: f64,
    /// The time in which their pattern changes through a whole cycle.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "s", "live" = true))]
    pub period: f64,
}

impl Default for Turbulence {
    fn default() -> Self {
        Self { speed: 0.0, size: 1.0, period: 10.0 }
    }
}

impl Turbulence {
    /// As `curl_noise` takes it.
    fn phase(&self, time: f64) -> [f64; 2] {
        let (sin, cos) = (std::f64::consts::TAU * time / self.period).sin_cos();
        [cos, sin]
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Vortex {
    /// A point on its axis.
    #[schemars(extend("unit" = "m", "live" = true))]
    pub position: [f64; 3],
    /// The air turns anticlockwise, seen from where this points. Its length does not matter.
    #[schemars(extend("live" = true))]
    pub axis: [f64; 3],
    /// Of its core, at `position` and behind it.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m", "live" = true))]
    pub radius: f64,
    /// What the radius gains for each metre along the axis.
    #[schemars(range(min = 0), extend("live" = true))]
    pub flare: f64,
    /// The air's speed round the axis, at the core's edge.
    #[schemars(extend("unit" = "m/s", "live" = true))]
    pub speed: f64,
    /// Its speed towards the axis there.
    #[schemars(extend("unit" = "m/s", "live" = true))]
    pub inflow: f64,
    /// Its speed along the axis, in the middle.
    #[schemars(extend("unit" = "m/s", "live" = true))]
    pub updraft: f64,
}

impl Default for Vortex {
    fn default() -> Self {
        Self {
            position: [0.0; 3],
            axis: [0.0, 0.0, 1.0],
            radius: 1.0,
            flare: 0.0,
            speed: 5.0,
            inflow: 0.0,
            updraft: 0.0,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Obstacle {
    #[serde(flatten)]
    pub barrier: Barrier,
    /// The part of the speed into the surface that a bounce gives back.
    #[schemars(range(min = 0, max = 1), extend("live" = true))]
    pub restitution: f64,
    /// Coulomb's coefficient of friction.
    #[schemars(range(min = 0), extend("live" = true))]
    pub friction: f64,
}

impl Default for Obstacle {
    fn default() -> Self {
        Self { barrier: Barrier::default(), restitution: 0.4, friction: 0.1 }
    }
}

impl Fountain {
    /// Each emitter, with its first slot.
    fn slots(&self) -> impl Iterator<Item = (usize, &Emitter)> {
        self.emitter.iter().scan(0, |next, emitter| {
            *next += emitter.count;
            Some((*next - emitter.count, emitter))
        })
    }

    fn frame(&self) -> Frame {
        Frame::about(self.emitter[0].position.into())
    }

    fn has_eddies(&self) -> bool {
        self.turbulence.speed > 0.0 || !self.vortex.is_empty()
    }

    /// In at most how many steps a prewarmed particle is flown to its starting age. Plain flight is
    /// exact in one.
    fn warm_steps(&self, emitter: &Emitter) -> u32 {
        let steps = if self.has_eddies() || !self.obstacle.is_empty() { 256 } else { 1 };
        steps * u32::from(emitter.prewarm)
    }

    fn has_colors(&self) -> bool {
        self.emitter.iter().any(|emitter| !emitter.colors.is_empty())
    }
}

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
        self.colliders.clear();
        for (k, obstacle) in self.obstacle.iter().enumerate() {
            let mut collider =
                Collider::new(obstacle.barrier.solid(3, &format!("fountain.obstacle.{k}"))?);
            (collider.restitution, collider.friction) = (obstacle.restitution, obstacle.friction);
            self.colliders.push(collider);
        }
        for (k, vortex) in self.vortex.iter().enumerate() {
            direction(vortex.axis, format!("fountain.vortex.{k}.axis"))?;
        }
        for (k, emitter) in self.emitter.iter().enumerate() {
            emitter.check(&format!("fountain.emitter.{k}"), dt)?;
            let is_inside = |solid: &Collider| solid.surface(emitter.position.into()).1 < -1e-9;
            if let Some(obstacle) = self.colliders.iter().position(is_inside) {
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

    fn count(&self) -> usize {
        self.emitter.iter().map(|emitter| emitter.count).sum()
    }

    fn solver(&self, context: &SolverContext, layout: &mut Layout) -> Box<dyn Solver> {
        Box::new(solver::FountainSolver::declare(self, context, layout))
    }
}

impl InputFiles for Fountain {}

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
        Look {
            solids: self.colliders.iter().filter_map(|solid| solid.shown(&bounds)).collect(),
            floor: self.colliders.iter().find_map(Collider::floor),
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
