//! Making each member's own `[nbody]` table, and the choices that all of them share.

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::families::nbody::ensemble_table::Ensemble;
use crate::families::nbody::models;
use crate::families::nbody::softening::Kernel;
use crate::families::nbody::table::{IntegratorChoice, Nbody};
use crate::solver::Time;
use crate::text::{brief, rounded};
use crate::{Error, Result};

/// The most bodies in a member, whose whole state a work-item keeps to itself.
const MOST_BODIES: usize = 16;
/// How many members the integrator and the time step are chosen from.
const SAMPLED: usize = 25;

/// Sets a key below `nbody`. The tables on its way are made if they are missing.
fn set(table: &mut Value, key: &str, number: f64) {
    let place = key.split('.').skip(1).try_fold(table, |value, part| match value {
        Value::Array(items) => items.get_mut(part.parse::<usize>().ok()?),
        Value::Object(_) | Value::Null => Some(&mut value[part]),
        _ => None,
    });
    place.into_iter().for_each(|place| *place = number.into());
}

impl Nbody {
    /// Gives `work` the table and the seed of each of these members, and returns what it makes of them.
    pub fn with_members<T: Send>(
        &self,
        (ensemble, seed): (&Ensemble, u64),
        members: impl IndexedParallelIterator<Item = usize>,
        work: impl Fn(Self, u64) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let one = |table: &mut Value, member: usize| {
            let mut own_seed = seed;
            for (index, variation) in ensemble.vary.iter().enumerate() {
                match ensemble.value(index, member, seed) {
                    value if variation.key == "seed" => own_seed = value as u64,
                    value => set(table, &variation.key, value),
                }
            }
            let mut own = Self::deserialize(&*table).map_err(|cause| {
                Error::at_key(
                    "ensemble.vary",
                    format!("only keys that are real numbers can vary: {cause}"),
                )
            })?;
            own.bodies
                .iter_mut()
                .zip(&self.bodies)
                .for_each(|(own, its)| own.listed = its.listed.clone());
            own.resolve_parts().and_then(|()| work(own, own_seed)).map_err(|error| {
                Error::at_key(
                    "ensemble.vary",
                    format!(
                        "in member {member}, {}{error}",
                        error.key().map_or(String::new(), |key| format!("`{key}`: "))
                    ),
                )
            })
        };
        let each: Vec<_> =
            members.with_min_len(256).map_init(|| serde_json::json!(self), one).collect();
        each.into_iter().collect()
    }

    /// Refuses what an ensemble's kernels cannot do.
    fn check_member(&self) -> Result<()> {
        let faults = [
            (
                "bodies",
                !(2..=MOST_BODIES).contains(&self.initial().count()),
                "an ensemble's members have 2 to 16 bodies",
            ),
            (
                "integrator",
                self.integrator == Some(IntegratorChoice::Leapfrog),
                "an ensemble uses wisdom-holman, or steps that adapt; leave this out",
            ),
            ("collisions", self.bounces(), "a collision ends its member, so bodies cannot bounce"),
            (
                "softening_kernel",
                self.has_own_softenings() || self.kernel() == Kernel::Spline,
                "an ensemble has only one Plummer softening for all bodies",
            ),
            ("elements", self.elements.is_some(), "an ensemble's output has no elements"),
            ("box", self.side().is_some(), "an ensemble cannot be in a box"),
        ];
        Error::at_first("nbody", &faults)
    }

    /// The kernels leave out escapes and the groups' forces unless this table has their keys. So it takes from a
    /// `member` any of those keys that only `[[ensemble.vary]]` gives.
    fn take_varied_keys(&mut self, member: &Self) {
        self.escape_radius = self.escape_radius.or(member.escape_radius);
        for (group, its) in self.bodies.iter_mut().zip(&member.bodies) {
            group.beta = group.beta.or(its.beta);
            group.migration_time = group.migration_time.or(its.migration_time);
            group.eccentricity_damping_time =
                group.eccentricity_damping_time.or(its.eccentricity_damping_time);
            group.inclination_damping_time =
                group.inclination_damping_time.or(its.inclination_damping_time);
        }
    }

    /// Chooses what suits a sample of the members. The groups' orbits stay as they are, for keys to vary.
    pub fn resolve_ensemble(
        &mut self,
        ensemble: &Ensemble,
        seed: u64,
        time: &mut Time,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        ensemble.check()?;
        self.check_member()?;

        self.softening.get_or_insert(0.0);
        let (asked, last) =
            (self.integrator.filter(|&it| it != IntegratorChoice::Auto), ensemble.members() - 1);
        // The golden ratio keeps the sample from falling along one line of a grid.
        let sample = (0..SAMPLED.min(last + 1)).into_par_iter().map(|k| match k {
            1 => last,
            _ => ((k as f64 * 0.618_034).fract() * last as f64) as usize,
        });
        let each = self.with_members((ensemble, seed), sample, |mut own, seed| {
            own.check_member()?;
            (own.integrator, own.steps) = (Some(asked.unwrap_or(IntegratorChoice::Hermite)), None);
            own.choose_stepping(
                &models::sample(own.initial(), seed),
                &mut Time::default(),
                &mut Vec::new(),
            )?;
            Ok(own)
        })?;
        self.take_varied_keys(&each[0]);
        if each[0].statistics.massive == 0 {
            return Err(Error::at_key("nbody.bodies", "an ensemble needs a body with mass"));
        }
        let planetary = each.iter().map(|it| it.statistics.planetary).collect::<Option<Vec<_>>>();
        let suits_wisdom_holman = planetary.iter().flatten().all(|it| it.suits_wisdom_holman())
            && self.potential.is_empty()
            && each.iter().all(|it| it.softening() == 0.0);
        self.statistics = each[0].statistics;
        self.statistics.planetary = planetary
            .and_then(|all| all.into_iter().min_by(|a, b| a.briefest.total_cmp(&b.briefest)));
        let map = self.statistics.planetary.filter(|_| {
            asked.map_or(suits_wisdom_holman, |it| it == IntegratorChoice::WisdomHolman)
        });
        self.integrator =
            Some(map.map_or(IntegratorChoice::Hermite, |_| IntegratorChoice::WisdomHolman));
        if time.dt.is_none() {
            time.dt = Some(rounded(map.map_or(self.statistics.quickest, |it| 2.0 * it.dt()), 2));
            let method = if map.is_some() {
                "the wisdom-holman integrator with the time step"
            } else {
                "steps that adapt up to"
            };
            notes.push(format!(
                "from a sample of the members, chose {method} {}",
                brief(time.fixed_dt())
            ));
        }
        if time.substeps == 0 {
            time.substeps = if map.is_some() { 20 } else { 1 };
        }
        Ok(())
    }
}
