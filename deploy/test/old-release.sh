# shellcheck shell=bash
# The part of cluster.sh that upgrades from the chart and the data of release 0.1.0.

old_commit=497ab1f
old_graph=3080e12904bb96cbf5b696199616d477
old_unfinished_job=01a2e0a249ca

repository() { git -C "${chart:?}/../.." "$@"; }
has_old_chart() { repository cat-file -e "$old_commit:deploy/chart" 2>/dev/null; }

# Makes the coordinator's claim before the chart does, and copies that release's golden folder into it.
fill_old_volume() {
    kubectl apply --filename - >/dev/null <<END
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-groundswell-coordinator-0}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: copy}
spec:
  terminationGracePeriodSeconds: 0
  securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
  volumes: [{name: data, persistentVolumeClaim: {claimName: data-groundswell-coordinator-0}}]
  containers:
    - name: copy
      image: ${BUSYBOX_IMAGE:-docker.io/library/busybox:1.37}
      command: [busybox, sleep, "600"]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: data, mountPath: /data}]
END
    kubectl wait pod/copy --for condition=Ready --timeout=5m >/dev/null
    tar --create --directory "$golden" --transform s/^coordinator/groundswell/ coordinator |
        kubectl exec --stdin copy -- busybox tar -x -C /data
    kubectl delete pod copy >/dev/null
}

# is_golden FOLDER: its features start with the columns and the values of that release.
is_golden() {
    local columns
    columns=$(head --lines 1 "$golden/extracted/features.csv" | tr , '\n' | wc --lines)
    cut --delimiter , --fields "1-$columns" "$1/features.csv" | cmp - "$golden/extracted/features.csv" ||
        fail "$1 differs from the old release's features"
}

# That release has no viewer token.
old_secrets() { secrets | jq 'del(."viewer-token")'; }

# The steps of docs/kubernetes.md. curl does not accept the certificate of that release.
replace_certificate() {
    kubectl delete secret groundswell-tls >/dev/null
    upgrade
    kubectl rollout restart statefulset >/dev/null
    kubectl rollout status statefulset --timeout=5m >/dev/null
    secret groundswell-tls ca.crt >"${work:?}/ca.crt"
}

upgrade_from_old_release() {
    local golden=$chart/../../tests/golden/v1 graphs_before secrets_before
    quietly helm uninstall groundswell --cascade foreground --wait
    kubectl delete pvc data-groundswell-coordinator-0 >/dev/null
    fill_old_volume
    repository archive "$old_commit" deploy/chart | tar --extract --directory "${work:?}"
    install_chart "$work/deploy/chart" "${OLD_IMAGE:-${image:?}}" "$@" \
        --set workers.count=1,workers.copies=1,coordinator.env.GROUNDSWELL_KEEP_JOBS=5000w
    eventually "the old graph" status_is ".graphs[0] | .fingerprint == \"$old_graph\" and .usable"
    load small "${small:?}"
    eventually "the old job" job_is "$old_unfinished_job" .end_time
    graphs_before=$(graphs) secrets_before=$(old_secrets)

    upgrade --set "image.repository=${image%:*}" --set-string "image.tag=${image##*:}"
    eventually "a healthy cluster" groundswell status --check
    [[ $(graphs) == "$graphs_before" ]] || fail "the upgrade changed the graphs"
    [[ $(old_secrets) == "$secrets_before" ]] || fail "the upgrade changed the tokens or the certificate"
    quietly groundswell fetch "$old_unfinished_job" --out "$work/old-job"
    is_golden "$work/old-job"
    quietly groundswell extract --graph world --posts "$golden/posts.csv" --predict-at 10 --viral-at 40 --horizon 3d \
        --out "$work/old-graph"
    is_golden "$work/old-graph"
    small_job_works
    assert_no_restarts
    replace_certificate
    run_board
}
