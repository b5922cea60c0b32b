//! Terraform's files on disk. A repository is not trusted, so nothing outside it is read.

mod checkout;
mod module;
mod names;
mod overrides;
mod reading;

pub use checkout::Checkout;
pub use module::{Module, is_code_file};
pub use reading::Reading;
