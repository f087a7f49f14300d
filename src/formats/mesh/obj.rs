//! Wavefront's OBJ. Only corners and faces matter, so normals and materials are not looked at.

use super::text::{lines, point, polygons};
use crate::geometry::Polygons;

/// The statements of a file, with their lines. A backslash continues one, and `#` starts a comment.
fn statements(text: &str) -> impl Iterator<Item = (usize, String)> {
    let mut lines = (1..).zip(lines(text).map(|line| line.split('#').next().unwrap_or("").trim()));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut statement = first.to_owned();
        while statement.ends_with('\\') {
            statement.pop();
            statement.extend([" ", lines.next().map_or("", |(_, more)| more)]);
        }
        Some((number, statement))
    })
}

pub fn read(text: &str, notes: &mut Vec<String>) -> Result<Polygons, String> {
    let (mut corners, mut faces, mut others) = (Vec::new(), Vec::new(), 0);
    for (number, statement) in statements(text) {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => corners.push(point(words).map_err(|why| format!("line {number}: {why}"))?),
            Some("f") => {
                // Corners count from 1, or back from the last one so far.
                let index = |word: &str| match word.split('/').next()?.parse::<isize>().ok()? {
                    back @ ..0 => corners.len().checked_add_signed(back),
                    index => index.unsigned_abs().checked_sub(1),
                };
                let face = words.map(index).collect::<Option<Vec<_>>>();
                faces.push(
                    face.ok_or(format!("line {number}: a face lists the numbers of its corners"))?,
                );
            }
            Some("l" | "p" | "curv" | "surf") => others += 1,
            _ => {}
        }
    }
    if let Some(missing) = faces.iter().flatten().find(|&&index| index >= corners.len()) {
        return Err(format!("a face uses corner {}, and there are {}", missing + 1, corners.len()));
    }
    if others > 0 {
        notes.push(format!("passed over {others} point(s), line(s) or free-form surface(s), since only faces are read"));
    }
    Ok(polygons(&corners, faces))
}
