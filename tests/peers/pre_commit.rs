//! Real pre-commit, with the manual's recipes and with the hooks of `.pre-commit-hooks.yaml` at this repository's last commit.

use crate::examples;
use crate::manual::recipe_on;
use crate::support::program::{Finished, Folder, in_project, run};

const PAGE: &str = "docs/repository.md";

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
    let finished = run_with_cargo(&folder, script);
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

    // The manual's recipe for these hooks is tried here, since pre-commit has now built podstamp for this folder.
    folder.copy_in(&in_project("testdata/examples/k8s"), "k8s");
    folder.write("podstamp.yaml", recipe_on(PAGE, "file=podstamp.yaml"));
    folder.write("recipe.yaml", recipe_on(PAGE, "id: podstamp-check"));
    let script = r#"
        sed "s|URL|file://$PROJECT|; s|COMMIT|$(git -C "$PROJECT" rev-parse HEAD)|" recipe.yaml > .pre-commit-config.yaml
        podstamp -i --config podstamp.yaml k8s/ && git add .
        pre-commit run --files podstamp.yaml >&2 && echo passed
        sed -i 's/team: core/team: shop/' podstamp.yaml
        pre-commit run --files podstamp.yaml || echo failed"#;
    let printed = run_with_cargo(&folder, script).succeeds();
    assert!(printed.starts_with("passed\n"), "{printed}");
    assert!(
        printed.contains("Deployment/web: changed team"),
        "{printed}"
    );
    assert!(printed.ends_with("failed\n"), "{printed}");
}

#[test]
#[ignore = "needs pre-commit and git"]
fn the_recipe_runs_when_only_the_config_changes() {
    let folder = examples();
    folder.write("podstamp.yaml", recipe_on(PAGE, "file=podstamp.yaml"));
    folder.write(".pre-commit-config.yaml", recipe_on(PAGE, "repo: local"));
    folder
        .sh("echo .home > .gitignore && git init --quiet && pre-commit install")
        .succeeds();
    let commit = || {
        folder.sh("git add . && git -c user.name=test -c user.email=test@example.com commit --quiet -m change")
    };
    let assert_stamped_at_the_first_try = |label: &str| {
        let first = commit();
        assert!(first.stderr.contains("files were modified"), "{first:?}");
        assert_eq!(first.code, Some(1));
        assert!(folder.read("k8s/web.yaml").contains(label));
        commit().succeeds();
    };
    assert_stamped_at_the_first_try("team: core");

    let config = folder.read("podstamp.yaml");
    folder.write("podstamp.yaml", config.replace("team: core", "team: shop"));
    assert_stamped_at_the_first_try("team: shop");
}

/// Runs `script` where pre-commit can build the project, whose folder is `$PROJECT`.
fn run_with_cargo(folder: &Folder, script: &str) -> Finished {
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
    run(&mut shell, "")
}
