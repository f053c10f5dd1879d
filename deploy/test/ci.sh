#!/bin/bash
# Everything that CI checks of the deployment: the chart, buckets, and cluster.sh on a one-node test cluster.
#
# It installs its tools under TOOLS (~/.cache/groundswell-tools) with micromamba and apt-get. The test cluster
# and its data come from the folder GROUNDSWELL_SHARED; where the cluster cannot start, that part is skipped.
set -euo pipefail
cd "$(dirname "$0")/../.."

tools=${TOOLS:-$HOME/.cache/groundswell-tools}
[[ -x $tools/bin/helm && -x $tools/bin/weed && -x $tools/bin/jq ]] ||
    micromamba create --quiet --yes --prefix "$tools" --channel conda-forge kubernetes-helm seaweedfs jq
# Only promtool and busybox are wanted, so the packages are unpacked and never installed.
if [[ ! -x $tools/debian/usr/bin/promtool || ! -x $tools/debian/bin/busybox ]]; then
    (cd "$tools" && apt-get update -qq && apt-get download -qq prometheus busybox-static &&
        for package in *.deb; do dpkg-deb -x "$package" debian; done)
fi
command -v systemd-analyze >/dev/null || (apt-get update -qq && apt-get install -y -qq --no-install-recommends systemd)
export PATH=$PATH:$tools/bin:$tools/debian/usr/bin

# No base image can be pulled, so the Dockerfile's builder stage is run here, with the same flags. It links the
# binary in the background, since the next steps mostly wait.
cluster=${GROUNDSWELL_SHARED:+$GROUNDSWELL_SHARED/kube/cluster}
if [[ -x $cluster ]]; then
    nice cargo rustc --quiet --locked --release --bin groundswell -- -C target-feature=+crt-static -C strip=symbols &
    linking=$!
fi

deploy/test/chart.sh
deploy/test/with-s3.sh bash -ec '
    cargo test --locked --workspace --test service -- --ignored
    cargo test --locked --workspace --test end_to_end -- --ignored bucket::'

skip() {
    echo "SKIPPED the cluster test: $1"
    exit 0
}
[[ -x $cluster ]] || skip "GROUNDSWELL_SHARED holds no test cluster"
wait "$linking"
"$cluster" install || skip "the test cluster cannot be installed here"

builder=$(mktemp -d)
trap 'rm -rf "$builder"' EXIT
install -D "${CARGO_TARGET_DIR:-target}/release/groundswell" "$builder/out/bin/groundswell"
install -D {,"$builder"}/etc/ssl/certs/ca-certificates.crt
mkdir "$builder/empty"

"$cluster" up || skip "the test cluster cannot start here"
trap '"$cluster" down; rm -rf "$builder"' EXIT
"$cluster" build . localhost/groundswell:test --quiet --file deploy/Dockerfile --build-context builder="$builder"
printf 'FROM scratch\nCOPY busybox /bin/busybox\nENV PATH=/bin\n' >"$builder/busybox.Dockerfile"
"$cluster" build "$tools/debian/bin" localhost/busybox:test --quiet --file "$builder/busybox.Dockerfile"
"$cluster" run kubectl apply --filename deploy/test/storage-class.yaml >/dev/null
# The cluster has eight volumes, and the test takes nine.
mkdir "$builder/volume"
"$cluster" run kubectl get pv -o json |
    jq --arg path "$builder/volume" '.items[0] | {apiVersion, kind, metadata: {name: "ninth"}, spec} | .spec.local.path = $path' |
    "$cluster" run kubectl apply --filename - >/dev/null
"$cluster" run kubectl get pv -o name |
    xargs "$cluster" run kubectl patch --patch '{"spec": {"storageClassName": "local"}}' >/dev/null
node=$("$cluster" run kubectl get nodes -o 'jsonpath={..addresses[?(@.type=="InternalIP")].address}')
PATH=$builder/out/bin:$PATH "$cluster" run env S3_HOST="$node" SMALL="$GROUNDSWELL_SHARED/data/pheme" MEDIUM="${MEDIUM:-}" \
    BUSYBOX_IMAGE=localhost/busybox:test timeout 25m deploy/test/with-s3.sh deploy/test/cluster.sh localhost/groundswell:test
