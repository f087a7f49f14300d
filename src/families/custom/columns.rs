//! Which of a table's columns fill a buffer.

use super::element::Element;
use crate::formats::headings::{
    FIELDS, is_heading_for, listed, name_and_unit, require_no_lookalike,
};
use crate::formats::table::Pick;
use crate::text::choices;

pub struct BufferColumns<'a> {
    /// The buffer's `columns`, which may be empty.
    stated: &'a [String],
    /// What its components are called otherwise.
    usual: Vec<String>,
    is_built_in: bool,
}

impl<'a> BufferColumns<'a> {
    pub fn new(buffer: &str, element: Option<Element>, stated: &'a [String]) -> Self {
        let (usual, is_built_in) = match buffer {
            "position" => (FIELDS[1..4].iter().map(|&name| name.into()).collect(), true),
            "velocity" => (FIELDS[4..].iter().map(|&name| name.into()).collect(), true),
            _ => (element.map_or(Vec::new(), |element| element.columns(buffer)), false),
        };
        Self { stated, usual, is_built_in }
    }

    /// A column is stated by its heading, or by its number counted from 1.
    fn stated_places(&self, names: &[&str], width: usize) -> Result<Vec<Option<usize>>, String> {
        let places = self.stated.iter().map(|wanted| {
            let numbered =
                || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&place| place < width);
            place_of(wanted, names).or_else(numbered).map(Some).ok_or_else(|| {
                let advice = match names {
                    [] => format!(
                        "The table has no header, so give numbers from \"1\" to \"{width}\""
                    ),
                    _ => choices(wanted, names),
                };
                format!("there is no column `{wanted}`. {advice}")
            })
        });
        places.collect()
    }

    fn usual_places(
        &self,
        names: &[&str],
        width: usize,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Option<usize>>, String> {
        let mut places: Vec<_> = self.usual.iter().map(|wanted| place_of(wanted, names)).collect();
        if places.iter().all(Option::is_none) {
            // Other headings can be passed over only where every column has an evident use.
            let is_evident = names.is_empty()
                || !self.is_built_in && [1, names.len()].contains(&self.usual.len());
            let why = format!(
                "none of its columns is called {}; list those to use in `columns`",
                self.usual.join(", ")
            );
            return if is_evident { Ok((0..width).map(Some).collect()) } else { Err(why) };
        }
        let missing = self.usual.iter().zip(&places).filter(|(_, place)| place.is_none());
        let missing: Vec<_> = missing.map(|(name, _)| name.as_str()).collect();
        let unknown: Vec<_> = names
            .iter()
            .copied()
            .filter(|name| !FIELDS.iter().any(|field| is_heading_for(name, field)))
            .collect();
        require_no_lookalike(&missing, &unknown)?;
        if !missing.is_empty() {
            notes.push(format!("there is no column for {}", listed(&missing)));
        }
        while places.pop_if(|place| place.is_none()).is_some() {}
        Ok(places)
    }
}

/// The best match wins, since `t` and `T`, or `x` and `rx`, may both be there.
fn place_of(wanted: &str, names: &[&str]) -> Option<usize> {
    let matches = names.iter().enumerate().filter(|(_, heading)| is_heading_for(heading, wanted));
    let best = matches.min_by_key(|&(_, &heading)| {
        let name = name_and_unit(heading).0;
        (heading != wanted, name != wanted, !name.eq_ignore_ascii_case(wanted))
    });
    best.map(|(place, _)| place)
}

impl Pick for BufferColumns<'_> {
    fn wants(&self, heading: &str) -> bool {
        let wanted = if self.stated.is_empty() { &self.usual } else { self.stated };
        wanted.iter().any(|wanted| is_heading_for(heading, wanted))
    }

    fn pick(
        &self,
        headings: Option<&[String]>,
        width: usize,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Option<usize>>, String> {
        let names: Vec<_> = headings.unwrap_or_default().iter().map(String::as_str).collect();
        let places = match self.stated {
            [] => self.usual_places(&names, width, notes)?,
            _ => self.stated_places(&names, width)?,
        };
        let mut units =
            places.iter().filter_map(|&place| Some(name_and_unit(names.get(place?)?).1));
        if let Some(unit) = units.find(|unit| !unit.is_empty()) {
            notes.push(format!("units in the header, such as `{unit}`, are not converted, since a custom scene has none"));
        }
        Ok(places)
    }
}

#[cfg(test)]
mod tests {
    use super::place_of;

    #[test]
    fn an_exact_heading_wins_over_one_that_is_only_alike() {
        for (wanted, names) in [
            ("T", ["t", "T [K]"]),
            ("rx", ["x", "rx"]),
            ("M", ["mass", "M"]),
            ("x_km", ["x_m", "x_km"]),
        ] {
            assert_eq!(place_of(wanted, &names), Some(1), "{wanted}");
        }
    }
}
