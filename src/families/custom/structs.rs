//! Laying out a parameter as a struct that a user's kernels declare.
//!
//! A driver gives only a struct's name, so its fields are read from the source. OpenCL C aligns each
//! scalar and vector to its own size, which fixes the layout on every device.

use super::element::Element;
use super::parameters::Fields;
use crate::text::choices;

struct Field {
    name: String,
    element: Element,
    /// 1 unless it is an array.
    len: usize,
}

pub struct StructType {
    name: String,
    fields: Vec<Field>,
}

/// What lies between the braces of each definition of the struct that has this tag or typedef.
fn bodies<'a>(code: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    code.match_indices("struct").filter_map(move |(at, word)| {
        let (tag, rest) = code[at + word.len()..].split_once('{')?;
        let (body, rest) = rest.split_once('}')?;
        let (tag, alias) = (tag.trim(), rest.split_once(';')?.0.trim());
        let is_definition = tag.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_plain = !alias.contains("__attribute__");
        (is_definition && is_plain && (tag == name || alias == name)).then_some(body)
    })
}

/// The fields in one declaration, such as `float3 a, b[2]`.
fn declared(declaration: &str) -> Option<Vec<Field>> {
    let words: Vec<_> = declaration.split_whitespace().collect();
    let declaration = words.join(" ").replace("unsigned ", "u");
    let (type_name, names) = declaration.split_once(' ')?;
    let element = Element::parse(type_name)?;
    let field = |text: &str| {
        let (name, len) = match text.trim().strip_suffix(']') {
            Some(array) => array
                .split_once('[')
                .and_then(|(name, len)| Some((name, len.trim().parse().ok()?)))?,
            None => (text, 1),
        };
        let is_name = name.trim().chars().all(|c| c.is_alphanumeric() || c == '_');
        is_name.then(|| Field { name: name.trim().into(), element, len })
    };
    names.split(',').map(field).collect()
}

impl StructType {
    /// The errors here and below continue a sentence about an argument.
    pub fn find(code: &str, type_name: &str) -> Result<Self, String> {
        let name = type_name.trim_start_matches("struct ");
        let [body] = bodies(code, name).collect::<Vec<_>>()[..] else {
            return Err(format!(
                "is a {type_name}, but its value is a struct, and the source has not exactly one plain struct of that name"
            ));
        };
        let declarations = body.split(';').map(str::trim).filter(|text| !text.is_empty());
        let fields = declarations.map(|text| {
            declared(text).ok_or_else(|| {
                format!("is a {name}, whose `{text}` cannot be filled. A field is a scalar, a vector, or an array of those whose length is a plain number")
            })
        });
        Ok(Self {
            name: name.into(),
            fields: fields.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect(),
        })
    }

    pub fn pack(&self, structs: &[Fields]) -> Result<Vec<u8>, String> {
        let (Self { name, fields }, mut bytes) = (self, Vec::new());
        let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
        let alignment = fields.iter().map(|field| field.element.bytes()).max().unwrap_or(1);
        for given in structs {
            if let Some((key, _)) = given.iter().find(|(key, _)| !names.contains(&key.as_str())) {
                return Err(format!(
                    "is a {name}, which has no field `{key}`. {}",
                    choices(key, &names)
                ));
            }
            for field in fields {
                let refuse = |why: &str| format!("is a {name}, whose field `{}` {why}", field.name);
                let found = given.iter().find(|(key, _)| *key == field.name);
                let (_, numbers) = found.ok_or_else(|| refuse("the scene does not give"))?;
                bytes.resize(bytes.len().next_multiple_of(field.element.bytes()), 0);
                bytes.extend(
                    field.element.pack(numbers, Some(field.len)).map_err(|why| refuse(&why))?,
                );
            }
            bytes.resize(bytes.len().next_multiple_of(alignment), 0);
        }
        Ok(bytes)
    }
}
