//! Numbers as English words, joined by hyphens so that a voice cannot pause within one.

use substrate::pattern;

const ONES: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const POWERS: [(u64, &str); 4] =
    [(1_000_000_000, "billion"), (1_000_000, "million"), (1_000, "thousand"), (100, "hundred")];

/// `speech` with its plain numbers in words. Times, codes and ordinals stay in digits.
pub fn spelt(speech: &str) -> String {
    let plain = pattern!(r"^(0|[1-9][0-9]{0,2}(?:,[0-9]{3}){0,3})(?:\.([0-9]+))?([,.;?]?)$");
    let spell = |word: &str| {
        let found = plain.captures(word)?;
        let mut said = whole(found[1].replace(',', "").parse().ok()?);
        if let Some(decimals) = found.get(2) {
            let digits = decimals.as_str().bytes().map(|digit| whole(u64::from(digit - b'0')));
            said += &format!("-point-{}", digits.collect::<Vec<_>>().join("-"));
        }
        Some(said + &found[3])
    };
    let words = speech.split(' ').map(|word| spell(word).unwrap_or_else(|| word.to_owned()));
    words.collect::<Vec<_>>().join(" ")
}

/// "two-hundred-forty-three".
pub fn whole(number: u64) -> String {
    let nth = |list: &str, at: u64| list.split(' ').nth(at as usize).unwrap_or_default().to_owned();
    let (head, rest) = match POWERS.iter().find(|(power, _)| number >= *power) {
        Some((power, name)) => (format!("{}-{name}", whole(number / power)), number % power),
        None if number >= 20 => (nth(TENS, number / 10 - 2), number % 10),
        None => (nth(ONES, number), 0),
    };
    if rest == 0 { head } else { format!("{head}-{}", whole(rest)) }
}
