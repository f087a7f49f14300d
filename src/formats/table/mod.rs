//! Text tables: CSV and its relatives, as people save them.

mod ecsv;
mod header;
mod lines;
mod matrix;
mod numbers;
mod particles;
mod reader;
mod row;

use std::io::{self, Write};

pub use matrix::{EveryColumn, Pick, read_matrix};
pub use particles::read;

use super::snapshot::{Snapshot, Values};
use crate::Column;

/// Writes a row of headings. One that a spreadsheet would run as a formula gets a `'` before it.
pub fn write_header<'a>(
    out: impl Write,
    names: impl IntoIterator<Item = &'a str>,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let mark =
        |name: &str| if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    writer.write_record(names.into_iter().map(|name| format!("{}{name}", mark(name))))?;
    writer.flush()
}

/// Writes a comma, and then `value` in the fewest digits that read back exactly.
fn write_real(out: &mut impl Write, value: f64) -> io::Result<()> {
    let mut digits = zmij::Buffer::new();
    let text = digits.format(value);
    out.write_all(b",")?;
    out.write_all(text.strip_suffix(".0").unwrap_or(text).as_bytes())
}

/// Writes `first`, and then each of `values`.
pub fn write_row(
    out: &mut impl Write,
    first: impl std::fmt::Display,
    values: impl IntoIterator<Item = f64>,
) -> io::Result<()> {
    write!(out, "{first}")?;
    values.into_iter().try_for_each(|value| write_real(out, value))?;
    out.write_all(b"\n")
}

/// Writes columns that are not those of particles.
pub fn write_columns(out: &mut impl Write, columns: &[Column]) -> io::Result<()> {
    write_header(&mut *out, columns.iter().map(|column| column.name.as_str()))?;
    let Some((first, rest)) = columns.split_first() else { return Ok(()) };
    for (row, value) in first.values.iter().enumerate() {
        write!(out, "{}", crate::text::exact(*value))?;
        for Column { values, words, .. } in rest {
            match words.get(values[row] as usize) {
                Some(word) => write!(out, ",{word}"),
                None => write_real(out, values[row]),
            }?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}

pub fn write(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    let columns = snapshot.columns();
    write_header(&mut *out, ["id"].into_iter().chain(columns.iter().map(|(name, _)| *name)))?;
    for (row, id) in snapshot.particles.wide_ids().enumerate() {
        write!(out, "{id}")?;
        for (_, values) in &columns {
            match values {
                Values::Whole(values) => write!(out, ",{}", values[row] as i64),
                Values::WideIds(ids) => write!(out, ",{}", ids[row]),
                _ => write_real(out, values.real(row)),
            }?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests;
