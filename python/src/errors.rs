//! The library's errors, warnings and notes, as Python's.

use motes::ErrorKind;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(motes._errors, Error);
import_exception!(motes._errors, InputError);
import_exception!(motes._errors, DeviceError);
import_exception!(motes._errors, OutputError);
import_exception!(motes._errors, DivergedError);

pub trait Raise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> Raise<T> for motes::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| {
            let message = error.to_string();
            match error.kind() {
                ErrorKind::Input => InputError::new_err(message),
                ErrorKind::Device => DeviceError::new_err(message),
                ErrorKind::Output => OutputError::new_err(message),
                ErrorKind::Diverged => DivergedError::new_err(message),
                ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
                _ => Error::new_err(message),
            }
        })
    }
}

/// Logs the `notes` and issues the `warnings`.
pub fn tell(py: Python, notes: &[String], warnings: &[String]) -> PyResult<()> {
    if notes.is_empty() && warnings.is_empty() {
        return Ok(());
    }
    py.import("motes._errors")?.call_method1("tell", (notes, warnings)).map(drop)
}
