//! Reading particles from an `.npy` array or from the arrays of an `.npz` archive.

use std::io::{Read, Seek};

use npyz::{DType, Order};
use zip::ZipArchive;

use super::array::{LARGEST_ARRAY, decode, plain_array, read_array, read_header};
use crate::Particles;
use crate::formats::capacity::{require_room, reserve};
use crate::formats::columns::Columns;
use crate::formats::extras::{self, Cell, Extras};
use crate::formats::headings::{FIELDS, field_named, name_and_unit, vector_named, with_unit};
use crate::formats::{Array, Keep, Request, Snapshot};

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

/// The headings of the components of the vectors with this name, if it is one for vectors.
fn components(name: &str) -> Option<Vec<String>> {
    let unit = name_and_unit(name).1;
    let heading =
        |&field: &&str| if unit.is_empty() { field.into() } else { with_unit(field, &unit) };
    Some(vector_named(name)?.iter().map(heading).collect())
}

impl Arrays<'_> {
    /// Reads the array in `source`, which has `size` bytes, and records its columns. An array that `is_alone`
    /// in its file may be a whole table. Any other is identified by its name.
    fn add(
        &mut self,
        name: &str,
        mut source: impl Read,
        size: u64,
        is_alone: bool,
        notes: &mut Vec<String>,
    ) -> Result<(), String> {
        let (header, length) = read_header(&mut source)?;
        let (dtype, shape, held) = (header.dtype(), header.shape(), size.saturating_sub(length));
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

    /// Reads an array that is not a mass, position or velocity. If it has one number for each particle, it
    /// becomes a column. Otherwise it is returned.
    fn add_extra(&mut self, heading: &str, bytes: Vec<u8>) -> Result<Option<Array>, String> {
        let (header, data) = plain_array(&bytes)?;
        if self.rows.as_ref().is_none_or(|(rows, _)| header.shape() != [*rows as u64]) {
            return read_array(&bytes).map(Some);
        }
        let (array, first, dtype) = (self.bytes.len(), bytes.len() - data.len(), header.dtype());
        let stride = dtype.num_bytes().unwrap_or(0);
        self.strided_columns.push(StridedColumn {
            heading: heading.into(),
            array,
            first,
            stride,
            dtype,
        });

        self.bytes.push(bytes);
        Ok(None)
    }

    fn particles(self, request: Request, notes: &mut Vec<String>) -> Result<Particles, String> {
        if !self.stated.is_empty() {
            return Err("`columns` is for one plain array, and these have names; remove it, and name them like mass, pos and vel".into());
        }
        let headings = self.strided_columns.iter().map(|strided| strided.heading.clone());
        let headings: Vec<_> = headings.chain(self.others).collect();
        let holds_whole = |column: usize| {
            let found = self.strided_columns.get(column).map(|it| decode(&it.dtype, &[0; 8]));
            matches!(found, Some(Ok(Cell::Whole(_))))
        };
        let mut extras =
            Extras::among(&headings[..self.strided_columns.len()], holds_whole, request);
        let columns = Columns::named(&headings, &extras, request, notes)?;
        let rows = self.rows.map_or(0, |(rows, _)| rows);
        // A scene that has only grids writes no particles.
        let is_empty = rows == 0 && request.keep == Keep::Everything;
        let mut particles = if is_empty { Particles::default() } else { reserve(rows)? };
        for row in 0..rows {
            let cell = |column: usize| {
                let StridedColumn { array, first, stride, ref dtype, .. } =
                    self.strided_columns[column];
                decode(dtype, &self.bytes[array][first + row * stride..])
            };
            extras.push(|column| cell(column).ok());
            columns
                .push(&mut particles, |column| cell(column).map(Cell::real))
                .map_err(|(column, why)| format!("row {row}, {}: {why}", headings[column]))?;
        }
        extras.add_to(&mut particles, notes);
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

pub fn read_npz(
    source: impl Read + Seek,
    request: Request,
    notes: &mut Vec<String>,
) -> Result<Snapshot, String> {
    let damaged = |cause| format!("this is not a whole .npz archive: {cause}");
    let mut archive = ZipArchive::new(source).map_err(damaged)?;
    let mut arrays = Arrays { stated: request.columns, ..Arrays::default() };
    let (is_alone, mut wanted) = (archive.len() == 1, Vec::new());
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(entry.name_raw()).trim_end_matches(".npy").to_owned();
        if is_alone || field_named(&name).is_some() || vector_named(&name).is_some() {
            let size = entry.size();
            arrays
                .add(&name, entry, size, is_alone, notes)
                .map_err(|why| format!("array `{name}`: {why}"))?;
        } else if extras::is_wanted(&name, request.keep) {
            wanted.push((index, name));
        } else {
            arrays.others.push(name);
        }
    }
    let mut snapshot = Snapshot::of(Particles::default(), request.physics);
    for (index, name) in wanted {
        let mut bytes = Vec::new();
        let entry = archive.by_index(index).map_err(damaged)?;
        let read =
            entry.take(LARGEST_ARRAY).read_to_end(&mut bytes).map_err(|cause| cause.to_string());
        match read.and_then(|_| arrays.add_extra(&name, bytes)) {
            Ok(None) => {}
            Ok(Some(array)) if name == "time" && array.shape.is_empty() => {
                snapshot.time = array.values[0];
            }
            Ok(Some(array)) if request.keep == Keep::Everything => {
                snapshot.arrays.push((name, array))
            }
            _ => arrays.others.push(name),
        }
    }
    if arrays.strided_columns.is_empty() {
        return Err(format!(
            "its arrays are {:?}; name them {}, or mass, position and velocity",
            arrays.others,
            FIELDS.join(", ")
        ));
    }
    Ok(Snapshot { particles: arrays.particles(request, notes)?, ..snapshot })
}
