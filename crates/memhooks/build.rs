//! Links the hooks so that they start sooner with glibc. The bundles are static, and need none of this.

fn main() {
    let target = |part: &str| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        // At a fixed address, the loader has no table of pointers to patch.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // Rust's unwinder comes from this archive, which saves loading libgcc_s.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    println!("cargo::rerun-if-changed=../memhooks/build.rs");
}
