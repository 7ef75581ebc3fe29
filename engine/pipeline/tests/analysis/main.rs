//! Static analysis of templates: each finding, and each case in which it must stay silent.

mod calls;
mod fields;
mod free_text;
mod limits;
mod paths;
mod public;
mod resources;
mod support;
mod template_step;
mod typos;
