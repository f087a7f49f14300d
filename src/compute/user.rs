//! Programs that users write. Their kernels say what arguments they take, and are launched at exactly
//! the size asked for.

use std::collections::HashMap;
use std::ptr;
use std::sync::Arc;

use opencl3::error_codes::ClError;
use opencl3::kernel::{
    CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_ADDRESS_LOCAL,
    CL_KERNEL_ARG_TYPE_CONST,
};

use super::held::Held;
use super::kernel::Kernel;
use super::source::{JoinedSource, Sources};
use super::status::During;
use super::{Arg, Compute};
use crate::Result;

/// A kernel's argument, as its declaration has it.
pub struct Parameter {
    pub name: String,
    /// Without any `*`: `float4`, `uint`.
    pub type_name: String,
    pub is_pointer: bool,
    pub is_local: bool,
    /// Whether what it points to is `const` or `constant`, or is a `read_only` image.
    pub is_read_only: bool,
    /// The most bytes that the device lets it point to, if it is `constant`.
    pub most_bytes: Option<u64>,
}

impl Parameter {
    /// The number of its axes, if it is an image.
    pub fn image_axes(&self) -> Option<usize> {
        [2, 3].into_iter().find(|axes| self.type_name.ends_with(&format!("image{axes}d_t")))
    }
}

pub struct UserKernel {
    kernel: Kernel,
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// The work-group size that its source insists on.
    pub required_group: Option<[usize; 3]>,
    /// The longest that a work-group can be along each axis.
    pub longest_group: Vec<usize>,
    /// The local memory that is left for its arguments.
    pub spare_local: u64,
}

impl UserKernel {
    pub fn max_group(&self) -> usize {
        self.kernel.max_group
    }
}

pub struct UserProgram {
    /// In the order of the source.
    pub kernels: Vec<UserKernel>,
    text: String,
    _program: Held<opencl3::program::Program>,
}

impl UserProgram {
    /// Its source with all that it includes, and without comments.
    pub fn code(&self) -> String {
        without_comments(&self.text)
    }
}

/// This many bytes of a work-group's local memory.
pub struct Local(pub usize);

impl Arg for Local {
    fn bind(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> Result<()> {
        // SAFETY: a null value is how local memory is asked for. The driver checks the size.
        unsafe { cl3::kernel::set_kernel_arg(kernel.get(), index, self.0, ptr::null()) }
            .map_err(ClError)
            .during("asking for local memory")
    }
}

fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some((before, after)) = text.split_once('/') {
        code += before;
        let comment = [("/", "\n"), ("*", "*/")]
            .into_iter()
            .find_map(|(open, close)| Some((after.strip_prefix(open)?, close)));
        code.push(if comment.is_some() { ' ' } else { '/' });
        text = comment
            .map_or(after, |(rest, close)| rest.split_once(close).map_or("", |(_, rest)| rest));
    }
    code + text
}

/// The order in which functions are defined in `code`, by name. Drivers list kernels in any order, and a
/// custom scene runs them in that of the source.
fn definitions(code: &str) -> HashMap<&str, usize> {
    let mut places = HashMap::new();
    let heads = code.split_inclusive([';', '{']).filter(|piece| piece.ends_with('{'));
    for (place, head) in heads.enumerate() {
        for before in head.split('(').rev().skip(1) {
            let name = before.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
            places.entry(name.unwrap_or("")).or_insert(place);
        }
    }
    places
}

impl Compute {
    /// Builds `main` and what it includes. The last program is kept, so asking again costs nothing.
    pub fn build_user(&self, main: &str, sources: &Sources) -> Result<Arc<UserProgram>> {
        let source = JoinedSource::of_user(main, sources, self.tuning);
        if let Some(last) =
            self.last_user_program.lock().as_ref().filter(|last| last.text == source.text)
        {
            return Ok(last.clone());
        }
        let program = self.compile(&source, " -cl-kernel-arg-info")?.map_err(|log| {
            crate::Error::input(format!("{main} did not build for {}:\n{log}", self.device.name))
        })?;
        let action = "listing a program's kernels";
        // For a program without kernels, PoCL gives uninitialised memory as their names.
        let names = match program.get_num_kernels().during(action)? {
            0 => String::new(),
            _ => program.get_kernel_names().during(action)?,
        };
        let names = names.split(';').filter(|name| !name.is_empty());
        let mut kernels =
            names.map(|name| self.describe(&program, name)).collect::<Result<Vec<_>>>()?;
        let code = without_comments(&source.text);
        let places = definitions(&code);
        kernels.sort_by_key(|kernel| places.get(&*kernel.name).copied().unwrap_or(usize::MAX));
        let built = Arc::new(UserProgram { kernels, text: source.text, _program: program });
        *self.last_user_program.lock() = Some(built.clone());
        Ok(built)
    }

    fn describe(&self, program: &opencl3::program::Program, name: &str) -> Result<UserKernel> {
        let (kernel, action) = (self.find_kernel(program, name)?, "asking what a kernel takes");
        let (device, handle) = (&self.device.handle, kernel.handle.lock());
        let most_constant = device.max_constant_buffer_size().during(action)?;
        let parameter = |index: u32| {
            let space = handle.get_arg_address_qualifier(index)?;
            let declared = handle.get_arg_type_name(index)?.replace("unsigned ", "u");
            Ok(Parameter {
                name: handle.get_arg_name(index)?,
                type_name: declared.trim_end_matches(['*', ' ']).into(),
                is_pointer: declared.ends_with('*'),
                is_read_only: space == CL_KERNEL_ARG_ADDRESS_CONSTANT
                    || handle.get_arg_access_qualifier(index)? == CL_KERNEL_ARG_ACCESS_READ_ONLY
                    || handle.get_arg_type_qualifier(index)? & u64::from(CL_KERNEL_ARG_TYPE_CONST)
                        != 0,
                is_local: space == CL_KERNEL_ARG_ADDRESS_LOCAL,
                most_bytes: (space == CL_KERNEL_ARG_ADDRESS_CONSTANT).then_some(most_constant),
            })
        };
        let parameters = (0..kernel.arguments as u32)
            .map(parameter)
            .collect::<Result<_, ClError>>()
            .during(action)?;
        let required =
            handle.get_compile_work_group_size(self.device.handle.id()).during(action)?;
        let required_group = required.try_into().ok().filter(|group| *group != [0; 3]);
        let own_local = handle.get_local_mem_size(device.id()).during(action)?;
        let spare_local = device.local_mem_size().during(action)?.saturating_sub(own_local);
        let longest_group = device.max_work_item_sizes().during(action)?;
        drop(handle);
        Ok(UserKernel {
            kernel,
            name: name.into(),
            parameters,
            required_group,
            longest_group,
            spare_local,
        })
    }

    /// Submits a kernel over one to three axes. Without a `group`, the driver picks one that divides `size`.
    pub fn launch_exactly(
        &self,
        kernel: &UserKernel,
        size: &[usize],
        group: Option<&[usize]>,
        args: &[&dyn Arg],
    ) -> Result<()> {
        self.submit(&kernel.kernel, &kernel.name, size, group, args)
    }
}
