//! The comparison cases: declared and live pairs with the right answers.
