//! `motes view`

use super::flags::{SceneFlags, size};
use super::terminal::{note, print, tell};
use crate::Result;
use crate::graphics::{Devices, Interop, Window};
use crate::numeric::quantile;
use crate::render::{Passes, Quality};
use crate::scene::catalogue;
use crate::text::{brief, point};
use crate::viewer::{self, Options, Origin, ViewerSummary};

#[derive(clap::Args)]
#[command(mut_arg("scene", |scene| scene.required(false).default_value(catalogue::DEFAULT)))]
pub struct Args {
    #[command(flatten)]
    flags: SceneFlags,
    /// How points get from OpenCL to OpenGL
    #[arg(long, value_enum, default_value_t = Interop::Auto)]
    interop: Interop,
    /// Close after drawing this many frames, and print their times
    #[arg(long, value_name = "K", value_parser = crate::text::parse_count)]
    frames: Option<u64>,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// Start with the panel hidden
    #[arg(long)]
    no_panel: bool,
    /// How much effort goes into the picture [default: full, or fast on a software renderer]
    #[arg(long, value_enum)]
    quality: Option<Quality>,
    /// The window's size in pixels [default: 1280x720 times the screen's scale]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    size: Option<[u32; 2]>,
}

impl Args {
    /// What was typed for the scene, if no scene or file has that name.
    pub fn unknown_name(&self) -> Option<&str> {
        let scene = &self.flags.scene;
        scene.to_str().filter(|name| catalogue::text(name).is_none() && !scene.exists())
    }
}

pub fn run(args: Args) -> Result<()> {
    let SceneFlags { scene: path, count, changes, device } = args.flags;
    let origin = Origin { path, overrides: changes.overrides(count) };
    let scene = origin.load()?;
    // The window comes before any OpenCL call, since some drivers look for OpenGL as they load.
    let (window, events) = Window::open(args.size)?;
    let devices = Devices::new(&window.gl(), device.chosen()?, args.interop)?;
    devices.copying.iter().for_each(|why| note(format!("copying points through the host: {why}")));
    devices.advice.iter().for_each(note);
    let usual = if devices.is_software() { Quality::Fast } else { Quality::Full };
    if args.quality.is_none() && usual == Quality::Fast {
        note(
            "OpenGL runs in software here, so the viewer uses cheaper styles; --quality full and `motes render` do not",
        );
    }
    if !origin.is_built_in() {
        let frame = scene.resolved_view()?.coloring.frame;
        let (centre, radius) = (point(frame.origin.into()), brief(frame.length));
        note(format!("the camera looks at {centre}, and takes in a radius of {radius}"));
    }
    let place = format!("{}, {}", devices.compute.device.name, devices.mode());
    let options = Options {
        frames: args.frames,
        paused: args.paused,
        has_panel: !args.no_panel,
        quality: args.quality.unwrap_or(usual),
        tell: |kind, text| tell(kind, text),
    };
    report(&viewer::run(origin, scene, (&window, events), Passes::new(devices), options)?, &place)
}

fn report(shown: &ViewerSummary, place: &str) -> Result<()> {
    let ViewerSummary { scene, count, frames, frame_times, seconds, steps, time, .. } = shown;
    let fps = brief(*frames as f64 / seconds.max(1e-9));
    let (seconds, time) = (brief(*seconds), brief(*time));
    print(format!(
        "{scene}: {count} on {place}; {frames} frames in {seconds} s ({fps} fps); {steps} steps to time {time}"
    ))?;
    if frame_times.is_empty() {
        return Ok(());
    }
    let ms = |seconds: f64| brief(1e3 * seconds);
    let [median, p99, longest] =
        [0.5, 0.99, 1.0].map(|part| ms(quantile(frame_times.iter().copied(), part)));
    print(format!(
        "frame times: median {median} ms, 99th percentile {p99} ms, longest {longest} ms; means of {} ms to simulate and {} ms to draw",
        ms(shown.simulating / (*steps).max(1) as f64),
        ms(shown.drawing / *frames as f64),
    ))
}
