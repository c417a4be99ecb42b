//! The Navi: one assistant above all projects.
