//! `motes.accelerations` and `motes.potentials`

use std::sync::{Mutex, PoisonError};

use motes::{Device, Gravity, Overrides, Scene};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{InputError, Raise};
use crate::{arrays, settings};

type Any<'py> = Bound<'py, PyAny>;

/// The keys of `nbody` that bear on the forces.
const KEYS: [&str; 9] = [
    "softening",
    "softening_kernel",
    "box",
    "accuracy",
    "G",
    "units",
    "code_units",
    "solver",
    "precision",
];

/// Open devices that no call is using, so that their kernels need not be built again.
static IDLE: Mutex<Vec<(Device, Gravity)>> = Mutex::new(Vec::new());

fn evaluate<T: Send>(
    [position, mass]: [&Any; 2],
    device: Option<&Any>,
    keys: Option<&Bound<PyDict>>,
    find: impl FnOnce(&Gravity, &[[f64; 3]], &[f64], &Overrides) -> motes::Result<T> + Send,
) -> PyResult<T> {
    let (py, mut overrides) = (position.py(), Overrides::default());
    let device = settings::device(py, device)?;
    for (key, value) in keys.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
        if !KEYS.contains(&key.to_string().as_str()) {
            return Err(InputError::new_err(format!(
                "there is no argument `{key}`. The choices are: device, {}",
                KEYS.join(", ")
            )));
        }
        overrides = settings::set(overrides, &format!("nbody.{key}"), &value)?;
    }
    let units = Scene::units_for_particles(&overrides).or_raise()?;
    let position = arrays::reals("position", position, None, units)?;
    let position = position.as_slice()?.as_chunks().0;
    let mass = arrays::reals("mass", mass, Some(position.len()), units)?;
    let (mass, idle) = (mass.as_slice()?, || IDLE.lock().unwrap_or_else(PoisonError::into_inner));
    let found = py.detach(|| {
        let open = idle().extract_if(.., |(own, _)| own.index() == device.index()).next();
        let gravity = open.map_or_else(|| Gravity::new(&device), |(_, gravity)| Ok(gravity))?;
        let found = find(&gravity, position, mass, &overrides)?;
        idle().push((device, gravity));
        Ok(found)
    });
    found.or_raise()
}

/// The acceleration of each body due to all the others, as an (N, 3) array.
///
/// `position` is (N, 3), and `mass` is (N,) or one number. The other arguments are the keys of `nbody`
/// that bear on the forces: `softening`, which is 0 by default, `softening_kernel`, `box`,
/// `accuracy`, `G`, `units`, `code_units`, `solver` and `precision`.
#[pyfunction]
#[pyo3(signature = (position, mass, *, device = None, **keys))]
pub fn accelerations<'py>(
    position: &Any<'py>,
    mass: &Any<'py>,
    device: Option<&Any>,
    keys: Option<&Bound<PyDict>>,
) -> PyResult<Any<'py>> {
    arrays::vectors(
        position.py(),
        evaluate([position, mass], device, keys, Gravity::accelerations)?,
    )
}

/// The potential at each body due to all the others. The arguments are those of `accelerations`.
#[pyfunction]
#[pyo3(signature = (position, mass, *, device = None, **keys))]
pub fn potentials<'py>(
    position: &Any<'py>,
    mass: &Any<'py>,
    device: Option<&Any>,
    keys: Option<&Bound<PyDict>>,
) -> PyResult<Any<'py>> {
    let found = evaluate([position, mass], device, keys, Gravity::potentials)?;
    Ok(found.into_pyarray(position.py()).into_any())
}
