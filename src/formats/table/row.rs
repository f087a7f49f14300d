//! Cutting a row into exactly its table's columns.

use super::lines::Delimiter;

/// The fields of the row on line `number`, one for each of `headings`.
pub fn fields<'a>(
    delimiter: Delimiter,
    headings: &[String],
    number: usize,
    line: &'a str,
) -> Result<Vec<&'a str>, String> {
    let width = headings.len();
    let mut fields = Vec::with_capacity(width + 1);
    delimiter.split(line, |field| fields.push(field));
    // A remark may follow the last value, with or without a delimiter before it.
    if let Some(remark) = (width - 1..fields.len()).find(|&k| {
        fields[k].contains('#') && !fields[k].starts_with('#')
            || k >= width && fields[k].starts_with('#')
    }) {
        fields.truncate(remark + 1);
        fields[remark] = fields[remark].split('#').next().unwrap_or("").trim();
    }
    while fields.len() > width && fields.pop_if(|field| field.is_empty()).is_some() {}
    if fields.len() != width {
        let hint = match delimiter {
            _ if fields.len() < width => {
                format!("; `{}` is missing", headings[fields.len()])
            }
            Delimiter::Byte(b',') => "; a value with a comma in it needs quotes".into(),
            Delimiter::Blanks => "; a name with a space in it needs quotes".into(),
            Delimiter::Byte(_) => String::new(),
        };
        return Err(format!(
            "line {number} has {} values, but there are {width} columns{hint}",
            fields.len()
        ));
    }
    // A spreadsheet's summary has a number in every column, and would pass for data.
    let is_summary = |label: &&&str| {
        ["total", "totals", "sum", "mean", "average"]
            .iter()
            .any(|word| label.trim_end_matches(':').eq_ignore_ascii_case(word))
    };
    if let Some(label) = fields.first().filter(is_summary) {
        return Err(format!(
            "line {number} is labelled `{label}`, so it is a summary and no row of data; remove or rename it"
        ));
    }
    Ok(fields)
}

/// The note for rows on these lines that are comments, if there are any.
pub fn passed_over(lines: &[usize]) -> Option<String> {
    let (first, count) = (lines.first()?, lines.len());
    Some(format!("passed over {count} row(s) that start as comments, from line {first}"))
}
