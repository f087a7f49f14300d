//! Making a scene file for the user to edit.

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use toml_edit::visit_mut::{VisitMut, visit_table_like_kv_mut};
use toml_edit::{DocumentMut, Item, KeyMut};

use super::{Scene, schema};
use crate::formats::{self, built_in, write_atomically};
use crate::text::exact;
use crate::{Error, Result};

/// The first line of a run's `scene.toml`, which tells it from a user's own.
pub const SIGNATURE: &str = "# The scene of this run, as Motes resolved it.";

/// The keys whose values are paths.
const PATH_KEYS: [&str; 4] = ["bed", "file", "mesh", "source"];

/// A path without any `builtin:`.
fn plain(path: &Path) -> &Path {
    built_in::name(path).map_or(path, Path::new)
}

/// Gives a path's replacement, if it has one.
type NewPath<'a> = &'a dyn Fn(&Path) -> Option<String>;

struct ReplacePaths<'a>(NewPath<'a>);

/// A scene's text with other paths, and nothing else changed.
pub(super) fn with_paths(text: &str, new_path: NewPath) -> Result<String> {
    let mut document: DocumentMut =
        text.parse().map_err(|cause| Error::input(format!("{cause}")))?;
    ReplacePaths(new_path).visit_document_mut(&mut document);
    Ok(document.to_string())
}

impl VisitMut for ReplacePaths<'_> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut<'_>, item: &mut Item) {
        if let Some(value) = item.as_value_mut().filter(|_| PATH_KEYS.contains(&key.get()))
            && let Some(path) = value.as_str().and_then(|path| self.0(path.as_ref()))
        {
            let decor = value.decor().clone();
            *value = path.into();
            *value.decor_mut() = decor;
        }
        visit_table_like_kv_mut(self, key, item);
    }
}

fn commented(scene: &Scene) -> Result<String> {
    let mut text = scene.source.text.trim_start_matches(SIGNATURE).to_owned();
    if scene.source.shown_as.is_none() && scene.document().nbody.is_some() {
        let (dt, softening) =
            (exact(scene.time().fixed_dt()), exact(scene.family().physics().softening));
        let chosen = "# chosen from the bodies";
        let top = format!(
            "format = 1\n\n[time]\ndt = {dt}   {chosen}\n\n[nbody]\nsoftening = {softening}   {chosen}"
        );
        text = text.replacen("[nbody]", &top, 1);
    }
    let beside = |path: &Path| Some(plain(path).file_name()?.to_string_lossy().into_owned());
    let (mut text, heading) =
        (with_paths(&text, &beside)?, "\n# Every key that this scene can have:");
    if !text.contains(heading) {
        text += heading;
        for table in ["time", scene.family().name(), "view"].into_iter().flat_map(schema::tables) {
            let _ = write!(text, "\n#\n# {}", table.heading);
            for key in table.keys {
                let default = key.default.map_or(String::new(), |default| format!(" = {default}"));
                let unit = key.unit.map_or(String::new(), |unit| format!(" ({unit})"));
                let _ = write!(text, "\n#   {}{default}{unit}: {}", key.name, key.description);
            }
        }
        text.push('\n');
    }
    Ok(text)
}

/// Writes `scene` to `path` with its comments and a list of its keys, and copies its files beside
/// it. Nothing is replaced. Returns the files that were copied.
pub fn write(scene: &Scene, path: &Path) -> Result<Vec<PathBuf>> {
    let taken = |path: &Path| {
        Err(Error::input(format!(
            "{} exists already; choose another name or folder",
            path.display()
        )))
    };
    if path.symlink_metadata().is_ok() {
        return taken(path);
    }
    let (text, folder) = (commented(scene)?, path.parent().unwrap_or(path));
    let files = scene.family().files().into_iter().flat_map(formats::files_of);
    let content = |path: &Path| built_in::read(path, u64::MAX - 1);
    let mut copies: Vec<(PathBuf, PathBuf)> = Vec::new();
    for from in files {
        // Included kernels keep their places relative to the main one.
        let kernels = scene.family().kernel_files();
        let within = kernels
            .first()
            .and_then(|main| from.strip_prefix(main.parent()?).ok())
            .filter(|_| kernels.contains(&&*from));
        if within.is_some_and(|within| within.starts_with("..")) {
            let why = "it is included from outside the main kernel's folder, so it cannot be copied beside the scene";
            return Err(Error::reading(&from, why));
        }
        let to =
            folder.join(plain(within.unwrap_or(from.file_name().unwrap_or_default().as_ref())));
        let rival = copies
            .iter()
            .find(|(_, other)| *other == to)
            .map(|(other, _)| other)
            .or(to.exists().then_some(&to));
        match rival {
            None => copies.push((from, to)),
            Some(rival) if content(rival).ok() == content(&from).ok() => {}
            Some(rival) if *rival == to => return taken(&to),
            Some(rival) => {
                let (rival, from) = (rival.display(), from.display());
                return Err(Error::input(format!(
                    "{rival} and {from} have one name, so both cannot be copied beside the scene; rename one"
                )));
            }
        }
    }
    fs::create_dir_all(folder).map_err(|cause| Error::writing(folder, cause))?;
    for (from, to) in &copies {
        fs::create_dir_all(to.parent().unwrap_or(folder))
            .map_err(|cause| Error::writing(to, cause))?;
        let bytes = content(from)?;
        write_atomically(to, |out| out.write_all(&bytes))?;
    }
    write_atomically(path, |out| out.write_all(text.as_bytes()))?;
    Ok(copies.into_iter().map(|(_, to)| to).collect())
}
