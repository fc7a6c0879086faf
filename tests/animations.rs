//! Turntables and time spans, and outputs that are written whole or not at all.

use std::{fs, io::Cursor};

use image::{AnimationDecoder, codecs::png::PngDecoder};

use crate::support::*;

const SCENE: &str = "(scenes: [(entities: [
    (mesh: Torus, spin: (90, 0, 0), material: (color: (1, 0.4, 0.1))),
    (mesh: Sphere, transform: (translation: (0.4, 0, 0)), material: (color: (0.2, 0.5, 1), alpha: 0.4)),
])])";
const FRAME_BYTES: usize = 48 * 32 * 4;

fn with_scene() -> Folder {
    let folder = Folder::new();
    folder.write("config.ron", SCENE);
    folder
}

fn raw(folder: &Folder, options: &str) -> Vec<u8> {
    folder.run(&format!("render --size 48x32 -o - {options}"), 0).0
}

#[test]
fn pieces_match_the_whole_byte_for_byte() {
    let folder = with_scene();
    for job in ["--turntable 6", "--duration 3 --fps 2"] {
        let whole = raw(&folder, job);
        assert_eq!(whole.len(), 6 * FRAME_BYTES);
        assert_ne!(whole[..FRAME_BYTES], whole[FRAME_BYTES..][..FRAME_BYTES]);
        let pieces = ["0..1", "1..4", "4..9"].map(|range| raw(&folder, &format!("{job} --frames {range}")));
        assert_eq!(pieces.concat(), whole);
    }
}

#[test]
fn numbered_pictures_and_apng_hold_the_same_frames() {
    let folder = with_scene();
    let whole = raw(&folder, "--turntable 3");
    folder.run("render --size 48x32 --turntable 3 --frames 2..3 -o frames/f%03d.png", 0);
    assert_eq!(folder.picture("frames/f002.png").as_raw()[..], whole[2 * FRAME_BYTES..]);

    folder.run("render --size 48x32 --turntable 3 -o turn.apng", 0);
    let decoder = PngDecoder::new(Cursor::new(fs::read(folder.path("turn.apng")).unwrap())).unwrap();
    let frames =
        decoder.apng().unwrap().into_frames().flat_map(|frame| frame.unwrap().into_buffer().into_raw());
    assert_eq!(frames.collect::<Vec<_>>(), whole);
}

#[test]
fn a_gif_has_one_palette_and_stays_close_to_the_frames() {
    let folder = with_scene();
    folder.run("render --size 48x32 --turntable 4 --fps 10 -o turn.gif", 0);
    let mut decoder = gif::Decoder::new(fs::File::open(folder.path("turn.gif")).unwrap()).unwrap();
    let (palette, whole) = (decoder.global_palette().unwrap().to_vec(), raw(&folder, "--turntable 4"));
    for wanted in whole.chunks(FRAME_BYTES) {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        assert_eq!((frame.delay, &frame.palette, frame.buffer.len()), (10, &None, 48 * 32));
        let gap = |(&index, pixel): (&u8, &[u8])| {
            (0..3).map(|k| u32::from(palette[3 * usize::from(index) + k].abs_diff(pixel[k]))).sum::<u32>()
        };
        assert!(frame.buffer.iter().zip(wanted.chunks(4)).map(gap).sum::<u32>() < 2 * 3 * 48 * 32);
    }
    assert!(decoder.read_next_frame().unwrap().is_none());
}

#[cfg(unix)]
#[test]
fn an_interrupted_job_leaves_the_old_file_and_nothing_else() {
    let folder = with_scene();
    folder.write("turn.apng", "old");
    let mut job = folder.command("render --size 48x32 --turntable 10000000 -o turn.apng").spawn().unwrap();
    while folder.names().len() < 3 && job.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -TERM {}", job.id())]).status().unwrap();
    assert_eq!(job.wait().unwrap().code(), Some(130));
    assert_eq!(folder.names(), ["config.ron", "turn.apng"]);
    assert_eq!(fs::read(folder.path("turn.apng")).unwrap(), b"old");
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_leaves_nothing() {
    let folder = with_scene();
    // A limit on file size fails a write part way, as a full disk does.
    let script = format!(
        "trap '' XFSZ; ulimit -f 1; exec '{}' render --turntable 4 -o turn.gif",
        env!("CARGO_BIN_EXE_rastrum")
    );
    let output =
        std::process::Command::new("sh").args(["-c", &script]).current_dir(folder.path("")).output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["turn.gif", "cannot write"]);
    assert_eq!((output.status.code(), folder.names()), (Some(1), vec!["config.ron".to_owned()]));
}

#[test]
fn a_percent_sign_may_be_part_of_a_name() {
    let folder = with_scene();
    folder.run("render --size 8x8 --turntable 2 -o my%20data.gif", 0);
    assert_mentions(&folder.run("render --turntable 2 --fps 60 -o fast.gif", 2).1, &["50 frames"]);
    assert_eq!(folder.names(), ["config.ron", "my%20data.gif"]);
}
