//! Closed forms, and seeded comparisons with brute force.
