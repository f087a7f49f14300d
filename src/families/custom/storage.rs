//! A custom scene's buffers on the device.

use std::collections::BTreeMap;

use super::plan::{ArrayId, PlannedBuffer};
use super::rest::RestClock;
use super::table::Custom;
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Tuning};
use crate::geometry::Vec3;
use crate::particles::{Record, Scale, State};
use crate::primitives::ParticleStore;

/// Users' kernels work in the scene's own units.
pub fn scale() -> Scale {
    Scale::about(Vec3::zeros())
}

impl Custom {
    /// Each array on the device: its name, its table in the portable state, and its elements.
    pub(crate) fn arrays(&self) -> impl Iterator<Item = (String, String, Record)> {
        self.plan.arrays().map(|ArrayId { buffer, is_next }| {
            let buffer = &self.plan.buffers[buffer];
            (buffer.argument(is_next), buffer.table(is_next), buffer.record())
        })
    }
}

/// The particles share one store, and every other buffer has its own.
pub struct Storage {
    /// By the names of their tables in the portable state.
    pub stores: BTreeMap<String, ParticleStore>,
    /// In the order of `Plan::buffers`.
    pub buffers: Vec<Buffer<u8>>,
    /// The `_next` of each buffer that has one.
    pub nexts: Vec<Option<Buffer<u8>>>,
    /// Only a scene that draws on the screen has one.
    pub rest: Option<RestClock>,
}

impl Storage {
    pub fn declare(custom: &Custom, tuning: Tuning, layout: &mut Layout) -> Self {
        let mut stores = BTreeMap::new();
        let mut declare = |buffer: &PlannedBuffer, is_next: bool| {
            let store = stores.entry(buffer.table(is_next));
            let store =
                store.or_insert_with(|| ParticleStore::declare(layout, tuning, buffer.len()));
            store.field(layout, &buffer.argument(is_next), buffer.record())
        };
        let (buffers, nexts) = (custom.plan.buffers.iter())
            .map(|buffer| (declare(buffer, false), buffer.is_double.then(|| declare(buffer, true))))
            .unzip();
        let rest = custom.pixels().map(|_| {
            let store =
                stores.entry("rest".into()).or_insert(ParticleStore::declare(layout, tuning, 1));
            RestClock::new(custom, store.field(layout, "rest", RestClock::record()))
        });
        Self { stores, buffers, nexts, rest }
    }

    pub fn array(&self, ArrayId { buffer, is_next }: ArrayId) -> &Buffer<u8> {
        self.nexts[buffer].as_ref().filter(|_| is_next).unwrap_or(&self.buffers[buffer])
    }

    pub fn read(&self, on: &Compute) -> Result<State> {
        let tables =
            self.stores.iter().map(|(name, store)| Ok((name.clone(), store.read(on, &scale())?)));
        tables.collect::<Result<_>>().map(State)
    }

    pub fn write(&self, on: &Compute, state: &State) -> Result<()> {
        self.stores
            .iter()
            .try_for_each(|(name, store)| store.write(on, state.table(name)?, &scale()))
    }
}
