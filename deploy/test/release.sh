# shellcheck shell=bash
# What cluster.sh does to its release, and asks of it. The caller sets $namespace and $chart.

step() { echo "[${SECONDS}s] $*"; }

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

kubectl() { command kubectl --namespace "${namespace:?}" "$@"; }
helm() { command helm --namespace "${namespace:?}" "$@"; }

# eventually WHAT COMMAND...: tries until the command succeeds, for five minutes at most.
eventually() {
    local deadline=$((SECONDS + 300))
    until "${@:2}" &>/dev/null; do
        ((SECONDS < deadline)) || fail "gave up waiting for $1"
        sleep 0.2
    done
}

upgrade() {
    helm upgrade groundswell "${chart:?}" --reuse-values "$@" >/dev/null &&
        kubectl rollout status statefulset --timeout=5m >/dev/null
}

secret() { kubectl get secret "$1" -o "go-template={{index .data \"$2\" | base64decode}}"; }

# A port-forward ends with its pod, so this starts another each time, until it is killed.
keep_forwarding() {
    trap 'kill $! 2>/dev/null; exit' TERM
    while true; do
        env kubectl --namespace "$namespace" port-forward service/groundswell "$1" &>/dev/null &
        wait $! || sleep 0.5
    done
}

graphs() { groundswell status --json | jq '[.graphs[] | {name, fingerprint, load_time}]'; }
secrets() { kubectl get secrets groundswell-tls groundswell-tokens -o 'jsonpath={..data}'; }
servers() { kubectl get pods --selector statefulset.kubernetes.io/pod-name -o json | jq -r '.items[].metadata.uid'; }

status_is() { groundswell status --json | jq --exit-status "$1"; }
job_is() { groundswell status "$1" --json | jq --exit-status "$2" >/dev/null; }
count_jobs() { groundswell status --json | jq "[.jobs[] | select($1)] | length"; }

# settled WORKERS: exactly that many are up, and every graph has both its copies.
settled() {
    eventually "$1 workers to hold the graphs" status_is \
        "(.workers | length == $1 and all(.up and .shards > 0)) and (.graphs | all(.copies >= 2))"
}

# pods_of KEY, job_ends KEY CONDITION: for the Kubernetes Job made from jobs.KEY.
job_name() { kubectl get jobs --selector "groundswell/job=$1" -o 'jsonpath={.items[0].metadata.name}'; }
pods_of() { kubectl get pods --selector "batch.kubernetes.io/job-name=$(job_name "$1")" "${@:2}"; }
job_ends() { kubectl wait "job/$(job_name "$1")" --for "condition=$2" --timeout=5m >/dev/null; }

# The id of the Groundswell job that the Kubernetes Job submitted. It fails unless there is exactly one.
submitted_by() {
    local uid
    uid=$(kubectl get "job/$(job_name "$1")" -o 'jsonpath={.metadata.uid}')
    groundswell status --json |
        jq --exit-status --raw-output "[.jobs[] | select(.request_id == \"$uid\")] | select(length == 1)[0].id"
}

# A container that was killed for its memory, or that crashed, shows as a restart.
assert_no_restarts() {
    kubectl get pods -o json | jq --exit-status '[.items[].status.containerStatuses[]?.restartCount] | all(. == 0)' \
        >/dev/null || fail "a container was restarted"
}
