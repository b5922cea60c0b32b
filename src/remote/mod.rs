//! Declarations that are not on disk. They are fetched as files, and read like any others.

pub mod backends;
pub mod cluster;
pub mod s3;
