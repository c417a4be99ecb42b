//! Tests of navi.
