//! Folders as teams keep them, with files that are not ours or are broken.
