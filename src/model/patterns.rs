//! The two kinds of value that ROS takes as a pattern.

use super::Glob;

const DEFAULT_DIGITS: usize = 6;
const LARGEST_NUMBER: usize = 999_999;

/// What ROS writes as `prefix[begin,bits]suffix`: names with a number from `begin` up, padded to `bits` digits.
struct NumberedNames<'a> {
    prefix: &'a str,
    first: usize,
    digits: usize,
    suffix: &'a str,
}

impl<'a> NumberedNames<'a> {
    fn parse(pattern: &'a str) -> Option<Self> {
        let (prefix, rest) = pattern.split_once('[')?;
        if prefix.is_empty() {
            return None;
        }
        let (numbering, suffix) = rest.split_once(']')?;
        let (first, digits) = numbering.split_once(',').unwrap_or((numbering, ""));
        let first = number_or(first, 0)?;
        let mut digits = number_or(digits, DEFAULT_DIGITS)?;
        if first.to_string().len() > digits {
            digits = DEFAULT_DIGITS;
        }
        Some(Self { prefix, first, digits, suffix })
    }

    fn contains(&self, name: &str) -> bool {
        let Some(written) = name.strip_prefix(self.prefix).and_then(|rest| rest.strip_suffix(self.suffix)) else {
            return false;
        };
        let Ok(number) = written.parse::<usize>() else { return false };
        // A format string could do the padding, but it panics at a width above 65,535.
        let width = self.digits.max(number.to_string().len());
        let is_padded = written.len() == width && !written.starts_with('+');
        is_padded && (self.first..=LARGEST_NUMBER).contains(&number)
    }
}

fn number_or(text: &str, default: usize) -> Option<usize> {
    if text.is_empty() { Some(default) } else { text.parse().ok() }
}

/// Whether `name` is one that the pattern `prefix[begin,bits]suffix` gives.
pub fn fits_name(pattern: &str, name: &str) -> bool {
    NumberedNames::parse(pattern).is_some_and(|names| names.contains(name))
}

/// Whether `image` is a public one that a loose name, such as `ubuntu_22` or `ubuntu*22*x64`, could have meant.
pub fn fits_image(loose: &str, image: &str) -> bool {
    let is_whole_id = is_custom_image(loose) || loose.ends_with(".vhd");
    if is_whole_id || is_custom_image(image) {
        return false;
    }
    Glob::new_case_insensitive(&format!("*{loose}*")).matches(image)
}

fn is_custom_image(id: &str) -> bool {
    id.starts_with("m-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbered_names_follow_their_start_and_width() {
        for (pattern, name) in [
            ("web[8,3]x", "web008x"),
            ("web[8,3]x", "web1000x"),
            ("web[]", "web000000"),
            ("web[7,]", "web000009"),
            ("web[42,1]", "web000042"),
        ] {
            assert!(fits_name(pattern, name), "{pattern} {name}");
        }
        for (pattern, name) in [
            ("web[8,3]x", "web007x"),
            ("web[8,3]x", "web08x"),
            ("web[8,3]x", "web008"),
            ("web[,]", "web1"),
            ("[1,1]", "1"),
            ("web[1,70000]", "web1"),
            ("web[1,3]", "web+01"),
        ] {
            assert!(!fits_name(pattern, name), "{pattern} {name}");
        }
    }

    #[test]
    fn loose_image_names_match_only_public_images() {
        let image = "ubuntu_22_04_x64_20G_alibase_20260101.vhd";
        assert!(["Ubuntu", "ubuntu_22", "ubuntu*22*x64"].iter().all(|loose| fits_image(loose, image)));
        assert!(!fits_image("ubuntu_24", image));
        assert!(!fits_image("m-1", "m-12"));
        assert!(!fits_image("04_x64_20G_alibase_20260101.vhd", image));
    }
}
