//! What CloudFormation does on a change: the specification in force says, and live facts settle "Conditional".

use super::sheet::{Mismatch, Sheet};
use crate::kinds::aws::instance::*;
use crate::model::{Action, Declaration, Glob, Kind, ResourceKind, Value, spelling};
use crate::spec::Update;

impl Sheet<'_> {
    /// The action, and the rule that it rests on.
    pub fn by_cloudformation(&self, declaration: &Declaration, mismatch: &Mismatch) -> (Action, String) {
        let written = self.written_as(mismatch).map_or(String::new(), |written| spelling::unkeyed(&written.path));
        let in_data =
            declaration.kind == ResourceKind::Template && mismatch.path.field.table() != crate::kinds::template::TABLE;
        let path = if in_data { format!("LaunchTemplateData.{written}") } else { written };
        let (update, version) = self.judge.catalog.update(&declaration.type_name, &path);
        let action = match update {
            // A stack never moves a template's default version.
            _ if self.subject.resource.kind == ResourceKind::Version => {
                return (Action::Ignore, format!("by {version}, it only adds versions"));
            }
            Update::Replacement | Update::NotAllowed => Action::Replace,
            Update::Conditional if declaration.kind == ResourceKind::Instance => self.conditional(mismatch),
            // The group is kept, and its instances too unless its UpdatePolicy says otherwise.
            Update::Conditional if declaration.kind == ResourceKind::Group => {
                declaration.policy.on_launch_change.unwrap_or(Action::InPlace)
            }
            Update::Conditional => Action::MayReplace,
            _ if in_data || path == "VersionDescription" => Action::NewVersion,
            _ => Action::InPlace,
        };
        (action, format!("\"{update}\" in {version}"))
    }

    fn conditional(&self, mismatch: &Mismatch) -> Action {
        let field = mismatch.path.field;
        let stops = ["InstanceType", "UserData", "EbsOptimized", "KernelId", "RamDiskId"].contains(&field.name);
        let is_dedicated = |value: &Value| matches!(value.text(), Some("dedicated" | "host"));
        match field {
            _ if stops && (self.has_instance_store_root() || self.changes_architecture(mismatch)) => Action::Replace,
            _ if stops && self.live.text(ROOT_TYPE) == Some("ebs") => Action::Restart,
            VOLUME_DELETED_WITH if !self.lacks_attachment(mismatch.path) => Action::InPlace,
            _ if super::expect::is_device(mismatch.path) => Action::Replace,
            GROUP_IDS if self.live.text(VPC).or(self.live.text(SUBNET)).is_some() => Action::InPlace,
            GROUP_IDS => Action::Replace,
            TENANCY if is_dedicated(mismatch.expected) && is_dedicated(mismatch.live) => Action::Restart,
            TENANCY => Action::Replace,
            _ => Action::MayReplace,
        }
    }

    /// Whether a difference may be only CloudFormation's habit of returning `?` for every character beyond ASCII.
    pub fn may_be_garbled(&self, mismatch: &Mismatch) -> bool {
        let Some(declaration) = self.declaration.filter(|declaration| declaration.policy.garbled) else { return false };
        let could_be = |returned: &str, real: &str| {
            returned.contains('?') && !real.is_ascii() && Glob::new(&returned.replace('?', "*")).matches(real)
        };
        let (path, declared) = (mismatch.path, declaration.fields.entries());
        (path.field.kind == Kind::UserData && declaration.policy.garbled_user_data)
            || mismatch
                .expected
                .text()
                .zip(mismatch.live.text())
                .is_some_and(|(returned, real)| could_be(returned, real))
            || path.key.contains('?')
            || declared.iter().any(|entry| could_be(&entry.path.key, &path.key))
    }
}
