//! What a family's table of parameters must provide, as one trait for each kind of caller.
//!
//! A scene that is loaded calls `read_files`, then `rescale` if a count was given, then `resolve` and
//! `validate`. Once a device is known, it calls `fit` and then `solver`.

use std::path::Path;

use super::clock::Time;
use super::look::Look;
use super::measures::{Analysis, Measures};
use super::stepping::{MeshKind, Solver, SolverContext};

use crate::compute::{Layout, Tuning};
use crate::formats::Physics;
use crate::geometry::{Domain, Triangle, Vec3};
use crate::particles::{PARTICLES, State, Table};
use crate::{Column, Error, Particles, Result};

/// A family's table in a scene. Unless a method says otherwise, it is called only after `resolve`.
pub trait Family: Dynamics + InputFiles + Appearance + Reporting {}

impl<T: Dynamics + InputFiles + Appearance + Reporting> Family for T {}

/// The physics: what a simulation needs.
pub trait Dynamics {
    /// The table's name.
    fn name(&self) -> &'static str;

    /// What the scene's numbers mean. This can be asked before `resolve`.
    fn physics(&self) -> Physics {
        Physics::default()
    }

    /// Changes the resolution to `count` particles, keeping the physics. It comes before `resolve`.
    fn rescale(&mut self, count: usize) -> Result<()>;

    /// Checks keys against one another, and fills in the values that the scene left to Motes.
    fn resolve(&mut self, seed: u64, time: &mut Time, notes: &mut Vec<String>) -> Result<()>;

    /// Refuses, or warns of, values that would give wrong results. It also runs when live keys
    /// change, so it may use only the table and the summary of its input files.
    fn validate(&self, _time: &Time, _warnings: &mut Vec<String>) -> Result<()> {
        Ok(())
    }

    /// Makes the choices that depend on the device, and checks them. A second call changes nothing.
    fn fit(&mut self, _tuning: Tuning, _warnings: &mut Vec<String>) -> Result<()> {
        Ok(())
    }

    /// The part of the scene, if any, that keeps it from being divided among ranks.
    fn indivisible_part(&self, _time: &Time) -> Option<String> {
        Some(format!("a {} scene", self.name()))
    }

    /// The simulated time at the start.
    fn start_time(&self) -> f64 {
        0.0
    }

    /// Whether it can run backwards in time.
    fn is_reversible(&self) -> bool {
        false
    }

    /// The number of particles at the start.
    fn count(&self) -> usize;

    /// The value in a column of the state for a particle that a program adds without it.
    fn usual_value(&self, _column: &str) -> f64 {
        0.0
    }

    /// Updates the table to describe `particles`, after a caller has added some, removed some or changed
    /// their masses at the time `now`. The table can then continue a simulation, but not start one.
    fn adopt(&mut self, _particles: &Table, _time: Time, _now: f64) -> Result<()> {
        Err(Error::input(format!(
            "in a {} scene the number of particles and their masses are fixed; start a new simulation to change them",
            self.name()
        )))
    }

    /// Updates the table, and `state` too, for a state that holds only a sample of the particles. The sample
    /// can then be drawn, but not stepped.
    fn thin(&mut self, state: &mut State, time: Time, now: f64) -> Result<()> {
        self.adopt(state.table(PARTICLES)?, time, now)
    }

    /// The scene's box, if it has one. The solver keeps particles inside it along each periodic axis, and in
    /// its plane if it is flat.
    fn domain(&self) -> Option<Domain> {
        None
    }

    /// The length of a sub-interval or, where it adapts, the most that it can be.
    fn longest_dt(&self, time: &Time) -> f64 {
        time.fixed_dt()
    }

    /// What a sub-interval is likely to be.
    fn usual_dt(&self, time: &Time) -> f64 {
        self.longest_dt(time)
    }

    /// Declares a solver and its buffers, without touching a device.
    fn solver(&self, context: &SolverContext, layout: &mut Layout) -> Box<dyn Solver>;
}

/// The files that a table names: what loading and saving a scene need.
pub trait InputFiles {
    /// Reads the files, whose paths are relative to `folder`. It comes before `resolve`.
    fn read_files(&mut self, _folder: &Path, _notes: &mut Vec<String>) -> Result<()> {
        Ok(())
    }

    /// Every file that was read.
    fn files(&self) -> Vec<&Path> {
        Vec::new()
    }

    /// Those of `files` that hold kernels, which can change without losing the state.
    fn kernel_files(&self) -> Vec<&Path> {
        Vec::new()
    }

    /// What `resolve` learnt from the input files that is not in the table's keys. Checkpoints hold it, so
    /// that a run resumes without those files.
    fn input_summary(&self) -> serde_json::Value {
        serde_json::Value::Null
    }

    /// Restores what was learnt from the input files, so that a run resumes without them. It takes
    /// the place of `read_files`, and the table cannot then start a new run.
    fn restore_input_summary(&mut self, _summary: serde_json::Value) -> serde_json::Result<()> {
        Ok(())
    }

    /// Finds the files that a run goes on reading, such as a video. It follows `restore_input_summary`.
    fn locate_files(&mut self, _folder: &Path) {}
}

/// The look: what the viewer and the renderer need.
pub trait Appearance {
    /// How the scene is drawn, where its `[view]` does not say.
    fn look(&self) -> Look;

    /// How far the whole scene has been moved at this time, as a tank is by shaking.
    fn displacement(&self, _time: f64) -> Vec3 {
        Vec3::zeros()
    }

    /// The video that the scene reads, if any, and how many of its frames pass in a unit of simulated time.
    fn input_video(&self) -> Option<(&Path, f64)> {
        None
    }

    /// The size in pixels of the image, in a scene whose kernels draw directly on the screen.
    fn screen(&self) -> Option<[u32; 2]> {
        None
    }

    /// Changes the size of that image.
    fn set_screen(&mut self, _pixels: [u32; 2]) {}

    /// About how many particles these many CPU cores can step 30 times a second.
    fn interactive_count(&self, cores: usize, time: &Time) -> usize;

    /// Whether the viewer may call `rescale` without being asked to.
    fn rescales_unasked(&self) -> bool {
        true
    }

    /// The table's JSON Schema for the panel, where the scene itself declares its parameters.
    fn panel_schema(&self) -> Option<serde_json::Value> {
        None
    }
}

/// What the command line prints and writes about a scene.
pub trait Reporting {
    /// The plural noun for what `Dynamics::count` counts, such as "cells".
    fn count_noun(&self) -> &'static str {
        "particles"
    }

    /// The measure that says how many of those there are now, if the run itself adds or removes some.
    fn count_measure(&self) -> Option<&'static str> {
        None
    }

    /// What the table resolved to, as labelled lines for `motes check`.
    fn facts(&self, time: &Time) -> Vec<(&'static str, String)>;

    /// Whether its solver has `arrays`.
    fn has_arrays(&self) -> bool {
        false
    }

    /// `None` if the scene has no gauges. Otherwise, the time between their readings, if the scene sets one.
    fn gauge_period(&self) -> Option<Option<f64>> {
        None
    }

    /// Whether its solver has `events`.
    fn has_events(&self) -> bool {
        false
    }

    /// The surfaces that a run writes to `solids.stl`.
    fn solids(&self) -> Vec<Triangle> {
        Vec::new()
    }

    /// The meshes that a run writes beside each state.
    fn meshes(&self) -> Vec<MeshKind> {
        Vec::new()
    }

    /// The tables that a run writes beside each state.
    fn analyses(&self) -> Vec<Analysis> {
        Vec::new()
    }

    /// Works out one of the `analyses`. Every rank calls it with its own particles, and only the first rank's
    /// result is complete.
    fn analyse(&self, _analysis: Analysis, _particles: &Particles) -> Option<Vec<Column>> {
        None
    }

    /// Judges a run by its first and last measures. It returns figures for the summary, such as the drift in
    /// energy, and adds to `warnings`.
    fn review(&self, _first: &Measures, _last: &Measures, _warnings: &mut Vec<String>) -> Measures {
        Vec::new()
    }

    /// What to change when the simulation blows up.
    fn blow_up_advice(&self) -> &'static str {
        "shorten the sub-interval with --dt, and look for extreme values in the scene"
    }
}
