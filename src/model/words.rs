//! The closed sets of words that reports, metrics and options share.

/// An enum whose variants each have one public spelling, ordered as they are listed.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().copied().find(|word| word.as_str() == text);
                found.ok_or_else(|| format!("{text:?} is not one of {}", [$($word,)+].join(", ")))
            }
        }
    };
}
pub(crate) use words;

words! {
    /// Most urgent first.
    FindingKind {
        Missing = "missing",
        Drift = "drift",
        Outdated = "outdated",
        Unbound = "unbound",
        SpecChange = "spec_change",
        Unmanaged = "unmanaged",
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
        Unbound = "unbound",
        Unmanaged = "unmanaged",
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
        Controller = "controller",
    }
}
