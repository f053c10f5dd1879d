#!/bin/bash
# Installs, uses, breaks and upgrades the chart on the cluster that kubectl points at, in a namespace of its own.
#
# usage: cluster.sh IMAGE:TAG [HELM_ARG...]
#
# It needs helm, kubectl, jq, curl and groundswell on the PATH, nine volumes, and 3 GB under TMPDIR.
#   PARTS                some of: jobs board storage upgrade [default: all]; storage needs board
#   SMALL                a folder with follows.csv, users.csv and posts.csv, whose posts fit a ConfigMap once
#                        gzipped and have hashtags of 50 posts [default: a tiny made-up world]
#   MEDIUM               a folder that `groundswell synth --size medium` wrote [default: it is made]
#   LOCAL_PORT           for the port-forwards, with the next one [default: 27400]
#   OLD_IMAGE            release 0.1.0, to upgrade from [default: IMAGE runs under that release's chart, on its data]
#   BUSYBOX_IMAGE        for copying that data into a volume [default: docker.io/library/busybox:1.37]
#   GROUNDSWELL_TEST_S3  set by with-s3.sh, to an endpoint that pods can reach; without it, buckets are skipped
set -euo pipefail

image=${1:?usage: cluster.sh IMAGE:TAG [HELM_ARG...]}
chart=$(cd "$(dirname "$0")/../chart" && pwd)
namespace=groundswell-test-$RANDOM
# shellcheck source=deploy/test/release.sh
source "$(dirname "$0")/release.sh"
# shellcheck source=deploy/test/board.sh
source "$(dirname "$0")/board.sh"
# shellcheck source=deploy/test/storage.sh
source "$(dirname "$0")/storage.sh"
# shellcheck source=deploy/test/old-release.sh
source "$(dirname "$0")/old-release.sh"

work=$(mktemp -d)
small=${SMALL:-$work/small}
medium=${MEDIUM:-$work/medium}
port=${LOCAL_PORT:-27400}
http_port=$((port + 1))
small_thresholds=(--predict-at 50 --viral-at 100)
# Enough trees for a job to outlast the deletion of a pod, on a fast machine too.
slow_study=(--only feature-sets --trees 2000)
unset "${!AWS_@}" GROUNDSWELL_{COORDINATOR,TOKEN,TOKEN_FILE,TLS_CA,TLS_NAME,REQUEST_ID}

clean_up() {
    local status=$?
    if ((status != 0)); then
        tail "$work/log" >&2 || true
        kubectl get pods,jobs >&2 || true
        kubectl logs --selector app.kubernetes.io/name=groundswell --prefix --tail 15 >&2 || true
    fi
    [[ -z ${forwarding[*]:-} ]] || kill "${forwarding[@]}"
    command kubectl delete namespace "$namespace" --wait=false >/dev/null || true
    rm -rf "$work"
}
trap clean_up EXIT

wants() { [[ " ${PARTS:-$1} " == *" $1 "* ]]; }

quietly() { "$@" &>"$work/log"; }

# same_as WORLD FOLDER: the folder's features are those of the embedded run.
same_as() { cmp "$work/expected-$1/features.csv" "$2/features.csv" || fail "$2 differs from the embedded run"; }

# job_gives WORLD JOB
job_gives() {
    quietly groundswell fetch "$2" --out "$work/$2"
    same_as "$1" "$work/$2"
}

small_job_works() {
    rm -rf "$work/cli"
    quietly groundswell extract --graph small --posts "$small/posts.csv" "${small_thresholds[@]}" --out "$work/cli"
    same_as small "$work/cli"
}

run_embedded() {
    [[ -n ${SMALL:-} ]] || groundswell synth --size tiny --out "$small"
    groundswell extract --follows "$small/follows.csv" --users "$small/users.csv" \
        --posts "$small/posts.csv" "${small_thresholds[@]}" --out "$work/expected-small"
    wants jobs || return 0
    [[ -n ${MEDIUM:-} ]] || groundswell synth --size medium --out "$medium"
    groundswell extract --follows "$medium/follows.csv" --users "$medium/users.csv" \
        --posts "$medium/posts.csv" --out "$work/expected-medium"
}

# install_chart CHART IMAGE:TAG [HELM_ARG...]
install_chart() {
    quietly helm install groundswell "$1" --values "$chart/../test/small-pods.yaml" --wait \
        --set "image.repository=${2%:*}" --set-string "image.tag=${2##*:}" "${@:3}"
    secret groundswell-tls ca.crt >"$work/ca.crt"
    secret groundswell-tokens token >"$work/token"
    secret groundswell-tokens admin-token >"$work/admin-token"
}

install() {
    local buckets=()
    kubectl create namespace "$namespace" >/dev/null
    kubectl label namespace "$namespace" pod-security.kubernetes.io/enforce=restricted >/dev/null
    if [[ -n ${GROUNDSWELL_TEST_S3:-} ]]; then
        kubectl create secret generic keys >/dev/null \
            --from-literal AWS_ACCESS_KEY_ID=test --from-literal AWS_SECRET_ACCESS_KEY=test-secret
        buckets=(--set "s3.endpoint=$GROUNDSWELL_TEST_S3,s3.existingSecret=keys,s3.allowedBuckets={allowed}")
    fi
    install_chart "$chart" "$image" "${buckets[@]}" "$@"
    quietly helm test groundswell

    keep_forwarding "$port:7400" &
    forwarding=($!)
    keep_forwarding "$http_port:7480" &
    forwarding+=($!)
    export GROUNDSWELL_COORDINATOR=https://localhost:$port
    export GROUNDSWELL_TLS_CA=$work/ca.crt GROUNDSWELL_TOKEN_FILE=$work/token
    eventually "three workers" status_is '.workers | length == 3 and all(.up)'
}

# load NAME FOLDER
load() {
    quietly groundswell graph load "$1" --follows "$2/follows.csv" --users "$2/users.csv" \
        --token-file "$work/admin-token"
}

# refused WORDS COMMAND...: it ends with status 2, and says so.
refused() {
    local status=0
    quietly "${@:2}" || status=$?
    [[ $status == 2 && $(<"$work/log") == *"$1"* ]] || fail "not refused for its $1: ${*:2}"
}

# launch KEY JQ_OBJECT ARG...: adds jobs.KEY, with the posts of the small world under /inputs/posts.
launch() {
    local volumes='{posts: {configMap: {name: "posts"}}}'
    upgrade --set-json "jobs.$1=$(jq -cn "$2 + {volumes: $volumes, args: \$ARGS.positional}" --args -- "${@:3}")"
}

run_kubernetes_jobs() {
    local days=() seconds extract=(extract --graph small "${small_thresholds[@]}")
    gzip -9 <"$small/posts.csv" >"$work/posts.csv.gz"
    # Today's too, in case midnight comes first.
    for seconds in 86400 0; do
        days+=(--from-file "$(jq -nr "now - $seconds | strftime(\"%F\")").csv.gz=$work/posts.csv.gz")
    done
    kubectl create configmap posts "${days[@]}" --from-literal bad.csv=nonsense >/dev/null
    launch nightly '{schedule: "* * * * *"}' "${extract[@]}" --posts '/inputs/posts/{yesterday}.csv.gz' --out results
    launch once {} "${extract[@]}" --posts '/inputs/posts/{today}.csv.gz' --out results
    launch bad {} "${extract[@]}" --posts /inputs/posts/bad.csv --out results

    job_ends once Complete
    job_gives small "$(submitted_by once)"
    job_ends bad Failed
    [[ $(pods_of bad -o 'jsonpath={..state.terminated.exitCode}') == 2 ]] || fail "bad input was retried"
    eventually "the CronJob" job_name nightly
    job_ends nightly Complete
    job_gives small "$(submitted_by nightly)"
    upgrade --set jobs.nightly.suspend=true
}

use_buckets() {
    local keys=(env "AWS_ENDPOINT_URL=$GROUNDSWELL_TEST_S3" AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test-secret)
    s3_curl() { curl --silent --fail --aws-sigv4 aws:amz:us-east-1:s3 --user test:test-secret \
        --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$GROUNDSWELL_TEST_S3/allowed/$1" "${@:2}"; }
    s3_curl posts/part-0.csv --upload-file "$small/posts.csv"
    launch bucket {} extract --graph small "${small_thresholds[@]}" --posts s3://allowed/posts/ --out s3://allowed/out/
    job_ends bucket Complete
    s3_curl out/features.csv --create-dirs --output "$work/bucket/features.csv"
    same_as small "$work/bucket"
    [[ $(s3_curl out/_SUCCESS) == *features.csv* ]] || fail "the results are not marked complete"
    refused --allow-bucket "${keys[@]}" groundswell extract --graph small --posts s3://other/posts --out "$work/no"
}

# delete_during POD VERB...: deletes the pod, with no time to drain, while that job runs. The job's id is left in $job.
delete_during() {
    assert_no_restarts
    job=$(groundswell "${@:2}" --graph medium --posts "$medium/posts.csv" --detach 2>"$work/log")
    kubectl delete pod "$1" --grace-period=1 --wait=false >/dev/null
    # A coordinator that is going away cannot be asked; its successor's log tells instead.
    [[ $1 == *coordinator* ]] || job_is "$job" '.end_time == null' || fail "the job ended before $1 was deleted"
    eventually "the job to end" job_is "$job" '.end_time'
    job_gives medium "$job"
    settled 3
}

retry_a_pod() {
    launch slow {} evaluate "job:$job" "${slow_study[@]}" --out results
    eventually "the Job to submit" submitted_by slow
    kubectl delete "$(pods_of slow -o name)" >/dev/null
    job_ends slow Complete
    [[ $(kubectl get "job/$(job_name slow)" -o 'jsonpath={.status.failed}') == 1 ]] || fail "no pod was retried"
    [[ $(count_jobs '.kind == "evaluate"') == 1 ]] || fail "the retried pod submitted again"
}

scale_and_upgrade() {
    local graphs secrets pods
    graphs=$(graphs) secrets=$(secrets)
    for count in 5 2; do
        assert_no_restarts
        upgrade --set workers.count=$count
        small_job_works
        settled $count
        small_job_works
    done
    assert_no_restarts
    pods=$(servers)
    upgrade --set coordinator.podAnnotations.restarted=yes,workers.podAnnotations.restarted=yes
    ! grep -qF "$pods" <(servers) || fail "the upgrade did not replace every pod"
    settled 2
    small_job_works
    quietly groundswell extract --graph medium --posts "$medium/posts.csv" --out "$work/upgraded"
    same_as medium "$work/upgraded"
    [[ $(graphs) == "$graphs" ]] || fail "the graphs were loaded again"
    [[ $(secrets) == "$secrets" ]] || fail "an upgrade changed the tokens or the certificate"
    assert_no_restarts
}

step "installing with three workers, under the restricted Pod Security level, while embedded runs give the expected results"
run_embedded >/dev/null 2>"$work/embedded-log" &
embedded=$!
install "${@:2}"
wait "$embedded" || fail "an embedded run failed: $(tail "$work/embedded-log")"
step "a client without the token is refused"
refused token env -u GROUNDSWELL_TOKEN_FILE groundswell status
refused token groundswell status --token not-the-token-at-all
refused admin groundswell graph load small --follows "$small/follows.csv"
load small "$small"
if wants jobs; then
    step "the command line, a Job and a CronJob give the embedded run's features"
    small_job_works
    run_kubernetes_jobs
    if [[ -n ${GROUNDSWELL_TEST_S3:-} ]]; then
        step "a Job reads from a bucket and publishes to it"
        use_buckets
    else
        step "SKIPPED buckets: GROUNDSWELL_TEST_S3 is not set"
    fi
    step "the medium workload fits workers of 512 MiB and a coordinator of 1 GiB"
    load medium "$medium"
    quietly groundswell extract --graph medium --posts "$medium/posts.csv" --out "$work/medium-results"
    same_as medium "$work/medium-results"
    step "a job outlives a worker's pod"
    delete_during groundswell-workers-1 run --only feature-sets
    step "a job outlives the coordinator's pod"
    delete_during groundswell-coordinator-0 run "${slow_study[@]}"
    [[ $(kubectl logs groundswell-coordinator-0) == *resuming* ]] || fail "the job ended before its coordinator did"
    step "a retried pod does not submit twice"
    retry_a_pod
    step "the graphs outlive scaling to 5 workers and to 2, and a rolling upgrade"
    scale_and_upgrade
fi
if wants board; then
    step "a board that the chart declares takes pushes, and serves its list to a token"
    run_board
    step "the board and its alerts outlive the coordinator's pod"
    delete_pod_of_board
fi
if wants storage; then
    if can_grow_volumes; then
        step "the volumes grow"
        grow_volumes
    else
        step "SKIPPED growing the volumes: their storage class does not allow it"
    fi
    if [[ -n ${GROUNDSWELL_TEST_S3:-} ]]; then
        step "a new volume is restored from a CronJob's backup"
        back_up_and_restore
    else
        step "SKIPPED the backup: GROUNDSWELL_TEST_S3 is not set"
    fi
fi
if wants upgrade; then
    if has_old_chart; then
        step "the chart and the data of release 0.1.0 are upgraded"
        upgrade_from_old_release "${@:2}"
    else
        step "SKIPPED the upgrade: this checkout lacks the history"
    fi
fi
step "passed"
