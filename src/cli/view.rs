//! `motes view`

use super::flags::SceneFlags;
use super::terminal::{note, print};
use crate::graphics::{Interop, Link, Window};
use crate::scene::catalogue;
use crate::text::{brief, grouped, rounded};
use crate::{Device, DeviceKind, Result, Scene, viewer};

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

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (16..=16_384).contains(side));
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a size such as 1920x1080, with sides of 16 to 16384".into())
}

pub fn run(args: Args) -> Result<()> {
    let mut scene = args.flags.load()?;
    // The window comes before any OpenCL call, since some drivers look for OpenGL as they load.
    let (window, events) = Window::open(args.size)?;
    let link = Link::new(&window, args.flags.device.chosen()?, args.interop)?;
    link.copying.iter().for_each(|why| note(format!("copying points through the host: {why}")));
    link.advice.iter().for_each(note);
    if args.flags.count.is_none() {
        scene = keep_interactive(scene, &link.compute.device);
    }
    let (device, mode) = (link.compute.device.name.clone(), link.mode());
    let options = viewer::Options { frames: args.frames, paused: args.paused };
    let shown = viewer::show(&scene, &window, events, link, options)?;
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
