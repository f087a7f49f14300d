//! NumPy's `.npy` arrays and `.npz` archives.

use std::io::{self, Read, Seek, Write};

use npyz::{
    AutoSerialize, DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder,
};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::columns::{Columns, require_room, reserve};
use super::headings::{FIELDS, field_named, name_and_unit, vector_named, with_unit};
use super::{Array, Request, Snapshot};
use crate::Particles;

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses headers over 10,000 bytes unless told otherwise.
const LONGEST_HEADER: u64 = 1 << 16;

/// One column's values among an array's bytes.
struct StridedColumn {
    heading: String,
    array: usize,
    first: usize,
    stride: usize,
    dtype: DType,
}

#[derive(Default)]
struct Arrays<'a> {
    /// What the scene says that a lone array's columns are.
    stated: &'a [String],
    /// The names of the arrays that hold nothing that is wanted.
    others: Vec<String>,
    bytes: Vec<Vec<u8>>,
    strided_columns: Vec<StridedColumn>,
    /// The number of particles, and the array that first gave it.
    rows: Option<(usize, String)>,
}

/// Reads a number of any common type from the start of `bytes`.
fn decode(dtype: &DType, bytes: &[u8]) -> Result<f64, String> {
    let unusable = || format!("its type {} is not an integer, float32 or float64", dtype.descr());
    let DType::Plain(kind) = dtype else { return Err(unusable()) };
    let size = kind.num_bytes().filter(|size| (1..=8).contains(size)).ok_or_else(unusable)?;
    let mut word = [0; 8];
    word[..size].copy_from_slice(&bytes[..size]);
    if kind.endianness() == Endianness::Big {
        word[..size].reverse();
    }
    let (bits, spare) = (u64::from_le_bytes(word), 64 - 8 * size);
    match (kind.type_char(), size) {
        (TypeChar::Float, 8) => Ok(f64::from_bits(bits)),
        (TypeChar::Float, 4) => Ok(f32::from_bits(bits as u32).into()),
        (TypeChar::Uint | TypeChar::Bool, _) => Ok(bits as f64),
        (TypeChar::Int, _) => Ok(((bits << spare) as i64 >> spare) as f64),
        _ => Err(unusable()),
    }
}

/// The headings of the components of the vectors with this name, if it is one for vectors.
fn components(name: &str) -> Option<Vec<String>> {
    let unit = name_and_unit(name).1;
    let heading =
        |&field: &&str| if unit.is_empty() { field.into() } else { with_unit(field, &unit) };
    Some(vector_named(name)?.iter().map(heading).collect())
}

impl Arrays<'_> {
    /// Takes in the array in `source`, which has `size` bytes. An array that `is_alone` may be a
    /// whole table; any other is known by its name.
    fn add(
        &mut self,
        name: &str,
        mut source: impl Read,
        size: u64,
        is_alone: bool,
        notes: &mut Vec<String>,
    ) -> Result<(), String> {
        let mut top = source.by_ref().take(LONGEST_HEADER);
        let header = NpyHeader::from_reader(&mut top)
            .map_err(|_| "this does not start with a NumPy header")?;
        let (dtype, shape, held) =
            (header.dtype(), header.shape(), size.saturating_sub(LONGEST_HEADER - top.limit()));
        let item = dtype.num_bytes().filter(|&item| item > 0 && !dtype.uses_pickled_array());
        let item = item.ok_or("it holds Python objects; convert it with .astype(float)")?;
        let claimed = shape.iter().fold(item as u64, |bytes, &length| bytes.saturating_mul(length));
        let rows = shape.first().copied().unwrap_or(1);
        if claimed > held {
            let fit = held / (claimed / rows).max(1);
            return Err(format!(
                "its header claims the shape {shape:?}, but it is cut short: there is room for {fit} rows"
            ));
        }
        let (rows, array) = (rows as usize, self.bytes.len());
        let lone_columns: Vec<_> = match self.stated {
            [] => FIELDS.into(),
            stated => stated.iter().map(String::as_str).collect(),
        };
        let lone_width = lone_columns.len();
        let mut strided = |heading: &str, first, stride, dtype: &DType| {
            self.strided_columns.push(StridedColumn {
                heading: heading.into(),
                array,
                first,
                stride,
                dtype: dtype.clone(),
            });
        };
        match (&dtype, shape) {
            (DType::Record(fields), [_]) => {
                let mut first = 0;
                for field in fields {
                    match (&field.dtype, components(&field.name)) {
                        (DType::Array(3, inner), Some(names)) => (0..3).for_each(|axis| {
                            strided(
                                &names[axis],
                                first + axis * inner.num_bytes().unwrap_or(0),
                                item,
                                inner,
                            );
                        }),
                        _ => strided(&field.name, first, item, &field.dtype),
                    }
                    first += field.dtype.num_bytes().unwrap_or(0);
                }
            }
            (_, [_] | [_, 1]) if field_named(name).is_some() => strided(name, 0, item, &dtype),
            // `r` may be a radius as well as a position.
            (_, [] | [_] | [_, 1]) if !is_alone && field_named(name).is_none() => {
                self.others.push(name.into());
                return Ok(());
            }
            (_, &[_, width])
                if is_alone && width as usize == lone_width
                    || width == 3 && vector_named(name).is_some() =>
            {
                let names = match components(name).filter(|_| width == 3) {
                    _ if is_alone && self.stated.len() == width as usize => {
                        std::mem::take(&mut self.stated).to_vec()
                    }
                    Some(components) => components,
                    None => Columns::assumed_headings(notes),
                };
                let (across, down) = if header.order() == Order::C {
                    (item, item * names.len())
                } else {
                    (item * rows, item)
                };
                names
                    .iter()
                    .enumerate()
                    .for_each(|(k, name)| strided(name, k * across, down, &dtype));
            }
            _ => {
                let wanted = if is_alone {
                    format!("(N, {lone_width}): {}", lone_columns.join(", "))
                } else {
                    "(N,) or, for a vector, (N, 3)".into()
                };
                return Err(format!(
                    "its shape is {shape:?}, and should be {wanted}. Transpose it, or state its columns with the key `columns`"
                ));
            }
        }
        let (expected, other) = self.rows.get_or_insert((rows, name.into()));
        if *expected != rows {
            return Err(format!("it has {rows} rows, but `{other}` has {expected}"));
        }
        require_room(rows)?;
        // Growing as bytes arrive keeps an archive that lies about its sizes from taking memory.
        let mut bytes = Vec::new();
        source
            .take(claimed + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| format!("it is damaged: {cause}"))?;
        if bytes.len() as u64 != claimed {
            return Err(format!(
                "its header claims {claimed} bytes of data, and it holds another amount"
            ));
        }
        self.bytes.push(bytes);
        Ok(())
    }

    fn particles(self, request: Request, notes: &mut Vec<String>) -> Result<Particles, String> {
        if !self.stated.is_empty() {
            return Err("`columns` is for one plain array, and these have names; remove it, and name them like mass, pos and vel".into());
        }
        let headings = self.strided_columns.iter().map(|strided| strided.heading.clone());
        let headings: Vec<_> = headings.chain(self.others).collect();
        let columns = Columns::named(&headings, request, notes)?;
        let rows = self.rows.map_or(0, |(rows, _)| rows);
        let mut particles = reserve(rows)?;
        for row in 0..rows {
            let value = |column: usize| {
                let StridedColumn { array, first, stride, ref dtype, .. } =
                    self.strided_columns[column];
                decode(dtype, &self.bytes[array][first + row * stride..])
            };
            columns
                .push(&mut particles, value)
                .map_err(|(column, why)| format!("row {row}, {}: {why}", headings[column]))?;
        }
        Ok(particles)
    }
}

pub fn read_npy(
    source: impl Read,
    size: u64,
    request: Request,
    notes: &mut Vec<String>,
) -> Result<Particles, String> {
    let mut arrays = Arrays { stated: request.columns, ..Arrays::default() };
    arrays.add("", source, size, true, notes)?;
    arrays.particles(request, notes)
}

/// Reads a plain array of any shape.
pub fn read_array(mut bytes: &[u8]) -> Result<Array, String> {
    let mut top = bytes.by_ref().take(LONGEST_HEADER);
    let header =
        NpyHeader::from_reader(&mut top).map_err(|_| "this does not start with a NumPy header")?;
    let (dtype, shape): (_, Vec<_>) =
        (header.dtype(), header.shape().iter().map(|&length| length as usize).collect());
    let item = decode(&dtype, &[0; 8]).map(|_| dtype.num_bytes().unwrap_or(1))?;
    if shape.iter().try_fold(item, |total, &length| total.checked_mul(length)) != Some(bytes.len())
    {
        return Err(format!("its header claims the shape {shape:?}, and it holds another amount"));
    }
    let place = |index: usize| match header.order() {
        Order::C => index,
        Order::Fortran => {
            shape
                .iter()
                .rev()
                .fold((0, index), |(place, rest), length| {
                    (place * length + rest % length, rest / length)
                })
                .0
        }
    };
    let values = (0..bytes.len() / item).map(|index| decode(&dtype, &bytes[item * place(index)..]));
    Ok(Array { values: values.collect::<Result<_, _>>()?, shape })
}

pub fn read_npz(
    source: impl Read + Seek,
    request: Request,
    notes: &mut Vec<String>,
) -> Result<Particles, String> {
    let damaged = |cause| format!("this is not a whole .npz archive: {cause}");
    let mut archive = ZipArchive::new(source).map_err(damaged)?;
    let mut arrays = Arrays { stated: request.columns, ..Arrays::default() };
    let is_alone = archive.len() == 1;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(entry.name_raw()).trim_end_matches(".npy").to_owned();
        if is_alone || field_named(&name).is_some() || vector_named(&name).is_some() {
            let size = entry.size();
            arrays
                .add(&name, entry, size, is_alone, notes)
                .map_err(|why| format!("array `{name}`: {why}"))?;
        } else {
            arrays.others.push(name);
        }
    }
    if arrays.strided_columns.is_empty() {
        return Err(format!(
            "its arrays are {:?}; name them {}, or mass, position and velocity",
            arrays.others,
            FIELDS.join(", ")
        ));
    }
    arrays.particles(request, notes)
}

/// Writes one array for each column of the CSV, any other arrays, and the scalar `time`.
pub fn write_npz(out: impl Write + Seek, snapshot: &Snapshot) -> io::Result<()> {
    let (mut archive, count) = (ZipWriter::new(out), snapshot.particles.len());
    let shape = &[count as u64];
    put(&mut archive, "id", shape, snapshot.particles.id.iter().copied())?;
    for (column, name) in snapshot.names().enumerate() {
        put(
            &mut archive,
            name,
            shape,
            (0..count).map(|particle| snapshot.value(particle, column)),
        )?;
    }
    for (name, Array { shape, values }) in &snapshot.arrays {
        let shape: Vec<_> = shape.iter().map(|&length| length as u64).collect();
        put(&mut archive, name, &shape, values.iter().copied())?;
    }
    put(&mut archive, "time", &[], [snapshot.time].into_iter())?;
    Ok(archive.finish().map(drop)?)
}

fn put<T: AutoSerialize + bytemuck::Pod>(
    archive: &mut ZipWriter<impl Write + Seek>,
    name: &str,
    shape: &[u64],
    mut values: impl ExactSizeIterator<Item = T>,
) -> io::Result<()> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .large_file(values.len() >= 1 << 28);
    archive.start_file(format!("{}.npy", name.replace(['/', '\\'], "_")), options)?;
    // npyz writes the header. It would take the numbers only one at a time, which is three times slower.
    WriteOptions::<T>::new().default_dtype().shape(shape).writer(&mut *archive).begin_nd()?;
    while values.len() > 0 {
        let some: Vec<_> = values.by_ref().take(1 << 16).collect();
        archive.write_all(bytemuck::cast_slice(&some))?;
    }
    Ok(())
}
