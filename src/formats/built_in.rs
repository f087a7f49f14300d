//! The files in `scenes/`, which are compiled into the program. A scene names one as `builtin:NAME`.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use crate::text::bytes;
use crate::{Error, Result};

pub static SCENES: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");

/// What follows `builtin:`, whether or not there is such a file.
pub fn unchecked_name(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix("builtin:")
}

/// The name of the built-in file that `path` means, if it means one or is in a built-in folder.
pub fn name(path: &Path) -> Option<&str> {
    let first = |name: &str| SCENES.contains(Path::new(name).iter().next().unwrap_or_default());
    unchecked_name(path).filter(|name| first(name))
}

/// Where a scene in `folder` finds the file that it calls `path`.
pub fn locate(folder: &Path, path: &Path) -> PathBuf {
    if name(path).is_some() { path.into() } else { folder.join(path) }
}

/// The whole of a file, built in or not, unless it is larger than `limit`.
pub fn read(path: &Path, limit: u64) -> Result<Cow<'static, [u8]>> {
    if let Some(file) = name(path).and_then(|name| SCENES.get_file(name)) {
        return Ok(file.contents().into());
    }
    let (mut content, unreadable) = (Vec::new(), |cause| Error::reading(path, cause));
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > limit
        || file.take(limit + 1).read_to_end(&mut content).map_err(unreadable)? as u64 > limit
    {
        return Err(Error::reading(
            path,
            format!("a file of this kind is at most {}", bytes(limit)),
        ));
    }
    Ok(content.into())
}

/// The same as text, from UTF-8 or from UTF-16 with a byte-order mark. A line that ends in CR alone gets LF
/// in its place.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let content = read(path, limit)?;
    let text = encoding_rs::UTF_8.decode(&content).0;
    let pieces: Vec<_> = text.split("\r\n").map(|piece| piece.replace('\r', "\n")).collect();
    Ok(pieces.join("\r\n"))
}
