//! What the bytes of one element of a device array mean, and converting such arrays to and from a
//! table's columns.

use rayon::prelude::*;

use super::scalar::Scalar;
use super::scale::Scale;
use super::state::{ID_HIGH, POSITION, ROWS_PER_TASK, Table, TypedColumn, VELOCITY, residual_of};
use super::units::{Dimension, LENGTH, NUMBER, SPEED};
use crate::Result;

/// One named number in a record.
#[derive(Clone, Debug, PartialEq)]
struct Component {
    name: String,
    scalar: Scalar,
    dimension: Dimension,
    /// In bytes, from the start of the record.
    offset: usize,
}

impl Component {
    /// The factor and then the term that take a stored number to the scene's units.
    fn conversion(&self, scale: &Scale) -> (f64, f64) {
        let axis = |names: [&str; 3]| names.iter().position(|&name| name == self.name);
        let origin = axis(POSITION).map(|axis| scale.frame.origin[axis]);
        let term = origin.or(axis(VELOCITY).map(|axis| scale.velocity[axis]));
        (scale.unit(self.dimension), term.unwrap_or(0.0))
    }
}

/// The numbers that make one element of an array, in order. For example, a `float4` of position and
/// mass is `Record::default().position(Float).number("mass", Float, MASS)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    components: Vec<Component>,
    bytes: usize,
}

impl Record {
    pub fn number(mut self, name: &str, scalar: Scalar, dimension: Dimension) -> Self {
        self.components.push(Component {
            name: name.into(),
            scalar,
            dimension,
            offset: self.bytes,
        });
        self.padding(scalar)
    }

    pub fn vector(self, names: [&str; 3], scalar: Scalar, dimension: Dimension) -> Self {
        names.into_iter().fold(self, |record, name| record.number(name, scalar, dimension))
    }

    /// A position, which the device holds relative to its own origin.
    pub fn position(self, scalar: Scalar) -> Self {
        self.vector(POSITION, scalar, LENGTH)
    }

    /// A velocity, which the device holds relative to that of its origin.
    pub fn velocity(self, scalar: Scalar) -> Self {
        self.vector(VELOCITY, scalar, SPEED)
    }

    pub fn id(self) -> Self {
        self.number("id", Scalar::Uint, NUMBER)
    }

    /// The upper half of an id, where ids have 64 bits.
    pub fn id_high(self) -> Self {
        self.number(ID_HIGH, Scalar::Uint, NUMBER)
    }

    /// Skips the bytes of one unused number.
    pub fn padding(mut self, scalar: Scalar) -> Self {
        self.bytes += scalar.bytes();
        self
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Where the id is, in bytes, if the record has it.
    pub fn id_offset(&self) -> Option<usize> {
        self.components.iter().find(|component| component.name == "id").map(|id| id.offset)
    }

    /// Whether `table` has a column for any of its numbers.
    pub fn is_in(&self, table: &Table) -> bool {
        self.components.iter().any(|component| table.find(&component.name).is_some())
    }

    /// The columns of an array of these records. Numbers that need no converting keep their bits. Where
    /// adding the device's origin rounds a column, a residual column holds what was rounded away.
    pub fn unpack(&self, array: &[u8], scale: &Scale) -> Vec<TypedColumn> {
        let rows = array.len() / self.bytes;
        let columns = |component: &Component| {
            let &Component { ref name, scalar, dimension, offset } = component;
            let cell = |row: usize| &array[row * self.bytes + offset..];
            match component.conversion(scale) {
                (1.0, 0.0) => vec![TypedColumn::of_cells(name, dimension, scalar, rows, cell)],
                (factor, term) => {
                    let offset = |row| scalar.decode(cell(row)) * factor;
                    let residual = |row| offset(row) - ((offset(row) + term) - term);
                    let is_rounded =
                        term != 0.0 && (0..rows).into_par_iter().any(|row| residual(row) != 0.0);
                    let value = TypedColumn::real(name, dimension, rows, |row| offset(row) + term);
                    let residual = is_rounded
                        .then(|| TypedColumn::real(&residual_of(name), dimension, rows, residual));
                    [value].into_iter().chain(residual).collect()
                }
            }
        };
        self.components.iter().flat_map(columns).collect()
    }

    /// The inverse of `unpack`: an array with one record for each row of `table`.
    pub fn pack(&self, table: &Table, scale: &Scale) -> Result<Vec<u8>> {
        let mut array = vec![0; table.len() * self.bytes];
        for component @ &Component { ref name, scalar, offset, .. } in &self.components {
            let records = array.par_chunks_exact_mut(self.bytes).with_min_len(ROWS_PER_TASK);
            let cells = records.map(|record| &mut record[offset..][..scalar.bytes()]).enumerate();
            if name == "id" && table.find(name).is_none() {
                cells.for_each(|(row, cell)| scalar.encode(row as f64, cell));
                continue;
            }
            let (column, (factor, term)) = (table.column(name)?, component.conversion(scale));
            if (column.scalar, factor, term) == (scalar, 1.0, 0.0) {
                cells.for_each(|(row, cell)| cell.copy_from_slice(column.cell(row)));
            } else {
                let residual = table.column(&residual_of(name)).ok();
                let offset =
                    |row| (column.get(row) - term) + residual.map_or(0.0, |it| it.get(row));
                cells.for_each(|(row, cell)| scalar.encode(offset(row) / factor, cell));
            }
        }
        Ok(array)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Frame, Vec3};
    use crate::particles::units::{ACCELERATION, MASS};

    #[test]
    fn each_number_is_converted_by_its_dimension_and_back() {
        let float = Scalar::Float;
        let record = Record::default().position(float).number("mass", float, MASS).velocity(float);
        let record = record.number("ax", float, ACCELERATION);
        let frame = Frame { origin: Vec3::new(100.0, 0.0, 0.1), length: 8.0 };
        let scale = Scale { frame, velocity: Vec3::y(), time: 2.0, mass: 0.5 };
        let array: &[u8] = bytemuck::cast_slice(&[1f32, 2.0, 0.0, 3.0, 1.0, 1.0, 0.0, 5.0]);
        let table = Table { next_id: 1, columns: record.unpack(array, &scale) };
        let values: Vec<_> = table.columns.iter().map(|column| column.get(0)).collect();
        assert_eq!(values, [108.0, 16.0, 0.1, 1.5, 4.0, 5.0, 0.0, 10.0]);
        assert_eq!(record.pack(&table, &scale).unwrap(), array);
    }

    #[test]
    fn a_small_offset_from_a_far_origin_comes_back_unchanged() {
        let (record, scale) =
            (Record::default().position(Scalar::Double), Scale::about(Vec3::x() * 2.5e20));
        let array: &[u8] = bytemuck::cast_slice(&[1.234_567_890_123e11, 0.1, 0.2]);
        let table = Table { next_id: 1, columns: record.unpack(array, &scale) };
        assert_eq!(table.column("x").unwrap().get(0), 2.5e20 + 1.234_567_890_123e11);
        assert_eq!(record.pack(&table, &scale).unwrap(), array);
    }

    #[test]
    fn bits_that_no_double_could_carry_come_back_unchanged() {
        let record = Record::default().number("key", Scalar::Ulong, NUMBER);
        let record = record.number("packed", Scalar::Float, NUMBER);
        let signalling_nan = 0x7f80_0001u32;
        let array = [&(u64::MAX - 2).to_le_bytes()[..], &signalling_nan.to_le_bytes()].concat();
        let scale = Scale::about(Vec3::x());
        let table = Table { next_id: 1, columns: record.unpack(&array, &scale) };
        assert_eq!(record.pack(&table, &scale).unwrap(), array);
    }
}
