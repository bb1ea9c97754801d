//! Migrations, translations and static files are compiled in, so a new one must cause a rebuild.

fn main() {
    for folder in ["migrations", "locales", "static"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
