//! Terraform's language and its files: held against the real Terraform, against properties, and against their limits.

mod files;
mod limits;
mod properties;
mod random;
mod scope;
mod syntax;
mod table;
mod unknowns;
