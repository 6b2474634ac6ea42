//! The kinds that make pods for which podstamp knows no place to put a key.

/// Some kinds of one API group.
pub struct PodMaker {
    pub group: &'static str,
    pub kinds: &'static [&'static str],
    pub way: Way,
    /// Where the resource may name what it deploys. The first that has text counts.
    pub names: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    FluxChart,
    Chart,
    /// It deploys a package, or manifests from elsewhere.
    Package,
    /// It deploys what these sources name, which may be folders of the repository at hand.
    Sources(&'static [&'static str]),
    /// It creates resources of the kinds at this path, which may be workloads.
    Generator(&'static str),
    /// Its operator makes the pods.
    Operator,
}

const fn row(
    group: &'static str,
    kinds: &'static [&'static str],
    way: Way,
    names: &'static [&'static str],
) -> PodMaker {
    PodMaker {
        group,
        kinds,
        way,
        names,
    }
}

const APPLICATION: Way = Way::Sources(&[
    "spec.source",
    "spec.sources[]",
    "spec.sourceHydrator.drySource",
]);
const APPLICATION_SET: Way = Way::Sources(&[
    "spec.template.spec.source",
    "spec.template.spec.sources[]",
    "spec.template.spec.sourceHydrator.drySource",
    "spec.generators[].*.template.spec.source",
    "spec.generators[].*.template.spec.sources[]",
]);

#[rustfmt::skip]
const POD_MAKERS: &[PodMaker] = &[
    row("helm.toolkit.fluxcd.io", &["HelmRelease"], Way::FluxChart, &["spec.chart.spec.chart", "spec.chartRef.name"]),
    row("helm.fluxcd.io", &["HelmRelease"], Way::FluxChart, &["spec.chart.name", "spec.chart.path"]),
    row("helm.cattle.io", &["HelmChart"], Way::Chart, &["spec.chart"]),
    row("helm.crossplane.io", &["Release"], Way::Chart, &["spec.forProvider.chart.name"]),
    row("fleet.cattle.io", &["HelmOp"], Way::Chart, &["spec.helm.chart"]),
    row("fleet.cattle.io", &["GitRepo"], Way::Package, &["spec.repo"]),
    row("pkg.crossplane.io", &["Provider", "Function"], Way::Package, &["spec.package"]),
    row("operators.coreos.com", &["Subscription"], Way::Package, &["spec.name"]),
    row("olm.operatorframework.io", &["ClusterExtension"], Way::Package, &["spec.source.catalog.packageName"]),
    row("kappctrl.k14s.io", &["App"], Way::Package, &[]),
    row("packaging.carvel.dev", &["PackageInstall"], Way::Package, &["spec.packageRef.refName"]),
    row("fluxcd.controlplane.io", &["ResourceSet"], Way::Package, &[]),
    row("argoproj.io", &["Application"], APPLICATION, &[]),
    row("argoproj.io", &["ApplicationSet"], APPLICATION_SET, &[]),
    row("kustomize.toolkit.fluxcd.io", &["Kustomization"], Way::Sources(&["spec"]), &[]),
    row("kyverno.io", &["ClusterPolicy", "Policy"], Way::Generator("spec.rules[].generate.kind"), &[]),
    row("ceph.rook.io", &["CephCluster"], Way::Operator, &[]),
    row("argoproj.io", &["EventBus"], Way::Operator, &[]),
    row("actions.summerwind.dev", &["RunnerSet"], Way::Operator, &[]),
    row("clickhouse-keeper.altinity.com", &["ClickHouseKeeperInstallation"], Way::Operator, &[]),
    row("kubevirt.io", &["VirtualMachineInstance", "VirtualMachineInstanceReplicaSet"], Way::Operator, &[]),
    row("tekton.dev", &["PipelineRun", "TaskRun"], Way::Operator, &[]),
    row("install.istio.io", &["IstioOperator"], Way::Operator, &[]),
];

pub fn find(group: &str, kind: &str) -> Option<&'static PodMaker> {
    POD_MAKERS
        .iter()
        .find(|row| row.group == group && row.kinds.contains(&kind))
}

pub fn is_pod_maker(group: &str, kind: &str) -> bool {
    find(group, kind).is_some()
}

/// Each group and kind of the table.
pub fn pod_maker_types<'t>() -> impl Iterator<Item = (&'t str, &'t str)> + Clone {
    POD_MAKERS
        .iter()
        .flat_map(|row| row.kinds.iter().map(|kind| (row.group, *kind)))
}
