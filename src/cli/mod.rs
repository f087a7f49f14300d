//! The command line: one file for each command.

mod bench;
mod check;
mod completions;
mod convert;
mod devices;
mod doctor;
mod flags;
mod new;
#[cfg(not(feature = "viewer"))]
mod no_viewer;
mod plot;
mod progress;
#[cfg(feature = "viewer")]
mod render;
mod resume;
mod run;
mod scenes;
mod signals;
mod summary;
mod terminal;
mod times;
#[cfg(feature = "viewer")]
mod view;

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser, Subcommand};
#[cfg(not(feature = "viewer"))]
use {no_viewer as render, no_viewer as view};

use crate::ranks::{self, Launch};
use crate::{Error, Result};

/// A fast particle simulator: gravity, water, flocks, fountains and your own kernels, on any OpenCL device.
///
/// With no command, `motes [SCENE]` is `motes view [SCENE]`.
#[derive(Parser)]
#[command(name = "motes", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Watch a scene in a window
    View(view::Args),
    /// Run a scene without a window, and write its results
    Run(run::Args),
    /// Continue a run from its checkpoint
    Resume(resume::Args),
    /// Make a picture or a video of a scene, with no window
    Render(render::Args),
    /// Draw a run's diagnostics or gauges as a chart
    Plot(plot::Args),
    /// Convert a particle file to another format
    Convert(convert::Args),
    /// Make a commented scene file to edit
    New(new::Args),
    /// Measure how fast a scene runs
    Bench(bench::Args),
    /// Validate a scene, and print what it resolves to
    Check(check::Args),
    /// List the built-in scenes
    Scenes(scenes::Args),
    /// List the OpenCL devices
    Devices(devices::Args),
    /// Check the drivers, buffer sharing, and every kernel against its reference
    Doctor(doctor::Args),
    /// Print the JSON Schema of scene files, for editors
    Schema,
    /// Print a shell's completion script
    Completions(completions::Args),
}

/// Runs the `motes` command. It is public only so that the binary can call it.
pub fn main() -> ExitCode {
    command_line(std::env::args_os()).into()
}

/// The same for the Python package, which has its own arguments. It returns the exit status.
pub fn command_line(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Cli { command, view } = Cli::parse_from(arguments);
    let cli = Cli::command();
    let meant = command.is_none().then(|| view.unknown_name()).flatten().and_then(|typed| {
        crate::text::nearest(typed, cli.get_subcommands().map(clap::Command::get_name))
    });
    if matches!(command, Some(Command::Run(_) | Command::Resume(_) | Command::Render(_))) {
        signals::listen();
    }
    let command = command.unwrap_or(Command::View(view));
    if let Some(launch) = Launch::find()
        && let Err(error) = join_ranks(&command, launch)
    {
        // A launcher ends every rank once one has ended, so the first must have time to say why.
        match launch.rank {
            0 => terminal::print_error(&error),
            _ => std::thread::sleep(Duration::from_secs(1)),
        }
        return error.exit_status();
    }
    let outcome = match command {
        Command::View(args) => view::run(args),
        Command::Run(args) => run::run(args),
        Command::Resume(args) => resume::run(args),
        Command::Render(args) => render::run(args),
        Command::Plot(args) => plot::run(args),
        Command::Convert(args) => convert::run(args),
        Command::New(args) => new::run(args),
        Command::Schema => terminal::print(format_args!("{:#}", crate::scene::schema::published())),
        Command::Completions(args) => completions::run(args, cli.clone()),
        Command::Bench(args) => bench::run(args),
        Command::Check(args) => check::run(args),
        Command::Scenes(args) => scenes::run(args),
        Command::Devices(args) => devices::run(args),
        Command::Doctor(args) => doctor::run(args),
    };
    ranks::leave(outcome.as_ref().map_or_else(Error::exit_status, |()| 0), || {
        let Err(error) = &outcome else { return };
        terminal::print_error(error);
        meant
            .iter()
            .for_each(|name| terminal::note(format!("there is also a command `motes {name}`")));
    })
}

/// Joins the other ranks of a `launch`, for a command that they share.
fn join_ranks(command: &Command, launch: Launch) -> Result<()> {
    match command {
        Command::Run(_)
        | Command::Resume(_)
        | Command::Bench(_)
        | Command::Check(_)
        | Command::Doctor(_) => ranks::join(launch),
        Command::View(_)
        | Command::Render(_)
        | Command::Plot(_)
        | Command::Convert(_)
        | Command::New(_) => Err(Error::input(format!(
            "only `run`, `resume`, `bench`, `check` and `doctor` can be divided among ranks. Start this command without a launcher or, if each rank is meant to do its own, set {}=1",
            Launch::INDEPENDENT
        ))),
        _ => Ok(()),
    }
}
