//! One real render, with espeak-ng and ffmpeg, examined by ffmpeg's own tools.

use substrate::testing::Run;

use crate::Site;

#[test]
fn a_real_reel_has_the_platforms_format_and_loudness_and_follows_its_speech() {
    let site = Site::new("voice = \"auto\"");
    ["ffmpeg", "ffprobe", "espeak-ng"].iter().for_each(|program| site.allow(program));
    site.commit("ebb", &["It cost $1.2B. Nobody on the island objected."]);
    site.tick().ok().says("voice espeak-ng");
    site.run(&["doctor"]).ok();
    let examine = |program: &str, arguments: &str| {
        let mut command = site.sealed(program);
        command.current_dir(site.file("")).args(arguments.split(' '));
        Run::of(command, "").ok()
    };

    let probe = examine("ffprobe", "-v error -show_streams -of json ebb.mp4").json();
    let (video, audio) = (&probe["streams"][0], &probe["streams"][1]);
    let facts = [
        "codec_name",
        "width",
        "height",
        "pix_fmt",
        "avg_frame_rate",
        "sample_aspect_ratio",
        "color_space",
    ];
    assert_eq!(
        facts.map(|key| video[key].to_string()).join(" ").replace('"', ""),
        "h264 1080 1920 yuv420p 30/1 1:1 bt709"
    );
    assert_eq!((&audio["codec_name"], &audio["sample_rate"]), (&"aac".into(), &"48000".into()));
    let record = site.record("ebb");
    for stream in [video, audio] {
        let seconds: f64 = stream["duration"].as_str().unwrap().parse().unwrap();
        assert!((seconds - record["duration"].as_f64().unwrap()).abs() < 0.034, "{stream}");
    }
    let bytes = std::fs::read(site.file("ebb.mp4")).unwrap();
    let place = |name: &[u8]| bytes.windows(4).position(|window| window == name);
    assert!(place(b"moov").unwrap() < place(b"mdat").unwrap() && place(b"elst").is_none());
    examine("ffprobe", "ebb.jpg").says("1080x1920");

    let heard = examine(
        "ffmpeg",
        "-i ebb.mp4 -vn -af ebur128=framelog=verbose,silencedetect=d=0.15:n=-45dB -f null -",
    )
    .stderr;
    let figures = |label: &str| -> Vec<f64> {
        let after = heard.split(label).skip(1);
        after.filter_map(|rest| rest.split_whitespace().next()?.parse().ok()).collect()
    };
    let loudness = figures(" I:");
    assert!((loudness[loudness.len() - 1] + 14.0).abs() < 1.0, "{heard}");
    // "$1.2B" is short to see and long to say, so timing by characters would miss the second sentence.
    let cards = record["quotables"][0]["cards"].as_array().unwrap();
    let second = cards
        .iter()
        .find(|card| card["text"].as_str().unwrap().starts_with("Nobody"))
        .unwrap()["start"]
        .as_f64()
        .unwrap();
    assert!(
        figures("silence_end:").iter().any(|resumes| (resumes - second).abs() < 0.06),
        "{second}\n{heard}"
    );
}

#[test]
fn a_square_reel_has_the_owners_picture_behind_it_and_music_to_its_end() {
    let site = Site::new(
        "voice = 'espeak-ng'\naspect = '1:1'\nmusic = 'music'\nstyle.background_image = 'red.jpg'",
    );
    ["ffmpeg", "ffprobe", "espeak-ng"].iter().for_each(|program| site.allow(program));
    let ffmpeg = |arguments: &str| {
        let mut command = site.sealed("ffmpeg");
        command.current_dir(site.home()).args(arguments.split(' '));
        Run::of(command, "").ok().stderr
    };
    site.write("home/music/cover.txt", "No music.");
    ffmpeg("-f lavfi -i sine=d=1 music/hum.FLAC");
    ffmpeg("-f lavfi -i color=red:s=64x32:d=1 -frames:v 1 red.jpg");
    site.commit("ebb", &["Up."]);
    site.tick().ok();
    let reel = "-i state/reel/reels/ebb.mp4";
    ffmpeg(&format!("{reel} -frames:v 1 -vf crop=2:2:0:0 -f rawvideo -pix_fmt rgb24 corner"));
    let meters = "ebur128=framelog=verbose,silencedetect=d=0.3:n=-50dB";
    let heard = ffmpeg(&format!("{reel} -vn -af {meters} -f null -"));
    assert!(
        heard.contains("1080x1080") && heard.contains("stereo") && !heard.contains("silence_start"),
        "{heard}"
    );
    let loudness: f64 =
        heard.rsplit(" I:").next().unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!((loudness + 14.0).abs() < 1.0, "{heard}");
    let corner = std::fs::read(site.home().join("corner")).unwrap();
    assert!((80..100).contains(&corner[0]) && corner[1] < 10, "{corner:?}");
}
