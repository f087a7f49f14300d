//! `motes new`

use std::path::PathBuf;

use super::flags::SCENE_HELP;
use super::terminal::{print, print_notes, quoted};
use crate::scene::{catalogue, copy};
use crate::{Error, Result, Scene};

#[derive(clap::Args)]
pub struct Args {
    /// The scene file to make
    #[arg(value_name = "FILE.toml")]
    file: PathBuf,
    #[arg(long, value_name = "SCENE", default_value = catalogue::DEFAULT, help = SCENE_HELP)]
    from: PathBuf,
}

pub fn run(Args { file, from }: Args) -> Result<()> {
    if !crate::formats::has_extension(&file, &["toml"]) {
        return Err(Error::input(format!(
            "a scene file's name ends in .toml; try {}.toml",
            file.display()
        )));
    }
    let scene = Scene::load(from)?;
    print_notes(&scene);
    for copied in copy::write(&scene, &file)? {
        print(format!("Copied {}", copied.display()))?;
    }
    print(format!("Wrote {}. Edit it, then: motes view {}", file.display(), quoted(&file)))
}
