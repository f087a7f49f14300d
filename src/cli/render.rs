//! `motes render`

use std::path::PathBuf;

use nalgebra::Vector2;

use super::flags::{SceneFlags, fit, size};
use super::progress::Run;
use super::run::OutputFlags;
use super::signals;
use super::summary::Summary;
use super::terminal::{note, print};
use super::times::Length;
use crate::formats::has_extension;
use crate::formats::video::VideoFacts;
use crate::graphics::{Devices, Interop, Offscreen};
use crate::output::{Medium, Video};
use crate::render::{Output, Passes, Quality, SimulationView};
use crate::scene::Camera;
use crate::simulation::{Checkpoint, Goal};
use crate::solver::{Clock, tidy};
use crate::viewer::Origin;
use crate::{Error, Result, Scene, Simulation};

const MOST_FRAMES: f64 = 1e6;
/// In frames a second. Browsers slow down a GIF that asks for more.
const FASTEST_GIF: f64 = 50.0;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: SceneFlags,
    /// FILE.png, FILE.exr, FILE.mp4, FILE.gif, or a series such as frame-%04d.png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    length: Length,
    /// The picture's size in pixels [default: 1920x1080, the shape of the scene's image, or the size of its input video]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Leave the backdrop out of a PNG or an EXR
    #[arg(long)]
    transparent: bool,
    /// The video's length in seconds [default: 10, or that of the scene's input video]
    #[arg(long, value_name = "S", value_parser = positive)]
    duration: Option<f64>,
    /// Its frames a second [default: 30, 25 for a GIF, or that of the scene's input video]
    #[arg(long, value_name = "F", value_parser = positive)]
    fps: Option<f64>,
    /// Turn the camera this far round the scene during the video
    #[arg(long, value_name = "DEGREES", default_value = "0", value_parser = finite, allow_negative_numbers = true)]
    orbit: f64,
    /// Show the simulated time in a corner
    #[arg(long)]
    stamp: bool,
    /// Also write the files of `motes run` to this folder
    #[arg(long = "run-dir", value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    files: OutputFlags,
    /// How points get from OpenCL to OpenGL
    #[arg(long, value_enum, default_value_t = Interop::Auto)]
    interop: Interop,
}

fn finite(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| "expected a number".into())
}

fn positive(text: &str) -> Result<f64, String> {
    finite(text)
        .ok()
        .filter(|&number| number > 0.0)
        .ok_or_else(|| "expected a number above 0".into())
}

impl Args {
    /// The scene, and the checkpoint that it is from if a run was named.
    fn load(&self) -> Result<(Scene, Option<Checkpoint>)> {
        let origin = Origin {
            path: self.flags.scene.clone(),
            overrides: self.flags.changes.overrides(self.flags.count),
        };
        match origin.checkpoint() {
            Some(_) if self.folder.is_some() => Err(Error::input(
                "--run-dir starts a new run, so it needs a scene; `motes resume` continues this one",
            )),
            Some(path) => Ok((origin.load()?, Some(Checkpoint::open(&path)?))),
            None => Ok((self.flags.load_in_direction(self.length.is_backwards())?, None)),
        }
    }

    /// The frames a second, the number of frames, and where the simulation ends. `saved` is a checkpoint's clock.
    fn timing(
        &self,
        scene: &Scene,
        saved: Option<Clock>,
        medium: Medium,
    ) -> Result<(f64, usize, Goal)> {
        let (clock, steps) = saved
            .map_or((scene.start_clock(), scene.document().view.picture_steps), |clock| (clock, 0));
        let goal = self.length.goal(scene, clock, steps)?;
        if medium == Medium::Picture {
            return Ok((1.0, 1, goal));
        }
        let input = match scene.family().input_video() {
            Some((path, rate)) => Some((VideoFacts::of(path)?, rate)),
            None => None,
        };
        let fps = self.fps.unwrap_or(match (&input, medium) {
            (Some((video, _)), Medium::Gif) => video.fps.min(FASTEST_GIF),
            (Some((video, _)), _) => video.fps,
            (None, Medium::Gif) => 25.0,
            (None, _) => 30.0,
        });
        if medium == Medium::Gif && fps > FASTEST_GIF {
            return Err(Error::input(
                "a GIF plays at no more than 50 frames a second; lower --fps, or make an .mp4",
            ));
        }
        let duration = self.duration.unwrap_or(match input {
            // An input video plays at its own speed, with a frame at each end of the run.
            Some(_) if self.length.is_given() => {
                (goal.likely_time(scene, clock) - clock.time) / scene.time_rate() + 1.0 / fps
            }
            Some((video, rate)) => video.frames as f64 / rate / scene.time_rate(),
            None => 10.0,
        });
        let frames = (duration * fps).round().max(1.0);
        if frames > MOST_FRAMES {
            return Err(Error::input(
                "a video has at most a million frames; lower --duration or --fps",
            ));
        }

        let usual = Goal::until(tidy(clock.time + scene.time_rate() * (frames - 1.0) / fps));
        Ok((fps, frames as usize, if self.length.is_given() { goal } else { usual }))
    }
}

/// Steps to `goal`. Trails need a painting after each of the last steps before it.
fn advance_with_trails(run: &mut Run, view: &mut SimulationView, goal: Goal) -> Result<()> {
    let scene = view.simulation.scene().clone();
    let trail = f64::from(view.resolved_view().trail);
    if trail > 0.0 {
        let clock = view.simulation.clock();
        let trails_from = goal.likely_time(&scene, clock).min(goal.pause)
            - 1.2 * (trail + 1.0) * scene.usual_step();
        run.advance(&mut view.simulation, goal.pausing_at(trails_from.max(0.0)))?;
        while !goal.is_met(view.simulation.clock()) && !run.is_stopped() {
            let step = goal.within_step(&scene, view.simulation.clock());
            run.advance(&mut view.simulation, step)?;
            view.repaint(false)?;
        }
    }
    run.advance(&mut view.simulation, goal)
}

pub fn run(args: Args) -> Result<()> {
    let medium = Medium::of(&args.output, args.duration.or(args.fps).is_some())?;
    if args.transparent && matches!(medium, Medium::Mp4 | Medium::Gif) {
        return Err(Error::input(
            "--transparent needs a .png or an .exr; for a film, write a series with -o frame-%04d.png",
        ));
    }
    let output = Output {
        is_transparent: args.transparent,
        is_linear: has_extension(&args.output, &["exr"]),
    };
    let (scene, saved) = args.load()?;
    let resolved_view = scene.resolved_view()?;
    let size = args.size.unwrap_or_else(|| scene.picture_size(&resolved_view));
    let has_screen = scene.family().screen().is_some();
    let scene = scene.with_screen(scene.document().view.screen_for(size, false));
    let (fps, frames, goal) = args.timing(&scene, saved.as_ref().map(Checkpoint::clock), medium)?;
    let plan = args.files.plan(args.folder.as_deref(), &scene, goal)?;
    // OpenGL comes before any OpenCL call, since some drivers look for it as they load.
    let offscreen = Offscreen::open()?;
    let passes =
        Passes::new(Devices::new(&offscreen.gl, args.flags.device.chosen()?, args.interop)?);
    let on = &passes.devices.compute;
    passes.devices.require_size(size)?;
    let scene = fit(&scene, on.tuning)?;
    let fits = SimulationView::check_fits(&passes, &scene);
    let simulation = match saved {
        Some(saved) => saved.restore_for_viewing(&scene, on.clone(), args.flags.count, fits),
        None => fits.and_then(|()| Simulation::on(&scene, on.clone())),
    }?;
    simulation.notes().for_each(note);
    let mut view = SimulationView::new(&passes, simulation, Quality::Full)?;
    if args.stamp {
        let mut resolved_view = view.resolved_view().clone();
        resolved_view.view.stamp = true;
        view.set_view(resolved_view, Quality::Full)?;
    }
    let start = view.simulation.clock();
    let span = goal.likely_time(&scene, start) - start.time;
    if frames > 1 && span / ((frames - 1) as f64) < 0.999 * scene.family().usual_dt(&scene.time()) {
        note(
            "there are more frames than sub-intervals, so some repeat; shorten --dt or --duration",
        );
    }

    signals::defer();
    let mut video = Video::begin(&args.output, medium, size, fps)?;
    let recorder = plan.map(|plan| plan.begin(&view.simulation)).transpose()?;
    let mut run = Run::begin(&view.simulation, goal, recorder, args.files.checkpoints)?;
    let aim = |view: &mut SimulationView, frame: usize| {
        let camera = Camera::framing(view.resolved_view(), f64::from(size[0]) / f64::from(size[1]))
            .orbited(args.orbit.to_radians() * frame as f64 / frames as f64);
        let input = camera.viewer_input(view.resolved_view(), Vector2::zeros(), false);
        view.simulation.set_viewer_input(input);
        camera
    };
    let mut render_frames = || {
        for frame in 0..frames {
            let is_last = frame + 1 == frames;
            let due = if is_last {
                goal
            } else {
                goal.pausing_at(start.time + span * frame as f64 / (frames - 1) as f64)
            };
            // A picture that is added up on the screen needs its camera beforehand.
            if has_screen {
                aim(&mut view, frame);
            }
            advance_with_trails(&mut run, &mut view, due)?;
            if run.is_stopped() && frame > 0 {
                break;
            }
            if frame == 0 && view.resolved_view().look.is_guessed {
                view.repaint(false)?;
                view.refit()?;
            }
            let camera = aim(&mut view, frame);
            view.repaint(frame == 0)?;
            video.add(view.render_to_pixels(size, &camera, output)?)?;
        }
        Ok(())
    };
    // The frames before a failure are worth keeping.
    let rendered: Result<()> = render_frames();
    let written = match (video.frames, medium) {
        (0, _) => return rendered,
        (_, Medium::Picture) => args.output.display().to_string(),
        (count, Medium::Series) => {
            format!("{} to {}", video.path_of(0).display(), video.path_of(count - 1).display())
        }
        (count, _) => format!("{}, of {count} frames", args.output.display()),
    };
    if medium == Medium::Series && video.path_of(video.frames).exists() {
        note(format!(
            "{} and any after it are from an earlier series",
            video.path_of(video.frames).display()
        ));
    }
    let finished = video.finish().and_then(|()| print(format!("Wrote {written}")));
    rendered.and(finished)?;
    run.finish(&view.simulation, args.folder.map(|_| Summary::Text))
}
