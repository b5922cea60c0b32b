//! Alibaba Cloud's Resource Orchestration Service.

mod apply;

pub(super) struct Ros;

impl super::Definition for Ros {}
