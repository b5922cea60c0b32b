//! Reaching AWS accounts, and what a failure to do so may say.
