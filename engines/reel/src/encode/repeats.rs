//! Puts the repeated frames into an H.264 stream that holds only the changed ones.
//!
//! Each repeat is a P slice in which every macroblock is skipped: a few bytes that any decoder
//! reads as "the last picture again", and that cost the encoder nothing. It is a reference
//! picture, so the `frame_num` of all that follows is rewritten. This needs the plain stream that
//! x264's `ultrafast` preset makes, and refuses any other. Names are those of ITU-T H.264, §7.3.

use std::ops::Range;

use super::bits::{Reader, Writer, escape, length, unescape};
use super::margins::Margins;

const START_CODE: &[u8] = &[0, 0, 0, 1];
const SLICE: u8 = 1;
const IDR_SLICE: u8 = 5;
const SEQUENCE: u8 = 7;
const PICTURE: u8 = 8;
/// The header of a unit that is a slice and may be referred to.
const REFERENCE_SLICE: u8 = 0x40 | SLICE;

/// `stream` with its nth picture shown `holds[n]` times, and between `margins` if it is only a band.
/// `None` if it is not as expected.
pub fn insert(stream: &[u8], holds: &[u32], margins: Option<&Margins>) -> Option<Vec<u8>> {
    let mut whole = Vec::with_capacity(stream.len() + 64 * holds.len());
    let mut emit = |header: u8, payload: &[u8]| {
        whole.extend(START_CODE.iter().chain([&header]).chain(&escape(payload)));
    };
    let (mut sequence, mut picture) = (None, None);
    let (mut holds, mut frame_num) = (holds.iter(), 0);
    for unit in units(stream) {
        let (&header, payload) = unit.split_first()?;
        let mut payload = unescape(payload);
        match header & 0x1f {
            SEQUENCE => sequence = Some(Sequence::rewrite(&mut payload, margins)?),
            PICTURE => picture = Some(Picture::read(&payload)?),
            kind @ (SLICE | IDR_SLICE) => {
                let (sequence, picture) = (sequence.as_ref()?, picture.as_ref()?);
                if header & 0x60 == 0 {
                    return None;
                }
                frame_num = if kind == IDR_SLICE { 0 } else { frame_num + 1 };
                let [above, below, all] = margins
                    .map_or([0, sequence.rows, sequence.rows], Margins::block_rows)
                    .map(|rows| rows * sequence.columns);
                let slice = Slice::read(&payload, sequence, kind)?;
                let flat = |blocks| slice.filler(sequence, picture, frame_num, blocks, margins);
                if above > 0 {
                    emit(header, &flat(0..above));
                }
                emit(header, &slice.moved(sequence, above, frame_num));
                if below < all {
                    emit(header, &flat(below..all));
                }
                for _ in 1..*holds.next()? {
                    frame_num += 1;
                    let repeat = Slice { idr_pic_id: None, ..slice.clone() };
                    emit(
                        REFERENCE_SLICE,
                        &repeat.filler(sequence, picture, frame_num, 0..all, None),
                    );
                }
                continue;
            }
            _ => {}
        }
        emit(header, &payload);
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
    /// Of the whole picture, in macroblocks.
    columns: u32,
    rows: u32,
}

impl Sequence {
    /// Reads the set, and makes its picture taller by the margins.
    fn rewrite(payload: &mut Vec<u8>, margins: Option<&Margins>) -> Option<Self> {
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
        let columns = bits.golomb().filter(|more| *more < 1024)? + 1;
        let before = bits.position();
        let rows = bits.golomb().filter(|more| *more < 1024)? + 1;
        let (rows, after) =
            (margins.map_or(rows, |margins| margins.block_rows()[2]), bits.position());
        let frame_mbs_only = bits.fixed(1)?;
        let mut rewritten = Writer::default();
        rewritten.copy(payload, 0..before);
        rewritten.golomb(rows - 1);
        rewritten.copy(payload, after..length(payload)?);
        *payload = rewritten.finish();
        ([pic_order_cnt_type, max_num_ref_frames, frame_mbs_only] == [2, 1, 1]).then_some(Self {
            frame_num_bits,
            columns,
            rows,
        })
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

/// A slice that the encoder made, which is its whole picture.
#[derive(Clone)]
struct Slice<'a> {
    payload: &'a [u8],
    /// The bits between `first_mb_in_slice` and `frame_num`, and those after that.
    kept: [Range<usize>; 2],
    /// `None` for a P slice.
    idr_pic_id: Option<u32>,
}

impl<'a> Slice<'a> {
    fn read(payload: &'a [u8], sequence: &Sequence, kind: u8) -> Option<Self> {
        let mut bits = Reader::new(payload);
        bits.golomb().filter(|first_mb_in_slice| *first_mb_in_slice == 0)?;
        bits.golomb().filter(|slice_type| *slice_type == if kind == IDR_SLICE { 7 } else { 5 })?;
        let _pic_parameter_set_id = bits.golomb()?;
        let before = bits.position();
        bits.fixed(sequence.frame_num_bits)?;
        let kept = [1..before, bits.position()..length(payload)?];
        let idr_pic_id = if kind == IDR_SLICE { Some(bits.golomb()?) } else { None };
        Some(Self { payload, kept, idr_pic_id })
    }

    /// Its payload with another place and number.
    fn moved(&self, sequence: &Sequence, first_block: u32, frame_num: u32) -> Vec<u8> {
        let mut bits = Writer::default();
        bits.golomb(first_block);
        bits.copy(self.payload, self.kept[0].clone());
        bits.fixed(sequence.frame_num_bits, frame_num);
        bits.copy(self.payload, self.kept[1].clone());
        bits.finish()
    }

    /// A slice of the same kind for these macroblocks: flat in a key frame, and otherwise all skipped.
    fn filler(
        &self,
        sequence: &Sequence,
        picture: &Picture,
        frame_num: u32,
        blocks: Range<u32>,
        margins: Option<&Margins>,
    ) -> Vec<u8> {
        let key = self.idr_pic_id.zip(margins);
        let mut bits = Writer::default();
        bits.golomb(blocks.start); // first_mb_in_slice
        bits.golomb(if key.is_some() { 7 } else { 5 }); // slice_type: I or P
        bits.golomb(picture.id);
        bits.fixed(sequence.frame_num_bits, frame_num);
        match key {
            Some((idr_pic_id, _)) => {
                bits.golomb(idr_pic_id);
                bits.fixed(2, 0); // earlier pictures are shown, and this is no long-term reference
            }
            None => bits.fixed(3, 0), // the references are not overridden, reordered or marked by hand
        }
        bits.golomb(0); // slice_qp_delta
        if picture.deblocking_control {
            bits.golomb(1); // off
        }
        match key {
            Some((_, margins)) => {
                margins.write_flat(&mut bits, blocks.end - blocks.start, sequence.columns)
            }
            None => bits.golomb(blocks.end - blocks.start), // mb_skip_run
        }
        bits.finish()
    }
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
            assert!(
                decode(&insert(&stream, &holds, None).unwrap())
                    == held.collect::<Vec<_>>().concat()
            );
        }
    }

    #[test]
    fn a_band_decodes_unchanged_between_flat_margins() {
        let colour = crate::picture::Yuv { y: 16, u: 128, v: 128 };
        // It moves up and down within a black frame, so that motion vectors point every way.
        let source = "-f lavfi -i testsrc2=s=72x24:r=30,pad=72:64:0:20,crop=72:48:0:mod(n*3\\,16) -frames:v 40";
        let stream = ffmpeg(
            &format!(
                "{source} -pix_fmt yuv420p -c:v libx264 -preset ultrafast -qp 0 -g 18 -f h264"
            ),
            &[],
        );
        let whole = insert(&stream, &[2; 40], Some(&Margins { band: 32..80, height: 128, colour }))
            .unwrap();
        let expected = ffmpeg("-f h264 -i pipe:0 -vf pad=72:128:0:32 -f rawvideo", &stream);
        let expected: Vec<u8> =
            expected.chunks(72 * 128 * 3 / 2).flat_map(|frame| frame.repeat(2)).collect();
        assert!(ffmpeg("-f h264 -i pipe:0 -f rawvideo", &whole) == expected);
    }

    #[test]
    fn any_other_stream_is_refused() {
        for options in ["-coder cabac", "-refs 2", "-bf 2", "-slices 2"] {
            let stream = encode(&format!("-preset ultrafast -qp 25 {options}"));
            assert_eq!(insert(&stream, &[2; 40], None), None, "{options}");
        }
        let stream = encode("-preset ultrafast -qp 25");
        for (stream, pictures) in [(&stream[..], 39), (&stream[..], 41), (&stream[..9], 1)] {
            assert_eq!(insert(stream, &vec![2; pictures], None), None);
        }
    }
}
