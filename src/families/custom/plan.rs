//! A custom table's buffers and parameters, checked and with their sizes worked out.

use std::sync::Arc;

use toml::Value;

use super::element::Element;
use super::parameters::Parameter;
use crate::formats::Array;
use crate::particles::units::NUMBER;
use crate::particles::{MAX_PARTICLES, PARTICLES, POSITION, Record, Scalar, VELOCITY};
use crate::text::{choices, grouped, parse_count};
use crate::{Error, Result};

/// The buffers that every scene has, in the order in which `Plan::buffers` starts.
pub const COMMON: [&str; 3] = ["position", "velocity", "color"];
pub const POSITION_BUFFER: usize = 0;
pub const VELOCITY_BUFFER: usize = 1;
pub const COLOR_BUFFER: usize = 2;

/// One array on the device: a buffer, or the `_next` of a double one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ArrayId {
    /// An index into `Plan::buffers`.
    pub buffer: usize,
    pub is_next: bool,
}

impl ArrayId {
    pub fn current(buffer: usize) -> Self {
        Self { buffer, is_next: false }
    }

    pub fn next(buffer: usize) -> Self {
        Self { buffer, is_next: true }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub buffers: Vec<PlannedBuffer>,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub struct PlannedBuffer {
    pub name: String,
    pub element: Element,
    /// Its length along each axis. The first varies fastest.
    pub size: Vec<usize>,
    pub is_per_particle: bool,
    pub is_screen: bool,
    pub is_double: bool,
    pub has_gaps: bool,
    /// What each component starts as, unless `loaded` gives it.
    pub value: Vec<f64>,
    pub loaded: Option<Arc<Array>>,
}

impl PlannedBuffer {
    pub fn len(&self) -> usize {
        self.size.iter().product()
    }

    pub fn is_scalar(&self) -> bool {
        self.element.scalar == Scalar::Float && self.element.lanes == 1
    }

    /// What its components are called in the portable state. As in output files, the first three of
    /// `position` and of `velocity` have the names that they do in every family.
    pub fn record(&self) -> Record {
        let Element { scalar, lanes } = self.element;
        let mut names = self.element.columns(&self.name);
        if let Some(usual) =
            [POSITION, VELOCITY].into_iter().zip(COMMON).find(|(_, name)| *name == self.name)
        {
            names.splice(..3, usual.0.map(String::from));
        }
        let record = names
            .iter()
            .fold(Record::default(), |record, name| record.number(name, scalar, NUMBER));
        if lanes == 3 { record.padding(scalar) } else { record }
    }

    /// What kernels call this buffer or, if `is_next`, its `_next`.
    pub fn argument(&self, is_next: bool) -> String {
        if is_next { format!("{}_next", self.name) } else { self.name.clone() }
    }

    /// The portable state's table that holds this buffer or, if `is_next`, its `_next`.
    pub fn table(&self, is_next: bool) -> String {
        if self.is_per_particle && !is_next {
            PARTICLES.into()
        } else {
            format!("buffer {}", self.argument(is_next))
        }
    }
}

/// A count such as 4096 or "64k", or a list of up to three.
pub fn lengths(value: &Value) -> Option<Vec<usize>> {
    let length = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        usize::try_from(parse_count(&text).ok()?).ok().filter(|&length| length > 0)
    };
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let lengths: Vec<_> = items.iter().map(length).collect::<Option<_>>()?;
    let total = lengths.iter().try_fold(1usize, |total, &length| total.checked_mul(length))?;
    ((1..=3).contains(&lengths.len()) && total <= MAX_PARTICLES).then_some(lengths)
}

/// A size as people read it: `1,920 x 1,080`.
pub fn sides(size: &[usize]) -> String {
    size.iter().map(|&cells| grouped(cells as u64)).collect::<Vec<_>>().join(" x ")
}

impl Plan {
    /// Each buffer's array, followed by its `_next` if it has one.
    pub fn arrays(&self) -> impl Iterator<Item = ArrayId> {
        self.buffers.iter().enumerate().flat_map(|(index, buffer)| {
            [ArrayId::current(index)]
                .into_iter()
                .chain(buffer.is_double.then_some(ArrayId::next(index)))
        })
    }

    /// The place among `buffers` of the one that the scene's `key` names.
    pub fn find(&self, name: &str, key: &str) -> Result<usize> {
        self.buffers.iter().position(|buffer| buffer.name == name).ok_or_else(|| {
            let names: Vec<_> = self.buffers.iter().map(|buffer| buffer.name.as_str()).collect();
            Error::at_key(key, format!("there is no buffer `{name}`. {}", choices(name, &names)))
        })
    }
}
