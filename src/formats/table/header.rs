//! Finding where a table's rows begin, and what its columns are called.

use std::io::Read;

use super::ecsv;
use super::lines::{Delimiter, Lines};
use super::row::{
    comment, count_numbers, delimiter_of, has_data, is_blank, is_mostly_numbers, is_subheading,
};
use crate::formats::headings::with_unit;

/// The most title rows that may stand above a table. Comments and blank rows are not counted.
const MOST_TITLE_ROWS: usize = 1000;
/// The most comments that are tried as a header, from each end of a long run of them.
const MOST_COMMENTED_HEADERS: usize = 64;

/// A line above the first row.
pub struct Above {
    pub number: usize,
    pub text: String,
    pub is_comment: bool,
}

/// A line that names columns.
#[derive(Clone)]
pub struct Header {
    pub line: usize,
    pub delimiter: Delimiter,
    pub headings: Vec<String>,
    /// How many of the headings the reader recognises. A line with two or more is a *sure* header; with
    /// fewer, it may be only a title.
    known: usize,
}

/// All that is known of a table before its rows are read: the lines above them, the header, and the first
/// row.
pub struct Preamble {
    pub above: Vec<Above>,
    pub header: Option<Header>,
    pub delimiter: Delimiter,
    pub first_row: (usize, String),
    /// A blank line between the header and the first row.
    pub gap: Option<usize>,
}

/// What a reader knows of the tables that it takes.
pub struct Expected<'a> {
    pub is_known: &'a dyn Fn(&str) -> bool,
    /// Whether a line that holds some data is the first row, and not a title, when no sure header has been
    /// seen.
    pub is_row: &'a dyn Fn(&[&str]) -> bool,
    /// Checks that a table can be read without a sure header. If it cannot, the search goes on, and the error
    /// is reported only if no sure header follows.
    pub check_unnamed: &'a dyn Fn(&Preamble) -> Result<(), String>,
}

impl Header {
    fn cut(line: usize, text: &str, delimiter: Delimiter, expected: &Expected) -> Self {
        let (mut headings, mut is_open) = (Vec::<String>::new(), false);
        for field in delimiter.fields(text) {
            // Blanks also part a name from its unit.
            match headings.last_mut() {
                Some(last)
                    if delimiter == Delimiter::Blanks
                        && (is_open || field.starts_with(['[', '('])) =>
                {
                    last.extend([" ", field]);
                }
                _ => headings.push(field.into()),
            }
            is_open = field
                .rfind(['[', '(', ']', ')'])
                .map_or(is_open, |at| field[at..].starts_with(['[', '(']));
        }
        let known = headings.iter().filter(|heading| (expected.is_known)(heading)).count();
        Self { line, delimiter, headings, known }
    }

    /// The ways of splitting a line into fields that make it a sure header, the likeliest first.
    fn readings(line: usize, text: &str, expected: &Expected) -> Vec<Self> {
        let text = text.trim_start_matches(['#', '%']).split(" #").next().unwrap_or("");
        let labelled =
            text.split_once(':').filter(|(label, _)| label.trim().chars().all(char::is_alphabetic));
        let text = labelled.map_or(text, |(_, rest)| rest);
        let cuts =
            Delimiter::ALL.into_iter().map(|delimiter| Self::cut(line, text, delimiter, expected));
        let mut readings: Vec<_> = cuts.filter(Self::is_sure).collect();
        // Blanks would also split `x, y, z`, so they count only where nothing else does.
        readings.sort_by_key(|header| {
            (header.delimiter == Delimiter::Blanks, usize::MAX - header.known)
        });
        readings
    }

    pub fn is_sure(&self) -> bool {
        self.known >= 2
    }

    /// The delimiter that cuts `row` into this header's columns: its own, the row's, or blanks, since
    /// tabs may be repeated to line columns up.
    fn fit(&self, row: &str, own: Delimiter) -> Option<Delimiter> {
        let padded = (self.delimiter == Delimiter::Byte(b'\t')).then_some(Delimiter::Blanks);
        let fits = |by: Delimiter| by.fields(row).len() == self.headings.len();
        let is_padded = || self.delimiter.fields(row).len() > self.headings.len();
        let others = padded.filter(|_| is_padded()).into_iter().chain([own]);
        [self.delimiter].into_iter().chain(others).find(|&by| fits(by))
    }

    /// Takes the units from a row or a comment under it, or from an ECSV header.
    fn take_units(&mut self, above: &[Above]) -> Result<(), String> {
        let comments = above.iter().take_while(|line| line.is_comment);
        let named = ecsv::units(comments.map(|line| line.text.as_str()))?;
        let mut units: Vec<_> =
            self.headings.iter().map(|name| named.get(name).map(String::as_str)).collect();
        for line in above.iter().filter(|line| line.number > self.line) {
            let fields = self.delimiter.fields(&line.text);
            if is_subheading(&fields) && (!line.is_comment || fields.len() == units.len()) {
                let given = fields.iter().map(|unit| unit.trim_matches(['[', ']', '(', ')']));
                for (unit, given) in units.iter_mut().zip(given) {
                    *unit = unit.or(given.contains(char::is_alphabetic).then_some(given));
                }
            }
        }
        for (heading, unit) in self.headings.iter_mut().zip(units) {
            *heading = unit.map_or(heading.clone(), |unit| with_unit(heading, unit));
        }
        Ok(())
    }
}

impl Preamble {
    pub fn first_fields(&self) -> Vec<&str> {
        self.delimiter.fields(without_remark(&self.first_row.1))
    }

    /// The comments that could be the header, as NumPy writes it. Other comments may mention columns too, so
    /// one counts only if half of its words, or four, are known headings.
    fn commented_headers(&self, expected: &Expected) -> impl Iterator<Item = Header> {
        let (first, rest) = self.above.split_at(self.above.len().min(MOST_COMMENTED_HEADERS));
        let lines = first.iter().chain(rest.iter().rev().take(MOST_COMMENTED_HEADERS));
        let comments = lines.filter(|line| line.is_comment);
        let readings =
            comments.flat_map(|line| Header::readings(line.number, &line.text, expected));
        readings.filter(|header| 2 * header.known >= header.headings.len().min(8))
    }

    /// A header of unknown names: the first title, or else the last comment, with as many fields as
    /// the first row.
    fn unsure_header(&self, expected: &Expected) -> Option<Header> {
        let row = without_remark(&self.first_row.1);
        let widths = self.first_fields().len()..=self.delimiter.padded_width(row);
        let titles = || self.above.iter().filter(|line| !line.is_comment);
        let fitting = [self.delimiter, Delimiter::Blanks].into_iter().find_map(|by| {
            let mut candidates =
                titles().chain(self.above.iter().rev().take(MOST_COMMENTED_HEADERS));
            let fits = |line: &&Above| {
                let fields = by.fields(&line.text);
                widths.contains(&fields.len()) && !(line.is_comment && is_mostly_numbers(&fields))
            };
            Some((candidates.find(fits)?, by))
        });
        let (line, delimiter) =
            fitting.or(titles().next_back().map(|line| (line, self.delimiter)))?;
        let headings: Vec<_> = delimiter.fields(&line.text).into_iter().map(String::from).collect();
        let known = headings.iter().filter(|heading| (expected.is_known)(heading)).count().min(1);
        Some(Header { line: line.number, delimiter, headings, known })
    }

    fn completed(mut self) -> Result<Self, String> {
        if let Some(header) = &mut self.header {
            header.take_units(&self.above)?;
            // R writes no heading for the names of its rows.
            let (delimiter, row) = (self.delimiter, &self.first_row.1);
            if delimiter == Delimiter::Blanks
                && row.starts_with('"')
                && delimiter.fields(row).len() == header.headings.len() + 1
            {
                header.headings.insert(0, String::new());
            }
        }
        Ok(self)
    }
}

fn without_remark(line: &str) -> &str {
    line.trim_start_matches(' ').split(" #").next().unwrap_or(line)
}

/// The delimiter that a line such as `sep=;` declares, as Excel reads it at the top of a file.
fn declared_delimiter(line: &str) -> Option<Delimiter> {
    let byte = line.trim_start_matches('"').strip_prefix("sep=")?.bytes().next()?;
    Some(Delimiter::Byte(byte)).filter(|delimiter| Delimiter::ALL.contains(delimiter))
}

/// Reads up to and including the first row.
///
/// Each line is blank, a comment, a header, a title or the first row. The first row is the first line of data
/// under a sure header, which may be in a comment. Without such a header, it is the first line that the
/// reader accepts as a row.
pub fn find(lines: &mut Lines<impl Read>, expected: &Expected) -> Result<Preamble, String> {
    let mut preamble = Preamble {
        above: Vec::new(),
        header: None,
        delimiter: Delimiter::Blanks,
        first_row: Default::default(),
        gap: None,
    };
    // The readings of the last plain line that is a sure header.
    let mut named = Vec::<Header>::new();
    let (mut doubt, mut titles, mut declared) = (None, 0, None);
    while let Some((number, line)) = lines.next(Some(preamble.delimiter).filter(|_| titles > 0))? {
        if line.contains('\0') {
            return Err(
                "this is not a text table. Export it as CSV, or give it its usual extension".into(),
            );
        }
        if number == 1
            && let Some(delimiter) = declared_delimiter(&line)
        {
            declared = Some(delimiter);
            continue;
        }
        if is_blank(&line) {
            preamble.gap = preamble.gap.or(preamble
                .above
                .last()
                .filter(|last| !last.is_comment)
                .map(|_| number));
            continue;
        }
        if let Some(text) = comment(&line) {
            preamble.above.push(Above { number, text: text.into(), is_comment: true });
            preamble.gap = None;
            continue;
        }
        let row = without_remark(&line);
        // Under a lone heading, a comma is part of the number.
        let is_lone = count_numbers(&[row.trim()]) == 1
            && preamble
                .above
                .last()
                .is_some_and(|last| !last.is_comment && !last.text.contains([',', ' ']));
        let own = Some(delimiter_of(row)).filter(|&by| by != Delimiter::Byte(b',') || !is_lone);
        (preamble.delimiter, preamble.first_row) =
            (declared.or(own).unwrap_or(Delimiter::Byte(b';')), (number, line.to_string()));
        let (fields, own) = (preamble.delimiter.fields(row), preamble.delimiter);
        let readings = if is_mostly_numbers(&fields) {
            Vec::new()
        } else {
            Header::readings(number, &line, expected)
        };
        let fitting = |header: &Header| Some((header.fit(row, own)?, header.clone()));

        let sure = match named.first() {
            _ if !readings.is_empty() => None,
            Some(likeliest) if is_subheading(&likeliest.delimiter.fields(row)) => None,
            // A row that lacks a value must not be cut another way to make it fit.
            Some(likeliest)
                if likeliest.delimiter.padded_width(row) == likeliest.headings.len() =>
            {
                Some((likeliest.delimiter, likeliest.clone()))
            }
            Some(likeliest) => {
                named.iter().find_map(fitting).or(Some((likeliest.delimiter, likeliest.clone())))
            }
            None if doubt.is_some() || count_numbers(&fields) < 2 => None,
            None => preamble
                .commented_headers(expected)
                .filter_map(|header| fitting(&header))
                .max_by_key(|(_, header)| {
                    (header.known, header.line, header.delimiter != Delimiter::Blanks)
                }),
        };
        if let Some((delimiter, header)) = sure {
            return Preamble { header: Some(header), delimiter, ..preamble }.completed();
        }
        let is_row = has_data(&fields) && (expected.is_row)(&fields);
        if is_row && named.is_empty() && readings.is_empty() && doubt.is_none() {
            preamble.header = preamble.unsure_header(expected);
            match (expected.check_unnamed)(&preamble) {
                Ok(()) => return preamble.completed(),
                Err(why) => doubt = Some(why),
            }
        }
        named = if readings.is_empty() { named } else { readings };
        preamble.delimiter = named.first().map_or(own, |header| header.delimiter);
        preamble.above.push(Above { number, text: line.to_string(), is_comment: false });
        (preamble.gap, titles) = (None, titles + 1);
        if titles > MOST_TITLE_ROWS {
            break;
        }
    }
    let empty = named
        .first()
        .map(|header| format!("there are no rows under the header on line {}", header.line));
    Err(empty.or(doubt).unwrap_or("there is no table of numbers here".into()))
}
