//! A group as a whole is compared by its number of members. Each member is compared as an instance.

use std::borrow::Cow;

use super::InstanceGroup;
use crate::compare::preview::Launching;
use crate::compare::{Compared, Comparison, Expected, Layer, Target, VerdictBuilder, Want};
use crate::kinds::alibaba::instance::AMOUNT;
use crate::model::{Declaration, Need, Path, Value};

impl Compared for InstanceGroup {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        if let Some(amount) = declaration.fields.entry(AMOUNT, "") {
            let expected = Expected::from([(AMOUNT.into(), Want::of(amount, Layer::Declaration))]);
            Comparison::of(target).run(&expected, verdict);
        }
    }

    fn launching(&self) -> &'static Launching {
        &Launching { references: &[], other_sources: &[], sizes: &["MaxAmount"] }
    }

    fn observe<'a>(&self, target: &Target<'a>, path: &Path, _needs: &mut Vec<Need>) -> Cow<'a, Value> {
        Cow::Borrowed(target.live.value(path.field))
    }
}
