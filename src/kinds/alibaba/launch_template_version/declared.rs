//! No format declares a version of an ECS launch template apart from its template.

use super::LaunchTemplateVersion;
use crate::formats::{Declarable, DeclaredAs};

impl Declarable for LaunchTemplateVersion {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &[]
    }
}
