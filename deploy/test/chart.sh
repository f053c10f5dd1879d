#!/bin/bash
# Lints and renders the chart, tests its alerts and its dashboard, and verifies the systemd units.
# It needs helm, promtool, jq and systemd-analyze, but no cluster.
set -euo pipefail
cd "$(dirname "$0")"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

render() { helm template groundswell ../chart "$@"; }

helm lint --quiet --strict ../chart
helm lint --quiet --strict ../chart --values everything.yaml

plain=$(render)
[[ $(grep -c '^kind: Secret' <<<"$plain") == 2 && $plain != *INSECURE* ]] || fail "TLS and tokens are not the default"
[[ $(render --set insecure=true) != *[Ss]ecret* ]] || fail "an insecure install still uses a Secret"
[[ $plain != *'kind: Ingress'* && $plain != *ingress-nginx* ]] || fail "the page is published by default"
# `helm upgrade --reuse-values` leaves out the values that the installed chart did not have.
render --set boards=null --set ingress=null --set restore=null >/dev/null

everything=$(render --values everything.yaml)
[[ $everything != *'kind: Secret'* ]] || fail "Secrets are made although the operator has their own"
for wanted in --memory=805306368 '"1000000"' 'backoffLimit: 0' 'activeDeadlineSeconds: 3600000' \
    'kind: CronJob' 'kind: ServiceMonitor' 'namespace="default", job="groundswell-metrics"' grafana_dashboard \
    '"--source=bluesky"' '"2000000"' 'secretRef: {name: "home-board"}' 'host: "trends.example.com"' \
    'backend-protocol":"HTTPS"' 'proxy-body-size":"1m"' ingress-nginx \
    'secretRef: {name: "backup-keys"}' '"claimName":"backups"' --if-empty; do
    [[ $everything == *"$wanted"* ]] || fail "the rendered chart lacks $wanted"
done

for mistake in worker.count=3 workers.copies=0 coordinator.resources.limits.memory=4GB jobs.nightly.schedule=@daily \
    boards.main.source=twitter ingress.enabled=true restore.from=backups; do
    [[ $(render --set "$mistake" 2>&1) == *schema* ]] || fail "the schema accepts $mistake"
done

promtool test rules alerts.yaml
jq '{groups: [{name: "dashboard", rules: [.panels[].targets[] | {record: "panel", expr}]}]}' \
    ../chart/monitoring/dashboard.json | sed 's/[$]__rate_interval/5m/g' | promtool check rules --lint=none /dev/stdin
grep -ohE 'groundswell_[a-z_]+' ../chart/monitoring/* | sed -E 's/_(sum|count)$//' | sort -u | while read -r metric; do
    grep -rqF "\"$metric\"" ../../coordinator/src ../../worker/src || fail "no server has the metric $metric"
done

# A unit's program must exist. A misspelt setting is only a warning, so any output is a failure.
units=$(mktemp -d)
trap 'rm -rf "$units"' EXIT
cp ../systemd/*.{service,timer} "$units"
sed -i 's|/usr/local/bin/groundswell|/bin/true|' "$units"/*
if ! warnings=$(systemd-analyze verify "$units"/* 2>&1) || [[ -n $warnings ]]; then
    fail "$warnings"
fi
echo "the chart and the units are in order"
