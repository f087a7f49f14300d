//! The built-in scenes, which are the files in `scenes/`.

use crate::formats::built_in::SCENES;

/// What `motes` shows when it is given no scene.
pub const DEFAULT: &str = "galaxy";

pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> =
        SCENES.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml")).collect();
    names.sort_unstable();
    names
}

pub fn text(name: &str) -> Option<&'static str> {
    SCENES.get_file(format!("{name}.toml"))?.contents_utf8()
}
