//! A table as plain rows of numbers, with or without a header.

use std::io::Read;

use super::header::{
    MOST_TITLE_ROWS, comment, count_numbers, has_row_names, is_blank, is_numbering, is_subheading,
    numbering_doubt,
};
use super::lines::{Delimiter, Lines};
use super::numbers::Numbers;
use super::row;
use crate::formats::Array;

/// Chooses columns by their headings, if there are any. A gap is filled with 0, and no choice means all.
pub type Pick<'a> = &'a dyn Fn(Option<&[String]>) -> Result<Option<Vec<Option<usize>>>, String>;

/// A line of words above the first row.
struct Above {
    number: usize,
    text: String,
    is_comment: bool,
}

/// The fields in `line`, counting empty ones at its end.
fn padded_width(delimiter: Delimiter, line: &str) -> usize {
    let mut width = 0;
    delimiter.split(line, |_| width += 1);
    width
}

fn delimiter_of(line: &str, above: &[Above]) -> Delimiter {
    let first =
        |parts: &dyn Fn(Delimiter) -> bool| Delimiter::ALL.into_iter().find(|&by| parts(by));
    let parts = |by: Delimiter| by.fields(line).len() > 1;
    // A name may hold any of the other delimiters.
    let found =
        first(&|by| by != Delimiter::Blanks && parts(by) && count_numbers(&by.fields(line)) > 0)
            .or_else(|| first(&parts))
            .or_else(|| first(&|by| padded_width(by, line) > 1));
    // Under a lone heading, a comma is part of the number.
    let is_lone = count_numbers(&[line.trim()]) == 1
        && above.last().is_some_and(|last| !last.is_comment && !last.text.contains([',', ' ']));
    found
        .filter(|&found| found != Delimiter::Byte(b',') || !is_lone)
        .unwrap_or(Delimiter::Byte(b';'))
}

/// Whether these fields are data, if only the words that programs write for a missing number.
fn is_row(fields: &[&str]) -> bool {
    let is_missing = |field: &&str| ["NA", "N/A", "#N/A", "NULL", "null", "None"].contains(field);
    // Pandas' default header, with the empty heading of its index.
    let is_numbered = matches!(fields, ["", names @ ..] if is_numbering(names));
    count_numbers(fields) > 0 && !is_numbered || !fields.is_empty() && fields.iter().all(is_missing)
}

/// The header of `row`. A title comes before it and units after it, and NumPy writes it as a comment.
fn headings(
    above: &[Above],
    delimiter: Delimiter,
    row: &str,
) -> Result<Option<Vec<String>>, String> {
    let widths = delimiter.fields(row).len()..=padded_width(delimiter, row);
    let plain = || above.iter().filter(|line| !line.is_comment);
    let fitting = [delimiter, Delimiter::Blanks].into_iter().find_map(|by| {
        let mut candidates = plain().chain(above.iter().rev());
        Some((candidates.find(|line| widths.contains(&by.fields(&line.text).len()))?, by))
    });
    let Some((header, by)) = fitting.or(plain().next_back().map(|line| (line, delimiter))) else {
        return Ok(None);
    };
    let is_stray = |line: &&Above| {
        line.number > header.number
            && (line.text.trim() == "-" || !is_subheading(&by.fields(&line.text)))
    };
    if let Some(Above { number, text, .. }) = plain().find(is_stray) {
        return Err(format!(
            "line {number}: `{}` is under the header on line {}, and has no number; correct it, or start a title with #",
            text.chars().take(40).collect::<String>().escape_debug(),
            header.number
        ));
    }
    let mut names: Vec<_> = by.fields(&header.text).into_iter().map(String::from).collect();
    if has_row_names(delimiter, names.len(), row) {
        names.insert(0, String::new());
    }
    Ok(Some(names))
}

struct Layout {
    delimiter: Delimiter,
    headings: Vec<String>,
    picked: Vec<Option<usize>>,
}

impl Layout {
    /// From the first row, which is on line `number`.
    fn of(
        (number, row): (usize, &str),
        above: &[Above],
        pick: Pick,
        notes: &mut Vec<String>,
    ) -> Result<Self, String> {
        let delimiter = delimiter_of(row, above);
        let (fields, named) = (delimiter.fields(row), headings(above, delimiter, row)?);
        if named.is_none() && is_numbering(&fields) {
            // A short row is likely enough to be data.
            match fields.len() {
                ..3 => notes.push(numbering_doubt(number)),
                _ => return Err(numbering_doubt(number)),
            }
        }
        // Pandas and R give the rows' own names a first column with no heading.
        let first = usize::from(
            named.as_ref().is_some_and(|names| names.first().is_some_and(String::is_empty)),
        );
        let chosen = pick(named.as_ref().map(|names| &names[first..]))?;
        let numbered = || (1..=fields.len()).map(|column| format!("column {column}")).collect();
        let headings = named.unwrap_or_else(numbered);
        let chosen = chosen.unwrap_or((0..headings.len() - first).map(Some).collect());
        let picked = chosen.into_iter().map(|column| Some(first + column?)).collect();
        Ok(Self { delimiter, headings, picked })
    }
}

pub fn read_matrix(
    source: impl Read,
    pick: Pick,
    notes: &mut Vec<String>,
) -> Result<Array, String> {
    let (mut lines, mut numbers, mut values) = (Lines::new(source), Numbers::default(), Vec::new());
    let (mut above, mut layout) = (Vec::<Above>::new(), None::<Layout>);
    // The comments that look like rows, and a blank line since the last line of any other kind.
    let (mut commented_out, mut blank) = (Vec::new(), None);
    // What the next line is likely to be parted by, which decides where its quotes count.
    let mut likely = None;
    while let Some((number, line)) = lines.next(likely)? {
        if is_blank(&line) {
            let follows_table =
                layout.is_some() || above.last().is_some_and(|line| !line.is_comment);
            blank = blank.or(follows_table.then_some(number));
            continue;
        }
        let row = line.trim_start_matches(' ').split(" #").next().unwrap_or(&line);
        let remark = comment(&line);
        let Layout { delimiter, headings, picked } = match (&layout, remark) {
            (Some(layout), None) => layout,
            (None, None) if is_row(&delimiter_of(row, &above).fields(row)) => {
                layout.insert(Layout::of((number, row), &above, pick, notes)?)
            }
            _ => {
                let text = remark.unwrap_or(&line);
                let fields = delimiter_of(text, &[]).fields(text);
                let is_data = remark.is_some() && 2 * count_numbers(&fields) > fields.len();
                commented_out.extend(is_data.then_some(number));
                if layout.is_none() {
                    if above.len() == MOST_TITLE_ROWS {
                        break;
                    }
                    (blank, likely) = (None, remark.is_none().then(|| delimiter_of(text, &[])));
                    if !is_data {
                        above.push(Above {
                            number,
                            text: text.into(),
                            is_comment: remark.is_some(),
                        });
                    }
                }
                continue;
            }
        };
        likely = Some(*delimiter);
        if let Some(blank) = blank.take().filter(|_| headings.len() == 1) {
            return Err(format!(
                "line {blank} is empty, which in a table of one column may be a missing value; fill it or remove it"
            ));
        }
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
    let Layout { delimiter, headings, picked } = layout.ok_or("it has no rows of numbers")?;
    numbers.require_one_mark(delimiter == Delimiter::Byte(b';') && headings.len() > 1)?;
    notes.extend(row::passed_over(&commented_out));
    Ok(Array { shape: vec![values.len() / picked.len().max(1), picked.len()], values })
}
