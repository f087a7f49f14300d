//! The flags that choose a scene and a device, and the parsers of counts and sizes.

use std::path::PathBuf;

use super::terminal::{print_notes, warn};
use crate::compute::Tuning;
use crate::text::parse_count;
use crate::{Device, Overrides, Result, Scene};

pub fn count(text: &str) -> Result<usize, String> {
    parse_count(text).map(|count| usize::try_from(count).unwrap_or(usize::MAX))
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (16..=16_384).contains(side));
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a size such as 1920x1080, with sides of 16 to 16384".into())
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (key, value) =
        text.split_once('=').ok_or("expected KEY=VALUE, such as nbody.softening=0.01")?;
    Ok((key.into(), value.into()))
}

/// Changes to a scene's keys.
#[derive(clap::Args)]
pub struct OverrideFlags {
    /// The length of a sub-interval
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    dt: Option<String>,
    /// Sub-intervals in a step
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    substeps: Option<String>,
    /// Chooses all the random numbers
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<String>,
    /// Override a key by its dotted path; repeatable
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
}

impl OverrideFlags {
    pub fn overrides(&self, count: Option<usize>) -> Overrides {
        let flags =
            [("time.dt", &self.dt), ("time.substeps", &self.substeps), ("seed", &self.seed)];
        let flags = flags.into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
        let settings = self.settings.iter().map(|(key, value)| (key.as_str(), value)).chain(flags);
        let overrides =
            settings.fold(Overrides::default(), |all, (key, value)| all.set(key, value));
        count.into_iter().fold(overrides, Overrides::count)
    }
}

#[derive(clap::Args)]
pub struct DeviceFlag {
    /// An index from `motes devices`, gpu, cpu, or part of a name
    #[arg(long, env = "MOTES_DEVICE")]
    device: Option<String>,
}

impl DeviceFlag {
    /// The device that the user chose, if they did.
    pub fn chosen(&self) -> Result<Option<Device>> {
        self.device
            .as_deref()
            .filter(|selector| !selector.is_empty())
            .map(Device::for_this_rank)
            .transpose()
    }

    pub fn device(&self) -> Result<Device> {
        self.chosen()?.map_or_else(|| Device::for_this_rank(""), Ok)
    }
}

pub const SCENE_HELP: &str =
    "A built-in name (see `motes scenes`), a .toml scene, a .cl file, or a particle file";

/// A scene, its changes and its device.
#[derive(clap::Args)]
pub struct SceneFlags {
    #[arg(help = SCENE_HELP)]
    pub scene: PathBuf,
    /// The number of particles: 100000, 100k, 1.5M or 1e6
    #[arg(short = 'n', long, value_parser = count, allow_negative_numbers = true)]
    pub count: Option<usize>,
    #[command(flatten)]
    pub changes: OverrideFlags,
    #[command(flatten)]
    pub device: DeviceFlag,
}

impl SceneFlags {
    /// Loads the scene, and prints its notes.
    pub fn load(&self) -> Result<Scene> {
        self.load_in_direction(false)
    }

    /// The same, for a run that may be to a time below 0.
    pub fn load_in_direction(&self, is_backwards: bool) -> Result<Scene> {
        let overrides = self.changes.overrides(self.count);
        let overrides =
            if is_backwards { overrides.set("time.backwards", true) } else { overrides };
        let scene = Scene::load_with(&self.scene, &overrides)?;
        print_notes(&scene);
        Ok(scene)
    }
}

/// Fits a scene to a device, and warns of whatever that changes.
pub fn fit(scene: &Scene, tuning: Tuning) -> Result<Scene> {
    scene.fitted(tuning).inspect(|fitted| warn(fitted.warnings()))
}
