//! A source of particles. It has a fixed number of slots, in each of which one particle after another is born.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::families::shapes::direction;
use crate::primitives::random;
use crate::solver::tidy;
use crate::text::{brief, parse_color};
use crate::{Error, Result};

/// The most colours or sizes: the length of the arrays of `ParticleStyle` in `cl/fountain/fountain.cl`.
pub const MOST_STOPS: usize = 8;

/// The most bursts of one emitter that can be in the air together.
const MOST_BURSTS: u32 = 1000;

/// The steps in which a slot's cycle is counted.
pub const PHASES: f64 = (1u64 << 32) as f64;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Emitter {
    /// Its middle.
    #[schemars(extend("unit" = "m"))]
    pub position: [f64; 3],
    /// Where particles are born.
    #[schemars(extend("live" = true))]
    pub shape: Nozzle,
    /// Of the disc or the sphere.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m", "live" = true))]
    pub radius: f64,
    /// Each burst, or each particle of a stream, is shifted at random by up to this along each axis.
    #[schemars(extend("unit" = "m", "live" = true))]
    pub scatter: [f64; 3],
    /// The axis of the cone that particles leave in. Its length does not matter.
    #[schemars(extend("live" = true))]
    pub direction: [f64; 3],
    /// Their mean speed at birth.
    #[schemars(range(min = 0), extend("unit" = "m/s", "live" = true))]
    pub speed: f64,
    /// Speeds are drawn uniformly within this fraction of the mean.
    #[schemars(range(min = 0, max = 1), extend("live" = true))]
    pub speed_variation: f64,
    /// The cone's half-angle.
    #[schemars(range(min = 0, max = 180), extend("unit" = "degrees", "live" = true))]
    pub spread: f64,
    /// How long a particle lives, on average.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "s"))]
    pub lifetime: f64,
    /// Lifetimes are drawn uniformly within this fraction of the mean.
    #[schemars(range(min = 0, max = 0.9))]
    pub lifetime_variation: f64,
    /// Its slots. A stream keeps them all alive, so its rate of births is count / lifetime. Bursts
    /// that overlap in time share them equally.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub count: usize,
    /// The time from one burst to the next. Without it, the stream is steady.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "s"))]
    pub burst_interval: Option<f64>,
    /// The time of the first burst, which is less than `burst_interval`.
    #[schemars(range(min = 0), extend("unit" = "s"))]
    pub delay: f64,
    /// Whether it starts as if it had always been running.
    pub prewarm: bool,
    /// Up to eight colours such as "#ff8800", evenly spaced from birth to death.
    pub colors: Vec<String>,
    /// Each burst, or each particle of a stream, has those colours' hue turned by up to this.
    #[schemars(range(min = 0, max = 180), extend("unit" = "degrees", "live" = true))]
    pub hue_variation: f64,
    /// Up to eight relative sizes, evenly spaced from birth to death.
    #[schemars(inner(range(min = 0, max = 100)))]
    pub sizes: Vec<f64>,
    /// The part of its brightness that a particle has lost when it dies.
    #[schemars(range(min = 0, max = 1), extend("live" = true))]
    pub fade: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Nozzle {
    /// At `position`.
    Point,
    /// Anywhere on a disc that faces along `direction`.
    Disc,
    /// Anywhere inside a sphere.
    Sphere,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            position: [0.0; 3],
            shape: Nozzle::Point,
            radius: 0.1,
            scatter: [0.0; 3],
            direction: [0.0, 0.0, 1.0],
            speed: 10.0,
            speed_variation: 0.0,
            spread: 8.0,
            lifetime: 2.0,
            lifetime_variation: 0.0,
            count: 100_000,
            burst_interval: None,
            delay: 0.0,
            prewarm: true,
            colors: Vec::new(),
            hue_variation: 0.0,
            sizes: vec![1.0],
            fade: 1.0,
        }
    }
}

impl Emitter {
    /// The shortest and the longest.
    pub fn lifetimes(&self) -> [f64; 2] {
        [-1.0, 1.0].map(|sign| self.lifetime * (1.0 + sign * self.lifetime_variation))
    }

    /// How many bursts share the slots, or 0 for a stream.
    pub fn bursts(&self) -> u32 {
        self.burst_interval.map_or(0, |interval| tidy(self.lifetimes()[1] / interval).ceil() as u32)
    }

    /// A slot's mean time from birth to birth.
    pub fn cycle(&self) -> f64 {
        self.burst_interval.map_or(self.lifetime, |interval| interval * f64::from(self.bursts()))
    }

    /// `delay` in the steps of a cycle.
    pub fn delay_phase(&self) -> u32 {
        (self.delay / self.cycle() * PHASES) as u32
    }

    /// The lifetime of a slot in this life, and its time to the next birth: `span_of` in the kernels.
    pub fn span(&self, slot: u32, life: u32, seed: u64) -> [f64; 2] {
        let ([least, most], u) = (self.lifetimes(), random::uniform([slot, life, 1, 0], seed)[3]);
        let lifetime = match (life, self.burst_interval) {
            (0, None) => (least * least + (most * most - least * least) * u).sqrt(),
            _ => least + (most - least) * u,
        };
        [lifetime, if self.burst_interval.is_some() { self.cycle() } else { lifetime }]
    }

    /// How many are alive at `time`. Where lifetimes vary, this is the expected number.
    pub fn alive_at(&self, time: f64) -> f64 {
        let [least, most] = self.lifetimes();
        let dying =
            |age: f64| if age > least { ((age - least) / (most - least)).min(1.0) } else { 0.0 };
        let part = match self.burst_interval {
            None if self.prewarm || time >= most => 1.0,
            None => (time - dying(time) * (time - least) / 2.0) / self.lifetime,
            Some(interval) => {
                let since = (0..self.bursts()).map(|k| time - self.delay - f64::from(k) * interval);
                let ages =
                    since.filter(|&t| self.prewarm || t >= 0.0).map(|t| t.rem_euclid(self.cycle()));
                ages.map(|age| 1.0 - dying(age)).sum::<f64>() / f64::from(self.bursts())
            }
        };
        part * self.count as f64
    }

    /// Checks what one key alone cannot show. `path` is this emitter's in the scene.
    pub fn check(&self, path: &str, dt: f64) -> Result<()> {
        let refuse = |key: &str, why: String| Err(Error::at_key(format!("{path}.{key}"), why));
        direction(self.direction, format!("{path}.direction"))?;
        if self.lifetimes()[0] < dt || self.lifetimes()[1] > 1e8 * dt {
            return refuse(
                "lifetime",
                format!("a lifetime must be 1 to 1e8 sub-intervals, and time.dt is {dt}"),
            );
        }
        if self.bursts() > MOST_BURSTS || self.cycle() > 1e8 * dt {
            let [least, most] = [self.lifetimes()[1] / f64::from(MOST_BURSTS), 1e8 * dt].map(brief);
            return refuse(
                "burst_interval",
                format!("burst_interval must be from {least} to {most} here"),
            );
        }
        if self.delay > 0.0 && self.burst_interval.is_none_or(|interval| self.delay >= interval) {
            return refuse("delay", "a delay needs a burst_interval that is longer".into());
        }
        if let Some(k) = self.colors.iter().position(|color| parse_color(color).is_none()) {
            return refuse(
                &format!("colors.{k}"),
                "a colour is written as \"#ff8800\" or \"#f80\"".into(),
            );
        }
        if self.colors.len() > MOST_STOPS {
            return refuse("colors", format!("give at most {MOST_STOPS} colours"));
        }
        if !(1..=MOST_STOPS).contains(&self.sizes.len()) {
            return refuse("sizes", format!("give 1 to {MOST_STOPS} sizes"));
        }
        Ok(())
    }
}
