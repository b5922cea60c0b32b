//! How a node group is compared: with its declaration, with its source template and with the recommended release.

use super::{
    AMI_TYPE, GROUPS, NODE_LABELS, NodeGroup, RELEASE, SOURCE, STATUS, TEMPLATE_VERSION, VERSION, advice, health, id,
    release, source_template,
};
use crate::compare::declared::{as_written, is_in_a_gap};
use crate::compare::lineage::TemplateRef;
use crate::compare::{Compared, Comparison, Expected, Inspection, Layer, Mismatch, Target, VerdictBuilder, Want};
use crate::model::{
    Action, Declaration, Difference, Estate, Fields, Finding, Format, Owner, OwnerKind, ROLLS_MEMBERS, ResourceKind,
    Rollout, Str,
};

impl Compared for NodeGroup {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        if let Some(reason) = why_in_transition(target.live) {
            return verdict.postpone(reason);
        }
        let mut expected = as_written(target, declaration, verdict);
        forbid_other_labels(&mut expected, target.live, declaration);
        if has_custom_image(target.live) {
            // It is then the id of the template's image, and moves with the template's version.
            expected.remove(&RELEASE.into());
        }
        source_template::compare(target, &mut expected, verdict);
        Comparison::of(target).run(&expected, verdict);
        release::compare(target, verdict);
    }

    fn compare_undeclared(&self, target: &Target, declarations: &[&Declaration]) -> Option<VerdictBuilder> {
        if declarations.iter().any(|declaration| declaration.policy.owns_only.is_none()) {
            return None;
        }
        let mut verdict = VerdictBuilder::new(target);
        verdict.subject.owner = Some(Owner { name: target.id.clone(), kind: OwnerKind::NodeGroup });
        match why_in_transition(target.live) {
            Some(reason) => verdict.postpone(reason),
            None => {
                source_template::compare_with_default(target, &mut verdict);
                release::compare(target, &mut verdict);
            }
        }
        Some(verdict)
    }

    fn inspect(&self, target: &Target, inspection: &mut Inspection) {
        health::inspect(target, inspection);
    }

    fn amend(&self, target: &Target, mismatch: &Mismatch, difference: &mut Difference) {
        let field = mismatch.path.field;
        if field == TEMPLATE_VERSION
            && let Some(changes) = source_template::why_behind(target, mismatch.expected)
        {
            difference.basis.cloud = changes;
        }
        let is_applied = difference.on_apply == Some(Action::InPlace);
        let goes_back = matches!(field, VERSION | RELEASE)
            && mismatch.live.text().zip(mismatch.expected.text()).is_some_and(|(live, to)| release::is_newer(live, to));
        if goes_back {
            difference.basis.cloud = "EKS cannot go back to an older one, so it takes a new node group".into();
        }
        if is_applied && let Some(declaration) = target.declaration {
            let tool = declaration.at.format.tool();
            if goes_back {
                difference.on_apply = Some(Action::Refuse);
                difference.basis.tool = Some(format!("{tool} cannot apply it"));
            } else if field.has(ROLLS_MEMBERS) {
                difference.basis.tool = Some(format!("{tool} updates the node group, and EKS replaces every node"));
            }
        }
    }

    /// Each node group is recorded by a command of its own, so only the Auto Scaling groups can show that one is gone.
    fn may_be_unrecorded(&self, estate: &Estate, _declaration: &Declaration, wanted: &str) -> Option<String> {
        let mut ids = estate.all(ResourceKind::Group).values().filter_map(id::from_tags);
        if estate.unlisted(ResourceKind::Group).is_none() && !ids.any(|id| id == wanted) {
            return None;
        }
        let (cluster, name) = id::split(wanted)?;
        Some(format!(
            "it was not recorded; add what `aws eks describe-nodegroup --cluster-name {cluster} --nodegroup-name \
             {name} --output json` prints"
        ))
    }

    fn runs<'f>(&self, live: &'f Fields) -> Option<(ResourceKind, &'f [Str])> {
        Some((ResourceKind::Group, live.value(GROUPS).members()))
    }

    fn copied_template<'f>(&self, live: &'f Fields) -> Option<TemplateRef<'f>> {
        SOURCE.known(live)
    }

    fn rollout(&self, estate: &Estate, _id: &str, live: &Fields) -> Option<Rollout> {
        health::rollout(estate, live)
    }

    fn advise(&self, open: &mut [Finding], ignored: &[Finding], estate: &Estate) {
        advice::advise(open, ignored, estate);
    }
}

pub fn has_custom_image(live: &Fields) -> bool {
    live.text(AMI_TYPE) == Some("CUSTOM")
}

fn why_in_transition(live: &Fields) -> Option<&'static str> {
    match live.text(STATUS)? {
        "CREATING" => Some("EKS is creating it"),
        "UPDATING" => Some("EKS is updating it"),
        "DELETING" => Some("EKS is deleting it"),
        _ => None,
    }
}

/// Terraform removes every label that it does not declare. The other tools do so once they declare any.
fn forbid_other_labels(expected: &mut Expected, live: &Fields, declaration: &Declaration) {
    if declaration.at.format != Format::Terraform && declaration.fields.each(NODE_LABELS).is_empty() {
        return;
    }
    for label in live.each(NODE_LABELS).iter().filter(|label| !is_in_a_gap(declaration, &label.path)) {
        expected.entry(label.path.clone()).or_insert(Want::unset(Layer::Declaration));
    }
}
