//! A table as plain rows of numbers, with or without a header.

use std::io::Read;

use super::header::{MOST_TITLE_ROWS, comment, count_numbers, is_blank};
use super::lines::{Delimiter, Lines};
use super::numbers::Numbers;
use super::row;
use crate::formats::Array;

/// Chooses columns by their headings, if there are any. A gap is filled with 0, and no choice means all.
pub type Pick<'a> = &'a dyn Fn(Option<&[String]>) -> Result<Option<Vec<Option<usize>>>, String>;

/// The lines of words above the first row, and whether each is a comment.
type Above = [(String, bool)];

/// The fields in `line`, counting empty ones at its end.
fn padded_width(delimiter: Delimiter, line: &str) -> usize {
    let mut width = 0;
    delimiter.split(line, |_| width += 1);
    width
}

fn delimiter_of(line: &str, above: &Above) -> Delimiter {
    let first =
        |parts: &dyn Fn(Delimiter) -> bool| Delimiter::ALL.into_iter().find(|&by| parts(by));
    let found = first(&|by| by.fields(line).len() > 1).or(first(&|by| padded_width(by, line) > 1));
    // Under a lone heading, a comma is a decimal mark.
    let is_lone = count_numbers(&[line.trim()]) == 1
        && above.last().is_some_and(|(text, is_comment)| !is_comment && !text.contains([',', ' ']));
    found
        .filter(|&found| found != Delimiter::Byte(b',') || !is_lone)
        .unwrap_or(Delimiter::Byte(b';'))
}

/// Whether these fields are data, if only the words that programs write for a missing number.
fn is_row(fields: &[&str]) -> bool {
    let is_missing = |field: &&str| ["NA", "N/A", "#N/A", "NULL", "null", "None"].contains(field);
    count_numbers(fields) > 0 || fields.iter().all(is_missing)
}

/// The header of `row`. A title comes before it and units after it, and NumPy writes it as a comment.
fn headings(above: &Above, delimiter: Delimiter, row: &str) -> Option<Vec<String>> {
    let widths = delimiter.fields(row).len()..=padded_width(delimiter, row);
    let plain = || above.iter().filter(|(_, is_comment)| !is_comment);
    let mut candidates = plain()
        .chain(above.iter().rev())
        .flat_map(|(text, _)| [delimiter, Delimiter::Blanks].map(|by| by.fields(text)));
    let fitting = candidates.find(|names| widths.contains(&names.len()));
    let names = fitting.or(plain().next_back().map(|(text, _)| delimiter.fields(text)))?;
    Some(names.into_iter().map(String::from).collect())
}

pub fn read_matrix(source: impl Read, pick: Pick) -> Result<Array, String> {
    let (mut lines, mut numbers, mut values) = (Lines::new(source), Numbers::default(), Vec::new());
    let mut above: Vec<(String, bool)> = Vec::new();
    let mut layout: Option<(Delimiter, Vec<String>, Vec<Option<usize>>)> = None;
    while let Some((number, line)) = lines.next(layout.as_ref().map(|layout| layout.0))? {
        let (delimiter, headings, picked) = match &layout {
            _ if is_blank(&line) => continue,
            Some(_) if comment(&line).is_some() => continue,
            Some(layout) => layout,
            None => {
                let row = line.split(" #").next().unwrap_or(&line);
                let delimiter = delimiter_of(row, &above);
                let fields = delimiter.fields(row);
                if let Some(text) = comment(&line).or((!is_row(&fields)).then_some(&line)) {
                    above.push((text.into(), comment(&line).is_some()));
                    if above.len() > MOST_TITLE_ROWS {
                        break;
                    }
                    continue;
                }
                let headings = headings(&above, delimiter, row);
                let width = headings.as_ref().map_or(fields.len(), Vec::len);
                let picked = pick(headings.as_deref())?.unwrap_or((0..width).map(Some).collect());
                let numbered = || (1..=width).map(|column| format!("column {column}")).collect();
                layout.insert((delimiter, headings.unwrap_or_else(numbered), picked))
            }
        };
        let fields = row::fields(*delimiter, headings, number, &line)?;
        for &column in picked {
            let Some(column) = column else {
                values.push(0.0);
                continue;
            };
            let value = numbers.parse(fields[column], number);
            values
                .push(value.map_err(|why| format!("line {number}, column {}: {why}", column + 1))?);
        }
    }
    let (delimiter, _, picked) = layout.ok_or("it has no rows of numbers")?;
    numbers.require_one_mark(delimiter == Delimiter::Byte(b';'))?;
    Ok(Array { shape: vec![values.len() / picked.len().max(1), picked.len()], values })
}
