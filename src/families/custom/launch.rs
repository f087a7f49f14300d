//! Working out how each pass is launched: its arguments, its size and its work-groups.

use toml::Value;

use super::binding::Binding;
use super::plan::{ArrayId, PlannedBuffer, lengths, sides};
use super::table::{Custom, Pass, When};
use crate::compute::{Parameter, UserKernel, UserProgram};
use crate::text::choices;
use crate::{Error, Result};

/// A pass that is ready to launch.
pub struct Launch {
    /// A place among the program's kernels.
    pub kernel: usize,
    pub when: When,
    pub repeat: u32,
    pub size: Vec<usize>,
    pub group: Option<Vec<usize>>,
    pub arguments: Vec<Binding>,
    /// What each argument was looked up as.
    pub names: Vec<String>,
}

impl Launch {
    pub fn takes(&self, array: ArrayId) -> bool {
        self.arguments.iter().any(|binding| binding.array() == Some(array))
    }

    /// One line for `motes check`.
    pub fn describe(&self, program: &UserProgram) -> String {
        let kernel = &program.kernels[self.kernel];
        let bindings = self.arguments.iter().zip(&kernel.parameters).zip(&self.names);
        let bindings = bindings.filter_map(|((binding, argument), name)| {
            let access = if argument.is_read_only { "reads" } else { "writes" };
            let kind = match binding {
                Binding::Buffer(..) => format!("{access} buffer"),
                Binding::Image(..) => format!("{access} image"),
                Binding::Sampler(_) => "sampler".into(),
                Binding::Constant(_) | Binding::Table(_) => "parameter".into(),
                Binding::BuiltIn(..) => "built in".into(),
                Binding::Local(bytes) => format!("{bytes} bytes of local memory"),
                Binding::Neighbours(place) => return (*place == 0).then(|| "NEIGHBOURS".into()),
                Binding::Solids(place) => return (*place == 0).then(|| "SOLIDS".into()),
            };
            let source = if *name == argument.name { String::new() } else { format!(" = {name}") };
            Some(format!("{}{source} ({kind})", argument.name))
        });
        let when = match self.when {
            When::Start => "at the start",
            When::Substep => "in each sub-interval",
            When::Frame => "before each frame",
        };
        let times = if self.repeat > 1 { format!("{} times ", self.repeat) } else { String::new() };
        let groups =
            self.group.as_ref().map_or(String::new(), |it| format!(" in groups of {}", sides(it)));
        let (size, bindings) = (sides(&self.size), bindings.collect::<Vec<_>>().join(", "));
        format!("{}: {times}{when}, over {size}{groups}, with {bindings}", kernel.name)
    }
}

/// Refuses a work-group that does not suit a launch's `size`, the kernel or the device. The group has been given the
/// size's number of axes, and `items` is how many items it had before that.
fn check_group(
    kernel: &UserKernel,
    size: &[usize],
    group: &[usize],
    items: usize,
) -> Result<(), String> {
    if group.iter().product::<usize>() != items
        || size.iter().zip(group).any(|(size, group)| size % group != 0)
    {
        return Err(format!(
            "its size {size:?} must be a whole number of its groups of {group:?}, since a launch is never padded"
        ));
    }
    if let Some(required) = kernel.required_group.filter(|required| {
        !required.starts_with(group) || required.iter().product::<usize>() != items
    }) {
        return Err(format!("its source requires groups of {required:?}, not {group:?}"));
    }
    if group.iter().zip(&kernel.longest_group).any(|(side, most)| side > most) {
        return Err(format!("this device allows groups with sides of {:?}", kernel.longest_group));
    }
    if items > kernel.max_group() {
        return Err(format!(
            "its group has {items} items, and this device allows it {}",
            kernel.max_group()
        ));
    }
    Ok(())
}

impl Custom {
    /// A pass without a `size` takes its first buffer's. That is in doubt if it writes a buffer of
    /// another length, unless it looks like particles or cells that add to a grid or a total.
    fn size_warning(&self, kernel: &UserKernel, arguments: &[Binding]) -> Option<String> {
        let mut buffers =
            arguments.iter().zip(&kernel.parameters).filter_map(|(binding, parameter)| {
                Some((&self.plan.buffers[binding.array()?.buffer], parameter.is_read_only))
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
        (program, index): (&UserProgram, usize),
        warnings: &mut Vec<String>,
    ) -> Result<Launch> {
        let kernel = &program.kernels[index];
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
            self.bind(argument, pass, items, program)
                .map_err(|why| refuse("", format!("its argument `{}` {why}", argument.name)))
        };
        let arguments = kernel.parameters.iter().map(bind).collect::<Result<Vec<_>>>()?;

        warnings.extend(self.size_warning(kernel, &arguments).filter(|_| pass.size.is_none()));
        let first_buffer = arguments.iter().find_map(Binding::array).map(|array| array.buffer);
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
            check_group(kernel, &size, group, items).map_err(|why| refuse(".group", why))?;
        }
        let local: usize = arguments
            .iter()
            .map(|binding| if let Binding::Local(bytes) = binding { *bytes } else { 0 })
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
        Ok(Launch {
            kernel: index,
            when: pass.when(),
            repeat: pass.repeat.unwrap_or(1),
            size,
            group,
            arguments,
            names,
        })
    }

    /// Binds every pass.
    pub(super) fn launches(
        &self,
        program: &UserProgram,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Launch>> {
        let names: Vec<_> = program.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
        if names.is_empty() {
            let example = "kernel void move(global float4 *position, float dt) { position[get_global_id(0)].x += dt; }";
            let why = format!("{} has no kernel. Write one such as\n  {example}", self.main());
            return Err(Error::at_key("custom.source", why));
        }
        let implied: Vec<_> =
            names.iter().map(|&name| Pass { kernel: name.into(), ..Pass::default() }).collect();
        let launch = |(number, pass): (usize, &Pass)| {
            let path = if self.pass.is_empty() {
                "custom.source".into()
            } else {
                format!("custom.pass.{number}")
            };
            let kernel = names.iter().position(|&name| name == pass.kernel).ok_or_else(|| {
                let why = format!(
                    "{} has no kernel `{}`. {}",
                    self.main(),
                    pass.kernel,
                    choices(&pass.kernel, &names)
                );
                Error::at_key(format!("{path}.kernel"), why)
            })?;
            self.launch(pass, &path, (program, kernel), warnings)
        };
        (if self.pass.is_empty() { &implied } else { &self.pass })
            .iter()
            .enumerate()
            .map(launch)
            .collect()
    }
}
