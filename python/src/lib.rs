//! The native part of the Python package. It turns Python's values into the library's and back, and
//! has no physics or defaults of its own. `motes/_native.pyi` has its types.

mod arrays;
mod errors;
mod gravity;
mod progress;
mod review;
mod run_folder;
mod settings;
mod simulation;

use pyo3::prelude::*;

/// It keeps large blocks for reuse, so that copying a large state does not fault in every page anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::gravity::{accelerations, potentials};
    #[pymodule_export]
    use crate::run_folder::{Run, open_run, read};
    #[pymodule_export]
    use crate::simulation::Simulation;

    use crate::errors::Raise;

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// The names of the OpenCL devices. An index into this list chooses one, wherever a `device` is taken.
    #[pyfunction]
    fn devices(py: Python) -> PyResult<Vec<String>> {
        let all = py.detach(motes::Device::all).or_raise()?;
        Ok(all.iter().map(|device| device.name().into()).collect())
    }

    /// Runs the `motes` command, and returns its exit status.
    #[pyfunction]
    fn command_line(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| motes::command_line(arguments))
    }

    /// Whether Motes knows a unit by this name.
    #[pyfunction]
    fn knows_unit(unit: &str) -> bool {
        motes::UnitSystem::knows(unit)
    }

    /// The bytes of a PNG file of these pixels.
    #[pyfunction]
    fn png(width: u32, height: u32, pixels: &[u8]) -> PyResult<Vec<u8>> {
        motes::Picture { size: [width, height], bytes: pixels.into() }.to_png().or_raise()
    }
}
