//! The extensions of files' names.

use std::path::{Path, PathBuf};

pub fn has_extension(path: &Path, any_of: &[&str]) -> bool {
    path.extension().is_some_and(|own| any_of.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// A `stem`, which may have dots of its own, with an extension after it.
pub fn with_ending(stem: &Path, extension: &str) -> PathBuf {
    let mut name = stem.as_os_str().to_owned();
    name.extend([".", extension].map(std::ffi::OsStr::new));
    name.into()
}
