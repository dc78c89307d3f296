//! The English names of signs, units and currencies.

/// Marks that are read as a word wherever they stand. The longer come first.
pub const SYMBOLS: [(&str, &str); 27] = [
    ("->", "to"),
    ("=>", "to"),
    (">=", "at least"),
    ("<=", "at most"),
    ("!=", "is not"),
    ("==", "equals"),
    ("→", "to"),
    ("⇒", "to"),
    ("↔", "and"),
    ("≥", "at least"),
    ("≤", "at most"),
    ("≠", "is not"),
    ("≈", "about"),
    ("±", "plus or minus"),
    ("×", "times"),
    ("÷", "divided by"),
    ("§§", "sections"),
    ("§", "section"),
    ("¶", "paragraph"),
    ("°", "degrees"),
    ("%", "percent"),
    ("‰", "per mille"),
    ("&", "and"),
    ("+", "plus"),
    ("=", "equals"),
    ("@", "at"),
    ("|", "or"),
];

/// Whole words that are not said as they are spelt.
pub const SHORTHAND: [(&str, &str); 8] = [
    ("e.g", "for example"),
    ("i.e", "that is"),
    ("vs", "versus"),
    ("etc", "et cetera"),
    ("approx", "approximately"),
    ("YoY", "year over year"),
    ("U.S", "US"),
    ("U.K", "UK"),
];

/// A numeral after one of these counts a monarch or a pope, and is an ordinal.
pub const REGNAL: &str = "Albert Alexander Alfonso Benedict Carlos Catherine Charles Christian Clement \
    Constantine David Edward Elizabeth Felipe Ferdinand Francis Frederick George Gregory Gustav Harald Henry \
    Innocent Isabella Ivan James John Joseph Leo Leopold Louis Ludwig Mary Mehmed Napoleon Nicholas Otto Paul \
    Peter Philip Pius Ramesses Richard Robert Urban Wilhelm William";

pub const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh \
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";
pub const CENTURIES: &str =
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty";
pub const DECADES: &str =
    "hundreds tens twenties thirties forties fifties sixties seventies eighties nineties";

const PREFIXES: [(&str, &str); 10] = [
    ("", ""),
    ("n", "nano"),
    ("µ", "micro"),
    ("μ", "micro"),
    ("m", "milli"),
    ("k", "kilo"),
    ("M", "mega"),
    ("G", "giga"),
    ("T", "tera"),
    ("P", "peta"),
];

/// Units that take those prefixes.
const METRIC: [(&str, &str); 11] = [
    ("m", "metre"),
    ("g", "gram"),
    ("s", "second"),
    ("L", "litre"),
    ("W", "watt"),
    ("Wh", "watt hour"),
    ("V", "volt"),
    ("Hz", "hertz"),
    ("B", "byte"),
    ("bit", "bit"),
    ("bps", "bit per second"),
];

const OTHER_UNITS: [(&str, &str); 15] = [
    ("cm", "centimetre"),
    ("ml", "millilitre"),
    ("KB", "kilobyte"),
    ("ha", "hectare"),
    ("lb", "pound"),
    ("mph", "mile an hour"),
    ("pp", "percentage point"),
    ("°C", "degree Celsius"),
    ("°F", "degree Fahrenheit"),
    ("sec", "second"),
    ("min", "minute"),
    ("h", "hour"),
    ("hr", "hour"),
    ("mo", "month"),
    ("yr", "year"),
];

/// By sign, with the letters that may come before it.
const CURRENCIES: [(&str, &str); 18] = [
    ("$", "dollar"),
    ("US$", "US dollar"),
    ("A$", "Australian dollar"),
    ("AU$", "Australian dollar"),
    ("C$", "Canadian dollar"),
    ("CA$", "Canadian dollar"),
    ("HK$", "Hong Kong dollar"),
    ("NZ$", "New Zealand dollar"),
    ("S$", "Singapore dollar"),
    ("R$", "real"),
    ("€", "euro"),
    ("£", "pound"),
    ("¥", "yen"),
    ("JP¥", "yen"),
    ("CN¥", "yuan"),
    ("₹", "rupee"),
    ("₩", "won"),
    ("¢", "cent"),
];

pub fn lookup(table: &[(&str, &'static str)], written: &str) -> Option<&'static str> {
    table.iter().find(|(short, _)| *short == written).map(|(_, long)| *long)
}

/// The name of one such unit: "square kilometre" for `km²`.
pub fn unit(written: &str) -> Option<String> {
    for (power, name) in [('²', "square"), ('³', "cubic")] {
        if let Some(base) = written.strip_suffix(power) {
            return Some(format!("{name} {}", unit(base)?));
        }
    }
    let metric = |(short, long): &(&str, &str)| {
        // Nobody writes of megametres or teraseconds: "Mm", "Ms" and "Ts" are something else.
        let is_absurd = short.starts_with(char::is_uppercase) && written.ends_with(['m', 's', 'g']);
        let base = written.strip_prefix(short).filter(|base| !is_absurd || *base == "bps")?;
        Some(format!("{long}{}", lookup(&METRIC, base)?))
    };
    lookup(&OTHER_UNITS, written).map(str::to_owned).or_else(|| PREFIXES.iter().find_map(metric))
}

pub fn currency(written: &str) -> Option<&'static str> {
    lookup(&CURRENCIES, written)
}

/// What the letters after an amount of money multiply it by.
pub fn scale(letters: &str) -> Option<&'static str> {
    match letters.to_lowercase().as_str() {
        "k" => Some("thousand"),
        "m" | "mn" | "mm" => Some("million"),
        "b" | "bn" => Some("billion"),
        "t" | "tn" => Some("trillion"),
        _ => None,
    }
}

/// The plural of a unit or a currency.
pub fn plural(name: &str) -> String {
    match name {
        "real" => "reais".into(),
        "yen" | "yuan" | "won" => name.into(),
        _ if name.ends_with("hertz") => name.into(),
        _ => {
            let head = [" per ", " an ", " Celsius", " Fahrenheit"]
                .iter()
                .find_map(|tail| name.find(tail));
            let (head, tail) = name.split_at(head.unwrap_or(name.len()));
            format!("{head}s{tail}")
        }
    }
}
