//! Advice is safe to paste, and clears its finding.
