//! A number of bytes, as people write it.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(pub u64);

/// Largest first.
const BINARY_UNITS: [(&str, u64); 4] = [("TiB", 1 << 40), ("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];
const DECIMAL_UNITS: [(&str, u64); 4] =
    [("TB", 1_000_000_000_000), ("GB", 1_000_000_000), ("MB", 1_000_000), ("KB", 1000)];

/// The `B` may be left out, as Kubernetes does.
impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let is_unit = |name: &str| [name, name.trim_end_matches('B')].iter().any(|it| it.eq_ignore_ascii_case(unit));
        let unit = BINARY_UNITS.iter().chain(&DECIMAL_UNITS).find(|(name, _)| is_unit(name));
        match (number.trim().parse::<f64>(), unit) {
            (Ok(number), Some((_, bytes))) if number >= 0.0 => Ok(Self((number * *bytes as f64) as u64)),
            _ => Err(format!("{text:?} is not a size, such as 500MiB or 2GiB")),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match BINARY_UNITS.iter().find(|(_, bytes)| self.0 >= *bytes) {
            Some((name, bytes)) => write!(formatter, "{:.1} {name}", self.0 as f64 / *bytes as f64),
            None => write!(formatter, "{} bytes", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_in_either_kind_of_unit_and_nothing_else_is() {
        for (text, bytes) in [("2GiB", 2 << 30), ("5Gi", 5 << 30), ("1.5 MiB", 3 << 19), ("500mb", 500_000_000)] {
            assert_eq!(text.parse(), Ok(Size(bytes)), "{text}");
        }
        for text in ["", "5", "GiB", "-1GiB", "1e3MB", "5 parsecs", "NaN"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
        assert_eq!(Size(5 << 29).to_string(), "2.5 GiB");
    }
}
