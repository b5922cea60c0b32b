//! A CloudFormation template's resources into declarations.

use std::collections::HashSet;

use super::names::Names;
use super::{Mover, Type};
use crate::document::{Data, Node, Str, Unknown};
use crate::formats::stacks::expansion::{Expansion, not_deployed};
use crate::formats::stacks::{Expanded, Live, LogicalId, Template, TemplateOrigin};
use crate::formats::template::{Evaluator, RECORD, Unrolled, Upcoming, call};
use crate::model::{Declaration, Entry, Format, Gap, Identity, LookedUp, Path, Stack, Value};

pub fn logical_ids(template: &Template) -> Vec<LogicalId> {
    let names = Names::new(template, None);
    names.use_defaults.set(true);
    let resources = Evaluator::new(&template.body, &names).unrolled(&template.body["Resources"]);
    resources.entries.iter().filter_map(|(name, resource)| LogicalId::of(name, resource)).collect()
}

pub fn all(template: &Template, live: Option<Live>) -> Expanded {
    let names = Names::new(template, live);
    let evaluator = Evaluator::new(&template.body, &names).with_upcoming(template.upcoming.as_deref());
    names.use_defaults.set(live.is_none());
    let resources = evaluator.unrolled(&template.body["Resources"]);
    names.use_defaults.set(false);

    let mut declarer = Declarer {
        expansion: Expansion::new(template, &evaluator, &names.index, live),
        names: &names,
        moved: moved_properties(&resources),
        rewriting_macro: rewriting_macro(template),
    };
    declarer.check_listing(resources.failure.clone());
    for (name, resource) in &resources.entries {
        if declarer.add(name, resource).is_err() {
            break;
        }
    }
    Expanded { wants_exports: names.wants_exports.get(), ..declarer.expansion.finish() }
}

struct Declarer<'a> {
    expansion: Expansion<'a>,
    names: &'a Names<'a>,
    moved: HashSet<Moved<'a>>,
    rewriting_macro: Option<&'a str>,
}

/// A property of a resource that another resource moves.
#[derive(PartialEq, Eq, Hash)]
struct Moved<'a> {
    logical_id: &'a str,
    property: &'a str,
    by_type: &'a str,
}

impl Declarer<'_> {
    /// Reports a template whose resources cannot all be listed. `failure` is why a loop could not be written out.
    fn check_listing(&mut self, mut failure: Option<Unknown>) {
        let Template { context, body, .. } = self.expansion.template;
        let resources = &body["Resources"];
        if !matches!(resources.data, Data::Map(_)) {
            self.expansion.problems.errors.push(context.problem(body.line, "the template has no Resources"));
        }
        if failure.is_none() && resources.get("Fn::Transform").is_some() {
            failure = Some("a macro adds them at deployment".into());
        }
        self.expansion.has_macro = self.rewriting_macro.is_some();
        self.expansion.may_lack_resources = self.expansion.has_macro || failure.is_some();
        let Some(why) = failure else { return };
        let message = match self.expansion.live {
            Some(_) => format!("some resources are not compared: {why}"),
            None => format!("without its stack, some resources cannot be listed: {why}"),
        };
        self.expansion.problems.warnings.push(context.problem(resources.line, message));
    }

    fn add(&mut self, name: &Str, resource: &Node) -> Result<(), Unknown> {
        let Some((kind, of_type)) = resource["Type"].text().and_then(Type::named) else {
            self.expansion.pass_over(name, resource);
            return Ok(());
        };
        if self.expansion.is_left_out(name, resource) {
            return Ok(());
        }
        self.expansion.make_room(name, resource)?;
        let mut declaration = self.expansion.begin(Format::CloudFormation, kind, name.clone(), resource);
        if let Some(Live { stack, .. }) = self.expansion.live {
            let id = self.expansion.deployed(name, resource).and_then(|deployed| deployed.physical_id.clone());
            declaration.identity = id.map_or_else(|| not_deployed(stack), Identity::Id);
        }
        self.read_properties(of_type, resource, &mut declaration)?;
        if let Some(Live { stack, .. }) = self.expansion.live {
            declaration.policy.looked_up = images_looked_up(stack, &resource["Properties"]);
            // That leaves out one in a branch that is not taken, and one whose value is withheld.
            let is_used = |image: &str| declaration.fields.entries().iter().any(|one| one.value.text() == Some(image));
            declaration.policy.looked_up.retain(|parameter| is_used(&parameter.deployed));
        }
        if let Some(read_update_policy) = of_type.read_update_policy {
            read_update_policy(&self.expansion.evaluator.evaluate(&resource["UpdatePolicy"]), &mut declaration.policy);
        }
        if let Some(name) = self.rewriting_macro {
            declaration.policy.busy = Some(format!(
                "the macro {name:.100} may rewrite any of it; \
                give --stack NAME alone, to use the template as it was deployed"
            ));
        } else {
            self.expansion.check_keys(resource, &mut declaration);
        }
        self.warn_of_undefined_names(resource, &declaration)?;
        declaration.body = self.expansion.body(name, resource)?;
        // The body evaluates branches that are not taken, whose undefined names do not matter.
        self.names.undefined.take();
        self.expansion.declarations.push(declaration);
        Ok(())
    }

    fn read_properties(
        &mut self,
        of_type: &Type,
        resource: &Node,
        declaration: &mut Declaration,
    ) -> Result<(), Unknown> {
        let evaluator = self.expansion.evaluator;
        evaluator.encoded_garbled.set(false);
        let mut properties = evaluator.evaluate(&resource["Properties"]);
        let mut stack_tags = Vec::new();
        if let Some(Live { stack, .. }) = self.expansion.live {
            let declares_tags = ["Tags", "TagSpecifications"].iter().any(|key| !properties[key].is_null());
            declaration.policy.extra_tags_drift = declares_tags && stack.tags.is_some();
            stack_tags = self.stack_tags(of_type, stack, declaration);
        }
        of_type.schema.bind_contribution(&properties, declaration);
        if let Some(own_type) = of_type.tagged_as {
            keep_own_tags(&mut properties, own_type, declaration);
        }
        for mover in of_type.movers {
            for property in mover.properties {
                if self.moved.contains(&Moved { logical_id: &declaration.at.address, property, by_type: mover.name }) {
                    properties.set(property, Node::unknown(resource.line, mover.reason));
                }
            }
        }
        let digester = &self.expansion.template.context.options.digester;
        let mut reader = of_type.schema.read(Format::CloudFormation, &properties, digester);
        // Of two entries for one tag the later wins, and that must be the resource's own.
        reader.entries.splice(0..0, stack_tags);
        self.expansion.fill(declaration, reader)?;
        declaration.policy.garbled = self.names.garbled.get();
        declaration.policy.garbled_user_data = evaluator.encoded_garbled.get();
        Ok(())
    }

    /// The stack's tags as entries, if they always reach this type. Otherwise the declaration tolerates them.
    fn stack_tags(&self, of_type: &Type, stack: &Stack, declaration: &mut Declaration) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (key, value) in stack.tags.iter().flatten() {
            self.names.note_returned(key);
            self.names.note_returned(value);
            match of_type.stack_tags {
                Some(field) => entries.push(Entry::new(Path::new(field, key), Value::Text(value.clone()))),
                None => declaration.policy.tolerated_tags.push(key.clone()),
            }
        }
        entries
    }

    /// Warns of the names that the resource uses and the template does not define.
    fn warn_of_undefined_names(&mut self, resource: &Node, declaration: &Declaration) -> Result<(), Unknown> {
        let context = &self.expansion.template.context;
        let warnings = &mut self.expansion.problems.warnings;
        let name = &declaration.at.address;
        for undefined in self.names.undefined.take() {
            self.expansion.evaluator.budget.spend(RECORD, 0)?;
            warnings.push(context.problem(resource.line, format!("{name}: the template defines no {undefined}")));
        }
        Ok(())
    }
}

/// The parameters of SSM type that these properties use, and that gave an image at the last deployment.
fn images_looked_up(stack: &Stack, properties: &Node) -> Vec<LookedUp> {
    let mut all = Vec::new();
    for (name, parameter) in &stack.parameters {
        let Some(image) = parameter.image() else { continue };
        let moved = Upcoming { parameters: [(name.clone(), Ok(Data::Null))].into(), ..Upcoming::default() };
        if moved.reaches(properties) {
            all.push(LookedUp { name: parameter.value.clone(), deployed: image.into() });
        }
    }
    all
}

fn moved_properties<'a>(resources: &'a Unrolled) -> HashSet<Moved<'a>> {
    let movers: Vec<&Mover> = Type::all().flat_map(|(_, of_type)| of_type.movers).collect();
    let mut moved = HashSet::new();
    for (_, resource) in &resources.entries {
        let Some(mover) = movers.iter().find(|mover| resource["Type"].text() == Some(mover.name)) else { continue };
        let properties = &resource["Properties"];
        let Some(logical_id) = call(&properties[mover.refers_by]).and_then(|(_, name)| name.text()) else { continue };
        for property in mover.properties.iter().filter(|property| !properties[property].is_null()) {
            moved.insert(Moved { logical_id, property, by_type: mover.name });
        }
    }
    moved
}

/// `TagSpecifications` can also tag what a resource launches, which the resource does not show.
fn keep_own_tags(properties: &mut Node, own_type: &str, declaration: &mut Declaration) {
    let is_for_others = |item: &Node| item["ResourceType"].text().is_some_and(|tagged| tagged != own_type);
    if !properties["TagSpecifications"].items().iter().any(is_for_others) {
        return;
    }
    let all = properties.take("TagSpecifications");
    let line = all.line;
    let own = all.into_items().into_iter().filter(|item| !is_for_others(item)).collect();
    properties.set("TagSpecifications", Node::list(line, own));
    declaration.gaps.push(Gap {
        field: "TagSpecifications".into(),
        reason: "the tags that it gives other resources are not returned".into(),
        meant: None,
    });
}

/// A macro that has yet to run on this template. AWS's own transforms leave the types that we compare as they are.
fn rewriting_macro(template: &Template) -> Option<&str> {
    if template.origin == TemplateOrigin::Api {
        return None;
    }
    let transform = &template.body["Transform"];
    let mut names = transform.items().iter().chain([transform]).filter_map(|one| one.text().or(one["Name"].text()));
    names.find(|name| !name.starts_with("AWS::"))
}
