//! Recorded answers that are absent, broken or cut short.
