//! Alibaba Cloud's Resource Orchestration Service.

mod apply;
mod spelling;

pub(super) struct Ros;

impl super::Definition for Ros {
    fn medium(&self) -> super::Medium {
        super::Medium::StackTemplate
    }

    fn syntax(&self) -> &'static crate::model::spelling::Syntax {
        &super::template::SYNTAX
    }
}
