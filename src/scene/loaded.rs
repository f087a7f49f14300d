//! A scene that has been loaded, checked and resolved.

use std::path::Path;

use super::document::Document;
use super::overrides::Overrides;
use super::source::Source;
use super::view::ResolvedView;
use crate::compute::Tuning;
use crate::families::nbody::Nbody;
use crate::formats::video::VideoFacts;
use crate::particles::{MAX_PARTICLES, State, Table};
use crate::solver::{Clock, Family, Time};
use crate::text::grouped;
use crate::{Error, Particles, Result, UnitSystem, ranks};

/// What to simulate: a family of particles with its parameters, checked and ready to run.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(super) source: Source,
    /// As the user wrote it, with overrides and the contents of its files.
    pub(super) written: Document,
    /// The same, with every choice that was left to Motes made.
    resolved: Document,
    /// The notes from reading the input files, and then those from resolving. Only the second change with the
    /// count.
    notes: [Vec<String>; 2],
    /// What may make the results wrong.
    warnings: Vec<String>,
}

impl Scene {
    /// Loads a built-in scene by name, a `.toml` scene file, or a particle file.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(name_or_path, &Overrides::default())
    }

    /// Loads a scene with some of its keys changed.
    pub fn load_with(name_or_path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self> {
        Self::from_source(Source::open(name_or_path.as_ref())?, overrides)
    }

    /// Reads a scene from TOML text. Paths in it are relative to the working directory.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::from_toml_with(text, &Overrides::default())
    }

    /// The same, with some of its keys changed.
    pub fn from_toml_with(text: &str, overrides: &Overrides) -> Result<Self> {
        Self::from_source(Source::from_text("scene", text), overrides)
    }

    /// An N-body scene of these bodies, with the choices that a file of them would get.
    ///
    /// They need positions and masses. Their ids are passed over, their velocities may be empty, and
    /// they may have the columns `kind` and `softening`.
    pub fn from_particles(particles: Particles, overrides: &Overrides) -> Result<Self> {
        let source = Source::of_bodies(overrides);
        let (mut written, mut notes) = (source.parse()?, Vec::new());
        let nbody = written.nbody.as_mut().expect("the text has this table");
        nbody.list(particles).map_err(|error| source.locate(error))?;
        written.family_mut().read_files(&source.folder, &mut notes)?;
        Self::resolve(source, written, overrides.count, notes)?.validated()
    }

    /// The `[nbody]` table that `from_particles` would make, before it has any bodies.
    pub(crate) fn bare_nbody(overrides: &Overrides) -> Result<Nbody> {
        Ok(Source::of_bodies(overrides).parse()?.nbody.expect("the text has this table"))
    }

    /// The units of the scene that [`from_particles`](Self::from_particles) would make.
    pub fn units_for_particles(overrides: &Overrides) -> Result<UnitSystem> {
        Ok(UnitSystem(Self::bare_nbody(overrides)?.system()))
    }

    /// The clock at its start.
    pub(crate) fn start_clock(&self) -> Clock {
        Clock::starting_at(self.family().start_time())
    }

    /// The units that its numbers are in.
    pub fn units(&self) -> UnitSystem {
        UnitSystem(self.family().physics().system)
    }

    /// The scene for continuing from `clock` with these `particles`, which a caller has changed. If
    /// `is_reversed`, time runs the other way in it.
    pub(crate) fn adopting(
        &self,
        particles: &Table,
        clock: Clock,
        is_reversed: bool,
    ) -> Result<Self> {
        let mut scene = self.clone();
        scene.resolved.time.backwards ^= is_reversed;
        let time = scene.time();
        scene.resolved.family_mut().adopt(particles, time, time.signed(clock.time))?;
        scene.warnings.clear();
        scene.validated()
    }

    /// The scene of a `state` that has only a sample of this one's particles, at the time of `clock`.
    pub(crate) fn thinned(&self, state: &mut State, clock: Clock) -> Result<Self> {
        let (mut scene, time) = (self.clone(), self.time());
        scene.resolved.family_mut().thin(state, time, time.signed(clock.time)).map(|()| scene)
    }

    /// A checkpoint's scene, from its `to_toml` and the summary of its input files. No files are read, and its
    /// paths are relative to `folder`. It is checked only if `overrides` change the physics, since a
    /// run that has started must always open.
    pub(crate) fn restore(
        name: &str,
        text: &str,
        input_summary: serde_json::Value,
        folder: &Path,
        overrides: &Overrides,
    ) -> Result<Self> {
        let source = Source {
            folder: folder.into(),
            overridden: overrides.settings.clone(),
            shown_as: None,
            ..Source::from_text(name, text)
        };
        let mut written = source.parse()?;
        written
            .family_mut()
            .restore_input_summary(input_summary)
            .map_err(|cause| Error::input(format!("{name}: {cause}")))?;
        written.family_mut().locate_files(folder);
        let scene = Self::resolve(source, written, None, Vec::new())?;
        if overrides.changes_only_the_view() { Ok(scene) } else { scene.validated() }
    }

    pub(super) fn from_source(mut source: Source, overrides: &Overrides) -> Result<Self> {
        source.overridden = overrides.settings.clone();
        let mut written = source.parse()?;
        source.check_variations(&written)?;
        let mut notes = Vec::new();
        written.family_mut().read_files(&source.folder, &mut notes)?;
        Self::resolve(source, written, overrides.count, notes)?.validated()
    }

    fn resolve(
        source: Source,
        mut written: Document,
        count: Option<usize>,
        file_notes: Vec<String>,
    ) -> Result<Self> {
        let mut notes = Vec::new();
        let mut resolve = || {
            if let Some(count) = count {
                require_allowed(count)?;
                written.family_mut().rescale(count)?;
            }
            let mut resolved = written.clone();
            resolved.apply_top_level_keys()?;
            let mut time = resolved.time;
            resolved.family_mut().resolve(written.seed, &mut time, &mut notes)?;
            resolved.time = Time { substeps: time.substeps.max(1), ..time };
            resolved.view.resolve(resolved.family().look())?;
            Ok(resolved)
        };
        let resolved = resolve().map_err(|error| source.locate(error))?;
        Ok(Self { source, written, resolved, notes: [file_notes, notes], warnings: Vec::new() })
    }

    fn validated(mut self) -> Result<Self> {
        require_allowed(self.count()).map_err(|error| self.locate(error))?;
        let Self { source, resolved, warnings, .. } = &mut self;
        resolved
            .family()
            .validate(&resolved.time, warnings)
            .map_err(|error| source.locate(error))?;
        Ok(self)
    }

    /// The same scene at another resolution, as `-n` gives it.
    pub fn with_count(&self, count: usize) -> Result<Self> {
        Self::resolve(
            self.source.clone(),
            self.written.clone(),
            Some(count),
            self.notes[0].clone(),
        )?
        .validated()
    }

    /// The scene with the choices made that depend on the device.
    pub(crate) fn fitted(&self, tuning: Tuning) -> Result<Self> {
        let (mut scene, mut warnings) = (self.clone(), Vec::new());
        scene
            .resolved
            .family_mut()
            .fit(tuning, &mut warnings)
            .map_err(|error| self.locate(error))?;
        scene.add_warnings(warnings);
        Ok(scene)
    }

    /// The scene with this many pixels on its screen, if it has one.
    pub(crate) fn with_screen(&self, pixels: [u32; 2]) -> Self {
        let mut scene = self.clone();
        scene.resolved.family_mut().set_screen(pixels);
        scene
    }

    pub(crate) fn add_warnings(&mut self, mut warnings: Vec<String>) {
        warnings.retain(|warning| !self.warnings.contains(warning));
        self.warnings.extend(warnings);
    }

    /// The built-in name, or the file's.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The number of particles. Walls are not counted.
    pub fn count(&self) -> usize {
        self.family().count()
    }

    /// What was assumed, chosen or passed over while loading, and then the warnings, for the user
    /// to read.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.assumptions().chain(self.warnings.iter().map(String::as_str))
    }

    /// The notes that are not warnings.
    pub fn assumptions(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().flatten().map(String::as_str)
    }

    pub(crate) fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The scene as a file, with its overrides and with every choice made.
    pub fn to_toml(&self) -> Result<String> {
        self.resolved.to_toml()
    }

    pub(crate) fn family(&self) -> &dyn Family {
        self.resolved.family()
    }

    pub(crate) fn time(&self) -> Time {
        self.resolved.time
    }

    /// The simulated time in a step or, where it adapts, what that is likely to be.
    pub(crate) fn usual_step(&self) -> f64 {
        self.family().usual_dt(&self.time()) * f64::from(self.time().substeps)
    }

    /// The simulated time that a second of viewing is meant to show.
    pub(crate) fn time_rate(&self) -> f64 {
        let view = &self.resolved.view;
        let recorded = self.family().input_video().map(|_| 1.0);
        view.time_rate.or(recorded).unwrap_or(view.pace * self.usual_step())
    }

    /// The size of a picture for which none was given. A scene that makes an image from a video takes
    /// the video's size, unless that file has gone since a checkpoint was saved.
    pub(crate) fn picture_size(&self, view: &ResolvedView) -> [u32; 2] {
        let video = self.family().input_video().filter(|_| view.look.image.is_some());
        match video.and_then(|(path, _)| VideoFacts::of(path).ok()) {
            Some(video) => video.size.map(|side| (side as u32).max(16)),
            None => view.picture_size(),
        }
    }

    /// Adds to an error about a key the line that the key came from.
    pub(crate) fn locate(&self, error: Error) -> Error {
        self.source.locate(error)
    }

    /// As it was read, before any overrides.
    pub(crate) fn text(&self) -> &str {
        &self.source.text
    }

    /// Whether this key was set from outside the scene's text.
    pub(crate) fn is_overridden(&self, key: &str) -> bool {
        self.source.overridden.iter().any(|(set, _)| set == key)
    }

    pub(crate) fn seed(&self) -> u64 {
        self.resolved.seed
    }

    pub(crate) fn document(&self) -> &Document {
        &self.resolved
    }

    /// How the scene is shown.
    pub(crate) fn resolved_view(&self) -> Result<ResolvedView> {
        self.resolved.view.resolve(self.family().look())
    }
}

fn require_allowed(count: usize) -> Result<()> {
    let most = MAX_PARTICLES * ranks::count();
    if (1..=most).contains(&count) {
        return Ok(());
    }
    let (count, most) = (grouped(count as u64), grouped(most as u64));
    Err(Error::input(format!("a scene holds 1 to {most} particles, not {count}; change -n")))
}
