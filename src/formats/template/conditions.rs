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
        // ROS also names a condition by itself, and gives Fn::Not just one.
        let bare = node.text().filter(|name| self.is_ros && self.conditions.contains_key(*name));
        let named = node["Condition"].text().or(node["!Condition"].text()).or(bare);
        self.budget.deeper(|| match (named, call(node).map(|(name, argument)| (name, argument.items()))) {
            (Some(name), _) => self.condition(name),
            (_, Some(("Not", [inner]))) => Ok(!self.truth(inner)?),
            (_, Some(("Not", []))) => Ok(!self.truth(&node.entries()[0].1)?),
            (_, Some(("Equals", [a, b]))) => Ok(self.comparable(a)? == self.comparable(b)?),
            // One false settles And, and one true settles Or, whatever the others are.
            (_, Some((name @ ("And" | "Or"), operands))) => {
                let (decisive, all) =
                    (name == "Or", Vec::from_iter(operands.iter().map(|operand| self.truth(operand))));
                if all.contains(&Ok(decisive)) {
                    Ok(decisive)
                } else {
                    all.into_iter().try_fold(!decisive, |_, one| one)
                }
            }
            _ => Node::new(0, self.data(node)?).flag().ok_or_else(|| "a condition is neither true nor false".into()),
        })
    }

    /// Values are compared as text, and YAML's booleans as `true` and `false`.
    fn comparable(&self, node: &Node) -> Result<Vec<String>, Unknown> {
        let one = |node: &Node| match (&node.data, node.flag()) {
            (Data::Scalar { quoted, text }, Some(flag))
                if !quoted || (self.is_ros && text.eq_ignore_ascii_case(&flag.to_string())) =>
            {
                Ok(flag.to_string())
            }
            (data, _) => super::as_string(data.clone()).map(String::from),
        };
        let value = Node::new(0, self.data(node)?);
        if matches!(value.data, Data::List(_)) {
            value.items().iter().map(one).collect()
        } else {
            Ok(vec![one(&value)?])
        }
    }
}
