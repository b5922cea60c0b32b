//! What comparing needs to know of a kind.

use std::borrow::Cow;

use super::lineage::{Launcher, TemplateRef};
use super::preview::{Launching, Protection};
use super::{Inspection, Machine, Mismatch, Remedy, Target, VerdictBuilder};
use crate::model::{
    Action, Declaration, Difference, Effect, Estate, Fields, Finding, FindingKind, Image, Kind, Need, Owner, Path,
    ResourceKind, Rollout, Seen, Str, Time, Value,
};

pub const UNREPORTED: &str = "the API's answer does not include it";

/// A kind must say how a declaration of it is compared. The other methods suit a plain resource as they are.
pub trait Compared {
    /// Works out what the declaration asks for, and hands that to a [`Comparison`](super::Comparison).
    /// [`declared::compare_as_written`](super::declared::compare_as_written) does so for a plain resource.
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder);

    /// Judges a live resource by what owns it, where no declaration says all that is wanted. `declarations` are the
    /// ones that are bound to it. `None` leaves it out of the report.
    fn compare_undeclared(&self, _target: &Target, _declarations: &[&Declaration]) -> Option<VerdictBuilder> {
        None
    }

    /// Looks for what is wrong with a live resource whatever is declared of it, such as a launch that would fail.
    fn inspect(&self, _target: &Target, _inspection: &mut Inspection) {}

    /// Whether [`Self::inspect`] looks for this kind of finding, and the estate has what that takes.
    fn can_inspect_for(&self, _kind: FindingKind, _estate: &Estate) -> bool {
        false
    }

    /// For an instance: what it runs.
    fn machine<'f>(&self, _live: &'f Fields) -> Option<Machine<'f>> {
        None
    }

    /// For an instance: when it first started.
    fn first_launched_at(&self, _live: &Fields) -> Option<Time> {
        None
    }

    /// For an instance: what is known of an image that one runs.
    fn image(&self, _estate: &Estate, id: &str) -> Image {
        Image::unknown(id)
    }

    /// The live value at a path. If it takes a call of its own, this asks for it in `needs`.
    fn observe<'a>(&self, target: &Target<'a>, path: &Path, _needs: &mut Vec<Need>) -> Cow<'a, Value> {
        listed_value(target.live, path)
    }

    /// The live value at a path inside one record of a list.
    fn observe_in_record<'r>(&self, _target: &Target, record: &'r Fields, path: &Path) -> Cow<'r, Value> {
        listed_value(record, path)
    }

    /// An expected value in the form that the resource reports it, such as an id for a name.
    fn resolve<'v>(&self, _target: &Target, _path: &Path, value: &'v Value, _needs: &mut Vec<Need>) -> Cow<'v, Value> {
        Cow::Borrowed(value)
    }

    /// The least disruptive way that the cloud allows to make live match.
    fn remedy(&self, _target: &Target, mismatch: &Mismatch) -> Remedy {
        Remedy::of(mismatch.path.field)
    }

    /// Adds what only the kind can say of a difference, once it has been described.
    fn amend(&self, _target: &Target, _mismatch: &Mismatch, _difference: &mut Difference) {}

    /// What a change does where a specification says only that it depends.
    fn conditional_update(&self, _target: &Target, _mismatch: &Mismatch) -> Action {
        Action::MayReplace
    }

    /// Whether these values make a tool replace the resource for a field that it otherwise updates.
    fn forces_replacement(&self, _target: &Target, _mismatch: &Mismatch) -> bool {
        false
    }

    /// What a new resource would not have of this one, as in "the volume's data".
    fn lost_when_replaced(&self, _live: &Fields) -> Option<String> {
        None
    }

    /// Whether it is stopped, so that a change that needs a stop can be made at once.
    fn is_stopped(&self, _live: &Fields) -> bool {
        false
    }

    /// For one that is still listed though it is gone: the word for its state.
    fn final_state<'f>(&self, _live: &'f Fields) -> Option<&'f str> {
        None
    }

    /// What each of its ids starts with, to point out a name that was written in place of one.
    fn id_prefix(&self) -> Option<&'static str> {
        None
    }

    /// Another text that a declaration may give in place of its id.
    fn alias<'f>(&self, _live: &'f Fields) -> Option<&'f str> {
        None
    }

    /// The id of the request that it fulfils, by which a declaration of that request owns it.
    fn request_id<'f>(&self, _live: &'f Fields) -> Option<&'f str> {
        None
    }

    /// Why recordings that lack this declared resource do not prove that it is gone.
    fn may_be_unrecorded(&self, _estate: &Estate, _declaration: &Declaration, _id: &str) -> Option<String> {
        None
    }

    /// Whether resources of this kind launch instances from templates.
    fn launches(&self) -> bool {
        false
    }

    /// How this one launches them. `None` if it no longer does.
    fn launcher<'a>(&self, _estate: &'a Estate, _id: &'a str, _live: &'a Fields) -> Option<Launcher<'a>> {
        None
    }

    /// The kind and the ids of the launchers that it runs for itself, as a node group does its Auto Scaling group.
    fn runs<'f>(&self, _live: &'f Fields) -> Option<(ResourceKind, &'f [Str])> {
        None
    }

    /// The template version that it was given, if it launches from a copy of that, as a node group does.
    fn copied_template<'f>(&self, _live: &'f Fields) -> Option<TemplateRef<'f>> {
        None
    }

    /// Its replacement of its own members, if one is under way or the last one did not succeed.
    fn rollout(&self, _estate: &Estate, _id: &str, _live: &Fields) -> Option<Rollout> {
        None
    }

    /// For a kind whose resources have members.
    fn launching(&self) -> &'static Launching {
        Launching::NONE
    }

    /// Who launched it, whoever declares it.
    fn owner(&self, _target: &Target) -> Option<Owner> {
        None
    }

    /// What can keep a change from having this effect on it.
    fn protection(&self, _effect: Effect) -> Option<Protection> {
        None
    }

    /// What this effect would take with it. `successor` declares what takes its place, if anything does.
    fn losses(&self, _target: &Target, _effect: Effect, _successor: Option<&Declaration>) -> Vec<Str> {
        Vec::new()
    }

    /// Whether its resources say which template version they were launched from.
    fn shows_lineage(&self) -> bool {
        false
    }

    /// The id of that template, and the number of that version.
    fn launched_from<'f>(&self, _live: &'f Fields) -> Option<(&'f str, u64)> {
        None
    }

    /// The ids of the resources that pass their tags on to it.
    fn tagged_by<'f>(&self, _live: &'f Fields) -> Vec<&'f str> {
        Vec::new()
    }

    /// What is wanted, under the paths by which the resource shows it. `inherited` is its template version's data.
    fn wanted(&self, declared: &Fields, _inherited: &Fields, _live: &Fields) -> Fields {
        declared.clone()
    }

    /// Gives its own open findings their commands and warnings, once the ignore rules have been applied.
    fn advise(&self, _open: &mut [Finding], _ignored: &[Finding], _estate: &Estate) {}
}

/// The value at a path of an answer that has all of a resource's fields.
pub fn listed_value<'f>(fields: &'f Fields, path: &Path) -> Cow<'f, Value> {
    if let Some(value) = fields.at(path) {
        return Cow::Borrowed(value);
    }
    let field = path.field;
    if let Seen::Never(reason) = field.seen {
        return Cow::Owned(Value::unknown(reason));
    }
    if field.optional || field.kind == Kind::Records {
        return Cow::Owned(Value::None);
    }
    Cow::Owned(Value::unknown(UNREPORTED))
}

/// Whether these are the fields of an instance that is still listed though it has been terminated.
pub fn is_gone(live: &Fields) -> bool {
    ResourceKind::Instance.in_clouds().iter().any(|instance| instance.final_state(live).is_some())
}
