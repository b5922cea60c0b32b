//! Every call that fleetdrift makes, with its page size and filters.

use aws_sdk_cloudformation::types::TemplateStage;
use aws_sdk_ec2::types::{Filter, InstanceAttributeName};
use aws_sdk_organizations::operation::list_accounts::ListAccountsOutput;
use futures::FutureExt;
use futures::future::BoxFuture;

use super::api::{Api, WholeXml};
use crate::clouds::api::{self, Answer, Caller, Failure, some};
use crate::clouds::legacy::Call;
use crate::model::{DEFAULT_ALIAS, LATEST_ALIAS, Provider, Str};

impl api::Api for Api {
    fn caller(&self) -> &Caller {
        &self.caller
    }

    fn listings(&self) -> &'static [Call] {
        &[Call::Instances, Call::Volumes, Call::Templates, Call::Versions, Call::Fleets, Call::Groups]
    }

    fn batch(&self, call: Call) -> usize {
        match call {
            // The values of one filter.
            Call::Instances => 200,
            Call::Credits => 1000,
            Call::Parameters => 10,
            _ => 100,
        }
    }

    fn ask<'a>(&'a self, call: Call, about: Option<&'a str>, values: &'a [Str]) -> BoxFuture<'a, Answer> {
        match (call, about) {
            (Call::Instances, filter) => self.instances(filter.map(|filter| (filter, values))).boxed(),
            (Call::Volumes, _) => self.volumes().boxed(),
            (Call::Attribute, Some(instance)) => self.attribute(instance, &values[0]).boxed(),
            (Call::Credits, _) => self.credits(values).boxed(),
            (Call::Templates, _) => self.templates().boxed(),
            (Call::Versions, None) => {
                async { self.versions(None, &[LATEST_ALIAS.into(), DEFAULT_ALIAS.into()]).await }.boxed()
            }
            (Call::Versions, template) => self.versions(template, values).boxed(),
            (Call::Fleets, _) => self.fleets(values).boxed(),
            (Call::Groups, _) => self.groups().boxed(),
            (Call::Refreshes, Some(group)) => self.refreshes(group).boxed(),
            (Call::Parameters, _) => self.parameters(values).boxed(),
            (Call::Aliases, _) => self.aliases().boxed(),
            (Call::Stacks, _) => self.stacks().boxed(),
            (Call::StackResources, Some(stack)) => self.stack_resources(stack).boxed(),
            (Call::StackTemplate, Some(stack)) => self.stack_template(stack).boxed(),
            (Call::Exports, _) => self.exports().boxed(),
            _ => std::future::ready(Err(Failure::unsupported(Provider::Aws, call))).boxed(),
        }
    }
}

fn strings(values: &[impl ToString]) -> Option<Vec<String>> {
    (!values.is_empty()).then(|| values.iter().map(ToString::to_string).collect())
}

impl Api {
    pub async fn identity(&self) -> Result<Str, Failure> {
        let sts = aws_sdk_sts::Client::new(&self.config);
        let answer = self.call(Call::Identity, || sts.get_caller_identity().send()).await?;
        answer.account().map(Str::from).ok_or_else(|| Failure::lasting("GetCallerIdentity named no account".into()))
    }

    pub async fn regions(&self) -> Result<Vec<Str>, Failure> {
        let answer = self.call(Call::Regions, || self.ec2.describe_regions().send()).await?;
        some(Call::Regions, answer.regions().iter().filter_map(|region| region.region_name()).map(Str::from).collect())
    }

    pub async fn accounts(&self) -> Result<Vec<Str>, Failure> {
        let request = aws_sdk_organizations::Client::new(&self.config).list_accounts().max_results(20);
        let mut accounts = Vec::new();
        let take = |page: ListAccountsOutput| accounts.extend(page.accounts.unwrap_or_default());
        self.each_page(Call::Accounts, None, |token| request.clone().set_next_token(token).send(), take).await?;
        // One that is closing, or not yet open, cannot be read. A state that we do not know may be.
        accounts.retain(|account| {
            let state = account.state().map(|state| state.as_str());
            !matches!(state, Some("SUSPENDED" | "CLOSED" | "PENDING_CLOSURE" | "PENDING_ACTIVATION"))
        });
        some(Call::Accounts, accounts.iter().filter_map(|account| account.id()).map(Str::from).collect())
    }

    /// A filter, unlike a list of ids, does not fail on an id that is gone.
    async fn instances(&self, filter: Option<(&str, &[Str])>) -> Answer {
        let literal = |value: &Str| value.replace('\\', r"\\").replace('*', r"\*").replace('?', r"\?");
        let filter = filter.map(|(name, values)| {
            vec![Filter::builder().name(name).set_values(Some(values.iter().map(literal).collect())).build()]
        });
        let request = self.ec2.describe_instances().max_results(1000).include_managed_resources(true);
        let send = |filters, token| request.clone().set_filters(filters).set_next_token(token).send();
        match filter {
            Some(_) => self.pages(Call::Instances, |token| send(filter.clone(), token)).await,
            None => self.long_listing(Call::Instances, "instance-id", send).await,
        }
    }

    async fn volumes(&self) -> Answer {
        let request = self.ec2.describe_volumes().max_results(500).include_managed_resources(true);
        let send = |filters, token| request.clone().set_filters(filters).set_next_token(token).send();
        self.long_listing(Call::Volumes, "volume-id", send).await
    }

    async fn attribute(&self, instance: &str, field: &str) -> Answer {
        let name = InstanceAttributeName::from((field[..1].to_lowercase() + &field[1..]).as_str());
        let request = self.ec2.describe_instance_attribute().instance_id(instance).attribute(name);
        Ok(self.items(&self.call(Call::Attribute, || request.clone().send()).await?))
    }

    /// Without ids, only `unlimited` instances would come back.
    async fn credits(&self, instances: &[Str]) -> Answer {
        let request = self.ec2.describe_instance_credit_specifications().set_instance_ids(strings(instances));
        self.pages(Call::Credits, |token| request.clone().set_next_token(token).send()).await
    }

    async fn templates(&self) -> Answer {
        let request = self.ec2.describe_launch_templates().max_results(200).include_managed_resources(true);
        self.pages(Call::Templates, |token| request.clone().set_next_token(token).send()).await
    }

    /// With no versions, all of the template's. With no template, EC2 takes only `$Latest` and `$Default`.
    async fn versions(&self, template: Option<&str>, versions: &[Str]) -> Answer {
        let request = self.ec2.describe_launch_template_versions().max_results(200).include_managed_resources(true);
        let request = request.set_launch_template_id(template.map(str::to_owned)).set_versions(strings(versions));
        self.pages(Call::Versions, |token| request.clone().set_next_token(token).send()).await
    }

    /// An instant fleet comes back only when it is asked for by id.
    async fn fleets(&self, ids: &[Str]) -> Answer {
        let request = self.ec2.describe_fleets().set_fleet_ids(strings(ids));
        self.pages(Call::Fleets, |token| request.clone().set_next_token(token).send()).await
    }

    async fn groups(&self) -> Answer {
        let request = self.autoscaling.describe_auto_scaling_groups().max_records(100);
        self.pages(Call::Groups, |token| request.clone().set_next_token(token).send()).await
    }

    /// The newest comes first, and only that one can be running.
    async fn refreshes(&self, group: &str) -> Answer {
        let request = self.autoscaling.describe_instance_refreshes().auto_scaling_group_name(group).max_records(1);
        Ok(self.items(&self.call(Call::Refreshes, || request.clone().send()).await?))
    }

    async fn parameters(&self, names: &[Str]) -> Answer {
        let request = aws_sdk_ssm::Client::new(&self.config).get_parameters().set_names(strings(names));
        Ok(self.items(&self.call(Call::Parameters, || request.clone().send()).await?))
    }

    fn cloudformation(&self) -> aws_sdk_cloudformation::Client {
        aws_sdk_cloudformation::Client::from_conf(
            aws_sdk_cloudformation::config::Builder::from(&self.config).interceptor(WholeXml).build(),
        )
    }

    async fn stacks(&self) -> Answer {
        let request = self.cloudformation().describe_stacks();
        self.pages(Call::Stacks, |token| request.clone().set_next_token(token).send()).await
    }

    /// Not DescribeStackResources, which stops at 100.
    async fn stack_resources(&self, stack: &str) -> Answer {
        let request = self.cloudformation().list_stack_resources().stack_name(stack);
        self.pages(Call::StackResources, |token| request.clone().set_next_token(token).send()).await
    }

    /// As it was deployed, with its macros expanded.
    async fn stack_template(&self, stack: &str) -> Answer {
        let request = self.cloudformation().get_template().stack_name(stack).template_stage(TemplateStage::Processed);
        Ok(self.items(&self.call(Call::StackTemplate, || request.clone().send()).await?))
    }

    async fn exports(&self) -> Answer {
        let request = self.cloudformation().list_exports();
        self.pages(Call::Exports, |token| request.clone().set_next_token(token).send()).await
    }

    async fn aliases(&self) -> Answer {
        let request = aws_sdk_kms::Client::new(&self.config).list_aliases().limit(100);
        self.pages(Call::Aliases, |token| request.clone().set_marker(token).send()).await
    }
}
