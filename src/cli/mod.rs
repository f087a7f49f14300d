//! The command line: one file for each command.

mod bench;
mod check;
mod devices;
mod doctor;
mod flags;
mod run;
mod scenes;
mod terminal;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A fast particle simulator: gravity, water, flocks and fountains, on any OpenCL device.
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
}

/// Runs the `motes` command. It is public only so that the binary can call it.
pub fn main() -> ExitCode {
    let Cli { command, view } = Cli::parse();
    let outcome = match command.unwrap_or(Command::View(view)) {
        Command::View(args) => view::run(args),
        Command::Run(args) => run::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Check(args) => check::run(args),
        Command::Scenes(args) => scenes::run(args),
        Command::Devices(args) => devices::run(args),
        Command::Doctor(args) => doctor::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::tell("error", &error);
            error.exit_status().into()
        }
    }
}
