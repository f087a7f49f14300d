use super::*;
use crate::Particles;
use crate::formats::Request;
use crate::particles::units::System;

fn parse(text: impl AsRef<[u8]>) -> Result<(Particles, Vec<String>), String> {
    let mut notes = Vec::new();
    Ok((
        read(text.as_ref(), Request { needs_mass: true, ..Request::default() }, &mut notes)?,
        notes,
    ))
}

const CLEAN: &str = "mass,x,y,z,vx,vy,vz\n1500,0.5,-2.25,3,0,0.125,-1\n2,1,2,3,4,5,6\n";

#[track_caller]
fn assert_reads_as_clean(text: impl AsRef<[u8]>) -> Vec<String> {
    let shown = String::from_utf8_lossy(text.as_ref()).into_owned();
    let (particles, notes) = parse(text).unwrap_or_else(|why| panic!("{why}\n{shown}"));
    assert_eq!(particles.id, [0, 1], "{shown}");
    assert_eq!(particles.mass, [1500.0, 2.0], "{shown}");
    assert_eq!(particles.position, [[0.5, -2.25, 3.0], [1.0, 2.0, 3.0]], "{shown}");
    assert_eq!(particles.velocity, [[0.0, 0.125, -1.0], [4.0, 5.0, 6.0]], "{shown}");
    notes
}

#[track_caller]
fn assert_refused(text: &str, words: &[&str]) {
    let why = parse(text).expect_err(text);
    assert!(words.iter().all(|word| why.contains(word)), "{why}");
}

#[test]
fn delimiters_line_ends_and_decimal_commas_make_no_difference() {
    for delimiter in [",", ", ", " , ", ";", "\t", "\t\t", " ", "   ", " \t", "|"] {
        for end in ["\n", "\r\n", "\r"] {
            let text = CLEAN.replace(',', delimiter).replace('\n', end);
            assert_reads_as_clean(&text);
            assert_reads_as_clean(text.trim_end());
            assert_reads_as_clean(text.split_once(end).unwrap().1);
            if !delimiter.contains(',') {
                assert_reads_as_clean(text.replace('.', ","));
                assert_reads_as_clean(text.replace('.', ",").split_once(end).unwrap().1);
            }
        }
    }
}

#[test]
fn encodings_make_no_difference() {
    assert_reads_as_clean(format!("\u{feff}{CLEAN}"));
    let wide =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_reads_as_clean(wide);
    assert_reads_as_clean([b"Caf\xe9 cluster\n", CLEAN.as_bytes()].concat());
}

#[test]
fn headers_may_be_spelled_and_ordered_freely() {
    let rows = CLEAN.split_once('\n').unwrap().1;
    for header in [
        " M , X , Y , Z , V_X , v_y , Vz ",
        "\"m\",\"pos_x\",\"pos_y\",\"pos_z\",\"vel_x\",\"vel_y\",\"vel_z\"",
        "Mass [Msun],x (kpc),y (kpc),z (kpc),vx [km/s],vy [km/s],vz [km/s]",
        "# m x y z vx vy vz",
        "#mass,x,y,z,vx,vy,vz",
        "# columns: m x y z vx vy vz",
        "# m x y z vx vy vz\n# x y z in kpc, m solar",
        "# x and y are in parsecs",
        "# positions and velocities of 2 stars, equal mass",
        "# seed 42, rotating about z, total mass 1502",
        "# Disc in the x-y plane, mass in Msun",
        "Seven words stand above this bare table",
        "Run of 2024 01 15\n2,0.0,0.01\nm,x,y,z,vx,vy,vz # kpc",
        "m_Msun,x_kpc,y_kpc,z_kpc,vx_kms,vy km/s,vz",
        "mass,x,y,z,vx,vy,vz,,",
        "mass,x,y,z,vx,vy,vz\n-,kpc,kpc,kpc,km/s,km/s,km/s",
        "mass,x,y,z,vx,vy,vz\n[kg],[m],[m],[m],[m/s],[m/s],[m/s]",
    ] {
        assert_reads_as_clean(format!("{header}\n{rows}"));
    }
    assert_reads_as_clean(format!(
        "m [kg] x [m] y [m] z [m] vx [m / s] vy vz\n{}",
        rows.replace(',', " ")
    ));
    assert_reads_as_clean(
        ",vz,name,z,y,x,vy,vx,mass\n0,-1,\"Sun, \"\"the\"\"\nstar\",3,-2.25,0.5,0.125,0,1500\n1,6,5\" disc,3,2,1,5,4,2\n",
    );
}

#[test]
fn titles_comments_and_blank_rows_are_passed_over() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    assert_reads_as_clean(format!(
        "Stars of M4, 2024,,,\n\n2\n{header}\n,,,,,,\n# \"unquoted\n{rows}\n\n"
    ));
    assert_reads_as_clean(format!("Positions x y z of two stars\n{CLEAN}"));
    assert_reads_as_clean(CLEAN.replace("-1\n", "-1  # the heavy one, really\n"));
    assert_reads_as_clean(CLEAN.replace("-1\n", "-1 # heavy\n").replace(',', " "));
    let notes = assert_reads_as_clean(format!("{CLEAN}#3,1,2,3,4,5,6\n"));
    assert!(notes[0].contains("line 4"), "{notes:?}");
    let notes = assert_reads_as_clean(format!("{header}\n#3,1,2,3,4,5,6\n{rows}"));
    assert!(notes[0].contains("line 2"), "{notes:?}");
}

#[test]
fn numbers_may_be_spelled_as_programs_and_spreadsheets_do() {
    for mass in ["1.5D+03", "1.5d3", "+1.5E3", "\"1,500.0\"", "1 500", "1500.", "1'500"] {
        assert_reads_as_clean(CLEAN.replace("1500", mass));
    }
    assert_reads_as_clean(CLEAN.replace('-', "\u{2212}"));
    assert_reads_as_clean(CLEAN.replace(',', ";").replace('.', ",").replace("1500", "1.500,0"));
}

#[test]
fn what_is_assumed_is_said() {
    let notes = assert_reads_as_clean(CLEAN.split_once('\n').unwrap().1);
    assert!(notes[0].contains("mass, x, y, z, vx, vy, vz"), "{notes:?}");
    let (particles, notes) = parse("x,y,z,m\n1,2,3,4\n").unwrap();
    assert_eq!((particles.velocity[0], particles.mass[0]), ([0.0; 3], 4.0));
    assert!(notes[0].contains("vx, vy, vz"), "{notes:?}");
}

#[test]
fn a_bad_value_is_named_by_line_and_column() {
    for (bad, word) in [
        ("", "empty"),
        ("NaN", "finite"),
        ("1e999", "finite"),
        ("two", "`two`"),
        ("1.2.3", "`1.2.3`"),
    ] {
        assert_refused(
            &CLEAN.replace("2,1,2,", &format!("2,1,{bad},")),
            &["line 3", "column 3 (y)", word],
        );
        assert_refused(&CLEAN.replace("-2.25", bad), &["line 2", "column 3 (y)", word]);
    }
    assert_refused(&CLEAN.replace("\n2,", "\n-2,"), &["line 3", "column 1 (mass)", "negative"]);
    assert_refused(&CLEAN.replace("\n2,", "\n#N/A,"), &["line 3", "column 1 (mass)"]);
    assert_refused(
        &CLEAN.replace('\n', "\r\n\r\n").replace(",6", ","),
        &["line 5", "column 7 (vz)"],
    );
    assert_refused("1,2,oops,4,5,6,7\n1,2,3,4,5,6,7\n", &["line 1", "column 3"]);
}

#[test]
fn an_ambiguous_table_is_refused_with_the_cause() {
    assert_refused(&CLEAN.replace(",6", ""), &["line 3", "6 values", "`vz`"]);
    assert_refused(&CLEAN.replace('.', ","), &["line 2", "quotes"]);
    assert_refused(&CLEAN.replace("1500", "\"1,500\""), &["line 2", "`1,500`", "decimal mark"]);
    assert_refused("m\tx\ty\tz\n1,500\t1\t2\t3\n", &["line 2", "`1,500`", "thousands"]);
    assert_refused(&CLEAN.replace("vz", "M"), &["`mass` and `M`"]);
    assert_refused(&CLEAN.replace("mass", "weight"), &["no `mass` column"]);
    assert_refused(&CLEAN.replace(",z,", ",depth,"), &["no `z` column"]);
    assert_refused(&CLEAN.replace("x,y,z,v", "x [m],y [km],z,v"), &["x is in m but y is in km"]);
    assert_refused("a,b,c,d,e,f,g\n1,2,3,4,5,6,7\n", &["line 1", "name them"]);
    assert_refused("1 2 3 4 5 6\n", &["line 1", "7 columns"]);
    assert_refused(&format!("{CLEAN}\"2,1,2,3,4,5,6\n"), &["line 4", "quote"]);
    assert_refused("mass,x,y,z\n", &["no rows"]);
    assert_refused("name,m,x,y,z\nSun,1,2,3,4\nTotal,1,2,3,4\n", &["line 3", "`Total`"]);
    assert_refused("# x1 x2 x3 v1 v2 v3 m\n1 2 3 4 5 6 7\n", &["line 1", "name them"]);
    assert_refused("1 2 3 4 5 6\n1 2 3 4 5 6 7\n", &["line 1", "7 columns"]);
    assert_refused("m,x,y,z\nNA,NA,NA,NA\n1,2,3,4\n", &["line 2", "`NA`"]);
    assert_refused("0,1,2,3,4,5,6\n1.0,2,3,4,5,6,7\n", &["line 1", "pandas"]);
    assert_refused("", &["no table"]);
    assert_refused("PK\u{3}\u{4}\0\0", &["not a text table"]);
}

#[test]
fn units_in_the_header_convert_in_a_scene_that_has_units() {
    let mut request = Request::default();
    request.physics.system = Some(System::SI);
    let read =
        |header| read(format!("{header}\n500,2,3,400,36\n").as_bytes(), request, &mut Vec::new());
    for header in [
        "m [g],x [KM],y [m],z (cm),vx [km/h]",
        "m,x,y,z,vx\ng,km,m,cm,km/h",
        "# m x y z vx\n# [g] [km] [m] [cm] [km/h]",
        "m,x,y,z,vx\n# g,km,m,cm,km/h",
    ] {
        let read = read(header).unwrap();
        assert_eq!(
            (read.mass[0], read.position[0], read.velocity[0]),
            (0.5, [2000.0, 3.0, 4.0], [10.0, 0.0, 0.0])
        );
    }
    assert_eq!(read("m,x [Mm],y,z,vx").unwrap().position[0][0], 2e6);
    assert!(read("m [1e24 kg],x,y,z,vx").unwrap_err().contains("`1e24 kg`"));
}

fn read_in_si(text: &str, columns: &[&str]) -> Result<(Particles, Vec<String>), String> {
    let columns: Vec<_> = columns.iter().map(|&name| name.into()).collect();
    let (mut request, mut notes) =
        (Request { columns: &columns, ..Request::default() }, Vec::new());
    request.physics.system = Some(System::SI);
    Ok((read(text.as_bytes(), request, &mut notes)?, notes))
}

#[test]
fn a_velocity_is_found_however_its_axis_and_unit_are_spelt() {
    let au_a_day = 149_597_870_700.0 / 86_400.0;
    for (pattern, unit) in [
        ("@_velocity", 1.0),
        ("@ Velocity (km/s)", 1e3),
        ("v@_m_s", 1.0),
        ("v_@_km_s", 1e3),
        ("v@_mps", 1.0),
        ("speed_@", 1.0),
        ("v@_km_s-1", 1e3),
        ("v@ km s-1", 1e3),
        ("v@_au_per_day", au_a_day),
    ] {
        let names = ["x", "y", "z"].map(|axis| pattern.replace('@', axis)).join(",");
        let (particles, _) =
            read_in_si(&format!("x_m,y_m,z_m,{names}\n0,0,0,1,2,4\n"), &[]).unwrap();
        assert_eq!(particles.velocity, [[unit, 2.0 * unit, 4.0 * unit]], "{pattern}");
    }
}

#[test]
fn a_column_that_looks_like_a_missing_one_is_never_passed_over() {
    for names in [
        "vx_furlongs,vy_furlongs",
        "star_vx,star_vy",
        "v1,v2",
        "vel[0],vel[1]",
        "dx/dt,dy/dt",
        "px,py",
        "U,V",
        "vx,vy_0",
    ] {
        assert_refused(&format!("m,x,y,z,{names}\n1,2,3,4,5,6\n"), &["may be meant", "`columns`"]);
    }
    assert_refused("mass_earth,x,y,z\n1,2,3,4\n", &["`mass_earth` may be meant"]);
    for other in ["L_z", "r [pc]", "V [mag]", "velocity_dispersion", "z_err"] {
        assert_eq!(
            parse(format!("m,x,y,{other}\n1,2,3,4\n")).unwrap().0.position,
            [[2.0, 3.0, 0.0]]
        );
    }
    let (_, notes) = parse("m,x,y,z,r,x_err,u\n1,2,3,4,5,6,7\n").unwrap();
    assert!(notes.contains(&"passed over r, x_err, u".into()), "{notes:?}");
}

#[test]
fn columns_that_are_only_described_are_refused_until_the_scene_states_them() {
    let order = ["x", "y", "z", "vx", "vy", "vz", "mass"];
    let one_a_line = (1..).zip(order).map(|(k, name)| format!("# Column {k}: {name}\n")).collect();
    for above in [
        "# 1:x 2:y 3:z 4:vx 5:vy 6:vz 7:mass\n".to_owned(),
        "# columns are x y z vx vy vz mass\n".into(),
        "Positions, then velocities, then masses\n".into(),
        "a b c d e f g\n".into(),
        one_a_line,
    ] {
        let text = above + "1 2 3 4 5 6 50\n";
        assert_refused(&text, &["line 1", "`columns`"]);
        let (particles, _) = read_in_si(&text, &order).unwrap();
        assert_eq!((particles.mass[0], particles.velocity[0]), (50.0, [4.0, 5.0, 6.0]));
    }
    let (particles, _) = read_in_si("id,a [km],b [km]\n7,1,2\n", &["", "z", "x [cm]"]).unwrap();
    assert_eq!(particles.position, [[0.02, 0.0, 1000.0]]);
    for first in ["Sun,star,,,1,2,0,0", "Sun,star,G2,V,1,2,0,0"] {
        let text = format!("{first}\nEarth,planet,5,6,3,4,0,0\n");
        let (particles, _) = read_in_si(&text, &["", "", "", "", "m", "x", "y", "z"]).unwrap();
        assert_eq!(particles.mass, [1.0, 3.0]);
    }
    assert!(read_in_si("1 2 3 4\n", &["x", "y", "z"]).unwrap_err().contains("`columns` lists 3"));
}

#[test]
fn a_header_may_be_padded_with_tabs_that_its_rows_lack() {
    let rows = CLEAN.split_once('\n').unwrap().1.replace(',', "\t");
    for mark in ["#", ""] {
        assert_reads_as_clean(format!(
            "{mark}Mass_[Msun]\tx_[pc]\t\t\ty_[pc]\t\tz_[pc]\t\tvx\t\tvy\tvz\n{rows}"
        ));
    }
}

#[test]
fn units_come_from_an_ecsv_header_and_those_in_prose_are_pointed_out() {
    let header = "%ECSV 1.0\n---\ndatatype:\n- {name: m, unit: g, datatype: float64,\n  description: 'unit: kg, {a}'}\n\
        - name: x\n  unit: km\n  meta: {name: y, unit: pc}\n- {name: y, datatype: int64}\n- {name: vx, unit: km / h}\n\
        meta: !!omap\n- a: &id !astropy.units.Unit {name: y, unit: pc}\n- b: *id";
    let header: String = header.lines().map(|line| format!("# {line}\n")).collect();
    let (particles, _) = read_in_si(&(header + "m x y vx\n500 2 3 36\n"), &[]).unwrap();
    assert_eq!(
        (particles.mass[0], particles.position[0], particles.velocity[0][0]),
        (0.5, [2000.0, 3.0, 0.0], 10.0)
    );
    let (_, notes) = read_in_si("# Lengths are in kpc\nx,y,z\n1,2,3\n", &[]).unwrap();
    assert!(notes.iter().any(|note| note.contains("line 1 mentions `kpc`")), "{notes:?}");
}

fn matrix(text: &str) -> Result<(Vec<f64>, Vec<String>), String> {
    let mut notes = Vec::new();
    Ok((read_matrix(text.as_bytes(), &EveryColumn, &mut notes)?.values, notes))
}

#[test]
fn a_matrix_reads_alike_from_pandas_r_and_spreadsheets() {
    for text in [
        ",a,b,c\n0,1.5,2,3\n1,4,5,6\n",
        ",a,b,c\n\"two\nlines\",1.5,2,3\nx,4,5,6\n",
        ",a,b,c\nx;y\tz,1.5,2,3\nx,4,5,6\n",
        ",0,1,2\n0,1.5,2,3\n1,4,5,6\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,2,3\n\"2\",4,5,6\n",
        "\"x\" \"y\" \"z\"\n\"1\" 1.5 2 3\n\"2\" 4 5 6\n",
        "sep=,\n1.5,2,3\n4,5,6\n",
        "sep=;\n1,5\n2\n3\n4\n5\n6\n",
        "My first run\n\na;b;c\nm;m;m\n1,5;2;3\n;;\n4;5;6\n",
        "# A title\n\nq\n[m]\n1.5\n2\n3\n4\n5\n6\n\n\n",
    ] {
        assert_eq!(matrix(text), Ok((vec![1.5, 2.0, 3.0, 4.0, 5.0, 6.0], Vec::new())), "{text}");
    }
}

#[test]
fn a_title_above_a_matrix_is_passed_over_or_named_as_the_cause() {
    for title in ["Heights", "Heights,,", "Heights of the bed"] {
        let (values, notes) = matrix(&format!("{title}\n1,2,3\n4,5,6\n")).unwrap();
        assert_eq!(values, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        assert_eq!(notes, ["passed over line 1, as a title"]);
    }
    let why = matrix("Heights, metres\n1,2,3\n4,5,6\n").unwrap_err();
    assert!(why.contains("If line 1 is a title"), "{why}");
}

#[test]
fn a_matrix_never_loses_or_gains_a_row_in_silence() {
    for (text, words) in [
        ("0,1,2\n1.5,2.5,3.5\n", "line 1 counts from 0"),
        ("q\n\"1,500\"\n950\n", "line 2: the comma"),
        ("q\n1.5\n\"\"\n2.5\n", "line 3 is empty"),
        ("q\n\n2.5\n", "line 2 is empty"),
        ("q\nn/a\n2\n", "line 2: `n/a`"),
        (" #N/A\n1\n", "line 1, column 1: `#N/A`"),
        ("q\n, # none\n1\n", "line 2: `, # none`"),
        ("q\n-\n2\n", "line 2: `-`"),
        ("q\n50%\n0.3\n", "line 2: `50%`"),
        ("q\n#DIV/0!\n2\n", "line 2: `#DIV/0!`"),
    ] {
        assert!(matrix(text).is_err_and(|why| why.contains(words)), "{text}: {:?}", matrix(text));
    }
    for (text, words) in [("0\n1.5\n", "line 1 counts"), ("a,b\n#1,2\n3,4\n", "from line 2")] {
        assert!(matrix(text).unwrap().1[0].contains(words), "{text}");
    }
}
