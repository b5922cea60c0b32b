//! What is drift and what is not, where that was once judged wrongly.
