//! Drives ffmpeg: once to encode the frames that change, and, with the repeats put back, once to
//! add the sound and write the MP4.

mod bits;
mod margins;
mod repeats;

use std::io;
use std::path::Path;
use std::time::Duration;

use substrate::Progress;
use substrate::child::{Finished, locate};
use substrate::{Error, ErrorKind, Result, View};

use crate::film::{FPS, Film};
use crate::picture::{Canvas, Layout, Painter, Theme};
use margins::Margins;

/// The longest that one encoding may take.
pub const TIMEOUT: Duration = Duration::from_secs(15 * 60);
const MUXING: Duration = Duration::from_secs(3 * 60);
const IMAGE_LIMIT: u64 = 64 << 20;
const IMAGE_PIXELS: u32 = 64_000_000;
const QUIET: &str = "-hide_banner -nostats -loglevel error -y";
/// About half of the frames change, so 60 of them put a key frame every four seconds or so.
const VIDEO: &str =
    "-c:v libx264 -preset ultrafast -qp 25 -level 4.0 -g 60 -threads 4 -pix_fmt yuv420p";
const BT709: &str = "setparams=range=tv:color_primaries=bt709:color_trc=bt709:colorspace=bt709";
/// The AAC encoder delays the sound by 1,024 samples. With no edit list to hide them, as many are cut from the lead-in.
const AUDIO: &str = "-af aresample=48000,atrim=start_sample=1024 -c:a aac -aac_coder fast -b:a 96k";
const CONTAINER: &str = "-use_editlist 0 -movflags +faststart -fflags +bitexact -f mp4";

/// Fails, with the remedy, unless ffmpeg and ffprobe are installed.
pub fn locate_programs() -> Result<()> {
    locate("ffmpeg").and_then(|_| locate("ffprobe")).map(drop)
}

/// Fails unless this build of ffmpeg has the encoders that a reel needs.
pub fn check_encoders(cx: &View) -> Result<()> {
    locate_programs()?;
    let listed = cx.program("ffmpeg").args(["-hide_banner", "-encoders"]).run()?;
    let listed = String::from_utf8_lossy(&listed);
    match ["libx264", "aac", "mjpeg"]
        .iter()
        .find(|name| !listed.split_whitespace().any(|word| word == **name))
    {
        Some(name) => Err(Error::attention(format!("this ffmpeg has no {name} encoder"))
            .hint("install a full build, with `apt install ffmpeg` or `brew install ffmpeg`")),
        None => Ok(()),
    }
}

/// Encodes the film as MP4, using `scratch` for ffmpeg's files, and checks that nothing is missing from it.
pub fn video(cx: &View, film: &Film, painter: &mut Painter, scratch: &Path) -> Result<Vec<u8>> {
    let stream = pictures(cx, film, painter)?;
    let sound = scratch.join("sound.pcm");
    std::fs::write(&sound, film.sound.to_pcm())
        .map_err(|cause| Error::io("write", &sound, cause))?;
    let arguments = format!(
        "{QUIET} -r {FPS} -f h264 -i pipe:0 -f s16le -ar {} -ac {} -i sound.pcm \
         -c:v copy {AUDIO} {CONTAINER} reel.mp4",
        film.sound.rate, film.sound.channels
    );
    let ffmpeg = cx.program("ffmpeg").args(arguments.split_whitespace()).dir(scratch);
    succeeded(cx, ffmpeg.stdin(stream).timeout(MUXING).output()?)?;
    verify(cx, film, scratch)?;
    let path = scratch.join("reel.mp4");
    std::fs::read(&path).map_err(|cause| Error::io("read", &path, cause))
}

/// Every frame of the film, as a raw H.264 stream.
fn pictures(cx: &View, film: &Film, painter: &mut Painter) -> Result<Vec<u8>> {
    let Theme { layout, background, background_image, .. } = painter.theme;
    let margins = Margins::of(layout, background.yuv()).filter(|_| background_image.is_none());
    let band = margins.as_ref().map_or(0..layout.height, |margins| margins.band.clone());
    let (width, height) = (layout.width, band.len());
    let arguments = format!(
        "{QUIET} -f rawvideo -pix_fmt yuv420p -s {width}x{height} -r {FPS} -i pipe:0 \
         -vf setsar=1,{BT709} {VIDEO} -f h264 pipe:1"
    );
    let progress =
        Progress::new(format!("Rendering {:.0} seconds", film.seconds()), film.frames() as u64);
    let (mut sent, mut fault) = (Vec::new(), None);
    let ffmpeg = cx.program("ffmpeg").args(arguments.split_whitespace()).timeout(TIMEOUT);
    let finished = ffmpeg.feed(|pipe| {
        let mut written = Ok(());
        let drawn = painter.changed_frames(film, |number, canvas| {
            progress.advance((number - sent.last().unwrap_or(&0)) as u64);
            sent.push(number);
            written = canvas.rows(&band).iter().try_for_each(|plane| pipe.write_all(plane));
            written.as_ref().map(|_| ()).map_err(|_| Error::attention("ffmpeg stopped reading"))
        });
        written?;
        fault = drawn.err();
        fault.as_ref().map_or(Ok(()), |_| Err(io::Error::other("a frame could not be drawn")))
    });
    fault.map_or(Ok(()), Err)?;
    let changed = succeeded(cx, finished?)?;
    sent.push(film.frames());
    let holds: Vec<u32> = sent.windows(2).map(|pair| pair[1].abs_diff(pair[0])).collect();
    repeats::insert(&changed, &holds, margins.as_ref()).ok_or_else(|| {
        Error::bad_item("ffmpeg's H.264 stream is cut short, or not of the kind that was asked for")
            .hint("nothing was saved; check ffmpeg with `reel doctor`")
    })
}

/// Encodes one frame as JPEG.
pub fn jpeg(cx: &View, canvas: &Canvas) -> Result<Vec<u8>> {
    let Layout { width, height, .. } = canvas.layout;
    // JPEG readers assume the BT.601 matrix at full range.
    let arguments = format!(
        "{QUIET} -f rawvideo -pix_fmt yuv420p -s {width}x{height} -i pipe:0 \
         -vf scale=in_color_matrix=bt709:in_range=tv,format=gbrp,scale=out_color_matrix=bt601:out_range=pc,format=yuvj420p \
         -q:v 3 -flags +bitexact -f mjpeg pipe:1"
    );
    succeeded(
        cx,
        cx.program("ffmpeg").args(arguments.split_whitespace()).stdin(canvas.bytes()).output()?,
    )
}

/// The theme's background image, cropped to fill the frame, with a fourth plane for its opacity.
pub fn background(cx: &View, theme: &Theme) -> Result<Option<Vec<u8>>> {
    let Some(path) = &theme.background_image else { return Ok(None) };
    let Layout { width, height, .. } = theme.layout;
    let unusable = |error: Error| {
        let error =
            error.context(format!("cannot use `style.background_image`, {}", path.display()));
        error
            .with_kind(ErrorKind::Attention)
            .hint("name a JPEG, PNG or WebP file, or remove the key")
    };
    let arguments = format!(
        "{QUIET} -max_pixels {IMAGE_PIXELS} -f image2pipe -i pipe:0 -frames:v 1 \
         -vf format=gbrap,scale={width}:{height}:force_original_aspect_ratio=increase:out_color_matrix=bt709:out_range=tv,format=yuva444p,crop={width}:{height} \
         -pix_fmt yuva420p -f rawvideo pipe:1"
    );
    let image = substrate::files::read(path, IMAGE_LIMIT).map_err(unusable)?;
    locate("ffmpeg")?;
    let frame = cx
        .program("ffmpeg")
        .args(arguments.split_whitespace())
        .stdin(image)
        .run()
        .map_err(unusable)?;
    if frame.len() != width * height * 5 / 2 {
        return Err(unusable(Error::attention("ffmpeg finds no picture in it")));
    }
    Ok(Some(frame))
}

/// A failure counts against the paper only when ffmpeg itself is sound and the disk has room.
fn succeeded(cx: &View, finished: Finished) -> Result<Vec<u8>> {
    if finished.disk_was_full() {
        return Err(finished.error());
    }
    finished.stdout_if_ok().or_else(|error| {
        check_encoders(cx)?;
        Err(error.with_kind(ErrorKind::BadItem))
    })
}

/// ffmpeg writes a valid short file when its input dies, so success alone proves nothing.
fn verify(cx: &View, film: &Film, scratch: &Path) -> Result<()> {
    let arguments = "-v error -show_entries stream=duration -of csv=p=0 reel.mp4".split(' ');
    let listed = succeeded(cx, cx.program("ffprobe").args(arguments).dir(scratch).output()?)?;
    let lengths: Vec<f64> = String::from_utf8_lossy(&listed)
        .split(['\n', ','])
        .filter_map(|field| field.trim().parse().ok())
        .collect();
    if lengths.len() == 2 && lengths.iter().all(|length| (length - film.seconds()).abs() <= 0.05) {
        return Ok(());
    }
    Err(Error::bad_item(format!(
        "ffmpeg wrote streams of {lengths:.2?} seconds for a reel of {:.2}",
        film.seconds()
    ))
    .hint("nothing was saved; check ffmpeg with `reel doctor`"))
}
