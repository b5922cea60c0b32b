//! Guesses at what a misspelt name was meant to be.

const MOST_EDITS: usize = 2;
const LEAST_SIMILARITY: f64 = 0.55;
/// Comparing takes time in the square of the length.
const MOST_CHARACTERS: usize = 100;

/// Whether `written` is within two edits of `meant`, in any case. This is strict enough to report an error on.
pub fn is_typo_of(written: &str, meant: &str) -> bool {
    written.len().abs_diff(meant.len()) <= MOST_EDITS
        && strsim::osa_distance(&written.to_lowercase(), &meant.to_lowercase()) <= MOST_EDITS
}

/// The candidate to offer after "did you mean", for a name that is already known to be wrong.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = letters_and_digits(name);
    let mut nearest = None;
    let mut highest = LEAST_SIMILARITY;
    for candidate in candidates {
        let similarity = strsim::normalized_damerau_levenshtein(&name, &letters_and_digits(candidate));
        if similarity >= highest {
            highest = similarity;
            nearest = Some(candidate);
        }
    }
    nearest
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).take(MOST_CHARACTERS).collect::<String>().to_lowercase()
}
