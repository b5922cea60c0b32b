//! Finds and reads input files, within a limit.

use std::collections::HashSet;
use std::io::{ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::model::Problem;

const MAX_FILE_MIB: u64 = 512;
const HEAD_BYTES: u64 = 8192;

#[derive(Clone, Copy, PartialEq)]
pub enum EntryKind {
    File,
    Folder,
}

/// Whether to leave out an entry, given its path within the folder that is searched.
pub type IsExcluded<'a> = &'a dyn Fn(&Path, EntryKind) -> bool;

#[derive(Clone, Debug)]
pub enum Input {
    /// A file, or a folder that is searched in depth.
    Path(PathBuf),
    /// Already read, with its name: standard input, or a file of the demo.
    Bytes(Arc<str>, Arc<[u8]>),
}

pub struct File {
    /// The path as the user would type it.
    pub name: Arc<str>,
    /// With symlinks resolved.
    pub path: PathBuf,
    /// Named by the user, rather than found in a folder.
    pub named: bool,
    /// JSON from an API, whose lines mean nothing to anyone.
    pub generated: bool,
    /// Its ETag, if it was fetched. One whose version is already known comes with no content.
    pub version: Option<String>,
    pub bytes: Option<Arc<[u8]>>,
}

impl Input {
    /// A PATH argument, where `-` is standard input.
    pub fn argument(path: &Path) -> Result<Self, Problem> {
        if path != Path::new("-") {
            return Ok(Self::Path(path.into()));
        }
        let name = "stdin".into();
        let bytes = read_limited(std::io::stdin(), 0).map_err(|error| unreadable(&name, &error))?;
        Ok(Self::Bytes(name, bytes.into()))
    }

    pub fn name(&self) -> Arc<str> {
        match self {
            Self::Path(path) => path.to_string_lossy().into(),
            Self::Bytes(name, _) => name.clone(),
        }
    }

    /// For an input that must be one file.
    pub fn read(&self) -> Result<Vec<u8>, Problem> {
        self.named_file().read()
    }

    /// Changes when the name or content of any of its files does. `None` if one cannot be read, or read twice.
    pub fn fingerprint(&self, extensions: &[&str]) -> Option<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        for file in self.files(extensions) {
            let file = file.ok().filter(|file| file.bytes.is_some() || file.path.is_file())?;
            hasher.update(file.name.as_bytes()).update(blake3::hash(&file.read().ok()?).as_bytes());
        }
        Some(hasher.finalize())
    }

    fn named_file(&self) -> File {
        let (path, bytes) = match self {
            Self::Bytes(name, bytes) => (PathBuf::from(&**name), Some(bytes.clone())),
            // A pipe, as from `<(kubectl get …)`, has no canonical path.
            Self::Path(path) => (path.canonicalize().unwrap_or(path.clone()), None),
        };
        File { name: self.name(), path, named: true, generated: false, version: None, bytes }
    }

    /// The file itself, or those in the folder that have one of these extensions, in name order.
    pub fn files(&self, extensions: &[&str]) -> Vec<Result<File, Problem>> {
        self.files_except(extensions, &|_, _| false)
    }

    pub fn files_except(&self, extensions: &[&str], is_excluded: IsExcluded) -> Vec<Result<File, Problem>> {
        match self {
            Self::Path(path) if path.is_dir() => walk(path, extensions, is_excluded),
            _ => vec![Ok(self.named_file())],
        }
    }
}

impl File {
    pub fn fetched(name: Arc<str>, bytes: Arc<[u8]>, version: Option<String>) -> Self {
        Self { path: PathBuf::from(&*name), name, named: false, generated: false, version, bytes: Some(bytes) }
    }

    pub fn extension(&self) -> String {
        self.path.extension().map_or(String::new(), |extension| extension.to_string_lossy().to_lowercase())
    }

    pub fn is_too_large(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| check_size(metadata.len()).is_err())
    }

    /// The start of a file on disk.
    pub fn head(&self) -> Result<Vec<u8>, Problem> {
        let mut head = Vec::new();
        let read = std::fs::File::open(&self.path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        read.map_err(|error| unreadable(&self.name, &error))?;
        Ok(head)
    }

    pub fn read(&self) -> Result<Vec<u8>, Problem> {
        let from_disk = || std::fs::File::open(&self.path).and_then(|file| read_limited(&file, file.metadata()?.len()));
        self.bytes
            .as_ref()
            .map_or_else(from_disk, |bytes| Ok(bytes.to_vec()))
            .map_err(|error| unreadable(&self.name, &error))
    }
}

/// Resolves `.` and `..` by the text alone.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if resolved.file_name().is_some() => {
                resolved.pop();
            }
            other => resolved.push(other),
        }
    }
    resolved
}

pub fn check_size(bytes: u64) -> std::io::Result<()> {
    if bytes <= MAX_FILE_MIB << 20 {
        Ok(())
    } else {
        Err(std::io::Error::other(format!("it is larger than the limit of {MAX_FILE_MIB} MiB")))
    }
}

/// Reads everything, up to the limit for one file. `expected` is the size, where it is known.
fn read_limited(reader: impl Read, expected: u64) -> std::io::Result<Vec<u8>> {
    check_size(expected)?;
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    check_size(reader.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes)? as u64).map(|()| bytes)
}

pub fn unreadable(name: &Arc<str>, error: &std::io::Error) -> Problem {
    let cure = match error.kind() {
        ErrorKind::NotFound => "; check the path",
        ErrorKind::PermissionDenied => "; let the user that runs fleetdrift read it",
        _ => "",
    };
    Problem::at(name, 0, format!("cannot be read: {error}{cure}"))
}

/// Hidden entries are passed over, which also keeps a mounted ConfigMap from being read twice.
fn walk(folder: &Path, extensions: &[&str], is_excluded: IsExcluded) -> Vec<Result<File, Problem>> {
    // Resolved once, so that a symlink swapped in mid-walk cannot mix two checkouts.
    let root = folder.canonicalize().unwrap_or(folder.into());
    let file = |path: &Path| {
        let shown = folder.join(path.strip_prefix(&root).unwrap_or(path));
        File {
            name: shown.strip_prefix(".").unwrap_or(&shown).to_string_lossy().into(),
            path: path.into(),
            named: false,
            generated: false,
            version: None,
            bytes: None,
        }
    };
    let is_wanted = |file: &File| extensions.contains(&file.extension().as_str());
    let is_left_out = |path: &Path| {
        let kind = if path.is_dir() { EntryKind::Folder } else { EntryKind::File };
        path != root && is_excluded(path.strip_prefix(&root).unwrap_or(path), kind)
    };
    let mut linked = HashSet::new();
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // Only one link to a folder is followed, since two at each level would double the walk each time.
        let mut is_repeat = || {
            entry.path_is_symlink() && entry.file_type().is_dir() && !linked.insert(entry.path().canonicalize().ok())
        };
        entry.depth() == 0
            || !(name.starts_with('.') || name == "node_modules" || is_left_out(entry.path()) || is_repeat())
    };
    let entries =
        walkdir::WalkDir::new(&root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown);
    let found = entries.filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| file(entry.path())).filter(is_wanted).map(Ok),
        Err(error) => {
            let (file, cause) = (file(error.path()?), error.io_error()?);
            // A dangling link hides something only if it is named like a file of ours.
            let matters = cause.kind() != ErrorKind::NotFound || (is_wanted(&file) && !file.extension().is_empty());
            (matters && !is_left_out(&file.path)).then(|| Err(unreadable(&file.name, cause)))
        }
    });
    found.collect()
}
