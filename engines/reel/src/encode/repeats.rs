//! Puts the repeated frames into an H.264 stream that holds only the changed ones.
//!
//! Each repeat is a P slice in which every macroblock is skipped: a few bytes that any decoder
//! reads as "the last picture again", and that cost the encoder nothing. It is a reference
//! picture, so the `frame_num` of all that follows is rewritten. This needs the plain stream that
//! x264's `ultrafast` preset makes, and refuses any other. Names are those of ITU-T H.264, §7.3.

use super::bits::{Reader, Writer, escape, unescape};

const START_CODE: &[u8] = &[0, 0, 0, 1];
const SLICE: u8 = 1;
const IDR_SLICE: u8 = 5;
const SEQUENCE: u8 = 7;
const PICTURE: u8 = 8;
/// The header of a unit that is a slice and may be referred to.
const REFERENCE_SLICE: u8 = 0x40 | SLICE;

/// `stream` with its nth picture shown `holds[n]` times, or `None` if it is not as expected.
pub fn insert(stream: &[u8], holds: &[u32]) -> Option<Vec<u8>> {
    let mut whole = Vec::with_capacity(stream.len() + 64 * holds.len());
    let mut emit = |header: u8, payload: &[u8]| {
        whole.extend(START_CODE.iter().chain([&header]).chain(payload));
    };
    let (mut sequence, mut picture) = (None, None);
    let (mut holds, mut frame_num) = (holds.iter(), 0);
    for unit in units(stream) {
        let (&header, payload) = unit.split_first()?;
        match header & 0x1f {
            SEQUENCE => sequence = Some(Sequence::read(&unescape(payload))?),
            PICTURE => picture = Some(Picture::read(&unescape(payload))?),
            kind @ (SLICE | IDR_SLICE) => {
                let (sequence, picture) = (sequence.as_ref()?, picture.as_ref()?);
                if header & 0x60 == 0 {
                    return None;
                }
                frame_num = if kind == IDR_SLICE { 0 } else { frame_num + 1 };
                emit(header, &escape(&sequence.renumber(unescape(payload), frame_num)?));
                for _ in 1..*holds.next()? {
                    frame_num += 1;
                    emit(REFERENCE_SLICE, &escape(&skip_slice(sequence, picture, frame_num)));
                }
                continue;
            }
            _ => {}
        }
        emit(header, payload);
    }
    holds.next().is_none().then_some(whole)
}

/// The units between the start codes of an Annex B stream.
fn units(stream: &[u8]) -> impl Iterator<Item = &[u8]> {
    let codes = stream.windows(3).enumerate().filter(|(_, bytes)| *bytes == [0, 0, 1]);
    let starts: Vec<usize> = codes.map(|(at, _)| at).chain([stream.len()]).collect();
    (1..starts.len()).map(move |next| {
        let unit = &stream[starts[next - 1] + 3..starts[next]];
        &unit[..unit.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)]
    })
}

/// What a slice depends on in the sequence parameter set.
struct Sequence {
    frame_num_bits: u32,
    macroblocks: u32,
}

impl Sequence {
    fn read(payload: &[u8]) -> Option<Self> {
        let mut bits = Reader::new(payload);
        let profile_idc = bits.fixed(24)? >> 16;
        let _seq_parameter_set_id = bits.golomb()?;
        if profile_idc >= 100 {
            // 4:2:0 at 8 bits, lossless or not, with no scaling matrix.
            let format = [bits.golomb()?, bits.golomb()?, bits.golomb()?, bits.fixed(2)? & 1];
            (format == [1, 0, 0, 0]).then_some(())?;
        }
        let frame_num_bits = bits.golomb().filter(|extra| *extra <= 12)? + 4;
        let (pic_order_cnt_type, max_num_ref_frames) = (bits.golomb()?, bits.golomb()?);
        let _gaps_allowed = bits.fixed(1)?;
        let macroblocks = (bits.golomb()? + 1).checked_mul(bits.golomb()? + 1)?;
        let frame_mbs_only = bits.fixed(1)?;
        ([pic_order_cnt_type, max_num_ref_frames, frame_mbs_only] == [2, 1, 1])
            .then_some(Self { frame_num_bits, macroblocks })
    }

    /// The payload of a slice that is a whole picture, with another `frame_num`.
    fn renumber(&self, mut slice: Vec<u8>, frame_num: u32) -> Option<Vec<u8>> {
        let mut bits = Reader::new(&slice);
        bits.golomb().filter(|first_mb_in_slice| *first_mb_in_slice == 0)?;
        let (_slice_type, _pic_parameter_set_id) = (bits.golomb()?, bits.golomb()?);
        for (at, shift) in (bits.position()..).zip((0..self.frame_num_bits).rev()) {
            let (byte, mask) = (slice.get_mut(at / 8)?, 0x80 >> (at % 8));
            *byte = if frame_num >> shift & 1 == 1 { *byte | mask } else { *byte & !mask };
        }
        Some(slice)
    }
}

/// What a slice depends on in the picture parameter set.
struct Picture {
    id: u32,
    deblocking_control: bool,
}

impl Picture {
    fn read(payload: &[u8]) -> Option<Self> {
        let mut bits = Reader::new(payload);
        let (id, _seq_parameter_set_id) = (bits.golomb()?, bits.golomb()?);
        let cabac = bits.fixed(2)? >> 1;
        let (more_slice_groups, more_references, _) =
            (bits.golomb()?, bits.golomb()?, bits.golomb()?);
        let weighted_pred = bits.fixed(3)? >> 2;
        let _quantisers = (bits.golomb()?, bits.golomb()?, bits.golomb()?);
        let (deblocking_control, redundant_pic_cnt) = (bits.fixed(1)? == 1, bits.fixed(2)? & 1);
        ([cabac, more_slice_groups, more_references, weighted_pred, redundant_pic_cnt] == [0; 5])
            .then_some(Self { id, deblocking_control })
    }
}

fn skip_slice(sequence: &Sequence, picture: &Picture, frame_num: u32) -> Vec<u8> {
    let mut bits = Writer::default();
    bits.golomb(0); // first_mb_in_slice
    bits.golomb(5); // slice_type: P
    bits.golomb(picture.id);
    bits.fixed(sequence.frame_num_bits, frame_num);
    bits.fixed(3, 0); // the references are not overridden, reordered or marked by hand
    bits.golomb(0); // slice_qp_delta
    if picture.deblocking_control {
        bits.golomb(1); // off
    }
    bits.golomb(sequence.macroblocks); // mb_skip_run
    bits.finish()
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use super::*;

    const FRAME: usize = 64 * 48 * 3 / 2;

    fn ffmpeg(arguments: &str, input: &[u8]) -> Vec<u8> {
        let mut child = Command::new("ffmpeg")
            .args(format!("-v warning -xerror {arguments} pipe:1").split(' '))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_vec());
        std::thread::spawn(move || stdin.write_all(&input));
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success());
        output.stdout
    }

    fn encode(options: &str) -> Vec<u8> {
        let source = "-f lavfi -i testsrc2=s=64x48:r=30 -frames:v 40 -pix_fmt yuv420p";
        ffmpeg(&format!("{source} -c:v libx264 {options} -f h264"), &[])
    }

    #[test]
    fn each_picture_decodes_unchanged_as_often_as_it_is_held() {
        // Long holds and groups make `frame_num` wrap round.
        let holds: Vec<u32> = [1, 2, 1, 1, 37, 3, 1, 16].into_iter().cycle().take(40).collect();
        let decode = |stream: &[u8]| ffmpeg("-f h264 -i pipe:0 -f rawvideo", stream);
        for quantiser in [25, 0] {
            let stream = encode(&format!("-preset ultrafast -qp {quantiser} -g 18"));
            let pictures = decode(&stream);
            let held =
                pictures.chunks(FRAME).zip(&holds).map(|(frame, n)| frame.repeat(*n as usize));
            assert!(decode(&insert(&stream, &holds).unwrap()) == held.collect::<Vec<_>>().concat());
        }
    }

    #[test]
    fn any_other_stream_is_refused() {
        for options in ["-coder cabac", "-refs 2", "-bf 2", "-slices 2"] {
            let stream = encode(&format!("-preset ultrafast -qp 25 {options}"));
            assert_eq!(insert(&stream, &[2; 40]), None, "{options}");
        }
        let stream = encode("-preset ultrafast -qp 25");
        for (stream, pictures) in [(&stream[..], 39), (&stream[..], 41), (&stream[..9], 1)] {
            assert_eq!(insert(stream, &vec![2; pictures]), None);
        }
    }
}
