{apiVersion: v1, kind: Pod, metadata: {name: list}, spec: {containers: [{name: a, env: [{name: A, value: hunter2}, {name: B, valueFrom: {secretKeyRef: {name: s, key: k}}}]}]}} # was hunter2
---
{apiVersion: v1, kind: Pod, metadata: {name: other-forms}, x: [{env: {A: hunter2}}, {env: [A=hunter2, {A: hunter2}]}, {env: A=hunter2}]}
---
{apiVersion: v1, kind: Pod, metadata: {name: several-lines}, spec: {containers: [{env: [{name: A, value: "hunter2
  hunter2"}]}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: alias}, x: &pw hunter2, spec: {containers: [{env: [{name: A, value: *pw}]}]}}
---
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {pw: hunter2}}, {apiVersion: v1, kind: Pod, metadata: {name: item}}]}
---
{apiVersion: v1, kind: Pod, metadata: {name: copy, annotations: {last: '{"spec":{"containers":[{"env":[{"name":"A","value":"hunter2"}]}]}}'}}}
---
{apiVersion: v1, kind: Pod, last: {env: []}} # was hunter2
