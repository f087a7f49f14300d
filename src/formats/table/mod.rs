//! Text tables: CSV and its relatives, as people save them.

mod header;
mod lines;
mod matrix;
mod numbers;
mod row;

use std::io::{self, Read, Write};

use super::columns::{Columns, FIELDS};
use super::{Request, Snapshot};
use crate::Particles;
use header::{comment, count_numbers, is_blank};
use lines::{Delimiter, Lines};
pub use matrix::{Pick, read_matrix};
use numbers::Numbers;

pub fn read(
    source: impl Read,
    request: Request,
    notes: &mut Vec<String>,
) -> Result<Particles, String> {
    let mut lines = Lines::new(source);
    let mut commented_out = Vec::new();
    let top = header::find(&mut lines, &mut commented_out, notes)?;
    let (columns, headings) = match top.header {
        Some((line, headings)) => {
            let columns = Columns::named(&headings, request, notes);
            (columns.map_err(|why| format!("line {line}: {why}"))?, headings)
        }
        None => (Columns::bare(notes), FIELDS.map(String::from).into()),
    };
    let mut rows = Rows {
        delimiter: top.delimiter,
        columns,
        headings,
        numbers: Numbers::default(),
        particles: Particles::default(),
        commented_out,
    };
    rows.add(top.first_row.0, &top.first_row.1)?;
    while let Some((number, line)) = lines.next(Some(top.delimiter))? {
        rows.add(number, &line)?;
    }
    rows.numbers.require_one_mark(top.delimiter == Delimiter::Byte(b';'))?;
    notes.extend(row::passed_over(&rows.commented_out));
    Ok(rows.particles)
}

struct Rows {
    delimiter: Delimiter,
    columns: Columns,
    headings: Vec<String>,
    numbers: Numbers,
    particles: Particles,
    /// The lines of comments that look like rows.
    commented_out: Vec<usize>,
}

impl Rows {
    fn add(&mut self, number: usize, line: &str) -> Result<(), String> {
        if let Some(text) = comment(line) {
            if count_numbers(&self.delimiter.fields(text))
                >= self.columns.places.iter().flatten().count()
            {
                self.commented_out.push(number);
            }
            return Ok(());
        }
        if is_blank(line) {
            return Ok(());
        }
        let fields = row::fields(self.delimiter, &self.headings, number, line)?;
        let value = |column: usize| self.numbers.parse(fields[column], number);
        self.columns.push(&mut self.particles, value).map_err(|(column, why)| {
            format!("line {number}, column {} ({}): {why}", column + 1, self.headings[column])
        })
    }
}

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

/// Writes `first`, and then each of `values` in the fewest digits that read back exactly.
pub fn write_row(
    out: &mut impl Write,
    first: impl std::fmt::Display,
    values: impl IntoIterator<Item = f64>,
) -> io::Result<()> {
    write!(out, "{first}")?;
    let mut digits = zmij::Buffer::new();
    for value in values {
        let text = digits.format(value);
        out.write_all(b",")?;
        out.write_all(text.strip_suffix(".0").unwrap_or(text).as_bytes())?;
    }
    out.write_all(b"\n")
}

pub fn write(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    write_header(&mut *out, ["id"].into_iter().chain(snapshot.names()))?;
    let mut ids = snapshot.particles.id.iter().enumerate();
    ids.try_for_each(|(particle, &id)| write_row(out, id, snapshot.row(particle)))
}

#[cfg(test)]
mod tests;
