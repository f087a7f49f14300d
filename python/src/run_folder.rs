//! `motes.open_run` and `motes.read`

use std::path::PathBuf;

use motes::{RunFolder, Snapshot};
use numpy::PyArray1;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays;
use crate::errors::{Error, Raise, tell};

/// Reads on threads of its own. A forked process has lost the shared ones, and may well read files.
fn reading<T: Send>(py: Python, read: impl FnOnce() -> motes::Result<T> + Send) -> PyResult<T> {
    let threads = rayon::ThreadPoolBuilder::new()
        .build()
        .map_err(|cause| Error::new_err(cause.to_string()))?;
    py.detach(|| threads.install(read)).or_raise()
}

/// The results in a run's folder. It is a sequence of the run's snapshots, each read when it is asked for.
#[pyclass(frozen, sequence, module = "motes")]
pub struct Run(RunFolder);

#[pymethods]
impl Run {
    /// The text of `scene.toml`.
    #[getter]
    fn scene(&self) -> PyResult<String> {
        self.0.scene().or_raise()
    }

    /// The true time of each snapshot.
    #[getter]
    fn times<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, self.0.times())
    }

    /// The columns of `diagnostics.csv`, by name.
    fn diagnostics<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        arrays::columns(py, py.detach(|| self.0.diagnostics()).or_raise()?)
    }

    /// The columns of `gauges.csv`, by name. It is empty if the scene has no gauges.
    fn gauges<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        arrays::columns(py, py.detach(|| self.0.gauges()).or_raise()?)
    }

    /// The columns of `events.csv`, by name. It is empty if the scene has no collisions or escapes.
    fn events<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        arrays::columns(py, py.detach(|| self.0.events()).or_raise()?)
    }

    /// The columns of `ensemble.csv`, by name. It is empty if the scene is no ensemble.
    fn ensemble<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        arrays::columns(py, py.detach(|| self.0.ensemble()).or_raise()?)
    }

    /// The columns of the power spectrum beside the snapshot with this index, or else beside the last state.
    #[pyo3(signature = (index = None))]
    fn power_spectrum<'py>(
        &self,
        py: Python<'py>,
        index: Option<usize>,
    ) -> PyResult<Bound<'py, PyDict>> {
        arrays::columns(py, py.detach(|| self.0.power_spectrum(index)).or_raise()?)
    }

    /// The same for the halos.
    #[pyo3(signature = (index = None))]
    fn halos<'py>(&self, py: Python<'py>, index: Option<usize>) -> PyResult<Bound<'py, PyDict>> {
        arrays::columns(py, py.detach(|| self.0.halos(index)).or_raise()?)
    }

    /// The particles at the end of the run.
    #[pyo3(name = "final")]
    fn last<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        arrays::particles(py, reading(py, || self.0.last())?)
    }

    fn __len__(&self) -> usize {
        self.0.times().len()
    }

    fn __getitem__<'py>(&self, py: Python<'py>, index: isize) -> PyResult<Bound<'py, PyAny>> {
        let count = self.__len__();
        let place = if index < 0 { count.checked_add_signed(index) } else { Some(index as usize) };
        let place = place.filter(|&place| place < count);
        let place =
            place.ok_or_else(|| PyIndexError::new_err(format!("the run has {count} snapshots")))?;
        arrays::particles(py, reading(py, || self.0.snapshot(place))?)
    }

    fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let builtins = this.py().import("builtins")?;
        let places = builtins.call_method1("range", (this.get().__len__(),))?;
        builtins.call_method1("map", (this.getattr("__getitem__")?, places))
    }
}

/// Opens the folder that `motes run -o` wrote. It needs no device.
#[pyfunction]
pub fn open_run(path: PathBuf) -> PyResult<Run> {
    RunFolder::open(path).map(Run).or_raise()
}

/// Reads the particles in a table or in a NumPy, Tipsy or GADGET file, with their numbers as they stand.
#[pyfunction]
pub fn read(py: Python, path: PathBuf) -> PyResult<Bound<PyAny>> {
    let mut notes = Vec::new();
    let snapshot = reading(py, || Snapshot::read(path, &mut notes))?;
    tell(py, &notes, &[]).and_then(|()| arrays::particles(py, snapshot))
}
