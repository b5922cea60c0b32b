//! The closed sets of words that reports, metrics and options share.

/// An enum whose variants each have one public spelling, ordered as they are listed. The macro gives serde and strum
/// the same word, so that JSON, text and options cannot disagree.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
        #[strum(const_into_str, parse_err_ty = String, parse_err_fn = crate::model::not_one_of::<Self>)]
        pub enum $name {
            $(
                $(#[$variant_doc])*
                #[serde(rename = $word)]
                #[strum(serialize = $word)]
                $variant,
            )+
        }

        impl $name {
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            pub const fn as_str(self) -> &'static str {
                self.into_str()
            }
        }
    };
}
pub(crate) use words;

/// The message for text that is none of an enum's words.
pub fn not_one_of<T: strum::VariantNames>(text: &str) -> String {
    format!("{text:?} is not one of {}", T::VARIANTS.join(", "))
}

words! {
    /// Most urgent first.
    FindingKind {
        Missing = "missing",
        CannotLaunch = "cannot_launch",
        Drift = "drift",
        Outdated = "outdated",
        Retiring = "retiring",
        OldImage = "old_image",
        Unbound = "unbound",
        SpecChange = "spec_change",
        Unmanaged = "unmanaged",
    }
}

impl FindingKind {
    /// Whether it comes from inspecting the live resource, whatever is declared of it.
    pub fn is_inspected(self) -> bool {
        matches!(self, Self::CannotLaunch | Self::Retiring | Self::OldImage)
    }

    /// Whether it says how a resource stands to what is declared of it, or to what its owner would launch.
    pub fn is_compared(self) -> bool {
        self != Self::SpecChange && !self.is_inspected()
    }

    /// The status that an open finding of this kind gives its resource.
    pub fn status(self) -> Option<Status> {
        match self {
            Self::Missing => Some(Status::Missing),
            Self::CannotLaunch => Some(Status::CannotLaunch),
            Self::Drift => Some(Status::Drifted),
            Self::Outdated => Some(Status::Outdated),
            Self::Unbound => Some(Status::Unbound),
            Self::Unmanaged => Some(Status::Unmanaged),
            Self::Retiring | Self::OldImage | Self::SpecChange => None,
        }
    }

    /// Whether something that is needed is gone.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::Missing | Self::CannotLaunch)
    }
}

words! {
    Status {
        InSync = "in_sync",
        /// Equal as far as it could be verified.
        Partial = "partial",
        /// It was seen, and nothing of it was compared.
        NotCompared = "not_compared",
        Drifted = "drifted",
        Outdated = "outdated",
        Missing = "missing",
        CannotLaunch = "cannot_launch",
        Unbound = "unbound",
        Unmanaged = "unmanaged",
        /// It has a finding that is ignored, and no open one that decides its status.
        Ignored = "ignored",
        /// Its scope, or its listing, was not read.
        Unknown = "unknown",
    }
}

words! {
    /// What it takes to change a field (the first five, least disruptive first), or what a tool does about it.
    Action {
        InPlace = "in_place",
        Restart = "restart",
        NewVersion = "new_version",
        Reimage = "reimage",
        Replace = "replace",
        MayReplace = "may_replace",
        Ignore = "ignore",
        Refuse = "refuse",
    }
}

words! {
    /// Most urgent first.
    Replacement {
        Required = "required",
        ByTool = "by_tool",
        Possible = "possible",
        None = "none",
    }
}

words! {
    /// Why a finding closed.
    Resolution {
        Equal = "equal",
        /// A field that differed has the live value that it had, and that is now what is expected.
        ExpectedMoved = "expected_moved",
        Undeclared = "undeclared",
        Gone = "gone",
        /// The resource is now bound, owned or the subject of another kind of finding, or the baseline has moved.
        Superseded = "superseded",
        /// Its scope was taken out of the scan.
        Unscanned = "unscanned",
    }
}

words! {
    OwnerKind {
        Source = "source",
        Stack = "stack",
        Group = "auto_scaling_group",
        Fleet = "fleet",
        NodeGroup = "node_group",
        Controller = "controller",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_the_same_in_text_json_and_options() {
        for kind in OwnerKind::ALL {
            assert_eq!(kind.to_string(), kind.as_str());
            assert_eq!(serde_json::json!(kind), kind.as_str());
            assert_eq!(kind.as_str().parse(), Ok(*kind));
        }
        assert_eq!(format!("{:20}|", OwnerKind::Group), "auto_scaling_group  |");
    }

    #[test]
    fn an_unknown_word_is_answered_with_the_known_ones() {
        let error = "ByTool".parse::<Replacement>().unwrap_err();
        assert_eq!(error, r#""ByTool" is not one of required, by_tool, possible, none"#);
    }
}
