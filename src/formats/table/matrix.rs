//! A table as plain rows of numbers.

use std::io::Read;

use super::header::{Above, Expected, Preamble};
use super::reader::Table;
use super::row::is_subheading;
use crate::formats::Array;

/// Which of a table's columns to take.
pub trait Pick {
    /// Whether it looks for a column with this heading.
    fn wants(&self, heading: &str) -> bool;

    /// Chooses among `width` columns by their headings, if they have any. A gap is filled with 0.
    fn pick(
        &self,
        headings: Option<&[String]>,
        width: usize,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Option<usize>>, String>;
}

/// Between a header of unknown names and the first row, a line of words may be a bad value.
fn require_no_stray(preamble: &Preamble) -> Result<(), String> {
    let Some(header) = &preamble.header else { return Ok(()) };
    let is_stray = |line: &&Above| {
        let is_subheading =
            line.text.trim() != "-" && is_subheading(&header.delimiter.fields(&line.text));
        line.number > header.line && !line.is_comment && !is_subheading
    };
    preamble.above.iter().find(is_stray).map_or(Ok(()), |Above { number, text, .. }| {
        Err(format!(
            "line {number}: `{}` is under the header on line {}, and has no number; correct it, or start a title with #",
            text.chars().take(40).collect::<String>().escape_debug(),
            header.line
        ))
    })
}

/// Takes all of them, whatever their headings.
pub struct EveryColumn;

impl Pick for EveryColumn {
    fn wants(&self, _heading: &str) -> bool {
        false
    }

    fn pick(
        &self,
        _: Option<&[String]>,
        width: usize,
        _: &mut Vec<String>,
    ) -> Result<Vec<Option<usize>>, String> {
        Ok((0..width).map(Some).collect())
    }
}

pub fn read_matrix(
    source: impl Read,
    choice: &dyn Pick,
    notes: &mut Vec<String>,
) -> Result<Array, String> {
    let expected = Expected {
        is_known: &|heading| choice.wants(heading),
        is_row: &|_| true,
        check_unnamed: &require_no_stray,
    };
    let table = Table::open(source, &expected, notes)?;
    let (header, width) = (table.preamble.header.clone(), table.preamble.first_fields().len());
    // A line that does not fit the rows, and has no heading that is looked for, may be a title.
    let misfit = header.as_ref().filter(|header| {
        header.headings.len() != width && !header.headings.iter().any(|name| choice.wants(name))
    });
    let title = misfit.filter(|header| header.headings.len() == 1);
    notes.extend(title.map(|title| format!("passed over line {}, as a title", title.line)));
    let named = header.as_ref().filter(|_| title.is_none()).map(|header| header.headings.clone());
    let with_advice = |why: String| match misfit.filter(|_| title.is_none()) {
        Some(header) => format!("{why}. If line {} is a title, start it with #", header.line),
        None => why,
    };
    let numbered = || (1..=width).map(|column| format!("column {column}")).collect();
    // Pandas and R give the rows' own names a first column with no heading.
    let first = usize::from(
        named.as_ref().is_some_and(|names| names.first().is_some_and(String::is_empty)),
    );
    let headings = named.clone().unwrap_or_else(numbered);
    let picked = choice
        .pick(named.as_ref().map(|names| &names[first..]), headings.len() - first, notes)
        .map_err(with_advice)?;
    let mut values = Vec::new();
    let read = table.read_rows(&headings, notes, |mut row| {
        for column in picked.iter().map(|column| column.map(|column| first + column)) {
            values.push(column.map_or(Ok(0.0), |column| {
                row.value(column).map_err(|why| row.locate(column, why))
            })?);
        }
        Ok(())
    });
    read.map_err(with_advice)?;
    Ok(Array { shape: vec![values.len() / picked.len().max(1), picked.len()], values })
}
