//! A table as particles.

use std::io::Read;

use super::header::{Above, Expected, Preamble};
use super::lines::Delimiter;
use super::reader::Table;
use super::row::{count_numbers, is_mostly_numbers};
use crate::Particles;
use crate::formats::Request;
use crate::formats::columns::{Columns, STATE_THE_COLUMNS};
use crate::formats::extras::Extras;
use crate::formats::headings::{FIELDS, field_named, name_and_unit, vector_named, with_unit};
use crate::particles::units::{LENGTH, MASS, SPEED};

/// The words above a table, each with its line and the word before it.
fn words(preamble: &Preamble) -> impl Iterator<Item = (usize, &str, &str)> {
    preamble.above.iter().flat_map(|line| {
        let words = line
            .text
            .split(|c: char| !c.is_alphabetic() && !"_/[(".contains(c))
            .filter(|word| !word.is_empty());
        words.scan("", |last, word| Some((line.number, std::mem::replace(last, word), word)))
    })
}

/// A line that mentions the columns in some other way than the order of `FIELDS`.
fn line_with_another_order(preamble: &Preamble) -> Option<usize> {
    // In `total mass` or `the x-y plane`, the words are not about columns.
    let has_all_axes = ["x", "y", "z"]
        .iter()
        .all(|axis| words(preamble).any(|(.., word)| word.eq_ignore_ascii_case(axis)));
    let may_be_column = |&(_, before, word): &(usize, &str, &str)| {
        !["in", "equal", "total"].iter().any(|other| before.eq_ignore_ascii_case(other))
            && !word.starts_with(['[', '('])
            && (word.len() > 1 || has_all_axes)
    };
    let mut mentions = Vec::new();
    for (line, _, word) in words(preamble).filter(may_be_column) {
        let of_vector = || field_named(vector_named(word).filter(|_| word.len() > 1)?[0]);
        let field = field_named(word).or_else(of_vector);
        mentions.extend(
            field
                .filter(|field| mentions.iter().all(|(known, _)| known != field))
                .map(|field| (field, line)),
        );
    }
    let is_usual = mentions.is_sorted() && (mentions.len() <= 3 || mentions[0].0 == 0);
    mentions.first().filter(|_| !is_usual).map(|&(_, line)| line)
}

/// Checks that a table without a header can be read as mass, position and velocity. It must have seven
/// columns, and no line above it may seem to name them differently.
fn require_usual_columns(preamble: &Preamble) -> Result<(), String> {
    let (number, width) = (preamble.first_row.0, preamble.first_fields().len());
    // Prose has longer words than headings do.
    let might_name = |line: &&Above| {
        [preamble.delimiter, Delimiter::Blanks].iter().map(|by| by.fields(&line.text)).any(
            |words| {
                let terse =
                    words.iter().filter(|word| word.len() <= 2 || word.contains('_')).count();
                words.len() == width
                    && count_numbers(&words) < 3
                    && (2 * terse > width || !line.text.trim().contains(' '))
            },
        )
    };
    let last =
        [false, true].map(|kind| preamble.above.iter().rfind(|line| line.is_comment == kind));
    let naming = last.into_iter().flatten().find(might_name).map(|line| line.number);
    match naming.or_else(|| line_with_another_order(preamble)) {
        Some(line) => Err(format!(
            "line {line} seems to describe the columns, and Motes cannot tell what they are; {STATE_THE_COLUMNS}"
        )),
        None if width != FIELDS.len() => Err(format!(
            "line {number}: without a header a table needs 7 columns, and this has {width}; {STATE_THE_COLUMNS}"
        )),
        None => Ok(()),
    }
}

/// Whether a line under no sure header is a row. The columns that are passed over may hold anything.
fn is_row(fields: &[&str], stated: &[String]) -> bool {
    let used = fields.iter().zip(stated).filter(|(_, name)| field_named(name).is_some());
    let used: Vec<_> = used.map(|(&field, _)| field).collect();
    let least = if stated.is_empty() { 3 } else { stated.len().clamp(2, 3) };
    fields.len() == stated.len() && is_mostly_numbers(&used)
        || count_numbers(fields) >= least && is_mostly_numbers(fields)
}

fn require_width(preamble: &Preamble, stated: &[String]) -> Result<(), String> {
    let (number, width, count) =
        (preamble.first_row.0, preamble.first_fields().len(), stated.len());
    let why = || {
        format!(
            "line {number} has {width} values, but `columns` lists {count}; list every column, with \"\" for one to pass over"
        )
    };
    if (width..=preamble.delimiter.padded_width(&preamble.first_row.1)).contains(&count) {
        Ok(())
    } else {
        Err(why())
    }
}

/// The scene's names for the columns, with the header's units where it gives none.
fn restated(preamble: &Preamble, stated: &[String]) -> Result<Vec<String>, String> {
    require_width(preamble, stated)?;
    let own = preamble
        .header
        .as_ref()
        .map(|header| &header.headings)
        .filter(|own| own.len() == stated.len());
    let names = stated.iter().enumerate().map(|(column, name)| {
        let unit = own.map_or(String::new(), |own| name_and_unit(&own[column]).1);
        let takes_unit = !unit.is_empty()
            && field_named(name).is_some()
            && !name.contains('[')
            && name_and_unit(name).1.is_empty();
        if takes_unit { with_unit(name, &unit) } else { name.clone() }
    });
    Ok(names.collect())
}

/// Says so if the lines above a table mention a unit that its columns do not carry.
fn note_on_units(preamble: &Preamble, headings: &[String], request: Request) -> Option<String> {
    let system = request.physics.system?;
    let is_foreign = |word: &str| {
        [MASS, LENGTH, SPEED]
            .iter()
            .any(|&kind| system.factor(word, kind).is_some_and(|factor| factor != 1.0))
    };
    let mut mentions =
        words(preamble).map(|(line, _, word)| (line, word.trim_start_matches(['[', '('])));
    let (line, unit) = mentions.find(|(_, word)| word.len() > 1 && is_foreign(word))?;
    headings.iter().all(|heading| name_and_unit(heading).1.is_empty()).then(|| {
        format!("line {line} mentions `{unit}`, but the columns carry no units, so they are taken to be in the scene's. To convert them, state them with the key `columns`, like \"x [pc]\"")
    })
}

pub fn read(
    source: impl Read,
    request: Request,
    notes: &mut Vec<String>,
) -> Result<Particles, String> {
    let stated = request.columns;
    let expected = Expected {
        is_known: &|heading| field_named(heading).is_some(),
        is_row: &|fields| is_row(fields, stated),
        check_unnamed: &|preamble| {
            if stated.is_empty() {
                require_usual_columns(preamble)
            } else {
                require_width(preamble, stated)
            }
        },
    };
    let table = Table::open(source, &expected, notes)?;
    let preamble = &table.preamble;
    let header = preamble.header.as_ref().filter(|header| header.is_sure());
    // The lines under a plain header give its units.
    let plain_header = preamble
        .above
        .iter()
        .find(|line| !line.is_comment && header.is_some_and(|header| header.line == line.number));
    let is_title = |line: &&Above| {
        !line.is_comment && plain_header.is_none_or(|header| line.number < header.number)
    };
    if let [first, rest @ ..] = &preamble.above.iter().filter(is_title).collect::<Vec<_>>()[..] {
        notes.push(format!(
            "passed over {} line(s) above the rows, from line {}",
            rest.len() + 1,
            first.number
        ));
    }
    let headings = match header {
        _ if !stated.is_empty() => restated(preamble, stated)?,
        Some(header) => header.headings.clone(),
        None => Columns::assumed_headings(notes),
    };
    let place = header
        .filter(|_| stated.is_empty())
        .map_or(String::new(), |header| format!("line {}: ", header.line));
    let mut extras = Extras::among(&headings, |_| false, request);
    let columns = Columns::named(&headings, &extras, request, notes).map_err(|why| place + &why)?;
    notes.extend(note_on_units(preamble, &headings, request));
    let mut particles = Particles::default();
    table.read_rows(&headings, notes, |mut row| {
        extras.push(|column| row.cell(column));
        columns
            .push(&mut particles, |column| row.value(column))
            .map_err(|(column, why)| row.locate(column, why))
    })?;
    extras.add_to(&mut particles, notes);
    Ok(particles)
}
