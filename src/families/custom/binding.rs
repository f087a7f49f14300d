//! Matching a kernel's arguments with what the scene has, by name and by type.

use toml::Value;

use super::built_ins::{BUILT_INS, BuiltIn};
use super::element::Element;
use super::plan::{Plan, PlannedBuffer, lengths, numbers};
use super::table::{Custom, Pass, When};
use crate::compute::{Parameter, UserKernel, UserProgram};
use crate::text::{bytes, choices};
use crate::{Error, Result};

/// What `NEIGHBOURS` in `cl/motes/neighbours.cl` declares.
const NEIGHBOURS: [&str; 3] = ["neighbour_grid", "neighbour_starts", "neighbour_order"];

/// What is passed for one argument.
pub enum Bound {
    /// A place in `Plan::buffers`, and whether its `_next` is meant.
    Buffer(usize, bool),
    Constant(Vec<u8>),
    BuiltIn(BuiltIn, Element),
    /// Bytes of local memory.
    Local(usize),
    /// A place in `NEIGHBOURS`.
    Neighbours(usize),
}

/// A pass that is ready to launch.
pub struct Launch {
    /// A place among the program's kernels.
    pub kernel: usize,
    pub when: When,
    pub size: Vec<usize>,
    pub group: Option<Vec<usize>>,
    pub arguments: Vec<Bound>,
    /// What each argument was looked up as.
    pub names: Vec<String>,
}

fn constant(values: &[f64], argument: &Parameter, element: Element) -> Result<Bound, String> {
    if values.len() != element.lanes && (values.len(), element.lanes) != (3, 4) {
        return Err(format!(
            "is a {}, but its value has {} number(s)",
            argument.type_name,
            values.len()
        ));
    }
    let hint = if element.is_whole() { " (step = 1 keeps a slider to whole numbers)" } else { "" };
    values
        .iter()
        .try_for_each(|&value| element.scalar.admit(value))
        .map_err(|why| format!("cannot be given its value: {why}{hint}"))?;
    let mut bytes = Vec::new();
    element.encode(values.iter().copied(), &mut bytes);
    Ok(Bound::Constant(bytes))
}

impl Custom {
    /// Each buffer's name and meaning, the `_next` of double ones included.
    fn buffer_names(&self) -> impl Iterator<Item = (String, usize, bool)> {
        let Plan { buffers, .. } = &self.plan;
        self.plan
            .arrays()
            .map(|(index, is_next)| (buffers[index].argument(is_next), index, is_next))
    }

    fn on_offer(&self, name: &str) -> String {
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

    /// The error continues a sentence about the argument.
    fn bind(
        &self,
        argument: &Parameter,
        pass: &Pass,
        group: Option<usize>,
    ) -> Result<Bound, String> {
        let Parameter { type_name, is_pointer, .. } = argument;
        let (given, element) = (pass.bind.get(&argument.name), Element::parse(type_name));
        let name = given.and_then(Value::as_str).unwrap_or(&argument.name);
        let unusable = || format!("is a {type_name}. {}", Element::ON_OFFER);
        if let Some(place) = NEIGHBOURS.iter().position(|&known| known == name) {
            let why = "needs a search: give the scene particles, and custom.neighbours = { radius = ... }";
            return self.neighbours.map(|_| Bound::Neighbours(place)).ok_or_else(|| why.into());
        }
        if argument.is_local {
            let length =
                pass.local.get(name).map_or(group, |given| Some(lengths(given)?.iter().product()));
            let length = length.ok_or_else(|| {
                format!(
                    "is __local, so give its pass a `group`, or local = {{ {name} = ELEMENTS }}"
                )
            })?;
            return Ok(Bound::Local(length * element.ok_or_else(unusable)?.bytes()));
        }
        if let Some((_, index, is_next)) = self.buffer_names().find(|(known, ..)| known == name) {
            let buffer = &self.plan.buffers[index];
            let size = (buffer.len() * buffer.element.bytes()) as u64;
            if let Some(most) = argument.most_bytes.filter(|&most| size > most) {
                let (size, most) = (bytes(size), bytes(most));
                return Err(format!(
                    "is `constant`, which this device limits to {most}, and `{name}` takes {size}: declare it `global const`"
                ));
            }
            let (scalar, lanes) = (buffer.element.scalar.name(), buffer.element.lanes);
            let held = if lanes > 1 { format!("{scalar}{lanes}") } else { scalar };
            return match (*is_pointer && element == Some(buffer.element), buffer.len()) {
                (false, _) => Err(format!(
                    "is a {type_name}{}, but the buffer `{name}` holds {held}: declare it as `global {held} *`",
                    if *is_pointer { " *" } else { "" }
                )),
                (true, 0) => {
                    Err("has one element for each particle, and there are none; set custom.count"
                        .into())
                }
                (true, _) => Ok(Bound::Buffer(index, is_next)),
            };
        }
        let parameter = self.plan.parameters.iter().find(|parameter| parameter.name == name);
        let values =
            given.and_then(numbers).or(parameter.map(|parameter| parameter.numbers.clone()));
        let built_in =
            BUILT_INS.iter().find(|(known, _)| *known == name).map(|&(_, built_in)| built_in);
        match (values, built_in) {
            (None, None) => Err(self.on_offer(name)),
            _ if *is_pointer => Err(format!("is a pointer, but `{name}` is a value and no buffer")),
            (Some(values), _) => constant(&values, argument, element.ok_or_else(unusable)?),
            (None, Some(BuiltIn::Cells(_))) if self.grid.is_none() => {
                Err("is a side of the grid, and there is none; set custom.grid".into())
            }
            (None, Some(built_in)) => {
                let element = element.ok_or_else(unusable)?;
                let objection = built_in.objection(element);
                objection.map_or(Ok(Bound::BuiltIn(built_in, element)), |wanted| {
                    Err(format!("is a {type_name}, but `{name}` needs {wanted}"))
                })
            }
        }
    }

    /// A pass without a `size` takes its first buffer's. That is in doubt if it writes a buffer of
    /// another length, unless it looks like particles or cells that add to a grid or a total.
    fn doubt_about_size(&self, kernel: &UserKernel, arguments: &[Bound]) -> Option<String> {
        let mut buffers =
            arguments.iter().zip(&kernel.parameters).filter_map(|(bound, parameter)| match bound {
                Bound::Buffer(index, _) => {
                    Some((&self.plan.buffers[*index], parameter.is_read_only))
                }
                _ => None,
            });
        let (first, is_read_only) = buffers.next()?;
        let is_grid = Some(&first.size) == self.grid.as_ref();
        let adds_to = |other: &PlannedBuffer| {
            !is_read_only && (first.is_per_particle || is_grid && !other.is_per_particle)
        };
        let (other, _) = buffers.find(|(other, is_read_only)| {
            !is_read_only && other.len() != first.len() && !adds_to(other)
        })?;
        Some(format!(
            "kernel `{}` runs once for each of the {} elements of `{}`, its first buffer, but can write `{}`, which has {}. Give its [[custom.pass]] a `size`, such as size = \"{}\"",
            kernel.name,
            first.len(),
            first.name,
            other.name,
            other.len(),
            other.name
        ))
    }

    fn launch(
        &self,
        pass: &Pass,
        path: &str,
        (index, kernel): (usize, &UserKernel),
        warnings: &mut Vec<String>,
    ) -> Result<Launch> {
        let refuse = |field: &str, why: String| {
            Error::at_key(format!("{path}{field}"), format!("kernel `{}`: {why}", kernel.name))
        };
        let names: Vec<_> =
            kernel.parameters.iter().map(|argument| argument.name.as_str()).collect();
        for (field, name) in (pass.bind.keys().map(|name| ("bind", name)))
            .chain(pass.local.keys().map(|name| ("local", name)))
        {
            if !names.contains(&name.as_str()) {
                return Err(refuse(
                    &format!(".{field}.{name}"),
                    format!("it has no argument `{name}`. {}", choices(name, &names)),
                ));
            }
        }
        let group = pass.group.as_ref().map(|group| {
            lengths(group).ok_or_else(|| {
                refuse(".group", "a group is a length, or a list of two or three".into())
            })
        });
        let mut group = group.transpose()?.or(kernel.required_group.map(Vec::from));
        let items = group.as_ref().map(|group| group.iter().product());
        let bind = |argument: &Parameter| {
            self.bind(argument, pass, items)
                .map_err(|why| refuse("", format!("its argument `{}` {why}", argument.name)))
        };
        let arguments = kernel.parameters.iter().map(bind).collect::<Result<Vec<_>>>()?;

        warnings.extend(self.doubt_about_size(kernel, &arguments).filter(|_| pass.size.is_none()));
        let first_buffer = arguments.iter().find_map(|bound| {
            if let Bound::Buffer(index, _) = bound { Some(*index) } else { None }
        });
        let named = pass.size.as_ref().and_then(|size| self.plan.find(size.as_str()?, "").ok());
        let size = match (named, &pass.size, first_buffer) {
            (Some(buffer), ..) | (None, None, Some(buffer)) => {
                self.plan.buffers[buffer].size.clone()
            }
            (None, Some(size), _) => self.sized(size, &format!("{path}.size"))?,
            (None, None, None) => {
                return Err(refuse("", "it takes no buffer, so its pass needs a `size`".into()));
            }
        };
        if let Some((group, items)) = group.as_mut().zip(items) {
            group.resize(size.len(), 1);
            if group.iter().product::<usize>() != items
                || size.iter().zip(&*group).any(|(size, group)| size % group != 0)
            {
                return Err(refuse(
                    ".group",
                    format!(
                        "its size {size:?} must be a whole number of its groups of {group:?}, since a launch is never padded"
                    ),
                ));
            }
            if let Some(required) = kernel.required_group.filter(|required| {
                !required.starts_with(group) || required.iter().product::<usize>() != items
            }) {
                return Err(refuse(
                    ".group",
                    format!("its source requires groups of {required:?}, not {group:?}"),
                ));
            }
            if group.iter().zip(&kernel.longest_group).any(|(side, most)| side > most) {
                return Err(refuse(
                    ".group",
                    format!("this device allows groups with sides of {:?}", kernel.longest_group),
                ));
            }
            if items > kernel.max_group() {
                return Err(refuse(
                    ".group",
                    format!(
                        "its group has {items} items, and this device allows it {}",
                        kernel.max_group()
                    ),
                ));
            }
        }
        let local: usize = arguments
            .iter()
            .map(|bound| if let Bound::Local(bytes) = bound { *bytes } else { 0 })
            .sum();
        let most_local = kernel.spare_local;
        if local as u64 > most_local {
            return Err(refuse(
                ".local",
                format!(
                    "it asks for {local} bytes of local memory, and this device leaves it {most_local}"
                ),
            ));
        }
        let names = names
            .iter()
            .map(|&name| pass.bind.get(name).and_then(Value::as_str).unwrap_or(name).into())
            .collect();
        Ok(Launch { kernel: index, when: pass.when(), size, group, arguments, names })
    }

    /// Binds every pass.
    pub(super) fn launches(
        &self,
        program: &UserProgram,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Launch>> {
        let names: Vec<_> = program.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
        if names.is_empty() {
            return Err(Error::at_key("custom.source", format!("{} has no kernel", self.main())));
        }
        let implied: Vec<_> =
            names.iter().map(|&name| Pass { kernel: name.into(), ..Pass::default() }).collect();
        let launch = |(number, pass): (usize, &Pass)| {
            let path = if self.pass.is_empty() {
                "custom.source".into()
            } else {
                format!("custom.pass.{number}")
            };
            let kernel = program
                .kernels
                .iter()
                .enumerate()
                .find(|(_, kernel)| kernel.name == pass.kernel)
                .ok_or_else(|| {
                    let why = format!(
                        "{} has no kernel `{}`. {}",
                        self.main(),
                        pass.kernel,
                        choices(&pass.kernel, &names)
                    );
                    Error::at_key(format!("{path}.kernel"), why)
                })?;
            self.launch(pass, &path, kernel, warnings)
        };
        (if self.pass.is_empty() { &implied } else { &self.pass })
            .iter()
            .enumerate()
            .map(launch)
            .collect()
    }
}
