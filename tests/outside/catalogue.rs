//! Every built-in scene through every command.

use serde_json::Value;

use crate::support::{Picture, Sandbox, assert_near};

fn try_scene(name: &str, family: &str, count: Option<usize>) {
    let (sandbox, flag) =
        (Sandbox::new(), count.map_or(String::new(), |count| format!("-n {count}")));
    // `render` gives a screen the picture's size, which `run` must be told.
    let screen = if name == "line-plot" { "--set custom.screen=[96,64]" } else { "" };
    let scene = match name {
        "path-tracer" => "path-tracer --set custom.screen=[96,64] --substeps 2".into(),
        "stability-map" => "stability-map --set ensemble.vary.0.count=7 --substeps 2".into(),
        _ => format!("{name} {flag} {screen} --substeps 2"),
    };
    let facts = sandbox.ok(&format!("check {scene}")).out;
    assert!([family, "time step", "memory"].iter().all(|word| facts.contains(word)), "{facts}");

    // A field that starts from nothing is still too faint for its own colour range.
    let is_custom = family == "custom";
    let whole = sandbox.ok(&format!(
        "render {scene} --steps 4 --run-dir whole -o a.png --size 96x64 --set view.legend=false --set view.auto_range={is_custom}"
    ));
    // A galaxy of a few dozen bodies is rightly warned that its energy drifts.
    assert!(
        count.is_some_and(|count| count < 100) || !whole.err.contains("warning"),
        "{scene}: {}",
        whole.err
    );
    let picture = Picture::read(&sandbox.path("a.png"));
    let brightness =
        || picture.pixels.iter().map(|pixel| pixel.iter().map(|&c| u32::from(c)).sum::<u32>());
    assert!(brightness().max().unwrap() > brightness().min().unwrap() + 30, "{scene} is blank");

    // This scene dims the side away from the camera, and `run` has no camera.
    if name == "network" {
        std::fs::remove_dir_all(sandbox.path("whole")).unwrap();
        sandbox.ok(&format!("run {scene} --steps 4 -o whole"));
    }
    sandbox.ok(&format!("run {scene} --steps 2 -o parts"));
    sandbox.ok("resume parts --steps 2");
    for file in sandbox.names("whole").iter().filter(|file| file.starts_with("final")) {
        let [whole, parts] =
            ["whole", "parts"].map(|run| std::fs::read(sandbox.path(run).join(file)).unwrap());
        assert!(whole == parts, "{scene}: {file} differs");
    }

    let table = sandbox.table("whole/final.csv");
    assert_eq!(table.header[..8], ["id", "x", "y", "z", "vx", "vy", "vz", "mass"]);
    assert!(
        table
            .header
            .iter()
            .all(|column| table.column(column).iter().all(|value| value.is_finite()))
    );
    // Bursts have slots that are dead, planetesimals merge, and grids have no particles.
    if let Some(count) = count.filter(|_| {
        !["fireworks", "accretion"].contains(&name)
            && !facts.contains("cells")
            && !facts.contains("pixels")
    }) {
        assert!(table.column("id").into_iter().eq((0..table.rows.len()).map(|id| id as f64)));
        let is_lattice = family == "sph" || name == "cosmic-web";
        let slack = if is_lattice { 0.15 * count as f64 + 10.0 } else { 0.0 };
        assert_near(table.rows.len() as f64, count as f64, slack);
    }
}

fn try_every_scene(count: usize) {
    let scenes: Vec<Value> = serde_json::from_str(&Sandbox::new().ok("scenes --json").out).unwrap();
    assert_eq!(scenes.len(), 49);
    for scene in scenes {
        let [name, family, description] =
            ["name", "family", "description"].map(|key| scene[key].as_str().unwrap());
        assert!(!description.is_empty());
        try_scene(
            name,
            family,
            Some(count)
                .filter(|_| !["solar-system", "figure-eight", "stability-map"].contains(&name)),
        );
    }
}

#[test]
fn every_scene_checks_renders_repeats_and_resumes_at_a_tiny_count() {
    try_every_scene(40);
}

#[test]
fn every_scene_checks_renders_repeats_and_resumes_at_an_awkward_count() {
    try_every_scene(1009);
}
