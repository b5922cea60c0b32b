//! Conditions, in three values: true, false, and not known.

use super::{Evaluator, Unknown, call};
use crate::document::{Data, Node};

impl Evaluator<'_> {
    pub fn condition(&self, name: &str) -> Result<bool, Unknown> {
        if let Some(decided) = self.decided.borrow().get(name) {
            return decided.clone();
        }
        let definition = self.conditions.get(name).ok_or_else(|| format!("the template has no condition {name}"))?;
        self.decided.borrow_mut().insert(name.into(), Err(format!("the condition {name} depends on itself").into()));
        let decided = self.truth(definition);
        self.decided.borrow_mut().insert(name.into(), decided.clone());
        decided
    }

    fn truth(&self, node: &Node) -> Result<bool, Unknown> {
        self.budget.deeper(|| {
            if let Some(name) = self.condition_named_by(node) {
                return self.condition(name);
            }
            let Some((function, argument)) = call(node) else { return self.flag(node) };
            match (function, argument.items()) {
                ("Not", [inner]) => Ok(!self.truth(inner)?),
                // ROS also gives Fn::Not its operand without a list.
                ("Not", []) => Ok(!self.truth(argument)?),
                ("Equals", [one, other]) => Ok(self.comparable(one)? == self.comparable(other)?),
                ("And", operands) => Ok(!any_true(operands.iter().map(|operand| Ok(!self.truth(operand)?)))?),
                ("Or", operands) => any_true(operands.iter().map(|operand| self.truth(operand))),
                _ => self.flag(node),
            }
        })
    }

    fn condition_named_by<'n>(&self, node: &'n Node) -> Option<&'n str> {
        match node.text() {
            Some(name) if self.environment.has_loose_conditions() && self.conditions.contains_key(name) => Some(name),
            _ => node["Condition"].text().or(node["!Condition"].text()),
        }
    }

    fn flag(&self, node: &Node) -> Result<bool, Unknown> {
        Node::new(0, self.data(node)?).flag().ok_or_else(|| "a condition is neither true nor false".into())
    }

    /// Values are compared as text, and YAML's booleans as `true` and `false`.
    fn comparable(&self, node: &Node) -> Result<Vec<String>, Unknown> {
        let value = Node::new(0, self.data(node)?);
        if matches!(value.data, Data::List(_)) {
            value.items().iter().map(|item| self.comparable_text(item)).collect()
        } else {
            Ok(vec![self.comparable_text(&value)?])
        }
    }

    fn comparable_text(&self, value: &Node) -> Result<String, Unknown> {
        if let (Data::Scalar { quoted, text }, Some(flag)) = (&value.data, value.flag()) {
            let flag = flag.to_string();
            if !quoted || (self.environment.has_loose_conditions() && text.eq_ignore_ascii_case(&flag)) {
                return Ok(flag);
            }
        }
        super::as_string(value.data.clone()).map(String::from)
    }
}

/// One operand that is true settles it, even if others are not known.
fn any_true(operands: impl Iterator<Item = Result<bool, Unknown>>) -> Result<bool, Unknown> {
    let all: Vec<_> = operands.collect();
    if all.contains(&Ok(true)) {
        return Ok(true);
    }
    all.into_iter().find(Result::is_err).unwrap_or(Ok(false))
}
