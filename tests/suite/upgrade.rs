//! A database that a released version wrote.
