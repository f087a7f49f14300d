//! Results go to standard output; notes go to standard error. In a divided run, only the first rank prints them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use crate::{Error, Result, Scene, ranks};

/// Prints a result. A reader that has gone away, as `head` does, is no failure.
pub fn print(text: impl Display) -> Result<()> {
    if !ranks::is_first() {
        return Ok(());
    }
    match writeln!(io::stdout(), "{text}") {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::writing("standard output".as_ref(), cause))
        }
        _ => Ok(()),
    }
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(serde_json::to_string(value).map_err(|cause| Error::writing("JSON".as_ref(), cause))?)
}

/// Prints rows with their columns lined up.
pub fn print_table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Result<()> {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    rows.iter().try_for_each(|row| {
        let cells: Vec<_> =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        print(cells.join("  ").trim_end())
    })
}

pub fn print_facts<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> Result<()> {
    print_table(facts.into_iter().map(|(label, value)| [label.into(), value]))
}

pub fn tell(kind: &str, text: impl Display) {
    if ranks::is_first() {
        let _ = writeln!(io::stderr(), "{kind}: {text}");
    }
}

/// Prints why a command has failed, from whichever rank knows.
pub fn print_error(error: &Error) {
    let place =
        if ranks::is_first() { String::new() } else { format!("on rank {}: ", ranks::rank()) };
    let _ = writeln!(io::stderr(), "error: {place}{error}");
}

pub fn note(text: impl Display) {
    tell("note", text);
}

/// Prints the warnings that have not been printed yet. A scene gains some on its way to a device.
pub fn warn(warnings: &[String]) {
    static TOLD: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut told = TOLD.lock().unwrap_or_else(PoisonError::into_inner);
    let new = warnings.iter().filter(|&warning| told.insert(warning.clone()));
    new.for_each(|warning| tell("warning", warning));
}

/// Prints a scene's notes and warnings.
pub fn print_notes(scene: &Scene) {
    scene.assumptions().for_each(note);
    warn(scene.warnings());
}

/// A path as it would be typed in a shell command.
pub fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into() };
    shlex::try_quote(&text).map_or(text.clone(), Into::into)
}
