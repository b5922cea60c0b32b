//! A filtered report fails for all that the filter answers for.
