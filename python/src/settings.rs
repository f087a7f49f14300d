//! Scenes, keys, times and devices, as Python gives them.

use std::path::PathBuf;

use motes::{Device, Overrides, Scene, UnitSystem};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use crate::errors::{InputError, Raise};

fn plain(value: &Bound<PyAny>) -> PyResult<toml::Value> {
    let json = value.py().import("motes._values")?.call_method1("as_json", (value,))?;
    serde_json::from_str(&json.extract::<String>()?)
        .map_err(|cause| InputError::new_err(cause.to_string()))
}

/// Adds a key. Text is passed on as `--set` takes it.
pub fn set(overrides: Overrides, key: &str, value: &Bound<PyAny>) -> PyResult<Overrides> {
    Ok(match plain(value)? {
        toml::Value::String(text) => overrides.set(key, text),
        other => overrides.set(key, other),
    })
}

pub fn overrides(keys: Option<&Bound<PyMapping>>) -> PyResult<Overrides> {
    let Some(keys) = keys else { return Ok(Overrides::default()) };
    keys.items()?.iter().try_fold(Overrides::default(), |all, item| {
        let (key, value): (String, Bound<PyAny>) = item.extract()?;
        set(all, &key, &value)
    })
}

/// Loads a built-in name, a path or a dict.
pub fn scene(given: &Bound<PyAny>, overrides: &Overrides) -> PyResult<Scene> {
    if given.is_instance_of::<PyDict>() {
        let text = toml::to_string(&plain(given)?)
            .map_err(|cause| InputError::new_err(cause.to_string()))?;
        return given.py().detach(|| Scene::from_toml_with(&text, overrides)).or_raise();
    }
    let path: PathBuf = given.extract()?;
    given.py().detach(|| Scene::load_with(path, overrides)).or_raise()
}

/// A number, which is in the scene's units, or text or an astropy quantity with a unit.
pub fn quantity(value: &Bound<PyAny>, units: UnitSystem, dimension: &str) -> PyResult<f64> {
    if let Ok(number) = value.cast_exact::<pyo3::types::PyFloat>() {
        return Ok(number.value());
    }
    match plain(value)? {
        toml::Value::String(text) => units.value(&text, dimension),
        other => units.value(&other.to_string(), dimension),
    }
    .or_raise()
}

/// A whole number of 0 or more, which may be written as `1e6`.
pub fn count(value: &Bound<PyAny>, name: &str) -> PyResult<u64> {
    let whole = || value.extract::<f64>().ok().filter(|it| *it >= 0.0 && it.fract() == 0.0);
    let count = value.extract().ok().or_else(|| whole().map(|number| number as u64));
    count.ok_or_else(|| {
        InputError::new_err(format!("`{name}` must be a whole number of 0 or more, not {value:?}"))
    })
}

/// The device that an index or a name chooses. As on the command line, the default is that of
/// `MOTES_DEVICE`, or else the best.
pub fn device(py: Python, chosen: Option<&Bound<PyAny>>) -> PyResult<Device> {
    let selector = match chosen {
        Some(chosen) => chosen.str()?.to_string(),
        None => std::env::var("MOTES_DEVICE").unwrap_or_default(),
    };
    py.detach(|| Device::find(&selector)).or_raise()
}
