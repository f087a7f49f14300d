//! Telling a file's kind by its name.

use std::path::Path;

pub fn has_extension(path: &Path, any_of: &[&str]) -> bool {
    path.extension().is_some_and(|own| any_of.iter().any(|it| own.eq_ignore_ascii_case(it)))
}
