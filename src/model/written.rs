//! How each format writes a field.

use super::{Action, Field, Format};

/// How one format writes a field, and what its tool does when it changes.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub format: Format,
    /// In launch template data, rather than on the resource itself.
    pub in_data: bool,
    pub path: &'static str,
    /// `None` where a specification or the kind of resource decides.
    pub on_apply: Option<Action>,
}

impl Field {
    /// provider-aws's spelling on an Instance.
    pub const fn xp(self, path: &'static str, on_apply: Action) -> Self {
        self.with(Format::Crossplane, false, path, Some(on_apply))
    }

    pub const fn cfn(self, path: &'static str) -> Self {
        self.with(Format::CloudFormation, false, path, None)
    }

    /// Terraform's spelling, from which upjet's follows.
    pub const fn tf(self, path: &'static str, on_apply: Action) -> Self {
        self.with(Format::Terraform, false, path, Some(on_apply))
    }

    pub const fn ros(self, path: &'static str, on_apply: Option<Action>) -> Self {
        self.with(Format::Ros, false, path, on_apply)
    }

    /// A spelling in launch template data that is not the format's regular one.
    pub const fn data(self, format: Format, path: &'static str) -> Self {
        self.with(format, true, path, None)
    }

    const fn with(mut self, format: Format, in_data: bool, path: &'static str, on_apply: Option<Action>) -> Self {
        let mut free = 0;
        while self.written[free].is_some() {
            free += 1;
        }
        self.written[free] = Some(Written { format, in_data, path, on_apply });
        self
    }
}
