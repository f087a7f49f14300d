//! Matching a kernel's arguments with what the scene has, by name and by type.

use toml::Value;

use super::built_ins::{BUILT_INS, BuiltIn};
use super::element::Element;
use super::images::channel_of;
use super::parameters::{Contents, numbers};
use super::plan::{ArrayId, lengths};
use super::structs::StructType;
use super::table::{Custom, Pass};
use crate::compute::{Parameter, Sampling, UserProgram};
use crate::text::bytes;

/// What `NEIGHBOURS` in `cl/motes/neighbours.cl` declares.
const NEIGHBOURS: [&str; 3] = ["neighbour_grid", "neighbour_starts", "neighbour_order"];

/// What `SOLIDS` in `cl/motes/solids.cl` declares, with the types that tell them from a user's own.
const SOLIDS: [(&str, &str); 3] =
    [("solid_shapes", "Collider"), ("solid_nodes", "MeshNode"), ("solid_counts", "uint2")];

/// What is passed for one argument.
pub enum Binding {
    Buffer(ArrayId),
    /// A buffer that is passed as an image.
    Image(ArrayId),
    Sampler(Sampling),
    /// A parameter or a number, passed by value.
    Constant(Vec<u8>),
    /// A parameter that is passed by a pointer.
    Table(Vec<u8>),
    BuiltIn(BuiltIn, Element),
    /// Bytes of local memory.
    Local(usize),
    /// A place in `NEIGHBOURS`.
    Neighbours(usize),
    /// A place in `SOLIDS`.
    Solids(usize),
}

impl Binding {
    pub fn array(&self) -> Option<ArrayId> {
        match *self {
            Self::Buffer(array) | Self::Image(array) => Some(array),
            _ => None,
        }
    }
}

// The errors in this file continue a sentence about the argument.

fn element_of(Parameter { type_name, .. }: &Parameter) -> Result<Element, String> {
    Element::parse(type_name).ok_or_else(|| format!("is a {type_name}. {}", Element::ON_OFFER))
}

fn require_room(argument: &Parameter, name: &str, size: usize) -> Result<(), String> {
    let Some(most) = argument.most_bytes.filter(|&most| size as u64 > most) else { return Ok(()) };
    let (size, most) = (bytes(size as u64), bytes(most));
    Err(format!(
        "is `constant`, which this device limits to {most}, and `{name}` takes {size}: declare it `global const`"
    ))
}

fn bind_value(
    argument: &Parameter,
    name: &str,
    value: &Contents,
    program: &UserProgram,
) -> Result<Binding, String> {
    if argument.is_pointer && !argument.is_read_only {
        return Err(format!(
            "is a pointer, but `{name}` is a value and no buffer. To read it as an array, declare it `constant`"
        ));
    }
    let packed = match value {
        Contents::Numbers(numbers) => {
            element_of(argument)?.pack(numbers, (!argument.is_pointer).then_some(1))?
        }
        Contents::Structs(structs) if structs.len() > 1 && !argument.is_pointer => {
            return Err(format!(
                "is one struct, but `{name}` lists {}: declare it as a `constant` pointer",
                structs.len()
            ));
        }
        Contents::Structs(structs) => {
            StructType::find(&program.code(), &argument.type_name)?.pack(structs)?
        }
    };
    require_room(argument, name, packed.len())?;
    Ok(if argument.is_pointer { Binding::Table(packed) } else { Binding::Constant(packed) })
}

impl Custom {
    /// Each array, with the name by which kernels take it.
    fn buffer_names(&self) -> impl Iterator<Item = (String, ArrayId)> {
        self.plan
            .arrays()
            .map(|array| (self.plan.buffers[array.buffer].argument(array.is_next), array))
    }

    /// The error for an argument that matches nothing, which lists the names that it could have.
    fn unknown_name(&self, name: &str) -> String {
        let buffers: Vec<_> = self.buffer_names().map(|(name, ..)| name).collect();
        let buffers: Vec<_> = buffers.iter().map(String::as_str).collect();
        let parameters: Vec<_> = self.parameters.keys().map(String::as_str).collect();
        let built_ins = BUILT_INS.map(|(name, _)| name);
        let all = buffers.iter().chain(&parameters).chain(&built_ins).copied();
        let guess = crate::text::nearest(name, all)
            .map_or(String::new(), |near| format!(" Did you mean `{near}`?"));
        let parameters = if parameters.is_empty() { "none".into() } else { parameters.join(", ") };
        format!(
            "matches nothing.{guess}\n  buffers: {}\n  parameters: {parameters}\n  built in: {}\nRename it, declare it in a scene, or give its pass a `bind`",
            buffers.join(", "),
            built_ins.join(", ")
        )
    }

    fn bind_buffer(
        &self,
        argument: &Parameter,
        name: &str,
        array: ArrayId,
    ) -> Result<Binding, String> {
        let (Parameter { type_name, is_pointer, .. }, buffer) =
            (argument, &self.plan.buffers[array.buffer]);
        let held = buffer.element.name();
        if let Some(axes) = argument.image_axes() {
            return match channel_of(buffer.element) {
                _ if axes != buffer.size.len() => Err(format!(
                    "is an image with {axes} axes, but the buffer `{name}` has {}",
                    buffer.size.len()
                )),
                None => Err(format!(
                    "is an image, but the buffer `{name}` holds {held}. An image holds float, uchar, ushort, int or uint, alone or with 2 or 4 after them"
                )),
                Some(_) => Ok(Binding::Image(array)),
            };
        }
        require_room(argument, name, buffer.len() * buffer.element.bytes())?;
        match (*is_pointer && Element::parse(type_name) == Some(buffer.element), buffer.len()) {
            (false, _) => Err(format!(
                "is a {type_name}{}, but the buffer `{name}` holds {held}: declare it as `global {held} *`",
                if *is_pointer { " *" } else { "" }
            )),
            (true, 0) => {
                Err("has one element for each particle, and there are none; set custom.count"
                    .into())
            }
            (true, _) => Ok(Binding::Buffer(array)),
        }
    }

    fn bind_built_in(
        &self,
        argument: &Parameter,
        name: &str,
        built_in: BuiltIn,
    ) -> Result<Binding, String> {
        if argument.is_pointer {
            return Err(format!("is a pointer, but `{name}` is a value and no buffer"));
        }
        match (built_in, element_of(argument)?) {
            (BuiltIn::Cells(_), _) if self.grid.is_none() => {
                Err("is a side of the grid, and there is none; set custom.grid".into())
            }
            (BuiltIn::Pixels(_) | BuiltIn::IntervalsAtRest, _) if self.pixels().is_none() => {
                Err("needs a screen: give a buffer size = \"screen\"".into())
            }
            (_, element) => built_in
                .required_type(element)
                .map_or(Ok(Binding::BuiltIn(built_in, element)), |wanted| {
                    Err(format!("is a {}, but `{name}` needs {wanted}", argument.type_name))
                }),
        }
    }

    /// A parameter's value or, for `NAME_count`, the length of its list.
    fn value_named(&self, name: &str) -> Option<Contents> {
        let find =
            |name: &str| self.plan.parameters.iter().find(|parameter| parameter.name == name);
        let length =
            || Some(Contents::Numbers(vec![find(name.strip_suffix("_count")?)?.len as f64]));
        find(name).map(|parameter| parameter.contents.clone()).or_else(length)
    }

    /// `group` is the number of items in the pass's work-group, if that is known.
    pub(super) fn bind(
        &self,
        argument: &Parameter,
        pass: &Pass,
        group: Option<usize>,
        program: &UserProgram,
    ) -> Result<Binding, String> {
        let given = pass.bind.get(&argument.name);
        let name = given.and_then(Value::as_str).unwrap_or(&argument.name);
        if let Some(place) = NEIGHBOURS.iter().position(|&known| known == name) {
            let why = "needs a search: give the scene particles, and custom.neighbours = { radius = ... }";
            return self.neighbours.map(|_| Binding::Neighbours(place)).ok_or_else(|| why.into());
        }
        if argument.is_local {
            let length =
                pass.local.get(name).map_or(group, |given| Some(lengths(given)?.iter().product()));
            let length = length.ok_or_else(|| {
                format!(
                    "is __local, so give its pass a `group`, or local = {{ {name} = ELEMENTS }}"
                )
            })?;
            return Ok(Binding::Local(length * element_of(argument)?.bytes()));
        }
        if argument.type_name == "sampler_t" {
            let why =
                || format!("is a sampler, so the scene needs a table [custom.samplers.{name}]");
            return self
                .samplers
                .get(name)
                .map(|&sampling| Binding::Sampler(sampling))
                .ok_or_else(why);
        }
        if let Some((_, array)) = self.buffer_names().find(|(known, ..)| known == name) {
            return self.bind_buffer(argument, name, array);
        }
        if let Some(value) =
            given.and_then(numbers).map(Contents::Numbers).or_else(|| self.value_named(name))
        {
            return bind_value(argument, name, &value, program);
        }
        if let Some(place) = SOLIDS.iter().position(|&known| known == (name, &argument.type_name)) {
            return Ok(Binding::Solids(place));
        }
        let found = BUILT_INS.iter().find(|(known, _)| *known == name);
        self.bind_built_in(argument, name, found.ok_or_else(|| self.unknown_name(name))?.1)
    }
}
