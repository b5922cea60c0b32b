//! One source's folder: how far reads may reach from it, what its files are called, and what has been parsed.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::super::hcl::Body;
use super::{Module, Reading};
use crate::files::without_dots;
use crate::model::Problem;

/// Clones share what has been parsed.
#[derive(Clone)]
pub struct Checkout(Arc<Shared>);

struct Shared {
    bounds: Mutex<Arc<Bounds>>,
    bodies: Cache<Result<Arc<Body>, Problem>>,
    modules: Cache<Arc<Module>>,
}

impl Checkout {
    /// `folder` is as the user typed it.
    pub fn new(folder: &Path) -> Self {
        let bounds = Mutex::new(Arc::new(Bounds::of(folder)));
        Self(Arc::new(Shared { bounds, bodies: Cache::default(), modules: Cache::default() }))
    }

    /// For the start of a scan. It follows the folder if that is a symlink that has been moved, and forgets what has
    /// been parsed but is no longer on disk.
    pub fn refresh(&self) {
        let bounds = Arc::new(Bounds::of(&self.bounds().typed));
        self.0.bodies.forget_absent(&bounds);
        self.0.modules.forget_absent(&bounds);
        *lock(&self.0.bounds) = bounds;
    }

    /// The source's folder, with symlinks resolved.
    pub fn folder(&self) -> PathBuf {
        self.bounds().folder.clone()
    }

    /// The root of the Git repository that the folder is in, or else the folder.
    pub fn root(&self) -> PathBuf {
        self.bounds().root.clone()
    }

    pub fn reading(&self) -> Reading {
        Reading::new(self.clone(), self.bounds())
    }

    fn bounds(&self) -> Arc<Bounds> {
        lock(&self.0.bounds).clone()
    }

    pub(super) fn bodies(&self) -> &Cache<Result<Arc<Body>, Problem>> {
        &self.0.bodies
    }

    pub(super) fn modules(&self) -> &Cache<Arc<Module>> {
        &self.0.modules
    }
}

#[derive(PartialEq)]
pub(super) struct Bounds {
    pub typed: PathBuf,
    folder: PathBuf,
    root: PathBuf,
}

impl Bounds {
    pub fn of(typed: &Path) -> Self {
        let folder = Path::new(".").join(typed).canonicalize().unwrap_or(typed.into());
        let root = folder.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(&folder).into();
        Self { typed: typed.into(), folder, root }
    }

    /// The path with its symlinks resolved, if it may be read.
    pub fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let resolved = match path.canonicalize() {
            Ok(resolved) => resolved,
            // What lies outside is refused in the same words whether or not it is there.
            Err(error) => {
                let existing = path.ancestors().find_map(|ancestor| Path::new(".").join(ancestor).canonicalize().ok());
                let is_inside = existing.is_some_and(|existing| existing.starts_with(&self.root));
                return Err(match error.kind() {
                    _ if !is_inside => self.outside(),
                    ErrorKind::NotADirectory => ErrorKind::NotFound.into(),
                    _ => error,
                });
            }
        };
        let within = resolved.strip_prefix(&self.root).map_err(|_| self.outside())?;
        if within.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
            return Err(io::Error::other("it is one of Git's own files"));
        }
        Ok(resolved)
    }

    fn outside(&self) -> io::Error {
        if self.root.join(".git").exists() {
            return io::Error::other("it is outside the repository");
        }
        io::Error::other(
            "it is outside the folder that was given, which is in no Git repository; give one that holds both",
        )
    }

    /// The path as the user would type it.
    pub fn name(&self, path: &Path) -> Arc<str> {
        let path = without_dots(path);
        let shared = self.folder.ancestors().enumerate().find(|(_, ancestor)| path.starts_with(ancestor));
        let name = match shared {
            Some((levels, ancestor)) if ancestor.starts_with(&self.root) => {
                let up = PathBuf::from_iter(std::iter::repeat_n("..", levels));
                let down = path.iter().skip(ancestor.iter().count());
                without_dots(&self.typed.join(up).join(PathBuf::from_iter(down)))
            }
            _ => path,
        };
        if name.as_os_str().is_empty() { ".".into() } else { name.to_string_lossy().into() }
    }
}

/// What was last made from each file or folder, with a hash of what it was made from.
pub(super) struct Cache<T>(Mutex<HashMap<PathBuf, (blake3::Hash, T)>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Cache<T> {
    /// Two threads may both make it, since neither waits for the other.
    pub fn get_or_make(&self, path: &Path, hash: blake3::Hash, make: impl FnOnce() -> T) -> T {
        if let Some((cached_hash, cached)) = lock(&self.0).get(path)
            && *cached_hash == hash
        {
            return cached.clone();
        }
        let made = make();
        lock(&self.0).insert(path.into(), (hash, made.clone()));
        made
    }

    fn forget_absent(&self, bounds: &Bounds) {
        lock(&self.0).retain(|path, _| path.starts_with(&bounds.root) && path.exists());
    }
}

/// What these locks guard is whole at every moment, so a panic elsewhere does not spoil it.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
