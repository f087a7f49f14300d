//! A table as plain rows of numbers, with or without a header.

use std::io::Read;

use super::header::{comment, count_numbers, is_blank};
use super::lines::{Delimiter, Lines};
use super::numbers::Numbers;
use crate::formats::Array;

/// Reads the columns that `pick` chooses from the headings, or all of them if there is no header.
pub fn read_matrix(
    source: impl Read,
    pick: impl Fn(Option<&[String]>) -> Result<Option<Vec<usize>>, String>,
) -> Result<Array, String> {
    let (mut lines, mut numbers, mut values) = (Lines::new(source), Numbers::default(), Vec::new());
    // What may be the header: the last line before the rows. NumPy writes it as a comment.
    let mut above: Option<(String, bool)> = None;
    let mut layout: Option<(Delimiter, usize, Vec<usize>)> = None;
    while let Some((number, line)) = lines.next(layout.as_ref().map(|layout| layout.0))? {
        let parts = |delimiter: &Delimiter| delimiter.fields(&line).len() > 1;
        let (delimiter, width, picked) = match &layout {
            _ if is_blank(&line) => continue,
            Some(_) if comment(&line).is_some() => continue,
            Some(layout) => layout,
            None => {
                let delimiter =
                    Delimiter::ALL.into_iter().find(parts).unwrap_or(Delimiter::Byte(b','));
                let fields = delimiter.fields(&line);
                if let Some(text) =
                    comment(&line).or((count_numbers(&fields) == 0).then_some(&line))
                {
                    let is_sure = comment(&line).is_none();
                    above = above
                        .filter(|(_, was_sure)| *was_sure && !is_sure)
                        .or(Some((text.into(), is_sure)));
                    continue;
                }
                let headings = above.as_ref().and_then(|(text, is_sure)| {
                    let mut splits = [delimiter, Delimiter::Blanks]
                        .into_iter()
                        .map(|delimiter| delimiter.fields(text));
                    let fitting = splits.find(|names| names.len() == fields.len());
                    fitting.or(is_sure.then(|| delimiter.fields(text)))
                });
                let headings: Option<Vec<_>> =
                    headings.map(|names| names.into_iter().map(String::from).collect());
                let width = headings.as_ref().map_or(fields.len(), Vec::len);
                let picked = pick(headings.as_deref())?.unwrap_or((0..width).collect());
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
            let value = numbers.parse(fields[column], number);
            values
                .push(value.map_err(|why| format!("line {number}, column {}: {why}", column + 1))?);
        }
    }
    let (delimiter, _, picked) = layout.ok_or("it has no rows of numbers")?;
    numbers.require_one_mark(delimiter == Delimiter::Byte(b';'))?;
    Ok(Array { shape: vec![values.len() / picked.len().max(1), picked.len()], values })
}
