//! Giving a run's folder its own copies of the scene's input files, so that it can be moved.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Scene;
use super::copy::with_paths;
use crate::Result;
use crate::formats::{self, built_in};

/// The folder, within a run's, that holds the copies.
pub const INPUTS: &str = "inputs";

pub struct Input {
    pub source: PathBuf,
    /// Relative to the run's folder.
    pub place: PathBuf,
    /// Whether it is there already.
    pub is_in_place: bool,
}

/// Where each of a scene's files goes.
pub struct Bundle {
    pub inputs: Vec<Input>,
    /// What each path in the scene becomes. That of a numbered series stands for many inputs.
    places: HashMap<PathBuf, PathBuf>,
}

/// `path` with each `..` taken against the name before it.
fn normalised(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut whole, part| {
        if part != Component::ParentDir || !whole.pop() {
            whole.push(part);
        }
        whole
    })
}

impl Bundle {
    pub fn plan(scene: &Scene, folder: &Path) -> Self {
        let folder = fs::canonicalize(folder).ok();
        let within_folder = |file: &Path| {
            // A symbolic link is within the folder if either the link itself or its target is.
            let standing = fs::canonicalize(file.parent()?).ok()?.join(file.file_name()?);
            let mut places = fs::canonicalize(file).into_iter().chain([standing]);
            places.find_map(|place| Some(place.strip_prefix(folder.as_ref()?).ok()?.to_owned()))
        };
        // Kernels include one another by relative paths, so they keep their places among themselves.
        let kernels = scene.family().kernel_files();
        let whole: Vec<_> = kernels.iter().map(|kernel| normalised(kernel)).collect();
        let mut ancestors = whole.iter().take(1).flat_map(|main| main.ancestors().skip(1));
        let root = ancestors.find(|root| whole.iter().all(|kernel| kernel.starts_with(root)));
        let kernels_are_within = kernels.iter().all(|kernel| within_folder(kernel).is_some());

        let (mut inputs, mut seen, mut taken) = (Vec::new(), HashSet::new(), HashSet::new());
        let (files, mut places) = (scene.family().files().into_iter(), HashMap::new());
        for file in files.filter(|file| built_in::name(file).is_none() && seen.insert(*file)) {
            let is_kernel = kernels.contains(&file);
            let present = within_folder(file).filter(|_| kernels_are_within || !is_kernel);
            let name = match root.filter(|_| is_kernel) {
                Some(root) => normalised(file).strip_prefix(root).unwrap_or(file).to_owned(),
                None => file.file_name().unwrap_or_default().into(),
            };
            // A file's companions, such as a Tipsy file's `.param`, share its stem, so two inputs with one
            // stem go in different folders.
            let mut place = present.clone().unwrap_or(Path::new(INPUTS).join(&name));
            if !taken.insert(place.with_extension("")) && present.is_none() && !is_kernel {
                place = Path::new(INPUTS).join(inputs.len().to_string()).join(name);
            }
            inputs.extend(formats::files_of(file).into_iter().map(|source| Input {
                place: match source == file {
                    true => place.clone(),
                    false => place.with_file_name(source.file_name().unwrap_or_default()),
                },
                source,
                is_in_place: present.is_some(),
            }));
            places.insert(file.into(), place);
        }
        Self { inputs, places }
    }

    /// The scene as a file in the run's folder.
    pub fn to_toml(&self, scene: &Scene) -> Result<String> {
        with_paths(&scene.to_toml()?, &|path| {
            let parts: Vec<_> =
                self.places.get(path)?.iter().map(|part| part.to_string_lossy()).collect();
            // Every system reads this separator.
            Some(parts.join("/"))
        })
    }
}
