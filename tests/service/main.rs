//! The binary as users meet it, over HTTP and on the command line.

mod access;
mod cages;
mod commands;
mod crystals;
mod durability;
mod explore;
mod files;
mod goals;
mod jobs;
mod labels;
mod models;
mod names;
mod notation;
mod page;
mod recipes;
mod scoring;
mod screening;
mod shortlists;
#[path = "../support/mod.rs"]
mod support;
mod webhooks;
