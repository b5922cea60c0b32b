//! The calls that change an Elastic IP address.

use super::Address;
use crate::clouds::audit::Evidence::Name;
use crate::clouds::audit::Leaves::{Set, Unset};
use crate::clouds::audit::{Audited, Writer, removes, sets};
use crate::kinds::aws::tagging::{CREATE_TAGS, DELETE_TAGS};

const WRITERS: &[Writer] = &[
    removes("ReleaseAddress"),
    CREATE_TAGS,
    DELETE_TAGS,
    sets("AssociateAddress", &["Association"], Name).leaving(Set),
    sets("DisassociateAddress", &["Association"], Name).leaving(Unset),
];

impl Audited for Address {
    fn writers(&self) -> &'static [Writer] {
        WRITERS
    }
}
