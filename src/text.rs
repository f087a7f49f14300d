//! Counts, sizes and names as people type and read them.

/// Reads a count such as `100000`, `100_000`, `100k`, `1.5M` or `1e6`.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let plain = text.trim().replace('_', "");
    if let Ok(count) = plain.parse() {
        return Ok(count);
    }
    // As an exponent the suffix scales exactly, where 1.1 * 1000.0 would not.
    let scientific = [(['k', 'K'], "e3"), (['m', 'M'], "e6"), (['g', 'G'], "e9")]
        .iter()
        .find_map(|(suffix, power)| Some(plain.strip_suffix(suffix)?.trim_end().to_owned() + power))
        .unwrap_or(plain);
    match scientific.parse::<f64>() {
        Ok(count) if count >= 0.0 && count.fract() == 0.0 => Ok(count as u64),
        _ => Err(format!("`{text}` is not a whole number such as 100000, 100k, 1.5M or 1e6")),
    }
}

/// Writes a count with commas between the thousands.
pub fn grouped(count: impl Into<u128>) -> String {
    let digits = count.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Writes a size in bytes in the largest binary unit that fits.
pub fn bytes(size: u64) -> String {
    let units = ["bytes", "KiB", "MiB", "GiB", "TiB"];
    let power = (size.max(1).ilog2() as usize / 10).min(units.len() - 1);
    format!("{} {}", brief(size as f64 / (1u64 << (10 * power)) as f64), units[power])
}

/// Rounds to this many significant decimal digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// Writes a measurement to four significant digits.
pub fn brief(value: f64) -> String {
    exact(rounded(value, 4))
}

/// Writes a point's coordinates briefly. One that is only the rounding of the others is written as 0.
pub fn point(coordinates: [f64; 3]) -> String {
    let rounding = 1e-13 * coordinates.iter().fold(0.0, |most, it| it.abs().max(most));
    let written = coordinates.map(|it| brief(if it.abs() <= rounding { 0.0 } else { it }));
    format!("({})", written.join(", "))
}

/// Writes a number in full, with an exponent only where that is easier to read.
pub fn exact(value: f64) -> String {
    if value == 0.0 || (1e-4..1e9).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// The one of `names` that `typed` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    names
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// The end of a message about an unknown name: a guess at what was meant, and then all the valid names.
pub fn choices(typed: &str, names: &[&str]) -> String {
    let guess = nearest(typed, names.iter().copied())
        .map_or(String::new(), |name| format!("Did you mean `{name}`? "));
    format!("{guess}The choices are: {}", names.join(", "))
}

/// "#ff8800" or "#f80", as sRGB from 0 to 1.
pub fn parse_color(text: &str) -> Option<[f64; 3]> {
    let digits: Vec<_> = text
        .trim()
        .trim_start_matches('#')
        .chars()
        .map(|c| c.to_digit(16))
        .collect::<Option<_>>()?;
    let width = [3, 6].contains(&digits.len()).then_some(digits.len() / 3)?;
    Some(
        [0, 1, 2]
            .map(|c| f64::from(16 * digits[c * width] + digits[c * width + width - 1]) / 255.0),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_as_people_type_them() {
        for (text, count) in [
            ("100000", 100_000),
            ("100_000", 100_000),
            ("100k", 100_000),
            ("1.1k", 1_100),
            ("1.5M", 1_500_000),
            ("1e6", 1_000_000),
            (" 2 G", 2_000_000_000),
        ] {
            assert_eq!(parse_count(text), Ok(count), "{text}");
        }
        for text in ["", "k", "-5", "1.5", "1.0001k", "nan", "inf", "ten"] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn figures_are_written_for_reading() {
        assert_eq!(point([1.23456, 0.3 - 0.1 - 0.2, -1e-9]), "(1.235, 0, -1e-9)");
        assert_eq!(grouped(1_048_576u32), "1,048,576");
        assert_eq!(grouped(999u32), "999");
        assert_eq!(bytes(3 << 29), "1.5 GiB");
        assert_eq!(brief(1234.567), "1235");
        assert_eq!(brief(0.000012346), "1.235e-5");
    }
}
