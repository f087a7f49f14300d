//! A table as plain rows of numbers, with or without a header.

use std::io::Read;

use super::header::{MOST_TITLE_ROWS, comment, count_numbers, is_blank};
use super::lines::{Delimiter, Lines};
use super::numbers::Numbers;
use crate::formats::Array;

/// Chooses columns by their headings, if there are any. A gap is filled with 0, and no choice means all.
pub type Pick<'a> = &'a dyn Fn(Option<&[String]>) -> Result<Option<Vec<Option<usize>>>, String>;

/// The header among the lines of words `above` a row. A title comes before it and units after it,
/// and NumPy writes it as a comment.
fn headings(above: &[(String, bool)], delimiter: Delimiter, width: usize) -> Option<Vec<String>> {
    let plain = || above.iter().filter(|(_, is_comment)| !is_comment);
    let candidates = plain()
        .chain(above.iter().rev())
        .flat_map(|(text, _)| [delimiter, Delimiter::Blanks].map(|by| by.fields(text)));
    let fitting = candidates.into_iter().find(|names| names.len() == width);
    let names = fitting.or(plain().next_back().map(|(text, _)| delimiter.fields(text)))?;
    Some(names.into_iter().map(String::from).collect())
}

pub fn read_matrix(source: impl Read, pick: Pick) -> Result<Array, String> {
    let (mut lines, mut numbers, mut values) = (Lines::new(source), Numbers::default(), Vec::new());
    let mut above: Vec<(String, bool)> = Vec::new();
    let mut layout: Option<(Delimiter, usize, Vec<Option<usize>>)> = None;
    while let Some((number, line)) = lines.next(layout.as_ref().map(|layout| layout.0))? {
        let parts = |delimiter: &Delimiter| delimiter.fields(&line).len() > 1;
        let (delimiter, width, picked) = match &layout {
            _ if is_blank(&line) => continue,
            Some(_) if comment(&line).is_some() => continue,
            Some(layout) => layout,
            None => {
                let found = Delimiter::ALL.into_iter().find(parts);
                // Under a lone heading, a comma is a decimal mark.
                let is_lone = count_numbers(&[line.trim()]) == 1
                    && above.last().is_some_and(|(text, is_comment)| {
                        !is_comment && !text.contains([',', ' '])
                    });
                let delimiter = found
                    .filter(|&found| found != Delimiter::Byte(b',') || !is_lone)
                    .unwrap_or(Delimiter::Byte(b';'));
                let fields = delimiter.fields(&line);
                if let Some(text) =
                    comment(&line).or((count_numbers(&fields) == 0).then_some(&line))
                {
                    above.push((text.into(), comment(&line).is_some()));
                    if above.len() > MOST_TITLE_ROWS {
                        break;
                    }
                    continue;
                }
                let headings = headings(&above, delimiter, fields.len());
                let width = headings.as_ref().map_or(fields.len(), Vec::len);
                let picked = pick(headings.as_deref())?.unwrap_or((0..width).map(Some).collect());
                layout.insert((delimiter, width, picked))
            }
        };
        let fields = delimiter.fields(&line);
        if fields.len() != *width {
            return Err(format!(
                "line {number} has {} values, but there are {width} columns",
                fields.len()
            ));
        }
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
