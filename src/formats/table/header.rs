//! Finding where a table's rows begin, and what its columns are called.

use std::io::Read;

use super::lines::{Delimiter, Lines};
use super::numbers::Numbers;
use crate::formats::columns::{FIELDS, field_named};
use crate::particles::units::is_unit;

/// The most title rows that may stand above a table. Comments and blank rows are not counted.
pub const MOST_TITLE_ROWS: usize = 1000;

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

/// Whether a row stands under a header to give units or to rule it off.
pub fn is_subheading(fields: &[&str]) -> bool {
    let is_rule = |field: &str| field.chars().all(|c| "-=+: ".contains(c));
    let is_label = |field: &str| ["unit", "units"].contains(&field.to_lowercase().as_str());
    fields.iter().all(|field| {
        is_rule(field) || is_label(field) || field.starts_with(['[', '(']) || is_unit(field)
    })
}

/// Whether these fields count from 0, as the header does that pandas gives unnamed columns.
pub fn is_numbering(fields: &[&str]) -> bool {
    fields.iter().enumerate().all(|(index, field)| *field == index.to_string())
}

pub fn numbering_doubt(line: usize) -> String {
    format!(
        "line {line} counts from 0, like the header that pandas gives unnamed columns. If it is one, remove it; if it is data, write its 0 as 0.0"
    )
}

/// Whether `row` starts with a name for which R has written no heading.
pub fn has_row_names(delimiter: Delimiter, headings: usize, row: &str) -> bool {
    delimiter == Delimiter::Blanks
        && row.starts_with('"')
        && delimiter.fields(row).len() == headings + 1
}

/// A line that names columns.
struct Header {
    line: usize,
    delimiter: Delimiter,
    headings: Vec<String>,
}

impl Header {
    fn parse(line: usize, text: &str) -> Option<Self> {
        let text = text.split(" #").next()?;
        let unlabelled =
            text.split_once(':').filter(|(label, _)| label.trim().chars().all(char::is_alphabetic));
        as_header(unlabelled.map_or(text, |(_, rest)| rest)).map(|(delimiter, headings)| Self {
            line,
            delimiter,
            headings,
        })
    }

    fn known(&self) -> usize {
        self.headings.iter().filter_map(|heading| field_named(heading)).count()
    }

    /// The first of `delimiters` that cuts `row` into this header's columns.
    fn fit(&self, row: &str, delimiters: impl IntoIterator<Item = Delimiter>) -> Option<Delimiter> {
        delimiters.into_iter().find(|delimiter| delimiter.fields(row).len() == self.headings.len())
    }

    /// Adds the units in a subheading to the headings.
    fn take_units(&mut self, line: &str) {
        for (heading, unit) in self.headings.iter_mut().zip(self.delimiter.fields(line)) {
            let unit = unit.trim_matches(['[', ']', '(', ')']);
            if unit.contains(char::is_alphabetic) {
                *heading += &format!(" [{unit}]");
            }
        }
    }

    /// Takes the first row, and says how the rows are delimited.
    fn meet(&mut self, row: &str) -> Delimiter {
        let extra = self.delimiter.fields(row).len().saturating_sub(self.headings.len());
        if has_row_names(self.delimiter, self.headings.len(), row) {
            self.headings.insert(0, String::new());
        }
        // Tabs may be repeated to line columns up.
        let is_padded = extra > 0 && self.delimiter == Delimiter::Byte(b'\t');
        self.fit(row, is_padded.then_some(Delimiter::Blanks)).unwrap_or(self.delimiter)
    }
}

/// Reads up to and including the first row. `commented_out` gets the comments that look like rows.
pub fn find(
    lines: &mut Lines<impl Read>,
    commented_out: &mut Vec<usize>,
    notes: &mut Vec<String>,
) -> Result<Top, String> {
    let (mut header, mut comments, mut titles) = (None::<Header>, Vec::new(), Vec::new());
    // Why a line of numbers could not be the first row. It is a title if a header follows.
    let mut doubt = None;
    while let Some((number, line)) = lines.next(header.as_ref().map(|header| header.delimiter))? {
        if line.contains('\0') {
            return Err(
                "this is not a text table. Export it as CSV, or give it its usual extension".into(),
            );
        }
        if let Some(text) = comment(&line) {
            let text = text.trim_start_matches(['#', '%']);
            commented_out.extend(as_row(text).map(|_| number));
            comments.push((number, text.to_owned()));
            continue;
        }
        if is_blank(&line) {
            continue;
        }
        let row = as_row(&line);
        let found = match (&mut header, Header::parse(number, &line).filter(|_| row.is_none())) {
            (_, Some(later)) => {
                titles.extend(header.replace(later).map(|title| (title.line, String::new())));
                continue;
            }
            (Some(header), None) if is_subheading(&header.delimiter.fields(&line)) => {
                header.take_units(&line);
                continue;
            }
            (Some(header), None) => Some(header.meet(&line)),
            (None, None) if doubt.is_some() => None,
            // A header may be a comment, as NumPy writes it. Other comments may mention columns too.
            (None, None) => {
                let candidates =
                    comments.iter().filter_map(|(number, text)| Header::parse(*number, text));
                let fitting = candidates
                    .filter_map(|h| Some((h.fit(&line, [h.delimiter].into_iter().chain(row))?, h)));
                let fitting = fitting.filter(|(delimiter, h)| {
                    count_numbers(&delimiter.fields(&line)) > 1
                        && 2 * h.known() >= h.headings.len().min(8)
                });
                match fitting.max_by_key(|(_, header)| header.known()) {
                    Some((delimiter, named)) => {
                        header = Some(named);
                        Some(delimiter)
                    }
                    None => row.filter(|&delimiter| {
                        doubt = require_bare(
                            number,
                            &line,
                            delimiter,
                            [titles.last(), comments.last()],
                        )
                        .err();
                        doubt.is_none()
                    }),
                }
            }
        };
        let Some(delimiter) = found else {
            titles.push((number, line.into_owned()));
            if titles.len() > MOST_TITLE_ROWS {
                break;
            }
            continue;
        };
        if header.is_none() && is_numbering(&delimiter.fields(&line)) {
            return Err(numbering_doubt(number));
        }
        if let Some((first, _)) = titles.first() {
            notes.push(format!(
                "passed over {} line(s) above the rows, from line {first}",
                titles.len()
            ));
        }
        if let Some(header) = &mut header
            && let Some((_, units)) = comments.iter().find(|(number, text)| {
                let fields = header.delimiter.fields(text);
                *number > header.line
                    && fields.len() == header.headings.len()
                    && is_subheading(&fields)
            })
        {
            header.take_units(units);
        }
        let header = header.map(|header| (header.line, header.headings));
        return Ok(Top { header, delimiter, first_row: (number, line.into_owned()) });
    }
    let empty =
        header.map(|header| format!("there are no rows under the header on line {}", header.line));
    Err(empty.or(doubt).unwrap_or_else(|| {
        format!(
            "there is no table of particles here: expected a header such as {}",
            FIELDS.join(",")
        )
    }))
}

/// Without a header, only seven columns can be read, and only if nothing `above` might name them.
fn require_bare(
    number: usize,
    row: &str,
    delimiter: Delimiter,
    above: [Option<&(usize, String)>; 2],
) -> Result<(), String> {
    let (names, width) = (FIELDS.join(","), delimiter.fields(row).len());
    // Prose has longer words than headings do.
    let might_name = |text: &str| {
        [delimiter, Delimiter::Blanks].iter().map(|delimiter| delimiter.fields(text)).any(|words| {
            let terse = words.iter().filter(|word| word.len() <= 2 || word.contains('_')).count();
            words.len() == width
                && count_numbers(&words) < 3
                && (2 * terse > width || !text.trim().contains(' '))
        })
    };
    match above.into_iter().flatten().find(|(_, text)| might_name(text)) {
        Some((line, _)) => {
            Err(format!("line {line}: Motes does not know these columns; name them like {names}"))
        }
        None if width != FIELDS.len() => Err(format!(
            "line {number}: without a header a table needs 7 columns, and this has {width}; add a header like {names}"
        )),
        None => Ok(()),
    }
}
