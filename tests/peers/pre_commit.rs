//! The hooks of `.pre-commit-hooks.yaml`, installed by real pre-commit from this repository's last commit.

use crate::support::program::{Folder, in_project, run};

const WEB: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers: [{name: app, image: 'app:1'}]\n";

#[test]
#[ignore = "needs pre-commit and git, and builds podstamp"]
fn one_hook_checks_and_the_other_edits_with_the_repository_as_context() {
    let folder = Folder::with(&[
        ("base/web.yaml", WEB),
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        (
            "prod/kustomization.yaml",
            "resources: [../base]\nnamespace: shop\n",
        ),
        ("values.yaml", "replicas: 2\n"),
    ]);
    let script = r#"
        args='[--strict, --expand, --annotate, "at={{ namespace }}"]'
        hooks="[{id: podstamp, args: $args}, {id: podstamp-check, args: $args}]"
        echo "repos: [{repo: 'file://$PROJECT', rev: $(git -C "$PROJECT" rev-parse HEAD), hooks: $hooks}]" > .pre-commit-config.yaml
        echo .home > .gitignore && git init --quiet && git add .
        for hook in podstamp-check podstamp podstamp podstamp-check; do
            pre-commit run $hook --files base/web.yaml >&2 && echo passed || echo failed
        done
        pre-commit run podstamp --files values.yaml >&2 && echo passed"#;
    let mut shell = folder.shell(script);
    shell
        .env("PROJECT", in_project(""))
        .env("CARGO_TARGET_DIR", env!("CARGO_TARGET_TMPDIR"));
    // An optimised build would take minutes.
    shell.envs([
        ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"),
        ("CARGO_PROFILE_RELEASE_LTO", "false"),
    ]);
    for (variable, default) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
        shell.env(
            variable,
            std::env::var_os(variable)
                .map_or(std::env::home_dir().unwrap().join(default), Into::into),
        );
    }
    let finished = run(&mut shell, "");
    assert_eq!(
        finished.succeeds(),
        "failed\nfailed\npassed\npassed\npassed\n",
        "{}",
        finished.stderr
    );
    assert_eq!(
        folder.read("base/web.yaml"),
        WEB.replace("  name: web", "  annotations:\n    at: shop\n  name: web")
    );
}
