//! What CloudFormation does when a field changes. The specification in force says, and the kind settles "Conditional".

use crate::compare::{Applies, Mismatch, OnApply, Target, written_as};
use crate::kinds::template;
use crate::model::{Action, Declaration, Glob, Kind, ResourceKind, spelling};
use crate::spec::Update;

const TOOL: &str = "CloudFormation";

impl Applies for super::CloudFormation {
    fn on_apply(&self, target: &Target, declaration: &Declaration, mismatch: &Mismatch, remedy: Action) -> OnApply {
        let spelling = written_as(declaration, mismatch);
        match spelling.as_ref().and_then(|spelling| spelling.on_apply) {
            // EC2 turns the update down.
            Some(Action::InPlace) if remedy == Action::Replace => return OnApply::by(TOOL, Action::Refuse),
            Some(action) => return OnApply::by(TOOL, action),
            // Whatever becomes of a rule or an attachment, the resource that it adds to stays.
            None if declaration.policy.contributes => return OnApply::by(TOOL, remedy),
            None if !target.context.catalog.has_update_rules(&declaration.type_name) => {
                return OnApply::by(TOOL, remedy);
            }
            None => {}
        }
        let field = mismatch.path.field;
        let in_data = declaration.kind == ResourceKind::Template && field.table() != template::TABLE;
        let written = spelling.map_or(String::new(), |one| spelling::unkeyed(&one.path));
        let property = if in_data { format!("LaunchTemplateData.{written}") } else { written };
        let (update, version) = target.context.catalog.update(&declaration.type_name, &property);
        if target.kind == ResourceKind::Version {
            // A stack never moves a template's default version.
            return OnApply::by(TOOL, Action::Ignore).because(&format!("by {version}, it only adds versions"));
        }
        let action = match update {
            Update::Replacement | Update::NotAllowed => Action::Replace,
            Update::Conditional => target.rules.conditional_update(target, mismatch),
            _ if in_data || field == template::DESCRIPTION => Action::NewVersion,
            _ => Action::InPlace,
        };
        OnApply::by(TOOL, action).because(&format!("\"{update}\" in {version}"))
    }

    fn may_be_misread(&self, declaration: &Declaration, mismatch: &Mismatch) -> Option<&'static str> {
        if declaration.policy.garbled && may_be_garbled(declaration, mismatch) {
            return Some("CloudFormation returns text beyond ASCII as ?, so what was deployed is not known");
        }
        None
    }
}

/// Whether a difference may be only CloudFormation's habit of returning `?` for every character beyond ASCII.
fn may_be_garbled(declaration: &Declaration, mismatch: &Mismatch) -> bool {
    let path = mismatch.path;
    if path.field.kind == Kind::UserData && declaration.policy.garbled_user_data {
        return true;
    }
    if let (Some(returned), Some(real)) = (mismatch.expected.text(), mismatch.live.text())
        && could_stand_for(returned, real)
    {
        return true;
    }
    // A tag's key can be garbled too, and then it is missing under one key and extra under another.
    path.key.contains('?')
        || declaration.fields.entries().iter().any(|entry| could_stand_for(&entry.path.key, &path.key))
}

fn could_stand_for(returned: &str, real: &str) -> bool {
    returned.contains('?') && !real.is_ascii() && Glob::new(&returned.replace('?', "*")).matches(real)
}
