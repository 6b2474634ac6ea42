apiVersion: podstamp/v1
kind: Config
vars:
  network: {"true": host, "false": own}
rules:
- expand: true
  annotate:
    printed: "{{ pod.spec.hostNetwork }}"
    label: "{{ pod.spec.hostNetwork | label }}"
    concatenated: "{{ pod.spec.hostNetwork ~ '-' ~ false }}"
    constants: "{{ true ~ '-' ~ (1 == 2) }}"
    joined: "{{ pod.spec.containers | map(attribute='tty') | join(',') }}"
    joined-attribute: "{{ pod.spec.containers | join(',', attribute='tty') }}"
    string: "{{ pod.spec.containers | map(attribute='tty') | map('string') | tojson }}"
    nested: "{{ [true, {'a': false}, (true, 1)] | string }}"
    formatted: "{{ '%s %d%% %5s' | format(true, true, false) }}"
    formatted-by-name: "{{ '%(a)s' | format(a=true) }}"
    replaced: "{{ 'x' | replace('x', true) }} {{ true | replace('t', 'T') }}"
    others: "{{ true | trim }} {{ true | safe }} {{ true | e }} {{ true | pprint }} {{ true | indent(1, true) }}"
    searched: "{{ pod.spec.hostNetwork in 'true,yes' }} {{ pod.spec.hostNetwork is startingwith('t') }}"
    key: "{{ vars.network[pod.spec.hostNetwork] }}"
    json-key: "{{ {true: false} | tojson }}"
    still-a-boolean: "{{ false | default('x', true) }} {{ true in [true] }} {{ true | int }}"
