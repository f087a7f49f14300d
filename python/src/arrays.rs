//! Particles and columns, to and from NumPy's arrays.

use motes::{Array, Column, Particles, Snapshot, UnitSystem};
use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::InputError;

/// What each quantity is measured in. Any other is a pure number.
const DIMENSIONS: [(&str, &str); 7] = [
    ("radius", "length"),
    ("position", "length"),
    ("velocity", "speed"),
    ("mass", "mass"),
    ("softening", "length"),
    ("density", "kg/m^3"),
    ("pressure", "kg/m/s^2"),
];

/// The array that is given as `name`, in C's order and the scene's units. It is copied only if it has
/// to be. One value or one vector is repeated for all the `rows`, if their number is known.
pub fn reals<'py>(
    name: &str,
    given: &Bound<'py, PyAny>,
    rows: Option<usize>,
    units: UnitSystem,
) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
    let (module, is_vector) =
        (given.py().import("motes._arrays")?, ["position", "velocity"].contains(&name));
    let (array, unit): (Bound<PyAny>, Option<String>) =
        module.call_method1("reals", (name, given, rows, is_vector))?.extract()?;
    let Some(unit) = unit else { return array.extract() };
    let dimension = DIMENSIONS.iter().find(|(known, _)| *known == name).map(|(_, it)| it);
    let factor = dimension.ok_or_else(|| "it takes no unit".into());
    let factor = factor.and_then(|it| units.value(&unit, it).map_err(|error| error.to_string()));
    let factor = factor.map_err(|why| InputError::new_err(format!("`{name}`: {why}")))?;
    if factor == 1.0 { array } else { array.mul(factor)? }.extract()
}

pub fn triangles(py: Python, corners: Vec<[[f64; 3]; 3]>) -> PyResult<Bound<PyAny>> {
    let shape = [corners.len(), 3, 3];
    Ok(corners.into_flattened().into_flattened().into_pyarray(py).reshape(shape)?.into_any())
}

pub fn ids(name: &str, given: &Bound<PyAny>) -> PyResult<Vec<u64>> {
    let array = given.py().import("motes._arrays")?.call_method1("ids", (name, given))?;
    Ok(array.extract::<PyReadonlyArrayDyn<u64>>()?.as_slice()?.into())
}

/// Puts the `given` arrays in `particles`, which they must be as long as unless it is empty.
pub fn fill(particles: &mut Particles, given: &Bound<PyDict>, units: UnitSystem) -> PyResult<()> {
    let given = given.iter().map(|(name, array)| Ok((name.extract::<String>()?, array)));
    let mut given: Vec<_> = given.collect::<PyResult<_>>()?;
    given.sort_by_key(|(name, _)| name != "position");
    for (name, array) in given.iter().filter(|(_, array)| !array.is_none()) {
        let rows = Some(particles.position.len()).filter(|&rows| rows > 0);
        let values = || PyResult::Ok(reals(name, array, rows, units)?.as_slice()?.to_vec());
        match name.as_str() {
            "position" => particles.position = values()?.as_chunks().0.into(),
            "velocity" => particles.velocity = values()?.as_chunks().0.into(),
            "mass" => particles.mass = values()?,
            "source_id" => particles.source_id = ids(name, array)?,
            "id" => {
                particles.id = ids(name, array)?
                    .into_iter()
                    .map(|id| id.try_into().unwrap_or(u32::MAX))
                    .collect()
            }
            _ => match particles.columns.iter_mut().find(|column| column.name == *name) {
                Some(column) => column.values = values()?,
                None => particles.columns.push(Column::new(name, values()?)),
            },
        }
    }
    Ok(())
}

pub fn vectors(py: Python, vectors: Vec<[f64; 3]>) -> PyResult<Bound<PyAny>> {
    let shape = [vectors.len(), 3];
    Ok(vectors.into_flattened().into_pyarray(py).reshape(shape)?.into_any())
}

pub fn columns(py: Python, columns: Vec<Column>) -> PyResult<Bound<PyDict>> {
    let dict = PyDict::new(py);
    for Column { name, values, is_whole, words, .. } in columns {
        if !words.is_empty() {
            let places = Vec::from_iter(values.into_iter().map(|it| it as usize)).into_pyarray(py);
            dict.set_item(name, py.import("numpy")?.call_method1("take", (words, places))?)?;
        } else if is_whole && values.iter().all(|&value| value < i64::MAX as f64) {
            dict.set_item(
                name,
                Vec::from_iter(values.into_iter().map(|it| it as i64)).into_pyarray(py),
            )?;
        } else {
            dict.set_item(name, values.into_pyarray(py))?;
        }
    }
    Ok(dict)
}

pub fn grids(py: Python, arrays: Vec<(String, Array)>) -> PyResult<Bound<PyDict>> {
    let dict = PyDict::new(py);
    for (name, Array { shape, values, .. }) in arrays {
        dict.set_item(name, values.into_pyarray(py).reshape(shape)?)?;
    }
    Ok(dict)
}

/// A `motes.Particles`.
pub fn particles(
    py: Python,
    Snapshot { particles, arrays, time, .. }: Snapshot,
) -> PyResult<Bound<PyAny>> {
    let Particles { id, position, velocity, mass, source_id, .. } = particles;
    let own = columns(py, particles.columns)?;
    if !source_id.is_empty() {
        own.set_item("source_id", source_id.into_pyarray(py))?;
    }
    let (position, velocity) = (vectors(py, position)?, vectors(py, velocity)?);
    let fields = (
        time,
        id.into_pyarray(py),
        position,
        velocity,
        mass.into_pyarray(py),
        own,
        grids(py, arrays)?,
    );
    py.import("motes._particles")?.getattr("Particles")?.call1(fields)
}
