//! Fractal flame genomes, as flam3, Apophysis and their kin write them.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{built_in, has_extension};
use crate::Result;

const LARGEST: u64 = 64 << 20;
const MOST_TRANSFORMS: usize = 256;

pub fn is_genome(path: &Path) -> bool {
    has_extension(path, &["flam3", "flame"])
}

/// An element's attributes, by name.
#[derive(Clone, Default)]
pub struct Attributes(pub BTreeMap<String, String>);

impl Attributes {
    fn of(element: &BytesStart) -> Result<Self, String> {
        let pairs = element.attributes().map(|attribute| {
            let attribute = attribute.map_err(|cause| format!("this is not valid XML: {cause}"))?;
            Ok((attribute.key.as_ref().to_owned(), attribute.value.into_owned()))
        });
        pairs.collect::<Result<_, _>>().map(Self)
    }

    /// An attribute's numbers, of which there are none if it is absent.
    pub fn list(&self, name: &str) -> Result<Vec<f64>, String> {
        let text = self.0.get(name).map_or("", String::as_str);
        let numbers =
            text.split_whitespace().map(|word| word.parse().ok().filter(|x: &f64| x.abs() < 1e30));
        numbers
            .collect::<Option<_>>()
            .ok_or_else(|| format!("`{name}` must hold numbers, not \"{text}\""))
    }

    /// The first numbers of an attribute, or `default` if it is absent.
    pub fn numbers<const N: usize>(
        &self,
        name: &str,
        default: [f64; N],
    ) -> Result<[f64; N], String> {
        match &self.list(name)?[..] {
            [] => Ok(default),
            given => {
                given.first_chunk().copied().ok_or_else(|| format!("`{name}` needs {N} numbers"))
            }
        }
    }

    pub fn number(&self, name: &str, default: f64) -> Result<f64, String> {
        self.numbers(name, [default]).map(|[number]| number)
    }

    pub fn is(&self, name: &str, word: &str) -> bool {
        self.0.get(name).is_some_and(|given| given == word)
    }
}

#[derive(Default)]
pub struct Genome {
    /// Those of the `flame` element.
    pub settings: Attributes,
    pub transforms: Vec<Attributes>,
    pub final_transform: Option<Attributes>,
    /// 256 colours, whose channels run from 0 to 255.
    pub palette: Vec<[f64; 3]>,
}

/// The transforms that a `symmetry` element stands for: turns, and a mirror if `kind` is negative.
fn symmetry(kind: f64) -> Result<Vec<Attributes>, String> {
    if kind == 0.0 || kind.abs() > MOST_TRANSFORMS as f64 {
        return Err(format!(
            "a symmetry's `kind` is from 1 to {MOST_TRANSFORMS}, or the negative of that"
        ));
    }
    let turns = (1..kind.abs() as usize).map(|k| {
        let (sin, cos) = (TAU * k as f64 / kind.abs()).sin_cos();
        [cos, sin, -sin, cos]
    });
    let transforms = (kind < 0.0).then_some([-1.0, 0.0, 0.0, 1.0]).into_iter().chain(turns).map(
        |[a, b, c, d]| {
            let coefs = format!("{a} {b} {c} {d} 0 0");
            let pairs = [("weight", "1"), ("linear", "1"), ("color_speed", "0"), ("coefs", &coefs)];
            Attributes(pairs.map(|(name, value)| (name.into(), value.into())).into())
        },
    );
    Ok(transforms.collect())
}

/// Colours in hexadecimal, each of `width` bytes of which red is the one at `red`.
fn hex_colors(text: &str, width: usize, red: usize) -> Result<Vec<[f64; 3]>, String> {
    let digits = text.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_digit(16));
    let digits: Vec<_> =
        digits.collect::<Option<_>>().ok_or("its palette is not in hexadecimal")?;
    let byte = |color: &[u32], k: usize| f64::from(16 * color[2 * k] + color[2 * k + 1]);
    Ok(digits
        .chunks_exact(2 * width)
        .map(|color| [0, 1, 2].map(|k| byte(color, red + k)))
        .collect())
}

fn parse(text: &str, notes: &mut Vec<String>) -> Result<Genome, String> {
    let (mut reader, mut genome) = (Reader::from_str(text), Genome::default());
    let (mut flames, mut is_whole, mut colors) = (0, false, BTreeMap::new());
    loop {
        let invalid = |cause| format!("this is not valid XML: {cause}");
        let element = match reader.read_event().map_err(invalid)? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::End(element) if element.name().as_ref() == "flame" => {
                is_whole = true;
                continue;
            }
            Event::Eof => break,
            _ => continue,
        };
        flames += usize::from(element.name().as_ref() == "flame");
        if flames != 1 || is_whole {
            continue;
        }
        let attributes = Attributes::of(&element)?;
        match element.name().as_ref() {
            "flame" => genome.settings = attributes,
            "xform" => genome.transforms.push(attributes),
            "finalxform" => genome.final_transform = Some(attributes),
            "symmetry" => genome.transforms.extend(symmetry(attributes.number("kind", 1.0)?)?),
            "color" => {
                let rgb = attributes.numbers("rgb", attributes.numbers("rgba", [0.0; 3])?)?;
                colors.insert(attributes.number("index", 0.0)? as u8, rgb);
            }
            "colors" => {
                colors.extend((0..=255).zip(hex_colors(
                    attributes.0.get("data").map_or("", |data| data),
                    4,
                    1,
                )?));
            }
            "palette" if attributes.0.contains_key("count") => {
                let width = if attributes.is("format", "RGBA") { 4 } else { 3 };
                let digits = reader.read_text(element.name()).map_err(invalid)?;
                colors.extend((0..=255).zip(hex_colors(&digits, width, 0)?));
            }
            _ => {}
        }
        if genome.transforms.len() > MOST_TRANSFORMS {
            return Err(format!("a flame has at most {MOST_TRANSFORMS} transforms"));
        }
    }
    if !is_whole {
        return Err("it holds no whole <flame> element".into());
    }
    if colors.len() != 256 {
        let count = colors.len();
        return Err(format!(
            "its palette has {count} colours, not 256. If it names a palette by number, `flam3-convert` writes the colours out"
        ));
    }
    notes.extend((flames > 1).then(|| format!("it holds {flames} flames, and the first is used")));
    Ok(Genome { palette: colors.into_values().collect(), ..genome })
}

/// Reads a file's first flame, and gives what `make` makes of it.
pub fn read<T>(
    path: &Path,
    notes: &mut Vec<String>,
    make: impl FnOnce(&Genome) -> Result<T, String>,
) -> Result<T> {
    let (text, mut own_notes) = (built_in::read_text(path, LARGEST)?, Vec::new());
    let made = parse(&text, &mut own_notes).and_then(|genome| make(&genome));
    super::reading::attribute_to_file(path, made, own_notes, notes)
}
