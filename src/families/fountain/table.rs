//! The `[fountain]` table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::emitter::Emitter;
use crate::families::obstacles::{Obstacle, Obstacles};
use crate::geometry::Frame;
use crate::numeric::consecutive_ranges;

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
    pub(super) obstacles: Obstacles,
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
            obstacles: Obstacles::default(),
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
    /// The cosine and the sine of its phase at this time, as `curl_noise` takes them.
    pub(super) fn phase(&self, time: f64) -> [f64; 2] {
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

impl Fountain {
    /// Each emitter, with its first slot.
    pub(super) fn slots(&self) -> impl Iterator<Item = (usize, &Emitter)> {
        let slots = consecutive_ranges(self.emitter.iter().map(|emitter| emitter.count));
        slots.map(|slots| slots.start).zip(&self.emitter)
    }

    pub(super) fn frame(&self) -> Frame {
        Frame::about(self.emitter[0].position.into())
    }

    pub(super) fn has_eddies(&self) -> bool {
        self.turbulence.speed > 0.0 || !self.vortex.is_empty()
    }

    /// In at most how many steps a prewarmed particle is flown to its starting age. Plain flight is
    /// exact in one.
    pub(super) fn warm_steps(&self, emitter: &Emitter) -> u32 {
        let steps = if self.has_eddies() || !self.obstacle.is_empty() { 256 } else { 1 };
        steps * u32::from(emitter.prewarm)
    }

    pub(super) fn has_colors(&self) -> bool {
        self.emitter.iter().any(|emitter| !emitter.colors.is_empty())
    }
}
