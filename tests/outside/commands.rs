//! What each command prints and writes.

use serde_json::Value;

use crate::support::{FAMILIES, Sandbox, assert_near, outcome};

#[test]
fn the_same_seed_gives_the_same_bits_however_steps_are_grouped_or_logged() {
    let sandbox = Sandbox::new();
    for scene in FAMILIES {
        let last = |flags: &str| {
            sandbox.ok(&format!("run {scene} -n 700 {flags} -o out --force"));
            sandbox.text("out/final.csv")
        };
        let plain = last("--substeps 1 --steps 12");
        assert!(plain == last("--substeps 12 --steps 1"), "{scene}");
        assert!(plain == last("--substeps 4 --steps 3 --log-every 0.0013"), "{scene}");
        assert!(plain != last("--substeps 1 --steps 11"), "{scene}");
        assert_eq!(plain == last("--substeps 1 --steps 12 --seed 2"), scene == "dam-break");
    }
}

#[test]
fn a_run_ends_exactly_on_time_and_logs_its_first_and_last_state() {
    let sandbox = Sandbox::new();
    for scene in FAMILIES {
        sandbox.ok(&format!("run {scene} -n 300 --until 0.1234 -o {scene}"));
        let log = sandbox.table(&format!("{scene}/diagnostics.csv"));
        assert_eq!(log.header[..2], ["step", "time"]);
        let times = log.column("time");
        assert_eq!((times[0], times[times.len() - 1]), (0.0, 0.1234), "{scene}");
        assert!(times.is_sorted_by(|a, b| a < b), "{scene}");
    }
    sandbox.ok("run plummer -n 10 --dt 0.1 --substeps 4 --until 1 --log-every 0.25 -o quarters");
    let log = sandbox.table("quarters/diagnostics.csv");
    assert_eq!(log.column("time"), [0.0, 0.3, 0.5, 0.8, 1.0]);
    assert_eq!(log.column("step"), [0.0, 1.0, 2.0, 2.0, 3.0]);
    sandbox.ok("run fountain -n 10 --steps 5000 -o long");
    assert_eq!(sandbox.table("long/diagnostics.csv").rows.len(), 251);
}

#[test]
fn the_saved_scene_repeats_the_run() {
    let sandbox = Sandbox::new();
    for scene in FAMILIES {
        sandbox.ok(&format!("run {scene} -n 300 --seed 9 --substeps 2 --steps 2 -o first --force"));
        sandbox.ok("run first/scene.toml --steps 2 -o again --force");
        assert!(sandbox.text("first/final.csv") == sandbox.text("again/final.csv"), "{scene}");
    }
}

#[test]
fn files_are_found_beside_their_scene_and_a_count_scales_only_models() {
    let sandbox = Sandbox::new();
    sandbox.write("in/stars.csv", "x,y,z,vx,vy,vz,mass\n1,2,3,0.5,0,0,4\n-1,0,0,0,0,0.25,8\n");
    let groups = "{ file = 'stars.csv' }, { model = 'plummer', count = 30, mass = 3 }, { model = 'disc', count = 10 }";
    sandbox.write("in/mixed.toml", format!("\u{feff}[nbody]\r\nbodies = [{groups}]\r\n"));
    sandbox.ok("run in/mixed.toml -n 0.402k --set nbody.bodies.2.mass=2 --steps 0 -o out");
    let table = sandbox.table("out/final.csv");
    assert_eq!(table.positions()[..2], [[1.0, 2.0, 3.0], [-1.0, 0.0, 0.0]]);
    let (groups, masses) = (table.column("group"), table.column("mass"));
    for (group, count, mass) in [(0.0, 2, 12.0), (1.0, 300, 3.0), (2.0, 100, 2.0)] {
        let members: Vec<_> =
            (0..groups.len()).filter(|&k| groups[k] == group).map(|k| masses[k]).collect();
        assert_eq!(members.len(), count);
        assert_near(members.iter().sum(), mass, 1e-6);
    }
}

#[test]
fn without_a_folder_a_run_only_prints() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("run plummer -n 100 --steps 1").out.contains("energy"));
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn bench_gives_a_consistent_row_for_each_case() {
    let printed = Sandbox::new()
        .ok("bench plummer -n 100,1k --device all --steps 5 --substeps 2 --dt 0.01 --json")
        .out;
    let cases: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), 2 * motes::Device::all().unwrap().len());
    for (case, count) in cases.iter().zip([100.0, 1000.0]) {
        let number = |key: &str| case[key].as_f64().expect(key);
        assert_eq!(
            ["particles", "steps", "substeps", "simulated_time"].map(number),
            [count, 5.0, 2.0, 0.1]
        );
        assert_near(number("particle_updates_per_second") * number("seconds"), count * 10.0, 1e-6);
        assert_near(
            number("interactions_per_second") * number("seconds"),
            count * count * 10.0,
            1e-3,
        );
        assert!(
            number("device_bytes") > 28.0 * count
                && number("startup_seconds") > 0.0
                && case["scene"] == "plummer"
                && case["device"].is_string()
        );
        let kernels = case["kernels"].as_array().unwrap();
        assert!(
            kernels.iter().any(|kernel| kernel["name"] == "direct_sum" && kernel["ms"].is_f64())
        );
    }
    let table = Sandbox::new().ok("bench flock -n 500,600 --steps 2").out;
    assert!(
        ["500", "600", "updates/s", "boids_steer"].iter().all(|word| table.contains(word)),
        "{table}"
    );
}

#[test]
fn bench_counts_only_living_particles() {
    let flags =
        "--set fountain.emitter=[{count=1000,lifetime=1,prewarm=false}] --dt 0.1 --until 1 --json";
    let case: Value =
        serde_json::from_str(&Sandbox::new().ok(&format!("bench fountain {flags}")).out).unwrap();
    let updates =
        case["particle_updates_per_second"].as_f64().unwrap() * case["seconds"].as_f64().unwrap();
    assert_near(updates, 5500.0, 1e-6);
}

#[test]
fn a_device_is_chosen_by_index_kind_name_or_environment() {
    let sandbox = Sandbox::new();
    let devices: Vec<Value> = serde_json::from_str(&sandbox.ok("devices --json").out).unwrap();
    let [name, kind] = ["name", "kind"].map(|key| devices[0][key].as_str().unwrap());
    assert!(sandbox.ok("check flock --device 0").out.contains(name));
    sandbox.ok(&format!("check flock --device {kind}"));
    let by_name =
        outcome(sandbox.command("check flock").env("MOTES_DEVICE", name[1..].to_uppercase()));
    assert!(by_name.succeeded().out.contains(name));
    outcome(sandbox.command("check flock").env("MOTES_DEVICE", "abacus"))
        .failed(2, &["abacus", name]);
}

#[cfg(target_os = "linux")]
#[test]
fn headless_commands_load_no_graphics_library() {
    let run =
        outcome(Sandbox::new().command("run flock -n 100 --steps 1").env("LD_DEBUG", "files"))
            .succeeded();
    assert!(run.err.contains("libOpenCL"));
    assert!(["libGL", "libEGL", "libX11", "libwayland"].iter().all(|name| !run.err.contains(name)));
}
