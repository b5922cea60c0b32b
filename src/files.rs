//! Finds and reads input files, within a limit.

use std::collections::HashSet;
use std::io::{ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use crate::model::{Problem, Time};

pub const MAX_FILE_MIB: u64 = 512;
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
    /// A name, and content that is already read: standard input, a download, or a file of the demo.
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
    /// Its ETag, if it was fetched. A file whose version is already known comes with no content.
    pub version: Option<String>,
    /// When it was stored, if it was fetched and its server says.
    pub written_at: Option<Time>,
    /// Its content, unless that is to be read from `path`.
    pub bytes: Option<Arc<[u8]>>,
}

impl Input {
    /// A PATH argument, where `-` is standard input.
    pub fn argument(path: &Path) -> Result<Self, Problem> {
        if path != Path::new("-") {
            return Ok(Self::Path(path.into()));
        }
        let name = "stdin".into();
        let bytes = read_at_most(std::io::stdin(), 0, MAX_FILE_MIB).map_err(|error| unreadable(&name, &error))?;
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
            let file = file.ok()?;
            let can_be_read_twice = file.bytes.is_some() || file.path.is_file();
            if !can_be_read_twice {
                return None;
            }
            let content = file.read().ok()?;
            hasher.update(file.name.as_bytes());
            hasher.update(blake3::hash(&content).as_bytes());
        }
        Some(hasher.finalize())
    }

    fn named_file(&self) -> File {
        let (path, bytes) = match self {
            Self::Bytes(name, bytes) => (PathBuf::from(&**name), Some(bytes.clone())),
            // A pipe, as from `<(kubectl get …)`, has no canonical path.
            Self::Path(path) => (path.canonicalize().unwrap_or(path.clone()), None),
        };
        File { name: self.name(), path, named: true, generated: false, version: None, written_at: None, bytes }
    }

    /// The file itself, or those in the folder that have one of these extensions, in name order.
    pub fn files(&self, extensions: &[&str]) -> Vec<Result<File, Problem>> {
        self.files_except(extensions, &|_, _| false)
    }

    pub fn files_except(&self, extensions: &[&str], is_excluded: IsExcluded) -> Vec<Result<File, Problem>> {
        match self {
            Self::Path(path) if path.is_dir() => FolderSearch::new(path, extensions, is_excluded).run(),
            _ => vec![Ok(self.named_file())],
        }
    }
}

impl File {
    pub fn fetched(name: Arc<str>, bytes: Arc<[u8]>, version: Option<String>) -> Self {
        Self {
            path: PathBuf::from(&*name),
            name,
            named: false,
            generated: false,
            version,
            written_at: None,
            bytes: Some(bytes),
        }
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
        if let Some(bytes) = &self.bytes {
            return Ok(bytes.to_vec());
        }
        let read =
            std::fs::File::open(&self.path).and_then(|file| read_at_most(&file, file.metadata()?.len(), MAX_FILE_MIB));
        read.map_err(|error| unreadable(&self.name, &error))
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
    check_size_against(bytes, MAX_FILE_MIB)
}

fn check_size_against(bytes: u64, most_mib: u64) -> std::io::Result<()> {
    if bytes > most_mib << 20 {
        return Err(std::io::Error::other(format!("it is larger than the limit of {most_mib} MiB")));
    }
    Ok(())
}

/// Reads everything, up to a limit. `expected_size` is 0 where it is not known.
pub fn read_at_most(reader: impl Read, expected_size: u64, most_mib: u64) -> std::io::Result<Vec<u8>> {
    check_size_against(expected_size, most_mib)?;
    let mut bytes = Vec::with_capacity(expected_size as usize + 1);
    reader.take((most_mib << 20) + 1).read_to_end(&mut bytes)?;
    check_size_against(bytes.len() as u64, most_mib)?;
    Ok(bytes)
}

pub fn unreadable(name: &Arc<str>, error: &std::io::Error) -> Problem {
    let advice = match error.kind() {
        ErrorKind::NotFound => "; check the path",
        ErrorKind::PermissionDenied => "; let the user that runs fleetdrift read it",
        _ => "",
    };
    Problem::at(name, 0, format!("cannot be read: {error}{advice}"))
}

struct FolderSearch<'a> {
    /// The folder as the user typed it.
    folder: &'a Path,
    /// The folder's real path. It is resolved once, so that a symlink swapped in mid-walk cannot mix two checkouts.
    root: PathBuf,
    extensions: &'a [&'a str],
    is_excluded: IsExcluded<'a>,
}

impl<'a> FolderSearch<'a> {
    fn new(folder: &'a Path, extensions: &'a [&'a str], is_excluded: IsExcluded<'a>) -> Self {
        Self { folder, root: folder.canonicalize().unwrap_or(folder.into()), extensions, is_excluded }
    }

    fn run(&self) -> Vec<Result<File, Problem>> {
        let mut linked_folders = HashSet::new();
        let walk = WalkDir::new(&self.root).follow_links(true).sort_by_file_name();
        let mut found = Vec::new();
        for entry in walk.into_iter().filter_entry(|entry| self.should_visit(entry, &mut linked_folders)) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let file = self.file(entry.path());
                    if self.has_wanted_extension(&file) {
                        found.push(Ok(file));
                    }
                }
                Ok(_) => {}
                Err(error) => found.extend(self.problem(&error).map(Err)),
            }
        }
        found
    }

    fn should_visit(&self, entry: &DirEntry, linked_folders: &mut HashSet<Option<PathBuf>>) -> bool {
        if entry.depth() == 0 {
            return true;
        }
        // Passing over hidden entries also keeps a mounted ConfigMap from being read twice.
        let name = entry.file_name().to_string_lossy();
        if name.starts_with('.') || name == "node_modules" || self.excludes(entry.path()) {
            return false;
        }
        // Only one link to a folder is followed, since two at each level would double the walk each time.
        if entry.path_is_symlink() && entry.file_type().is_dir() {
            return linked_folders.insert(entry.path().canonicalize().ok());
        }
        true
    }

    /// `None` if the error hides no file that would be read.
    fn problem(&self, error: &walkdir::Error) -> Option<Problem> {
        let file = self.file(error.path()?);
        let cause = error.io_error()?;
        let is_dangling_link = cause.kind() == ErrorKind::NotFound;
        let is_named_like_input = !file.extension().is_empty() && self.has_wanted_extension(&file);
        if (is_dangling_link && !is_named_like_input) || self.excludes(&file.path) {
            return None;
        }
        Some(unreadable(&file.name, cause))
    }

    fn file(&self, path: &Path) -> File {
        let typed = self.folder.join(self.within_root(path));
        let name = typed.strip_prefix(".").unwrap_or(&typed).to_string_lossy().into();
        File { name, path: path.into(), named: false, generated: false, version: None, written_at: None, bytes: None }
    }

    fn has_wanted_extension(&self, file: &File) -> bool {
        self.extensions.contains(&file.extension().as_str())
    }

    fn excludes(&self, path: &Path) -> bool {
        let kind = if path.is_dir() { EntryKind::Folder } else { EntryKind::File };
        path != self.root && (self.is_excluded)(self.within_root(path), kind)
    }

    fn within_root<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }
}
