//! The particle store: a solver's arrays with one element for each particle, kept in step.

use crate::compute::{Arg, Buffer, Compute, Layout, Program, Tuning, Value, Work, kernel_structs};
use crate::particles::{Record, Scale, Table};
use crate::{Error, Result, ranks};

kernel_structs! {
    pub struct Population in "lib/population.cl" {
        pub live: u32,
        pub next_id: u32,
        pub overflow: u32,
    }
}

/// One array, and what its elements mean.
struct Field {
    array: Buffer<u8>,
    record: Record,
    /// Whether a table may lack its columns, which are then 0.
    is_optional: bool,
}

impl Field {
    /// The program that copies its elements, and the size in bytes of the words that it copies.
    fn copy_program(&self) -> (Program, usize) {
        copy_program_for(if self.record.bytes().is_multiple_of(4) { 4 } else { 1 })
    }

    /// The same for copies between whole arrays, whose elements are aligned well enough for 16-byte words.
    fn aligned_copy_program(&self) -> (Program, usize) {
        if self.record.bytes().is_multiple_of(16) {
            copy_program_for(16)
        } else {
            self.copy_program()
        }
    }
}

fn copy_program_for(word: usize) -> (Program, usize) {
    (Program::new("lib/store.cl").with("WORD_BYTES", word as u32), word)
}

/// Arrays of one capacity, whose first `live` elements are the particles.
///
/// A store in which one field has an id can be reordered, compacted and appended to. In any other,
/// a particle's index is its id.
pub struct ParticleStore {
    /// On the device, so that kernels can remove and add particles without waiting for the host.
    pub population: Buffer<Population>,
    /// The capacity until the store has a field. After that, the first field's length gives it.
    declared: usize,
    fields: Vec<Field>,
    /// For compaction: where the survivors of each chunk start, and then their number.
    chunk_starts: Buffer<u32>,
}

impl ParticleStore {
    /// A store that has no fields yet. Its buffers are part of the solver's state.
    pub fn declare(layout: &mut Layout, tuning: Tuning, capacity: usize) -> Self {
        Self {
            population: layout.state("population", 1),
            declared: capacity,
            fields: Vec::new(),
            chunk_starts: layout.scratch("store.chunk_starts", tuning.chunks(capacity) + 1),
        }
    }

    /// Adds an array, and returns it as kernels take it.
    pub fn field<T>(&mut self, layout: &mut Layout, name: &str, record: Record) -> Buffer<T> {
        let array = layout.state::<u8>(name, self.capacity() * record.bytes());
        self.fields.push(Field { array: array.clone(), record, is_optional: false });
        array.cast()
    }

    /// Adds an array that is 0 where a table has no columns for it, as accelerations are at the start.
    pub fn optional_field<T>(
        &mut self,
        layout: &mut Layout,
        name: &str,
        record: Record,
    ) -> Buffer<T> {
        let array = self.field(layout, name, record);
        self.fields.last_mut().into_iter().for_each(|field| field.is_optional = true);
        array
    }

    pub fn capacity(&self) -> usize {
        self.fields.first().map_or(self.declared, |it| it.array.len() / it.record.bytes())
    }

    /// Changes the capacity, and leaves the number of living particles to the caller.
    pub fn resize(&self, capacity: usize) {
        self.fields.iter().for_each(|it| it.array.resize(capacity * it.record.bytes()));
    }

    /// The number of living particles.
    pub fn live(&self, on: &Compute) -> Result<usize> {
        Ok(on.read(&self.population)?[0].live as usize)
    }

    /// The size of its largest field.
    pub fn widest_bytes(&self) -> usize {
        self.fields.iter().map(|field| field.array.len()).max().unwrap_or(0)
    }

    /// The words that one particle takes in a message, where its fields follow one another.
    pub fn packed_words(&self) -> usize {
        self.records().map(|record| record.bytes().div_ceil(4)).sum()
    }

    /// Fills a `message` with the particles whose places are the lower halves of `places`.
    pub fn pack(&self, on: &Compute, places: &Buffer<u64>, message: &Buffer<u32>) -> Result<()> {
        message.resize(places.len() * self.packed_words());
        self.copy_fields(on, "store_pack", places, message)
    }

    /// Puts the particles of a `message` at the places from `first` on.
    pub fn unpack(&self, on: &Compute, message: &Buffer<u32>, first: usize) -> Result<()> {
        self.copy_fields(on, "store_unpack", &Value(first as u32), message)
    }

    fn copy_fields(
        &self,
        on: &Compute,
        kernel: &'static str,
        places: &dyn Arg,
        message: &Buffer<u32>,
    ) -> Result<()> {
        let (count, mut offset) = (message.len() / self.packed_words(), 0);
        for field @ Field { array, record, .. } in &self.fields {
            let (program, word) = &field.copy_program();
            let [words, first_word, stride] = &[record.bytes(), offset, 4 * self.packed_words()]
                .map(|bytes| Value((bytes / word) as u32));
            let arguments: [&dyn Arg; 7] =
                [places, &Value(count as u32), words, first_word, stride, array, message];
            on.launch(program, kernel, Work::Items(count), &arguments)?;
            offset += record.bytes().next_multiple_of(4);
        }
        Ok(())
    }

    fn has_ids(&self) -> bool {
        self.fields.iter().any(|field| field.record.id_offset().is_some())
    }

    /// Counts every place as a living particle, for a solver whose own kernels fill the arrays.
    pub fn fill_up(&self, on: &Compute) -> Result<()> {
        let live = self.capacity() as u32;
        on.write(&self.population, &[Population { live, next_id: live, overflow: 0 }])
    }

    /// The living particles in the store's order, converted from `scale` to the scene's units.
    pub fn read(&self, on: &Compute, scale: &Scale) -> Result<Table> {
        let Population { live, next_id, overflow } = on.read(&self.population)?[0];
        if overflow > 0 {
            let capacity = self.capacity();
            return Err(Error::input(format!(
                "{overflow} new particles found no room in a store of {capacity}"
            )));
        }
        let mut columns = Vec::new();
        for Field { array, record, .. } in &self.fields {
            let living = on.read_start(array, live as usize * record.bytes())?;
            columns.extend(record.unpack(&living, scale));
        }
        Ok(Table { next_id, columns })
    }

    /// Whether `table` has columns for the optional fields too.
    pub fn has_every_field_in(&self, table: &Table) -> bool {
        self.records().all(|record| record.is_in(table))
    }

    /// The inverse of `read`, for a solver whose particles always fill the store. Columns that no field
    /// has are passed over.
    pub fn write(&self, on: &Compute, table: &Table, scale: &Scale) -> Result<()> {
        if table.len() < self.capacity() {
            Err(self.wrong_length(table))
        } else {
            self.write_up_to_capacity(on, table, scale)
        }
    }

    /// Like `write`, but in a divided run the store is first resized to the table's rows.
    pub fn write_share(&self, on: &Compute, table: &Table, scale: &Scale) -> Result<()> {
        if ranks::is_divided() {
            self.resize(table.len());
        }
        self.write(on, table, scale)
    }

    fn wrong_length(&self, table: &Table) -> Error {
        let (rows, capacity) = (table.len(), self.capacity());
        Error::input(format!("the state has {rows} rows where the scene has {capacity}"))
    }

    /// Like `write`, but the table may have fewer rows than the capacity. The solver's kernels must then skip the
    /// places beyond the living particles.
    pub fn write_up_to_capacity(&self, on: &Compute, table: &Table, scale: &Scale) -> Result<()> {
        let rows = table.len();
        if rows > self.capacity() {
            return Err(self.wrong_length(table));
        }
        if !self.has_ids()
            && table.find("id").is_some()
            && !table.ids().into_iter().eq(0..rows as u32)
        {
            return self.write(on, &in_id_order(table)?, scale);
        }
        for Field { array, record, is_optional } in &self.fields {
            let is_absent = *is_optional && !record.is_in(table);
            let mut bytes = if is_absent { Vec::new() } else { record.pack(table, scale)? };
            bytes.resize(array.len(), 0);
            on.write(array, &bytes)?;
        }
        let population = Population { live: rows as u32, next_id: table.next_id, overflow: 0 };
        on.write(&self.population, &[population])
    }

    /// Removes the particles whose entry in `keep` is 0. The others keep their order.
    ///
    /// Both `keep` and `spare` are overwritten. `spare` must be as large as the largest field; the
    /// caller lends it, since solvers have scratch arrays to hand.
    pub fn compact(&self, on: &Compute, keep: &Buffer<u32>, spare: &Buffer<u8>) -> Result<()> {
        assert!(self.has_ids() && keep.len() >= self.capacity());
        let Self { population, chunk_starts, .. } = self;
        let (counting, _) = &self.fields[0].aligned_copy_program();
        let (each_chunk, chunks) =
            (Work::Groups(chunk_starts.len() - 1), &Value(chunk_starts.len() as u32 - 1));
        on.launch(counting, "store_rank", each_chunk, &[population, keep, chunk_starts])?;
        on.launch(counting, "store_scan", Work::Groups(1), &[chunk_starts, chunks])?;
        for field @ Field { array, record, .. } in &self.fields {
            assert!(spare.len() >= array.len());
            let (program, word) = &field.aligned_copy_program();
            let words = &Value((record.bytes() / word) as u32);
            on.launch(
                program,
                "store_gather_survivors",
                each_chunk,
                &[population, keep, chunk_starts, array, words, spare],
            )?;
            on.launch(
                program,
                "store_copy_back",
                Work::Items(self.capacity()),
                &[chunk_starts, chunks, spare, words, array],
            )?;
        }
        on.launch(counting, "store_shrink", Work::Items(1), &[chunk_starts, chunks, population])
    }

    /// Adds the living particles of `newborn`, which has the same fields, in their order and with the
    /// next unused ids. If some find no room, the next `read` fails and says so.
    pub fn append(&self, on: &Compute, newborn: &Self) -> Result<()> {
        assert!(self.has_ids() && self.records().eq(newborn.records()));
        let (population, capacity) = (&self.population, &Value(self.capacity() as u32));
        for (field, source) in self.fields.iter().zip(&newborn.fields) {
            let ((program, word), Field { array, record, .. }) = (&field.copy_program(), field);
            let id_offset = record.id_offset().unwrap_or(record.bytes());
            let [words, id_word] =
                &[record.bytes(), id_offset].map(|bytes| Value((bytes / word) as u32));
            on.launch(
                program,
                "store_append",
                Work::Items(newborn.capacity()),
                &[population, capacity, &newborn.population, &source.array, words, id_word, array],
            )?;
        }
        let (counting, _) = &self.fields[0].copy_program();
        on.launch(
            counting,
            "store_grow",
            Work::Items(1),
            &[population, capacity, &newborn.population],
        )
    }

    fn records(&self) -> impl Iterator<Item = &Record> {
        self.fields.iter().map(|field| &field.record)
    }
}

/// A table for a store in which a particle's place is its id.
fn in_id_order(table: &Table) -> Result<Table> {
    let sorted = table.select(&table.rows_by_id());
    let has_gaps = !sorted.ids().into_iter().eq(0..table.len() as u32);
    if has_gaps { Err(Error::input("the state's ids have gaps or repeats")) } else { Ok(sorted) }
}
