# shellcheck shell=bash
# The part of cluster.sh that grows the volumes, and that restores the coordinator's from a backup.

claim_sizes() { kubectl get pvc --selector "app.kubernetes.io/component=$1" -o 'jsonpath={..requests.storage}'; }

can_grow_volumes() {
    local class
    class=$(kubectl get pvc data-groundswell-coordinator-0 -o 'jsonpath={.spec.storageClassName}')
    [[ $(kubectl get storageclass "$class" -o 'jsonpath={.allowVolumeExpansion}') == true ]]
}

# grow PART SIZE: runs the commands that the refused upgrade prints.
grow() {
    local pods
    pods=$(servers)
    ! upgrade --set "$1.storage.size=1Gi" 2>"${work:?}/log" || fail "a volume was told to shrink"
    grep -q 'cannot shrink' "$work/log" || fail "no cause was given for refusing a smaller volume"
    ! upgrade --set "$1.storage.size=$2" 2>"$work/refusal" || fail "the upgrade was not stopped"
    quietly bash -c "$(grep '^  kubectl' "$work/refusal")"
    upgrade --set "$1.storage.size=$2"
    [[ $(claim_sizes "${1%s}") =~ ^($2 ?)+$ ]] || fail "the claims of the $1 did not grow"
    [[ $(servers) == "$pods" ]] || fail "growing the volumes replaced a pod"
}

grow_volumes() {
    grow coordinator 11Gi
    grow workers 3Gi
    small_job_works
}

# The steps of docs/kubernetes.md, with a bucket that the coordinator itself may not use.
back_up_and_restore() {
    local graphs_before claim
    claim() { kubectl get pvc data-groundswell-coordinator-0 -o 'jsonpath={.metadata.uid}'; }
    kubectl create secret generic backup-keys --from-literal "AWS_ENDPOINT_URL=$GROUNDSWELL_TEST_S3" >/dev/null \
        --from-literal AWS_ACCESS_KEY_ID=test --from-literal AWS_SECRET_ACCESS_KEY=test-secret
    upgrade --set-json 'jobs.backup={"admin": true, "existingSecret": "backup-keys", "schedule": "0 3 1 1 *",
        "args": ["backup", "--out=s3://other/'"${namespace:?}"'"]}'
    kubectl create job backup-now --from cronjob/groundswell-backup >/dev/null
    kubectl wait job/backup-now --for condition=Complete --timeout=5m >/dev/null
    status_is .last_backup_time >/dev/null || fail "status knows of no backup"
    graphs_before=$(graphs) claim=$(claim)

    kubectl delete statefulset groundswell-coordinator >/dev/null
    kubectl delete pvc data-groundswell-coordinator-0 >/dev/null
    upgrade --set "restore.from=s3://other/$namespace,restore.existingSecret=backup-keys"
    [[ $(claim) != "$claim" ]] || fail "the coordinator has its old volume"
    eventually "the same board and alerts" board_is_as_before
    eventually "a healthy cluster" groundswell status --check
    [[ $(graphs) == "$graphs_before" ]] || fail "the graphs differ after the restore"
    small_job_works

    kubectl delete pod groundswell-coordinator-0 >/dev/null
    eventually "a healthy cluster" groundswell status --check
    [[ $(kubectl logs groundswell-coordinator-0 --container restore) == *"nothing was restored"* ]] ||
        fail "a second start restored again"
}
