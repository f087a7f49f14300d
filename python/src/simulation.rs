//! `motes.Simulation`

use std::path::PathBuf;
use std::sync::{Mutex, TryLockError};

use motes::{Device, Particles, Progress, RunFolder, Scene, UnitSystem};
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyMapping};

use crate::errors::{Error, Raise, tell};
use crate::progress::Watcher;
use crate::review::Reviewer;
use crate::{arrays, settings};

type Any<'py> = Bound<'py, PyAny>;
type Keys<'a, 'py> = Option<&'a Bound<'py, PyMapping>>;

/// A scene running on a device.
///
/// `scene` is a built-in name, the path of a scene or of a particle file, or a dict with the tables
/// of a scene file. `count` and `set` do what `-n` and `--set` do, and `device` is an index, "gpu",
/// "cpu" or part of a name.
#[pyclass(frozen, module = "motes")]
pub struct Simulation {
    /// Empty only while it is being dropped.
    running: Option<Mutex<(motes::Simulation, Reviewer)>>,
    units: UnitSystem,
    /// The process that its device belongs to.
    process: u32,
}

impl Simulation {
    fn made(
        py: Python,
        make: impl FnOnce() -> motes::Result<motes::Simulation> + Send,
    ) -> PyResult<Self> {
        let (simulation, mut reviewer) = (py.detach(make).or_raise()?, Reviewer::default());
        let notes = Vec::from_iter(simulation.notes().map(String::from));
        tell(py, &notes, &reviewer.new_warnings(&simulation))?;
        let units = simulation.scene().units();
        Ok(Self {
            running: Some(Mutex::new((simulation, reviewer))),
            units,
            process: std::process::id(),
        })
    }

    fn started(py: Python, scene: &Scene, device: &Device) -> PyResult<Self> {
        tell(py, &Vec::from_iter(scene.assumptions().map(String::from)), &[])?;
        Self::made(py, || motes::Simulation::new(scene, device))
    }

    /// Works on the simulation without the interpreter's lock.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut motes::Simulation, &mut Reviewer) -> motes::Result<T> + Send,
    ) -> PyResult<T> {
        if self.process != std::process::id() {
            Device::all().or_raise()?;
        }
        py.detach(|| match self.running.as_ref().expect("it has not been dropped").try_lock() {
            Ok(mut running) => {
                let (simulation, reviewer) = &mut *running;
                work(simulation, reviewer).or_raise()
            }
            Err(TryLockError::WouldBlock) => {
                Err(Error::new_err("this simulation is in use by another thread"))
            }
            Err(TryLockError::Poisoned(_)) => Err(Error::new_err("this simulation has crashed")),
        })
    }

    fn read<T: Send>(
        &self,
        py: Python,
        read: impl FnOnce(&motes::Simulation) -> motes::Result<T> + Send,
    ) -> PyResult<T> {
        self.with(py, |simulation, _| read(simulation))
    }

    /// Warns of whatever looks wrong in the run so far.
    fn review(&self, py: Python, is_forced: bool) -> PyResult<()> {
        tell(
            py,
            &[],
            &self.with(py, |simulation, reviewer| reviewer.review(simulation, is_forced))?,
        )
    }

    fn alter<T: Send>(
        &self,
        py: Python,
        alter: impl FnOnce(&mut motes::Simulation) -> motes::Result<T> + Send,
    ) -> PyResult<T> {
        self.review(py, false)?;
        let (result, warnings) = self.with(py, |simulation, reviewer| {
            let result = alter(simulation)?;
            reviewer.restart();
            Ok((result, reviewer.new_warnings(simulation)))
        })?;
        tell(py, &[], &warnings).map(|()| result)
    }

    fn advance(
        &self,
        py: Python,
        progress: Option<bool>,
        advance: impl FnOnce(
            &mut motes::Simulation,
            &mut dyn FnMut(Progress) -> bool,
        ) -> motes::Result<()>
        + Send,
    ) -> PyResult<()> {
        let mut watcher = Watcher::new(progress);
        let advanced = self.with(py, |simulation, reviewer| {
            reviewer.before_stepping(simulation)?;
            advance(simulation, &mut |progress| watcher.carry_on(progress))
        });
        watcher.finish(py).and(advanced)
    }
}

#[pymethods]
impl Simulation {
    #[new]
    #[pyo3(signature = (scene, count = None, *, set = None, device = None))]
    fn new(
        py: Python,
        scene: &Any,
        count: Option<&Any>,
        set: Keys,
        device: Option<&Any>,
    ) -> PyResult<Self> {
        let (device, mut overrides) = (settings::device(py, device)?, settings::overrides(set)?);
        if let Some(count) = count {
            overrides =
                overrides.count(settings::count(count, "count")?.try_into().unwrap_or(usize::MAX));
        }
        Self::started(py, &settings::scene(scene, &overrides)?, &device)
    }

    /// Starts gravity from these bodies, with the choices that a file of them would get.
    ///
    /// `position` and `velocity` are (N, 3), and `mass` is (N,) or one number. Bodies without a
    /// velocity are at rest. `radius` is for collisions, and `kind`, `softening` and `source_id` go to the output.
    #[staticmethod]
    #[pyo3(signature = (*, set = None, device = None, **arrays))]
    fn from_arrays(
        py: Python,
        set: Keys,
        device: Option<&Any>,
        arrays: Option<&Bound<PyDict>>,
    ) -> PyResult<Self> {
        let (device, overrides) = (settings::device(py, device)?, settings::overrides(set)?);
        let (mut bodies, units) =
            (Particles::default(), Scene::units_for_particles(&overrides).or_raise()?);
        arrays.map(|given| arrays::fill(&mut bodies, given, units)).transpose()?;
        let scene = py.detach(|| Scene::from_particles(bodies, &overrides)).or_raise()?;
        Self::started(py, &scene, &device)
    }

    /// Carries on from a checkpoint that `save` wrote, or from the folder of a run.
    #[staticmethod]
    #[pyo3(signature = (path, *, device = None))]
    fn load(py: Python, path: PathBuf, device: Option<&Any>) -> PyResult<Self> {
        let device = settings::device(py, device)?;
        let path =
            if path.is_dir() { RunFolder::open(path).or_raise()?.checkpoint() } else { path };
        Self::made(py, || motes::Simulation::restore(path, &device))
    }

    /// Writes a checkpoint, which holds the scene and the whole state.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.read(py, |simulation| simulation.save(path)).and_then(|()| self.review(py, true))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Any<'py>, (Vec<u8>, String))> {
        let saved =
            this.get().read(this.py(), |it| Ok((it.to_bytes()?, it.device().name().into())))?;
        Ok((this.get_type().getattr("_unpickle")?, saved))
    }

    /// It goes on a device of the same name if there is one here.
    #[staticmethod]
    fn _unpickle(py: Python, checkpoint: &[u8], device: &str) -> PyResult<Self> {
        let same = py.detach(Device::all).or_raise()?.into_iter().find(|it| it.name() == device);
        let device = same.map_or_else(|| settings::device(py, None), Ok)?;
        Self::made(py, || motes::Simulation::from_bytes(checkpoint.into(), &device))
    }

    /// Takes this many steps, or one. Each is `time.substeps` sub-intervals.
    ///
    /// A long call shows its progress in a terminal or a notebook, unless `progress` says otherwise.
    /// Ctrl-C stops it at the end of a step, and the simulation can go on from there.
    #[pyo3(signature = (steps = None, *, progress = None))]
    fn step(&self, py: Python, steps: Option<&Any>, progress: Option<bool>) -> PyResult<()> {
        let steps = steps.map_or(Ok(1), |steps| settings::count(steps, "steps"))?;
        self.advance(py, progress, |simulation, carry_on| simulation.step_while(steps, carry_on))
    }

    /// Steps to exactly this time, which may have a unit, as "2 Gyr" has. It is otherwise like `step`.
    ///
    /// Gravity goes back to an earlier time, and then goes on stepping in that direction.
    #[pyo3(signature = (time, *, progress = None))]
    fn run_until(&self, py: Python, time: &Any, progress: Option<bool>) -> PyResult<()> {
        let time = settings::quantity(time, self.units, "time")?;
        self.advance(py, progress, |simulation, carry_on| {
            simulation.run_until_while(time, carry_on)
        })?;
        self.review(py, false)
    }

    /// The simulated time.
    #[getter]
    fn time(&self, py: Python) -> PyResult<f64> {
        self.read(py, |simulation| Ok(simulation.time()))
    }

    /// The number of steps taken.
    #[getter]
    fn steps(&self, py: Python) -> PyResult<u64> {
        self.read(py, |simulation| Ok(simulation.steps()))
    }

    /// The name of its device.
    #[getter]
    fn device(&self, py: Python) -> PyResult<String> {
        self.read(py, |simulation| Ok(simulation.device().name().into()))
    }

    /// Its scene as TOML, with every choice that Motes has made.
    #[getter]
    fn scene(&self, py: Python) -> PyResult<String> {
        self.read(py, |simulation| simulation.scene().to_toml())
    }

    /// A copy of the particles, with the columns of the output files.
    fn particles<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let snapshot = self.read(py, motes::Simulation::snapshot)?;
        self.review(py, false)?;
        arrays::particles(py, snapshot)
    }

    /// Replaces some of the particles' quantities, such as `velocity` or `density`, and keeps the rest.
    ///
    /// The rows are those of `particles()`, and a changed copy of that may be given whole. Only bodies
    /// can take other masses.
    #[pyo3(signature = (particles = None, /, **arrays))]
    fn set_particles(
        &self,
        py: Python,
        particles: Option<&Any>,
        arrays: Option<&Bound<PyDict>>,
    ) -> PyResult<()> {
        let whole = particles
            .map(|it| PyResult::Ok(it.call_method0("as_dict")?.cast_into()?))
            .transpose()?;
        let mut changed = self.read(py, motes::Simulation::particles)?;
        whole
            .iter()
            .chain(arrays)
            .try_for_each(|given| arrays::fill(&mut changed, given, self.units))?;
        self.alter(py, |simulation| simulation.set_particles(&changed))
    }

    /// Adds bodies, boids or water, and returns their ids.
    ///
    /// It takes `position`, `velocity`, `mass` for bodies, and any other of the particles' columns.
    #[pyo3(signature = (**arrays))]
    fn add_particles<'py>(
        &self,
        py: Python<'py>,
        arrays: Option<&Bound<PyDict>>,
    ) -> PyResult<Any<'py>> {
        let mut added = Particles::default();
        arrays.map(|given| arrays::fill(&mut added, given, self.units)).transpose()?;
        let ids = self.alter(py, |simulation| simulation.add_particles(added))?;
        Ok(Vec::from_iter(ids).into_pyarray(py).into_any())
    }

    /// Removes the particles with these ids. The others keep theirs.
    fn remove_particles(&self, py: Python, ids: &Any) -> PyResult<()> {
        let ids = arrays::ids("ids", ids)?.into_iter().map(|id| id.try_into().unwrap_or(u32::MAX));
        let ids = Vec::from_iter(ids);
        self.alter(py, |simulation| simulation.remove_particles(&ids))
    }

    /// Changes keys that the scene reference calls live, from now on.
    fn set(&self, py: Python, keys: &Bound<PyMapping>) -> PyResult<()> {
        let changes = settings::overrides(Some(keys))?;
        self.alter(py, |simulation| simulation.change(&changes))
    }

    /// The measures of the whole state, such as "energy", as in `diagnostics.csv`.
    fn diagnostics<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let measures = self.read(py, motes::Simulation::diagnostics)?;
        self.review(py, true).and_then(|()| measures.into_py_dict(py))
    }

    /// The readings of the scene's gauges, as in `gauges.csv`.
    fn gauges<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let readings = self.read(py, motes::Simulation::gauges)?;
        self.review(py, false).and_then(|()| readings.into_py_dict(py))
    }

    /// A fluid scene's tank, obstacles and paddle where they now are, as an array of (triangles, 3, 3).
    fn solids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        arrays::triangles(py, self.read(py, motes::Simulation::solids)?)
    }

    /// A closed surface round a fluid scene's liquid, as an array of (triangles, 3, 3).
    fn surface<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        arrays::triangles(py, self.read(py, motes::Simulation::surface)?)
    }

    /// The power spectrum of the bodies in a periodic box, as the columns `k`, `power` and `modes`.
    fn power_spectrum<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        arrays::columns(py, self.read(py, motes::Simulation::power_spectrum)?)
    }

    /// Their friends-of-friends halos, the heaviest first, as the columns of `final.halos.csv`.
    fn halos<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        arrays::columns(py, self.read(py, motes::Simulation::halos)?)
    }

    /// The collisions and escapes so far, as the columns of `events.csv`. It is empty if the scene has neither.
    fn events<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        arrays::columns(
            py,
            self.read(py, |simulation| Ok(simulation.events().unwrap_or_default()))?,
        )
    }

    /// Each member's keys and results so far, as the columns of `ensemble.csv`. It is empty if the scene is no ensemble.
    fn ensemble<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let columns = self.read(py, motes::Simulation::ensemble)?;
        self.review(py, true).and_then(|()| arrays::columns(py, columns.unwrap_or_default()))
    }

    /// Whether a collision has ended the run. It takes no more steps until its particles are changed.
    #[getter]
    fn has_stopped(&self, py: Python) -> PyResult<bool> {
        self.read(py, |simulation| Ok(simulation.has_stopped()))
    }

    /// Writes the particles to a file whose name ends in .csv, .npz, .hdf5, .tipsy, .vtu or .ply.
    fn export(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.read(py, |simulation| simulation.snapshot()?.write(path))
            .and_then(|()| self.review(py, true))
    }

    /// Draws the simulation as an array of (height, width, 3) bytes, which a notebook shows as a picture.
    ///
    /// `size` is the width and the height. `set` changes keys of `view` for this picture alone. A
    /// transparent picture has no backdrop, and has a fourth channel for opacity.
    #[pyo3(signature = (size = None, *, set = None, transparent = false))]
    fn render<'py>(
        &self,
        py: Python<'py>,
        size: Option<[u32; 2]>,
        set: Keys,
        transparent: bool,
    ) -> PyResult<Any<'py>> {
        let view = settings::overrides(set)?;
        let picture = self.with(py, |simulation, _| simulation.render(size, &view, transparent))?;
        let [width, height] = picture.size.map(|side| side as usize);
        let pixels = picture.bytes.into_pyarray(py).reshape([
            height,
            width,
            3 + usize::from(transparent),
        ])?;
        pixels.call_method1("view", (py.import("motes._arrays")?.getattr("Picture")?,))
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        self.read(py, |it| {
            let (name, device) = (it.scene().name(), it.device().name());
            Ok(format!("<motes.Simulation of {name} at time {} on {device}>", it.time()))
        })
    }
}

impl Drop for Simulation {
    /// In a forked process, releasing the device would wait for threads that are not there.
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.running.take());
        }
    }
}
