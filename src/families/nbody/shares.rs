//! Whether a scene can be divided among ranks, and which of its bodies each rank starts with.

use std::ops::Range;
use std::sync::Arc;

use super::ensemble_table::Ensemble;
use super::initial_conditions::{Bodies, FEW, FileShare, Model};
use super::table::{IntegratorChoice, Nbody, word};
use crate::geometry::Vec3;
use crate::numeric::is_in_sample;
use crate::particles::{Recipient, SOFTENING};
use crate::solver::Dynamics;
use crate::text::grouped;
use crate::{Particles, ranks};

/// The most bodies of a file that every rank holds, to make the scene's choices from.
const MOST_SHARED: usize = 1 << 20;

impl Nbody {
    /// The key that needs every body on one device, if there is one.
    pub(super) fn indivisible_key(&self) -> Option<String> {
        let integrator = format!("the {} integrator (nbody.integrator)", word(self.integrator()));
        let keys = [
            (self.collisions.is_some(), "nbody.collisions"),
            (self.escape_radius.is_some(), "nbody.escape_radius"),
            (self.has_extra_forces(), "extra forces, such as relativity, drag or nbody.force"),
            (self.elements.is_some(), "nbody.elements"),
            (self.integrator() != IntegratorChoice::Leapfrog, &integrator),
        ];
        keys.into_iter().find(|&(has, _)| has && self.ensemble.is_none()).map(|(_, key)| key.into())
    }

    /// The ids that this rank has if they are dealt out in order. An ensemble's members are kept whole.
    pub(super) fn own_ids(&self) -> Range<usize> {
        let members = self.ensemble.as_ref().map_or(self.count(), Ensemble::members);
        let (own, each) = (ranks::share(members), self.count() / members.max(1));
        own.start * each..own.end * each
    }
}

impl Bodies {
    /// The members that this rank makes. Binaries and a lattice's planes are kept whole.
    pub(super) fn own_members(&self) -> Range<usize> {
        let together = match self.model {
            Some(Model::Lpt) => self.lattice_side().pow(2),
            Some(_) => 2,
            None => 1,
        };
        let Range { start, end } = ranks::share(self.count().div_ceil(together));
        (start * together).min(self.count())..(end * together).min(self.count())
    }

    /// This rank's members as the group's file has them, if it has one.
    pub(super) fn own_listed(&self) -> Option<&Particles> {
        self.file_share.as_ref().map(|it| &it.own).or(self.listed.as_deref())
    }

    /// Takes this rank's share of its file. Returns a note if the scene's choices will see only a sample.
    pub(super) fn list(&mut self, own: Particles) -> Option<String> {
        if !ranks::is_divided() {
            self.listed = Some(Arc::new(own));
            return None;
        }
        let (count, massive) =
            (ranks::total(own.len()), own.mass.iter().filter(|&&mass| mass > 0.0).count());
        let [mass] = ranks::sum([own.mass.iter().sum()]);
        let (sample, sampled_rows) = sample_of(&own, count.div_ceil(MOST_SHARED), mass);
        let note = format!(
            "the default softening and steps, and the search for close pairs, have seen only {} of its bodies",
            grouped(sample.len() as u64)
        );
        let is_whole = sample.len() == count;
        self.listed = Some(Arc::new(sample));
        self.file_share = Some(Arc::new(FileShare {
            own,
            sampled_rows,
            count,
            massive: ranks::total(massive),
            mass,
        }));
        (!is_whole).then_some(note)
    }
}

/// One in `stride` of the ranks' bodies, with any that are heavy, far out, or of an extreme softening. Where some are heavy, the
/// others stand for all the rest of the `mass`. Their rows in the file come with them.
fn sample_of(own: &Particles, stride: usize, mass: f64) -> (Particles, Vec<usize>) {
    let is_heavy = |own: f64| own > mass / FEW as f64;
    let greatest = |value: &dyn Fn(usize) -> f64| {
        (0..own.len()).max_by(|&a, &b| value(a).total_cmp(&value(b)))
    };
    let softening = |row: usize| own.column(SOFTENING).map_or(0.0, |all| all[row]);
    let extremes = [
        greatest(&|row| Vec3::from(own.position[row]).norm()),
        greatest(&softening),
        greatest(&|row| -softening(row)),
    ];
    let rows = (0..own.len()).filter(|&row| {
        is_in_sample(row, 1.0 / stride as f64)
            || is_heavy(own.mass[row])
            || extremes.contains(&Some(row))
    });
    let (rows, first) = (Vec::from_iter(rows), ranks::before(own.len()));
    let (in_file, _) = ranks::all_gather(&Vec::from_iter(rows.iter().map(|row| first + row)));
    let mut sample = own.select(&rows).gathered(Recipient::EveryRank);
    let (heavy, mut light): (Vec<_>, Vec<_>) =
        sample.mass.iter_mut().partition(|own| is_heavy(**own));
    let [in_heavy, in_light] =
        [&heavy, &light].map(|some| some.iter().map(|own| **own).sum::<f64>());
    if stride > 1 && in_heavy > 0.0 && in_light > 0.0 {
        light.iter_mut().for_each(|own| **own *= (mass - in_heavy) / in_light);
    }
    (sample, in_file)
}
