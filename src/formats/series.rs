//! Series of numbered files, which are named by a pattern such as `frame-%04d.png`.

use std::path::{Path, PathBuf};

use super::built_in::{self, SCENES};

/// What comes before a pattern's number, its digits, and what comes after.
pub fn numbering(path: &Path) -> Option<(&str, usize, &str)> {
    let (before, rest) = path.file_name()?.to_str()?.split_once('%')?;
    let (digits, after) = rest.split_once('d')?;
    if after.starts_with(char::is_alphabetic) {
        return None;
    }
    Some((before, if digits.is_empty() { 1 } else { digits.parse::<u8>().ok()?.into() }, after))
}

/// The files that a pattern stands for, in the order of their numbers, which may start anywhere and
/// have gaps. A file that itself has such a name is no pattern.
pub fn members(pattern: &Path) -> Option<Vec<PathBuf>> {
    let (before, _, after) = numbering(pattern).filter(|_| !pattern.exists())?;
    let folder = pattern.parent()?;
    let candidates: Vec<PathBuf> = match built_in::unchecked_name(folder) {
        Some(name) => {
            let files = SCENES.get_dir(name).into_iter().flat_map(|dir| dir.files());
            files.filter_map(|file| Some(folder.join(file.path().file_name()?))).collect()
        }
        None => folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect(),
    };
    let numbered = candidates.into_iter().filter_map(|path| {
        let digits = path.file_name()?.to_str()?.strip_prefix(before)?.strip_suffix(after)?;
        Some((digits.parse::<u64>().ok()?, path))
    });
    let mut numbered: Vec<_> = numbered.collect();
    numbered.sort();
    Some(numbered.into_iter().map(|(_, path)| path).collect())
}
