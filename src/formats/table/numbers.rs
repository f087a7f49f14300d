//! Numbers as tables spell them.

/// Reads a table's numbers, and remembers which decimal mark they use.
#[derive(Default)]
pub struct Numbers {
    /// The first number with a decimal point, and the first with a decimal comma, by line.
    point: Option<(usize, String)>,
    comma: Option<(usize, String)>,
    /// Whether some comma could only have been a decimal mark.
    comma_is_sure: bool,
}

/// Whether `whole` is digits in threes with `separator` between them, such as `12,345`.
fn is_grouped(whole: &str, separator: impl Fn(char) -> bool) -> bool {
    let mut groups = whole.trim_start_matches(['-', '+']).split(separator);
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let leading = groups
        .next()
        .is_some_and(|g| (1..=3).contains(&g.len()) && !g.starts_with('0') && digits(g));
    leading && groups.all(|group| group.len() == 3 && digits(group))
}

impl Numbers {
    pub fn is_number(text: &str) -> bool {
        Self::default().parse(text, 0).is_ok()
    }

    pub fn parse(&mut self, text: &str, line: usize) -> Result<f64, String> {
        let (number, mark) = match text.parse() {
            Ok(number) if self.point.is_some() => return Ok(number),
            Ok(number) => (number, text.contains('.').then_some('.')),
            Err(_) if text.is_empty() => return Err("the value is empty".into()),
            Err(_) => Self::parse_unusual(text).ok_or_else(|| {
                format!(
                    "`{}` is not a number",
                    text.chars().take(40).collect::<String>().escape_debug()
                )
            })?,
        };
        if let Some(mark) = mark {
            self.comma_is_sure |= mark == ',' && !is_grouped(text, |c| c == ',');
            let first = if mark == '.' { &mut self.point } else { &mut self.comma };
            first.get_or_insert_with(|| (line, text.into()));
        }
        Ok(number)
    }

    /// Fortran's exponents, typeset minus signs, decimal commas, and separators between thousands.
    fn parse_unusual(text: &str) -> Option<(f64, Option<char>)> {
        let text = text.replace(['D', 'd'], "e").replace('\u{2212}', "-");
        let mark = text.rfind(['.', ',']).filter(|&at| text.matches(&text[at..=at]).count() == 1);
        let (whole, rest) = text.split_at(mark.unwrap_or(text.len()));
        let separator = |c| ".,' \u{a0}\u{202f}\u{2019}".contains(c);
        if whole.contains(separator) && !is_grouped(whole, separator) {
            return None;
        }
        let plain = whole.replace(separator, "") + &rest.replace(',', ".");
        // Separators between thousands show the decimal mark even where there is no fraction.
        let implied = [(',', '.'), ('.', ',')].into_iter().find(|(seen, _)| whole.contains(*seen));
        Some((plain.parse().ok()?, rest.chars().next().or(implied.map(|(_, mark)| mark))))
    }

    /// Refuses a table whose commas may or may not have been decimal marks.
    pub fn require_one_mark(&self, commas_are_usual: bool) -> Result<(), String> {
        let fix = "save the table with one decimal mark and no separators between thousands";
        match (&self.comma, &self.point) {
            (Some((line, comma)), Some((other, point))) => Err(format!(
                "line {line} has `{comma}` but line {other} has `{point}`, so the decimal mark is unclear; {fix}"
            )),
            (Some((line, comma)), None) if !self.comma_is_sure && !commas_are_usual => {
                Err(format!(
                    "line {line}: the comma in `{comma}` may be a decimal mark or may separate thousands; {fix}"
                ))
            }
            _ => Ok(()),
        }
    }
}
