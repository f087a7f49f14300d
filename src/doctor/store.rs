//! The particle store's compaction and appending, against the same done to a list on the host.

use super::harness::{TestBench, require};
use crate::Result;
use crate::compute::{Compute, Layout};
use crate::geometry::Vec3;
use crate::particles::Scalar::{Double, Float, Uchar, Uint};
use crate::particles::units::NUMBER;
use crate::particles::{Record, Scale, Table, TypedColumn};
use crate::primitives::{ParticleStore, random};

/// Something that is done to a store.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// Keeps each particle with this chance.
    Compact(f64),
    /// Adds this many, or as many as there is room for.
    Append(usize),
}

/// A particle's id, and a number from which all its other values follow.
type Row = (u32, u32);

const COLUMNS: [&str; 4] = ["a", "b", "c", "d"];

/// Fields of 12, 1 and 8 bytes, with the id in the middle of one.
fn declare(on: &Compute, layout: &mut Layout, capacity: usize) -> ParticleStore {
    let (mut store, record) =
        (ParticleStore::declare(layout, on.tuning, capacity), Record::default);
    store.field::<u8>(
        layout,
        "mixed",
        record().number("a", Float, NUMBER).id().number("b", Uint, NUMBER),
    );
    store.field::<u8>(layout, "narrow", record().number("c", Uchar, NUMBER));
    store.field::<u8>(layout, "wide", record().number("d", Double, NUMBER));
    store
}

fn table(rows: &[Row], next_id: u32) -> Table {
    let mut table = Table { next_id, columns: Vec::new() };
    for (k, (name, scalar)) in COLUMNS.into_iter().zip([Float, Uint, Uchar, Double]).enumerate() {
        let value = |row: usize| f64::from(rows[row].1 >> (8 * k) & 255);
        table.set(TypedColumn::new(name, NUMBER, scalar, rows.len(), value));
    }
    table
        .columns
        .insert(1, TypedColumn::new("id", NUMBER, Uint, rows.len(), |row| rows[row].0.into()));
    table
}

/// Starts with an empty store, and compares it with a list on the host after each operation.
pub fn check_operations(
    on: &Compute,
    capacity: usize,
    operations: &[Operation],
    seed: u64,
) -> Result<()> {
    let (store, keep, spare) = on.allocate(|layout| {
        (
            declare(on, layout, capacity),
            layout.scratch("keep", capacity),
            layout.scratch("spare", 12 * capacity),
        )
    })?;
    let (scale, mut rows, mut next_id) = (Scale::about(Vec3::zeros()), Vec::<Row>::new(), 0);
    for (step, &operation) in (0..).zip(operations) {
        let draw = |k: usize| random::bits([k as u32, step, 0, 0], seed)[0];
        match operation {
            Operation::Compact(chance) => {
                // Flags past the living particles must be ignored, so they are random too.
                let flags: Vec<_> =
                    (0..capacity)
                        .map(|k| {
                            if f64::from(draw(k)) < chance * 2f64.powi(32) {
                                draw(k) | 1
                            } else {
                                0
                            }
                        })
                        .collect();
                on.write(&keep, &flags)?;
                store.compact(on, &keep, &spare)?;
                rows = rows
                    .into_iter()
                    .zip(flags)
                    .filter(|(_, flag)| *flag != 0)
                    .map(|(row, _)| row)
                    .collect();
            }
            Operation::Append(count) => {
                let count = count.min(capacity - rows.len());
                let born: Vec<Row> = (0..count).map(|k| (7, draw(k))).collect();
                let newborn = on.allocate(|layout| declare(on, layout, count + 3))?;
                newborn.write_up_to_capacity(on, &table(&born, 0), &scale)?;
                store.append(on, &newborn)?;
                rows.extend((next_id..).zip(born).map(|(id, (_, value))| (id, value)));
                next_id += count as u32;
            }
        }
        require(store.read(on, &scale)? == table(&rows, next_id), || {
            format!("a store of {capacity} is wrong after {operation:?}, its operation {step}")
        })?;
    }
    Ok(())
}

pub fn check(bench: &TestBench) -> Result<String> {
    use Operation::{Append, Compact};
    let capacities = [0, 1, 255, 257, 4099, 600_001];
    for capacity in capacities.into_iter().take(if bench.quick { 5 } else { 6 }) {
        let operations = [
            Append(capacity),
            Compact(0.7),
            Append(capacity / 5),
            Compact(1.0),
            Compact(0.0),
            Append(2),
        ];
        check_operations(&bench.on, capacity, &operations, 3)?;
    }
    Ok("exact and in order".into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{RngSeed, TestRunner};

    use super::*;
    use crate::Device;
    use crate::compute::{Tuning, Variant};

    #[test]
    fn any_sequence_of_compacting_and_appending_matches_a_list_on_the_host() {
        let device = Device::best().unwrap();
        for variant in [Variant::Cpu, Variant::Gpu] {
            let on = Compute::tuned(&device, Tuning::new(&device, variant)).unwrap();
            let chance = prop_oneof![Just(0.0), Just(1.0), 0.0..1.0];
            let operation = prop_oneof![
                chance.prop_map(Operation::Compact),
                (0..6000usize).prop_map(Operation::Append)
            ];
            let cases = (0..9000usize, prop::collection::vec(operation, 1..8), any::<u64>());
            let config = ProptestConfig {
                cases: 48,
                rng_seed: RngSeed::Fixed(1),
                failure_persistence: None,
                ..ProptestConfig::default()
            };
            let outcome = TestRunner::new(config).run(&cases, |(capacity, operations, seed)| {
                Ok(check_operations(&on, capacity, &operations, seed)?)
            });
            outcome.unwrap();
        }
    }

    #[test]
    fn particles_that_find_no_room_are_not_lost_in_silence() {
        let (on, scale) =
            (&Compute::new(&Device::best().unwrap()).unwrap(), &Scale::about(Vec3::zeros()));
        let [store, newborn] =
            on.allocate(|layout| [3, 5].map(|capacity| declare(on, layout, capacity))).unwrap();
        newborn.write_up_to_capacity(on, &table(&[(0, 0); 5], 5), scale).unwrap();
        store.append(on, &newborn).unwrap();
        assert!(
            store
                .read(on, scale)
                .unwrap_err()
                .to_string()
                .contains("2 new particles found no room")
        );
    }
}
