//! AWS CloudFormation.

mod apply;
mod spelling;

pub(super) struct CloudFormation;

impl super::Definition for CloudFormation {
    fn syntax(&self) -> &'static crate::model::spelling::Syntax {
        &super::template::SYNTAX
    }
}
