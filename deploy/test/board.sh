# shellcheck shell=bash
# The part of cluster.sh that runs a board, through the port-forward to $http_port.

# board TOKEN PATH [CURL_ARG...]: a call about the board `news`, with one of the release's tokens.
board() {
    curl --silent --fail --noproxy '*' --cacert "${work:?}/ca.crt" --header "Authorization: Bearer $(<"$work/$1")" \
        "https://localhost:${http_port:?}/v1/boards/news$2" "${@:3}"
}

# board_refuses STATUS TOKEN PATH [CURL_ARG...]
board_refuses() {
    local status
    status=$(board "${@:2}" --write-out '%{http_code}') || true
    [[ $status == "$1" ]] || fail "the board answered $status to $2"
}

# What a restart or a restore must leave as it is.
board_results() {
    board viewer-token "" | jq --sort-keys '.board | {job_id, as_of, model_time, counts}' &&
        board viewer-token '/alerts?limit=1000' | jq --sort-keys . &&
        board viewer-token '/trends?limit=1000' | jq --sort-keys .hashtags
}

board_is_as_before() { [[ $(board_results) == "$(<"$work/board-results")" ]]; }

has_retrained() {
    local present
    present=$(board viewer-token "" | jq --exit-status "select(.board.counts.posts == $1).board.as_of") &&
        board viewer-token /record | jq --exit-status ".retrainings[0].time == $present"
}

# The board learns from the first posts, and so raises alerts for the rest.
run_board() {
    local posts=$work/board/posts.csv
    quietly groundswell synth --size tiny --posts 28000 --out "$work/board"
    upgrade --set ingress.enabled=true,ingress.host=trends.example.com --set-json 'boards={"news": {"source": "push",
        "args": ["--horizon=1d", "--predict-at=5", "--viral-at=20", "--alert-at=0.1", "--stale-after=1d"]}}'
    kubectl wait job --selector groundswell/board=news --for condition=Complete --timeout=5m >/dev/null
    [[ $(kubectl get ingress groundswell -o 'jsonpath={..backend.service.port.number}') == 7480 ]] || fail "no Ingress"
    secret groundswell-tokens viewer-token >"$work/viewer-token"
    echo not-the-token-at-all >"$work/wrong-token"
    eventually "the board" board viewer-token ""

    board_refuses 401 wrong-token ""
    board_refuses 403 viewer-token /posts --data time,user,hashtags
    head --lines 20001 "$posts" | board token /posts --data-binary @- >/dev/null
    eventually "a model" has_retrained 20000
    sed 2,20001d "$posts" | board token /posts --data-binary @- >/dev/null
    eventually "the next model" has_retrained 28000
    board_results >"$work/board-results"
    jq --exit-status --slurp 'all(.[1].alerts, .[2]; length > 0)' "$work/board-results" >/dev/null ||
        fail "the board has no alerts or no list"
}

delete_pod_of_board() {
    kubectl delete pod groundswell-coordinator-0 --grace-period=1 >/dev/null
    eventually "the same board and alerts" board_is_as_before
    eventually "a healthy cluster" groundswell status --check
}
