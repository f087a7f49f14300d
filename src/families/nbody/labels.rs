//! The columns that pass from the bodies' files to the output: their kinds, softenings and ids.

use serde::{Deserialize, Serialize};

use super::initial_conditions::Bodies;
use crate::compute::Layout;
use crate::particles::units::{LENGTH, NUMBER};
use crate::particles::{DARK, KIND, Record, SOFTENING, SOURCE_ID, Scalar, Table, TypedColumn};
use crate::primitives::ParticleStore;
use crate::{Particles, ranks};

/// Which of those columns a scene has. It has each that any of its files has.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Labels {
    kind: bool,
    softening: bool,
    source_id: bool,
}

impl Labels {
    pub fn of(groups: &[Bodies]) -> Self {
        let any = |has: fn(&Particles) -> bool| {
            groups.iter().filter_map(|it| it.listed.as_deref()).any(has)
        };
        Self {
            kind: any(|listed| listed.column(KIND).is_some()),
            softening: any(|listed| listed.column(SOFTENING).is_some())
                || groups.iter().any(|group| group.softening.is_some()),
            source_id: any(|listed| !listed.source_id.is_empty()),
        }
    }

    /// Softenings that the forces use are declared with the bodies' other numbers, and not here.
    pub fn declare(self, store: &mut ParticleStore, layout: &mut Layout, uses_softenings: bool) {
        let fields = [
            (self.kind, KIND, Scalar::Uchar, NUMBER),
            (self.softening && !uses_softenings, SOFTENING, Scalar::Double, LENGTH),
            (self.source_id, SOURCE_ID, Scalar::Ulong, NUMBER),
        ];
        for (_, name, scalar, dimension) in fields.into_iter().filter(|field| field.0) {
            store.field::<u8>(layout, name, Record::default().number(name, scalar, dimension));
        }
    }

    /// Those that are among the output's columns.
    pub fn columns(self) -> impl Iterator<Item = &'static str> {
        [self.kind.then_some(KIND), self.softening.then_some(SOFTENING)].into_iter().flatten()
    }

    /// Adds their columns to the table of this rank's bodies of the `groups`. A group that lacks one is dark
    /// matter, has the scene's `softening`, or takes the ids after the files' largest.
    pub fn add_to(self, table: &mut Table, groups: &[Bodies], softening: f64) {
        let mut add = |name, dimension, scalar, usual: f64| {
            let each = groups.iter().map(|group| {
                let own = group.own_listed().and_then(|listed| listed.column(name));
                own.map_or_else(|| vec![usual; group.own_members().len()], Vec::from)
            });
            let all = each.collect::<Vec<_>>().concat();
            table.set(TypedColumn::new(name, dimension, scalar, all.len(), |row| all[row]));
        };
        if self.kind {
            add(KIND, NUMBER, Scalar::Uchar, DARK.into());
        }
        if self.softening {
            add(SOFTENING, LENGTH, Scalar::Double, softening);
        }
        if self.source_id {
            table.set(TypedColumn::of_source_ids(&source_ids(groups)));
        }
    }
}

fn source_ids(groups: &[Bodies]) -> Vec<u64> {
    let own = groups.iter().map(|it| it.own_listed().map_or(&[][..], |listed| &listed.source_id));
    let largest =
        ranks::all_gather(own.clone().flatten().copied().max().as_slice()).0.into_iter().max();
    let (mut unused, mut all) =
        (Particles::source_ids_after(largest).next().unwrap_or(0), Vec::new());
    for (group, own) in groups.iter().zip(own) {
        all.extend(own);
        if group.listed.as_ref().is_none_or(|listed| listed.source_id.is_empty()) {
            all.extend(group.own_members().map(|k| unused.wrapping_add(k as u64)));
            unused = unused.wrapping_add(group.count() as u64);
        }
    }
    all
}
