//! The parts of the help that do not come from the flags.

use clap::Command;

/// Moves what few people need to the end of `--help` and of the man page.
pub fn with_rare_things_last(command: Command) -> Command {
    // clap lists the headings in the order of their first flags, and `mut_arg` moves a flag to the end.
    command
        .mut_arg("keptn", |flag| flag.help_heading("Keptn"))
        .mut_subcommand("operands", |operands| operands.display_order(usize::MAX))
}

/// All of `-h`. It fits a screen of 45 lines and 80 columns.
pub const SHORT: &str = "\
Puts annotations and labels on Kubernetes pod templates, and leaves every other
byte alone.

Usage: podstamp [OPTIONS] [PATH]...     With no PATH, it reads stdin.

To get kbld's annotations onto the pods, give the workload this annotation:
  kbld.k14s.io/add-pod-annotations: \"true\"
Then put podstamp after kbld:
  kbld -f k8s/ | podstamp | kubectl apply -f -

Stamp:
      --kbld                Copy kbld's annotations to all pods, with no marker
      --copy PATTERNS       Copy the workload's annotations whose keys match
      --annotate KEY=VALUE  Set a pod annotation; `KEY-` removes it
      --label KEY=VALUE     Set a pod label; `KEY-` removes it
      --image-tags          Write each container's image and tag
      --checksums           Restart pods when their ConfigMaps or Secrets change
      --config FILE         Read rules from a file

Select:
      --only WORKLOADS      Stamp only these, as in deployment/web,statefulset
      --skip WORKLOADS      Leave these alone, as in job,cronjob

Output (by default, the manifests go to stdout):
  -i, --in-place            Rewrite the files that change
      --check               List what would change, and exit 1 if anything would
      --diff                Print a unified diff
      --plan                Print which workloads would restart
      --require-label KEY   Fail unless every selected pod has this label
  -v, --verbose             Say what changed, and which rule changed it

Examples:
  podstamp --diff --annotate team=core k8s/
  helm template web ./chart | podstamp --checksums | kubectl apply -f -

`podstamp --help` lists every flag, marker and subcommand.";

/// The end of `--help` and of the man page.
pub const EXAMPLES: &str = "\
Examples:
  Copy kbld's annotations to the pods of the workloads that have the marker kbld.k14s.io/add-pod-annotations:
    kbld -f k8s/ | podstamp | kubectl apply -f -
  Show each image's tag on its pods, leaving Jobs out:
    kbld -f k8s/ | podstamp --image-tags --skip job,cronjob | kapp deploy -a web -f- -y
  Give one component of a chart a pod annotation:
    helm template web ./chart | podstamp --set 'query.podAnnotations.team=core'
  See what a version label would restart:
    podstamp --plan --expand --label 'version={{ container.tag | label }}' k8s/
  Edit files, and see where each key came from:
    podstamp -i -v --copy 'prometheus.io/*' --checksums --skip job k8s/
  Fail CI if those files are out of date:
    podstamp --check --diff --copy 'prometheus.io/*' --checksums --skip job k8s/
  Fail CI if a pod has no team label, and mark the lines in a GitHub pull request:
    podstamp --check --require-label team --format github k8s/

Markers, in a workload's own metadata.annotations and not on its pod template:
  kbld.k14s.io/add-pod-annotations                     \"true\", copy, move or \"false\"
  podstamp/copy, podstamp/move, podstamp/copy-labels   patterns of keys
  podstamp/image-tags                                  \"true\" or \"false\"
  podstamp/checksums                                   \"true\", precise or \"false\"
  podstamp/checksum-sources                            configmap/NAME, !secret/GLOB
  podstamp/skip                                        \"true\" leaves the resource alone

Exit status: 0 done; 1 --check found a change or a failed requirement; 2 error, and no manifest was written.";
