//! A line of the AWS CLI, quoted for a POSIX shell.

use std::fmt;

#[derive(Clone, PartialEq)]
pub struct Command(Vec<String>);

impl Command {
    pub fn ec2(action: &str, region: &str) -> Self {
        Self::new("ec2", action, region)
    }

    /// Waits until EC2 reports this state.
    pub fn ec2_wait(state: &str, region: &str) -> Self {
        let mut command = Self::ec2(state, region);
        command.0.insert(2, "wait".into());
        command
    }

    pub fn autoscaling(action: &str, region: &str) -> Self {
        Self::new("autoscaling", action, region)
    }

    pub fn eks(action: &str, region: &str) -> Self {
        Self::new("eks", action, region)
    }

    fn new(service: &str, action: &str, region: &str) -> Self {
        let command = Self(vec!["aws".into(), service.into(), action.into()]);
        if region == crate::model::UNKNOWN { command } else { command.option("region", region) }
    }

    pub fn flag(mut self, name: &str) -> Self {
        self.0.push(format!("--{name}"));
        self
    }

    pub fn option(mut self, name: &str, value: impl ToString) -> Self {
        let value = value.to_string();
        // The CLI would take a separate word that starts with a dash for another option.
        if value.starts_with('-') {
            self.0.push(format!("--{name}={value}"));
            return self;
        }
        self.flag(name).word(value)
    }

    /// One more value of the last option.
    pub fn word(mut self, value: impl ToString) -> Self {
        self.0.push(value.to_string());
        self
    }
}

impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (position, word) in self.0.iter().enumerate() {
            if position > 0 {
                formatter.write_str(" ")?;
            }
            if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/".contains(c)) {
                formatter.write_str(word)?;
            } else {
                // Single quotes keep JSON readable, where a general quoter would escape each double quote in it.
                write!(formatter, "'{}'", word.replace('\'', r"'\''"))?;
            }
        }
        Ok(())
    }
}
