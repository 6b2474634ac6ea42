apiVersion: podstamp/v1
kind: Config
vars:
  teams:
    shop: {name: sales, cost: 0123, meshed: true}
    lab: {name: research, cost: 1.10, meshed: false}
  critical: [web]
rules:
- expand: true
  label: {team: "{{ vars.teams[namespace].name }}", cost: "{{ vars.teams[namespace].cost }}"}
- when: vars.teams[namespace].meshed and name in vars.critical
  label: {meshed: "yes"}
