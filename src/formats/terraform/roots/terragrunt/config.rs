//! Evaluates a unit's file and those that it includes, and merges them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::super::constants::Constants;
use super::UNIT_FILE;
use super::functions::Place;
use crate::files::without_dots;
use crate::formats::terraform::code::Setting;
use crate::formats::terraform::files::Reading;
use crate::formats::terraform::hcl::{Block, Body, Budget, Value};
use crate::model::{Location, Problem, Str};

/// What one file says, or several that are merged.
#[derive(Default)]
pub struct Config {
    pub source: Option<Value>,
    pub remote_state: Option<Setting>,
    /// By name.
    pub generated: BTreeMap<Str, Generated>,
    pub extra_arguments: BTreeMap<Str, BTreeMap<Str, Value>>,
    pub inputs: Inputs,
    pub included_folders: Vec<PathBuf>,
    /// Where a file is named that could not be read, and so may say anything.
    pub unread: Option<Location>,
    pub errors: Vec<Problem>,
}

pub struct Generated {
    pub values: BTreeMap<Str, Value>,
    /// Where its contents start.
    pub at: Location,
    /// The text of the file that it is written in, if its contents cannot be worked out.
    pub written_in: String,
}

#[derive(Default)]
pub struct Inputs {
    pub settings: BTreeMap<Str, Setting>,
    /// Their names are not known, so they may override any that is included.
    are_unknown: bool,
}

/// The evaluation of one unit.
pub struct Evaluation<'a> {
    pub unit_folder: &'a Path,
    pub repository: PathBuf,
    pub reading: &'a Reading,
    budget: Budget,
    /// What `read_terragrunt_config` has given.
    other_configs: RefCell<HashMap<PathBuf, Value>>,
}

struct Include {
    name: Str,
    path: PathBuf,
    strategy: Str,
}

impl<'a> Evaluation<'a> {
    pub fn new(unit_folder: &'a Path, repository: PathBuf, reading: &'a Reading) -> Self {
        Self { unit_folder, repository, reading, budget: Budget::new(), other_configs: RefCell::default() }
    }

    pub fn unit(&self) -> Config {
        let path = self.unit_folder.join(UNIT_FILE);
        let mut merged = Config::default();
        let Some(body) = merged.body(&path, self.reading) else { return merged };
        let includes = self.includes(&body, &mut merged);

        let mut exposed = HashMap::new();
        let mut parents = Vec::new();
        for include in &includes {
            let Some(body) = merged.body(&include.path, self.reading) else { continue };
            let folder = include.path.parent().unwrap_or(self.unit_folder);
            let place = Place { folder: self.unit_folder, includes: vec![(include.name.clone(), folder)] };
            let (config, value) = self.file(&body, &include.path, &place, HashMap::new());
            if include.name.is_empty() {
                let members = value.entries().into_iter().flatten();
                exposed.extend(members.map(|(name, member)| (("include".into(), name.clone()), member.clone())));
            }
            exposed.insert(("include".into(), include.name.clone()), value);
            if folder != self.unit_folder {
                merged.included_folders.push(folder.into());
            }
            parents.push((config, &include.strategy));
        }
        let folders = includes.iter().filter_map(|include| Some((include.name.clone(), include.path.parent()?)));
        let place = Place { folder: self.unit_folder, includes: folders.collect() };
        let (mut config, _) = self.file(&body, &path, &place, exposed);
        for (parent, strategy) in parents.into_iter().rev().filter(|(_, strategy)| **strategy != "no_merge") {
            config.inherit(parent, *strategy == "deep");
        }
        Config { included_folders: merged.included_folders, unread: merged.unread, errors: merged.errors, ..config }
    }

    fn includes(&self, body: &Body, merged: &mut Config) -> Vec<Include> {
        let place = Place { folder: self.unit_folder, includes: Vec::new() };
        let functions = |name: &str, arguments: &[Value]| self.call(name, arguments, &place);
        let mut scope = Constants::new(&body.blocks, self.unit_folder, self.reading, &self.budget);
        scope.functions = Some(&functions);
        let mut includes = Vec::new();
        for block in body.blocks_of("include") {
            let values = scope.values(&block.body);
            let Some(path) = values.get("path").and_then(Value::text) else {
                merged.unread = Some(block.at.clone());
                continue;
            };
            includes.push(Include {
                name: label(block),
                path: without_dots(&self.unit_folder.join(path.as_str())),
                strategy: values.get("merge_strategy").and_then(Value::text).unwrap_or_default(),
            });
        }
        includes
    }

    /// What `read_terragrunt_config` gives.
    pub fn other_config(&self, path: &Path) -> Value {
        if let Some(known) = self.other_configs.borrow().get(path) {
            return known.clone();
        }
        let name = self.reading.name(path);
        self.other_configs.borrow_mut().insert(path.into(), Value::unknown(format!("{name} reads itself")));
        let place = Place { folder: path.parent().unwrap_or(self.unit_folder), includes: Vec::new() };
        let value = match self.reading.body(path) {
            Ok(body) => self.file(&body, path, &place, HashMap::new()).1,
            Err(problem) => Value::unknown(problem.to_string()),
        };
        self.other_configs.borrow_mut().insert(path.into(), value.clone());
        value
    }

    /// What a file says, and the value that other files see of it.
    fn file(&self, body: &Body, path: &Path, place: &Place, named: HashMap<(Str, Str), Value>) -> (Config, Value) {
        let functions = |name: &str, arguments: &[Value]| self.call(name, arguments, place);
        let mut scope = Constants::new(&body.blocks, place.folder, self.reading, &self.budget);
        scope.functions = Some(&functions);
        scope.named = named;

        let mut config = Config::default();
        for block in &body.blocks {
            match block.kind.as_str() {
                "terraform" => config.add_terraform(block, &scope),
                "remote_state" => {
                    let value = Value::map(scope.values(&block.body));
                    config.remote_state = Some(Setting { value, at: block.at.clone() });
                }
                "generate" => {
                    let at = block.body.argument("contents").map_or(&block.at, |contents| &contents.at);
                    config.generated.insert(label(block), self.generated(scope.values(&block.body), at, path));
                }
                _ => {}
            }
        }
        if let Some(argument) = body.argument("remote_state") {
            config.remote_state = Some(Setting { value: scope.value(&argument.expression), at: argument.at.clone() });
        }
        if let Some(argument) = body.argument("generate") {
            for (name, values) in scope.value(&argument.expression).entries().into_iter().flatten() {
                let values = values.entries().cloned().unwrap_or_default();
                config.generated.insert(name.clone(), self.generated(values, &argument.at, path));
            }
        }
        let inputs = config.add_inputs(body, &scope);
        let value = config.as_value(scope.all_locals(), inputs);
        (config, value)
    }

    fn generated(&self, values: BTreeMap<Str, Value>, at: &Location, path: &Path) -> Generated {
        let mut written_in = String::new();
        if !values.get("contents").is_some_and(Value::is_known) {
            written_in = String::from_utf8_lossy(&self.reading.file(path).unwrap_or_default()).into_owned();
        }
        Generated { values, at: at.clone(), written_in }
    }
}

fn label(block: &Block) -> Str {
    block.labels.first().cloned().unwrap_or_default()
}

impl Config {
    fn body(&mut self, path: &Path, reading: &Reading) -> Option<std::sync::Arc<Body>> {
        match reading.body(path) {
            Ok(body) => Some(body),
            Err(problem) => {
                self.unread = Some(Location { file: reading.name(path), line: 0 });
                self.errors.push(problem);
                None
            }
        }
    }

    fn add_terraform(&mut self, block: &Block, scope: &Constants) {
        self.source = block.body.argument("source").map(|source| scope.value(&source.expression));
        for arguments in block.body.blocks_of("extra_arguments") {
            self.extra_arguments.insert(label(arguments), scope.values(&arguments.body));
        }
    }

    fn add_inputs(&mut self, body: &Body, scope: &Constants) -> Value {
        let Some(argument) = body.argument("inputs") else { return Value::map(BTreeMap::new()) };
        let inputs = scope.value(&argument.expression);
        self.inputs.are_unknown = inputs.entries().is_none();
        for (name, value) in inputs.entries().into_iter().flatten() {
            let line = argument.expression.line_of_key(name).unwrap_or(argument.at.line);
            let at = Location { file: argument.at.file.clone(), line };
            self.inputs.settings.insert(name.clone(), Setting { value: value.clone(), at });
        }
        inputs
    }

    fn as_value(&self, locals: Value, inputs: Value) -> Value {
        let generated = self.generated.iter().map(|(name, one)| (name.clone(), Value::map(one.values.clone())));
        let mut members = BTreeMap::from([
            (Str::from("locals"), locals),
            (Str::from("inputs"), inputs),
            (Str::from("generate"), Value::map(generated.collect())),
        ]);
        if let Some(remote_state) = &self.remote_state {
            members.insert("remote_state".into(), remote_state.value.clone());
        }
        if let Some(source) = &self.source {
            members.insert("terraform".into(), Value::map(BTreeMap::from([("source".into(), source.clone())])));
        }
        Value::map(members)
    }

    /// Takes from an included file whatever this one does not say.
    fn inherit(&mut self, parent: Self, is_deep: bool) {
        self.source = self.source.take().or(parent.source);
        self.remote_state = self.remote_state.take().or(parent.remote_state);
        for (name, generated) in parent.generated {
            self.generated.entry(name).or_insert(generated);
        }
        for (name, arguments) in parent.extra_arguments {
            self.extra_arguments.entry(name).or_insert(arguments);
        }
        if self.inputs.are_unknown {
            return;
        }
        self.inputs.are_unknown = parent.inputs.are_unknown;
        if is_deep && parent.inputs.are_unknown {
            self.inputs.settings.retain(|_, setting| setting.value.text().is_some());
        }
        for (name, inherited) in parent.inputs.settings {
            match self.inputs.settings.get_mut(&name) {
                Some(own) if is_deep => own.value = merged_deeply(&inherited.value, &own.value),
                Some(_) => {}
                None => {
                    self.inputs.settings.insert(name, inherited);
                }
            }
        }
    }
}

/// Lists are joined, and maps are merged by key.
fn merged_deeply(parent: &Value, child: &Value) -> Value {
    match (parent, child) {
        (Value::List(first), Value::List(second)) => Value::list([&first[..], &second[..]].concat()),
        (Value::Map(inherited), Value::Map(own)) => {
            let mut merged = BTreeMap::clone(inherited);
            for (key, value) in own.iter() {
                let value = inherited.get(key).map_or(value.clone(), |parent| merged_deeply(parent, value));
                merged.insert(key.clone(), value);
            }
            Value::map(merged)
        }
        (Value::Unknown(_), Value::List(_) | Value::Map(_)) => parent.clone(),
        _ => child.clone(),
    }
}
