//! Reading a custom scene's files: its kernels, and the arrays for its buffers.

use std::path::Path;
use std::sync::Arc;

use super::columns::Wanted;
use super::contents::is_png;
use super::element::Element;
use super::table::{BufferDeclaration, Custom};
use crate::compute::{included, relative};
use crate::formats::{self, built_in};
use crate::{Error, Result};

const LARGEST_SOURCE: u64 = 4 << 20;
const MOST_SOURCES: usize = 256;

impl Custom {
    /// The name of the main source among `sources`.
    pub(super) fn main(&self) -> String {
        let name = built_in::name(&self.source).map(Path::new).unwrap_or(&self.source);
        name.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Reads the main source and all that it includes. What is missing is left to the compiler, since
    /// an `#include` may be in a comment or a branch that is not taken.
    pub(super) fn read_sources(&mut self) -> Result<()> {
        let folder = self.source.parent().unwrap_or(&self.source);
        let mut waiting = vec![(self.main(), self.source.clone())];
        (self.sources, self.source_files) = Default::default();
        while let Some((name, path)) = waiting.pop() {
            if self.sources.len() >= MOST_SOURCES {
                return Err(Error::reading(
                    &self.source,
                    format!("it includes over {MOST_SOURCES} files"),
                ));
            }
            if self.sources.contains_key(&name) {
                continue;
            }
            let text = built_in::read_text(&path, LARGEST_SOURCE)?;
            let names = text.lines().filter_map(included).map(|other| relative(&name, other));
            waiting.extend(
                names
                    .map(|name| (name.clone(), folder.join(name)))
                    .filter(|(_, path)| path.is_file()),
            );
            self.sources.insert(name, text);
            self.source_files.push(path);
        }
        Ok(())
    }

    /// Takes the count and the grid from the buffers' files, where the scene gives neither.
    pub(super) fn learn_sizes(&mut self) {
        let loaded: Vec<_> = self
            .buffers
            .iter()
            .filter_map(|(name, declared)| Some((name, declared, declared.loaded.as_ref()?)))
            .collect();
        let (mut count, mut grid) = (self.count, self.grid.clone());
        for (name, declared, array) in loaded {
            let is_picture = declared.file.as_deref().is_some_and(is_png);
            let has_lanes = is_picture
                || Element::parse(&declared.element).is_some_and(|element| element.lanes > 1);
            let axes = &array.shape[..array.shape.len().saturating_sub(has_lanes.into())];
            match (self.size_of(name, declared).as_str(), axes.len()) {
                (Some("grid"), 2 | 3) => grid = grid.or(Some(axes.iter().rev().copied().collect())),
                (_, 2) if is_picture && declared.size.is_none() && self.count.is_none() => {
                    grid = grid.or(Some(vec![axes[1], axes[0]]))
                }
                (Some("particles"), _) => count = count.or(array.shape.first().copied()),
                _ => {}
            }
        }
        (self.count, self.grid) = (count, grid);
    }
}

impl BufferDeclaration {
    pub(super) fn read_file(
        &mut self,
        name: &str,
        folder: &Path,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let Some(path) = &mut self.file else { return Ok(()) };
        *path = folder.join(&path);
        let wanted = Wanted::new(name, Element::parse(&self.element), &self.columns);
        self.loaded = Some(Arc::new(formats::read_array(path, &wanted, notes)?));
        Ok(())
    }
}
