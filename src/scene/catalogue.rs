//! The built-in scenes, which are the files in `scenes/`.

use serde::Serialize;

use super::source::Source;
use crate::Result;
use crate::formats::built_in::SCENES;

/// What `iter` shows when it is given no scene.
pub const DEFAULT: &str = "galaxy";

#[derive(Serialize)]
pub struct Entry {
    pub name: &'static str,
    pub family: &'static str,
    pub description: String,
}

pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> =
        SCENES.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml")).collect();
    names.sort_unstable();
    names
}

pub fn text(name: &str) -> Option<&'static str> {
    SCENES.get_file(format!("{name}.toml"))?.contents_utf8()
}

pub fn entries() -> Result<Vec<Entry>> {
    let entry = |name: &'static str| {
        let document = Source::open(name.as_ref())?.parse()?;
        Ok(Entry { name, family: document.family().name(), description: document.description })
    };
    names().into_iter().map(entry).collect()
}
