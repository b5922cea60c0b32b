//! The least disruptive way that the cloud allows to make live match. The field's row says, unless the values do.

use super::expect::{is_device, is_interface};
use super::sheet::{Mismatch, Sheet};
use crate::kinds::aws::fleet;
use crate::kinds::aws::instance::*;
use crate::kinds::template;
use crate::model::{Action, FindingKind, OwnerKind, ResourceKind, Value};

impl Sheet<'_> {
    pub fn remedy(&self, mismatch: &Mismatch) -> (Action, String) {
        let field = mismatch.path.field;
        let (action, basis) = match self.subject.resource.kind {
            ResourceKind::Instance
                if field.table() == crate::kinds::alibaba::instance::TABLE || field.table().list().is_some() =>
            {
                self.ecs_remedy(mismatch)
            }
            ResourceKind::Instance => self.on_instance(mismatch),
            ResourceKind::Version if self.declaration.is_some_and(|one| one.kind == ResourceKind::Template) => {
                (Action::InPlace, "ModifyLaunchTemplate can make the latest version the default")
            }
            ResourceKind::Template | ResourceKind::Version
                if field.table() != crate::kinds::template::TABLE || field == template::DESCRIPTION =>
            {
                (Action::NewVersion, "template versions are immutable")
            }
            ResourceKind::Fleet
                if field != fleet::TAGS && self.live.text(fleet::TYPE).is_some_and(|kind| kind != "maintain") =>
            {
                (Action::Replace, "only a fleet of type maintain can be modified")
            }
            _ => (field.remedy, field.how),
        };
        (action, basis.to_owned())
    }

    fn on_instance(&self, mismatch: &Mismatch) -> (Action, &'static str) {
        let Mismatch { kind, path, expected, live, .. } = *mismatch;
        let field = path.field;
        let shrinks = field == VOLUME_SIZE
            && matches!((expected, live), (Value::Number(wanted), Value::Number(size)) if wanted < size);
        let is_root = Some(path.outer_key()) == self.live.text(ROOT_DEVICE);
        match field.remedy {
            _ if self.lacks_attachment(path) => {
                (Action::InPlace, "it is not attached, and can be attached to a running instance")
            }
            _ if field == USER_DATA && kind == FindingKind::Outdated => {
                (Action::Replace, "user data runs only at first boot")
            }
            _ if shrinks && is_root => (Action::Replace, "a root volume cannot shrink"),
            _ if shrinks => (
                Action::InPlace,
                "a volume cannot shrink, but a smaller one can be attached in its place and the data copied",
            ),
            Action::Replace
                if is_device(path) && !is_root && self.live.entry(VOLUME_ID, path.outer_key()).is_some() =>
            {
                (
                    Action::InPlace,
                    "a volume cannot change in this, but another can be attached in its place and the data copied",
                )
            }
            Action::Replace if is_interface(path) && path.outer_key() != "0" => {
                (Action::InPlace, "another interface can be attached in its place")
            }
            Action::Restart if self.has_instance_store_root() => {
                (Action::Replace, "it needs a stop, and an instance-store root cannot be stopped")
            }
            Action::Restart if self.changes_architecture(mismatch) => {
                (Action::Replace, "the new type has another architecture, which needs another image")
            }
            Action::Restart if field == TYPE && self.live.text(MARKET) == Some("spot") => {
                (Action::Replace, "a Spot Instance cannot change its type")
            }
            Action::Restart if self.live.text(MARKET) == Some("spot") && !self.is_persistent_spot_instance() => {
                (Action::Replace, "it needs a stop, and only a persistent Spot Instance outside a fleet can be stopped")
            }
            Action::Restart if self.launcher_kind() == Some(OwnerKind::Group) => {
                (Action::Restart, "it needs a stop, and its group replaces a member that stops unless it is in Standby")
            }
            _ if field == NIC_PRIMARY_IPV6 && *live == Value::Flag(true) && path.outer_key() == "0" => {
                (Action::Replace, "a primary IPv6 address cannot be switched off")
            }
            remedy => (remedy, field.how),
        }
    }

    /// Whether a group or a fleet launched it, whoever declares it.
    fn launcher_kind(&self) -> Option<OwnerKind> {
        let owner = super::owner::of(self.id(), self.live, &self.judge.launchers)?;
        matches!(owner.kind, OwnerKind::Group | OwnerKind::Fleet).then_some(owner.kind)
    }

    /// The instance does not say, so only its declaration can.
    fn is_persistent_spot_instance(&self) -> bool {
        let declared = self.declaration.and_then(|declaration| declaration.fields.text(SPOT_TYPE));
        declared == Some("persistent") && self.launcher_kind().is_none()
    }

    pub fn has_instance_store_root(&self) -> bool {
        self.live.text(ROOT_TYPE) == Some("instance-store")
    }

    pub fn changes_architecture(&self, mismatch: &Mismatch) -> bool {
        let wanted =
            mismatch.expected.text().into_iter().chain(mismatch.expected.members().iter().map(|name| name.as_str()));
        let Some(live) = mismatch.live.text().filter(|_| mismatch.path.field == TYPE).and_then(is_arm) else {
            return false;
        };
        wanted.map(is_arm).all(|wanted| wanted == Some(!live))
    }
}

/// From a type's name: Graviton families have a `g` after the generation. `None` where the name does not tell.
fn is_arm(instance_type: &str) -> Option<bool> {
    let (family, _) = instance_type.split_once('.').filter(|_| !instance_type.starts_with("mac"))?;
    let options = family[family.find(|c: char| c.is_ascii_digit())?..].trim_start_matches(|c: char| c.is_ascii_digit());
    Some(family == "a1" || options.starts_with('g') || options.contains("-gb"))
}

#[cfg(test)]
mod tests {
    use super::is_arm;

    #[test]
    fn a_types_name_tells_its_architecture() {
        for name in ["t4g.nano", "a1.large", "c7gn.xlarge", "g5g.metal", "im4gn.large", "hpc7g.4xlarge"] {
            assert_eq!(is_arm(name), Some(true), "{name}");
        }
        for name in ["t3a.nano", "g4dn.xlarge", "m7i-flex.large", "u-6tb1.metal", "gr6.4xlarge"] {
            assert_eq!(is_arm(name), Some(false), "{name}");
        }
        assert_eq!([is_arm("mac2.metal"), is_arm("large")], [None, None]);
    }
}
