//! AWS CloudFormation.

mod apply;
mod spelling;

pub(super) struct CloudFormation;

impl super::Definition for CloudFormation {
    fn medium(&self) -> super::Medium {
        super::Medium::StackTemplate
    }

    fn syntax(&self) -> &'static crate::model::spelling::Syntax {
        &super::template::SYNTAX
    }
}
