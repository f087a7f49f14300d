//! Putting together the particles that several ranks or files hold.

use bytemuck::Pod;
use rayon::prelude::*;

use super::set::{Column, Particles, SOFTENING};
use crate::ranks;

/// Which ranks receive the gathered particles.
#[derive(Clone, Copy)]
pub enum Recipient {
    FirstRank,
    EveryRank,
}

impl Recipient {
    fn collect<T: Pod>(self, own: &[T]) -> Vec<T> {
        match self {
            Self::FirstRank => ranks::gather(own),
            Self::EveryRank => ranks::all_gather(own).0,
        }
    }
}

impl Particles {
    /// All the ranks' particles, in the order of the ranks. Each must have the same columns.
    pub(crate) fn gathered(&self, by: Recipient) -> Self {
        let column = |it: &Column| it.with_values(by.collect(&it.values));
        let mut all = Self {
            position: by.collect(&self.position),
            velocity: by.collect(&self.velocity),
            mass: by.collect(&self.mass),
            columns: self.columns.iter().map(column).collect(),
            source_id: by.collect(&self.source_id),
            ..Self::default()
        };
        all.set_wide_ids(by.collect(&Vec::from_iter(self.wide_ids())).into_iter());
        all
    }

    /// Makes this rank's share of a file agree with what reading the whole file would give. It gets a
    /// softening of zero if only other ranks have that column, and it drops the file's ids if they merely
    /// count the rows of the whole file, or if any rank lacks them.
    pub(crate) fn consistent_across_ranks(&self) -> Self {
        let (mut own, first) = (self.clone(), ranks::before(self.len()) as u64);
        let lacks_ids = ranks::any(own.source_id.len() != own.len());
        if !ranks::any(!own.source_id.iter().copied().eq(first..first + own.len() as u64))
            || lacks_ids
        {
            own.source_id.clear();
        }
        if ranks::any(own.column(SOFTENING).is_some()) && own.column(SOFTENING).is_none() {
            own.columns.push(Column::new(SOFTENING, vec![0.0; own.len()]));
        }
        own
    }

    /// Adds particles that have the same columns.
    pub(crate) fn extend(&mut self, other: Self) {
        let ids = Vec::from_iter(self.wide_ids().chain(other.wide_ids()));
        self.set_wide_ids(ids.into_iter());
        self.position.extend(other.position);
        self.velocity.extend(other.velocity);
        self.mass.extend(other.mass);
        self.source_id.extend(other.source_id);
        self.columns
            .iter_mut()
            .zip(other.columns)
            .for_each(|(own, its)| own.values.extend(its.values));
    }

    pub(crate) fn in_id_order(&self) -> Self {
        let mut rows: Vec<_> = (0..self.len()).collect();
        rows.par_sort_by_key(|&row| self.wide_id(row));
        self.select(&rows)
    }
}
