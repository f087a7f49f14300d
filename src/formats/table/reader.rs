//! Reading a table's rows, whatever they are rows of.

use std::io::Read;

use super::header::{self, Expected, Preamble};
use super::lines::{Delimiter, Lines};
use super::numbers::Numbers;
use super::row::{self, comment, count_numbers, is_blank, is_mostly_numbers, is_numbering};
use crate::formats::extras::Cell;

/// A table that has been read as far as its first row.
pub struct Table<R> {
    lines: Lines<R>,
    pub preamble: Preamble,
}

pub struct Row<'a> {
    line: usize,
    fields: Vec<&'a str>,
    headings: &'a [String],
    numbers: &'a mut Numbers,
}

impl Row<'_> {
    pub fn value(&mut self, column: usize) -> Result<f64, String> {
        self.numbers.parse(self.fields[column], self.line)
    }

    /// The same for a column that may hold anything, and so says nothing of the table's decimal mark.
    pub fn cell(&self, column: usize) -> Option<Cell> {
        let text = self.fields[column];
        // -0 is no whole number, since its sign would be lost.
        let whole = text.parse().ok().filter(|_| text != "-0").map(Cell::Whole);
        whole.or_else(|| Numbers::default().parse(text, self.line).ok().map(Cell::Real))
    }

    /// Adds the line and the column to a fault.
    pub fn locate(&self, column: usize, why: String) -> String {
        let heading = Some(&self.headings[column]).filter(|name| !name.starts_with("column "));
        let heading = heading.map_or(String::new(), |name| format!(" ({name})"));
        format!("line {}, column {}{heading}: {why}", self.line, column + 1)
    }
}

impl<R: Read> Table<R> {
    pub fn open(source: R, expected: &Expected, notes: &mut Vec<String>) -> Result<Self, String> {
        let mut lines = Lines::new(source);
        let preamble = header::find(&mut lines, expected)?;
        let (fields, is_named) = (
            preamble.first_fields(),
            preamble.header.as_ref().is_some_and(header::Header::is_sure),
        );
        if is_numbering(&fields) && !is_named && (preamble.header.is_none() || fields.len() >= 7) {
            let doubt = format!(
                "line {} counts from 0, like the header that pandas gives unnamed columns. If it is one, remove it; if it is data, write its 0 as 0.0",
                preamble.first_row.0
            );
            // A short row is likely enough to be data.
            if fields.len() >= 3 {
                return Err(doubt);
            }
            notes.push(doubt);
        }
        Ok(Self { lines, preamble })
    }

    /// Gives `take` each row, which must have a field for each of `headings`.
    pub fn read_rows(
        mut self,
        headings: &[String],
        notes: &mut Vec<String>,
        mut take: impl FnMut(Row) -> Result<(), String>,
    ) -> Result<(), String> {
        let Preamble { above, delimiter, first_row, gap, .. } = self.preamble;
        let is_row = |text: &str| {
            let fields = delimiter.fields(text.trim_start_matches(['#', '%']));
            is_mostly_numbers(&fields) && 2 * count_numbers(&fields) >= headings.len()
        };
        let comments = above.iter().filter(|line| line.is_comment && is_row(&line.text));
        let mut commented_out: Vec<_> = comments.map(|line| line.number).collect();
        let (mut numbers, mut gap) = (Numbers::default(), gap);
        let mut add = |line: usize, text: &str| {
            if let Some(remark) = comment(text) {
                commented_out.extend(is_row(remark).then_some(line));
            } else if is_blank(text) {
                gap = gap.or(Some(line));
            } else if let Some(blank) = gap.take().filter(|_| headings.len() == 1) {
                return Err(format!(
                    "line {blank} is empty, which in a table of one column may be a missing value; fill it or remove it"
                ));
            } else {
                let fields = row::fields(delimiter, headings, line, text)?;
                take(Row { line, fields, headings, numbers: &mut numbers })?;
            }
            Ok(())
        };
        add(first_row.0, &first_row.1)?;
        while let Some((line, text)) = self.lines.next(Some(delimiter))? {
            add(line, &text)?;
        }
        if let Some(first) = commented_out.first() {
            let count = commented_out.len();
            notes.push(format!(
                "passed over {count} row(s) that start as comments, from line {first}"
            ));
        }
        numbers.require_one_mark(delimiter == Delimiter::Byte(b';') && headings.len() > 1)
    }
}
