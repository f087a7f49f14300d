//! Each failure names its cause and its fix, with the right exit status.

use crate::support::Sandbox;

#[test]
fn a_bad_scene_is_shown_with_its_key_underlined() {
    let sandbox = Sandbox::new();
    let cases: &[(&str, &[&str])] = &[
        ("[boids]\nradus = 2", &["bad.toml:2:1", "radus = 2", "^^^^^", "`radius`"]),
        ("[boids]\n\nradius = -2", &["bad.toml:3:1", "above 0", "-2"]),
        ("[boids]\nradius = nan", &["bad.toml:2", "a number"]),
        ("[boids]\nradius = 'far'", &["bad.toml:2", "a number"]),
        ("[boids]\nboundary = 'wall'", &["bad.toml:2", "`walls`", "periodic"]),
        ("[boids]\ncount = 2.5", &["bad.toml:2", "whole number"]),
        ("[boids]\ndt = 1", &["bad.toml:2", "`time.dt`"]),
        ("[boids]\nmin_speed = 9", &["bad.toml:2", "max_speed"]),
        ("[boids]\ndomain = { min = [0, 0, 0] }", &["bad.toml:2", "`max`"]),
        ("[boids]\ndomain = { min = [0, 0], max = [1, 1] }", &["bad.toml:2", "3 numbers"]),
        ("[boids]\ndomain = { min = [0, 0, 0], max = [1, 0, 1] }", &["dimensions = 2"]),
        ("[boids]\n[view]\ncolor = 'sped'", &["bad.toml:3", "`speed`"]),
        ("[boids]\nradius = = 1", &["bad.toml:2", "TOML"]),
        ("[boids]\n[sph]", &["[boids]", "[sph]", "one family"]),
        ("seed = 3", &["[nbody]"]),
        ("format = 99\n[plasma]", &["format 99", "upgrade"]),
        ("[fountain.emitter]\nspeed = 1", &["[[fountain.emitter]]"]),
        (
            "[[fountain.emitter]]\n[[fountain.emitter]]\ndirection = [0, 0, 0]",
            &["bad.toml:3", "zero"],
        ),
        ("[[nbody.bodies]]\nmodel = 'plummer'\ntoomre = 1", &["bad.toml:3", "disc"]),
        ("[[nbody.bodies]]\nfile = 'absent.csv'", &["absent.csv"]),
        ("[[nbody.bodies]]\n[[nbody.bodies]]", &["0 and 1", "softening"]),
        (
            "[nbody]\nsolver = 'tree'\nintegrator = 'hermite'\nbodies = [{}]",
            &["bad.toml:2", "direct"],
        ),
        ("[[nbody.bodies]]\norbit = { around = 0 }", &["bad.toml:2", "before it"]),
        (
            "[nbody]\nbodies = [{}]\npotential = [{ model = 'nfw', mass = 1 }]",
            &["bad.toml:3", "`radius`"],
        ),
        ("[sph]\ndimensions = 2\ngravity = [0, -9.8, 0]", &["bad.toml:3", "z is up"]),
        ("[sph]", &["[[sph.fluid]]"]),
        (
            "[sph]\npaddle = { wave_height = 0.1, period = 1 }\ninlet = [{ face = 'y-min', velocity = [0, 1, 0] }]",
            &["water in front"],
        ),
        (
            "[[sph.fluid]]\nbox = { min = [0, 0, 0], max = [1, 1, 0.5] }\n[[sph.obstacle]]\nbox = { min = [0, 0, 0.6], max = [1e3, 1e3, 1e3] }\nmass = 1",
            &["far larger than the tank"],
        ),
        (
            "[[sph.fluid]]\nbox = { min = [0, 0, 0], max = [1, 1, 0.5] }\n[[sph.obstacle]]\nbox = { min = [0, 0, 0.6], max = [90, 90, 90] }\nmass = 1",
            &["cells"],
        ),
        ("[[sph.fluid]]\nbox = { min = [2, 2, 2], max = [3, 3, 3] }", &["tank"]),
    ];
    for (text, words) in cases {
        sandbox.write("bad.toml", text);
        sandbox.motes("check bad.toml").failed(2, words);
    }
}

#[test]
fn a_bad_flag_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("two.csv", "mass,x,y,z\n1,0,0,0\n1,1,0,0\n");
    let cases: &[(&str, &[&str])] = &[
        ("check galxy", &["`galaxy`"]),
        ("check absent.toml", &["absent.toml"]),
        ("check galaxy -n 0", &["-n"]),
        ("check galaxy -n 2", &["at least 3"]),
        ("check galaxy -n lots", &["100k"]),
        ("check two.csv -n 10", &["nothing to scale"]),
        ("check galaxy --dt -1", &["time.dt", "above 0"]),
        ("check galaxy --substeps 0", &["time.substeps"]),
        ("check galaxy --set nbody.softning=1", &["--set", "`softening`"]),
        ("check galaxy --set nbody.bodies.7.mass=1", &["list of 3"]),
        ("check galaxy --set sph.spacing=1", &["one family"]),
        ("check galaxy --set softening", &["KEY=VALUE"]),
        ("run galaxy", &["--steps", "--until"]),
        ("run galaxy --steps 1 --until 1", &["--steps", "--until"]),
        ("run galaxy --until inf", &["--until"]),
    ];
    for (arguments, words) in cases {
        sandbox.motes(arguments).failed(2, words);
    }
}

#[test]
fn a_count_past_a_limit_is_refused_with_what_would_fit() {
    let sandbox = Sandbox::new();
    for scene in ["galaxy", "flock", "dam-break"] {
        sandbox.motes(&format!("run {scene} -n 900M --steps 1 -o out")).failed(2, &["-n"]);
    }
    sandbox.motes("run flock -n 1G --steps 1").failed(2, &["would fit"]);
    sandbox.motes("run fountain -n 1e12 --steps 1").failed(2, &["1,000,000,000"]);
    sandbox.motes("run dam-break --set sph.spacing=1e-9 --steps 1").failed(2, &["spacing"]);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_simulation_that_blows_up_fails_and_writes_no_nan() {
    let sandbox = Sandbox::new();
    for (name, flags) in [
        ("dam-break", "--dt 0.05"),
        ("plummer", "--dt 1e30"),
        ("flock", "--set boids.speed=1e30"),
        ("fountain", "--set fountain.gravity=[0,0,3e38]"),
    ] {
        sandbox
            .motes(&format!("run {name} -n 500 {flags} --steps 200 -o {name}"))
            .failed(1, &["blew up", "To fix it"]);
        assert!(!sandbox.path(name).join("final.csv").exists());
        let log =
            std::fs::read_to_string(sandbox.path(name).join("diagnostics.csv")).unwrap_or_default();
        assert!(!log.to_lowercase().contains("nan") && !log.contains("inf"), "{log}");
    }
}

#[test]
fn a_time_past_the_largest_number_is_refused_in_every_family() {
    for name in crate::support::FAMILIES {
        let overrides = motes::Overrides::default().count(99).set("time.dt", "1e308");
        let run = |scene| motes::Simulation::new(&scene, &motes::Device::best()?)?.step(3);
        assert!(motes::Scene::load_with(name, &overrides).and_then(run).is_err());
        Sandbox::new()
            .motes(&format!("run {name} -n 99 --dt 1e308 --steps 3 -o out"))
            .failed(2, &["dt"]);
    }
}

#[test]
fn a_run_never_replaces_files_unasked() {
    let sandbox = Sandbox::new();
    sandbox.ok("run plummer -n 10 --steps 1 -o out");
    sandbox.write("out/final.txt", "mine");
    let before = sandbox.text("out/final.csv");
    sandbox.motes("run plummer -n 20 --steps 1 -o out").failed(2, &["--force"]);
    sandbox.motes("run plummer -n 1G --steps 1 -o out --force").failed(2, &["memory"]);
    sandbox.motes("run out/final.csv --steps 1 -o out --force").failed(2, &["own input"]);
    assert_eq!(sandbox.text("out/final.csv"), before);
    sandbox.ok("run plummer -n 20 --steps 1 -o out --force");
    assert_eq!(
        (sandbox.table("out/final.csv").rows.len(), &*sandbox.text("out/final.txt")),
        (20, "mine")
    );

    sandbox.write("scene.toml", "[boids] # mine");
    sandbox.motes("run scene.toml --steps 1 -o . --force").failed(2, &["did not write"]);
    assert_eq!(sandbox.text("scene.toml"), "[boids] # mine");
}

#[cfg(target_os = "linux")]
#[test]
fn a_missing_driver_or_display_is_explained() {
    let sandbox = Sandbox::new();
    let driverless = |arguments| {
        crate::support::outcome(sandbox.command(arguments).env("OCL_ICD_VENDORS", sandbox.path("")))
    };
    for arguments in ["run flock --steps 1", "bench flock", "devices", "doctor"] {
        driverless(arguments).failed(1, &["no OpenCL driver", "pocl-opencl-icd"]);
    }
    driverless("check flock").succeeded();
    sandbox.motes("").failed(1, &["no display", "motes run"]);
    crate::support::outcome(
        sandbox.command("view flock").env("WAYLAND_DISPLAY", sandbox.path("absent")),
    )
    .failed(1, &["motes run"]);
}

#[test]
fn a_misspelt_command_is_suggested() {
    Sandbox::new().motes("rendr").failed(2, &["`motes render`"]);
}
