//! Scenes and checkpoints that released versions wrote. Every later version must open them, so the
//! files in `tests/stored` are never changed or made again.

use std::path::Path;

use crate::support::{Sandbox, Table, assert_near};

#[test]
fn format_1_scenes_and_checkpoints_open_whole_and_carry_on() {
    for family in ["fountain", "leapfrog", "hermite", "boids", "sph", "custom"] {
        let (sandbox, stored) = (
            Sandbox::new(),
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/format-1").join(family),
        );
        for (file, copy) in
            [("scene.toml", "scene.toml"), ("checkpoint.motes", "old/checkpoint.motes")]
        {
            sandbox.write(copy, std::fs::read(stored.join(file)).unwrap());
        }
        let assert_alike = |found: Table, expected: &Table, tolerance: f64| {
            for name in &expected.header {
                let (found, expected) = (found.column(name), expected.column(name));
                let size = expected.iter().fold(1e-9, |most, value| value.abs().max(most));
                assert_eq!(found.len(), expected.len(), "{family}");
                found.into_iter().zip(expected).for_each(|(found, expected)| {
                    assert_near(found / size, expected / size, tolerance)
                });
            }
        };
        sandbox.ok("resume old --steps 0");
        assert_alike(sandbox.table("old/final.csv"), &Table::read(&stored.join("final.csv")), 1e-4);
        // The checkpoint is two steps into the scene, so both must lead to the same place.
        sandbox.ok("resume old --steps 1");
        sandbox.ok("run scene.toml --steps 3 -o new");
        assert_alike(sandbox.table("old/final.csv"), &sandbox.table("new/final.csv"), 1e-2);
    }
}
