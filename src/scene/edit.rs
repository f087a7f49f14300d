//! Changing the keys of a scene that is already loaded.

use super::document::Document;
use super::source::Source;
use super::{Overrides, Scene};
use crate::{Error, Result};

pub(super) fn to_toml(document: &Document) -> Result<String> {
    toml::to_string(document)
        .map_err(|cause| Error::input(format!("the scene cannot be saved: {cause}")))
}

impl Scene {
    /// The scene as a file, with its overrides and its count, and with what was left to Motes
    /// still left open.
    pub(crate) fn as_written(&self) -> Result<String> {
        to_toml(&self.written)
    }

    /// The scene as if its file had these changes. Its files are read again.
    pub(crate) fn edited(&self, changes: &Overrides) -> Result<Self> {
        let source =
            Source { shown_as: None, ..Source::from_text(self.name(), &self.as_written()?) };
        Self::from_source(source, changes)
    }

    /// The scene with these changes, and with every choice that Motes made for it kept. It can
    /// carry on a simulation, but not start one.
    pub(crate) fn retuned(&self, changes: &Overrides) -> Result<Self> {
        Self::from_memo(self.name(), &self.to_toml()?, self.family().memo(), changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::catalogue;

    #[test]
    fn an_edit_that_changes_nothing_gives_the_same_scene_even_at_another_count() {
        for name in catalogue::names() {
            let scene = Scene::load_with(name, &Overrides::default().count(700))
                .or_else(|_| Scene::load(name))
                .unwrap();
            for again in [Scene::edited, Scene::retuned]
                .map(|edit| edit(&scene, &Overrides::default()).unwrap())
            {
                assert_eq!(again.to_toml().unwrap(), scene.to_toml().unwrap(), "{name}");
                // A checkpoint's scene is made as a retuned one is, and must look the same too.
                let solids = |scene: &Scene| -> Vec<_> {
                    scene.family().look().solids.iter().map(|mesh| mesh.triangles.clone()).collect()
                };
                assert!(solids(&again) == solids(&scene), "{name}");
            }
        }
    }
}
