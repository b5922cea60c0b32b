//! What the declaring tool would do if a field were changed through it.

use std::sync::Arc;

use super::sheet::{Mismatch, Sheet};
use crate::kinds::aws::instance::{STATE, USER_DATA};
use crate::model::{Action, Declaration, Format, ResourceKind, Spelling};

const PROVIDER_AWS: &str = "Crossplane provider-aws v0.58.0";
const TERRAFORM: &str = "Terraform AWS provider 6";
const UPJET: &str = "Crossplane provider-upjet-aws v2.6.0";

impl Sheet<'_> {
    /// How the declaration writes the field, or would write it.
    pub fn written_as(&self, mismatch: &Mismatch) -> Option<Arc<Spelling>> {
        if let Some(origin) = mismatch.asked_by.and_then(|entry| entry.origin.as_ref()) {
            return Some(origin.spelling.clone());
        }
        let (declaration, field) = (self.declaration?, mismatch.path.field);
        let in_data = declaration.kind != ResourceKind::Instance
            && matches!(
                field.table(),
                crate::kinds::aws::instance::TABLE
                    | crate::kinds::aws::instance::REQUIREMENTS
                    | crate::kinds::alibaba::instance::TABLE
            );
        let position = if in_data { crate::model::Position::TemplateData } else { crate::model::Position::Resource };
        field.spellings(declaration.at.format, position).into_iter().next().map(Arc::new)
    }

    pub fn on_apply(&self, declaration: &Declaration, mismatch: &Mismatch, remedy: Action) -> (Action, String) {
        if let Some(reason) = &declaration.policy.frozen {
            return (Action::Ignore, format!("{} applies nothing: {reason}", declaration.at.format.tool()));
        }
        let listed = self.written_as(mismatch).and_then(|written| written.on_apply);
        let (tool, action) = match declaration.at.format {
            Format::Crossplane => match listed.unwrap_or(Action::Ignore) {
                Action::Restart if self.live.text(STATE) == Some("stopped") => (PROVIDER_AWS, Action::InPlace),
                Action::Restart => {
                    return (
                        Action::Refuse,
                        format!("{PROVIDER_AWS} sends the change without stopping the instance, which EC2 refuses"),
                    );
                }
                action => (PROVIDER_AWS, action),
            },
            Format::Terraform => (TERRAFORM, self.by_terraform(declaration, mismatch, listed, remedy)),
            Format::Upjet => match self.by_terraform(declaration, mismatch, listed, remedy) {
                Action::Replace => {
                    return (Action::Refuse, format!("{UPJET} refuses a change that needs a replacement"));
                }
                action => (UPJET, action),
            },
            Format::Ros => {
                let (action, rule) = self.by_ros(declaration, mismatch, remedy);
                return (action, format!("ROS {}: {rule}", does(action)));
            }
            Format::CloudFormation => {
                let (action, rule) = self.by_cloudformation(declaration, mismatch);
                return (action, format!("CloudFormation {}: {rule}", does(action)));
            }
        };
        (action, format!("{tool} {}", does(action)))
    }

    fn by_terraform(
        &self,
        declaration: &Declaration,
        mismatch: &Mismatch,
        listed: Option<Action>,
        remedy: Action,
    ) -> Action {
        let replaces = (mismatch.path.field == USER_DATA && declaration.policy.user_data_replaces)
            || self.changes_architecture(mismatch);
        match listed {
            _ if self.subject.resource.kind == ResourceKind::Version => Action::Ignore,
            _ if replaces && declaration.kind == ResourceKind::Instance => Action::Replace,
            // It tries the change in place, and EC2 turns it down.
            Some(Action::InPlace | Action::Restart)
                if remedy == Action::Replace && mismatch.kind == crate::model::FindingKind::Drift =>
            {
                Action::Refuse
            }
            Some(action) => action,
            None => remedy,
        }
    }
}

fn does(action: Action) -> &'static str {
    match action {
        Action::InPlace => "applies it in place",
        Action::Restart => "stops and starts the instance for it",
        Action::NewVersion => "adds a version for it",
        Action::Reimage => "wipes the system disk for it",
        Action::Replace => "replaces the resource for it",
        Action::MayReplace => "may replace the resource for it",
        Action::Ignore => "never applies it",
        Action::Refuse => "cannot apply it",
    }
}
