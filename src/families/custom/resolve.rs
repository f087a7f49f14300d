//! Checking a custom table's declarations, and making its plan from them.

use std::collections::HashSet;

use super::built_ins::{BUILT_INS, RESERVED};
use super::contents::{NEEDS_A_GRID, fitted};
use super::element::Element;
use super::parameters::{Parameter, numbers};
use super::plan::{COMMON, Plan, PlannedBuffer};
use super::table::{BufferDeclaration, Custom};
use crate::compute::Edges;
use crate::formats::video::is_video;
use crate::particles::Scalar;
use crate::{Error, Result};

/// Names that output files use.
const TAKEN: [&str; 8] = ["id", "x", "y", "z", "vx", "vy", "vz", "mass"];

/// Refuses a buffer's keys that do not go together.
fn require_consistent(declared: &BufferDeclaration, planned: &PlannedBuffer) -> Result<()> {
    let has_value = planned.value.iter().any(|&number| number != 0.0);
    let faults = [
        (
            "size",
            planned.is_screen && (declared.file.is_some() || has_value),
            "a buffer that has the screen's size starts at 0, so it takes no `file` or `value`",
        ),
        (
            "fps",
            declared.fps.is_some() && declared.located.is_none(),
            "`fps` needs a `file` that is a video or a numbered series",
        ),
        (
            "file",
            declared.file.as_deref().is_some_and(is_video) && planned.size.len() != 2,
            NEEDS_A_GRID,
        ),
        (
            "gaps",
            declared.gaps && (planned.is_per_particle || planned.element.is_whole()),
            "only a buffer of floats or doubles that is not per particle can have gaps",
        ),
    ];
    Error::at_first(&format!("custom.buffers.{}", planned.name), &faults)
}

impl Custom {
    fn planned(&self, name: &str, declared: &BufferDeclaration) -> Result<PlannedBuffer> {
        let key = |field: &str| format!("custom.buffers.{name}.{field}");
        let element = Element::parse(&declared.element).ok_or_else(|| {
            Error::at_key(
                key("type"),
                format!("there is no type \"{}\". {}", declared.element, Element::ON_OFFER),
            )
        })?;
        let size = self.size_of(name, declared);
        let is_per_particle = size.as_str() == Some("particles");
        if COMMON.contains(&name) && (declared.element != "float4" || !is_per_particle) {
            return Err(Error::at_key(
                key("type"),
                format!("`{name}` is built in, as one float4 for each particle"),
            ));
        }
        let value = match declared.value.as_ref().map(numbers) {
            None => vec![f64::from(name == "color"); element.lanes],
            Some(Some(one)) if one.len() == 1 => one.repeat(element.lanes),
            Some(Some(each)) if each.len() == element.lanes => each,
            Some(_) => {
                return Err(Error::at_key(
                    key("value"),
                    format!("give one number, or one for each component of a {}", declared.element),
                ));
            }
        };
        value
            .iter()
            .try_for_each(|&number| element.scalar.admit(number))
            .map_err(|why| Error::at_key(key("value"), why))?;
        let is_screen = size.as_str() == Some("screen");
        let (size, loaded) = (self.sized(&size, &key("size"))?, declared.loaded.clone());
        let mut planned = PlannedBuffer {
            name: name.into(),
            element,
            size,
            is_per_particle,
            is_screen,
            is_double: declared.double,
            has_gaps: declared.gaps,
            value,
            loaded,
        };
        require_consistent(declared, &planned)?;
        if let Some((file, loaded)) = declared.file.as_ref().zip(declared.loaded.as_ref()) {
            let fitted = fitted(loaded, &planned, file);
            planned.loaded =
                Some(fitted.map_err(|why| {
                    Error::at_key(key("file"), format!("{}: {why}", file.display()))
                })?);
        }
        Ok(planned)
    }

    /// Refuses a name that a kernel could not use, or that something else has.
    fn require_free(&self, name: &str, table: &str) -> Result<()> {
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_next = name
            .strip_suffix("_next")
            .and_then(|name| self.buffers.get(name))
            .is_some_and(|buffer| buffer.double);
        let is_taken = match table {
            "buffers" => TAKEN.contains(&name),
            _ => COMMON.contains(&name) || self.buffers.contains_key(name),
        };
        let why = match () {
            () if !is_name => "a name is made of letters, digits and _, as in OpenCL C",
            () if is_taken
                || is_next
                || BUILT_INS[..RESERVED].iter().any(|(known, _)| *known == name) =>
            {
                "this name is taken, by a built-in, a buffer or an output column"
            }
            () => return Ok(()),
        };
        Err(Error::at_key(format!("custom.{table}.{name}"), format!("`{name}`: {why}")))
    }

    pub(super) fn make_plan(&self) -> Result<Plan> {
        self.buffers.keys().try_for_each(|name| self.require_free(name, "buffers"))?;
        self.parameters.keys().try_for_each(|name| self.require_free(name, "parameters"))?;
        let (usual, own) = (
            BufferDeclaration::default(),
            self.buffers.keys().map(String::as_str).filter(|name| !COMMON.contains(name)),
        );
        let buffers = COMMON
            .into_iter()
            .chain(own)
            .map(|name| self.planned(name, self.buffers.get(name).unwrap_or(&usual)));
        Ok(Plan {
            buffers: buffers.collect::<Result<_>>()?,
            parameters: self
                .parameters
                .iter()
                .map(|(name, given)| Parameter::parse(name, given))
                .collect::<Result<_>>()?,
        })
    }

    /// Checks the buffers that the scene draws.
    fn check_drawn(&self) -> Result<()> {
        let require = |key: &str,
                       name: &Option<String>,
                       rule: &str,
                       fits: &dyn Fn(&PlannedBuffer) -> bool| {
            let (Some(name), key) = (name, format!("custom.{key}")) else { return Ok(()) };
            let is_fit = fits(&self.plan.buffers[self.plan.find(name, &key)?]);
            if is_fit {
                Ok(())
            } else {
                Err(Error::at_key(key, format!("{rule}, and `{name}` is not")))
            }
        };
        let is = |buffer: &PlannedBuffer, types: &str| {
            types.split(' ').any(|it| it == buffer.element.name())
        };
        require("image", &self.image, "an image is a grid of float, float4 or uchar4", &|it| {
            it.size.len() >= 2 && is(it, "float float4 uchar4")
        })?;
        require("volume", &self.volume, "a volume is a 3-D grid of float or float4", &|it| {
            it.size.len() == 3 && is(it, "float float4")
        })?;
        require(
            "lines",
            &self.lines,
            "lines are a buffer of int or uint, alone or in vectors of even length",
            &|it| is(it, "int uint int2 uint2 int4 uint4 int8 uint8 int16 uint16"),
        )?;
        require(
            "triangles",
            &self.triangles,
            "triangles are a buffer of int, uint, int3 or uint3",
            &|it| is(it, "int uint int3 uint3"),
        )?;
        require("sizes", &self.sizes, "sizes are one float for each particle", &|it| {
            it.is_per_particle && is(it, "float")
        })?;
        let has_no_particles = self.particles() == 0;
        let faults = [
            (
                "volume",
                self.image.is_some() && self.volume.is_some(),
                "a scene shows an image or a volume, not both",
            ),
            (
                "bounds",
                self.volume.is_some() && self.bounds.is_some_and(|it| it.volume() == 0.0),
                "a volume's bounds must have a size along every axis",
            ),
            (
                "lines",
                self.lines.is_some() && has_no_particles,
                "lines join particles, and there are none; set custom.count",
            ),
            (
                "triangles",
                self.triangles.is_some() && has_no_particles,
                "triangles join particles, and there are none; set custom.count",
            ),
        ];
        Error::at_first("custom", &faults)
    }

    /// Checks the keys that name or rely on buffers, once the plan is made.
    pub(super) fn check_uses(&self) -> Result<()> {
        self.check_drawn()?;
        for (name, sampling) in &self.samplers {
            if matches!(sampling.edges, Edges::Repeat | Edges::Mirror) && !sampling.normalized {
                let key = format!("custom.samplers.{name}.edges");
                return Err(Error::at_key(
                    key,
                    "OpenCL repeats an image only with normalized = true",
                ));
            }
        }
        for (index, name) in self.sums.iter().enumerate() {
            let key = format!("custom.sums.{index}");
            if self.sums[..index].contains(name) {
                return Err(Error::at_key(key, format!("`{name}` is listed twice")));
            }
            if self.plan.buffers[self.plan.find(name, &key)?].element.scalar != Scalar::Float {
                return Err(Error::at_key(
                    key,
                    format!("only buffers of floats can be summed, and `{name}` is not one"),
                ));
            }
        }
        let mut columns: HashSet<_> = ["step", "mean_speed"].map(String::from).into();
        columns.extend(self.image.iter().map(|name| format!("mean_{name}")));
        for PlannedBuffer { name, element, .. } in &self.plan.buffers {
            if let Some(column) =
                element.columns(name).into_iter().find(|column| columns.contains(column))
            {
                return Err(Error::at_key(
                    format!("custom.buffers.{name}"),
                    format!("output files already have a column `{column}`; rename this buffer"),
                ));
            }
            columns.extend(element.columns(name));
        }
        if self.bounds.is_some_and(|bounds| bounds.size().min() < 0.0 || bounds.size().max() == 0.0)
        {
            return Err(Error::at_key("custom.bounds", "max must be above min"));
        }
        if self.neighbours.is_some() && (self.particles() == 0 || self.known_bounds().is_none()) {
            return Err(Error::at_key(
                "custom.neighbours",
                "a search needs particles, and `bounds` to say where most of them are",
            ));
        }
        Ok(())
    }
}
