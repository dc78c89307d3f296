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
