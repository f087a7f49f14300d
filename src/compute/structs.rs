//! Structs that the host and the kernels both declare, and the test that holds the two alike.

/// Declares the host's side of `typedef struct`s under `cl/`, with a test that each field has the
/// name, offset and size that the device's compiler gives it.
///
/// `struct Cells as Grid in "lib/grid.cl"` mirrors that file's `Grid`. A type parameter stands for the
/// kernels' `Real`, and both precisions are tested. The structs are packed, so they spell out their
/// padding, in fields whose names begin with `_`.
macro_rules! kernel_structs {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(<$real:ident>)? $(as $alias:ident)? in $file:literal {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty,)*
        }
    )*) => {
        $(
            $(#[$attribute])*
            #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C, packed)]
            $visibility struct $name<$($real)?> {
                $($(#[$field_attribute])* $field_visibility $field: $type,)*
            }

            #[cfg(test)]
            impl<$($real)?> $name<$($real)?> {
                fn host_layout() -> $crate::compute::structs::HostLayout {
                    $crate::compute::structs::HostLayout {
                        file: $file,
                        name: [$(stringify!($alias),)? stringify!($name)][0],
                        size: size_of::<Self>(),
                        fields: vec![$((
                            stringify!($field),
                            std::mem::offset_of!(Self, $field),
                            size_of::<$type>(),
                        )),*],
                    }
                }
            }
        )*

        #[test]
        fn every_field_lies_where_the_kernels_have_it() {
            $(
                {
                    $(type $real = f32;)?
                    assert_eq!(<$name<$($real)?>>::host_layout().compare("float"), Ok(()));
                }
                $({
                    type $real = f64;
                    assert_eq!(<$name<$real>>::host_layout().compare("double"), Ok(()));
                })?
            )*
        }
    };
}

pub(crate) use kernel_structs;
#[cfg(test)]
pub(crate) use probe::HostLayout;

#[cfg(test)]
mod probe {
    use crate::Device;
    use crate::compute::{Compute, Sources};

    /// A struct as Rust lays it out.
    pub struct HostLayout {
        pub file: &'static str,
        pub name: &'static str,
        pub size: usize,
        /// Each field's name, offset and size.
        pub fields: Vec<(&'static str, usize, usize)>,
    }

    impl HostLayout {
        fn text(&self) -> String {
            let path = format!("{}/cl/{}", env!("CARGO_MANIFEST_DIR"), self.file);
            std::fs::read_to_string(path).unwrap()
        }

        /// Its file's definitions of whole numbers, which may be the lengths of its arrays.
        fn constants(&self) -> String {
            let is_constant = |line: &&str| {
                let words: Vec<_> = line.split_whitespace().collect();
                matches!(words[..], ["#define", _, value] if value.parse::<u32>().is_ok())
            };
            self.text().lines().filter(is_constant).collect::<Vec<_>>().join("\n")
        }

        /// The kernels' declarations of its fields, without comments.
        fn declarations(&self) -> String {
            let text = self.text();
            let (before, _) = text.split_once(&format!("}} {};", self.name)).expect(self.name);
            let (_, body) = before.rsplit_once("typedef struct {").expect(self.name);
            body.lines().flat_map(|line| line.split("//").next()).collect()
        }

        /// Asks the device for its layout, with this type for `Real`, and names any difference.
        pub fn compare(&self, real: &str) -> Result<(), String> {
            let Self { name, size, .. } = *self;
            let (constants, declarations) = (self.constants(), self.declarations());
            let declared = declarations.split([',', ';']).filter_map(|declarator| {
                declarator.split('[').next()?.split_whitespace().next_back()
            });
            let fields: Vec<_> =
                self.fields.iter().filter(|(field, ..)| !field.starts_with('_')).collect();
            if !declared.eq(fields.iter().map(|(field, ..)| *field)) {
                return Err(format!("{name}: the fields' names differ from {declarations}"));
            }
            let questions = fields.iter().map(|(field, ..)| {
                format!("*out++ = (char *)&it.{field} - (char *)&it; *out++ = sizeof(it.{field});")
            });
            let source = format!(
                "#pragma OPENCL EXTENSION cl_khr_fp64 : enable
                {constants}
                typedef {real} Real; typedef {real}2 Real2; typedef {real}3 Real3; typedef {real}4 Real4;
                typedef struct {{ {declarations} }} Probed;
                kernel void probe(global uint *out) {{ Probed it; {} *out = sizeof(it); }}",
                questions.collect::<String>()
            );
            let on = Compute::new(&Device::best().unwrap()).unwrap();
            let program =
                on.build_user("it.cl", &Sources::from([("it.cl".into(), source)])).unwrap();
            let out = on.upload("out", &vec![0u32; 2 * fields.len() + 1]).unwrap();
            on.launch_exactly(&program.kernels[0], &[1], None, &[&out]).unwrap();
            let found: Vec<_> = on.read(&out).unwrap().into_iter().map(|n| n as usize).collect();
            for (&&(field, offset, size), found) in fields.iter().zip(found.chunks(2)) {
                if found != [offset, size] {
                    return Err(format!(
                        "{name}.{field}: at {offset} with {size} bytes, not {found:?}"
                    ));
                }
            }
            match found[2 * fields.len()] {
                found if found == size => Ok(()),
                found => Err(format!("{name}: {size} bytes, not {found}")),
            }
        }
    }

    #[test]
    fn a_wrong_name_offset_or_size_is_found() {
        let compare = |size, fields: &[_]| {
            let (file, name) = ("lib/population.cl", "Population");
            HostLayout { file, name, size, fields: fields.into() }.compare("float")
        };
        let right = [("live", 0, 4), ("next_id", 4, 4), ("overflow", 8, 4)];
        assert_eq!(compare(12, &right), Ok(()));
        assert!(compare(16, &right).unwrap_err().contains("16 bytes"));
        assert!(compare(12, &right[..2]).unwrap_err().contains("names"));
        let shifted = [right[0], ("next_id", 5, 4), right[2]];
        assert!(compare(12, &shifted).unwrap_err().contains("next_id"));
    }
}
