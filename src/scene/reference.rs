//! Keeps `docs/scene-reference.md` the same as the parameters' declarations.

use std::fmt::Write;

use super::document::FAMILIES;
use super::schema::tables;

const INTRODUCTION: &str = "# Scene reference

Every key of every table. [Scenes](how-to/scenes.md) explains the format and the top-level keys. A live key
can change in the viewer without a restart, and with `motes resume --set`. This page is
generated from the parameters' declarations by `MOTES_UPDATE_DOCS=1 cargo test scene::reference`.
";

#[test]
fn the_reference_page_is_up_to_date() {
    let mut page = String::from(INTRODUCTION);
    for table in
        ["time"].iter().chain(FAMILIES).chain(&["ensemble", "view"]).flat_map(|name| tables(name))
    {
        write!(
            page,
            "\n## `{}`\n\n| Key | Default | Unit | Meaning |\n|---|---|---|---|\n",
            table.heading
        )
        .unwrap();
        for key in table.keys {
            let default = key.default.map_or(String::new(), |default| format!("`{default}`"));
            writeln!(
                page,
                "| `{}` | {default} | {} | {} |",
                key.name,
                key.unit.unwrap_or(""),
                key.description
            )
            .unwrap();
        }
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/scene-reference.md");
    if std::env::var_os("MOTES_UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    let saved = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(saved == page, "run: MOTES_UPDATE_DOCS=1 cargo test scene::reference");
}
