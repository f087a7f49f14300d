//! Flags that several commands share.

use std::path::PathBuf;

use super::terminal::note;
use crate::simulation::Goal;
use crate::text::parse_count;
use crate::{Device, Overrides, Result, Scene, Simulation};

pub fn count(text: &str) -> Result<usize, String> {
    parse_count(text).map(|count| usize::try_from(count).unwrap_or(usize::MAX))
}

pub fn time(text: &str) -> Result<f64, String> {
    let time = text.trim().parse().ok().filter(|time: &f64| time.is_finite() && *time >= 0.0);
    time.ok_or_else(|| "a time is a number, 0 or more".into())
}

pub fn period(text: &str) -> Result<f64, String> {
    time(text).ok().filter(|&time| time > 0.0).ok_or_else(|| "it must be a number above 0".into())
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (key, value) =
        text.split_once('=').ok_or("expected KEY=VALUE, such as nbody.softening=0.01")?;
    Ok((key.into(), value.into()))
}

/// Changes to a scene's keys.
#[derive(clap::Args)]
pub struct Changes {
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

impl Changes {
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
        self.device.as_deref().filter(|selector| !selector.is_empty()).map(Device::find).transpose()
    }

    pub fn device(&self) -> Result<Device> {
        self.chosen()?.map_or_else(Device::best, Ok)
    }
}

pub const SCENE_HELP: &str =
    "A built-in name (see `motes scenes`), a .toml scene, or a particle file";

/// A scene, its changes and its device.
#[derive(clap::Args)]
pub struct SceneFlags {
    #[arg(help = SCENE_HELP)]
    pub scene: PathBuf,
    /// The number of particles: 100000, 100k, 1.5M or 1e6
    #[arg(short = 'n', long, value_parser = count, allow_negative_numbers = true)]
    pub count: Option<usize>,
    #[command(flatten)]
    pub changes: Changes,
    #[command(flatten)]
    pub device: DeviceFlag,
}

impl SceneFlags {
    /// Loads the scene, and prints its notes.
    pub fn load(&self) -> Result<Scene> {
        let scene = Scene::load_with(&self.scene, &self.changes.overrides(self.count))?;
        scene.notes().for_each(note);
        Ok(scene)
    }
}

/// How far to go.
#[derive(Clone, Copy, clap::Args)]
#[group(id = "length", multiple = false)]
pub struct Length {
    /// Take this many steps
    #[arg(long, value_name = "K", value_parser = parse_count, allow_negative_numbers = true)]
    pub steps: Option<u64>,
    /// Stop at exactly this simulated time
    #[arg(long, value_name = "T", value_parser = time, allow_negative_numbers = true)]
    pub until: Option<f64>,
}

impl Length {
    pub fn goal(self, simulation: &Simulation) -> Option<Goal> {
        self.until.map(Goal::until).or(self.steps.map(|steps| simulation.after_steps(steps)))
    }
}
