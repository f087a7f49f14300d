//! The `[ensemble]` table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::particles::MAX_PARTICLES;
use crate::primitives::random::Draws;
use crate::{Error, Result};

/// Many copies of a few-body scene, which differ in some keys and run side by side.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ensemble {
    /// Whether to find each member's MEGNO, which tends to 2 for regular orbits and grows for chaotic ones.
    pub megno: bool,
    /// How many members there are at each point of the grid, for keys that vary at random. It must be given if any does.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub samples: Option<usize>,
    /// The keys that vary. Those with a `count` make a grid, in which the first varies slowest.
    pub vary: Vec<Variation>,
}

/// One key that differs among the members.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variation {
    /// The dotted path of a real number in `nbody`, or "seed".
    pub key: String,
    /// Its first value, in the scene's units.
    pub from: f64,
    /// Its last.
    pub to: f64,
    /// How many evenly spaced values it takes, with both ends among them. Without this, each member draws one at random.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub count: Option<usize>,
    /// Whether they are spread evenly in the logarithm.
    #[serde(default)]
    pub logarithmic: bool,
}

impl Ensemble {
    pub fn members(&self) -> usize {
        let counts = self.vary.iter().filter_map(|it| it.count);
        counts.fold(self.samples.unwrap_or(1), usize::saturating_mul).min(MAX_PARTICLES + 1)
    }

    pub fn check(&self) -> Result<()> {
        let is_random = self.vary.iter().any(|it| it.count.is_none());
        let why = match is_random {
            true => {
                "a key without a `count` varies at random, so `samples` must say how many values to draw"
            }
            false => {
                "`samples` goes with a key that varies at random, which is one without a `count`"
            }
        };
        Error::at_first("ensemble", &[("samples", self.samples.is_some() != is_random, why)])?;
        self.vary.iter().enumerate().try_for_each(|(index, it)| {
            let faults = [
                ("key", it.key != "seed" && !it.key.starts_with("nbody."), "only `seed` and the keys of `nbody` can vary, since all members take their steps together"),
                ("key", self.vary[..index].iter().any(|other| other.key == it.key), "this key varies already"),
                ("logarithmic", it.logarithmic && it.from * it.to <= 0.0, "`from` and `to` must have the same sign, and not be 0"),
            ];
            Error::at_first(&format!("ensemble.vary.{index}"), &faults)
        })
    }

    /// The value of the key with this `index` in a member.
    pub fn value(&self, index: usize, member: usize, seed: u64) -> f64 {
        let Variation { from, to, count, logarithmic, ref key } = self.vary[index];
        let later = self.vary[index + 1..].iter().filter_map(|it| it.count);
        let point = member / later.fold(self.samples.unwrap_or(1), usize::saturating_mul);
        let value = match count.map(|count| (point % count, count - 1)) {
            Some((0, _)) => from,
            Some((step, last)) if step == last => to,
            place => {
                // No model has this many groups, so these draws are the ensemble's own.
                let random = || Draws::new(seed, MAX_PARTICLES + index, member).uniform();
                let along = place.map_or_else(random, |(step, last)| step as f64 / last as f64);
                if logarithmic {
                    from * (to / from).powf(along)
                } else {
                    from + (to - from) * along
                }
            }
        };
        if key == "seed" { value.round() } else { value }
    }
}
