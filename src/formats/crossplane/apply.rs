//! What Crossplane's two AWS providers do when a field changes.

use crate::compare::{Applies, Mismatch, NameTagBinding, OnApply, Target, written_as};
use crate::model::{Action, Declaration, FieldId, Format, Kind, ResourceKind, Value};

const PROVIDER_AWS: &str = "Crossplane provider-aws v0.58.0";
const UPJET: &str = "Crossplane provider-upjet-aws v2.6.0";

const BY_NAME_TAG: NameTagBinding = NameTagBinding {
    owner_tag: "crossplane-name",
    hint: "put the right id in its crossplane.io/external-name annotation",
};

impl Applies for super::ProviderAws {
    fn on_apply(&self, target: &Target, declaration: &Declaration, mismatch: &Mismatch, _remedy: Action) -> OnApply {
        let listed = written_as(declaration, mismatch).and_then(|spelling| spelling.on_apply);
        match listed.unwrap_or(Action::Ignore) {
            Action::Restart if target.rules.is_stopped(target.live) => OnApply::by(PROVIDER_AWS, Action::InPlace),
            Action::Restart => OnApply {
                action: Action::Refuse,
                basis: format!("{PROVIDER_AWS} sends the change without stopping the instance, which EC2 refuses"),
            },
            action => OnApply::by(PROVIDER_AWS, action),
        }
    }

    fn clears_when_dropped(&self, _declaration: &Declaration, _field: FieldId) -> bool {
        false
    }

    /// A LaunchTemplate makes the first version, and only LaunchTemplateVersion objects make more.
    fn adds_template_versions(&self) -> bool {
        false
    }

    fn name_tag_binding(&self) -> Option<NameTagBinding> {
        Some(BY_NAME_TAG)
    }
}

/// upjet runs Terraform's provider, and never lets it replace a resource.
impl Applies for super::Upjet {
    fn on_apply(&self, target: &Target, declaration: &Declaration, mismatch: &Mismatch, remedy: Action) -> OnApply {
        match Format::Terraform.definition().on_apply(target, declaration, mismatch, remedy).action {
            Action::Replace => {
                OnApply { action: Action::Refuse, basis: format!("{UPJET} refuses a change that needs a replacement") }
            }
            action => OnApply::by(UPJET, action),
        }
    }

    /// Terraform's provider keeps what the cloud would otherwise choose.
    fn clears_when_dropped(&self, declaration: &Declaration, field: FieldId) -> bool {
        declaration.kind != ResourceKind::Instance || matches!(field.kind, Kind::Tag | Kind::UserData)
    }

    fn sends_for_unset(&self, field: FieldId, live: &Value) -> bool {
        Format::Terraform.definition().sends_for_unset(field, live)
    }

    fn name_tag_binding(&self) -> Option<NameTagBinding> {
        Some(BY_NAME_TAG)
    }
}
