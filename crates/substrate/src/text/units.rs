//! What a figure may count: units, and years.

use super::plain::is_in;

pub(super) fn is_year(digits: &str) -> bool {
    digits.len() == 4 && digits.parse().is_ok_and(|year: u32| (1500..2200).contains(&year))
}

/// Whether a word is a unit that figures are read with.
pub(super) fn is_unit(word: &str) -> bool {
    UNITS.iter().any(|(_, names)| is_in(names, word))
}

/// One spelling for each unit, and the others.
pub(super) const UNITS: &[(&str, &str)] = &[
    ("%", "% percent per_cent pct por_ciento"),
    ("pp", "pp percentage_point percentage_points"),
    ("bp", "bp bps basis_point basis_points"),
    ("x", "x × times fold veces"),
    ("$", "dollar dollars usd dólares"),
    ("€", "€ euro euros eur"),
    ("£", "gbp pound pounds"),
    ("¥", "yen yuan"),
    ("₹", "rupee rupees"),
    ("ns", "ns nanosecond nanoseconds"),
    ("µs", "µs μs microsecond microseconds"),
    ("ms", "ms millisecond milliseconds"),
    ("second", "sec secs second seconds segundos"),
    ("minute", "min mins minute minutes minutos"),
    ("hour", "h hr hrs hour hours horas"),
    ("day", "day days días"),
    ("week", "week weeks semanas"),
    ("month", "month months meses"),
    ("year", "yr yrs year years años"),
    ("KB", "kb kilobyte kilobytes"),
    ("MB", "mb megabyte megabytes"),
    ("GB", "gb gigabyte gigabytes"),
    ("TB", "tb terabyte terabytes"),
    ("mm", "mm millimetre millimetres millimeter millimeters"),
    ("cm", "cm centimetre centimetres centimeter centimeters"),
    ("metre", "m metre metres meter meters metros"),
    ("km", "km kilometre kilometres kilometer kilometers kilómetros"),
    ("foot", "ft foot feet"),
    ("mile", "mi mile miles"),
    ("mg", "mg milligram milligrams"),
    ("kg", "kg kilogram kilograms"),
    ("tonne", "ton tons tonne tonnes"),
    ("kW", "kw kilowatt kilowatts"),
    ("MW", "mw megawatt megawatts"),
    ("GW", "gw gigawatt gigawatts"),
    ("°C", "°c"),
    ("°F", "°f"),
];
