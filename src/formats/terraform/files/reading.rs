//! The reads that one root module takes, noted so that a later scan can tell whether any would give something else.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::super::hcl::{self, Body};
use super::checkout::{Bounds, lock};
use super::module::code_files;
use super::{Checkout, Module};
use crate::document::{self, Unknown};
use crate::files::{MAX_FILE_MIB, read_at_most, unreadable};
use crate::model::Problem;

/// For code, and for what its functions read. A state can be as large as any other input.
const MOST_FILE_MIB: u64 = 16;
/// For all such files of one root.
const MOST_TOTAL_MIB: usize = 128;

type Content = Result<Arc<[u8]>, Unknown>;

/// A path is absolute, or relative to the working folder.
pub struct Reading {
    checkout: Checkout,
    bounds: Arc<Bounds>,
    /// A hash of what each read gave.
    noted: Mutex<HashMap<(Read, PathBuf), blake3::Hash>>,
    modules: Mutex<HashMap<PathBuf, Arc<Module>>>,
    files: Mutex<HashMap<PathBuf, Content>>,
    bytes_read: AtomicUsize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Read {
    /// Where a path leads, and whether that is a file.
    Target,
    Entries,
    CodeFiles,
    File,
    State,
}

impl Reading {
    pub(super) fn new(checkout: Checkout, bounds: Arc<Bounds>) -> Self {
        Self {
            checkout,
            bounds,
            noted: Mutex::default(),
            modules: Mutex::default(),
            files: Mutex::default(),
            bytes_read: AtomicUsize::new(0),
        }
    }

    /// Whether every read would give the same again. Files are told by their content, since times can mislead.
    pub fn is_unchanged(&self) -> bool {
        Bounds::of(&self.bounds.typed) == *self.bounds
            && lock(&self.noted).iter().all(|((read, path), hash)| hash_of(&self.perform(*read, path)) == *hash)
    }

    /// The path as the user would type it.
    pub fn name(&self, path: &Path) -> Arc<str> {
        self.bounds.name(path)
    }

    /// The path with its symlinks resolved, if it is there and inside the repository.
    pub fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.note(Read::Target, path)?;
        self.bounds.resolve(path)
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.resolve(path).is_ok_and(|resolved| resolved.is_file())
    }

    /// The names in a folder, in order.
    pub fn entries(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.note(Read::Entries, folder).map(|joined| split_names(&joined))
    }

    pub fn state(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.note(Read::State, path)
    }

    /// A file that the code asks for.
    pub fn file(&self, path: &Path) -> Content {
        if let Some(known) = lock(&self.files).get(path) {
            return known.clone();
        }
        let file = match self.content(path) {
            Ok(bytes) => Ok(bytes.into()),
            // The path is not shown, since the code can make it from any value.
            Err(error) => Err(format!("a file that it needs cannot be read: {error}").into()),
        };
        lock(&self.files).insert(path.into(), file.clone());
        file
    }

    /// A file of code or of variables, in the syntax that its name says.
    pub fn body(&self, path: &Path) -> Result<Arc<Body>, Problem> {
        let content = self.content(path);
        let hash = hash_of(&content);
        self.checkout.bodies().get_or_make(path, hash, || self.parse(path, content).map(Arc::new))
    }

    /// The module in a folder. One that is absent has no files, and no error.
    pub fn module(&self, folder: &Path) -> Arc<Module> {
        if let Some(known) = lock(&self.modules).get(folder) {
            return known.clone();
        }
        let module = self.read_module(folder).unwrap_or_else(|error| {
            let mut errors = Vec::new();
            if error.kind() != io::ErrorKind::NotFound {
                errors.push(unreadable(&self.name(folder), &error));
            }
            Arc::new(Module { folder: folder.into(), errors, ..Module::default() })
        });
        lock(&self.modules).insert(folder.into(), module.clone());
        module
    }

    fn read_module(&self, folder: &Path) -> io::Result<Arc<Module>> {
        let folder = self.resolve(folder)?;
        if let Some(known) = lock(&self.modules).get(&folder) {
            return Ok(known.clone());
        }
        let mut hasher = blake3::Hasher::new();
        let mut files = Vec::new();
        for name in split_names(&self.note(Read::CodeFiles, &folder)?) {
            let content = self.content(&folder.join(&name));
            hasher.update(name.as_bytes()).update(hash_of(&content).as_bytes());
            files.push((name, content));
        }
        let make = || {
            let parsed = files.into_iter().map(|(name, content)| (self.parse(&folder.join(&name), content), name));
            Arc::new(Module::of_files(folder.clone(), parsed))
        };
        let module = self.checkout.modules().get_or_make(&folder, hasher.finalize(), make);
        lock(&self.modules).insert(folder, module.clone());
        Ok(module)
    }

    fn parse(&self, path: &Path, content: io::Result<Vec<u8>>) -> Result<Body, Problem> {
        let name = self.name(path);
        let bytes = content.map_err(|error| unreadable(&name, &error))?;
        let parse = if name.ends_with(".tfvars.json") {
            hcl::parse_json_variables
        } else if name.ends_with(".json") {
            hcl::parse_json
        } else {
            hcl::parse
        };
        parse(&document::decode(&bytes), &name)
            .map_err(|error| Problem::at(&name, error.line, error.message).affecting_all())
    }

    fn content(&self, path: &Path) -> io::Result<Vec<u8>> {
        if self.bytes_read.load(Relaxed) > MOST_TOTAL_MIB << 20 {
            return Err(io::Error::other(format!("the root's files come to more than {MOST_TOTAL_MIB} MiB")));
        }
        let bytes = self.note(Read::File, path)?;
        self.bytes_read.fetch_add(bytes.len(), Relaxed);
        Ok(bytes)
    }

    /// If a file changes between two reads, the first is kept, so that the change is seen.
    fn note(&self, read: Read, path: &Path) -> io::Result<Vec<u8>> {
        let result = self.perform(read, path);
        let hash = hash_of(&result);
        lock(&self.noted).entry((read, path.into())).or_insert(hash);
        result
    }

    /// The result of any read as bytes, so that all can be hashed alike.
    fn perform(&self, read: Read, path: &Path) -> io::Result<Vec<u8>> {
        let resolved = self.bounds.resolve(path)?;
        match read {
            Read::Target => Ok(format!("{resolved:?} {}", resolved.is_file()).into()),
            Read::Entries => Ok(names_in(&resolved)?.join("/").into()),
            Read::CodeFiles => {
                let mut names = code_files(names_in(&resolved)?);
                names.retain(|name| !resolved.join(name).is_dir());
                Ok(names.join("/").into())
            }
            Read::File if resolved.file_name().is_some_and(|name| name.to_string_lossy().contains(".tfstate")) => {
                Err(io::Error::other("it is a state, which holds secrets"))
            }
            Read::File => read_regular_file(&resolved, MOST_FILE_MIB),
            Read::State => read_regular_file(&resolved, MAX_FILE_MIB),
        }
    }
}

/// Opening a pipe would wait for ever, and a device has no end.
fn read_regular_file(path: &Path, most_mib: u64) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_at_most(std::fs::File::open(path)?, metadata.len(), most_mib)
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.sort_unstable();
    Ok(names)
}

fn split_names(joined: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(joined).split_terminator('/').map(String::from).collect()
}

fn hash_of(result: &io::Result<Vec<u8>>) -> blake3::Hash {
    match result {
        Ok(bytes) => blake3::hash(bytes),
        Err(error) => blake3::derive_key("a read that failed", error.to_string().as_bytes()).into(),
    }
}
