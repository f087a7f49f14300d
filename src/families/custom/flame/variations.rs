//! The variations in `cl/flame`, and their parameters as their signatures give them.

const FILES: [&str; 2] = [
    include_str!("../../../../cl/flame/first_variations.cl"),
    include_str!("../../../../cl/flame/later_variations.cl"),
];

pub struct Variation {
    pub name: &'static str,
    /// Each one's attribute in a genome, and its default.
    pub parameters: Vec<(String, f64)>,
    /// Its function, `variation_NAME`.
    pub code: &'static str,
}

impl Variation {
    fn parse(code: &'static str) -> Option<Self> {
        let (name, rest) =
            code.strip_prefix("static float2 variation_")?.split_once("(VARIATION")?;
        let parameter = |declaration: &str| {
            let (own_name, default) = declaration.strip_suffix(" */")?.split_once(" /* ")?;
            // A name that the point or the transform already has ends in an underscore.
            Some((format!("{name}_{}", own_name.trim_end_matches('_')), default.parse().ok()?))
        };
        let declarations = rest.split_once(')')?.0.split(", float ").skip(1);
        Some(Self { name, parameters: declarations.map(parameter).collect::<Option<_>>()?, code })
    }

    pub fn all() -> Vec<Self> {
        let starts = |file: &'static str| {
            file.match_indices("static float2").map(move |(at, _)| &file[at..])
        };
        let paragraphs = FILES.into_iter().flat_map(starts);
        let paragraphs =
            paragraphs.map(|rest| rest.find("\nstatic").map_or(rest, |end| &rest[..end]));
        paragraphs.map(|code| Self::parse(code).expect("every signature has one form")).collect()
    }
}
