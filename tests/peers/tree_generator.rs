//! Seeded kustomize trees: a base, overlays on it and on each other, and components.

use std::collections::BTreeMap;

use fastrand::Rng;

const BASE: [(&str, &str); 3] = [
    (
        "web.yaml",
        "apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front}, annotations: {owner: core}}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {scrape: old}}
    spec:
      initContainers: [{name: setup, image: 'example.com:5000/setup:3'}]
      containers:
      - name: app
        image: example.com/app:1.0
        envFrom: [{configMapRef: {name: settings}}, {configMapRef: {name: late, optional: true}}]
        env:
        - {name: PLAIN, value: $(WORD)}
        - {name: TOKEN, valueFrom: {secretKeyRef: {name: keys, key: token}}}
      - {name: proxy, image: 'example.com/proxy:7'}
      volumes: [{name: files, configMap: {name: settings-files}}]
",
    ),
    (
        "others.yaml",
        "apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly, labels: {tier: back}}
spec:
  schedule: '@daily'
  jobTemplate:
    spec:
      template:
        spec:
          containers: [{name: job, image: 'example.com/app:1.0', envFrom: [{secretRef: {name: keys}}]}]
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: canary, labels: {tier: edge}}
spec:
  template:
    spec:
      containers: [{name: app, image: 'example.com/canary:4'}, {name: proxy, image: 'example.com/proxy:7'}]
",
    ),
    (
        "stores.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: one}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings-files}, data: {file: text}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: unused}, data: {image: 'example.com/other:9', word: w}}
---
{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {token: t}}
",
    ),
];

/// Each line is `FIELD | VALUE`, or `FIELD | VALUE | CONTENT` where the value names a `FILE` of that content.
/// A field that ends in `[]` is a list, and `@N` becomes a number that no other line gets.
/// These change nothing that an image's stamps or the plain checksum rest on.
const HARMLESS: &str = r#"
replicas[] | {name: web, count: @N}
namespace | space-@N
namePrefix | p@N-
commonLabels | {stage: s@N}
labels[] | {pairs: {tier: t@N}, includeTemplates: true}
commonAnnotations | {owner: o@N}
buildMetadata[] | managedByLabel
images[] | {name: example.com/absent, newTag: v@N}
images[] | {name: example.com/app, newTag: '1.0'}
configMapGenerator[] | {name: extra-@N, literals: [a=b]}
configMapGenerator[] | {name: unused, behavior: merge, literals: [a=b@N]}
patches[] | {path: FILE} | {WEB, spec: {replicas: @N}}
patches[] | {path: FILE} | {WEB, POD{containers: [{name: app, resources: {limits: {cpu: @N}}}]}}}}
patches[] | {path: FILE} | {WEB, POD{containers: [{name: proxy, env: [{name: NEW, value: v@N}]}]}}}}
patches[] | {path: FILE} | {WEB, POD{containers: [{name: app, image: 'example.com/app:1.0'}]}}}}
patches[] | {path: FILE} | {WEB, POD{containers: [{name: side-@N, image: 'side:@N'}]}}}}
patches[] | {path: FILE} | {WEB, POD{volumes: [{name: scratch, emptyDir: {}}]}}}}
patches[] | {path: FILE} | {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, labels: {a: b}}}
patches[] | {path: FILE} | {apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, $patch: delete}
patches[] | {path: FILE, target: {kind: Deployment}} | [{op: add, path: CONTAINERS/0/args, value: [a@N]}]
patches[] | {path: FILE, target: {name: web}} | [{op: add, path: CONTAINERS/0/env/-, value: {name: N@N, value: v}}]
patches[] | {path: FILE, target: {name: absent}} | [{op: replace, path: CONTAINERS/0/image, value: 'x:@N'}]
patches[] | {path: FILE, target: {labelSelector: no=such}} | [{op: remove, path: /spec}]
patchesStrategicMerge[] | FILE | {WEB, spec: {template: {metadata: {annotations: {note: n@N}}}}}
replacements[] | {FROM, targets: [{select: {name: web}, fieldPaths: ['DOTS.[name=app].env.[name=PLAIN].value']}]}
transformers[] | FILE | {BUILTIN: LabelTransformer, labels: {x: y@N}, fieldSpecs: [{path: metadata/labels, create: true}]}
vars[] | {name: WORD, objref: {apiVersion: v1, kind: ConfigMap, name: unused}, fieldref: {fieldpath: data.word}}
"#;

const RISKY: &str = r#"
nameSuffix | '-s@N'
images[] | {name: example.com/app, newTag: v@N}
images[] | {name: example.com/app, newName: example.com/proxy}
images[] | {name: example.com/proxy, newName: mirror/proxy}
images[] | {name: mirror/proxy, newTag: v@N}
images[] | {name: 'example.com:5000/setup', digest: 'sha256:@N'}
images[] | {name: 'example.com/c.*', tagSuffix: -s@N}
images[] | {name: 'example.com/proxy:7', newtag: v@N}
configMapGenerator[] | {name: settings, behavior: merge, literals: [mode=m@N]}
configMapGenerator[] | {name: settings-files, behavior: replace, literals: [file=f@N]}
configMapGenerator[] | {name: late, literals: [a=b@N]}
secretGenerator[] | {name: keys, behavior: merge, literals: [token=t@N], options: {disableNameSuffixHash: true}}
resources[] | FILE | {apiVersion: v1, kind: ConfigMap, metadata: {name: late}, data: {a: b@N}}
resources[] | FILE | {apiVersion: v1, kind: Pod, metadata: {name: pod-@N, labels: {tier: t}}, spec: {containers: [{name: app, image: 'example.com/app:2', envFrom: [{configMapRef: {name: settings}}]}]}}
patches[] | {path: FILE} | {WEB, POD{containers: [{name: proxy, image: 'example.com/proxy:@N'}]}}}}
patches[] | {patch: "{WEB, POD{initContainers: [{name: setup, image: 'setup:@N'}]}}}}"}
patches[] | {path: FILE} | {WEB, POD{containers: [{name: app, $patch: delete}]}}}}
patches[] | {path: FILE} | {WEB, POD{containers: [{$patch: replace}, {name: app, image: 'app:@N'}]}}}}
patches[] | {path: FILE} | {WEB, POD{containers: [{name: app, envFrom: [{configMapRef: {name: unused}}]}]}}}}
patches[] | {path: FILE} | {WEB, POD{containers: [{name: app, env: [{name: TOKEN, value: v, valueFrom: null}]}]}}}}
patches[] | {path: FILE} | {WEB, POD{volumes: [{name: files, configMap: {name: unused}}]}}}}
patches[] | {path: FILE} | {WEB, POD{volumes: [{name: files, $patch: delete}]}}}}
patches[] | {path: FILE} | {WEB, POD{volumes: null}}}}
patches[] | {path: FILE} | {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: t@N}}}
patches[] | {path: FILE} | {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {podstamp/checksum-sources: cm/unused}}}
patches[] | {path: FILE} | {apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: canary}, POD{containers: [{name: app, image: 'example.com/canary:4'}]}}}}
patches[] | {path: FILE} | {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {more: m@N}}
patches[] | {path: FILE} | {apiVersion: v1, kind: ConfigMap, metadata: {name: settings-files}, $patch: delete}
patches[] | {path: FILE, target: {kind: Secret}} | {apiVersion: v1, kind: Secret, metadata: {name: any}, stringData: {token: t@N}}
patches[] | {path: FILE, target: {name: 'w.b', labelSelector: tier}} | {apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, POD{containers: [{name: app, image: 'app:@N'}]}}}}
patches[] | {path: FILE, target: {name: web}, options: {allowNameChange: true}} | {apiVersion: apps/v1, kind: Deployment, metadata: {name: web-@N}}
patches[] | {path: FILE, target: {kind: Deployment, labelSelector: stage}} | [{op: replace, path: CONTAINERS/0/image, value: 'x:@N'}]
patches[] | {path: FILE, target: {kind: Deployment, annotationSelector: owner=core}} | [{op: replace, path: CONTAINERS/1/image, value: 'x:@N'}]
patches[] | {path: FILE, target: {name: web}} | [{op: add, path: CONTAINERS/0, value: {name: first-@N, image: 'x:@N'}}]
patches[] | {path: FILE, target: {name: web}} | [{op: copy, from: CONTAINERS/1/image, path: CONTAINERS/0/image}]
patches[] | {path: FILE, target: {name: web}} | [{op: remove, path: CONTAINERS/0/env/1}]
patches[] | {path: FILE, target: {name: web}} | [{op: add, path: CONTAINERS/1/envFrom, value: [{configMapRef: {name: unused}}]}]
patches[] | {path: FILE, target: {name: unused}} | [{op: replace, path: /metadata/name, value: late}]
patches[] | {path: FILE, target: {name: settings}} | [{op: replace, path: /metadata/name, value: z@N}]
patches[] | {path: FILE, target: {name: keys}} | [{op: add, path: /metadata/namespace, value: away}]
patches[] | {patch: '[{"op": "remove", "path": "/data/mode"}]', target: {version: v1, kind: ConfigMap, name: settings}}
patchesJson6902[] | {path: FILE, target: {version: v1, kind: CronJob, name: nightly}} | [{op: replace, path: /spec/jobTemplate/spec/template/spec, value: {containers: [{name: job, image: 'job:@N'}]}}]
patchesStrategicMerge[] | FILE | {apiVersion: v1, kind: List, items: [{WEB, POD{containers: [{name: app, image: 'app:@N'}]}}}}]}
patchesStrategicMerge[] | "{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {token: t@N}}"
replacements[] | {FROM, targets: [{select: {kind: Deployment}, fieldPaths: ['DOTS.[name=pro].image']}]}
replacements[] | {FROM, targets: [{select: {labelSelector: tier}, reject: [{kind: CronJob}, {kind: Pod}, {name: web}], fieldPaths: ['DOTS.*.image']}]}
replacements[] | {path: FILE} | [{FROM, targets: [{select: {name: settings}, fieldPaths: [data.mode]}]}]
replacements[] | {path: FILE} | {source: {name: unused}, targets: [{select: {name: web}, fieldPaths: [spec.template.spec.volumes.0.configMap.name]}]}
replacements[] | {source: {name: unused, fieldPath: data.word}, targets: [{select: {name: settings}}]}
transformers[] | FILE | {BUILTIN: ImageTagTransformer, imageTag: {name: example.com/proxy, newTag: v@N}}
transformers[] | FILE | {BUILTIN: PrefixTransformer, prefix: q@N-, fieldSpecs: [{path: metadata/name}]}
transformers[] | FILE | {BUILTIN: PatchTransformer, target: {name: settings}, patch: '[{"op": "add", "path": "/data/n", "value": "@N"}]'}
transformers[] | FILE | {BUILTIN: ValueAddTransformer, value: v@N, targets: [{selector: {name: settings}, fieldPath: data/mode}]}
generators[] | FILE | {apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: settings}, behavior: merge, literals: [a=@N]}
configurations[] | FILE | {commonAnnotations: [{kind: ConfigMap, path: data}], namePrefix: [{kind: Secret, path: stringData/token}]}
transformers[] | FILE | {BUILTIN: SuffixTransformer, suffix: -s@N, fieldSpecs: [{path: spec/template/spec/containers/image}]}
transformers[] | FILE | {BUILTIN: AnnotationsTransformer, annotations: {scrape: s@N}, fieldSpecs: [{kind: Deployment, path: spec/template/metadata/annotations, create: true}]}
labels[] | {pairs: {tier: front}}
labels[] | {pairs: {team: t@N}, includeSelectors: true}
commonAnnotations | {scrape: s@N}
commonAnnotations | {podstamp/copy-labels: tier}
patches[] | {path: FILE} | {WEB, spec: {template: {metadata: {annotations: {scrape: s@N, owner: o@N}, labels: {team: t@N}}}}}
patches[] | {path: FILE} | {WEB, spec: {template: {metadata: {annotations: {scrape: null, stamp/stated: null}}}}}
patches[] | {path: FILE} | {WEB, spec: {template: {metadata: {annotations: {$patch: replace, only: o@N}}}}}
patches[] | {path: FILE} | {WEB, spec: {template: {metadata: {annotations: null}}}}
patches[] | {patch: "{WEB, spec: {template: {metadata: {annotations: {scrape: s@N}, labels: {team: t@N}}}}}"}
patches[] | {path: FILE, target: {kind: 'Deployment|Rollout'}} | {apiVersion: apps/v1, kind: Deployment, metadata: {name: any}, spec: {template: {metadata: {labels: {team: t@N}}}}}
patches[] | {path: FILE} | {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {owner: o@N}}, POD{priority: @N}}}}
patches[] | {path: FILE} | {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {owner: o@N}}}
patches[] | {path: FILE} | {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {podstamp/move: owner}}, POD{priority: @N}}}}
patches[] | {path: FILE} | {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {podstamp/skip: 'true'}}}
patches[] | {path: FILE, target: {name: web}} | [{op: add, path: /spec/template/metadata/annotations/added, value: a@N}]
patches[] | {path: FILE, target: {name: web}} | [{op: add, path: /spec/template/metadata/annotations, value: {note: a@N}}]
patches[] | {path: FILE, target: {name: web}} | [{op: replace, path: /spec/template/metadata/annotations/scrape, value: a@N}]
patches[] | {path: FILE, target: {name: web}} | [{op: remove, path: /metadata/annotations/owner}]
patches[] | {path: FILE, target: {name: web}} | [{op: copy, from: /metadata/labels/tier, path: /spec/template/spec/hostname}]
patches[] | {path: FILE, target: {kind: Deployment, labelSelector: 'tier!=front'}} | [{op: replace, path: /spec/replicas, value: @N}]
replacements[] | {source: {name: web, fieldPath: metadata.annotations.owner}, targets: [{select: {name: unused}, fieldPaths: [data.word]}]}
replacements[] | {source: {name: unused, fieldPath: data.word}, targets: [{select: {name: web}, fieldPaths: [spec.template.metadata.annotations.scrape, metadata.labels.tier]}]}
vars[] | {name: WORD, objref: {apiVersion: apps/v1, kind: Deployment, name: web}, fieldref: {fieldpath: metadata.labels.tier}}
"#;

const SHORTHANDS: [(&str, &str); 6] = [
    (
        "WEB",
        "apiVersion: apps/v1, kind: Deployment, metadata: {name: web}",
    ),
    ("POD", "spec: {template: {spec: "),
    ("CONTAINERS", "/spec/template/spec/containers"),
    ("DOTS", "spec.template.spec.containers"),
    ("FROM", "source: {name: unused, fieldPath: data.image}"),
    (
        "BUILTIN",
        "apiVersion: builtin, metadata: {name: n@N}, kind",
    ),
];

pub struct Tree {
    pub files: Vec<(String, String)>,
    /// The folders with a kustomization, and those of them that another includes.
    folders: Vec<String>,
    included: Vec<String>,
    pub is_harmless: bool,
    rng: Rng,
    numbered: usize,
}

fn lines(menu: &str) -> Vec<&str> {
    menu.trim().lines().collect()
}

impl Tree {
    /// The first seeds each try one line alone, and later ones mix them.
    pub fn new(seed: usize) -> Self {
        let files = BASE
            .map(|(name, text)| (format!("base/{name}"), text.to_owned()))
            .into();
        let mut tree = Self {
            files,
            folders: Vec::new(),
            included: vec!["base".into()],
            is_harmless: true,
            rng: Rng::with_seed(seed as u64),
            numbered: 10,
        };
        let base: Vec<_> = BASE
            .iter()
            .map(|(name, _)| format!("resources[] | {name}"))
            .collect();
        if let Some(line) = [lines(HARMLESS), lines(RISKY)].concat().get(seed) {
            tree.is_harmless = seed < lines(HARMLESS).len();
            tree.add("base", "Kustomization", base);
            tree.add(
                "alone",
                "Kustomization",
                vec!["resources[] | ../base".into(), (*line).to_owned()],
            );
            return tree;
        }

        let in_base = tree.pick(0..2);
        tree.add("base", "Kustomization", [base, in_base].concat());
        for overlay in 0..tree.rng.usize(1..4) {
            let parent = tree.folders[tree.rng.usize(..tree.folders.len())].clone();
            tree.included.push(parent.clone());
            let mut steps = [vec![format!("resources[] | ../{parent}")], tree.pick(1..4)].concat();
            if tree.rng.u8(..3) == 0 {
                let in_component = tree.pick(1..3);
                tree.add(&format!("part-{overlay}"), "Component", in_component);
                steps.push(format!("components[] | ../part-{overlay}"));
            }
            tree.add(&format!("overlay-{overlay}"), "Kustomization", steps);
        }
        tree
    }

    pub fn builds(&self) -> impl Iterator<Item = &String> {
        self.folders
            .iter()
            .filter(|folder| !self.included.contains(folder))
    }

    pub fn single_lines() -> usize {
        lines(HARMLESS).len() + lines(RISKY).len()
    }

    fn pick(&mut self, count: std::ops::Range<usize>) -> Vec<String> {
        let count = self.rng.usize(count);
        let one = |_| {
            // Two harmless lines can make a doubt, so only a line alone is held to be harmless.
            self.is_harmless = false;
            let menu = if self.rng.u8(..3) == 0 {
                RISKY
            } else {
                HARMLESS
            };
            self.rng.choice(lines(menu)).unwrap().to_owned()
        };
        (0..count).map(one).collect()
    }

    fn add(&mut self, folder: &str, kind: &str, steps: Vec<String>) {
        let mut fields = BTreeMap::<_, String>::new();
        for step in steps {
            self.numbered += 1;
            let file = format!("file-{}.yaml", self.numbered);
            let step = SHORTHANDS
                .iter()
                .fold(step, |step, (short, long)| step.replace(short, long));
            let step = step
                .replace("@N", &self.numbered.to_string())
                .replace("FILE", &file);
            let parts: Vec<_> = step.split(" | ").collect();
            // kustomize takes a file that starts with a bracket for JSON.
            self.files.extend(
                parts
                    .get(2)
                    .map(|content| (format!("{folder}/{file}"), format!("---\n{content}\n"))),
            );
            match parts[0].strip_suffix("[]") {
                Some(list) => {
                    *fields.entry(list.to_owned()).or_default() += &format!("\n- {}", parts[1])
                }
                None => drop(fields.insert(parts[0].to_owned(), format!(" {}", parts[1]))),
            }
        }
        let mut text: String = fields
            .iter()
            .map(|(field, value)| format!("{field}:{value}\n"))
            .collect();
        if kind == "Component" || self.rng.bool() {
            text += &format!("kind: {kind}\n");
        }
        let name = self
            .rng
            .choice(["kustomization.yaml", "kustomization.yml", "Kustomization"])
            .unwrap();
        self.files.push((format!("{folder}/{name}"), text));
        self.folders
            .extend((kind != "Component").then(|| folder.to_owned()));
    }
}
