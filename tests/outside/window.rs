//! The real window under Xvfb, driven by real mouse and keyboard events.

use std::process::Stdio;

use crate::desktop::{Desktop, WIDTH, is_lit};
use crate::support::{FAMILIES, Picture, Running, eventually, outcome};

#[test]
fn the_mouse_rotates_zooms_and_pans() {
    let desktop = Desktop::new();
    let _viewer = desktop.view("view dam-break -n 1500 --paused --no-panel --set view={zoom=0.5,backdrop='night',legend=false,style='spheres'}");
    let first = desktop.still("a picture", |_| true);

    desktop.xdotool("mousedown 3 mousemove 440 180 mouseup 3");
    let [x, y] = first.centre(is_lit);
    let is_moved = |p: &Picture| {
        (p.centre(is_lit)[0] - x - 40.0).abs() < 5.0 && (p.centre(is_lit)[1] - y + 20.0).abs() < 5.0
    };
    let panned = desktop.still("the scene to follow a right drag", is_moved);

    desktop.xdotool("click 4 click 4");
    let zoomed =
        desktop.still("the wheel to enlarge it", |p| p.span(is_lit) > 1.2 * panned.span(is_lit));

    // A quarter turn shows the long tank end on, with its water in the middle.
    desktop.xdotool("mousedown 1 mousemove 320 180 mouseup 1");
    let water = |p: &Picture| (p.centre(|[r, _, b]| b > 120 && r < 60)[0] - 360.0).abs();
    desktop.still("a drag to turn it", |p| water(p) < 0.3 * water(&zoomed));
}

#[test]
fn the_keys_step_restart_pause_and_quit_and_the_window_survives_being_reshaped() {
    let desktop = Desktop::new();
    let (mut viewer, window) = desktop.view("flock -n 500 --paused --dt 0.25 --no-panel");
    let title = desktop.title_with(&window, "t = 0 - paused");
    assert!(["flock", "500", "fps", "copy"].iter().all(|word| title.contains(word)), "{title}");
    let first = desktop.still("a picture", |_| true);

    desktop.xdotool("key period");
    desktop.title_with(&window, "t = 0.25 - paused");
    desktop.still("a step to move the flock", |p| *p != first);
    desktop.xdotool("key r");
    desktop.still("a restart to bring back the first picture", |p| *p == first);

    for change in [
        "windowsize W 1 1",
        "windowunmap W",
        "windowmap W",
        "windowsize W 900 40",
        "windowsize W 640 400",
    ] {
        desktop.xdotool(&format!("{} sleep 0.2", change.replace('W', &window)));
    }
    desktop.still("the same picture at the same size", |p| *p == first);

    desktop.xdotool(&format!("windowfocus --sync {window} key space"));
    eventually("space to set it going", || (desktop.picture() != first).then_some(()));
    desktop.xdotool("key space");
    desktop.title_with(&window, "paused");
    desktop.xdotool("key Escape");
    assert!(eventually("Esc to quit", || viewer.0.try_wait().unwrap()).success());
}

#[test]
fn every_family_opens_framed_and_on_a_cpu_copies_fewer_particles() {
    let desktop = Desktop::new();
    for scene in FAMILIES {
        let _viewer = desktop.view(&format!("view {scene} -n 3000 --paused --no-panel"));
        let picture = desktop.still(scene, |p| p.span(is_lit) > 0.2 * WIDTH as f64);
        let [x, y] = picture.centre(is_lit);
        assert!((160.0..480.0).contains(&x) && (100.0..300.0).contains(&y), "{scene}: {x}, {y}");
    }
    let shown = outcome(&mut desktop.motes("fountain --frames 5 --device cpu")).succeeded();
    assert!(shown.out.contains("5 frames") && shown.out.contains("copy"), "{}", shown.out);
    assert_eq!(shown.err.matches("through the host").count(), 1);
    assert!(
        shown.err.contains("lowered the count")
            && shown.err.contains("cheaper styles")
            && shown.out.contains("frame times: median")
    );
    assert!(
        !outcome(&mut desktop.motes("fountain -n 50k --frames 1"))
            .succeeded()
            .err
            .contains("lowered")
    );
}

#[test]
fn a_cluster_with_individual_steps_is_lowered_at_a_count_that_a_shared_step_could_keep() {
    let view = "globular --set nbody.bodies.0.count=7000 --frames 1 --paused --device cpu";
    let desktop = Desktop::new();
    let shown = outcome(&mut desktop.motes(view)).succeeded();
    assert!(shown.err.contains("lowered the count from 7,000"), "{}", shown.err);
}

#[test]
fn the_count_that_a_users_kernels_were_written_for_is_not_lowered() {
    let desktop = Desktop::new();
    desktop.sandbox.write("k.cl", "kernel void k(global const float4 *home, global float4 *position) { position[get_global_id(0)] = home[get_global_id(0)]; }");
    desktop
        .sandbox
        .write("k.toml", "[custom]\nsource = 'k.cl'\ncount = '300k'\nbuffers.home.size = '300k'");
    let shown = outcome(&mut desktop.motes("k.toml --frames 2 --device cpu")).succeeded();
    assert!(shown.out.contains("300,000 particles"), "{}", shown.out);
}

#[test]
fn failures_in_the_viewer_end_it_with_their_cause() {
    let desktop = Desktop::new();
    outcome(&mut desktop.motes("view flock --interop shared --device cpu"))
        .failed(1, &["cannot share", "has no OpenGL sharing", "--interop auto"]);
    outcome(&mut desktop.motes("view dam-break -n 500 --dt 0.05 --frames 100"))
        .failed(1, &["blew up"]);
    outcome(&mut desktop.motes("view flock -n 1G")).failed(2, &["would fit"]);
}

#[test]
fn doctor_passes_and_finds_the_particles_in_opengls_buffers() {
    let printed = outcome(&mut Desktop::new().motes("doctor --quick --device cpu")).succeeded().out;
    assert!(
        printed.lines().any(|line| line.contains("ok") && line.contains("buffer sharing")),
        "{printed}"
    );
}

#[test]
fn a_runs_folder_and_a_bare_table_open_in_the_viewer() {
    let desktop = Desktop::new();
    desktop.sandbox.ok("run galaxy -n 300 --dt 0.25 --steps 2 -o out");
    let shown =
        outcome(&mut desktop.motes("out --frames 2 --paused --set view.color=speed")).succeeded();
    assert!(
        shown.out.contains("300 particles") && shown.out.contains("to time 0.5"),
        "{}",
        shown.out
    );
    outcome(&mut desktop.motes("view out --dt 1")).failed(2, &["`view.` keys"]);
    let notes = outcome(&mut desktop.motes("view out/final.csv --frames 2")).succeeded().err;
    assert!(
        ["softening", "time step", "camera"].iter().all(|word| notes.contains(word)),
        "{notes}"
    );
}

#[test]
fn the_viewer_its_screenshots_and_render_all_draw_the_same() {
    let (desktop, scene) = (Desktop::new(), "dam-break -n 1000");
    let _viewer = desktop.view(&format!("view {scene} --paused --no-panel --quality full"));
    let shown = desktop.still("a picture", |_| true);
    desktop.xdotool("key s");
    desktop.told("saved dam-break-1.png", 1);
    desktop.sandbox.ok(&format!("render {scene} --size 640x400 -o rendered.png"));
    for file in ["dam-break-1.png", "rendered.png"] {
        let pixels = Picture::read(&desktop.sandbox.path(file)).pixels;
        let mut channels = pixels.as_flattened().iter().zip(shown.pixels.as_flattened());
        assert!(channels.all(|(a, b)| a.abs_diff(*b) <= 1), "{file}");
    }
}

#[test]
fn c_recolours_f_frames_and_a_paused_viewer_idles() {
    let desktop = Desktop::new();
    let (viewer, _) =
        desktop.view("view flock -n 2000 --paused --no-panel --set view={zoom=0.2,legend=false}");
    let small = desktop.still("a picture", |_| true);
    desktop.xdotool("key f");
    let framed =
        desktop.still("F to frame the flock", |p| p.span(is_lit) > 3.0 * small.span(is_lit));
    // All speeds are two thirds of the way along viridis, which is green.
    desktop.xdotool("key c");
    let is_reddish = |[r, g, _]: [u8; 3]| r > 100 && r > g;
    assert!(framed.places(is_reddish).count() > 100);
    desktop.still("C to colour by speed", |p| p.places(is_reddish).count() == 0);

    desktop.xdotool("key Tab");
    desktop.still("Tab to show the panel", |p| p.at(100, 100)[2] > 15);
    let switches = || {
        std::fs::read_to_string(format!("/proc/{}/status", viewer.0.id()))
            .unwrap()
            .lines()
            .find(|line| line.starts_with("voluntary"))
            .map(String::from)
    };
    eventually("the viewer to sleep", || {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_millis(500));
        (before == switches()).then_some(())
    });
}

#[test]
fn the_camera_moves_in_the_middle_of_slow_steps_and_each_is_still_drawn() {
    let desktop = Desktop::new();
    desktop.sandbox.write(
        "slow.toml",
        "[custom]\nsource = 'slow.cl'\ncount = 1\nbounds = { min = [-1, 0, -1], max = [1, 0, 1] }",
    );
    desktop.sandbox.write(
        "slow.cl",
        "kernel void k(global float4 *position) {
        float busy = position->w;
        for (int n = 0; n < 400000000; n++) busy = 0.5f * busy + n;
        *position = (float4)(0, 0, position->z + 0.01f, busy);
    }",
    );
    let _viewer = desktop.view("view slow.toml --dt 1 --no-panel");
    eventually("two steps to be drawn", || {
        (desktop.picture().centre(is_lit)[1] < 197.0).then_some(())
    });
    eventually("a pan to show before the step ends", || {
        let [x, y] = desktop.picture().centre(is_lit);
        desktop.xdotool("mousemove 300 200 mousedown 3 mousemove 303 200 mouseup 3 sleep 0.15");
        let [moved_x, same_y] = desktop.picture().centre(is_lit);
        (moved_x > x + 2.0 && (same_y - y).abs() < 0.5).then_some(())
    });
}

#[test]
fn the_window_follows_the_screens_scale_unless_its_size_is_given() {
    for (flag, expected) in [("", "1920x1080"), ("--size 300x200", "300x200")] {
        let desktop = Desktop::new();
        let mut command = desktop.motes(&format!("view figure-eight --paused {flag}"));
        command.env("WINIT_X11_SCALE_FACTOR", "1.5").stderr(Stdio::null());
        let _viewer = Running(command.spawn().unwrap());
        let search = "search --onlyvisible --name ^Motes getwindowgeometry";
        eventually("its size", || desktop.xdotool(search).contains(expected).then_some(()));
    }
}
