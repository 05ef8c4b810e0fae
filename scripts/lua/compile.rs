//! Copies Lua's source from the crate lua-src, edits the copy, and compiles it with src/script/c.

use crate::edits::EDITS;
use std::env::var;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn lua() {
    let out = PathBuf::from(var("OUT_DIR").unwrap());
    copy_edited(&source_folder(), &out);

    let mut build = cc::Build::new();
    build.file("src/script/c/lua.c").include(&out).opt_level_str("s").debug(false).warnings(false);
    build.flags(["-ffreestanding", "-fwrapv", "-fno-math-errno", "-fvisibility=hidden", "-w"]);
    if var("CARGO_CFG_TARGET_FAMILY").unwrap() != "wasm" {
        return build.compile("lua");
    }
    println!("cargo::rerun-if-env-changed=REDLET_CLANG");
    build.compiler(var("REDLET_CLANG").unwrap_or("clang-22".into())).pic(false);
    // Lua tests whether a key is an `int` by casting it to one and back. Without this, LLVM takes the
    // cast to be in range, and every integer key past 2^31 lands in the same slot.
    build.flag("-fno-strict-float-cast-overflow");
    // Otherwise a function that Rust and C declare differently links, and traps when it is called.
    println!("cargo::rustc-link-arg=--fatal-warnings");
    // Objects need no archiver that knows wasm.
    for object in build.compile_intermediates() {
        println!("cargo::rustc-link-arg={}", object.display());
    }
}

/// lua-src can only build its source unchanged, and does not tell where that is. Cargo does.
fn source_folder() -> PathBuf {
    let output = Command::new(var("CARGO").unwrap())
        .args(["metadata", "--format-version=1", "--features=lua", "--filter-platform"])
        .arg(var("HOST").unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata = String::from_utf8(output.stdout).unwrap();
    let manifests =
        metadata.split(r#""manifest_path":""#).filter_map(|rest| rest.split('"').next());
    let mut folders = manifests.map(|manifest| Path::new(manifest).with_file_name("lua-5.1.5"));
    folders.find(|folder| folder.is_dir()).expect("no crate holds Lua 5.1.5")
}

fn copy_edited(from: &Path, to: &Path) {
    for entry in from.read_dir().unwrap() {
        let name = entry.unwrap().file_name();
        let source = fs::read_to_string(from.join(&name)).unwrap();
        // platform.h stands in for the system's headers.
        let mut source = source.replace("#include <", "// <");
        for (_, edits) in EDITS.into_iter().flatten().filter(|(file, _)| name == *file) {
            source = edits.iter().fold(source, |source, edit| edit.apply(&source));
        }
        fs::write(to.join(name), source).unwrap();
    }
}
