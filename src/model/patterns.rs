//! The two kinds of value that ROS takes as a pattern.

use super::Glob;

/// Whether `name` is one that `prefix[begin,bits]suffix` gives: a number from `begin` up, padded to `bits` digits.
pub fn fits_name(pattern: &str, name: &str) -> bool {
    let fits = || {
        let (prefix, (inside, suffix)) =
            pattern.split_once('[').and_then(|(prefix, rest)| Some((prefix, rest.split_once(']')?)))?;
        let (begin, bits) = inside.split_once(',').unwrap_or((inside, ""));
        let number = |text: &str, default| if text.is_empty() { Some(default) } else { text.parse::<usize>().ok() };
        let (begin, bits) = (number(begin, 0)?, number(bits, 6)?);
        let bits = if begin.to_string().len() > bits { 6 } else { bits };
        let digits = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
        let value: usize = digits.parse().ok()?;
        Some(!prefix.is_empty() && (begin..=999_999).contains(&value) && digits == format!("{value:0bits$}"))
    };
    fits().unwrap_or(false)
}

/// Whether `image` is a public one that a loose name, such as `ubuntu_22` or `ubuntu*22*x64`, could have meant.
pub fn fits_image(loose: &str, image: &str) -> bool {
    let is_exact = |id: &str| id.starts_with("m-") || id.ends_with(".vhd");
    !is_exact(loose) && !image.starts_with("m-") && Glob::new_case_insensitive(&format!("*{loose}*")).matches(image)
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
            ("web[1,3]", "web+01"),
        ] {
            assert!(!fits_name(pattern, name), "{pattern} {name}");
        }
    }

    #[test]
    fn loose_image_names_match_only_public_images() {
        let image = "ubuntu_22_04_x64_20G_alibase_20260101.vhd";
        assert!(["Ubuntu", "ubuntu_22", "ubuntu*22*x64"].iter().all(|loose| fits_image(loose, image)));
        assert!(
            !fits_image("ubuntu_24", image)
                && !fits_image("m-1", "m-12")
                && !fits_image("04_x64_20G_alibase_20260101.vhd", image)
        );
    }
}
