//! Tells what is a team's from what is others', for a filter that names an account, region, source, owner or tag.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::filter::NameOf;
use super::selection::Selection;
use crate::model::{Owner, Problem, Report, Resource, Scope, Subject, UNKNOWN};

#[derive(Clone, Copy, PartialEq)]
pub enum Whose {
    Ours,
    /// It may be the team's, or others', or both.
    Unknown,
    Theirs,
}

impl Whose {
    fn and(self, other: Self) -> Self {
        if self == other { self } else { Self::Unknown }
    }
}

pub struct Team<'a> {
    selection: &'a Selection<'a>,
    /// The ids of its resources and the names of their owners, in each scope that has any.
    names: HashMap<&'a Scope, HashSet<&'a str>>,
    /// The ids and names of the others' resources, and the names of their owners.
    others: HashSet<&'a str>,
    sources: HashMap<&'a str, Whose>,
    files: HashMap<&'a str, Whose>,
    /// Those that have a declaration of the team's.
    own_files: HashSet<&'a str>,
    /// In each file, whose declaration starts at each line.
    lines: HashMap<&'a str, BTreeMap<u32, Whose>>,
    /// The filter asks for sources by name, so a source of another name is others'.
    names_sources: bool,
}

impl<'a> Team<'a> {
    pub fn of(selection: &'a Selection<'a>, report: &'a Report) -> Self {
        let mut team = Self {
            selection,
            names: HashMap::new(),
            others: HashSet::new(),
            sources: HashMap::new(),
            files: HashMap::new(),
            own_files: HashSet::new(),
            lines: HashMap::new(),
            names_sources: false,
        };
        team.names_sources = report.overview.sources.keys().any(|source| team.is_named(source));
        for checked in report.resources() {
            let is_ours = selection.is_of_the_team(&checked.subject);
            team.add(&checked.subject, if is_ours { Whose::Ours } else { Whose::Theirs });
        }
        team
    }

    fn add(&mut self, subject: &'a Subject, whose: Whose) {
        if whose == Whose::Ours {
            let names = self.names.entry(&subject.resource.scope).or_default();
            names.extend(subject.resource.id.as_deref());
            names.insert(subject.owner_or_empty());
            self.own_files.extend(subject.declared.iter().flat_map(|at| [&*at.file, at.read_from()]));
        } else {
            let owner = subject.owner.as_ref().map(|owner| &owner.name);
            self.others.extend(
                subject.resource.id.iter().chain(&subject.resource.name).chain(owner).map(|name| name.as_str()),
            );
        }
        let Some(declared) = &subject.declared else { return };
        let join = |known: &mut Whose| *known = known.and(whose);
        join(self.sources.entry(&declared.source).or_insert(whose));
        join(self.files.entry(&declared.file).or_insert(whose));
        join(self.files.entry(declared.read_from()).or_insert(whose));
        if declared.line > 0 {
            join(self.lines.entry(&declared.file).or_default().entry(declared.line).or_insert(whose));
        }
    }

    /// Whether the filter gives this source's name, as a source or as an owner.
    fn is_named(&self, source: &str) -> bool {
        let mut names = self.selection.filter.names.iter();
        names.any(|name| matches!(name.of, NameOf::Source | NameOf::Owner) && name.pattern.matches(source))
    }

    /// Whether it is the id of one of the team's resources, or the name of an owner of one.
    pub fn has(&self, scope: &Scope, name: &str) -> bool {
        self.names.get(scope).is_some_and(|names| names.contains(name))
    }

    pub fn has_any_in(&self, scope: &Scope) -> bool {
        self.names.contains_key(scope)
    }

    /// A group can be the team's though it has no member, and so is not among the report's resources.
    pub fn has_group(&self, scope: &Scope, group: &Owner) -> bool {
        let Some(kind) = group.kind.resource_kind() else { return false };
        let resource = Resource { kind, id: Some(group.name.clone()), scope: scope.clone(), name: None };
        let subject = Subject { resource, declared: None, owner: Some(group.clone()) };
        self.has(scope, &group.name) || self.selection.is_of_the_team(&subject)
    }

    /// Whether the filter's account and region leave it in. A scope that could not learn its own may be any.
    pub fn may_be_in(&self, scope: &Scope) -> bool {
        let filter = self.selection.filter;
        if filter.scope.as_ref().is_some_and(|wanted| !wanted.place().admits(scope)) {
            return false;
        }
        filter.names.iter().all(|name| match name.of {
            NameOf::Account => scope.account == UNKNOWN || name.pattern.matches(&scope.account),
            NameOf::Region => scope.region == UNKNOWN || name.pattern.matches(&scope.region),
            NameOf::Source | NameOf::Owner => true,
        })
    }

    pub fn whose_source(&self, source: &str) -> Whose {
        match self.sources.get(source) {
            Some(whose) => *whose,
            None if self.is_named(source) => Whose::Ours,
            None if self.names_sources => Whose::Theirs,
            None => Whose::Unknown,
        }
    }

    /// Whether it bears on a whole file or scope in which the team has something.
    fn shares(&self, problem: &Problem) -> bool {
        if !problem.affects_all {
            return false;
        }
        if let Some(file) = problem.file.as_deref() {
            return self.own_files.contains(file);
        }
        let is_in_scope = self.names.keys().any(|scope| problem.scope == Some(scope.to_string()));
        is_in_scope && !self.names_others(&problem.message)
    }

    /// A cloud's message can name the resource that a call failed on.
    fn names_others(&self, message: &str) -> bool {
        let is_whole_word = |at: usize, name: &str| {
            let is_in_word = |character: char| character.is_alphanumeric() || matches!(character, '-' | '_');
            !message[..at].ends_with(is_in_word) && !message[at + name.len()..].starts_with(is_in_word)
        };
        self.others
            .iter()
            .any(|name| !name.is_empty() && message.match_indices(name).any(|(at, name)| is_whole_word(at, name)))
    }

    /// It goes by the declaration that the problem's line is in, else by its file, else by its source. One that stops
    /// a whole file is of every team that has declarations there.
    pub fn whose_problem(&self, problem: &Problem) -> Whose {
        if self.shares(problem) {
            return Whose::Ours;
        }
        let of_source = problem.source.as_ref().map_or(Whose::Unknown, |source| self.whose_source(source));
        let (Whose::Unknown, Some(file)) = (of_source, problem.file.as_deref()) else { return of_source };
        if let (Some(lines), Some(line)) = (self.lines.get(file), problem.line)
            && let Some((_, whose)) = lines.range(..=line).next_back()
        {
            return *whose;
        }
        self.files.get(file).copied().unwrap_or(Whose::Unknown)
    }
}
