//! What files hold, before references between them are followed.

use std::sync::Arc;

use super::{SourceInfo, crossplane, kustomize, stacks};
use crate::model::{Declaration, NotCompared, Problem, Problems};

const NOT_STATE: &str = "fleetdrift reads Terraform's state or plan, not its configuration; \
    give terraform.tfstate, or the output of `terraform show -json [PLAN]`";

#[derive(Clone, Default)]
pub(super) struct Found {
    pub declarations: Vec<Arc<Declaration>>,
    pub objects: Vec<Arc<crossplane::Object>>,
    pub additions: Vec<super::terraform::Addition>,
    pub templates: Vec<stacks::Template>,
    pub assemblies: Vec<stacks::Assembly>,
    pub kustomizations: Vec<Arc<kustomize::Kustomization>>,
    pub undeployed: Vec<Arc<Declaration>>,
    pub problems: Problems,
    /// Files that were taken to be someone else's, each with the error that it is if it once declared something.
    pub unrecognised: Vec<Problem>,
    /// The folder of each Helm template that has one of our kinds.
    pub charts: Vec<NotCompared>,
    /// There is a resource of a kind that we compare.
    pub has_ours: bool,
    /// A Helm template makes instances.
    pub has_unrendered_instances: bool,
    pub has_terraform_state: bool,
    pub terraform_code_files: usize,
}

impl Found {
    pub fn append(&mut self, mut other: Self) {
        self.declarations.append(&mut other.declarations);
        self.objects.append(&mut other.objects);
        self.additions.append(&mut other.additions);
        self.templates.append(&mut other.templates);
        self.assemblies.append(&mut other.assemblies);
        self.kustomizations.append(&mut other.kustomizations);
        self.undeployed.append(&mut other.undeployed);
        self.problems.append(other.problems);
        self.unrecognised.append(&mut other.unrecognised);
        self.charts.append(&mut other.charts);
        self.has_ours |= other.has_ours;
        self.has_unrendered_instances |= other.has_unrendered_instances;
        self.has_terraform_state |= other.has_terraform_state;
        self.terraform_code_files += other.terraform_code_files;
    }

    /// Says what can be said only of all that a source holds.
    pub fn sum_up(&mut self, source: &SourceInfo, path: &Arc<str>) {
        let problem = |message| Problem { source: Some(source.name.clone()), ..Problem::at(path, 0, message) };
        let has_code = self.terraform_code_files > 0;
        if !self.has_ours && self.problems.errors.is_empty() {
            if has_code && !self.has_terraform_state {
                self.problems.errors.push(problem(NOT_STATE));
                return;
            }
            let nothing = "declares no instance, launch template, fleet or group that fleetdrift reads";
            self.problems.warnings.push(problem(nothing));
        }
        if has_code {
            self.problems.not_compared.push(NotCompared {
                source: source.name.clone(),
                what: ".tf files".into(),
                count: self.terraform_code_files,
                can_be_rendered: true,
                reason: "Terraform's code is not read; to compare what it asks for, give a plan: \
                    terraform plan -out PLAN && terraform show -json PLAN | fleetdrift check -"
                    .into(),
            });
        }
    }
}
