//! Changing the keys of a scene that is already loaded.

use super::source::Source;
use super::{Overrides, Scene, schema};
use crate::{Error, Result};

impl Scene {
    /// The scene as a file, with its overrides and its count, and with what was left to Motes
    /// still left open.
    pub(crate) fn as_written(&self) -> Result<String> {
        self.written.to_toml()
    }

    /// The scene as if its file had these changes. Its files are read again.
    pub(crate) fn edited(&self, changes: &Overrides) -> Result<Self> {
        let source = Source::from_text(self.name(), &self.as_written()?);
        Self::from_source(
            Source { folder: self.source.folder.clone(), shown_as: None, ..source },
            changes,
        )
    }

    /// The scene with these changes, and with every choice that Motes made for it kept. It can
    /// carry on a simulation, but not start one.
    pub(crate) fn with_live_changes(&self, changes: &Overrides) -> Result<Self> {
        let (text, input_summary) = (self.to_toml()?, self.family().input_summary());
        Self::restore(self.name(), &text, input_summary, &self.source.folder, changes)
    }

    /// Refuses changes to keys that are not live, since those decide how a simulation starts.
    pub(crate) fn require_live(&self, changes: &Overrides) -> Result<()> {
        let Some(key) = changes.keys().find(|key| !schema::is_live(key)) else { return Ok(()) };
        // A misspelt key is better told so.
        Source { overridden: changes.settings.clone(), ..self.source.clone() }.parse()?;
        let live: Vec<_> =
            ["time", self.family().name()].into_iter().flat_map(schema::live_keys).collect();
        Err(Error::input(format!(
            "`{key}` cannot change in a run that is under way; start a new run with `motes run`. The keys that can are {} and those of `view`",
            live.join(", ")
        )))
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
            for again in [Scene::edited, Scene::with_live_changes]
                .map(|edit| edit(&scene, &Overrides::default()).unwrap())
            {
                assert_eq!(again.to_toml().unwrap(), scene.to_toml().unwrap(), "{name}");
                // A checkpoint's scene is made as a retuned one is, and must look the same too.
                let solids = |scene: &Scene| -> Vec<_> {
                    scene
                        .family()
                        .look()
                        .solids
                        .iter()
                        .map(|solid| solid.surface().triangles)
                        .collect()
                };
                assert!(solids(&again) == solids(&scene), "{name}");
            }
        }
    }
}
