//! Writing a genome's transforms and palette as OpenCL C.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::variations::Variation;
use crate::formats::flam3::{Attributes, Genome};

/// A transform's attributes that are not variations or their parameters. The last few mean nothing
/// in a still, flat picture.
const OWN_ATTRIBUTES: [&str; 12] = [
    "weight",
    "color",
    "color_speed",
    "symmetry",
    "coefs",
    "post",
    "chaos",
    "opacity",
    "plotmode",
    "animate",
    "name",
    "var_color",
];

const IDENTITY: [f64; 6] = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

pub fn literal(number: f64) -> String {
    format!("{:?}f", number as f32)
}

fn affine(coefficients: [f64; 6], point: &str) -> String {
    let [a, b, c, d, e, f] = coefficients.map(literal);
    format!(
        "(float2)({a} * {point}.x + {c} * {point}.y + {e}, {b} * {point}.x + {d} * {point}.y + {f})"
    )
}

/// A transform with the names that flam3 itself writes, where others are in use too.
fn canonical(transform: &Attributes) -> Attributes {
    let renamed = transform.0.iter().map(|(name, value)| {
        let longer = name.strip_prefix("oscope_").map(|rest| format!("oscilloscope_{rest}"));
        (longer.unwrap_or(name.clone()), value.clone())
    });
    Attributes(renamed.collect())
}

fn require_known(transforms: &[Attributes], variations: &[Variation]) -> Result<(), String> {
    let is_known = |name: &str| {
        let is_of =
            |it: &Variation| it.name == name || it.parameters.iter().any(|(own, _)| own == name);
        OWN_ATTRIBUTES.contains(&name) || variations.iter().any(is_of)
    };
    let attributes = transforms.iter().flat_map(|transform| &transform.0);
    let unknown =
        attributes.filter(|(name, value)| !is_known(name) && value.trim().parse() != Ok(0.0));
    let unknown: BTreeSet<_> = unknown.map(|(name, _)| format!("`{name}`")).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let (names, count) = (Vec::from_iter(unknown).join(", "), variations.len());
    Err(format!(
        "its transforms use {names}. Motes knows only the {count} variations of flam3 3.1, and their parameters"
    ))
}

/// Statements that move `*walker` by one transform.
fn statements(transform: &Attributes, variations: &[Variation]) -> Result<String, String> {
    let (coefficients, post) =
        (transform.numbers("coefs", IDENTITY)?, transform.numbers("post", IDENTITY)?);
    let [.., c, d, e, f] = coefficients.map(literal);
    let mut code = format!("        float2 z = {}, sum = 0;\n", affine(coefficients, "(*walker)"));
    let (before, others): (Vec<_>, Vec<_>) =
        variations.iter().partition(|it| it.name == "pre_blur");
    for (target, Variation { name, parameters, .. }) in
        before.iter().map(|it| ("z", it)).chain(others.iter().map(|it| ("sum", it)))
    {
        let weight = transform.number(name, 0.0)?;
        if weight != 0.0 {
            let values = parameters.iter().map(|(name, default)| {
                Ok(format!(", {}", literal(transform.number(name, *default)?)))
            });
            let (weight, values) = (literal(weight), values.collect::<Result<String, String>>()?);
            let _ = writeln!(
                code,
                "        {target} += variation_{name}(z.x, z.y, {weight}, (float2)({c}, {d}), (float2)({e}, {f}), random{values});"
            );
        }
    }
    let speed =
        transform.number("color_speed", (1.0 - transform.number("symmetry", 0.0)?) / 2.0)?;
    let (place, color) = (
        if post == IDENTITY { "sum".into() } else { affine(post, "sum") },
        transform.number("color", 0.0)?,
    );
    let _ = writeln!(
        code,
        "        walker->xy = {place};\n        walker->z += {} * ({} - walker->z);",
        literal(speed),
        literal(color)
    );
    Ok(code)
}

/// An expression that turns `u`, which is uniform from 0 to 1, into an index with these odds.
fn choice(weights: &[f64]) -> Result<String, String> {
    let total: f64 = weights.iter().sum();
    if total <= 0.0 || weights.iter().any(|&weight| weight < 0.0) {
        return Err("its transforms' `weight` and `chaos` must not be negative, and must always leave one to choose".into());
    }
    let shares = weights[..weights.len() - 1].iter().scan(0.0, |sum, weight| {
        *sum += weight;
        Some(format!(" + (u >= {})", literal(*sum / total)))
    });
    Ok(format!("0{}", shares.collect::<String>()))
}

/// The function that picks the next transform. `chaos` scales the odds of each after a given one.
fn chooser(transforms: &[Attributes]) -> Result<String, String> {
    let weights =
        transforms.iter().map(|it| it.number("weight", 0.0)).collect::<Result<Vec<_>, _>>()?;
    let mut code = "static inline int choose_transform(float last, float u) {\n".to_owned();
    for (index, transform) in transforms.iter().enumerate() {
        let scales = transform.list("chaos")?.into_iter().chain(std::iter::repeat(1.0));
        let scaled: Vec<_> =
            weights.iter().zip(scales).map(|(weight, scale)| weight * scale).collect();
        if scaled != weights {
            let _ = writeln!(code, "    if (last == {}) return {};", index + 1, choice(&scaled)?);
        }
    }
    Ok(format!("{code}    return {};\n}}\n", choice(&weights)?))
}

/// `PALETTE`, the variations that the genome uses, and the functions that `chaos_game.cl` calls.
pub fn compose(genome: &Genome) -> Result<String, String> {
    let all: Vec<_> =
        genome.transforms.iter().chain(&genome.final_transform).map(canonical).collect();
    let ((transforms, last), mut variations) =
        (all.split_at(genome.transforms.len()), Variation::all());
    require_known(&all, &variations)?;
    variations.retain(|it| all.iter().any(|transform| transform.number(it.name, 0.0) != Ok(0.0)));

    let colors = genome.palette.iter().map(|color| color.map(|channel| channel.round() as u8));
    let colors: String = colors.map(|[r, g, b]| format!("(uchar4)({r}, {g}, {b}, 255),")).collect();
    let functions: Vec<_> = variations.iter().map(|variation| variation.code).collect();
    let mut code = format!(
        "constant uchar4 PALETTE[256] = {{{colors}}};\n\n{}\n{}",
        functions.join("\n"),
        chooser(transforms)?
    );

    code += "\n// Gives the transform's opacity.\nstatic inline float apply_transform(int transform, float4 *walker, Random *random) {\n";
    let solo = genome.settings.number("soloxform", -1.0)?;
    for (index, transform) in transforms.iter().enumerate() {
        let is_hidden = transform.is("plotmode", "off") || solo >= 0.0 && solo != index as f64;
        // Each halving of the attribute makes the transform ten times fainter.
        let opacity = transform.number("opacity", 1.0)?.clamp(0.0, 1.0).powf(10f64.log2());
        let (body, opacity) =
            (statements(transform, &variations)?, literal(if is_hidden { 0.0 } else { opacity }));
        let _ = writeln!(
            code,
            "    if (transform == {index}) {{\n{body}        return {opacity};\n    }}"
        );
    }
    code +=
        "    return 0;\n}\n\nstatic inline void apply_final(float4 *walker, Random *random) {\n";
    for transform in last {
        let chance = transform.number("opacity", 1.0)?;
        let condition = if chance < 1.0 {
            format!("if (UNIFORM < {}) ", literal(chance))
        } else {
            String::new()
        };
        let _ = writeln!(code, "    {condition}{{\n{}    }}", statements(transform, &variations)?);
    }
    Ok(code + "}\n")
}
