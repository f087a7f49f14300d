//! Describing the built-in scenes, without resolving them.

use serde::Serialize;

use super::catalogue;
use super::source::Source;
use crate::Result;

#[derive(Serialize)]
pub struct Entry {
    pub name: &'static str,
    pub family: &'static str,
    pub description: String,
}

pub fn entries() -> Result<Vec<Entry>> {
    let entry = |name: &'static str| {
        let document = Source::open(name.as_ref())?.parse()?;
        Ok(Entry { name, family: document.family().name(), description: document.description })
    };
    catalogue::names().into_iter().map(entry).collect()
}
