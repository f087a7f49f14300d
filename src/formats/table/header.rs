//! Finding where a table's rows begin, and what its columns are called.

use std::io::Read;

use super::lines::{Delimiter, Lines};
use super::numbers::Numbers;
use crate::formats::columns::{FIELDS, field_named};

/// The most title rows that may stand above a table. Comments and blank rows are not counted.
const MOST_TITLE_ROWS: usize = 1000;

/// The top of a table.
pub struct Top {
    /// The header's line and headings, if there is one.
    pub header: Option<(usize, Vec<String>)>,
    pub delimiter: Delimiter,
    pub first_row: (usize, String),
}

/// The text of a comment. A spreadsheet's `#N/A` or `#DIV/0!` is a bad value, and no comment.
pub fn comment(line: &str) -> Option<&str> {
    let text = line.trim_start().strip_prefix(['#', '%']).or(line.strip_prefix("\"#"))?;
    let errors = ["N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?", "NULL!"];
    (!errors.iter().any(|error| text.starts_with(error))).then_some(text)
}

pub fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || ",;|\"\u{1a}".contains(c))
}

pub fn count_numbers(fields: &[&str]) -> usize {
    fields.iter().filter(|field| Numbers::is_number(field)).count()
}

/// The headings, if `line` names two or more of the columns that a reader looks for.
fn as_header(line: &str) -> Option<(Delimiter, Vec<String>)> {
    let candidates = Delimiter::ALL.into_iter().rev().map(|delimiter| {
        let mut headings: Vec<String> = Vec::new();
        for field in delimiter.fields(line) {
            // Blanks also part a name from its unit.
            let is_open =
                |last: &str| last.matches(['[', '(']).count() > last.matches([']', ')']).count();
            match headings.last_mut() {
                Some(last)
                    if delimiter == Delimiter::Blanks
                        && (field.starts_with(['[', '(']) || is_open(last)) =>
                {
                    *last += &format!(" {field}");
                }
                _ => headings.push(field.into()),
            }
        }
        (delimiter, headings)
    });
    let known =
        |headings: &[String]| headings.iter().filter_map(|h| field_named(h)).collect::<Vec<_>>();
    // Blanks would also split `x, y, z`, so they count only where nothing else does.
    let plausible = candidates.filter(|(_, headings)| known(headings).len() >= 2);
    plausible.max_by_key(|(delimiter, headings)| {
        (*delimiter != Delimiter::Blanks, known(headings).len())
    })
}

/// The delimiter under which `line` is mostly numbers, if there is one.
fn as_row(line: &str) -> Option<Delimiter> {
    let scored = Delimiter::ALL.into_iter().rev().filter_map(|delimiter| {
        let fields = delimiter.fields(line);
        let numbers = count_numbers(&fields);
        (numbers >= 3 && 2 * numbers > fields.len()).then_some((
            numbers == fields.len(),
            numbers,
            delimiter,
        ))
    });
    scored.max_by_key(|&(all, numbers, _)| (all, numbers)).map(|(.., delimiter)| delimiter)
}

/// Whether `line` stands under a header to give units or to rule it off.
fn is_subheading(fields: &[&str]) -> bool {
    let is_wordy = |field: &&str| {
        !field.starts_with(|c: char| c.is_ascii_digit()) && !Numbers::is_number(field)
    };
    fields.len() > 1 && fields.iter().all(is_wordy)
}

/// Reads up to and including the first row.
pub fn find(lines: &mut Lines<impl Read>, notes: &mut Vec<String>) -> Result<Top, String> {
    // A header may be a comment, as NumPy writes it. The last one above the rows counts.
    let mut header: Option<(usize, Delimiter, Vec<String>)> = None;
    let (mut is_firm, mut titles) = (false, Vec::new());
    while let Some((number, line)) = lines.next(header.as_ref().filter(|_| is_firm).map(|h| h.1))? {
        if line.contains('\0') {
            return Err(
                "this is not a text table. Export it as CSV, or give it its usual extension".into(),
            );
        }
        if is_blank(&line) {
            continue;
        }
        if let Some(text) = comment(&line) {
            let named = as_header(text.trim_start_matches(['#', '%'])).filter(|_| !is_firm);
            header = named.map(|(delimiter, headings)| (number, delimiter, headings)).or(header);
            continue;
        }
        let row = as_row(&line);
        let named = as_header(&line).filter(|_| row.is_none());
        let delimiter = match (&header, named) {
            (_, Some((delimiter, headings))) => {
                titles
                    .extend(header.filter(|_| is_firm).map(|(number, ..)| (number, String::new())));
                (header, is_firm) = (Some((number, delimiter, headings)), true);
                continue;
            }
            (Some((_, delimiter, _)), None) if is_subheading(&delimiter.fields(&line)) => None,
            (Some((_, delimiter, headings)), None)
                if is_firm || row.is_some() || count_numbers(&delimiter.fields(&line)) > 1 =>
            {
                // Tabs may be repeated to line columns up, and a comment may be spaced as it likes.
                let excess =
                    |delimiter: Delimiter| delimiter.fields(&line).len().cmp(&headings.len());
                let may_differ =
                    !is_firm || *delimiter == Delimiter::Byte(b'\t') && excess(*delimiter).is_gt();
                let others = row.into_iter().chain([Delimiter::Blanks]).filter(|_| may_differ);
                Some(
                    [*delimiter]
                        .into_iter()
                        .chain(others)
                        .find(|&d| excess(d).is_eq())
                        .unwrap_or(*delimiter),
                )
            }
            _ => row,
        };
        let Some(delimiter) = delimiter else {
            titles.push((number, line.into_owned()));
            if titles.len() > MOST_TITLE_ROWS {
                break;
            }
            continue;
        };
        if header.is_none() {
            require_bare(number, delimiter.fields(&line).len(), titles.last(), delimiter)?;
        }
        if let Some((first, _)) = titles.first() {
            notes.push(format!(
                "passed over {} line(s) above the rows, from line {first}",
                titles.len()
            ));
        }
        let header = header.map(|(number, _, headings)| (number, headings));
        return Ok(Top { header, delimiter, first_row: (number, line.into_owned()) });
    }
    Err(match header {
        Some((number, ..)) if is_firm => {
            format!("there are no rows under the header on line {number}")
        }
        _ => format!(
            "there is no table of particles here: expected a header such as {}",
            FIELDS.join(",")
        ),
    })
}

/// Without a header, only seven columns can be read, and only if nothing above might name them.
fn require_bare(
    number: usize,
    width: usize,
    above: Option<&(usize, String)>,
    delimiter: Delimiter,
) -> Result<(), String> {
    let names = FIELDS.join(",");
    match above {
        Some((title, text)) if delimiter.fields(text).len() == width => Err(format!(
            "line {title}: none of these is a column that Motes knows; name them like {names}"
        )),
        _ if width != FIELDS.len() => Err(format!(
            "line {number}: without a header a table needs 7 columns, and this has {width}; add a header like {names}"
        )),
        _ => Ok(()),
    }
}
