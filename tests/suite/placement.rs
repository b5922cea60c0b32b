//! Which of several scopes a declaration belongs to.
