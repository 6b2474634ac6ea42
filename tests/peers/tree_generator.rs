//! Seeded kustomize trees: a base, overlays on it and on each other, and components.

use std::collections::BTreeMap;
use std::ops::Range;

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

/// These set, move or rely on the workload's annotation `owner`.
const AROUND_A_MOVE: &str = r#"
patches[] | {path: FILE} | {ANNOTATED{owner: o@N}}, POD{priority: @N}}}}
patches[] | {path: FILE} | {ANNOTATED{owner: o@N}}, POD{priority: @N}}}}
patches[] | {path: FILE} | {ANNOTATED{owner: core}}, POD{priority: @N}}}}
patches[] | {path: FILE} | {ANNOTATED{owner: o@N}}}
patches[] | {path: FILE} | {ANNOTATED{owner: null}}}
patches[] | {path: FILE} | {ANNOTATED{$patch: replace, owner: o@N}}, POD{priority: @N}}}}
patches[] | {path: FILE} | {ANNOTATED{podstamp/move: owner}}, POD{priority: @N}}}}
patches[] | {path: FILE} | {ANNOTATED{podstamp/move: owner, owner: o@N}}, POD{priority: @N}}}}
patches[] | {path: FILE} | {ANNOTATED{podstamp/skip: 'true'}}}
patches[] | {path: FILE} | {WEB, spec: {template: {metadata: {annotations: {owner: o@N}}}}}
patches[] | {path: FILE} | {WEB, spec: {template: {metadata: {annotations: {$patch: replace, only: o@N}}}}}
patches[] | {path: FILE} | {WEB, spec: {replicas: @N}}
patches[] | {patch: "{ANNOTATED{owner: o@N}}}"}
patches[] | {path: FILE, target: {name: web}} | [{op: add, path: /metadata/annotations/owner, value: o@N}]
patches[] | {path: FILE, target: {annotationSelector: owner=core}} | [{op: add, path: /spec/replicas, value: @N}]
commonAnnotations | {owner: o@N}
commonAnnotations | {podstamp/move: owner}
"#;

const SHORTHANDS: [(&str, &str); 7] = [
    (
        "ANNOTATED",
        "apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: ",
    ),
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

#[derive(Clone)]
pub struct Tree {
    /// Each name and text. The files of `BASE` come first.
    pub files: Vec<(String, String)>,
    /// It has one line, from `HARMLESS`. Two such lines can make a doubt.
    pub is_harmless: bool,
    /// It has several lines, which may clash.
    pub is_mixed: bool,
    /// The folders with a kustomization.
    folders: Vec<String>,
    /// Those of them that another includes.
    included: Vec<String>,
    rng: Rng,
    /// The last number that `@N` became.
    number: usize,
}

impl Tree {
    /// The first seeds each try one line alone, and later ones mix them.
    pub fn new(seed: usize) -> Self {
        let mut tree = Self::with_base_files(seed);
        let Some(line) = lines(HARMLESS).chain(lines(RISKY)).nth(seed) else {
            tree.mix(&[RISKY, HARMLESS, HARMLESS]);
            return tree;
        };
        tree.is_harmless = seed < lines(HARMLESS).count();
        tree.add_base(Vec::new());
        let steps = vec!["resources[] | ../base".to_owned(), line.to_owned()];
        tree.add_folder("alone", "Kustomization", steps);
        tree
    }

    pub fn with_moves(seed: usize) -> Self {
        let mut tree = Self::with_base_files(seed);
        tree.mix(&[AROUND_A_MOVE]);
        tree
    }

    /// How many seeds try one line alone.
    pub fn single_lines() -> usize {
        lines(HARMLESS).count() + lines(RISKY).count()
    }

    /// The folders that no other includes.
    pub fn builds(&self) -> impl Iterator<Item = &String> {
        self.folders
            .iter()
            .filter(|folder| !self.included.contains(folder))
    }

    /// The files that not every tree has.
    pub fn generated_files(&self) -> &[(String, String)] {
        &self.files[BASE.len()..]
    }

    /// The names of the base of the Deployment `web`, and of its patches.
    pub fn files_with_web(&self) -> impl Iterator<Item = &str> {
        self.files
            .iter()
            .filter(|(name, text)| {
                !name.contains("ustomization") && text.contains("kind: Deployment")
            })
            .map(|(name, _)| name.as_str())
    }

    fn with_base_files(seed: usize) -> Self {
        let files = BASE.map(|(name, text)| (format!("base/{name}"), text.to_owned()));
        Self {
            files: files.into(),
            is_harmless: false,
            is_mixed: false,
            folders: Vec::new(),
            included: vec!["base".to_owned()],
            rng: Rng::with_seed(seed as u64),
            number: 10,
        }
    }

    /// Adds the base's kustomization, and overlays on it and on each other, with lines from `menus`.
    fn mix(&mut self, menus: &[&str]) {
        self.is_mixed = true;
        let in_base = self.pick(menus, 0..2);
        self.add_base(in_base);
        for overlay in 0..self.rng.usize(1..4) {
            let parent = self.folders[self.rng.usize(..self.folders.len())].clone();
            let mut steps = vec![format!("resources[] | ../{parent}")];
            self.included.push(parent);
            steps.extend(self.pick(menus, 1..4));
            if self.rng.u8(..3) == 0 {
                let in_component = self.pick(menus, 1..3);
                self.add_folder(&format!("part-{overlay}"), "Component", in_component);
                steps.push(format!("components[] | ../part-{overlay}"));
            }
            self.add_folder(&format!("overlay-{overlay}"), "Kustomization", steps);
        }
    }

    fn pick(&mut self, menus: &[&str], count: Range<usize>) -> Vec<String> {
        let mut picked = Vec::new();
        for _ in 0..self.rng.usize(count) {
            let menu = menus[usize::from(self.rng.u8(..menus.len() as u8))];
            let choices: Vec<_> = lines(menu).collect();
            picked.push(self.rng.choice(choices).unwrap().to_owned());
        }
        picked
    }

    fn add_base(&mut self, more_steps: Vec<String>) {
        let mut steps = Vec::from(BASE.map(|(name, _)| format!("resources[] | {name}")));
        steps.extend(more_steps);
        self.add_folder("base", "Kustomization", steps);
    }

    fn add_folder(&mut self, folder: &str, kind: &str, steps: Vec<String>) {
        let mut fields = BTreeMap::new();
        for step in steps {
            self.add_step(folder, step, &mut fields);
        }
        let mut text = String::new();
        for (field, value) in fields {
            text += &format!("{field}:{value}\n");
        }
        if kind == "Component" || self.rng.bool() {
            text += &format!("kind: {kind}\n");
        }
        let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
        let name = self.rng.choice(names).unwrap();
        self.files.push((format!("{folder}/{name}"), text));
        if kind != "Component" {
            self.folders.push(folder.to_owned());
        }
    }

    /// Adds one line of a menu to the `fields` of a kustomization, and writes the file that it names.
    fn add_step(&mut self, folder: &str, mut step: String, fields: &mut BTreeMap<String, String>) {
        self.number += 1;
        let file = format!("file-{}.yaml", self.number);
        for (short, long) in SHORTHANDS {
            step = step.replace(short, long);
        }
        step = step.replace("@N", &self.number.to_string());
        step = step.replace("FILE", &file);

        let mut parts = step.split(" | ");
        let field = parts.next().unwrap();
        let value = parts.next().unwrap();
        if let Some(content) = parts.next() {
            // kustomize takes a file that starts with a bracket for JSON.
            let text = format!("---\n{content}\n");
            self.files.push((format!("{folder}/{file}"), text));
        }
        if let Some(list) = field.strip_suffix("[]") {
            *fields.entry(list.to_owned()).or_default() += &format!("\n- {value}");
        } else {
            fields.insert(field.to_owned(), format!(" {value}"));
        }
    }
}

fn lines(menu: &str) -> impl Iterator<Item = &str> {
    menu.trim().lines()
}
