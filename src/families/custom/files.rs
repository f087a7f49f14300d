//! Reading a custom scene's files: its kernels, and the arrays for its buffers.

use std::path::Path;
use std::sync::Arc;

use super::columns::BufferColumns;
use super::contents::holds_pixels;
use super::element::Element;
use super::flame;
use super::table::{BufferDeclaration, Custom};
use crate::compute::{included, relative};
use crate::formats::video::{VideoFacts, is_video};
use crate::formats::{self, Array, built_in, flam3, series};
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
    pub(super) fn read_sources(&mut self, notes: &mut Vec<String>) -> Result<()> {
        if flam3::is_genome(&self.source) {
            self.sources = flame::sources(&self.source, &self.main(), notes)?;
            self.source_files = vec![self.source.clone()];
            return Ok(());
        }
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
            .filter_map(|(name, declared)| Some((name, declared, declared.file_shape.as_ref()?)))
            .collect();
        let (mut count, mut grid) = (self.count, self.grid.clone());
        for (name, declared, shape) in loaded {
            let is_picture = declared.file.as_deref().is_some_and(holds_pixels);
            let has_lanes = is_picture
                || Element::parse(&declared.element).is_some_and(|element| element.lanes > 1);
            let axes = &shape[..shape.len().saturating_sub(has_lanes.into())];
            match (self.size_of(name, declared).as_str(), axes.len()) {
                (Some("grid"), 2 | 3) => grid = grid.or(Some(axes.iter().rev().copied().collect())),
                (_, 2) if is_picture && declared.size.is_none() && self.count.is_none() => {
                    grid = grid.or(Some(vec![axes[1], axes[0]]))
                }
                (Some("particles"), _) => count = count.or(shape.first().copied()),
                _ => {}
            }
        }
        (self.count, self.grid) = (count, grid);
    }
}

pub fn no_members(pattern: &Path) -> Error {
    Error::reading(pattern, "there is no file with such a name and a number in place of its %")
}

impl BufferDeclaration {
    pub(super) fn read_file(
        &mut self,
        name: &str,
        folder: &Path,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let Some(path) = self.file.as_ref().map(|file| built_in::locate(folder, file)) else {
            return Ok(());
        };
        let members = series::members(&path);
        self.file = Some(path.clone());
        self.located = (members.is_some() || is_video(&path)).then(|| path.clone());
        if is_video(&path) {
            let VideoFacts { size: [width, height], fps, .. } = VideoFacts::of(&path)?;
            (self.file_shape, self.fps) = (Some(vec![height, width, 4]), self.fps.or(Some(fps)));
            return Ok(());
        }
        let first = match &members {
            Some(members) => members.first().ok_or_else(|| no_members(&path))?,
            None => &path,
        };
        let array = self.read_array(name, first, notes)?;
        (self.file_shape, self.loaded) = (Some(array.shape.clone()), Some(Arc::new(array)));
        Ok(())
    }

    /// Reads its file, or one of its series.
    pub(super) fn read_array(
        &self,
        name: &str,
        path: &Path,
        notes: &mut Vec<String>,
    ) -> Result<Array> {
        let wanted = BufferColumns::new(name, Element::parse(&self.element), &self.columns);
        formats::read_array(path, &wanted, notes)
    }
}
