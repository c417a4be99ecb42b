#![allow(dead_code)]
#[path="../src/fixture/mod.rs"] mod fixture;
#[path="../src/wait.rs"] mod wait;
#[path="../src/workspace.rs"] mod workspace;
#[derive(clap::Parser)] struct A{#[command(flatten)] a: fixture::Args}
fn main()->anyhow::Result<()>{fixture::run(<A as clap::Parser>::parse().a)}
