//! Patterns that leave files out of a folder, written as in `.gitignore`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use wildmatch::WildMatch;

use crate::files::{EntryKind, without_dots};

#[derive(Clone)]
pub struct Exclusion {
    segments: Vec<Segment>,
    /// It starts with `!`, and takes back what an earlier pattern left out.
    is_exception: bool,
    /// It ends with `/`.
    only_folders: bool,
    /// It has a `/` before its end, so it is a path and not a name.
    is_path: bool,
    /// The folder that it is relative to: the working folder, or the config's.
    pub base: PathBuf,
}

#[derive(Clone)]
enum Segment {
    Name(WildMatch),
    /// `**`.
    AnyFolders,
}

impl Segment {
    fn new(name: &str) -> Self {
        if name == "**" { Self::AnyFolders } else { Self::Name(WildMatch::new(name)) }
    }
}

impl FromStr for Exclusion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.contains(['[', '{']) {
            return Err(format!("{text:?}: a pattern takes *, ** and ?, but no [ or {{; give one for each choice"));
        }
        let pattern = text.trim().trim_start_matches('!');
        let names = pattern.split('/').filter(|name| !["", "."].contains(name));
        let mut segments = Vec::from_iter(names.map(Segment::new));
        match segments.last() {
            None => return Err(format!("{text:?} names nothing; give a pattern such as examples/ or '*.test.yaml'")),
            // `a/**` is all that is inside `a`, and not `a` itself.
            Some(Segment::AnyFolders) => segments.push(Segment::new("*")),
            Some(Segment::Name(_)) => {}
        }
        Ok(Self {
            segments,
            is_exception: text.trim().starts_with('!'),
            only_folders: pattern.ends_with('/'),
            is_path: pattern.trim_end_matches('/').contains('/'),
            base: PathBuf::new(),
        })
    }
}

impl Exclusion {
    fn matches(&self, folder: &Path, within: &Path, kind: EntryKind) -> bool {
        if self.only_folders && kind == EntryKind::File {
            return false;
        }
        if !self.is_path {
            return within.file_name().is_some_and(|name| self.matches_path(Path::new(name)));
        }
        // A path can start at the source's folder, as the source was typed, at the root, or at the pattern's base.
        let as_typed = folder.join(within);
        let from_root = absolute(&as_typed);
        self.matches_path(within)
            || self.matches_path(&as_typed)
            || self.matches_path(&from_root)
            || from_root.strip_prefix(absolute(&self.base)).is_ok_and(|from_base| self.matches_path(from_base))
    }

    fn matches_path(&self, path: &Path) -> bool {
        let names: Vec<Cow<str>> = path.iter().map(|name| name.to_string_lossy()).filter(|name| name != "/").collect();
        // For each count of names, whether the segments so far match exactly that many.
        let mut matched = vec![false; names.len() + 1];
        matched[0] = true;
        for segment in &self.segments {
            let before = matched.clone();
            for count in 0..=names.len() {
                matched[count] = match segment {
                    Segment::AnyFolders => before[count] || (count > 0 && matched[count - 1]),
                    Segment::Name(pattern) => count > 0 && before[count - 1] && pattern.matches(&names[count - 1]),
                };
            }
        }
        matched[names.len()]
    }
}

fn absolute(path: &Path) -> PathBuf {
    without_dots(&std::path::absolute(Path::new(".").join(path)).unwrap_or(path.into()))
}

/// Whether the entry at `within` a source's `folder` is left out. The last pattern that matches decides.
pub fn is_excluded(exclusions: &[Exclusion], folder: &Path, within: &Path, kind: EntryKind) -> bool {
    let last = exclusions.iter().rfind(|exclusion| exclusion.matches(folder, within, kind));
    last.is_some_and(|exclusion| !exclusion.is_exception)
}

/// As [`is_excluded`], for an object in a bucket. No walk has met its folders first, so they are checked too.
pub fn is_key_excluded(exclusions: &[Exclusion], folder: &Path, within: &Path) -> bool {
    let mut folders = within.ancestors().skip(1);
    is_excluded(exclusions, folder, within, EntryKind::File)
        || folders.any(|above| is_excluded(exclusions, folder, above, EntryKind::Folder))
}
