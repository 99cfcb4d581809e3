//! Links the binary at a fixed address where that has been measured to pay.
//!
//! A position-independent executable has some 16,000 pointers fixed up at every start, most of them
//! in tables that a hook never reads. That is about 8% of a tool call's hook. The heap, the stack
//! and the system's libraries are still placed at random.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
