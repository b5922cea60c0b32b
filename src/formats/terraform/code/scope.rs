//! What the names in an expression stand for. Each value is worked out when it is first asked for, and once.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use super::super::address::{Address, Key, block_name};
use super::super::hcl::{self, Argument, Block, Budget, Scope, Step, Value};
use super::Given;
use super::expansion::{Each, Expansion, Repeat};
use super::references::Stored;
use super::suppliers::ProvenanceKey;
use super::tree::{Called, literal_text};
use crate::document::{Str, Unknown};
use crate::model::Provenance;

/// Nested calls with a `count` multiply, and each instance takes memory.
const STEPS_PER_MODULE: usize = 20;

/// One workspace's code, beside its state.
pub struct Evaluation<'a> {
    pub given: &'a Given<'a>,
    pub stored: Stored<'a>,
    pub budget: Budget,
    pub provenances: RefCell<HashMap<ProvenanceKey, Arc<Provenance>>>,
    modules: RefCell<HashMap<Address, Rc<ModuleInstance<'a>>>>,
}

pub struct ModuleInstance<'a> {
    pub called: &'a Called,
    pub address: Address,
    /// `None` for the root.
    pub call: Option<Call<'a>>,
    /// By the name that refers to it.
    values: RefCell<HashMap<Str, Value>>,
    /// By the name of the block.
    expansions: RefCell<HashMap<Str, Rc<Expansion>>>,
}

pub struct Call<'a> {
    pub caller: Rc<ModuleInstance<'a>>,
    pub block: &'a Block,
    each: Each,
}

/// Where an expression stands.
#[derive(Clone)]
pub struct Site<'e, 'a> {
    pub evaluation: &'e Evaluation<'a>,
    pub module: Rc<ModuleInstance<'a>>,
    pub each: Each,
    /// Those of the `dynamic` blocks around it, from the outside in.
    pub iterators: Vec<(Str, Value)>,
}

pub fn object<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(Arc::new(entries.into_iter().map(|(name, value)| (name.into(), value)).collect()))
}

impl<'a> Evaluation<'a> {
    pub fn new(given: &'a Given<'a>, stored: Stored<'a>) -> Self {
        Self { given, stored, budget: Budget::new(), provenances: RefCell::default(), modules: RefCell::default() }
    }

    pub fn root(&self) -> Site<'_, 'a> {
        self.site_in(self.module(Address::default(), &self.given.code.calls[0], None))
    }

    fn site_in(&self, module: Rc<ModuleInstance<'a>>) -> Site<'_, 'a> {
        Site { evaluation: self, module, each: Each::NONE, iterators: Vec::new() }
    }

    fn module(&self, address: Address, called: &'a Called, call: Option<Call<'a>>) -> Rc<ModuleInstance<'a>> {
        let mut modules = self.modules.borrow_mut();
        let new = |address: &Address| {
            let address = address.clone();
            Rc::new(ModuleInstance {
                called,
                address,
                call,
                values: RefCell::default(),
                expansions: RefCell::default(),
            })
        };
        modules.entry(address).or_insert_with_key(new).clone()
    }
}

impl<'e, 'a> Site<'e, 'a> {
    pub fn block(&self, name: &str) -> Option<&'a Block> {
        let called: &'a Called = self.module.called;
        called.module.get(name)
    }

    pub fn value_of(&self, argument: &Argument) -> Value {
        hcl::evaluate(&argument.expression, self)
    }

    /// In one instance of a block of the same module.
    pub fn within(&self, each: Each) -> Self {
        Self { each, ..self.in_module() }
    }

    /// In the same module, outside any block.
    fn in_module(&self) -> Self {
        self.evaluation.site_in(self.module.clone())
    }

    /// In the block that calls this module.
    pub fn at_call(&self) -> Option<(Self, &'a Block)> {
        let call = self.module.call.as_ref()?;
        Some((Self { each: call.each.clone(), ..self.evaluation.site_in(call.caller.clone()) }, call.block))
    }

    /// In one instance of a module that this one calls. `None` if it is not on disk.
    pub fn in_called(&self, name: &str, each: Each) -> Option<Self> {
        let called = &self.evaluation.given.code.calls[*self.module.called.children.get(name)?];
        if !self.budget().spend(STEPS_PER_MODULE) {
            return None;
        }
        let address = self.module.address.with(name, each.key.clone());
        let call = Call { caller: self.module.clone(), block: self.block(name)?, each };
        Some(self.evaluation.site_in(self.evaluation.module(address, called, Some(call))))
    }

    pub fn expansion(&self, name: &str, block: &Block) -> Rc<Expansion> {
        if let Some(known) = self.module.expansions.borrow().get(name) {
            return known.clone();
        }
        let circular = Expansion { repeat: Repeat::of(block), instances: Err(refers_to_itself(name)) };
        self.module.expansions.borrow_mut().insert(name.into(), Rc::new(circular));
        let expansion = Rc::new(Expansion::of(block, &self.in_module()));
        self.module.expansions.borrow_mut().insert(name.into(), expansion.clone());
        expansion
    }

    /// Works a value of this module out once.
    pub fn remembered(&self, name: &str, work_out: impl FnOnce(&Self) -> Value) -> Value {
        if let Some(known) = self.module.values.borrow().get(name) {
            return known.clone();
        }
        self.module.values.borrow_mut().insert(name.into(), Value::Unknown(refers_to_itself(name)));
        let value = work_out(&self.in_module());
        self.module.values.borrow_mut().insert(name.into(), value.clone());
        value
    }

    fn local(&self, name: &str) -> Value {
        self.remembered(&block_name("local", name), |site| match site.module.called.module.local(name) {
            Some(local) => site.value_of(local),
            None => not_declared(&block_name("local", name)),
        })
    }

    fn variable(&self, name: &str) -> Value {
        let full_name = block_name("var", name);
        self.remembered(&full_name, |site| {
            let Some(block) = site.block(&full_name) else { return not_declared(&full_name) };
            if is_true(block, "sensitive") || is_true(block, "ephemeral") {
                return sensitive();
            }
            let value = site.given_to_variable(name, block);
            match block.body.argument("type") {
                Some(constraint) => hcl::convert(value, &constraint.expression, site),
                None => value,
            }
        })
    }

    fn given_to_variable(&self, name: &str, block: &Block) -> Value {
        let given = match self.at_call() {
            Some((caller, call)) => call.body.argument(name).map(|argument| caller.value_of(argument)),
            None => match self.evaluation.given.workspace.variables.get(name) {
                Some(setting) => Some(setting.value.clone()),
                // Its default may have been overruled on the command line.
                None => return Value::unknown(format!("no file settles the root variable {name}")),
            },
        };
        let refuses_null = literal_text(block, "nullable").as_deref() == Some("false");
        match (given, block.body.argument("default")) {
            (Some(Value::Null), Some(default)) if refuses_null => self.value_of(default),
            (Some(given), _) => given,
            (None, Some(default)) => self.value_of(default),
            (None, None) => Value::unknown(format!("nothing gives var.{name} a value")),
        }
    }

    fn output(&self, name: &str) -> Value {
        let full_name = block_name("output", name);
        self.remembered(&full_name, |site| match site.block(&full_name) {
            Some(block) if is_true(block, "sensitive") => sensitive(),
            Some(block) => block.body.argument("value").map_or(Value::Null, |value| site.value_of(value)),
            None => not_declared(&full_name),
        })
    }

    fn outputs(&self) -> Value {
        let names = self.module.called.module.named("output").map(|(_, block)| &block.labels[0]);
        let outputs: BTreeMap<Str, Value> = names.map(|name| (name.clone(), self.output(name))).collect();
        let outputs = Value::map(outputs);
        if self.budget().pay_for(&outputs) { outputs } else { Value::unknown("its outputs are too large") }
    }

    /// As [`Scope::look_up`], for the steps after a module's name. One output is worked out without the others, which
    /// may rest on what asks for it.
    fn called_module(&self, name: &str, steps: &[Step]) -> (Value, usize) {
        let Some(block) = self.block(name) else { return (not_declared(name), 0) };
        let expansion = self.expansion(name, block);
        let instance = |key: &Key| self.in_called(name, expansion.each(key)?);
        let named = match (expansion.repeat, steps) {
            (Repeat::Once, [Step::Name(output), ..]) => Some((Key::None, output, 1)),
            (Repeat::Count | Repeat::ForEach, [Step::Index(key), Step::Name(output), ..]) => {
                Key::of_value(key).map(|key| (key, output, 2))
            }
            _ => None,
        };
        let instances = match &expansion.instances {
            Ok(instances) => instances,
            Err(why) => return (Value::Unknown(why.clone()), 0),
        };
        if let Some((key, output, used)) = named
            && let Some(site) = instance(&key)
            && site.block(&block_name("output", output)).is_some()
        {
            return (site.output(output), used);
        }
        let outputs = |key: &Key| match instance(key) {
            Some(site) if !site.module.called.is_incomplete => site.outputs(),
            _ => Value::unknown(format!("{name} cannot be read")),
        };
        (self.remembered(name, |_| expansion.gather(instances.keys(), outputs)), 0)
    }

    /// As [`Scope::look_up`], for the steps after a data source's type.
    fn data_source(&self, type_name: &str, steps: &[Step]) -> (Value, usize) {
        match steps.first() {
            Some(Step::Name(name)) if self.evaluation.stored.has_data_sources => {
                let (value, used) = self.resource(&block_name("data", &block_name(type_name, name)), &steps[1..]);
                (value, 1 + used)
            }
            _ => (Value::unknown(format!("it rests on the data source {type_name}")), 0),
        }
    }

    fn path(&self, name: &str) -> Value {
        match name {
            "module" => Value::String(self.module.called.folder.to_string_lossy().into()),
            "root" => Value::String(".".into()),
            _ => Value::unknown("it depends on where Terraform is run"),
        }
    }

    fn workspace(&self, name: &str) -> Value {
        let workspace = &self.evaluation.given.workspace.name;
        if name != "workspace" || workspace.is_empty() {
            return Value::unknown(format!("terraform.{name} is not known"));
        }
        Value::String(workspace.clone())
    }
}

impl Scope for Site<'_, '_> {
    fn look_up(&self, root: &str, steps: &[Step]) -> (Value, usize) {
        if let Some((_, value)) = self.iterators.iter().rfind(|(name, _)| name == root) {
            return (value.clone(), 0);
        }
        let name = match steps.first() {
            Some(Step::Name(name) | Step::Index(Value::String(name))) => name.as_str(),
            _ => return (Value::unknown(format!("{root} alone is no value")), 0),
        };
        let (value, further_steps) = match (root, name) {
            ("each", "key") | ("count", "index") => (self.each.key.to_value(), 0),
            ("each", "value") => (self.each.value.clone(), 0),
            ("var", _) => (self.variable(name), 0),
            ("local", _) => (self.local(name), 0),
            ("path", _) => (self.path(name), 0),
            ("terraform" | "tofu", _) => (self.workspace(name), 0),
            ("data", _) => self.data_source(name, &steps[1..]),
            ("ephemeral", _) => (sensitive(), 0),
            ("module", _) => self.called_module(&block_name(root, name), &steps[1..]),
            _ => self.resource(&block_name(root, name), &steps[1..]),
        };
        (value, 1 + further_steps)
    }

    fn read_file(&self, path: &str) -> Result<Arc<[u8]>, Unknown> {
        let Given { code, reading, .. } = self.evaluation.given;
        reading.file(&code.calls[0].module.folder.join(path))
    }

    fn budget(&self) -> &Budget {
        &self.evaluation.budget
    }
}

fn is_true(block: &Block, argument: &str) -> bool {
    literal_text(block, argument).as_deref() == Some("true")
}

pub fn sensitive() -> Value {
    Value::Unknown(Unknown::secret(super::super::sensitive::MARKED))
}

pub fn not_declared(name: &str) -> Value {
    Value::unknown(format!("{name} is not declared"))
}

fn refers_to_itself(name: &str) -> Unknown {
    format!("{name} refers to itself").into()
}
