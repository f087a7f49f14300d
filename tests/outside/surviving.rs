//! Checkpoints: resuming exactly, and what signals, kills and full disks leave behind.

use std::collections::BTreeMap;
use std::fs;

use motes::{Device, Scene, Simulation};

use crate::support::{FAMILIES, Sandbox, start};

/// Every family, and every option that changes what a solver keeps.
const CASES: &[&str] = &[
    "fountain -n 300",
    "fountain -n 300 --set fountain.emitter.0.prewarm=false",
    "galaxy -n 300",
    "galaxy -n 300 --set nbody.solver=tree",
    "galaxy -n 30 --set nbody.precision=double",
    "plummer -n 100 --set nbody.integrator=hermite --set nbody.tolerance=1e-5",
    "figure-eight --set nbody.precision=single",
    "tidal-tails -n 300 --dt 0.004",
    "flock -n 300",
    "vicsek -n 300",
    "murmuration -n 300",
    "tornado -n 300",
    "gas -n 300",
    "flock -n 300 --set boids.boundary=walls --set boids.dimensions=2",
    "dam-break -n 300",
    "wave-tank -n 300",
    "sloshing -n 300",
    "pier -n 1000",
    "dam-break -n 300 --dt 0.0003 --set sph.dimensions=2 --set sph.walls=no-slip",
];

/// The files of a run that must not depend on where it stopped.
fn results(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let names = sandbox.names(folder).into_iter().filter(|name| name != "checkpoint.motes");
    names.map(|name| (name.clone(), fs::read(sandbox.path(folder).join(name)).unwrap())).collect()
}

#[track_caller]
fn assert_same_results(sandbox: &Sandbox, a: &str, b: &str, case: &str) {
    let (a, b) = (results(sandbox, a), results(sandbox, b));
    assert_eq!(a.keys().collect::<Vec<_>>(), b.keys().collect::<Vec<_>>(), "{case}");
    assert!(a.contains_key("final.csv") && a.contains_key("diagnostics.csv"));
    for (name, bytes) in &a {
        assert!(*bytes == b[name], "{case}: {name} differs");
    }
}

#[test]
fn stopping_and_resuming_gives_the_bytes_of_an_unbroken_run() {
    for case in CASES {
        let sandbox = Sandbox::new();
        let flags =
            format!("{case} --substeps 3 --log-every 0.0107 --every 0.023 --format csv,vtu");
        sandbox.ok(&format!("run {flags} --steps 10 -o whole"));
        sandbox.ok(&format!("run {flags} --steps 5 -o parts"));
        sandbox.ok("resume parts --steps 0");
        sandbox.ok("resume parts --steps 5");
        assert_same_results(&sandbox, "whole", "parts", case);
    }
}

#[test]
fn until_counts_from_the_start_and_rows_off_the_schedule_are_dropped() {
    let sandbox = Sandbox::new();
    sandbox.ok("run plummer -n 20 --dt 0.1 --until 0.7 --log-every 0.5 -o out");
    assert_eq!(sandbox.table("out/diagnostics.csv").column("time"), [0.0, 0.5, 0.7]);
    sandbox.motes("resume out --until 0.6").failed(2, &["already at time 0.7"]);
    sandbox.ok("resume out --until 1.25");
    assert_eq!(sandbox.table("out/diagnostics.csv").column("time"), [0.0, 0.5, 1.0, 1.25]);
}

#[test]
fn a_checkpoint_needs_no_other_file() {
    for scene in ["[[nbody.bodies]]\nfile = 'in.csv'", "[boids]\nfile = 'in.csv'"] {
        let sandbox = Sandbox::new();
        sandbox.write("in.csv", "m,x,y,z,vx\n1,1e3,0,0,1\n2,1e3,1,0,0\n3,1e3,0,2,0.5\n");
        sandbox.write("in.toml", scene);
        sandbox.ok("run in.toml --dt 0.01 --steps 8 -o whole");
        sandbox.ok("run in.toml --dt 0.01 --steps 4 -o part");
        sandbox.write(
            "alone/checkpoint.motes",
            fs::read(sandbox.path("part/checkpoint.motes")).unwrap(),
        );
        ["in.csv", "in.toml"].iter().for_each(|name| fs::remove_file(sandbox.path(name)).unwrap());
        sandbox.ok("resume alone --steps 4");
        assert_eq!(sandbox.text("alone/final.csv"), sandbox.text("whole/final.csv"));
        assert_eq!(sandbox.table("alone/diagnostics.csv").column("step"), [5.0, 6.0, 7.0, 8.0]);
    }
}

#[test]
fn the_library_saves_and_restores_in_the_middle_of_a_step() {
    let sandbox = Sandbox::new();
    for name in FAMILIES {
        let mut original = start(&Scene::load(name).unwrap().with_count(200).unwrap());
        original.run_until(0.0123).unwrap();
        original.save(sandbox.path("saved")).unwrap();
        let mut restored =
            Simulation::restore(sandbox.path("saved"), &Device::best().unwrap()).unwrap();
        [&mut original, &mut restored]
            .into_iter()
            .for_each(|simulation| simulation.step(3).unwrap());
        assert_eq!(restored.time(), original.time());
        assert!(restored.particles().unwrap() == original.particles().unwrap(), "{name}");
    }
}

#[test]
fn a_damaged_or_newer_checkpoint_is_refused_and_nothing_is_touched() {
    let sandbox = Sandbox::new();
    sandbox.ok("run flock -n 300 --steps 3 --log-every 0.1 -o out");
    let (good, before) =
        (fs::read(sandbox.path("out/checkpoint.motes")).unwrap(), results(&sandbox, "out"));
    let changed = |at: usize| [&good[..at], &[good[at] ^ 2], &good[at + 1..]].concat();
    for (bytes, word) in [
        (changed(good.len() - 9), "checksum"),
        (changed(100), "checksum"),
        (changed(good.len() / 2), "checksum"),
        ([&good[..8], &[1], &good[9..]].concat(), "damaged"),
        (changed(8), "newer Motes"),
        (good[..good.len() / 2].to_vec(), "damaged"),
        (Vec::new(), "not a Motes checkpoint"),
    ] {
        sandbox.write("out/checkpoint.motes", bytes);
        sandbox.motes("resume out --steps 1").failed(2, &["checkpoint.motes", word]);
        assert!(results(&sandbox, "out") == before);
    }
    sandbox.motes("resume nowhere --steps 1").failed(2, &["nowhere"]);
}

#[cfg(unix)]
mod processes {
    use std::process::{Command, Stdio};
    use std::time::Duration;

    use super::*;
    use crate::support::{Running, eventually, outcome};

    fn rows(sandbox: &Sandbox, folder: &str) -> usize {
        fs::read_to_string(sandbox.path(folder).join("diagnostics.csv"))
            .map_or(0, |log| log.lines().count())
    }

    #[test]
    fn a_signal_stops_at_a_steps_end_and_says_how_to_finish() {
        for (signal, scene) in [("-INT", "flock"), ("-TERM", "dam-break")] {
            let (sandbox, folder) = (Sandbox::new(), "my run's");
            let flags = format!("run {scene} -n 300 --substeps 7 --log-every 0.011");
            let mut command = sandbox.command(&format!("{flags} --steps 1G -o"));
            let errors = fs::File::create(sandbox.path("errors")).unwrap();
            let mut run =
                Running(command.arg(folder).stdout(Stdio::null()).stderr(errors).spawn().unwrap());
            eventually("some rows", || (rows(&sandbox, folder) > 3).then_some(()));
            outcome(sandbox.command("resume --steps 1").arg(folder)).failed(2, &["still running"]);
            outcome(Command::new("sh").args(["-c", &format!("kill {signal} {}", run.0.id())]))
                .succeeded();
            assert_eq!(run.0.wait().unwrap().code(), Some(130));
            assert!(sandbox.text("errors").contains("motes resume \"my run's\" --steps 99"));

            let steps =
                sandbox.table(&format!("{folder}/diagnostics.csv")).column("step").pop().unwrap();
            outcome(sandbox.command("resume --steps 4").arg(folder)).succeeded();
            sandbox.ok(&format!("{flags} --steps {} -o whole", steps + 4.0));
            assert_same_results(&sandbox, "whole", folder, scene);
        }
    }

    /// An expanding box starts at a scale factor above 0.
    #[test]
    fn the_advice_after_a_signal_has_the_time_that_was_asked_for() {
        let sandbox = Sandbox::new();
        let mut command =
            sandbox.command("run cosmic-web -n 512 --dt 1e-6 --log-every 1e-6 --until 0.5 -o out");
        let errors = fs::File::create(sandbox.path("errors")).unwrap();
        let mut run = Running(command.stdout(Stdio::null()).stderr(errors).spawn().unwrap());
        eventually("some rows", || (rows(&sandbox, "out") > 3).then_some(()));
        outcome(Command::new("sh").args(["-c", &format!("kill -INT {}", run.0.id())])).succeeded();
        assert_eq!(run.0.wait().unwrap().code(), Some(130));
        let errors = sandbox.text("errors");
        assert!(errors.contains("motes resume out --until 0.5\n"), "{errors}");
    }

    /// `MOTES_SIGTERMS` sets how many pairs are sent.
    #[test]
    fn a_run_that_gets_sigterm_twice_at_random_moments_keeps_every_step() {
        use nix::sys::signal::{Signal, kill};
        let (sandbox, flags) = (Sandbox::new(), "run flock -n 1500 --log-every 0.1 --every 1");
        let pairs = std::env::var("MOTES_SIGTERMS").map_or(12, |count| count.parse().unwrap());
        let (mut arguments, mut steps) = (format!("{flags} -o out"), 0);
        for pair in 1..=pairs {
            let (before, errors) =
                (rows(&sandbox, "out"), fs::File::create(sandbox.path("errors")).unwrap());
            let mut command = sandbox.command(&format!("{arguments} --steps 100k"));
            let mut run = Running(command.stdout(Stdio::null()).stderr(errors).spawn().unwrap());
            // Every fourth comes while it is starting.
            if pair % 4 != 0 {
                eventually("the run to get further", || {
                    (rows(&sandbox, "out") > before).then_some(())
                });
            }
            let random = u64::wrapping_mul(pair, 0x9E37_79B9_7F4A_7C15);
            for delay in [random >> if pair % 4 == 0 { 45 } else { 49 }, random % 3000 * (pair % 2)]
            {
                std::thread::sleep(Duration::from_micros(delay));
                kill(nix::unistd::Pid::from_raw(run.0.id() as i32), Signal::SIGTERM).unwrap();
            }
            let status = run.0.wait().unwrap();
            assert!(status.code() == Some(130) || pair % 4 == 0, "{status}");
            let said = sandbox.text("errors");
            let reached = said
                .split_once("at step ")
                .map(|(_, rest)| rest.split('.').next().unwrap().parse().unwrap());
            assert!(reached.is_some() || pair % 4 == 0, "{said}");
            steps = reached.unwrap_or(steps);
            let saved =
                Simulation::restore(sandbox.path("out/checkpoint.motes"), &Device::best().unwrap());
            assert_eq!(saved.unwrap().steps(), steps);
            arguments = "resume out".into();
        }
        sandbox.ok(&format!("{flags} --steps {steps} -o whole"));
        assert_same_results(&sandbox, "whole", "out", "after SIGTERMs");
    }

    #[test]
    fn a_run_that_is_killed_at_random_moments_ends_as_an_unbroken_one() {
        let sandbox = Sandbox::new();
        let flags = "run flock -n 1500 --log-every 0.1 --every 0.35 --format csv,npz";
        let mut arguments = format!("{flags} -o killed");
        for kill in 1..=10u64 {
            let before = rows(&sandbox, "killed");
            let mut command =
                sandbox.command(&format!("{arguments} --until 1000 --checkpoint-every 0.01"));
            let run = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
            let is_under_way = || {
                rows(&sandbox, "killed") > before
                    && sandbox.path("killed/checkpoint.motes").exists()
            };
            eventually("the run to get further", || is_under_way().then_some(()));
            // Fibonacci hashing spreads the delays over 0 to 65 ms.
            std::thread::sleep(Duration::from_micros(
                kill.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48,
            ));
            drop(run);
            for name in sandbox
                .names("killed")
                .iter()
                .filter(|n| n.starts_with("snapshot") && n.ends_with("csv"))
            {
                assert_eq!(sandbox.table(&format!("killed/{name}")).rows.len(), 1500, "{name}");
            }
            arguments = "resume killed".into();
        }
        let end = rows(&sandbox, "killed") / 10 + 2;
        sandbox.ok(&format!("resume killed --until {end}"));
        sandbox.ok(&format!("{flags} --until {end} -o whole"));
        assert_same_results(&sandbox, "whole", "killed", "killed");
    }

    #[test]
    fn a_disk_that_takes_no_more_leaves_the_last_checkpoint_and_state() {
        let sandbox = Sandbox::new();
        let flags = "run fountain -n 100k --log-every 0.016";
        sandbox.ok(&format!("{flags} --steps 4 -o whole"));
        sandbox.ok(&format!("{flags} --steps 2 -o out"));
        let (names, last) = (sandbox.names("out"), sandbox.text("out/final.csv"));
        // A limit on the size of files fails a write half way, as a full disk does.
        let limited = "trap '' XFSZ; ulimit -f 2000; exec \"$0\" resume out --steps 1";
        let mut command = Command::new("sh");
        command.args(["-c", limited, env!("CARGO_BIN_EXE_motes")]).current_dir(sandbox.path(""));
        outcome(&mut command).failed(1, &["cannot write", "checkpoint.motes"]);
        assert!(sandbox.names("out") == names && sandbox.text("out/final.csv") == last);
        sandbox.ok("resume out --steps 2");
        assert_same_results(&sandbox, "whole", "out", "after a full disk");
    }
}

#[test]
fn snapshots_that_are_newer_than_the_checkpoint_do_not_outlive_a_resume() {
    let sandbox = Sandbox::new();
    sandbox.ok("run plummer -n 20 --dt 0.1 --every 0.1 --steps 1 -o out");
    let early = fs::read(sandbox.path("out/checkpoint.motes")).unwrap();
    sandbox.ok("resume out --steps 5");
    sandbox.write("out/checkpoint.motes", early);
    sandbox.ok("resume out --steps 1");
    assert_eq!(sandbox.names("out").iter().filter(|name| name.starts_with("snapshot")).count(), 3);
}

#[test]
fn every_snapshot_before_a_blow_up_is_listed() {
    let sandbox = Sandbox::new();
    let kernel = "kernel void k(global float4 *position, float time) { position->x = time < 0.3f ? time : NAN; }";
    sandbox.write("k.cl", kernel);
    sandbox
        .motes("run k.cl -n 1 --dt 0.125 --until 1 --every 0.125 -o out")
        .failed(1, &["blew up"]);
    assert_eq!(sandbox.table("out/times.csv").column("time"), [0.0, 0.125, 0.25, 0.375]);
}
