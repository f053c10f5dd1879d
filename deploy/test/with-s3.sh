#!/bin/bash
# Runs a command beside a fresh S3 server (SeaweedFS), and removes the server afterwards.
#
# The command finds the endpoint in GROUNDSWELL_TEST_S3. The server has the buckets `allowed` and `other`, for
# the key `test` with the secret `test-secret`. It listens on S3_HOST (127.0.0.1), at the eight ports from
# S3_PORT (28330) up.
set -euo pipefail

host=${S3_HOST:-127.0.0.1}
port=${S3_PORT:-28330}
export GROUNDSWELL_TEST_S3=http://$host:$port

folder=$(mktemp -d)
cat >"$folder/s3.json" <<'END'
{"identities": [{"name": "test", "actions": ["Admin", "Read", "List", "Write"],
                 "credentials": [{"accessKey": "test", "secretKey": "test-secret"}]}]}
END
weed server -dir="$folder" -ip="$host" -master.telemetry=false -master.volumeSizeLimitMB=256 -volume.max=64 \
    -s3 -s3.config="$folder/s3.json" -s3.port.iceberg=0 \
    -s3.localSocket="$folder/s3.sock" -filer.localSocket="$folder/filer.sock" \
    -s3.port="$port" -s3.port.grpc=$((port + 1)) -master.port=$((port + 2)) -master.port.grpc=$((port + 3)) \
    -volume.port=$((port + 4)) -volume.port.grpc=$((port + 5)) \
    -filer.port=$((port + 6)) -filer.port.grpc=$((port + 7)) &>"$folder/log" &
server=$!
trap '{ kill -KILL "$server" && wait "$server"; } 2>/dev/null || true; rm -rf "$folder"' EXIT

# It makes buckets some seconds before it can store an object, so one is stored too.
for path in allowed other allowed/_ready other/_ready; do
    content=()
    [[ $path != */* ]] || content=(--upload-file "$folder/s3.json")
    if ! curl --silent --fail --retry 90 --retry-delay 1 --retry-all-errors --noproxy '*' --request PUT "${content[@]}" \
        --aws-sigv4 aws:amz:us-east-1:s3 --user test:test-secret \
        --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$GROUNDSWELL_TEST_S3/$path"; then
        tail "$folder/log" >&2
        echo "the S3 server did not start" >&2
        exit 1
    fi
done
"$@"
