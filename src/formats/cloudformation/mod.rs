//! AWS CloudFormation.

mod apply;

pub(super) struct CloudFormation;

impl super::Definition for CloudFormation {}
