//! `motes view`

use super::flags::{SceneFlags, fit, size};
use super::terminal::{note, print};
use crate::graphics::{Interop, Link, Window};
use crate::scene::catalogue;
use crate::simulation::Checkpoint;
use crate::text::{brief, grouped, rounded};
use crate::{Device, DeviceKind, Result, Scene, output, viewer};

#[derive(clap::Args)]
#[command(mut_arg("scene", |scene| scene.required(false).default_value(catalogue::DEFAULT)))]
pub struct Args {
    #[command(flatten)]
    flags: SceneFlags,
    /// How points get from OpenCL to OpenGL
    #[arg(long, value_enum, default_value_t = Interop::Auto)]
    interop: Interop,
    /// Close after drawing this many frames
    #[arg(long, value_name = "K", value_parser = crate::text::parse_count)]
    frames: Option<u64>,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// The window's size in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
}

pub fn run(args: Args) -> Result<()> {
    let SceneFlags { scene: named, count, changes, .. } = &args.flags;
    let is_built_in = named.to_str().and_then(catalogue::text).is_some();
    let checkpoint = output::checkpoint_at(named).filter(|_| !is_built_in);
    let mut scene = match &checkpoint {
        Some(path) => Checkpoint::open(path)?.scene(&changes.overrides(*count))?,
        None => args.flags.load()?,
    };
    // The window comes before any OpenCL call, since some drivers look for OpenGL as they load.
    let (window, events) = Window::open(args.size)?;
    let link = Link::new(&window, args.flags.device.chosen()?, args.interop)?;
    link.copying.iter().for_each(|why| note(format!("copying points through the host: {why}")));
    link.advice.iter().for_each(note);
    if count.is_none() && checkpoint.is_none() {
        scene = keep_interactive(scene, &link.compute.device);
    }
    if !is_built_in {
        let frame = scene.staging()?.frame;
        let [x, y, z] = frame.origin.data.0[0].map(brief);
        note(format!(
            "the camera looks at ({x}, {y}, {z}), and takes in a radius of {}",
            brief(frame.length)
        ));
    }
    let (device, mode) = (link.compute.device.name.clone(), link.mode());
    let options = viewer::Options { frames: args.frames, paused: args.paused };
    let origin = viewer::Origin { scene: fit(&scene, link.compute.tuning)?, checkpoint };
    let shown = viewer::show(&origin, &window, events, link, options)?;
    print(format!(
        "{}: {} particles on {device}, {mode}; {} frames in {} s ({} fps); {} steps to time {}",
        scene.name(),
        grouped(scene.count() as u64),
        shown.frames,
        brief(shown.seconds),
        brief(shown.frames as f64 / shown.seconds),
        shown.steps,
        brief(shown.time),
    ))
}

/// Lowers the count on a CPU. A scene that cannot be scaled is left as it is.
fn keep_interactive(scene: Scene, device: &Device) -> Scene {
    let affordable = scene.family().interactive_count(device.compute_units as usize, &scene.time());
    let affordable = rounded(affordable.max(1000) as f64, 2) as usize;
    if device.kind != DeviceKind::Cpu || scene.count() <= affordable {
        return scene;
    }
    let Ok(smaller) = scene.with_count(affordable) else { return scene };
    let (fewer, all) = (grouped(smaller.count() as u64), grouped(scene.count() as u64));
    note(format!(
        "lowered the count from {all} to {fewer} to stay interactive on a CPU; -n overrides this"
    ));
    smaller
}
